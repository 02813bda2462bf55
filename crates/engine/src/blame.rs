//! Names the commit of a branch that brought each regression in.

use std::collections::HashMap;

use ctxgate_policy::{Blame, text::is_prose};

use crate::prelude::*;

/// One commit of the branch, compared with its parents.
struct BranchCommit {
    /// `None` for the work that is not committed yet.
    name: Option<Blame>,
    outcome: Outcome,
    /// The paths that it changed against every parent.
    paths: Vec<String>,
}

/// Gives each finding of `branch`, which is `head` against its fork from `base`, its commit.
pub(crate) fn assign(
    repository: &Repository,
    branch: &Comparison,
    base: &Commit,
    head: &Commit,
    with_uncommitted: bool,
    findings: &mut [Finding],
) -> Result<()> {
    let mut commits = repository.commits_between(base, head)?;
    // A forge tries a branch by merging it onto the base. That merge is nobody's commit.
    let is_trial_merge = head.parents.len() == 2
        && commits.len() > 1
        && commits.iter().all(|commit| commit.id != head.parents[0]);
    let is_onto_base = || {
        let own = repository.commits_between(base, &repository.commit(&head.parents[1]).ok()?).ok()?;
        Some(!own.is_empty())
    };
    if is_trial_merge && is_onto_base() == Some(true) {
        commits.pop();
    }
    let named =
        |commit: &Commit| Some(Blame { id: commit.id.clone(), subject: Secrets::mask(&commit.subject) });
    if let ([only], false) = (&commits[..], with_uncommitted) {
        findings.iter_mut().for_each(|finding| finding.blame = named(only));
        return Ok(());
    }

    let (mut worlds, mut steps) = (HashMap::<&str, Arc<World>>::new(), Vec::new());
    let mut latest = branch.baselines[0].world.clone();
    for (at, commit) in commits.iter().enumerate() {
        let tree = Version::Snapshot(repository.snapshot(commit));
        let newer = branch.another(tree, vec![Version::World(latest)]).world;
        let parents = commit.parents.iter().map(|parent| match worlds.get(parent.as_str()) {
            Some(known) => Ok(Version::World(known.clone())),
            None => Ok(Version::Snapshot(repository.snapshot(&repository.commit(parent)?))),
        });
        let comparison = branch.another(Version::World(newer.clone()), parents.collect::<Result<_>>()?);
        steps.push(BranchCommit::new(named(commit), &comparison.with_first_policy()));
        worlds.insert(&commit.id, newer.clone());
        worlds.retain(|id, _| {
            commits[at + 1..].iter().take(64).any(|later| later.parents.iter().any(|parent| parent == id))
        });
        latest = newer;
    }
    if with_uncommitted {
        let (work, head) =
            (Version::World(branch.world.clone()), Version::Snapshot(repository.snapshot(head)));
        steps.push(BranchCommit::new(None, &branch.another(work, vec![head])));
    }
    find_in(&steps, findings);
    Ok(())
}

impl BranchCommit {
    fn new(name: Option<Blame>, comparison: &Comparison) -> Self {
        let (first, others) = (&comparison.baselines[0], &comparison.baselines[1..]);
        let in_every_delta = |path: &&String| {
            others.iter().all(|older| older.delta.iter().any(|changed| changed.path == **path))
        };
        let paths = first.delta.iter().map(|changed| &changed.path).filter(in_every_delta).cloned().collect();
        Self { name, outcome: comparison.outcome(Comments::None, Vec::new()), paths }
    }
}

/// `steps` are oldest first.
fn find_in(steps: &[BranchCommit], findings: &mut [Finding]) {
    for finding in findings {
        let is_same = |other: &Finding| other.identity == finding.identity;
        // A later commit may have renamed the file.
        let is_alike = |other: &Finding| {
            let had_other_path = |path: &String| {
                !finding.identity.paths.contains(path)
                    && steps.iter().filter(|step| step.paths.contains(path)).count() > 1
            };
            (other.check, &other.identity.subject) == (finding.check, &finding.identity.subject)
                && other.identity.paths.iter().any(had_other_path)
        };
        let since_last_fix = steps.iter().rposition(|step| {
            step.outcome.fixed.iter().any(is_same) && !step.outcome.findings.iter().any(is_same)
        });
        let recent = &steps[since_last_fix.map_or(0, |at| at + 1)..];
        let first_with = |wanted: &dyn Fn(&Finding) -> bool| {
            recent.iter().find(|step| step.outcome.findings.iter().any(wanted))
        };
        // Growth can add up over commits of which none is a regression by itself.
        let touches = |step: &&BranchCommit| finding.spots().any(|spot| step.paths.contains(&spot.path));
        let step = first_with(&|other| is_same(other) && other.level >= finding.level)
            .or_else(|| first_with(&is_same))
            .or_else(|| first_with(&is_alike))
            .or_else(|| steps.iter().rfind(touches))
            // A model's verdict is in no step, and an import elsewhere may have brought its files together.
            .or_else(|| steps.iter().rfind(|step| step.paths.iter().any(|path| is_prose(path))))
            .or(steps.last());
        finding.blame = step.and_then(|step| step.name.clone());
    }
}
