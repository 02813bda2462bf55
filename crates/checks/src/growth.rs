use ctxgate_compare::costs::{self, Measure};

use crate::{
    budget::Budget,
    cost::{Cause, by_cause},
    listing_cost,
    prelude::*,
};

declare! {
    /// A change that adds more than `growth` tokens to a context.
    ///
    /// A budget is used up by changes that each look small in a diff. This shows the large ones while the
    /// budget still holds, such as one new import line that brings a whole document into every session.
    /// At launch, the listings of skills and subagents count too.
    ///
    /// Only a comparison reports it. It is silent where `budget` reports the same file, and for a
    /// repository's first instructions. Shorten the text, scope it, or raise `growth` under `[budget]`.
    Growth = "growth", Warning, is_about_cost
}

impl ChangeCheck for Growth {
    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        let Some(side) = changes.first().map(|change| change.newer) else { return Difference::default() };
        let tightest = side.policy.tightest().growth;
        let is_first =
            || changes.iter().all(|change| change.older.world.documents().iter().all(|old| old.is_blank()));
        let mut grown = Vec::new();
        if costs::may_differ(changes, costs::Shift::RiseOfMoreThan(tightest)) && !is_first() {
            costs::measure(side, changes, |measure| {
                grown.extend((measure.growth() > measure.limits.growth).then_some(measure))
            });
        }
        // What one parent of a merge already had was that branch's growth, and not the merge's.
        let is_new = |cause: &&Cause| {
            changes.len() == 1 || changes.iter().all(|change| change.is_rewritten(cause.file))
        };
        let finding = |cause: &Cause| {
            let most = cause.measures.iter().max_by_key(|measure| measure.growth())?;
            let is_even = cause.measures.iter().all(|measure| measure.growth() == most.growth());
            let message = format!(
                "this change adds {}{:#} in {}, where one change may add {}",
                if is_even { "" } else { "up to " },
                most.growth(),
                count(cause.directories(), "directory"),
                most.limits.growth
            );
            Some(cause.finding(self, side, message))
        };
        let causes = by_cause(self, side, grown);
        let causes = causes.iter().filter(is_new).filter(|cause| !self.is_told_by_budget(side, cause));
        Difference::only_new(
            causes.filter_map(finding).chain(listing_cost::growth(self, &Budget, changes)).collect(),
        )
    }
}

impl Growth {
    /// Whether `budget` has a finding with this cause, at a level that is at least this check's.
    fn is_told_by_budget(&self, side: &Side, cause: &Cause) -> bool {
        let level =
            |check: &dyn Declared| side.policy.level_of(check.info().id).unwrap_or(check.info().level);
        let (finding, waivers) = (cause.places(&Budget, side, String::new()), side.waivers());
        let is_excused = waivers.cover_of_cost(&finding);
        let is_over = |measure: &Measure| measure.after > measure.budget && !is_excused(measure.area.path());
        level(&Budget) >= level(self) && cause.measures.iter().any(is_over)
    }
}
