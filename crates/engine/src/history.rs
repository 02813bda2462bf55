//! The commits before a snapshot, for `check --history` and `fix --history`.

use ctxgate_compare::timeline::{CommitSource, Moment, Timeline};
use ctxgate_policy::Blame;

use crate::prelude::*;

/// Called for each line whose age has been found.
pub type Progress = Box<dyn Fn() + Send + Sync>;

/// The timeline that ends in the snapshot `which`.
pub fn timeline(workspace: &'static Workspace, which: &Which, progress: Progress) -> Result<Timeline> {
    let advice = "--history needs git's history. Run it in a clone, or leave the option out";
    let repository = workspace.project.repository().context(advice)?;
    let (tip, uncommitted) = match which {
        Which::Commit(rev) => (Some(repository.commit(rev)?.id), None),
        _ => ((!repository.is_unborn()).then(|| "HEAD".into()), Some(repository.uncommitted()?)),
    };
    let commits = tip.map(|tip| repository.first_parents(&tip, None)).transpose()?.unwrap_or_default();
    ensure!(
        commits.last().is_none_or(|oldest| !repository.is_cut_off_at(oldest)),
        "--history needs all commits, and this is a shallow clone. Run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
    );
    let history = Arc::new(Commits { repository, progress });
    let uncommitted = uncommitted.map(|snapshot| Moment { snapshot, commit: None, merged: None });
    let moments = uncommitted.into_iter().chain(commits.into_iter().map(|commit| history.moment(commit)));
    Ok(Timeline::new(moments.collect(), history))
}

struct Commits {
    repository: &'static Repository,
    progress: Progress,
}

impl Commits {
    fn moment(&self, commit: Commit) -> Moment {
        Moment {
            snapshot: self.repository.snapshot(&commit),
            merged: commit.parents.get(1).map(|second| format!("{}..{second}", commit.parents[0])),
            commit: Some(Blame { id: commit.id, subject: commit.subject }),
        }
    }
}

impl CommitSource for Commits {
    fn moments(&self, range: &str) -> Vec<Moment> {
        let commits = self.repository.first_parents(range, None).unwrap_or_default();
        commits.into_iter().map(|commit| self.moment(commit)).collect()
    }

    fn step(&self) {
        (self.progress)();
    }
}
