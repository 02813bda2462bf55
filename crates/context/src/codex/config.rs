//! Codex's `config.toml`: the keys that decide what it loads.

use std::{collections::BTreeMap, ops::Range};

use serde::Deserialize;

use crate::prelude::*;

pub struct ConfigFile {
    pub path: AbsPath,
    pub document: Arc<Document>,
    /// The keys, or why Codex refuses to start with this file.
    pub keys: Result<Keys, Problem>,
}

#[derive(Debug)]
pub struct Problem {
    pub message: String,
    pub span: Range<usize>,
}

#[derive(Default, Deserialize)]
pub struct Keys {
    pub project_doc_max_bytes: Option<usize>,
    pub project_doc_fallback_filenames: Option<Vec<String>>,
    pub project_root_markers: Option<Vec<String>>,
    #[serde(default)]
    pub(super) projects: BTreeMap<String, Project>,
}

#[derive(Deserialize)]
pub(super) struct Project {
    pub trust_level: Option<Trust>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Trust {
    Trusted,
    Untrusted,
}

impl Keys {
    /// Of a project's file, whose markers do not count.
    pub(super) fn change_what_loads(&self) -> bool {
        self.project_doc_max_bytes.is_some() || self.project_doc_fallback_filenames.is_some()
    }
}

impl ConfigFile {
    pub(super) fn parse(path: AbsPath, source: Arc<str>) -> Self {
        let keys = toml::from_str(&source).map_err(|error: toml::de::Error| Problem {
            message: error.message().trim().into(),
            span: error.span().unwrap_or_default(),
        });
        Self { path, document: Arc::new(Document::plain(source)), keys }
    }
}

/// The files in force for one launch, earliest first.
#[derive(Clone, Default)]
pub(super) struct Layers(pub Vec<Arc<ConfigFile>>);

impl Layers {
    /// The last value of a key.
    pub fn last<'a, T>(&'a self, key: impl Fn(&'a Keys) -> Option<T>) -> Option<T> {
        self.0.iter().rev().find_map(|file| key(file.keys.as_ref().ok()?))
    }

    /// What the first of `dirs` that has an entry is marked as.
    pub fn trust<'d>(&self, dirs: impl IntoIterator<Item = &'d AbsPath>) -> Option<Trust> {
        dirs.into_iter().find_map(|dir| self.last(|keys| keys.projects.get(&dir.to_string())?.trust_level))
    }

    /// The names to try after Codex's own. Empty ones and paths are ignored.
    pub fn fallback_names(&self) -> impl Iterator<Item = &str> {
        let names = self.last(|keys| keys.project_doc_fallback_filenames.as_ref()).into_iter();
        let names = names.flatten().map(|name| name.trim());
        names.filter(|name| !matches!(*name, "" | "." | "..") && !name.contains('/'))
    }
}
