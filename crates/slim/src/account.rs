//! Says what a change did with the text that loaded at launch.

use std::sync::Arc;

use ctxgate_context::{
    Document, FileId, World,
    snapshot::{Delta, Kind},
};
use ctxgate_policy::text::is_prose;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::paragraphs::{Paragraph, paragraphs};

/// Text is looked for in no more of a change's other documents than this.
const MAX_DOCUMENTS: usize = 500;

/// The paragraphs that loaded on a launch at the root before a change, by where they are after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Account {
    /// They still load at launch.
    pub kept: usize,
    /// They load on a read, or on a launch further down.
    pub scoped: usize,
    /// They are in a skill or a document, which Claude has to open.
    pub on_demand: usize,
    /// They are nowhere, or in other words.
    pub deleted: usize,
}

impl Account {
    /// Of a launch in `dir`.
    pub fn new(older: &World, newer: &World, dir: &str, delta: &Delta) -> Self {
        let (before, after) = (older.launch_context(dir), newer.launch_context(dir));
        let launched = || after.files().map(|id| newer.document(id).clone());
        let is_unchanged = |id: &FileId| launched().any(|new| Arc::ptr_eq(&new, older.document(*id)));
        let (same, changed): (Vec<FileId>, Vec<FileId>) = before.files().partition(is_unchanged);
        let texts: Vec<_> = changed.iter().map(|&id| paragraphs(older.document(id))).collect();
        let mut missing: Vec<&Paragraph> = texts.iter().flat_map(|text| text.iter()).collect();
        let unchanged: usize = same.iter().map(|&id| paragraphs(older.document(id)).len()).sum();
        let kept = unchanged + take_found(&mut missing, launched());

        // Text that moved is in a file that the change wrote, or in one that loaded before and has stayed put.
        let written = delta.iter().filter(|changed| matches!(changed.after, Some((Kind::File, _))));
        let written = written.map(|changed| &*changed.path).filter(|path| is_prose(path)).take(MAX_DOCUMENTS);
        let stayed =
            changed.iter().filter_map(|&id| older.view().root.relative(&older.layout().file(id).real));
        let paths: Vec<&str> = written.chain(stayed).collect();
        let live = newer.layout().file_ids().filter(|&id| newer.live().contains(id) && !after.contains(id));
        let is_among_paths = |id: &FileId| {
            newer
                .view()
                .root
                .relative(&newer.layout().file(*id).real)
                .is_some_and(|path| paths.contains(&path))
        };
        let scoped = match missing.is_empty() {
            true => 0,
            false => {
                take_found(&mut missing, live.filter(is_among_paths).map(|id| newer.document(id).clone()))
            }
        };
        let snapshot = newer.snapshot();
        let documents = paths
            .iter()
            .filter_map(|path| Some(newer.library().get(snapshot.node(path)?.id(), || snapshot.read(path))));
        let on_demand = take_found(&mut missing, documents);
        Self { kept, scoped, on_demand, deleted: missing.len() }
    }

    /// How many no longer load at launch.
    pub fn left(&self) -> usize {
        self.scoped + self.on_demand + self.deleted
    }
}

/// Takes out and counts the paragraphs that `documents` have, whole or line by line.
fn take_found(missing: &mut Vec<&Paragraph>, documents: impl Iterator<Item = Arc<Document>>) -> usize {
    let before = missing.len();
    if before > 0 {
        let mut keys = FxHashSet::default();
        for text in documents.map(|document| paragraphs(&document)) {
            keys.extend(
                text.iter().flat_map(|paragraph| paragraph.0.iter().cloned().chain([paragraph.key()])),
            );
        }
        missing.retain(|one| !keys.contains(&one.key()) && !one.0.iter().all(|line| keys.contains(line)));
    }
    before - missing.len()
}
