//! The two listings that Claude Code sends with every session: of skills and commands, and of subagents.
//!
//! Only a name and a description are listed. A body loads when it is used, so these files are no part of
//! a [`crate::Layout`], and editing one leaves every context as it is. [`Folders`] are the files that the
//! client finds, and a [`Listing`] is what one launch and its reads make of them.

mod agents;
mod budget;
mod built_in;
mod folders;
mod header;
mod order;
mod search;
mod skills;

use std::sync::Arc;

pub use budget::{Budget, DEFAULT_WINDOW};
pub use folders::{Folder, Folders, Kind, ListedFile, Stray, StrayReason, is_listing_path};
pub use header::{Header, Refusal};
use rustc_hash::FxHashMap;

use crate::{AbsPath, Tokens, World, path, settings::Settings};

/// One entry of a listing.
#[derive(Clone)]
pub struct Item {
    pub name: String,
    pub file: Arc<ListedFile>,
    /// The whole entry, from its `- `.
    pub text: String,
    pub tokens: Tokens,
    pub loss: Option<Loss>,
}

/// What the model does not get of a description.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// Its end, because it has `length` characters and the client takes `limit`.
    Cut { length: usize, limit: usize },
    /// All of it, because the listing is out of room. It would take `width` characters.
    Dropped { width: usize },
}

/// Why a file in one of a launch's folders has no entry.
#[derive(Clone)]
pub enum Omission {
    Refused(Refusal),
    /// Its own `disable-model-invocation`.
    UserOnly,
    /// It has `paths`, and waits for a read that matches.
    Scoped,
    /// This setting or variable hides it.
    TurnedOff(&'static str),
    /// This file has the same name, and wins.
    Shadowed(Arc<ListedFile>),
    /// It has `paths`, and the name of one of the client's own skills.
    BuiltInName,
    /// Links lead to one file twice, and this is its other name.
    SameFile(Arc<ListedFile>),
}

/// The listings of one launch, and the state from which its reads add skills.
pub struct Listing<'a> {
    world: &'a World,
    launch: AbsPath,
    settings: Settings<'a>,
    pub budget: Budget,
    /// Skills, then commands, in the client's order and without its built-in ones.
    pub skills: Vec<Item>,
    pub agents: Vec<Item>,
    pub omitted: Vec<(Arc<ListedFile>, Omission)>,
    later: skills::Later,
}

impl<'a> Listing<'a> {
    /// Starts the client in `launch`, whose links are resolved.
    pub fn start(world: &'a World, launch: AbsPath, add_dirs: &[AbsPath]) -> Self {
        let settings = Settings::at(world.layout(), &launch);
        let budget = Budget::new(&settings, world.view().context_window);
        let (skills, agents, omitted, later) = Default::default();
        let mut listing = Self { world, launch, settings, budget, skills, agents, omitted, later };
        let sources = world.folders().sources(world, &listing.launch, add_dirs);
        listing.list_skills(&sources);
        listing.list_agents(&sources);
        listing
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.skills.iter().chain(&self.agents)
    }

    /// What both listings cost at launch.
    pub fn tokens(&self) -> Tokens {
        self.items().map(|item| item.tokens).sum()
    }

    fn item(&self, name: &str, file: &Arc<ListedFile>, text: String, loss: Option<Loss>) -> Item {
        Item { name: name.into(), file: file.clone(), tokens: file.count(&text), text, loss }
    }
}

/// What the listings cost at launch, in every directory of a snapshot.
///
/// Only a directory with skills, commands, subagents or settings of its own can differ from its parent.
pub struct ListingCosts {
    /// For each such directory, the cost there and the cost below it, where its settings do not hold.
    by_dir: FxHashMap<String, (Tokens, Tokens)>,
}

impl ListingCosts {
    pub(crate) fn new(world: &World) -> Self {
        let cost = |launch| Listing::start(world, launch, &[]).tokens();
        let costs = world.listing_dirs().into_iter().map(|dir| {
            let launch = world.view().root.join(&dir);
            let own = cost(launch.clone());
            let has_settings = world.layout().place(&launch).is_some_and(|place| place.has_settings());
            let below = if has_settings { cost(launch.join(crate::pattern::Name::IMAGINARY)) } else { own };
            (dir, (own, below))
        });
        Self { by_dir: costs.collect() }
    }

    pub fn at(&self, dir: &str) -> Tokens {
        let own = self.by_dir.get(dir).map(|(own, _)| *own);
        let inherited = || path::ancestors(dir).find_map(|dir| self.by_dir.get(dir)).map(|(_, below)| *below);
        own.or_else(inherited).unwrap_or_default()
    }

    /// Whether no launch lists anything.
    pub fn is_empty(&self) -> bool {
        self.by_dir.values().all(|(own, below)| own.0 == 0 && below.0 == 0)
    }
}

impl World {
    /// The directories of the snapshot in which a launch can list something else than in their parent,
    /// sorted. The root is among them unless there is nothing to list anywhere.
    pub fn listing_dirs(&self) -> Vec<String> {
        let (folders, root) = (self.folders(), &self.view().root);
        if folders.files().next().is_none() {
            return Vec::new();
        }
        let with_settings = self.layout().places.iter().filter(|(_, place)| place.has_settings());
        let dirs = folders.holders().chain(with_settings.map(|(dir, _)| dir)).chain([root]);
        let mut dirs: Vec<String> = dirs.filter_map(|dir| root.relative(dir)).map(String::from).collect();
        dirs.sort();
        dirs.dedup();
        dirs
    }
}
