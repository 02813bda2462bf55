//! Upper bounds on costs, which spare a survey of every directory where a limit is far off.

use crate::{
    FileId, Place, Reader, World,
    layout::MAX_HOPS,
    pattern::{Name, SetId},
    prelude::*,
    session::rule_of,
    snapshot::Dir,
};

struct Ceiling<'a> {
    world: &'a World,
    /// For each file, its tokens with those of all that it imports, as often as they are imported.
    weights: Vec<Tokens>,
    /// What the rules at the root may add to the heaviest chain of places.
    room: Tokens,
}

impl World {
    /// False only if, in the team view, no launch costs more than `launch` and no read more than `read`.
    pub fn may_cost_more_than(&self, launch: Tokens, read: Tokens) -> bool {
        let (layout, root) = (self.layout(), &self.view().root);
        let tokens = self.file_tokens();
        let mut weights = tokens.clone();
        for _ in 0..MAX_HOPS {
            let imported = |id: FileId| {
                layout.file(id).imports.iter().filter_map(|it| Some(weights[it.file()?.index()])).sum()
            };
            weights = layout.file_ids().map(|id| tokens[id.index()] + imported(id)).collect();
        }
        // Scoped rules count as if they always loaded, but for the root's, which are many. Their imports do load always.
        let own = |place: &Place, is_root: bool| -> Tokens {
            let scoped = FxHashSet::from_iter(place.scoped.iter().filter(|_| is_root));
            let rules = place.rules.iter().filter_map(|rule| rule.reference.file());
            let waiting = rules.filter(|id| scoped.contains(id) && layout.file(*id).references == 1);
            let all: Tokens = place.references().filter_map(|it| Some(weights[it.file()?.index()])).sum();
            all.over(waiting.map(|id| tokens[id.index()]).sum())
        };
        let places: FxHashMap<&str, Tokens> = layout
            .places
            .iter()
            .filter_map(|(dir, place)| Some((root.relative(dir)?, own(place, dir == root))))
            .collect();
        let chain = |dir: &&str| path::upwards(dir).filter_map(|dir| places.get(dir)).copied().sum();
        let heaviest: Tokens = places.keys().map(chain).max().unwrap_or_default();
        if heaviest > launch.min(read) || self.view().person.is_some() || self.view().managed.is_some() {
            return true;
        }
        let ceiling = Ceiling { world: self, weights, room: read.over(heaviest) };
        ceiling.may_be_passed(self.snapshot().root(), &self.reading().at(""))
    }

    /// The most that a context can have gained since `older`, which has the same layout.
    pub fn most_growth_since(&self, older: &Self) -> Tokens {
        let growth = |id: FileId| {
            // Each way to a file can load it once with the rules, and once with the `AGENTS.md` files.
            let loads = 2 * self.layout().file(id).references as u64;
            Tokens(self.document(id).tokens().over(older.document(id).tokens()).0.saturating_mul(loads))
        };
        self.edited_in(older).into_iter().map(growth).sum()
    }
}

impl Ceiling<'_> {
    /// Goes down only as long as the rules that can still match would together take more than the room.
    fn may_be_passed(&self, dir: &Dir, reader: &Reader) -> bool {
        let cursor = &reader.cursor;
        let exceeds = |mut sets: Vec<SetId>| {
            sets.extend(cursor.covered());
            sets.dedup();
            sets.into_iter().map(|set| self.weights[rule_of(set).index()]).sum::<Tokens>() > self.room
        };
        if !exceeds(cursor.open_sets().collect()) {
            return false;
        }
        let listing = self.world.snapshot().list(dir);
        let is_costly = |name: &str| exceeds(cursor.sets_taking(name));
        // Below the top levels, the atlas does this work faster, and counts it against its limit.
        path::ancestors(&dir.path).count() > 2
            || listing.files().chain([Name::IMAGINARY]).any(is_costly)
            || listing.dirs().any(|below| self.may_be_passed(below, &reader.enter(&below.path)))
    }
}
