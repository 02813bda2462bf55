//! Reads one worktree for an audit.

use ctxgate_checks::worktrees::{Commits, WorktreeFiles};
use ctxgate_context::{
    memory::{Inventory, Store},
    snapshot::Faults,
};
use ctxgate_source::Worktree;

use crate::{file_costs::FileCosts, memory, prelude::*};

#[derive(Serialize)]
pub struct LaunchCosts {
    pub root_launch_tokens: Tokens,
    pub max_launch_tokens: Tokens,
    pub costliest_directory: String,
}

/// What is kept of a worktree once its tree has been dropped.
pub(super) struct Inspected {
    pub files: WorktreeFiles,
    pub policy: Arc<Policy>,
    pub costs: LaunchCosts,
    pub file_costs: FileCosts,
    pub findings: Vec<Finding>,
    pub memory: Vec<Inventory>,
}

pub(super) fn name(workspace: &Workspace, worktree: &Worktree) -> String {
    match workspace.project.root.relative(&worktree.path) {
        Some("") => ".".into(),
        inside => inside.map_or(worktree.path.to_string(), Into::into),
    }
}

pub(super) fn inspect(workspace: &Workspace, worktree: &Worktree) -> Result<Inspected> {
    let (repository, faults) = (workspace.project.repository()?, Faults::default());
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

pub(super) fn commits(repository: &Repository, worktree: &Worktree, main: &Commit) -> Option<Commits> {
    let main_head = repository.snapshot(main);
    let (head, fork) = match &worktree.head {
        Some(own) if *own == main.id => (main_head.clone(), None),
        Some(own) => {
            let head = repository.commit(own).ok()?;
            let fork = repository.merge_bases(main, &head).ok().and_then(|mut forks| forks.pop());
            (repository.snapshot(&head), fork)
        }
        None => (Snapshot::empty(Faults::default()), None),
    };
    Some(Commits { head, fork: fork.map_or(main_head.clone(), |fork| repository.snapshot(&fork)), main_head })
}

impl LaunchCosts {
    fn of(world: &World) -> Self {
        let (costs, areas) = (world.costs(), world.atlas().groups().iter().map(|group| &group.first));
        let costliest = areas.rev().max_by_key(|area| costs.of(&area.launch));
        let path = costliest.map(|area| area.path()).filter(|path| !path.is_empty());
        Self {
            root_launch_tokens: world.tokens(&world.launch_context("")),
            max_launch_tokens: costliest.map(|area| costs.of(&area.launch)).unwrap_or_default(),
            costliest_directory: path.unwrap_or(".").into(),
        }
    }
}
