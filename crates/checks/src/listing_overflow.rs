use ctxgate_context::listing::{Budget, Item, Listing, Loss};
use ctxgate_policy::first_few;

use crate::{
    listed::{Affected, listing, place, spot_of_key, with_reach},
    prelude::*,
};

declare! {
    /// A description of a skill or command that the client cuts, or drops for lack of room.
    ///
    /// Claude picks a skill by its description. The client cuts each at 1,536 characters, and gives the whole
    /// listing a hundredth of the model's context window, of which its own skills take 6,315 characters.
    /// Those that no longer fit are listed by name alone, and nobody is told. Commands and the end of the
    /// alphabet lose first, so the skill that suffers is seldom the one that grew.
    ///
    /// Shorten the longest descriptions, give `disable-model-invocation: true` to what only people call, or
    /// move a package's skills into its own `.claude/skills`. `context-window` in the policy says how large
    /// the team's model is.
    ListingOverflow = "listing-overflow", Warning
}

/// How many skills a message names.
const NAMED: usize = 5;

/// A launch at which descriptions are dropped that its parent directory still has.
struct Overflow {
    budget: Budget,
    dropped: Vec<Item>,
    longest: Vec<Item>,
}

#[derive(Default)]
struct Losses {
    cut: Vec<Finding>,
    by_launch: BTreeMap<String, Overflow>,
}

fn dropped_names(overflow: Option<&Overflow>) -> BTreeSet<&str> {
    overflow.iter().flat_map(|overflow| &overflow.dropped).map(|item| &*item.name).collect()
}

impl StateCheck for ListingOverflow {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let Losses { mut cut, by_launch } = self.losses(side, &Affected::everywhere());
        cut.extend(by_launch.iter().map(|(dir, own)| self.dropped(side, dir, own, &own.dropped)));
        with_reach(side, cut)
    }

    fn compare_one(&self, change: &Change) -> Difference {
        let Some(affected) = Affected::by(change) else { return Difference::default() };
        let (older, newer) = (self.losses(&change.older, &affected), self.losses(change.newer, &affected));
        let mut difference = change.difference(older.cut, newer.cut);
        for (dir, overflow) in &newer.by_launch {
            let before = dropped_names(older.by_launch.get(dir));
            let is_new = |item: &&Item| !before.contains(&*item.name);
            let new: Vec<Item> = overflow.dropped.iter().filter(is_new).cloned().collect();
            // Shortening one description can let in a long one that pushes out another.
            let has_shrunk = older.by_launch.get(dir).is_some_and(|old| {
                overflow.budget.wanted <= old.budget.wanted && overflow.budget.room() >= old.budget.room()
            });
            difference.new.extend(
                (!new.is_empty() && !has_shrunk).then(|| self.dropped(change.newer, dir, overflow, &new)),
            );
        }
        let mended = older.by_launch.iter().filter(|(dir, _)| !newer.by_launch.contains_key(*dir));
        difference.fixed.extend(mended.map(|(dir, old)| self.dropped(&change.older, dir, old, &old.dropped)));
        Difference { new: with_reach(change.newer, difference.new), ..difference }
    }
}

impl ListingOverflow {
    fn losses(&self, side: &Side, affected: &Affected) -> Losses {
        let (mut losses, mut seen) = (Losses::default(), BTreeSet::new());
        for dir in affected.launches_with_parents(side) {
            let Listing { mut skills, budget, .. } = listing(side, &dir);
            for item in &skills {
                if let Some(Loss::Cut { length, limit }) = item.loss
                    && seen.insert(item.file.real.clone())
                {
                    losses.cut.push(self.cut(side, item, length, limit).home(&dir));
                }
            }
            let dropped: Vec<Item> =
                skills.iter().filter(|item| item.loss == Some(Loss::Dropped)).cloned().collect();
            let told = dropped_names(ancestors(&dir).find_map(|dir| losses.by_launch.get(dir)));
            if dropped.iter().any(|item| !told.contains(&*item.name)) {
                skills.sort_by_key(|item| std::cmp::Reverse(item.file.header().description.len()));
                skills.truncate(3);
                losses.by_launch.insert(dir, Overflow { budget, dropped, longest: skills });
            }
        }
        losses
    }

    fn cut(&self, side: &Side, item: &Item, length: usize, limit: usize) -> Finding {
        let message = format!(
            "the description of the {} `{}` has {}, and the client cuts it at {}",
            item.file.kind.noun(),
            item.name,
            count(length, "character"),
            Tokens(limit as u64)
        );
        Finding::new(self, spot_of_key(side, &item.file, "description"), message)
            .subject("cut")
            .help("keep what tells Claude when to use it, and move the rest into the body. `when_to_use` counts too")
    }

    /// `lost` are those of the dropped ones that the finding is about.
    fn dropped(&self, side: &Side, dir: &str, overflow: &Overflow, lost: &[Item]) -> Finding {
        let Overflow { budget, longest, .. } = overflow;
        let names: Vec<String> = lost.iter().map(|item| format!("`{}`", item.name)).collect();
        let (place, names) = (place(dir), first_few(&names, NAMED));
        let message =
            format!("the skill listing is out of room {place}, so Claude gets no description of {names}");
        let length = |item: &Item| {
            format!("`{}` ({})", item.name, Tokens(item.file.header().description.chars().count() as u64))
        };
        let mut finding = Finding::new(self, spot_of_key(side, &lost[0].file, "description"), message)
            .subject("dropped")
            .note(format!(
                "skills and commands take {}, and a context window of {:#} leaves them {}",
                count(budget.wanted, "character"),
                Tokens(budget.window),
                Tokens(budget.room() as u64)
            ))
            .note(format!("the longest descriptions are {}", longest.iter().map(length).collect::<Vec<_>>().join(", ")))
            .help(
                "shorten descriptions, give `disable-model-invocation: true` to what only people call, or raise \
                 `skillListingBudgetFraction` in .claude/settings.json",
            );
        for item in lost.iter().take(NAMED).skip(1) {
            finding.related.push(Spot { span: None, ..spot_of_key(side, &item.file, "description") });
        }
        // Which description is the first to go changes with every edit.
        finding.identity.paths = vec![dir.into()];
        finding.home(dir)
    }
}
