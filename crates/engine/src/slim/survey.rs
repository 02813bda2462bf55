//! `slim` without a plan: the units of the launch, with the suggestions that pass every proof together.

use std::{cmp::Reverse, fmt::Write, sync::Arc};

use anyhow::Result;
use ctxgate_compare::costs::is_launched_in;
use ctxgate_context::{FileId, Tokens, World};
use ctxgate_policy::Policy;
use ctxgate_slim::{Destination, Move, Refusal, Unit, launch_cost};

use super::{Bench, Figures};
use crate::{fix, rewrite, workspace::Workspace};

/// A plan also shows how to move so many sections of this size that have no suggestion.
const UNDECIDED: usize = 5;
const WORTH_A_LOOK: Tokens = Tokens(400);

pub struct Survey {
    /// Costliest first.
    pub units: Vec<Unit>,
    pub figures: Figures,
    /// What `fix` alone would take off the launch.
    pub saved_by_fix: Tokens,
    /// The costliest launch, if it is elsewhere and over its budget.
    pub costlier: Option<(String, Tokens)>,
}

/// Of a launch in `dir`.
pub fn survey(workspace: &Workspace, dir: &str) -> Result<Survey> {
    let bench = Bench::open(workspace)?;
    let tasks = bench.tasks()?;
    let mut units = ctxgate_slim::units(&bench.world, &bench.files_at_launch(dir), &tasks);
    let after =
        settle(&mut units, |moves| bench.try_on_disk(moves, &[]).map(|(trial, _)| trial.comparison.world));
    let figures = bench.figures(after.as_ref().unwrap_or(&bench.world), dir, &tasks);
    let saved_by_fix = figures.launch.before.over(launch_cost(&*bench.after_fix()?, dir));
    let (world, policy) = (&bench.world, &bench.policy);
    let places =
        world.layout().places().into_iter().filter_map(|(place, _)| world.view().root.relative(place));
    let launches =
        places.filter(|place| is_launched_in(world, place)).map(|place| (launch_cost(world, place), place));
    let over = launches
        .filter(|&(cost, place)| cost > figures.launch.before && cost > policy.limits_at(place, true).launch);
    let costlier =
        over.max_by_key(|&(cost, place)| (cost, Reverse(place))).map(|(cost, place)| (place.into(), cost));
    workspace.verify()?;
    Ok(Survey { units, figures, saved_by_fix, costlier })
}

/// The units with a suggestion in any snapshot, whether or not its files could be written.
pub(crate) fn suggestions(workspace: &Workspace, world: &Arc<World>, policy: &Arc<Policy>) -> Vec<Unit> {
    let bench = Bench { workspace, world: world.clone(), policy: policy.clone() };
    let mut units = ctxgate_slim::units(world, &bench.files_at_launch(""), &[]);
    settle(&mut units, |moves| bench.try_moves(moves, &[]).map(drop));
    units.retain(|unit| unit.suggestion.is_some());
    units
}

/// The indexes of the units that have a suggestion, in the order of their text.
fn suggested(units: &[Unit]) -> Vec<usize> {
    let mut indexes: Vec<usize> = (0..units.len()).filter(|&at| units[at].suggestion.is_some()).collect();
    indexes.sort_by_key(|&at| (&units[at].path, units[at].line));
    indexes
}

/// Takes back each suggestion that `attempt` refuses, and gives what came of the rest, if any are left.
pub(super) fn settle<T>(units: &mut [Unit], attempt: impl Fn(&[Move]) -> Result<T, Refusal>) -> Option<T> {
    loop {
        let indexes = Some(suggested(units)).filter(|indexes| !indexes.is_empty())?;
        let moves: Vec<Move> = indexes.iter().filter_map(|&at| units[at].suggestion.clone()).collect();
        match attempt(&moves) {
            Ok(result) => return Some(result),
            Err(Refusal { index, why }) => units[indexes[index]].block(why),
        }
    }
}

impl Bench<'_> {
    /// Those that are the repository's own.
    pub(super) fn files_at_launch(&self, dir: &str) -> Vec<FileId> {
        let world = &self.world;
        let mut files: Vec<FileId> = world.launch_context(dir).files().collect();
        files.retain(|&id| world.view().root.contains(&world.layout().file(id).real));
        files.sort();
        files.dedup();
        files
    }

    /// The world that `fix` would leave.
    pub(super) fn after_fix(&self) -> Result<Arc<World>> {
        let request = fix::Request { on_request: false, more: Vec::new(), obstacle: &|_| None };
        let plan = fix::plan(self.workspace, self.world.clone(), self.policy.clone(), &request)?;
        Ok(self.after(rewrite::edits(&plan.rewrites)).world)
    }
}

impl Survey {
    /// The suggestions as a plan file, each under its evidence.
    pub fn plan(&self) -> String {
        let mut text = String::from(
            "# Read each move, change or delete those that are wrong, and add your own.\n\
             # `ctxgate slim --apply FILE --dry-run` then shows the result. `ctxgate slim --help` explains the keys.\n",
        );
        for unit in suggested(&self.units).into_iter().map(|at| &self.units[at]) {
            let evidence = unit.evidence.join("; ").replace(char::is_control, " ");
            let Some(suggestion) = &unit.suggestion else { continue };
            let _ = write!(text, "\n# {:#}: {evidence}\n{suggestion}", unit.tokens);
        }
        let overlaps = |a: &Unit, b: &Unit| a.contains(b) || b.contains(a);
        let mut taken: Vec<&Unit> = self.units.iter().filter(|unit| unit.suggestion.is_some()).collect();
        let room = taken.len() + UNDECIDED;
        for unit in self
            .units
            .iter()
            .filter(|unit| unit.level > 0 && unit.blockers.is_empty() && unit.tokens >= WORTH_A_LOOK)
        {
            if taken.len() < room && !taken.iter().any(|other| overlaps(unit, other)) {
                let example = Move { description: Some(String::new()), ..unit.move_to(Destination::Skill) };
                let _ = write!(
                    text,
                    "\n# {:#}, and no evidence of where they belong. To load them on demand, describe when they are needed:\n",
                    unit.tokens
                );
                example.to_string().lines().for_each(|line| _ = writeln!(text, "# {line}"));
                taken.push(unit);
            }
        }
        text
    }
}
