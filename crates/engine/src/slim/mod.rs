//! `slim`: suggests moves, and carries out plans. A plan is tried on a snapshot first, and has to pass the
//! loader's proof and the gate.

mod help;
mod savings;
mod survey;

use std::sync::Arc;

use anyhow::Result;
use ctxgate_checks::Comments;
use ctxgate_context::{Task, TaskLoads, Tokens, World, listing::Listing};
use ctxgate_policy::{Finding, Level, Policy};
pub use ctxgate_slim::{Account, Move, Note, Plan, Unit};
use ctxgate_slim::{Applied, Refusal, launch_cost};
pub(crate) use help::advise;
use serde::Serialize;
pub(crate) use survey::suggestions;
pub use survey::{Survey, survey};

use crate::{
    comparison::{Comparison, Version},
    rewrite::{self, Rewrite},
    workspace::{Which, Workspace},
};

#[derive(Clone, Copy, Default, Serialize)]
pub struct Saving {
    pub before: Tokens,
    pub after: Tokens,
}

/// What some moves do to the costs, by the loader's count.
#[derive(Serialize)]
pub struct Figures {
    /// Where the launch is.
    pub directory: String,
    pub launch: Saving,
    /// The mean of the recent tasks. Without any, a task is a launch.
    pub task: Saving,
    /// How many tasks that is.
    pub tasks: usize,
    /// The listing of skills and subagents, which each new skill adds to.
    pub listing: Saving,
    pub launch_budget: Tokens,
}

/// A plan that has passed every proof.
pub struct Proven {
    pub rewrites: Vec<Rewrite>,
    pub figures: Figures,
    pub account: Account,
    pub notes: Vec<Note>,
    /// The warnings that the moves bring.
    pub warnings: Vec<Finding>,
}

/// A world in the team view, in which moves are tried.
struct Bench<'a> {
    workspace: &'a Workspace,
    world: Arc<World>,
    policy: Arc<Policy>,
}

/// What came of moves that the loader and the gate accept.
struct Trial<'a> {
    applied: Applied,
    comparison: Comparison<'a>,
    findings: Vec<Finding>,
}

/// Proves a plan on the working tree, and then writes it unless this is a dry run. Its figures are for a
/// launch in `dir`.
pub fn apply(workspace: &Workspace, plan: &Plan, dir: &str, is_dry_run: bool) -> Result<Proven> {
    let _lock = if is_dry_run { None } else { workspace.project.lock()? };
    let bench = Bench::open(workspace)?;
    let documents = ctxgate_slim::markdown_files(bench.world.snapshot());
    let tried = bench.try_on_disk(&plan.moves, &documents);
    workspace.verify()?;
    let (trial, rewrites) = tried.map_err(|refusal| plan.error(refusal.index, &refusal.why))?;
    for rewrite @ Rewrite { path, .. } in &rewrites {
        let index = trial.applied.move_of(path).unwrap_or_default();
        rewrite
            .bytes(&workspace.project.root)
            .map_err(|why| plan.error(index, &format!("{path} cannot be changed: {why}")))?;
    }
    let (before, after) = (&bench.world, &trial.comparison.world);
    let figures = bench.figures(after, dir, &bench.tasks()?);
    let account = Account::new(before, after, dir, &trial.comparison.baselines[0].delta);
    workspace.verify()?;
    if !is_dry_run {
        rewrite::write(workspace, &rewrites)?;
    }
    let warnings = trial.findings.into_iter().filter(|finding| finding.level == Level::Warning).collect();
    Ok(Proven { rewrites, figures, account, notes: trial.applied.notes, warnings })
}

impl<'a> Bench<'a> {
    fn open(workspace: &'a Workspace) -> Result<Self> {
        Tokens::warm_up();
        let (world, policy) = workspace.load(&Which::WorkingTree)?;
        Ok(Self { workspace, world: world.clone(), policy })
    }

    fn tasks(&self) -> Result<Vec<Task>> {
        crate::tasks::of_recent_commits(self.workspace, &Which::WorkingTree, &self.world)
    }

    fn after(&self, edits: ctxgate_context::snapshot::Edits) -> Comparison<'a> {
        let (edited, original) = (Version::Edited(edits), Version::World(self.world.clone()));
        Comparison::new(self.workspace, self.policy.clone(), edited, vec![original])
    }

    /// Links to the moved text are mended in `documents` too.
    fn try_moves(&self, moves: &[Move], documents: &[String]) -> Result<Trial<'a>, Refusal> {
        let applied = ctxgate_slim::apply(&self.world, moves, documents)?;
        let comparison = self.after(applied.edits());
        ctxgate_slim::prove(&self.world, &comparison.world, &applied)?;
        let findings = comparison.outcome(Comments::All, Vec::new()).findings;
        if let Some(error) = findings.iter().find(|finding| finding.level == Level::Error) {
            let index = error.spots().find_map(|spot| applied.move_of(&spot.path)).unwrap_or_default();
            let why = format!("it would bring a new `{}` error: {}", error.check, error.message);
            return Err(Refusal { index, why });
        }
        Ok(Trial { applied, comparison, findings })
    }

    /// Also refuses moves whose files would not be committed.
    fn try_on_disk(
        &self,
        moves: &[Move],
        documents: &[String],
    ) -> Result<(Trial<'a>, Vec<Rewrite>), Refusal> {
        let (trial, project) = (self.try_moves(moves, documents)?, &self.workspace.project);
        let refusal =
            |path: &str, why| Refusal { index: trial.applied.move_of(path).unwrap_or_default(), why };
        let texts = trial.applied.texts.iter();
        let rewrites: Vec<_> =
            texts.map(|(path, text)| Rewrite::new(self.world.snapshot(), path, text.clone())).collect();
        let new: Vec<&str> = rewrites.iter().filter(|it| it.before.is_none()).map(|it| &*it.path).collect();
        if let Some(path) =
            project.repository().ok().and_then(|repository| repository.ignored_among(&new).pop())
        {
            return Err(refusal(&path, format!("git ignores {path}, so the team would not get it")));
        }
        Ok((trial, rewrites))
    }

    fn figures(&self, after: &World, dir: &str, tasks: &[Task]) -> Figures {
        let saving =
            |cost: &dyn Fn(&World) -> Tokens| Saving { before: cost(&self.world), after: cost(after) };
        let launch = saving(&|world| launch_cost(world, dir));
        Figures {
            directory: if dir.is_empty() { "." } else { dir }.into(),
            launch,
            task: if tasks.is_empty() {
                saving(&|world| launch_cost(world, ""))
            } else {
                saving(&|world| TaskLoads::new(world, tasks).summary().mean)
            },
            tasks: tasks.len(),
            listing: saving(&|world| Listing::start(world, world.view().root.join(dir), &[]).tokens()),
            launch_budget: self.policy.limits_at(dir, true).launch,
        }
    }
}
