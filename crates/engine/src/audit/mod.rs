//! `audit`: every worktree in the personal view, each under its own policy, and then side by side.

mod merges;

use std::{
    cmp::Reverse,
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use ctxgate_checks::worktrees::{Commits, Peers, WorktreeFiles, pool};
use ctxgate_context::{
    Snapshot, Tokens, World,
    memory::{Inventory, Store},
    snapshot::Faults,
};
use ctxgate_policy::{Finding, Policy};
use ctxgate_source::{Commit, Repository, Worktree};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    cures,
    file_costs::{FileChange, FileCosts},
    memory,
    workspace::Workspace,
};

pub struct Audit {
    /// In the order of the worktrees that were given.
    pub worktrees: Vec<Audited>,
    /// Those that several worktrees share, and those about memory.
    pub findings: Vec<Finding>,
    pub memory: Vec<Inventory>,
}

pub struct Audited {
    /// Its path, as output shows it.
    pub name: String,
    pub state: State,
    /// Those that no other worktree has.
    pub findings: Vec<Finding>,
    /// The files whose cost differs from that in the first worktree that could be read.
    pub files: Vec<FileChange>,
}

pub enum State {
    Read(LaunchCosts),
    Missing,
    Unreadable(String),
}

#[derive(Clone, Serialize)]
pub struct LaunchCosts {
    pub root_launch_tokens: Tokens,
    pub max_launch_tokens: Tokens,
    pub costliest_directory: String,
}

/// What is kept of a worktree once its tree has been dropped.
struct Inspected {
    files: WorktreeFiles,
    policy: Arc<Policy>,
    costs: LaunchCosts,
    file_costs: FileCosts,
    findings: Vec<Finding>,
    memory: Vec<Inventory>,
}

/// `step` is called after each worktree.
pub fn audit(workspace: &Workspace, worktrees: &[Worktree], step: &(dyn Fn() + Sync)) -> Result<Audit> {
    let repository = workspace.project.repository()?;
    let one = |worktree: &Worktree| {
        let inspected = (!worktree.is_missing).then(|| inspect(workspace, repository, worktree));
        step();
        inspected
    };
    // A thread that waits starts on the next worktree, so batches bound how many trees are in memory.
    let batches = worktrees.chunks(rayon::current_num_threads() * 8);
    let results: Vec<_> = batches.flat_map(|batch| batch.par_iter().map(one).collect::<Vec<_>>()).collect();
    let readable: Vec<Option<&Inspected>> =
        results.iter().map(|result| result.as_ref()?.as_ref().ok()).collect();
    let mut differences = side_by_side(workspace, repository, worktrees, &readable);
    merges::add_costs(workspace, repository, worktrees, &readable, &mut differences);

    let (mut audited, mut memory) = (Vec::new(), Vec::new());
    let mut first_costs = None;
    for ((worktree, result), mut findings) in worktrees.iter().zip(results).zip(differences) {
        let mut files = Vec::new();
        let state = match result {
            None => State::Missing,
            Some(Err(error)) => State::Unreadable(format!("{error:#}")),
            Some(Ok(own)) => {
                findings.splice(0..0, own.findings);
                own.memory.into_iter().for_each(|store| add_store(&mut memory, store));
                match &first_costs {
                    Some(first) => files = own.file_costs.since(first),
                    None => first_costs = Some(own.file_costs),
                }
                State::Read(own.costs)
            }
        };
        audited.push(Audited { name: name(workspace, worktree), state, findings, files });
    }
    let main = worktrees.first().filter(|first| first.is_main).map(|main| &main.path);
    let mut findings = pool(
        main,
        &mut audited.iter_mut().map(|one| (one.name.clone(), &mut one.findings)).collect::<Vec<_>>(),
    );
    findings.sort_by_key(|finding| Reverse(finding.level));
    cures::lead_with_fix(&mut findings);
    audited.iter_mut().for_each(|one| cures::lead_with_fix(&mut one.findings));
    workspace.verify()?;
    Ok(Audit { worktrees: audited, findings, memory })
}

