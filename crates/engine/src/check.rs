//! `check`: of one snapshot, of the index, of uncommitted work, or of a branch.

use ctxgate_compare::{Baseline, timeline::Timeline};

use crate::prelude::*;
use crate::{blob_cache::BlobCache, cures, memory};

/// A check that is done, before it becomes a report.
#[derive(Default)]
pub struct Checked {
    pub outcome: Outcome,
    /// What was checked, as in "the staged changes".
    pub subject: String,
    pub comparison: Option<&'static Comparison<'static>>,
    /// Remarks on the run as a whole.
    pub notes: Vec<String>,
    /// What a person might run next.
    pub hint: Option<&'static str>,
}

/// Gives findings from outside the checks, such as a model's. A plain check has no baselines.
pub type Extra<'a> = &'a dyn Fn(&Gate, &World, &[Baseline]) -> Result<Vec<Finding>>;

/// What is wrong in one snapshot. Its `timeline` adds what only history can prove.
pub fn plain(
    workspace: &Workspace,
    which: &Which,
    timeline: Option<&Timeline>,
    extra: Extra,
) -> Result<Checked> {
    Tokens::warm_up();
    let (world, policy) = workspace.load(which)?;
    // Many checks have stretches for one core. The search for credentials fills the others meanwhile.
    std::thread::spawn(|| world.documents().iter().rev().for_each(|document| _ = Secrets::of("", document)));
    let gate = workspace.gate(&policy);
    let stores = memory::all_stores(world);
    let side = gate.side(world).with_stores(&stores).with_timeline(timeline);
    let mut outcome = gate.inspect_side(&side, extra(&gate, world, &[])?, &side.waivers());
    cures::advise(workspace, world, &policy, &mut outcome.findings);
    let subject = count(world.layout().file_ids().len(), "instruction file");
    let has_history = workspace.project.repository().is_ok() && !world.catalog().is_empty();
    let hint = (timeline.is_none() && has_history).then_some(
        "`ctxgate check --history` also finds the paths and symbols that earlier commits removed.",
    );
    Ok(Checked { outcome, subject, hint, ..Checked::default() })
}

/// What a commit made now would make worse.
pub fn staged(workspace: &'static Workspace, extra: Extra) -> Result<Checked> {
    let repository = workspace.project.repository()?;
    // At 500,000 files, decoding the index is half of a hook's time. A second core does what it can meanwhile.
    let meanwhile = || (repository.pending_parents(), BlobCache::load(repository, &workspace.library));
    let (index, (parents, cache)) = rayon::join(|| repository.index(), meanwhile);
    let mut checked = pending(workspace, index?, &parents?, "the staged changes", extra)?;
    if let (Some(cache), Some(comparison)) = (cache, checked.comparison) {
        cache.renew(&comparison.world);
    }
    let mut baselines = checked.comparison.iter().flat_map(|comparison| &comparison.baselines);
    if baselines.all(|baseline| baseline.delta.iter().next().is_none()) {
        checked.notes.push(
            "nothing is staged, so nothing was checked. `--uncommitted` checks unstaged work too".into(),
        );
    }
    Ok(checked)
}

/// What all the work since HEAD makes worse, staged or not.
pub fn uncommitted(workspace: &'static Workspace, extra: Extra) -> Result<Checked> {
    let repository = workspace.project.repository()?;
    let (newer, parents) = (repository.uncommitted()?, repository.pending_parents()?);
    pending(workspace, newer, &parents, "the uncommitted changes", extra)
}

fn pending(
    workspace: &'static Workspace,
    newer: Snapshot,
    parents: &[Commit],
    subject: &str,
    extra: Extra,
) -> Result<Checked> {
    let (repository, policy) = (workspace.project.repository()?, workspace.policy(&newer)?);
    let parents = parents.iter().map(|parent| Version::Snapshot(repository.snapshot(parent))).collect();
    let comparison = keep(Comparison::new(workspace, policy, Version::Snapshot(newer), parents));
    workspace.verify()?;
    let extra = extra(&comparison.gate(), &comparison.world, &comparison.baselines)?;
    let mut outcome = comparison.outcome(Comments::All, extra);
    cures::advise(workspace, &comparison.world, &comparison.policy, &mut outcome.findings);
    Ok(Checked { outcome, subject: subject.into(), comparison: Some(comparison), ..Checked::default() })
}
