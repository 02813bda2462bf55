//! `slim` without a plan: the units of the launch, with the suggestions that pass every proof together.

use std::fmt::Write;

use ctxgate_compare::costs::is_launched_in;
use ctxgate_slim::{Destination, Move, Unit, launch_cost};

use super::{
    savings::Figures,
    trial::{settle, suggested},
};
use crate::{bench::Bench, fix, prelude::*, tasks};

/// A plan also shows how to move so many sections of this size that have no suggestion.
const UNDECIDED: usize = 5;
const WORTH_A_LOOK: Tokens = Tokens(400);

#[derive(Serialize)]
pub struct Survey {
    /// What `fix` alone would take off the launch.
    pub saved_by_fix: Tokens,
    #[serde(flatten)]
    pub figures: Figures,
    /// Costliest first.
    pub units: Vec<Unit>,
    /// The costliest launch, if it is elsewhere and over its budget.
    #[serde(skip)]
    pub costlier: Option<(String, Tokens)>,
}

/// Of a launch in `dir`.
pub fn survey(workspace: &Workspace, dir: &str) -> Result<Survey> {
    let bench = Bench::open(workspace)?;
    let Bench { world, policy, .. } = &bench;
    let tasks = tasks::recent(workspace, &Which::WorkingTree, world)?;
    let mut units = bench.units(dir, &tasks);
    let trial = settle(&mut units, |moves| bench.try_on_disk(moves, &[]));
    let figures = bench.figures(trial.as_ref().map_or(world, |trial| &trial.comparison.world), dir, &tasks);
    let saved_by_fix = figures.launch.before.over(launch_cost(&fix::repaired(&bench), dir));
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
        let is_open =
            |unit: &&Unit| unit.level > 0 && unit.blockers.is_empty() && unit.tokens >= WORTH_A_LOOK;
        for unit in self.units.iter().filter(is_open) {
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
