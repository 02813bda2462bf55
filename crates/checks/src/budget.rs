use ctxgate_compare::costs::{self, Measure};

use crate::{
    cost::{Cause, by_cause, group_by, incidental_growth},
    listing_cost,
    prelude::*,
};

declare! {
    /// A launch or read context over its token budget.
    ///
    /// Every token of instructions is paid for in each session, and competes with the task for Claude's
    /// attention. Directories are grouped by the file that is most to blame. A launch in a tool's own
    /// folder does not count: in `.claude`, or in one such as `.github` that has no instructions of its own.
    ///
    /// In a comparison, a directory regresses if it is further over its budget than it would be under the
    /// older instructions. Adding code never causes that, and shrinking always passes. A package that moves
    /// out of an `ignore`, an exception or an override meets the budget of its new place.
    ///
    /// | the change | level |
    /// |---|---|
    /// | takes a context over its budget | error |
    /// | adds more than `tolerance` to one that was over a budget which the policy sets | error |
    /// | adds more than `growth` to one that was over the default budget | error |
    /// | adds less than that, or only reformats text, or grows an imported file that is not prose | warning |
    /// | adds no more than `tolerance` to one that was over | note |
    /// | takes a context past 95% of a budget which the policy sets | warning |
    ///
    /// The listings of skills and subagents have a budget of their own at launch, once `listing` sets one.
    ///
    /// The help says how many tokens have to go. Where moves that `ctxgate slim` suggests would end an error,
    /// it names them. Set other limits under `[budget]` and `[[budget.override]]`.
    Budget = "budget", Error, is_about_cost
}

const NEAR_PERCENT: u128 = 95;

impl StateCheck for Budget {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        [self.over(side), listing_cost::over_budget(self, side)].concat()
    }

    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        let (files, listings) = (self.difference(changes), listing_cost::budget_difference(self, changes));
        Difference { new: [files.new, listings.new].concat(), fixed: [files.fixed, listings.fixed].concat() }
    }
}

impl Budget {
    fn over(&self, side: &Side) -> Vec<Finding> {
        let mut over = Vec::new();
        costs::measure(side, &[], |measure| over.extend((measure.after > measure.budget).then_some(measure)));
        let causes = by_cause(self, side, over);
        causes.iter().map(|cause| cause.finding(self, side, message(cause, "over"))).collect()
    }

