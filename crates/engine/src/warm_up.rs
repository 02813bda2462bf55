//! Work for a second core while the first decodes the index, which at 500,000 files is half of a hook's time.

use std::{
    collections::VecDeque,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use ctxgate_context::{
    Library, Snapshot,
    snapshot::{Content, Node, is_notable},
};

/// So many files are read at a time, which lets them be read in the order of their pack.
const BATCH: usize = 200;

/// Puts the instruction files of `commit` into the library, those near the top first, until `is_done`. The index
/// will have nearly all of them too. It fetches nothing, and changes no result.
pub(crate) fn read_instructions(commit: &Snapshot, library: &Library, is_done: &AtomicBool) {
    let (mut dirs, mut files) = (VecDeque::from([commit.root()]), Vec::new());
    while let Some(dir) = dirs.pop_front().filter(|_| !is_done.load(Relaxed)) {
        for (name, node) in commit.list(dir).iter() {
            match (node, node.id()) {
                (Node::Dir(below), Some(id)) if commit.is_at_hand(id) => dirs.push_back(below),
                (Node::File(_), Some(id)) if name.ends_with(".md") && commit.is_at_hand(id) => files
                    .extend(Some((dir.path_of(name), id)).filter(|(path, _)| is_notable(path.as_bytes()))),
                _ => {}
            }
        }
        if files.len() >= BATCH {
            commit.prefetch(files.iter().map(|(_, id)| *id));
            for (path, id) in files.drain(..).take_while(|_| !is_done.load(Relaxed)) {
                if let Some(bytes) = commit.bytes_at_hand(&path) {
                    library.get(Some(id), || Some(Content::Bytes(bytes)));
                }
            }
        }
    }
}
