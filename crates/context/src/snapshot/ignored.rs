//! What a snapshot's own `.gitignore` files say, which is the same on every machine.

use gix_ignore::glob::{Pattern, pattern::Case, wildmatch::Mode};

use crate::prelude::*;

/// The patterns of one `.gitignore`, or of another file of that form.
pub struct IgnoreFile {
    patterns: Vec<Pattern>,
    case: Case,
}

impl IgnoreFile {
    pub fn parse(bytes: &[u8], ignores_case: bool) -> Self {
        let patterns = gix_ignore::parse(bytes, false).map(|(pattern, ..)| pattern).collect();
        Self { patterns, case: if ignores_case { Case::Fold } else { Case::Sensitive } }
    }

    /// What the last pattern to match says of a path from this file's directory. `None` if none matches.
    pub fn ignores(&self, path: &str, is_dir: bool) -> Option<bool> {
        let name_start = path.rfind('/').map(|slash| slash + 1);
        let matches = |pattern: &&Pattern| {
            let mode = Mode::NO_MATCH_SLASH_LITERAL;
            pattern.matches_repo_relative_path(path.into(), name_start, Some(is_dir), self.case, mode)
        };
        self.patterns.iter().rev().find(matches).map(|pattern| !pattern.is_negative())
    }
}

impl Snapshot {
    pub fn with_ignored_instructions(self, paths: Vec<String>) -> Self {
        Self { ignored_instructions: paths.into(), ..self }
    }

    /// The team's instruction files that are on disk but left out, because git ignores them. Only a
    /// snapshot of the working tree knows of any.
    pub fn ignored_instructions(&self) -> &[String] {
        &self.ignored_instructions
    }
}

pub struct Ignored {
    snapshot: Snapshot,
    lines: Tally,
    by_dir: Mutex<FxHashMap<String, Arc<IgnoreFile>>>,
}

impl Ignored {
    pub fn new(snapshot: &Snapshot) -> Self {
        Self { snapshot: snapshot.clone(), lines: Tally::default(), by_dir: Mutex::default() }
    }

    /// Whether git would ignore something at `path`, be it a file or a directory.
    pub fn contains(&self, path: &str) -> bool {
        // No file is this deep, and the work below grows with the square of the depth.
        if path.len() > 4096 || path.matches('/').count() > 64 {
            return false;
        }
        path::upwards(path).any(|path| self.names(path, true)) || self.names(path, false)
    }

    /// Whether git would ignore any file in the directory `dir`, or some pattern spells out a path in it.
    pub fn takes_some_in(&self, dir: &str) -> bool {
        let is_spelled_out = |above: &str| {
            let prefix = format!("{}/", dir[above.len()..].trim_start_matches('/'));
            self.rules(above).patterns.iter().any(|pattern| pattern.text.starts_with(prefix.as_bytes()))
        };
        self.contains(&format!("{dir}/x")) || path::ancestors(dir).any(is_spelled_out)
    }

    fn names(&self, path: &str, is_dir: bool) -> bool {
        let verdict = path::ancestors(path)
            .find_map(|dir| self.rules(dir).ignores(path[dir.len()..].trim_start_matches('/'), is_dir));
        verdict == Some(true)
    }

    fn rules(&self, dir: &str) -> Arc<IgnoreFile> {
        let mut by_dir = lock(&self.by_dir);
        let parse = || {
            let bytes = self.snapshot.git_file(&super::child_path(dir, ".gitignore")).unwrap_or_default();
            let text = decode(&bytes);
            let lines = self.lines.add(text.lines().map(|line| 1 + line.len() / 100).sum());
            let is_allowed =
                self.snapshot.faults().allows(lines, limits::IGNORE_LINES, "lines of `.gitignore`");
            Arc::new(IgnoreFile::parse(if is_allowed { text.as_bytes() } else { b"" }, false))
        };
        by_dir.entry(dir.into()).or_insert_with(parse).clone()
    }
}