/// A subagent's committed memory is in every worktree, and is listed for the first.
fn add_store(all: &mut Vec<Inventory>, store: Inventory) {
    let is_same = |known: &Inventory| {
        known.directory == store.directory
            || known.agent.is_some() && (&known.agent, &known.why) == (&store.agent, &store.why)
    };
    if !all.iter().any(is_same) {
        all.push(store);
    }
}

fn name(workspace: &Workspace, worktree: &Worktree) -> String {
    match workspace.project.root.relative(&worktree.path) {
        Some("") => ".".into(),
        inside => inside.map_or(worktree.path.to_string(), Into::into),
    }
}

fn inspect(workspace: &Workspace, repository: &Repository, worktree: &Worktree) -> Result<Inspected> {
    let faults = Faults::default();
    let snapshot = repository.worktree_snapshot(worktree, &faults)?;
    let policy = workspace.policy(&snapshot)?;
    let mut view = workspace.personal_view(&worktree.path, &faults)?;
    view.person.iter_mut().for_each(|person| person.main = Some(repository.main_from(worktree)));
    let world = World::new(snapshot, &view, workspace.library.clone());
    let stores = memory::all_stores(&world);
    let inspected = Inspected {
        findings: workspace.gate(&policy).inspect(&world, &stores, Vec::new()).findings,
        files: WorktreeFiles::new(name(workspace, worktree), &world, worktree.may_be_sparse()),
        costs: LaunchCosts::of(&world),
        file_costs: FileCosts::of(&world),
        memory: stores.iter().map(Store::inventory).collect(),
        policy,
    };
    faults.check()?;
    Ok(inspected)
}

/// For each worktree, what comes of holding it against the others.
fn side_by_side(
    workspace: &Workspace,
    repository: &Repository,
    worktrees: &[Worktree],
    readable: &[Option<&Inspected>],
) -> Vec<Vec<Finding>> {
    let all: Vec<&WorktreeFiles> = readable.iter().flatten().map(|own| &own.files).collect();
    let first = worktrees.iter().zip(readable).find(|(worktree, _)| !worktree.is_missing);
    let main_head = OnceLock::new();
    let main_head = || main_head.get_or_init(|| repository.commit(first?.0.head.as_ref()?).ok()).as_ref();
    let findings = |(worktree, own): (&Worktree, &Option<&Inspected>)| {
        let main = first.and_then(|(_, main)| Some(&(*main)?.files));
        let peers = Peers { all: &all, main, commits: &|| commits(repository, worktree, main_head()?) };
        own.map(|own| workspace.gate(&own.policy).inspect_worktree(&own.files, &peers)).unwrap_or_default()
    };
    worktrees.par_iter().zip(readable).map(findings).collect()
}

fn commits(repository: &Repository, worktree: &Worktree, main: &Commit) -> Option<Commits> {
    let main_head = repository.snapshot(main);
    let (head, fork) = match &worktree.head {
        Some(own) if *own == main.id => (main_head.clone(), None),
        Some(own) => {
            let head = repository.commit(own).ok()?;
            (
                repository.snapshot(&head),
                repository.merge_bases(main, &head).ok().and_then(|mut forks| forks.pop()),
            )
        }
        None => (Snapshot::empty(Faults::default()), None),
    };
    Some(Commits { head, fork: fork.map_or(main_head.clone(), |fork| repository.snapshot(&fork)), main_head })
}

impl LaunchCosts {
    fn of(world: &World) -> Self {
        let costs = world.costs();
        let costliest = world
            .atlas()
            .groups()
            .iter()
            .rev()
            .map(|group| &group.first)
            .max_by_key(|area| costs.of(&area.launch));
        Self {
            root_launch_tokens: world.tokens(&world.launch_context("")),
            max_launch_tokens: costliest.map(|area| costs.of(&area.launch)).unwrap_or_default(),
            costliest_directory: costliest
                .map(|area| area.path())
                .filter(|path| !path.is_empty())
                .unwrap_or(".")
                .into(),
        }
    }
}
