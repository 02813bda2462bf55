//! The files that recent commits touched, as a sample of the work that is done in a repository.

use ctxgate_context::Task;

use crate::{Commit, Repository, git, prelude::*};

const TASKS: usize = 100;
/// A larger commit is a sweep or an import, and no one task.
const MAX_FILES: usize = 30;
/// Commits are asked for in batches of this size, and in no more batches than this.
const BATCH: usize = 150;
const BATCHES: usize = 20;

impl Repository {
    /// The last 100 commits up to `head` that are no merges and touch 1 to 30 files that `snapshot` has,
    /// newest first. Each task holds only those files.
    pub fn recent_tasks(&self, head: &Commit, snapshot: &Snapshot) -> Result<Vec<Task>> {
        let mut tasks = Vec::new();
        let mut history =
            self.ancestry(head)?.filter(|found| !found.as_ref().is_ok_and(|it| it.parents.len() > 1));
        for _ in 0..BATCHES {
            let mut commits = history.by_ref().take(BATCH).collect::<Result<Vec<_>>>()?;
            let is_last = commits.len() < BATCH;
            // Where a shallow clone ends, a commit seems to add every file.
            commits.retain(|commit| !self.is_cut_off_at(commit));
            for mut files in self.touched(&commits)? {
                files.retain(|path| snapshot.node(path).is_some_and(Node::is_file_or_link));
                tasks.extend((1..=MAX_FILES).contains(&files.len()).then_some(Task { files }));
            }
            if is_last || tasks.len() >= TASKS {
                break;
            }
        }
        tasks.truncate(TASKS);
        Ok(tasks)
    }

    /// The paths that each commit adds, changes or deletes.
    fn touched(&self, commits: &[Commit]) -> Result<Vec<Vec<String>>> {
        let input: String = commits.iter().map(|commit| format!("{}\n", commit.id)).collect();
        let args = ["diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--no-renames", "--name-only"];
        let output = git::run(&self.git_dir, &args, &input).map_err(Error)?;
        let (mut touched, mut ids) =
            (Vec::<Vec<String>>::new(), commits.iter().map(|commit| &commit.id).peekable());
        for field in output.split_terminator('\0') {
            if ids.next_if(|id| *id == field).is_some() {
                touched.push(Vec::new());
            } else if let Some(paths) = touched.last_mut() {
                paths.push(field.into());
            }
        }
        Ok(touched)
    }
}
