//! Work for a second core while the first decodes the index, which at 500,000 files is half of a hook's time.

use std::{
    collections::VecDeque,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use ctxgate_context::{
    Library, Snapshot,
    snapshot::{Content, Node, is_notable},
};

/// Puts the instruction files of `commit` into the library, those near the top first, until `is_done`. The index
/// will have nearly all of them too. It fetches nothing, and changes no result.
pub(crate) fn read_instructions(commit: &Snapshot, library: &Library, is_done: &AtomicBool) {
    let mut dirs = VecDeque::from([commit.root()]);
    while let Some(dir) = dirs.pop_front().filter(|_| !is_done.load(Relaxed)) {
        for (name, node) in commit.list(dir).iter().take_while(|_| !is_done.load(Relaxed)) {
            let path = || Some(dir.path_of(name)).filter(|path| is_notable(path.as_bytes()));
            match (node, node.id()) {
                (Node::Dir(below), Some(id)) if commit.is_at_hand(id) => dirs.push_back(below),
                (Node::File(_), id) if name.ends_with(".md") => {
                    if let Some(bytes) = path().and_then(|path| commit.bytes_at_hand(&path)) {
                        library.get(id, || Some(Content::Bytes(bytes)));
                    }
                }
                _ => {}
            }
        }
    }
}
