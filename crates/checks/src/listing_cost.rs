//! The part of `budget` and `growth` that is about the listings of skills and subagents.

use std::cmp::Reverse;

use ctxgate_context::listing::{Item, Listing};
use ctxgate_policy::Limits;

use crate::{
    listed::{Affected, listing, place, spot_of_key, with_reach},
    prelude::*,
};

const HELP: &str = "shorten the longest descriptions, give `disable-model-invocation: true` to what only people \
                    call, or move a package's skills into its own .claude/skills";

/// One launch's listings, and where that launch was before the change.
struct Launch<'s, 'a> {
    side: &'s Side<'a>,
    dir: String,
    limits: Limits,
    listing: Listing<'a>,
    older: Option<OlderLaunch<'a>>,
    before: Tokens,
    after: Tokens,
}

struct OlderLaunch<'a> {
    world: &'a World,
    dir: String,
    listing: Listing<'a>,
}

impl<'s, 'a> Launch<'s, 'a> {
    fn new(side: &'s Side<'a>, change: Option<&Change<'a>>, dir: String) -> Self {
        let older = change.map(|change| {
            let world = change.older.world;
            let origin = world.snapshot().dir(&dir).is_none().then(|| change.origin(&dir)).flatten();
            let dir = origin.map_or(&*dir, |area| area.path());
            OlderLaunch { world, dir: dir.into(), listing: listing(&change.older, dir) }
        });
        let before = older.as_ref().map(|older| older.listing.tokens()).unwrap_or_default();
        let (limits, listing) = (side.policy.limits_at(&dir, true), listing(side, &dir));
        Self { after: listing.tokens(), side, dir, limits, listing, older, before }
    }

    /// Points at the entry that has grown most, or without an older side at the largest.
    fn finding(&self, check: &dyn Declared, message: String) -> Option<Finding> {
        let older = self.older.iter().flat_map(|older| older.listing.items());
        let older: FxHashMap<_, _> = older.map(|old| ((old.file.kind, &*old.name), old.tokens)).collect();
        let added = |item: &Item| {
            item.tokens.over(older.get(&(item.file.kind, &*item.name)).copied().unwrap_or_default())
        };
        let mut grown: Vec<&Item> = self.listing.items().collect();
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
        let note = format!("most of it: {}", shares.join(", "));
        Some(finding.subject("listing").note(note).help(HELP).home(&self.dir))
    }

    fn over_budget(&self, check: &dyn Declared) -> Option<Finding> {
        let budget = self.limits.listing.filter(|budget| self.after > *budget && self.after > self.before)?;
        let was_over = self.before > budget;
        let message = format!(
            "skills and subagents take {:#} at launch {}, {} the listing budget of {budget}",
            self.after,
            place(&self.dir),
            if was_over { "further over" } else { "over" }
        );
        let is_slight = was_over && self.after.over(self.before) <= self.limits.tolerance;
        self.finding(check, message)
            .map(|finding| if is_slight { finding.at_most(Level::Note) } else { finding })
    }
}

/// What `find` finds in the affected launches, with one finding for each entry that is to blame.
fn findings<'a>(
    side: &Side<'a>,
    change: Option<&Change<'a>>,
    affected: &Affected,
    find: impl Fn(&Launch) -> Option<Finding>,
) -> Vec<Finding> {
    let found = affected.launches(side).into_iter().filter_map(|dir| find(&Launch::new(side, change, dir)));
    let mut seen = BTreeSet::new();
    found.filter(|finding| seen.insert(finding.identity.clone())).collect()
}

fn has_budget(side: &Side) -> bool {
    side.policy.tightest().listing.is_some()
}

/// The launches whose listings are over their budget.
pub(crate) fn over_budget(check: &dyn Declared, side: &Side) -> Vec<Finding> {
    if !has_budget(side) {
        return Vec::new();
    }
    with_reach(side, findings(side, None, &Affected::everywhere(), |launch| launch.over_budget(check)))
}

/// The launches that a change takes over their listing budget, or further over it, and those it brings back.
pub(crate) fn budget_difference<'a>(check: &dyn Declared, changes: &'a [Change<'a>]) -> Difference {
    Difference::against_each(changes, |change| {
        let Some(affected) = has_budget(change.newer).then(|| Affected::by(change)).flatten() else {
            return Difference::default();
        };
        let new = findings(change.newer, Some(change), &affected, |launch| launch.over_budget(check));
        let is_mended = |old: &Launch| old.limits.listing >= Some(listing(change.newer, &old.dir).tokens());
        let mended = |old: &Launch| old.over_budget(check).filter(|_| is_mended(old));
        let fixed = findings(&change.older, None, &affected, mended);
        Difference { new: with_reach(change.newer, new), fixed }
    })
}

/// The launches to which a change adds more than `growth`, where the instruction files alone do not tell that.
/// Text that moves from an instruction file into a skill's description adds nothing.
/// A launch that is over its listing budget is left to the check `budget`.
pub(crate) fn growth<'a>(
    check: &dyn Declared,
    budget: &dyn Declared,
    changes: &'a [Change<'a>],
) -> Vec<Finding> {
    let grown = |launch: &Launch| {
        let older = launch.older.as_ref().filter(|_| launch.after > launch.before)?;
        let instructions = |world: &World, dir| world.tokens(&world.launch_context(dir));
        let (before, after) =
            (instructions(older.world, &older.dir), instructions(launch.side.world, &launch.dir));
        let limits = launch.limits;
        let own = launch.after.over(launch.before);
        let added = if after.over(before) > limits.growth { own } else { (after + own).over(before) };
        let is_told_by_budget = limits.listing.is_some_and(|most| launch.after > most)
            && !launch.side.policy.is_off(budget.info().id);
        let share = if added == own { "" } else { &format!(", with {own}") };
        let message = format!(
            "this change adds {added:#} at launch {}{share} in skills and subagents, where one change may add {}",
            place(&launch.dir),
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
        Difference::only_new(with_reach(change.newer, findings(change.newer, Some(change), &affected, grown)))
    });
    difference.new
}
