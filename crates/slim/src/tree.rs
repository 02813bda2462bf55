//! Searches among a snapshot's files.

use ctxgate_context::{
    pattern::{RulePattern, names, rule_matches},
    snapshot::{Dir, Node},
};
use rayon::prelude::*;

use crate::prelude::*;

/// The paths of all Markdown files, links aside.
pub fn markdown_files(snapshot: &Snapshot) -> Vec<String> {
    snapshot.collect(snapshot.root(), &|dir, listing| {
        let files =
            listing.iter().filter(|(name, node)| name.ends_with(".md") && matches!(node, Node::File(_)));
        files.map(|(name, _)| dir.path_of(name)).collect()
    })
}

/// The first file at or under `dir` that `is_wanted`.
pub(crate) fn find_file(
    snapshot: &Snapshot,
    dir: &Dir,
    is_wanted: &(impl Fn(&str) -> bool + Sync),
) -> Option<String> {
    let listing = snapshot.list(dir);
    listing.files().map(|name| dir.path_of(name)).find(|path| is_wanted(path)).or_else(|| {
        let dirs: Vec<_> = listing.dirs().collect();
        dirs.par_iter().find_map_first(|dir| find_file(snapshot, dir, is_wanted))
    })
}

/// The first file that `is_wanted`, and that a rule of the directory `base` applies to because of `pattern`.
pub(crate) fn find_match(
    snapshot: &Snapshot,
    base: &str,
    pattern: &RulePattern,
    all: &[RulePattern],
    is_wanted: &(impl Fn(&str) -> bool + Sync),
) -> Option<String> {
    let matches = |path: &str| {
        let below = path[base.len()..].trim_start_matches('/');
        pattern.takes(&names(below)) && rule_matches(all, below) && is_wanted(path)
    };
    // Most patterns start with the directory that their files are in.
    let named = pattern.written.split('/').take_while(|name| !name.contains(['*', '?', '[', '{']));
    let likely = snapshot.dir(&format!("{base}/{}", named.collect::<Vec<_>>().join("/")));
    let start = snapshot.dir(base)?;
    let likely = likely.filter(|dir| dir.path != start.path);
    likely.into_iter().chain([start]).find_map(|dir| find_file(snapshot, dir, &matches))
}

/// The file at a path from the root, whether or not it holds instructions.
pub(crate) fn document_at(world: &World, path: &str) -> Option<Arc<Document>> {
    let snapshot = world.snapshot();
    match world.file_at(path) {
        Some(id) => Some(world.document(id).clone()),
        None => Some(world.library().get(snapshot.node(path)?.id(), || snapshot.read(path))),
    }
}
