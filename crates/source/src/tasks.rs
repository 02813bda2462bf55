//! The files that recent commits touched, as a sample of the work that is done in a repository.

use ctxgate_context::Task;

use crate::{Commit, Repository, history::parse_id, prelude::*};

const TASKS: usize = 100;
/// A larger commit is a sweep or an import, and no one task.
const MAX_FILES: usize = 30;
const MAX_COMMITS: usize = 3000;

impl Repository {
    /// The last 100 commits up to `head` that are no merges and touch 1 to 30 files that `snapshot` has,
    /// newest first. Each task holds only those files.
    pub fn recent_tasks(&self, head: &Commit, snapshot: &Snapshot) -> Result<Vec<Task>> {
        let task = |commit: Commit| {
            let parent = match &commit.parents[..] {
                [parent] => self.snapshot(&self.read(parse_id(parent)?)?),
                // Where a shallow clone ends, a commit seems to add every file.
                [] if !self.is_cut_off_at(&commit) => Snapshot::empty(snapshot.faults().clone()),
                _ => return Ok(None),
            };
            let touched =
                self.snapshot(&commit).since(&parent).0.into_iter().filter(|changed| !changed.is_dir());
            let files = touched
                .map(|changed| changed.path)
                .filter(|path| snapshot.node(path).is_some_and(Node::is_file_or_link));
            let mut files = Vec::from_iter(files.take(MAX_FILES + 1));
            files.sort();
            Ok((1..=MAX_FILES).contains(&files.len()).then_some(Task { files }))
        };
        let commits = self.ancestry(head)?.take(MAX_COMMITS);
        commits.filter_map(|commit| commit.and_then(task).transpose()).take(TASKS).collect()
    }
}
