//! Which files make up the difference in cost between two commits or two worktrees.

use crate::prelude::*;

/// The tokens of each file that loads somewhere, by its path as output shows it.
pub(crate) struct FileCosts(BTreeMap<String, Tokens>);

/// A file whose cost differs. A side on which it does not load has no tokens.
#[derive(Serialize)]
pub struct FileChange {
    pub path: String,
    pub before: Option<Tokens>,
    pub after: Option<Tokens>,
}

impl FileCosts {
    pub fn of(world: &World) -> Self {
        let loaded = world.layout().file_ids().filter(|&id| world.live().contains(id));
        Self(loaded.map(|id| (world.show(id), world.document(id).tokens())).collect())
    }

    pub fn since(&self, older: &Self) -> Vec<FileChange> {
        let paths: BTreeSet<&String> = older.0.keys().chain(self.0.keys()).collect();
        let change = |path: &String| {
            let [before, after] = [older, self].map(|side| side.0.get(path).copied());
            (before != after).then(|| FileChange { path: Secrets::mask(path), before, after })
        };
        paths.into_iter().filter_map(change).collect()
    }
}
