//! `log`: cost and findings commit by commit. Each world is derived from the one before, so a commit costs
//! what it changed.

use std::{
    sync::{Arc, Mutex, PoisonError},
    thread,
};

use anyhow::{Result, anyhow};
use ctxgate_checks::{Comments, Gate};
use ctxgate_context::{Snapshot, Tokens, World};
use ctxgate_policy::{Finding, Policy, Row, Secrets};
use ctxgate_source::Commit;
use jiff::Timestamp;
use serde::Serialize;

use crate::{
    comparison::{Comparison, Version},
    file_costs::{FileChange, FileCosts},
    workspace::{Workspace, date_of, keep},
};

/// One commit, against its first parent.
#[derive(Serialize)]
pub struct Entry {
    pub id: String,
    pub subject: String,
    /// The committer's date, in UTC.
    pub date: String,
    pub max_launch_tokens: Tokens,
    pub launch_budget: Tokens,
    pub findings: Vec<Finding>,
    pub fixed: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The costliest launch at its first parent.
    #[serde(skip)]
    pub before: Tokens,
    #[serde(skip)]
    pub growth: Growth,
}

/// Where a commit changed costs, whether or not a check objects. Empty unless it was asked for.
#[derive(Default, Serialize)]
pub struct Growth {
    pub files: Vec<FileChange>,
    /// Those that grew, the largest rise first.
    pub directories: Vec<Row>,
}

impl Entry {
    /// Whether it changed the costliest launch or any finding.
    pub fn is_eventful(&self) -> bool {
        self.max_launch_tokens != self.before
            || !self.findings.is_empty()
            || !self.fixed.is_empty()
            || !self.notes.is_empty()
    }
}

/// What the next commit is derived from.
struct Previous<'a> {
    commit: &'a Commit,
    world: Arc<World>,
    policy: Arc<Policy>,
    /// Why its own policy is invalid, if it is.
    mistake: Option<String>,
}

/// A commit that is ready to be checked.
struct Job<'a> {
    commit: &'a Commit,
    comparison: Comparison<'a>,
    /// The parent as it was under its own policy.
    parent: Arc<World>,
    notes: Vec<String>,
}

/// The commits of `range` along first parents, newest first. Without a range, all of HEAD's.
pub fn commits(workspace: &Workspace, range: Option<&str>, limit: Option<usize>) -> Result<Vec<Commit>> {
    let repository = workspace.project.repository()?;
    match repository.first_parents(range.unwrap_or("HEAD"), limit) {
        Err(_) if range.is_none() && repository.is_unborn() => Ok(Vec::new()),
        history => Ok(history?),
    }
}

/// An entry for each of `history`, in its order. `step` is called after each.
pub fn entries(
    workspace: &'static Workspace,
    history: &'static [Commit],
    with_growth: bool,
    step: &(dyn Fn() + Sync),
) -> Result<Vec<Entry>> {
    // Worlds are derived in order, under this lock, and checked side by side. These are threads of their
    // own, since one of rayon's that waited for a world's lazy parts could take up work that needs them.
    let chain = keep(Mutex::new((history.iter().enumerate().rev(), None::<Previous>)));
    let next = || {
        let (commits, previous) = &mut *chain.lock().unwrap_or_else(PoisonError::into_inner);
        let (at, commit) = commits.next()?;
        Some(derive(workspace, commit, previous).map(|job| (at, job)))
    };
    let work = || {
        let checked = std::iter::from_fn(next).map(|job| job.map(|(at, job)| (at, check(job, with_growth))));
        checked.inspect(|_| step()).collect::<Result<Vec<_>>>()
    };
    let parts = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(crate::STACK_BYTES).spawn_scoped(scope, work);
        let workers = (0..rayon::current_num_threads().min(4)).map(spawn).collect::<Result<Vec<_>, _>>()?;
        let joined =
            workers.into_iter().map(|worker| worker.join().map_err(|_| anyhow!("a thread stopped"))?);
        joined.collect::<Result<Vec<_>>>()
    })?;
    workspace.verify()?;
    let mut entries: Vec<_> = parts.into_iter().flatten().collect();
    entries.sort_by_key(|(at, _)| *at);
    Ok(entries.into_iter().map(|(_, entry)| entry).collect())
}

