//! The loader: replays one start of the client, and the files that it then reads, on a [`Layout`].
//!
//! Every answer about what loads comes from here. `docs/loading.md` gives the same rules in prose.

mod agents;
mod offers;
mod read;
mod step;
mod walk;

pub use read::History;
pub(crate) use read::{is_binary, rule_of, set_id};
pub use step::{Load, Reason, Skip, Step, Why};
use walk::{External, Origin, Walk};

use crate::{AgentsMode, Layout, Place, Reference, memory, prelude::*, settings::Settings};

/// How much of what does not load is recorded, which costs time.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Explain {
    #[default]
    Nothing,
    /// All but scoped rules that do not match, of which there can be hundreds.
    Briefly,
    Everything,
}

/// How the client is started.
#[derive(Clone, Default)]
pub struct Options {
    pub add_dirs: Vec<AbsPath>,
    pub explain: Explain,
    /// Overrides whether external imports are approved. The team view takes them to be.
    pub approved: Option<bool>,
}

pub struct Session<'a> {
    layout: &'a Layout,
    launch: AbsPath,
    settings: Settings<'a>,
    explain: Explain,
    approved: bool,
    /// The places from the file system's root down to the launch directory.
    chain: Vec<(&'a AbsPath, &'a Place)>,
    add_dirs: Vec<AbsPath>,
    mode: AgentsMode,
    /// Why no `AGENTS.md` loads.
    agents_off: Option<Reason>,
    /// Why no read loads anything.
    reads_off: Option<Reason>,
    at_launch: Step,
    loaded: FxHashSet<AbsPath>,
}

impl<'a> Session<'a> {
    /// Starts the client in `launch`, whose links are resolved.
    pub fn start(layout: &'a Layout, launch: AbsPath, options: &Options) -> Self {
        let main = layout.view.main(&launch);
        let settings = layout.settings_at(&launch);
        let approved = layout.account.as_ref().is_none_or(|account| account.has_approved_imports(main));
        let reads_off = settings.disabled_by().or(settings.first_on(&["CLAUDE_CODE_DISABLE_ATTACHMENTS"]));
        let mut session = Self {
            layout,
            explain: options.explain,
            approved: options.approved.unwrap_or(approved),
            chain: layout.places_among(launch.lineage()),
            add_dirs: options.add_dirs.clone(),
            mode: settings.agents_mode(),
            agents_off: None,
            reads_off: reads_off.map(Reason::Disabled),
            at_launch: Step::default(),
            loaded: FxHashSet::default(),
            settings,
            launch,
        };
        let (step, agents_off) = session.load_at_launch();
        session.loaded = step.loads.iter().map(|load| load.path.clone()).collect();
        (session.at_launch, session.agents_off) = (step, agents_off);
        session
    }

    pub fn at_launch(&self) -> &Step {
        &self.at_launch
    }

    pub fn into_launch(self) -> Step {
        self.at_launch
    }

    fn at_launch_from(&self, scope: Scope) -> Origin {
        let loads = self.approved || scope == Scope::User;
        Origin { scope, external: if loads { External::Loads } else { External::NeedsApproval } }
    }

    fn load_at_launch(&self) -> (Step, Option<Reason>) {
        let (layout, mut walk) = (self.layout, Walk::new(self));
        if let Some(reason) = self.settings.disabled_by().map(Reason::Disabled) {
            let places = layout.global_places().into_iter().chain(self.chain.iter().map(|(_, place)| *place));
            walk.skip_all(places.flat_map(Place::references), &reason);
            return (walk.step, Some(reason));
        }
        let managed = self.at_launch_from(Scope::Managed);
        walk.files(layout.managed.claude.iter().chain(&layout.managed_text), managed, Why::Named);
        walk.unscoped_rules(&layout.managed, managed);
        let unmanaged = walk.step.loads.len();
        walk.files(&layout.user.claude, self.at_launch_from(Scope::User), Why::Named);
        walk.unscoped_rules(&layout.user, self.at_launch_from(Scope::User));
        for (dir, place) in &self.chain {
            self.ancestor(&mut walk, dir, place);
        }
        let added = walk.step.loads.len();
        for place in self.add_dirs.iter().filter_map(|dir| layout.place(dir)) {
            if self.settings.is_on("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD") {
                self.place(&mut walk, place, Why::Added);
            } else {
                walk.skip_all(place.references(), &Reason::NotAdded);
            }
        }
        let agents_off = self.agents_off(&walk.step.loads[..added]);
        self.agents_at_launch(&mut walk, agents_off.as_ref());
        if self.mode == AgentsMode::ManagedOnly {
            walk.retract(unmanaged, |_| Some(Reason::Mode(self.mode)));
        }
        self.load_memory(&mut walk);
        (walk.step, agents_off)
    }

