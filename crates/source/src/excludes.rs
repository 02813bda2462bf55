//! What git ignores in a working tree: each directory's `.gitignore`, over the repository's and the user's.

use std::{path::PathBuf, sync::OnceLock};

use ctxgate_context::snapshot::IgnoreFile;

/// The rules in force in one directory. They are read only once an untracked name there needs them.
#[derive(Default)]
pub(crate) struct Excludes<'a> {
    outer: Option<&'a Excludes<'a>>,
    /// From the root, with a trailing `/` unless it is the root.
    prefix: String,
    file: Option<PathBuf>,
    ignores_case: bool,
    rules: OnceLock<IgnoreFile>,
    is_ignored: OnceLock<bool>,
}

impl Excludes<'_> {
    pub fn outermost(file: Option<PathBuf>, ignores_case: bool) -> Self {
        Self { file, ignores_case, ..Self::default() }
    }

    /// These rules, overridden by those of `file` in the directory `prefix`.
    pub fn below(&self, prefix: String, file: Option<PathBuf>) -> Excludes<'_> {
        Excludes { outer: Some(self), prefix, file, ignores_case: self.ignores_case, ..Excludes::default() }
    }

    /// `path` is from the root, and directly in this directory.
    pub fn ignores(&self, path: &str, is_dir: bool) -> bool {
        self.is_ignored() || self.names(path, is_dir)
    }

    /// Whether the directory itself, or one above it, is ignored.
    pub fn is_ignored(&self) -> bool {
        *self.is_ignored.get_or_init(|| {
            let dir = self.prefix.strip_suffix('/').zip(self.outer);
            dir.is_some_and(|(dir, outer)| outer.is_ignored() || outer.names(dir, true))
        })
    }

    fn names(&self, path: &str, is_dir: bool) -> bool {
        let verdict = std::iter::successors(Some(self), |level| level.outer).find_map(|level| {
            let file = level.file.as_deref()?;
            let read = || IgnoreFile::parse(&std::fs::read(file).unwrap_or_default(), self.ignores_case);
            level.rules.get_or_init(read).ignores(&path[level.prefix.len()..], is_dir)
        });
        verdict == Some(true)
    }
}
