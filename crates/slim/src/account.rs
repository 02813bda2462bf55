//! Says what a change did with the text that loaded at launch.

use ctxgate_context::snapshot::{Delta, Kind};

use crate::{
    paragraphs::{Paragraph, paragraphs},
    prelude::*,
    tree::document_at,
};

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
        let document = |id| newer.document(id).clone();
        let launched = || after.files().map(document);
        let is_unchanged = |id: &FileId| launched().any(|new| Arc::ptr_eq(&new, older.document(*id)));
        let (same, changed): (Vec<FileId>, Vec<FileId>) = before.files().partition(is_unchanged);
        let texts: Vec<_> = changed.iter().map(|&id| paragraphs(older.document(id))).collect();
        let mut missing: Vec<&Paragraph> = texts.iter().flat_map(|text| text.iter()).collect();
        let unchanged: usize = same.iter().map(|&id| paragraphs(older.document(id)).len()).sum();
        let kept = unchanged + take_found(&mut missing, launched());

        // Text that moved is in a file that the change wrote, or in one that loaded before and has stayed put.
        let written = delta.iter().filter(|changed| matches!(changed.after, Some((Kind::File, _))));
        let written = written.map(|changed| &*changed.path).filter(|path| is_prose(path)).take(MAX_DOCUMENTS);
        let paths: Vec<&str> = written.chain(changed.iter().filter_map(|&id| path_of(older, id))).collect();
        let is_scoped = |&id: &FileId| {
            newer.live().contains(id)
                && !after.contains(id)
                && path_of(newer, id).is_some_and(|path| paths.contains(&path))
        };
        let scoped = take_found(&mut missing, newer.layout().file_ids().filter(is_scoped).map(document));
        let on_demand = take_found(&mut missing, paths.iter().filter_map(|path| document_at(newer, path)));
        Self { kept, scoped, on_demand, deleted: missing.len() }
    }
}

/// From the root, if the file is inside the repository.
fn path_of(world: &World, id: FileId) -> Option<&str> {
    world.view().root.relative(&world.layout().file(id).real)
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
