//! What the listings cost at launch, in every directory of a snapshot.
//!
//! Only a directory with skills, commands, subagents or settings of its own can differ from its parent.

use super::Listing;
use crate::{World, pattern::Name, prelude::*};

pub struct ListingCosts {
    /// For each directory that can differ from its parent.
    by_dir: FxHashMap<String, Cost>,
}

struct Cost {
    own: Tokens,
    /// In a subdirectory, where the directory's settings do not hold.
    below: Tokens,
}

impl ListingCosts {
    pub(crate) fn new(world: &World) -> Self {
        let cost = |launch| Listing::start(world, launch, &[]).tokens();
        let costs = world.listing_dirs().into_iter().map(|dir| {
            let launch = world.view().root.join(&dir);
            let own = cost(launch.clone());
            let below =
                if world.layout().has_settings_in(&dir) { cost(launch.join(Name::IMAGINARY)) } else { own };
            (dir, Cost { own, below })
        });
        Self { by_dir: costs.collect() }
    }

    pub fn at(&self, dir: &str) -> Tokens {
        if self.by_dir.is_empty() {
            return Tokens(0);
        }
        let inherited = || path::ancestors(dir).find_map(|dir| self.by_dir.get(dir)).map(|cost| cost.below);
        self.by_dir.get(dir).map(|cost| cost.own).or_else(inherited).unwrap_or_default()
    }

    /// The cost of the costliest launch.
    pub fn max(&self) -> Tokens {
        self.by_dir.values().map(|cost| cost.own.max(cost.below)).max().unwrap_or_default()
    }
}

impl World {
    /// The directories that can differ from their parents, sorted, and the root. None if there is nothing to list.
    fn listing_dirs(&self) -> Vec<String> {
        let (folders, root) = (self.folders(), &self.view().root);
        if folders.files().next().is_none() {
            return Vec::new();
        }
        let with_settings = self.layout().places.iter().filter(|(_, place)| place.has_settings());
        let dirs = folders.holders().chain(with_settings.map(|(dir, _)| dir)).chain([root]);
        let mut dirs: Vec<String> = dirs.filter_map(|dir| root.relative(dir)).map(String::from).collect();
        dirs.sort();
        dirs.dedup();
        let offered = |dir| folders.folder(&root.join(dir)).map_or(0, |folder| folder.files.len());
        let entries = dirs.iter().flat_map(|dir| path::upwards(dir)).map(offered).sum();
        let of = "skills, commands and subagents in all its listings together";
        if self.snapshot().faults().allows(entries, limits::LISTED, of) { dirs } else { Vec::new() }
    }

    /// Sorted directories, such that every launch that a person would make lists the same as one of them.
    /// Nobody launches in a hidden folder.
    pub fn listing_launches(&self) -> Vec<String> {
        let is_open = |dir: &str| !dir.split('/').any(|name| name.starts_with('.'));
        let (snapshot, distinct) = (self.snapshot(), self.listing_dirs());
        let with_settings = distinct.iter().filter(|dir| self.layout().has_settings_in(dir));
        let below_settings = with_settings.filter_map(|dir| {
            let mut children = snapshot.list(snapshot.dir(dir)?).dirs().map(|child| child.path.to_string());
            children.find(|child| is_open(child) && distinct.binary_search(child).is_err())
        });
        let mut dirs: Vec<String> =
            distinct.iter().cloned().chain(below_settings).filter(|dir| is_open(dir)).collect();
        dirs.sort();
        dirs
    }
}
