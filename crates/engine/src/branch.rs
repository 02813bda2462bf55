//! `check --base`: what a branch makes worse, by itself and once it is merged.

use std::cell::LazyCell;

use crate::{
    blame,
    check::{Checked, Extra},
    cures, merge,
    prelude::*,
};

pub struct Branch<'a> {
    pub base: &'a str,
    pub head: &'a str,
    /// Whether the working tree stands for the branch's tip.
    pub with_uncommitted: bool,
    /// Whether the branch's own policy and new exception comments count, in place of the base's.
    pub is_trusted: bool,
    /// Whether a warning fails the run.
    pub is_strict: bool,
}

pub fn check(workspace: &'static Workspace, branch: &Branch, extra: Extra) -> Result<Checked> {
    let repository = workspace.project.repository()?;
    let (base, head) = (repository.commit(branch.base)?, repository.commit(branch.head)?);
    let forks: Vec<Snapshot> =
        repository.merge_bases(&base, &head)?.iter().map(|fork| repository.snapshot(fork)).collect();
    let base_tree = repository.snapshot(&base);
    let tip = if branch.with_uncommitted { repository.uncommitted()? } else { repository.snapshot(&head) };
    let (own, base_name) = (workspace.policy(&tip)?, short(branch.base));
    let policy = match branch.is_trusted {
        true => own.clone(),
        false => workspace.policy(&base_tree).with_context(|| {
            format!("the policy at {base_name} is invalid (--policy-from head takes the branch's)")
        })?,
    };
    let compare = |policy: &Arc<Policy>| {
        let forks = forks.iter().cloned().map(Version::Snapshot).collect();
        let comparison = Comparison::new(workspace, policy.clone(), Version::Snapshot(tip.clone()), forks);
        keep(comparison.with_first_policy())
    };
    let comparison = compare(&policy);
    workspace.verify()?;
    let extra = extra(&comparison.gate(), &comparison.world, &comparison.baselines)?;
    let edits = merge::edits(&base_tree, comparison);
    let verdict = |comparison: &Comparison<'static>, is_trusted| {
        let base_world = LazyCell::new(|| {
            let base = Version::Snapshot(base_tree.clone());
            comparison.another(Version::World(comparison.world.clone()), vec![base]).baselines.remove(0).world
        });
        let base_world = || Arc::clone(&base_world);
        let comments = if is_trusted { Comments::All } else { Comments::AlreadyIn(&base_world) };
        let mut outcome = comparison.outcome(comments, extra.clone());
        if let Ok(Some(edits)) = &edits {
            let merged =
                keep(comparison.another(Version::Edited(edits.clone()), vec![Version::World(base_world())]));
            add_from_merge(&mut outcome, merged.outcome(comments, Vec::new()), base_name);
        }
        outcome
    };
    let mut outcome = verdict(comparison, branch.is_trusted);

    let mut notes = Vec::new();
    let is_own_different = outcome.disregarded_comments || !Arc::ptr_eq(&policy, &own);
    if outcome.fails(branch.is_strict)
        && is_own_different
        && !verdict(if Arc::ptr_eq(&policy, &own) { comparison } else { compare(&own) }, true)
            .fails(branch.is_strict)
    {
        notes.push(format!(
            "the branch's own policy and exceptions would pass it, but those of {base_name} hold. \
             A maintainer can accept the branch's with `--policy-from head`"
        ));
    }
    if let Err(merge::Conflict { path }) = &edits {
        notes.push(format!("{path} conflicts with {base_name}, so the merge of the two was not checked"));
    }
    let leaves_work_out = branch.head == "HEAD" && !branch.with_uncommitted;
    if leaves_work_out && workspace.has_uncommitted_instructions(&comparison.world) {
        let note =
            "instruction files have uncommitted edits, which were not checked. `--uncommitted` adds them";
        notes.push(note.into());
    }
    if !outcome.findings.is_empty() {
        blame::assign(repository, comparison, &base, &head, branch.with_uncommitted, &mut outcome.findings)?;
    }
    cures::advise(workspace, &comparison.world, &comparison.policy, &mut outcome.findings);
    let tip_name = if branch.with_uncommitted { "the working tree" } else { short(branch.head) };
    let subject = format!("{tip_name} since {base_name}");
    Ok(Checked { outcome, subject, comparison: Some(comparison), hint: None, notes })
}

/// Adds what only the merge shows, or shows at a higher level.
fn add_from_merge(outcome: &mut Outcome, merged: Outcome, base: &str) {
    let is_told = |new: &Finding, told: &Finding| told.identity == new.identity && told.level >= new.level;
    for finding in merged.findings.into_iter().filter(|finding| finding.level > Level::Note) {
        if !outcome.findings.iter().any(|told| is_told(&finding, told)) {
            outcome.findings.retain(|told| told.identity != finding.identity);
            let note = format!("this shows once the branch is merged with {base}, which has moved on");
            outcome.findings.push(finding.note(note));
        }
    }
    outcome.disregarded_comments |= merged.disregarded_comments;
    ctxgate_checks::sort(&mut outcome.findings);
}

fn short(name: &str) -> &str {
    if name.len() >= 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit()) { &name[..9] } else { name }
}
