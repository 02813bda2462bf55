//! Which files a change moves, and which directories, judged by the files in them.

use ctxgate_context::{
    ancestors, extension, file_name, parent,
    snapshot::{Delta, Kind},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// A file that stands in more places than this, such as an empty one, says nothing about where it came from.
const MAX_TWINS: usize = 16;

#[derive(Default)]
pub(crate) struct Moves {
    /// For each new directory, the one that it was.
    origins: FxHashMap<String, String>,
    /// The reverse, and for each file that went, the one new file with its bytes.
    destinations: FxHashMap<String, String>,
}

impl Moves {
    pub fn find(delta: &Delta) -> Self {
        let is_dir = |side: Option<(Kind, _)>| side.is_some_and(|(kind, _)| kind == Kind::Dir);
        let new: FxHashSet<&str> = delta.iter().filter(|c| is_dir(c.after)).map(|c| &*c.path).collect();
        let gone: FxHashSet<&str> = delta.iter().filter(|c| is_dir(c.before)).map(|c| &*c.path).collect();
        let went = || delta.iter().filter(|c| c.after.is_none() && !c.is_dir());
        let came = || delta.iter().filter(|c| c.before.is_none() && !c.is_dir());
        let mut sources: FxHashMap<_, Vec<&str>> = FxHashMap::default();
        for changed in went().filter(|changed| gone.contains(parent(&changed.path))) {
            sources.entry((file_name(&changed.path), changed.before)).or_default().push(&changed.path);
        }
        // Each file that is the same in both votes for its directory, and for those above it.
        let mut votes: FxHashMap<(&str, &str), usize> = FxHashMap::default();
        for changed in came() {
            let twins =
                sources.get(&(file_name(&changed.path), changed.after)).map_or(&[][..], Vec::as_slice);
            for twin in twins.iter().take_while(|_| twins.len() <= MAX_TWINS) {
                let dirs = ancestors(&changed.path).zip(ancestors(twin));
                for pair in dirs.take_while(|(to, from)| new.contains(to) && gone.contains(from)) {
                    *votes.entry(pair).or_default() += MAX_TWINS / twins.len();
                }
            }
        }
        let mut votes: Vec<_> = votes.into_iter().collect();
        votes.sort_by_key(|&((to, from), votes)| (std::cmp::Reverse((votes, same_end(to, from))), to, from));
        let mut moves = Self::default();
        for ((to, from), _) in votes {
            if !moves.origins.contains_key(to) && !moves.destinations.contains_key(from) {
                moves.origins.insert(to.into(), from.into());
                moves.destinations.insert(from.into(), to.into());
            }
        }
        let mut added = FxHashMap::default();
        for changed in came() {
            let key = (changed.after, extension(&changed.path));
            added.entry(key).and_modify(|only| *only = None).or_insert(Some(&changed.path));
        }
        for changed in went() {
            if let Some(&Some(only)) = added.get(&(changed.before, extension(&changed.path))) {
                moves.destinations.insert(changed.path.clone(), only.clone());
            }
        }
        moves
    }

    /// Where a file or directory was, if a directory at or above it moved.
    pub fn origin(&self, path: &str) -> Option<String> {
        follow(&self.origins, path)
    }

    /// Where a file or directory has gone.
    pub fn destination(&self, path: &str) -> Option<String> {
        follow(&self.destinations, path)
    }
}

fn follow(moves: &FxHashMap<String, String>, path: &str) -> Option<String> {
    let mut dirs = ctxgate_context::upwards(path).take_while(|_| !moves.is_empty());
    dirs.find_map(|dir| Some([moves.get(dir)?, &path[dir.len()..]].concat()))
}

/// How many bytes two paths have in common at their ends.
pub(super) fn same_end(a: &str, b: &str) -> usize {
    a.bytes().rev().zip(b.bytes().rev()).take_while(|(a, b)| a == b).count()
}
