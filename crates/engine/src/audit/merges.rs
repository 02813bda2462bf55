//! What a worktree's branch would cost once it is merged with the main worktree's, which has moved on.

use std::cell::LazyCell;

use ctxgate_source::Worktree;

use super::inspected::{Inspected, commits};
use crate::{merge, prelude::*};

/// Adds to each worktree's `findings` the budgets that only its merge would pass, as warnings. Merges are tried
/// in the team view, one after another, since each is derived from the one world of main.
pub(super) fn add_costs(
    workspace: &Workspace,
    repository: &Repository,
    worktrees: &[Worktree],
    inspected: &[Option<&Inspected>],
    findings: &mut [Vec<Finding>],
) -> Option<()> {
    let mut all =
        worktrees.iter().zip(inspected).zip(findings).filter(|((worktree, _), _)| !worktree.is_missing);
    let ((first, main), _) = all.next()?;
    let (main, main_head) = ((*main)?, repository.commit(first.head.as_ref()?).ok()?);
    let (main_name, main_tree) =
        (first.branch.as_deref().unwrap_or("the main worktree"), repository.snapshot(&main_head));
    let policy = workspace.policy(&main_tree).ok()?;
    let main_world = LazyCell::new(|| Arc::new(workspace.team_world(main_tree.clone(), &policy)));
    let compare = |newer, older| Comparison::new(workspace, policy.clone(), newer, vec![older]);
    let merged = |worktree: &Worktree, own: &Inspected| {
        let commits =
            own.files.differs_from(&main.files).then(|| commits(repository, worktree, &main_head))??;
        // Most branches add no instructions of their own, or have all that main has.
        if own.files.edits_to(&commits.fork).is_empty() || main.files.edits_to(&commits.fork).is_empty() {
            return None;
        }
        let tip = commits.head.edited(&own.files.edits_to(&commits.head)).0;
        let tip = compare(Version::Snapshot(tip), Version::World(main_world.clone())).world;
        let branch = compare(Version::World(tip), Version::Snapshot(commits.fork));
        let edits = merge::edits(&main_tree, &branch).ok()??;
        let merged = compare(Version::Edited(edits), Version::World(main_world.clone()));
        Some(merged.outcome(Comments::All, Vec::new()))
    };
    for ((worktree, own), findings) in all {
        let Some((own, outcome)) = own.and_then(|own| Some((own, merged(worktree, own)?))) else { continue };
        let is_told = |new: &Finding| own.findings.iter().any(|told| told.identity == new.identity);
        let costs =
            outcome.findings.into_iter().filter(|new| new.info.is_about_cost && new.level == Level::Error);
        findings.extend(costs.filter(|new| !is_told(new)).map(|new| Finding {
            message: format!("once this branch is merged with {main_name}, {}", new.message),
            level: Level::Warning,
            ..new
        }));
    }
    Some(())
}
