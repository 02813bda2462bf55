//! The commits before a snapshot, for `check --history` and `fix --history`.

use anyhow::{Context, Result, ensure};
use ctxgate_compare::timeline::{Moment, Timeline};
use ctxgate_policy::Blame;

use crate::workspace::{Which, Workspace};

/// Called for each line whose age has been found.
pub type Progress = Box<dyn Fn() + Send + Sync>;

/// The timeline that ends in the snapshot `which`.
pub fn timeline(workspace: &Workspace, which: &Which, progress: Progress) -> Result<Timeline> {
    let repository = workspace
        .project
        .repository()
        .context("--history needs git's history. Run it in a clone, or leave the option out")?;
    let (tip, uncommitted) = match which {
        Which::Commit(rev) => (Some(repository.commit(rev)?.id), None),
        _ => ((!repository.is_unborn()).then(|| "HEAD".into()), Some(repository.uncommitted()?)),
    };
    let commits = tip.map(|tip| repository.first_parents(&tip, None)).transpose()?.unwrap_or_default();
    ensure!(
        commits.last().is_none_or(|oldest| !repository.is_cut_off_at(oldest)),
        "--history needs all commits, and this is a shallow clone. Run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
    );
    let committed = commits.into_iter().map(|commit| Moment {
        snapshot: repository.snapshot(&commit),
        commit: Some(Blame { id: commit.id, subject: commit.subject }),
    });
    let uncommitted = uncommitted.map(|snapshot| Moment { snapshot, commit: None });
    Ok(Timeline::new(uncommitted.into_iter().chain(committed).collect(), progress))
}
