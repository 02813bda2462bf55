use crate::{
    prelude::*,
    worktrees::{Peers, WorktreeFiles},
};

declare! {
    /// A `CLAUDE.local.md` that loads in some worktrees only.
    ///
    /// Git does not copy ignored files into a new worktree, so an agent there works without your personal
    /// instructions. A worktree inside the main one still gets the file at main's root.
    ///
    /// Keep the text in one file in your home, and import it from `CLAUDE.md`, as in
    /// `@~/.claude/my-project.md`. Only `audit` reports it.
    WorktreeLocal = "worktree-local", Warning
}

impl WorktreeCheck for WorktreeLocal {
    fn inspect(&self, own: &WorktreeFiles, peers: &Peers) -> Vec<Finding> {
        let finding = |path: &String| {
            let holders = peers.all.iter().filter(|other| other.locals.contains(path));
            let worktrees: Vec<String> = holders.map(|other| other.name.clone()).collect();
            let fault = format!("loads in {} of {}", worktrees.len(), count(peers.all.len(), "worktree"));
            let help = "keep its text in one file in your home, and import that from CLAUDE.md, as in `@~/.claude/my-project.md`";
            (worktrees.len() < peers.all.len())
                .then(|| Finding { worktrees, ..Finding::about(self, Spot::path(path), fault).help(help) })
        };
        own.locals.iter().filter_map(finding).collect()
    }
}
