//! The part of `budget` and `growth` that is about the listings of skills and subagents.

use std::{cmp::Reverse, collections::BTreeSet};

use ctxgate_context::{
    Tokens, World,
    listing::{Item, Listing},
};
use rustc_hash::FxHashMap;

use crate::{
    listed::{Affected, place, spot_of_key, with_reach},
    prelude::*,
};

const HELP: &str = "shorten the longest descriptions, give `disable-model-invocation: true` to what only people \
                    call, or move a package's skills into its own .claude/skills";

/// One launch's listings, and where that launch was before the change.
struct Launch<'s, 'a> {
    side: &'s Side<'a>,
    dir: String,
    older: Option<(&'a World, String)>,
    before: Tokens,
    after: Tokens,
}

fn listing<'w>(world: &'w World, dir: &str) -> Listing<'w> {
    Listing::start(world, world.view().root.join(dir), &[])
}

impl<'s, 'a> Launch<'s, 'a> {
    fn all(side: &'s Side<'a>, change: Option<&'s Change<'a>>, affected: &Affected) -> Vec<Self> {
        let launch = |dir: String| {
            let older = change.map(|change| {
                let is_new = change.older.world.snapshot().dir(&dir).is_none();
                let origin = is_new.then(|| change.origin(&dir)).flatten();
                (change.older.world, origin.map_or(&*dir, |area| area.path()).to_owned())
            });
            let before = older.as_ref().map(|(world, dir)| listing(world, dir).tokens()).unwrap_or_default();
            Self { after: listing(side.world, &dir).tokens(), side, dir, older, before }
        };
        affected.launches(side).into_iter().map(launch).collect()
    }

    fn limits(&self) -> ctxgate_policy::Limits {
        self.side.policy.limits_at(&self.dir, true)
    }

    /// Points at the entry that has grown most, or without an older side at the largest.
    fn finding(&self, check: &dyn Declared, message: String) -> Option<Finding> {
        let older = self.older.as_ref().map(|(world, dir)| listing(world, dir));
        let older =
            older.iter().flat_map(Listing::items).map(|old| ((old.file.kind, &*old.name), old.tokens));
        let older: FxHashMap<_, Tokens> = older.collect();
        let added = |item: &Item| {
            item.tokens.over(older.get(&(item.file.kind, &*item.name)).copied().unwrap_or_default())
        };
        let newer = listing(self.side.world, &self.dir);
        let mut grown: Vec<&Item> = newer.items().collect();
        grown.sort_by_cached_key(|item| Reverse(added(item)));
        let sign = if self.older.is_some() { "+" } else { "" };
        let shares = grown.iter().take(4).filter(|item| added(item).0 > 0);
        let shares: Vec<String> =
            shares.map(|item| format!("`{}` {sign}{}", item.name, added(item))).collect();
        let mut finding =
            Finding::new(check, spot_of_key(self.side, &grown.first()?.file, "description"), message);
        if self.older.is_some() {
            finding.notes.push(format!("listings {}: {} → {}", place(&self.dir), self.before, self.after));
        }
        let finding =
            finding.subject("listing").note(format!("most of it: {}", shares.join(", "))).help(HELP);
        Some(Finding { home: self.dir.clone(), ..finding })
    }

    /// One finding for each entry that is to blame.
    fn findings(launches: Vec<Self>, finding: impl Fn(&Self) -> Option<Finding>) -> Vec<Finding> {
        let mut seen = BTreeSet::new();
        launches.iter().filter_map(finding).filter(|finding| seen.insert(finding.identity.clone())).collect()
    }

    fn over_budget(&self, check: &dyn Declared) -> Option<Finding> {
        let budget =
            self.limits().listing.filter(|budget| self.after > *budget && self.after > self.before)?;
        let was_over = self.before > budget;
        let message = format!(
            "skills and subagents take {:#} at launch {}, {} the listing budget of {budget}",
            self.after,
            place(&self.dir),
            if was_over { "further over" } else { "over" }
        );
        let is_slight = was_over && self.after.over(self.before) <= self.limits().tolerance;
        self.finding(check, message)
            .map(|finding| if is_slight { finding.at_most(Level::Note) } else { finding })
    }
}

fn has_budget(side: &Side) -> bool {
    side.policy.tightest().listing.is_some()
}

/// The launches whose listings are over their budget.
pub(crate) fn over_budget(check: &dyn Declared, side: &Side) -> Vec<Finding> {
    if !has_budget(side) {
        return Vec::new();
    }
    with_reach(
        side,
        Launch::findings(Launch::all(side, None, &Affected::everywhere()), |launch| {
            launch.over_budget(check)
        }),
    )
}

/// The launches that a change takes over their listing budget, or further over it, and those it brings back.
pub(crate) fn budget_difference<'a>(check: &dyn Declared, changes: &'a [Change<'a>]) -> Difference {
    Difference::against_each(changes, |change| {
        let Some(affected) = has_budget(change.newer).then(|| Affected::by(change)).flatten() else {
            return Difference::default();
        };
        let new = Launch::findings(Launch::all(change.newer, Some(change), &affected), |launch| {
            launch.over_budget(check)
        });
        let is_mended = |launch: &Launch| {
            launch.limits().listing >= Some(listing(change.newer.world, &launch.dir).tokens())
        };
        let mended = |launch: &Launch| launch.over_budget(check).filter(|_| is_mended(launch));
        let fixed = Launch::findings(Launch::all(&change.older, None, &affected), mended);
        Difference { new: with_reach(change.newer, new), fixed }
    })
}

/// The launches to which a change adds more than `growth`, where the instruction files alone do not tell that.
/// Text that moves from an instruction file into a skill's description adds nothing.
pub(crate) fn growth<'a>(check: &dyn Declared, changes: &'a [Change<'a>]) -> Vec<Finding> {
    let grown = |launch: &Launch| {
        let (older, older_dir) = launch.older.as_ref().filter(|_| launch.after > launch.before)?;
        let instructions = |world: &World, dir| world.tokens(&world.launch_context(dir));
        let (before, after) = (instructions(older, older_dir), instructions(launch.side.world, &launch.dir));
        let limits = launch.limits();
        let own = launch.after.over(launch.before);
        let added = if after.over(before) > limits.growth { own } else { (after + own).over(before) };
        let is_told_by_budget = limits.listing.is_some_and(|budget| launch.after > budget)
            && !launch.side.policy.is_off(crate::budget::Budget.info().id);
        let message = format!(
            "this change adds {added:#} at launch {}{}, where one change may add {}",
            place(&launch.dir),
            if added == own {
                " in skills and subagents".into()
            } else {
                format!(", with {own} in skills and subagents")
            },
            limits.growth
        );
        (added > limits.growth && !is_told_by_budget).then(|| launch.finding(check, message)).flatten()
    };
    let difference = Difference::against_each(changes, |change| {
        let older = change.older.world;
        let is_first =
            || older.documents().iter().all(|old| old.is_blank()) && older.folders().files().next().is_none();
        let Some(affected) = Affected::by(change).filter(|_| !is_first()) else {
            return Difference::default();
        };
        Difference::only_new(with_reach(
            change.newer,
            Launch::findings(Launch::all(change.newer, Some(change), &affected), grown),
        ))
    });
    difference.new
}
