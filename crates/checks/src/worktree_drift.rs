use ctxgate_policy::text::with_lf;

use crate::{
    prelude::*,
    worktrees::{Peers, WorktreeFiles},
};

declare! {
    /// Instruction files that differ from the main worktree's.
    ///
    /// An agent in a worktree follows the instructions of its own branch. A file is behind (main has changed
    /// or added it since the branch forked), changed on the branch, or one that git ignores and so never copies.
    /// Uncommitted edits are left to `git status`.
    ///
    /// Merge or rebase to catch up. Only `audit` reports it.
    WorktreeDrift = "worktree-drift", Note
}

impl WorktreeCheck for WorktreeDrift {
    fn inspect(&self, own: &WorktreeFiles, peers: &Peers) -> Vec<Finding> {
        let Some(main) = peers.main else { return Vec::new() };
        let paths: BTreeSet<&String> = own.shared.keys().chain(main.shared.keys()).collect();
        let differing: Vec<_> =
            paths.into_iter().filter(|path| own.shared.get(*path) != main.shared.get(*path)).collect();
        let commits = if differing.is_empty() { None } else { (peers.commits)() };
        let finding = |path: &String| {
            let lines = |text: Option<String>| text.as_deref().map(with_lf);
            let [head, fork, main_head] = commits
                .as_ref()
                .map(|all| [&all.head, &all.fork, &all.main_head].map(|commit| lines(commit.text(path))))
                .unwrap_or_default();
            let [on_disk, in_main] = [(own, &head), (main, &main_head)].map(|(checkout, committed)| {
                lines(checkout.on_disk(path)).or(committed.clone().filter(|_| checkout.is_sparse))
            });
            // A file that one side has and merely does not load is no difference between the two.
            if on_disk == in_main {
                return None;
            }
            let is_ignored = own.ignored.contains(path) || main.ignored.contains(path);
            let (state, help) = match (head == main_head, head == fork) {
                (true, _) if is_ignored => (
                    "differs from the main worktree's, and git ignores it",
                    "commit it, or make it in each worktree",
                ),
                (true, _) => return None,
                (_, false) => ("is changed on the branch", "nothing, if that is the branch's work"),
                _ if head.is_none() => {
                    ("is missing: it was added after this branch forked", "merge or rebase to get it")
                }
                _ => ("is behind the main worktree's", "merge or rebase to catch up"),
            };
            Some(Finding::about(self, Spot::path(path), state).subject(state).help(help))
        };
        differing.into_iter().filter_map(finding).collect()
    }
}
