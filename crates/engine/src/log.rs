//! `log`: cost and findings commit by commit. Each world is derived from its child's, so a commit costs
//! what it changed. Git's packs are also quickest to read in that direction.

use std::{sync::Mutex, thread};

use ctxgate_context::lock;
use jiff::Timestamp;

use crate::prelude::*;
use crate::{
    file_costs::{FileChange, FileCosts},
    workspace::date_of,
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

/// Neighbouring commits often wait for the same file to be read, so there are more workers than cores, up to this.
const MAX_WORKERS: usize = 4;

/// A commit's world under its own policy.
struct Stage {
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
    let chain = keep(Mutex::new((0..history.len(), None::<Stage>)));
    let next = || {
        let (places, known) = &mut *lock(chain);
        let at = places.next()?;
        Some(derive(workspace, &history[at], history.get(at + 1), known).map(|job| (at, job)))
    };
    let work = || {
        let checked = std::iter::from_fn(next).map(|job| job.map(|(at, job)| (at, check(job, with_growth))));
        checked.inspect(|_| step()).collect::<Result<Vec<_>>>()
    };
    let parts = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(crate::STACK_BYTES).spawn_scoped(scope, work);
        let workers = (0..MAX_WORKERS.min(rayon::current_num_threads() * 2))
            .map(spawn)
            .collect::<Result<Vec<_>, _>>()?;
        let joined =
            workers.into_iter().map(|worker| worker.join().map_err(|_| anyhow!("a thread stopped"))?);
        joined.collect::<Result<Vec<_>>>()
    })?;
    workspace.verify()?;
    Ok(BTreeMap::from_iter(parts.into_iter().flatten()).into_values().collect())
}

/// `known` is the stage of `commit` if the commit before has left one, and becomes that of `next` if that is its parent.
fn derive<'a>(
    workspace: &'a Workspace,
    commit: &'a Commit,
    next: Option<&Commit>,
    known: &mut Option<Stage>,
) -> Result<Job<'a>> {
    workspace.verify()?;
    let (repository, mut notes) = (workspace.project.repository()?, Vec::new());
    let policy_of = |snapshot: &Snapshot| match workspace.policy(snapshot) {
        Ok(policy) => (policy, None),
        Err(error) => (Arc::default(), Some(format!("{error:#}"))),
    };
    let Stage { world, policy, mistake } = known.take().unwrap_or_else(|| {
        let snapshot = repository.snapshot(commit);
        let (policy, mistake) = policy_of(&snapshot);
        Stage { world: Arc::new(workspace.team_world(snapshot, &policy)), policy, mistake }
    });
    let next = next.filter(|next| commit.parents.first() == Some(&next.id));
    let before = match (next, commit.parents.first()) {
        (Some(parent), _) => repository.snapshot(parent),
        (_, Some(parent)) => repository.snapshot(&repository.commit(parent)?),
        _ if repository.is_cut_off_at(commit) => {
            notes.push("this shallow clone ends here, so what the commit changed is unknown".into());
            repository.snapshot(commit)
        }
        _ => Snapshot::empty(workspace.project.faults.clone()),
    };
    let comparison =
        Comparison::new(workspace, policy, Version::World(world), vec![Version::Snapshot(before)]);
    let mut parent = comparison.baselines[0].world.clone();
    if next.is_some() {
        let (policy, mistake) = policy_of(parent.snapshot());
        if !policy.has_view_of(&comparison.policy) {
            parent = Arc::new(workspace.team_world(parent.snapshot().clone(), &policy));
        }
        *known = Some(Stage { world: parent.clone(), policy, mistake });
    }
    if let Some(new) = mistake.as_ref().filter(|_| known.as_ref().is_none_or(|old| old.mistake != mistake)) {
        notes.push(format!("the default policy holds from here, since its own is invalid: {new}"));
    }
    Ok(Job { commit, comparison, parent, notes })
}

fn check(Job { commit, comparison, parent, notes }: Job, with_growth: bool) -> Entry {
    // An exception holds or has expired as it did on the commit's own day.
    let today = date_of(Timestamp::from_second(commit.time).unwrap_or_default());
    let gate = Gate { today, ..comparison.gate() };
    let outcome = gate.compare(&comparison.world, &comparison.baselines, Comments::All, Vec::new());
    if comparison.world.shares_layout_with(&parent) {
        comparison.world.edited_in(&parent).into_iter().for_each(|id| comparison.world.document(id).forget());
    }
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
    directories.sort_by_key(|row| Reverse(rise(row)));
    directories.truncate(MAX_ROWS);
    Growth { files: FileCosts::of(world).since(&FileCosts::of(parent)), directories }
}
