//! The way out of a block: a help that names moves, once a trial has shown that they end the finding.
//!
//! A trial costs as much as the check itself, so only the errors of `check` and of the agent's hook get one. Any other finding keeps
//! the help of its check, which says how many tokens have to go.

use std::cell::LazyCell;

use ctxgate_compare::costs;
use ctxgate_context::upwards;
use ctxgate_policy::ContextKind;
use ctxgate_slim::{Move, Unit};

use super::trial::settle;
use crate::{bench::Bench, fix, prelude::*};

const MAX_FINDINGS: usize = 2;
const MAX_NAMED: usize = 3;
/// About what a pointer and a repeated heading cost.
const OVERHEAD: Tokens = Tokens(40);

/// The most that each context of a finding may cost.
type Goals<'a> = FxHashMap<(&'a str, ContextKind), Tokens>;

/// Rewrites the help of the errors about a budget that `fix` or `slim`'s suggestions would end.
pub(crate) fn advise(
    workspace: &Workspace,
    world: &Arc<World>,
    policy: &Arc<Policy>,
    findings: &mut [Finding],
) {
    let is_block = |finding: &&mut Finding| {
        finding.level == Level::Error
            && finding.info.is_about_cost
            && !finding.rows.is_empty()
            && finding.rows.iter().all(|row| row.after > row.budget)
    };
    let mut blocks = findings.iter_mut().filter(is_block).take(MAX_FINDINGS).peekable();
    if blocks.peek().is_none() || world.view().person.is_some() {
        return;
    }
    let bench = Bench { workspace, world: world.clone(), policy: policy.clone() };
    let mut units = bench.units("", &[]);
    units.retain(|unit| unit.suggestion.is_some());
    // A repair saves tokens only where a rule was meant to have a scope, and loads without one.
    let is_unscoped = |id| world.document(id).paths().is_empty() && world.document(id).source.contains("---");
    let repaired = world.layout().rule_files().any(is_unscoped).then(|| fix::repaired(&bench));
    for finding in blocks {
        if let Some(help) = bench.help(finding, &units, repaired.as_deref()) {
            finding.help = Secrets::mask(&help);
        }
    }
}

/// A change only has to give back what it added.
fn goal(row: &Row) -> Tokens {
    row.budget.max(row.before.unwrap_or_default())
}

impl Bench<'_> {
    /// `repaired` is the world that `fix` would leave, if that could save anything.
    fn help(&self, finding: &Finding, units: &[Unit], repaired: Option<&World>) -> Option<String> {
        const BY_FIX: &str =
            "`ctxgate fix` ends this: rules that were meant for some files load in every session";
        let goals = LazyCell::new(|| self.goals(finding));
        if repaired.is_some_and(|after| self.meets(after, &goals)) {
            return Some(BY_FIX.into());
        }
        let needed = finding.rows.iter().map(|row| row.after.over(goal(row))).max()?;
        if units.iter().map(|unit| unit.tokens).sum::<Tokens>() < needed {
            return None;
        }

        let ends_it = |chosen: &[&Unit]| {
            let mut chosen: Vec<Unit> = chosen.iter().map(|&unit| unit.clone()).collect();
            let trial = settle(&mut chosen, |moves: &[Move]| self.try_moves(moves, &[]));
            let is_whole = chosen.iter().all(|unit| unit.suggestion.is_some());
            trial.is_some_and(|trial| is_whole && self.meets(&trial.comparison.world, &goals))
        };
        let is_blamed = |unit: &&Unit| {
            unit.path == finding.spot.path && (unit.line..=unit.end).contains(&finding.spot.line)
        };
        let is_enough = |unit: &&Unit| unit.tokens >= needed;
        let blamed = units.iter().filter(is_enough).find(is_blamed);
        let others = units.iter().filter(is_enough).filter(|unit| !is_blamed(unit)).take(2);
        let alone = blamed.into_iter().chain(others).filter(|unit| ends_it(&[unit])).take(2);
        let alone: Vec<String> = alone.map(step).collect();
        let steps = match &alone[..] {
            [] => {
                let mut saved = Tokens(0);
                let fewest = units.iter().take_while(|unit| {
                    let is_short = saved < needed;
                    saved = saved + unit.tokens.over(OVERHEAD);
                    is_short
                });
                let choices = [fewest.collect(), units.iter().collect::<Vec<_>>()];
                let chosen = choices.into_iter().find(|chosen| chosen.len() > 1 && ends_it(chosen))?;
                match chosen.len() {
                    ..=MAX_NAMED => chosen.into_iter().map(step).collect::<Vec<_>>().join(", and "),
                    many => format!("{}, and {} more units", step(chosen[0]), many - 1),
                }
            }
            _ => alone.join(", or "),
        };
        Some(format!(
            "cut {needed:#}: move {steps}. `ctxgate slim --plan plan.toml` writes such moves as a plan"
        ))
    }

    /// A row stands for the directories below it that cost the same.
    fn goals(&self, finding: &Finding) -> Goals<'_> {
        let rows: FxHashMap<_, _> =
            finding.rows.iter().map(|row| ((&*row.directory, row.context, row.after), row)).collect();
        let mut goals = Goals::default();
        costs::measure(&self.gate().side(&self.world), &[], |measure| {
            let dir = measure.area.path();
            let mut lineage = upwards(dir).map(|dir| if dir.is_empty() { "." } else { dir });
            let row = lineage.find_map(|dir| rows.get(&(dir, measure.kind, measure.after)));
            goals.extend(row.map(|row| ((dir, measure.kind), goal(row))));
        });
        goals
    }

    fn meets(&self, after: &World, goals: &Goals) -> bool {
        let mut is_met = !goals.is_empty();
        costs::measure(&self.gate().side(after), &[], |measure| {
            is_met &=
                goals.get(&(measure.area.path(), measure.kind)).is_none_or(|goal| measure.after <= *goal);
        });
        is_met
    }
}

fn step(unit: &Unit) -> String {
    let place = if unit.level == 0 { String::new() } else { format!("{}:{}, ", unit.path, unit.line) };
    let to = unit.suggestion.as_ref().map(Move::summary).unwrap_or_default();
    format!("{} ({place}{:#}) to {to}", unit.name(), unit.tokens)
}
