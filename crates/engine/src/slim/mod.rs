//! `slim`: suggests moves, and carries out plans. A plan is tried on a snapshot first, and has to pass the
//! loader's proof and the gate.

mod help;
mod savings;
mod survey;
mod trial;

pub use ctxgate_slim::{Account, Note, Plan, Unit};
pub(crate) use help::advise;
pub use savings::{Figures, Saving};
pub use survey::{Survey, survey};
use trial::Trial;

use crate::{
    bench::Bench,
    prelude::*,
    rewrite::{self, Rewrite},
    tasks,
};

/// A plan that has passed every proof.
#[derive(Serialize)]
pub struct Proven {
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(rename = "text")]
    pub account: Account,
    #[serde(rename = "files")]
    pub rewrites: Vec<Rewrite>,
    pub notes: Vec<Note>,
    /// The warnings that the moves bring.
    #[serde(rename = "findings")]
    pub warnings: Vec<Finding>,
}

/// Proves a plan on the working tree, and then writes it unless this is a dry run. Its figures are for a
/// launch in `dir`.
pub fn apply(workspace: &Workspace, plan: &Plan, dir: &str, is_dry_run: bool) -> Result<Proven> {
    let _lock = if is_dry_run { None } else { workspace.project.lock()? };
    let bench = Bench::open(workspace)?;
    let documents = ctxgate_slim::markdown_files(bench.world.snapshot());
    let tried = bench.try_on_disk(&plan.moves, &documents);
    workspace.verify()?;
    let refused = |refusal: ctxgate_slim::Refusal| plan.error(refusal.index, &refusal.why);
    let Trial { applied, rewrites, comparison, findings } = tried.map_err(refused)?;
    for rewrite @ Rewrite { path, .. } in &rewrites {
        let refusal = |why| refused(applied.refusal(path, format!("{path} cannot be changed: {why}")));
        rewrite.bytes(&workspace.project.root).map_err(refusal)?;
    }
    let (before, after) = (&bench.world, &comparison.world);
    let figures = bench.figures(after, dir, &tasks::recent(workspace, &Which::WorkingTree, before)?);
    let account = Account::new(before, after, dir, &comparison.baselines[0].delta);
    workspace.verify()?;
    if !is_dry_run {
        rewrite::write(workspace, &rewrites)?;
    }
    let warnings = findings.into_iter().filter(|finding| finding.level == Level::Warning).collect();
    Ok(Proven { rewrites, figures, account, notes: applied.notes, warnings })
}