    fn ancestor(&self, walk: &mut Walk, dir: &AbsPath, place: &Place) {
        let rules = place.rules.iter().map(|rule| &rule.reference);
        if self.layout.view.is_outer_checkout(dir) {
            walk.skip_all(place.claude.iter().chain(rules), &Reason::OuterCheckout);
        } else if self.is_unused_user_dir(dir) {
            let (inner, own): (Vec<_>, Vec<_>) =
                place.claude.iter().partition(|file| file.path.parent() != *dir);
            walk.skip_all(inner.into_iter().chain(rules), &Reason::UnusedUserDir);
            walk.files(own, self.at_launch_from(Scope::Project), Why::Named);
        } else {
            return self.place(walk, place, Why::Named);
        }
        walk.files(&place.local, self.at_launch_from(Scope::Local), Why::Named);
    }

    fn place(&self, walk: &mut Walk, place: &Place, why: Why) {
        walk.files(&place.claude, self.at_launch_from(Scope::Project), why);
        walk.unscoped_rules(place, self.at_launch_from(Scope::Project));
        walk.files(&place.local, self.at_launch_from(Scope::Local), why);
    }

    /// Whether `dir` is a home above the launch directory whose `.claude` is not the user's directory.
    pub(crate) fn is_unused_user_dir(&self, dir: &str) -> bool {
        let is_moved = self.layout.account.as_ref().is_some_and(|account| account.is_moved);
        is_moved
            && *self.launch != *dir
            && self.layout.view.person.as_ref().is_some_and(|person| *person.home == *dir)
    }

    /// Where this launch keeps its auto memory. The team view has none.
    pub fn memory(&self) -> Option<memory::Location> {
        let (account, view) = (self.layout.account.as_ref()?, &self.layout.view);
        let main = view.main(&self.launch);
        let (dir, why) = match (self.settings.memory_dir(), &account.remote_memory) {
            (Some((dir, file)), _) => {
                (dir, format!("named by autoMemoryDirectory in {}", view.show(&file.path)))
            }
            (None, Some(_)) => {
                (account.default_memory_dir(main), "under CLAUDE_CODE_REMOTE_MEMORY_DIR".into())
            }
            (None, None) => (account.default_memory_dir(main), format!("the default for {main}")),
        };
        let disabled_by = self.settings.memory_disabled_by(account.remote_memory.is_some());
        Some(memory::Location { dir, why, disabled_by })
    }

    fn load_memory(&self, walk: &mut Walk) {
        let Some(location) = self.memory() else { return };
        let Some(index) = self.layout.memories.get(&location.dir) else { return };
        let Some(id) = index.file() else { return };
        let file = self.layout.file(id);
        let is_imported = walk.step.loads.iter().any(|load| self.layout.file(load.file).real == file.real);
        let objection = (location.disabled_by.map(Reason::Disabled))
            .or(is_imported.then_some(Reason::AlreadyVisited))
            .or(file.shape.is_blank().then_some(Reason::Blank));
        match objection {
            Some(reason) => walk.skip(index, Why::Named, || reason),
            None => walk.load(index, id, Scope::Memory, Why::Named),
        }
    }

    pub(crate) fn has_denials(&self) -> bool {
        self.settings.has_denials()
    }

    /// Why the settings of this launch would drop a project's file, if they would.
    pub fn objection(&self, reference: &Reference) -> Option<Reason> {
        self.exclusion(&reference.path).or_else(|| self.denial_of(reference))
    }

    fn exclusion(&self, path: &AbsPath) -> Option<Reason> {
        let (settings, exclude) = self.settings.exclusion(path)?;
        Some(Reason::Excluded { settings: settings.clone(), pattern: exclude.written.clone() })
    }

    fn denial_of(&self, reference: &Reference) -> Option<Reason> {
        let real =
            reference.file().map(|id| &self.layout.file(id).real).filter(|real| **real != reference.path);
        self.denial(&reference.path).or_else(|| self.denial(real?))
    }

    /// The `Read` rule that covers `path`.
    pub fn denial(&self, path: &AbsPath) -> Option<Reason> {
        let (settings, rule) = self.settings.denial(path, &self.launch)?;
        Some(Reason::Denied { settings: settings.clone(), rule: rule.written.clone() })
    }
}