    fn difference<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        let Some(side) = changes.first().map(|change| change.newer) else { return Difference::default() };
        let tightest = side.policy.tightest();
        let shift = costs::Shift::Above { launch: nearly(tightest.launch), read: nearly(tightest.read) };
        if !costs::may_differ(changes, shift) {
            return Difference::default();
        }
        let (mut worse, mut mended, mut near) = (Vec::new(), Vec::new(), Vec::new());
        costs::measure(side, changes, |measure| {
            if measure.after <= measure.budget {
                let was_over = measure.before.is_some_and(|before| before.cost > measure.budget);
                mended.extend((was_over && changes.len() == 1).then_some(measure));
                let was_clear = measure.before.is_some_and(|before| before.cost <= nearly(measure.budget));
                let comes_near = was_clear && measure.after > nearly(measure.budget);
                near.extend((comes_near && measure.limits.is_chosen(measure.kind)).then_some(measure));
            } else if measure.after.over(measure.budget) > self.former_excess(&measure) {
                worse.push(measure);
            }
        });
        let mut incidental = FxHashMap::default();
        let mut level = |measure: &Measure| {
            let incidental =
                *incidental.entry(measure.key()).or_insert_with(|| incidental_growth(side, measure));
            level_of(measure, self.former_excess(measure), incidental)
        };
        let regression = |cause: &Cause| {
            let was_over = cause.measures.iter().all(|measure| self.former_excess(measure).0 > 0);
            let finding =
                cause.finding(self, side, message(cause, if was_over { "further over" } else { "over" }));
            let is_chosen = cause.measures.iter().any(|measure| measure.limits.is_chosen(measure.kind));
            match cause.measures.iter().map(&mut level).max() {
                Some(Level::Warning) if was_over && !is_chosen => finding.at_most(Level::Warning).note(
                    "that budget is only the default, so a small addition passes. `ctxgate init` sets one that fits",
                ),
                Some(level) if level < Level::Error => finding.at_most(level),
                _ => finding,
            }
        };
        let mended = group_by(mended, |measure| measure.relieved_by(side));
        let credit =
            |cause: &Cause| cause.bare_finding(self, &changes[0].older, message(cause, "back within"));
        let (worse, mut near) = (by_cause(self, side, worse), by_cause(self, side, near));
        near.retain(|cause| worse.iter().all(|other| other.file != cause.file));
        let warnings = near.iter().map(|cause| self.warning(side, cause));
        Difference {
            new: worse.iter().map(regression).chain(warnings).collect(),
            fixed: mended.iter().map(credit).collect(),
        }
    }

    /// For contexts that have come near their budget.
    fn warning(&self, side: &Side, cause: &Cause) -> Finding {
        let left =
            cause.measures.iter().map(|measure| measure.budget.over(measure.after)).min().unwrap_or_default();
        let finding = cause.finding(self, side, message(cause, &format!("past {NEAR_PERCENT}% of")));
        let help = format!(
            "there is room for {left:#} more, and a change that needs more will fail. `ctxgate slim` shows how to make room"
        );
        finding.subject("near").help(help).at_most(Level::Warning)
    }

    /// By how much a context was over its budget before. One that moves had the budget of its old place, and
    /// none at all if that was ignored or had an exception.
    fn former_excess(&self, measure: &Measure) -> Tokens {
        let Some(before) = measure.before else { return Tokens(0) };
        let (side, dir) = (before.change.newer, measure.area.path());
        let policy = side.policy;
        let is_uniform =
            policy.overrides.is_empty() && policy.ignore.written.is_empty() && policy.allow.is_empty();
        let origin =
            (!is_uniform && !before.change.keeps_layout()).then(|| before.change.origin(dir)).flatten();
        let Some(origin) = origin.map(|area| area.path()) else { return before.cost.over(measure.budget) };
        let is_excused = |dir: &str| {
            let mut entries = policy.allow.iter().filter(|allow| allow.check == self.info().id);
            entries.any(|allow| !allow.has_expired(side.today) && allow.paths.contains(dir, true))
        };
        if policy.ignore.contains(origin, true) || is_excused(origin) && !is_excused(dir) {
            return Tokens(0);
        }
        before.cost.over(policy.limits_at(origin, true).budget(measure.kind))
    }
}

/// The most that is not yet near a budget.
fn nearly(budget: Tokens) -> Tokens {
    Tokens((u128::from(budget.0) * NEAR_PERCENT / 100) as u64)
}

/// `incidental` is the part of the growth that says nothing new.
fn level_of(measure: &Measure, former_excess: Tokens, incidental: Tokens) -> Level {
    let (limits, added) = (measure.limits, measure.after.over(measure.budget).over(former_excess));
    let allowance = match former_excess {
        Tokens(0) => Tokens(0),
        _ if limits.is_chosen(measure.kind) => limits.tolerance,
        _ => limits.growth.max(limits.tolerance),
    };
    if added.over(incidental) > allowance {
        Level::Error
    } else if former_excess.0 > 0 && added <= limits.tolerance {
        Level::Note
    } else {
        Level::Warning
    }
}

fn message(cause: &Cause, state: &str) -> String {
    let budgets: BTreeSet<(ContextKind, Tokens)> =
        cause.measures.iter().map(|measure| (measure.kind, measure.budget)).collect();
    let budget = match Vec::from_iter(budgets)[..] {
        [(kind, tokens)] => format!("the {kind} budget of {tokens:#}"),
        [(ContextKind::Launch, launch), (ContextKind::Read, read)] => {
            format!("the launch budget of {launch:#} or the read budget of {read}")
        }
        _ => "their budgets".into(),
    };
    // The root's own launch budget says it all, whatever else those below it pass.
    let at_root =
        cause.measures.iter().find(|it| it.kind == ContextKind::Launch && it.area.path().is_empty());
    let at_root = at_root.map(|root| format!("the root is {state} the launch budget of {:#}", root.budget));
    match (at_root, cause.directories()) {
        (Some(root), 1) => root,
        (Some(root), all) => format!("{root}, and with it {} below", count(all - 1, "directory")),
        (None, 1) => format!("1 directory is {state} {budget}"),
        (None, several) => format!("{} are {state} {budget}", count(several, "directory")),
    }
}
