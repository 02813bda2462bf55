//! Where tasks come from: recent commits, or one change.

use ctxgate_context::{
    Task,
    snapshot::{Delta, Kind},
};

use crate::prelude::*;

/// What the task of a change loads: a launch at the root, and a read of each file that it touches.
#[derive(Clone, Copy)]
pub struct OwnTask {
    pub files: usize,
    pub tokens: Tokens,
    /// The same reads under the older instructions.
    pub before: Tokens,
    pub listing_tokens: Tokens,
}

fn head(repository: &Repository, which: &Which) -> Result<Commit> {
    Ok(repository.commit(if let Which::Commit(rev) = which { rev } else { "HEAD" })?)
}

/// The tasks of the recent commits, with the files that `world` still has. Without history there are none.
pub fn recent(workspace: &Workspace, which: &Which, world: &World) -> Result<Vec<Task>> {
    Ok(match workspace.project.repository() {
        Ok(repository) if matches!(which, Which::Commit(_)) || !repository.is_unborn() => {
            repository.recent_tasks(&head(repository, which)?, world.snapshot())?
        }
        _ => Vec::new(),
    })
}

/// The task of all that has changed in `which` since its merge base with `rev`.
pub(crate) fn since(workspace: &Workspace, which: &Which, rev: &str) -> Result<Task> {
    let repository = workspace.project.repository()?;
    let forks = repository.merge_bases(&repository.commit(rev)?, &head(repository, which)?)?;
    let fork = repository.snapshot(forks.first().context("there is no merge base")?);
    let newer: Snapshot = match which {
        Which::WorkingTree | Which::Personal => repository.uncommitted()?,
        _ => workspace.snapshot(which)?,
    };
    Ok(of_change(&fork.since(&newer).reversed()))
}

/// A file that the change deletes is no part of its task, as it is of no commit's.
fn of_change(delta: &Delta) -> Task {
    let remaining =
        delta.iter().filter(|changed| matches!(changed.after, Some((Kind::File | Kind::Link, _))));
    Task { files: remaining.map(|changed| changed.path.clone()).collect() }
}

impl Comparison<'_> {
    /// `None` if the change leaves no file to read.
    pub fn own_task(&self) -> Option<OwnTask> {
        let older = self.baselines.first()?;
        let task = Some(of_change(&older.delta)).filter(|task| !task.files.is_empty())?;
        let root = self.world.view().root.clone();
        let mut listing = ctxgate_context::listing::Listing::start(&self.world, root.clone(), &[]);
        let on_reads: Tokens =
            task.files.iter().flat_map(|file| listing.read(&root.join(file))).map(|item| item.tokens).sum();
        Some(OwnTask {
            files: task.files.len(),
            tokens: task.cost(&self.world),
            before: task.cost(&older.world),
            listing_tokens: listing.tokens() + on_reads,
        })
    }
}
