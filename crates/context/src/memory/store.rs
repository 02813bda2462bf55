//! What is stored in a memory directory.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{document::Yaml, memory, prelude::*};

/// The types that the client's memory prompt knows.
pub const TYPES: [&str; 4] = ["user", "feedback", "project", "reference"];

/// Auto memory, or one subagent's memory.
pub struct Store {
    pub dir: AbsPath,
    /// The subagent, unless this is auto memory.
    pub agent: Option<String>,
    /// Why it is there.
    pub why: String,
    /// The switch or key that turns it off.
    pub disabled_by: Option<&'static str>,
    pub files: Vec<Note>,
}

/// A Markdown file in a store.
pub struct Note {
    pub path: AbsPath,
    pub document: Arc<Document>,
    pub bytes: u64,
    pub age_days: Option<u64>,
}

impl Note {
    pub fn is_index(&self) -> bool {
        self.path.name() == memory::INDEX
    }

    pub fn kind(&self) -> Option<&str> {
        let frontmatter = self.document.frontmatter.as_ref()?;
        let nested = || match frontmatter.get("metadata")? {
            Yaml::Map(keys) => keys.iter().find(|(key, _)| key == "type").map(|(_, value)| value),
            _ => None,
        };
        frontmatter.get("type").or_else(nested)?.strings().first().copied()
    }
}

/// A store as it is reported: names, sizes and ages, and none of its text.
#[derive(Serialize)]
pub struct Inventory {
    pub directory: String,
    pub agent: Option<String>,
    pub why: String,
    pub disabled_by: Option<&'static str>,
    pub index: Option<Index>,
    /// By type. Those with none, or an unknown one, are under `other`.
    pub topics: BTreeMap<&'static str, Vec<Topic>>,
}

#[derive(Serialize)]
pub struct Index {
    pub lines: usize,
    pub loaded_lines: usize,
    pub loaded_tokens: Tokens,
}

#[derive(Serialize)]
pub struct Topic {
    /// From the store's directory.
    pub path: String,
    pub bytes: u64,
    pub age_days: Option<u64>,
}

impl Store {
    pub fn index(&self) -> Option<&Note> {
        self.files.iter().find(|note| note.path == self.dir.join(memory::INDEX))
    }

    pub fn inventory(&self) -> Inventory {
        let mut topics: BTreeMap<&str, Vec<Topic>> = BTreeMap::new();
        for note in self.files.iter().filter(|note| self.index().is_none_or(|index| index.path != note.path))
        {
            let kind = TYPES.into_iter().find(|kind| note.kind() == Some(kind)).unwrap_or("other");
            let path = self.dir.relative(&note.path).unwrap_or(&note.path).into();
            topics.entry(kind).or_default().push(Topic { path, bytes: note.bytes, age_days: note.age_days });
        }
        let index = self.index().map(|index| {
            let text = index.document.text();
            let loaded = if self.disabled_by.is_some() { "" } else { memory::loaded_part(text) };
            Index {
                lines: text.lines().count(),
                loaded_lines: loaded.lines().count(),
                loaded_tokens: Tokens::count(loaded.trim()),
            }
        });
        Inventory {
            directory: self.dir.to_string(),
            agent: self.agent.clone(),
            why: self.why.clone(),
            disabled_by: self.disabled_by,
            index,
            topics,
        }
    }
}
