//! The two listings that Claude Code sends with every session: of skills and commands, and of subagents.
//!
//! Only a name and a description are listed. A body loads when it is used, so these files are no part of
//! a [`crate::Layout`], and editing one leaves every context as it is. [`Folders`] are the files that the
//! client finds, and a [`Listing`] is what one launch and its reads make of them.

mod agents;
mod budget;
mod built_in;
mod costs;
mod file;
mod folders;
mod header;
mod order;
mod reasons;
mod search;
mod skills;

pub use budget::Budget;
pub use costs::ListingCosts;
pub use file::ListedFile;
pub use folders::Folders;
pub use header::{Header, Refusal};
pub use reasons::{Loss, Omission, Stray, StrayReason};
pub use search::Folder;

pub use crate::claude::Kind;
use crate::{World, prelude::*, settings::Settings};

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

/// The listings of one launch, and the state from which its reads add skills.
pub struct Listing<'a> {
    world: &'a World,
    launch: AbsPath,
    settings: Settings<'a>,
    built_in: built_in::BuiltIn,
    pub budget: Budget,
    /// Skills, then commands, in the client's order and without its built-in ones.
    pub skills: Vec<Item>,
    pub agents: Vec<Item>,
    pub omitted: Vec<(Arc<ListedFile>, Omission)>,
    sources: Vec<folders::Source<'a>>,
    later: skills::Later,
}

impl<'a> Listing<'a> {
    /// Starts the client in `launch`, whose links are resolved.
    pub fn start(world: &'a World, launch: AbsPath, add_dirs: &'a [AbsPath]) -> Self {
        let settings = world.layout().settings_at(&launch);
        let budget = Budget::new(&settings, world.view().context_window);
        let built_in = built_in::BuiltIn::new(&settings);
        let (skills, agents, omitted, sources, later) = Default::default();
        let mut listing =
            Self { world, launch, settings, built_in, budget, skills, agents, omitted, sources, later };
        let sources = world.folders().sources(world, &listing.launch, add_dirs);
        world.folders().prefetch(sources.iter().flat_map(|source| source.folder.of(source.kind)));
        listing.list_skills(&sources);
        listing.list_agents(&sources);
        Self { sources, ..listing }
    }

    /// What the client passes over in this launch's folders.
    pub fn strays(&self) -> impl Iterator<Item = &'a Stray> {
        self.sources
            .iter()
            .flat_map(|source| source.folder.strays.iter().filter(|stray| stray.kind == source.kind))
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
