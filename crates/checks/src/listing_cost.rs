//! The part of `budget` and `growth` that is about the listings of skills and subagents.

use std::{cmp::Reverse, collections::BTreeSet};

use ctxgate_context::{
    Tokens, World,
    listing::{Item, Listing},
};

use crate::{
    listed::{launches, listings_differ, place, spot_of_key, with_reach},
    prelude::*,
};

const HELP: &str = "shorten the longest descriptions, give `disable-model-invocation: true` to what only people \
                    call, or move a package's skills into its own .claude/skills";

/// One launch's listings, and where that launch was before the change.
struct Launch<'s, 'a> {
    side: &'s Side<'a>,
    dir: String,
    older: Option<(&'a World, String)>,
}

impl<'s, 'a> Launch<'s, 'a> {
    fn all(side: &'s Side<'a>, change: Option<&'s Change<'a>>) -> impl Iterator<Item = Self> {
        launches(side).into_iter().map(move |dir| {
            let older = change.map(|change| {
                let is_new = change.older.world.snapshot().dir(&dir).is_none();
                let origin = is_new.then(|| change.origin(&dir)).flatten();
                (change.older.world, origin.map_or(&*dir, |area| area.path()).to_owned())
            });
            Self { side, dir, older }
        })
    }

    fn after(&self) -> Tokens {
        self.side.world.listing_costs().at(&self.dir)
    }

    fn before(&self) -> Tokens {
        self.older.as_ref().map(|(world, dir)| world.listing_costs().at(dir)).unwrap_or_default()
    }

    fn limits(&self) -> ctxgate_policy::Limits {
        self.side.policy.limits_at(&self.dir, true)
    }

    /// Points at the entry that has grown most, or without an older side at the largest.
    fn finding(&self, check: &dyn Declared, message: String) -> Option<Finding> {
        let items = |world: &World, dir: &str| -> Vec<Item> {
            Listing::start(world, world.view().root.join(dir), &[]).items().cloned().collect()
        };
        let older = self.older.as_ref().map(|(world, dir)| items(world, dir)).unwrap_or_default();
        let added = |item: &Item| {
            let old = older.iter().find(|old| (old.file.kind, &old.name) == (item.file.kind, &item.name));
            item.tokens.over(old.map(|old| old.tokens).unwrap_or_default())
        };
        let mut grown = items(self.side.world, &self.dir);
        grown.sort_by_cached_key(|item| Reverse(added(item)));
        let sign = if self.older.is_some() { "+" } else { "" };
        let shares = grown.iter().take(4).filter(|item| added(item).0 > 0);
        let shares: Vec<String> =
            shares.map(|item| format!("`{}` {sign}{}", item.name, added(item))).collect();
        let mut finding =
            Finding::new(check, spot_of_key(self.side, &grown.first()?.file, "description"), message);
        if self.older.is_some() {
            finding.notes.push(format!(
                "listings {}: {} → {}",
                place(&self.dir),
                self.before(),
                self.after()
            ));
        }
        let finding =
            finding.subject("listing").note(format!("most of it: {}", shares.join(", "))).help(HELP);
        Some(Finding { home: self.dir.clone(), ..finding })
    }

    /// One finding for each entry that is to blame.
    fn findings(
        launches: impl Iterator<Item = Self>,
        finding: impl Fn(&Self) -> Option<Finding>,
    ) -> Vec<Finding> {
        let mut seen = BTreeSet::new();
        launches
            .filter_map(|launch| finding(&launch))
            .filter(|finding| seen.insert(finding.identity.clone()))
            .collect()
    }

    fn over_budget(&self, check: &dyn Declared) -> Option<Finding> {
        let budget =
            self.limits().listing.filter(|budget| self.after() > *budget && self.after() > self.before())?;
        let was_over = self.before() > budget;
        let message = format!(
            "skills and subagents take {:#} at launch {}, {} the listing budget of {budget}",
            self.after(),
            place(&self.dir),
            if was_over { "further over" } else { "over" }
        );
        let is_slight = was_over && self.after().over(self.before()) <= self.limits().tolerance;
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
    with_reach(side, Launch::findings(Launch::all(side, None), |launch| launch.over_budget(check)))
}

/// The launches that a change takes over their listing budget, or further over it, and those it brings back.
pub(crate) fn budget_difference<'a>(check: &dyn Declared, changes: &'a [Change<'a>]) -> Difference {
    Difference::against_each(changes, |change| {
        if !has_budget(change.newer) || !listings_differ(change) {
            return Difference::default();
        }
        let new =
            Launch::findings(Launch::all(change.newer, Some(change)), |launch| launch.over_budget(check));
        let is_mended = |launch: &Launch| {
            launch.limits().listing >= Some(change.newer.world.listing_costs().at(&launch.dir))
        };
        let fixed = Launch::findings(Launch::all(&change.older, None).filter(is_mended), |launch| {
            launch.over_budget(check)
        });
        Difference { new: with_reach(change.newer, new), fixed }
    })
}

/// The launches to which a change adds more than `growth`, where the instruction files alone do not tell that.
/// Text that moves from an instruction file into a skill's description adds nothing.
pub(crate) fn growth<'a>(check: &dyn Declared, changes: &'a [Change<'a>]) -> Vec<Finding> {
    let grown = |launch: &Launch| {
        let (older, older_dir) = launch.older.as_ref().filter(|_| launch.after() > launch.before())?;
        let instructions = |world: &World, dir| world.tokens(&world.launch_context(dir));
        let (before, after) = (instructions(older, older_dir), instructions(launch.side.world, &launch.dir));
        let limits = launch.limits();
        let own = launch.after().over(launch.before());
        let added = if after.over(before) > limits.growth { own } else { (after + own).over(before) };
        let is_told_by_budget = limits.listing.is_some_and(|budget| launch.after() > budget)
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
        if !listings_differ(change) || is_first() {
            return Difference::default();
        }
        Difference::only_new(with_reach(
            change.newer,
            Launch::findings(Launch::all(change.newer, Some(change)), grown),
        ))
    });
    difference.new
}
