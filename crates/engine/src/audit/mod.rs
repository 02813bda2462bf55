//! `audit`: every worktree in the personal view, each under its own policy, and then side by side.

mod inspected;
mod merges;

use std::sync::OnceLock;

use ctxgate_checks::worktrees::{Peers, WorktreeFiles, pool};
use ctxgate_context::memory::Inventory;
use ctxgate_source::Worktree;
pub use inspected::LaunchCosts;
use inspected::{Inspected, commits, inspect, name};
use rayon::prelude::*;

use crate::{cures, file_costs::FileChange, prelude::*};

pub struct Audit {
    /// In the order of the worktrees that were given.
    pub worktrees: Vec<Audited>,
    /// Those that several worktrees share, and those about memory.
    pub findings: Vec<Finding>,
    pub memory: Vec<Inventory>,
}

#[derive(Default, Serialize)]
pub struct Audited {
    /// As output shows it.
    pub path: String,
    pub branch: Option<String>,
    pub head: Option<String>,
    pub state: State,
    /// A rebase, merge or the like that has stopped half way.
    pub operation: Option<&'static str>,
    /// Why it is unreadable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(flatten)]
    pub costs: Option<LaunchCosts>,
    /// Those that no other worktree has. The counts also take in those that it shares.
    pub findings: Vec<Finding>,
    /// The files whose cost differs from that in the first worktree that could be read.
    #[serde(skip)]
    pub files: Vec<FileChange>,
    pub errors: usize,
    pub warnings: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Ok,
    Locked,
    Missing,
    Unreadable,
}

impl State {
    pub fn name(self) -> &'static str {
        ["ok", "locked", "missing", "unreadable"][self as usize]
    }
}

/// `step` is called after each worktree.
pub fn audit(workspace: &Workspace, worktrees: &[Worktree], step: &(dyn Fn() + Sync)) -> Result<Audit> {
    let repository = workspace.project.repository()?;
    let one = |worktree: &Worktree| {
        let inspected = (!worktree.is_missing).then(|| inspect(workspace, worktree));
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
    for ((worktree, result), findings) in worktrees.iter().zip(results).zip(differences) {
        let (branch, head, operation) = (worktree.branch.clone(), worktree.head.clone(), worktree.operation);
        let path = name(workspace, worktree);
        let mut one = Audited { path, branch, head, operation, findings, ..Audited::default() };
        match result {
            None => one.state = State::Missing,
            Some(Err(error)) => (one.state, one.error) = (State::Unreadable, Some(format!("{error:#}"))),
            Some(Ok(own)) => {
                one.state = if worktree.is_locked { State::Locked } else { State::Ok };
                one.costs = Some(own.costs);
                one.findings.splice(0..0, own.findings);
                own.memory.into_iter().for_each(|store| add_store(&mut memory, store));
                match &first_costs {
                    Some(first) => one.files = own.file_costs.since(first),
                    None => first_costs = Some(own.file_costs),
                }
            }
        }
        audited.push(one);
    }
    let main = worktrees.first().filter(|first| first.is_main).map(|main| &main.path);
    let mut own: Vec<_> = audited.iter_mut().map(|one| (one.path.clone(), &mut one.findings)).collect();
    let mut findings = pool(main, &mut own);
    findings.sort_by_key(|finding| Reverse(finding.level));
    cures::lead_with_fix(&mut findings);
    for one in &mut audited {
        cures::lead_with_fix(&mut one.findings);
        let all = findings.iter().filter(|shared| shared.worktrees.contains(&one.path)).chain(&one.findings);
        let at = |level| all.clone().filter(|finding| finding.level == level).count();
        (one.errors, one.warnings) = (at(Level::Error), at(Level::Warning));
    }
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