/// Makes `commit` the `latest`.
fn derive<'a>(
    workspace: &'a Workspace,
    commit: &'a Commit,
    latest: &mut Option<Previous<'a>>,
) -> Result<Job<'a>> {
    workspace.verify()?;
    let (repository, mut notes) = (workspace.project.repository()?, Vec::new());
    let previous = latest.take().filter(|previous| commit.parents.first() == Some(&previous.commit.id));
    let before = match (&previous, commit.parents.first()) {
        (Some(previous), _) => previous.world.snapshot().clone(),
        (None, Some(parent)) => repository.snapshot(&repository.commit(parent)?),
        (None, None) if repository.is_cut_off_at(commit) => {
            notes.push("this shallow clone ends here, so what the commit changed is unknown".into());
            repository.snapshot(commit)
        }
        (None, None) => Snapshot::empty(workspace.project.faults.clone()),
    };
    let snapshot = repository.snapshot(commit).beside(&before);
    let (policy, mistake) = match workspace.policy(&snapshot) {
        Ok(policy) => (policy, None),
        Err(error) => (Arc::default(), Some(format!("{error:#}"))),
    };
    if let Some(new) = mistake.as_ref().filter(|_| previous.as_ref().is_none_or(|old| old.mistake != mistake))
    {
        notes.push(format!("the default policy holds from here, since its own is invalid: {new}"));
    }
    let older = match previous.as_ref().filter(|previous| previous.policy.has_view_of(&policy)) {
        Some(previous) => previous.world.clone(),
        None => Arc::new(workspace.team_world(before, &policy)),
    };
    let comparison = Comparison::new(
        workspace,
        policy.clone(),
        Version::Snapshot(snapshot),
        vec![Version::World(older.clone())],
    );
    *latest = Some(Previous { commit, world: comparison.world.clone(), policy, mistake });
    Ok(Job { commit, comparison, parent: previous.map_or(older, |previous| previous.world), notes })
}

fn check(Job { commit, comparison, parent, notes }: Job, with_growth: bool) -> Entry {
    // An exception holds or has expired as it did on the commit's own day.
    let today = date_of(Timestamp::from_second(commit.time).unwrap_or_default());
    let gate = Gate { today, ..comparison.gate() };
    let outcome = gate.compare(&comparison.world, &comparison.baselines, Comments::All, Vec::new());
    Entry {
        id: commit.id.clone(),
        subject: Secrets::mask(&commit.subject),
        date: today.to_string(),
        max_launch_tokens: comparison.world.max_launch_tokens(),
        launch_budget: comparison.policy.limits.launch,
        findings: outcome.findings,
        fixed: outcome.fixed,
        notes,
        before: parent.max_launch_tokens(),
        growth: if with_growth { growth(&comparison, &parent) } else { Growth::default() },
    }
}

fn growth(comparison: &Comparison, parent: &World) -> Growth {
    const MAX_ROWS: usize = 50;
    let world = &comparison.world;
    if world.shares_layout_with(parent) && world.edited_in(parent).is_empty() {
        return Growth::default();
    }
    let rise = |row: &Row| row.after.over(row.before.unwrap_or(row.after));
    let mut directories = comparison.gate().changed_costs(world, &comparison.baselines);
    directories.retain(|row| rise(row).0 > 0);
    directories.sort_by_key(|row| std::cmp::Reverse(rise(row)));
    directories.truncate(MAX_ROWS);
    Growth { files: FileCosts::of(world).since(&FileCosts::of(parent)), directories }
}
