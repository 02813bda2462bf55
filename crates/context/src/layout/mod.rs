//! The graph of a snapshot's instruction files: which directory offers which, and what each imports.
//!
//! A layout holds every answer from the file system that a [`crate::Session`] can need, so a session does
//! no I/O, and one layout serves every commit that leaves the graph as it is.

mod build;
mod person;
mod place;

pub(crate) use build::MAX_HOPS;
pub(crate) use person::Account;

use crate::{
    mounted::Probed,
    pattern::Meter,
    prelude::*,
    settings::{Settings, SettingsFile},
};

/// An index into a layout's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(crate) u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A file that the client can reach as instructions.
pub struct File {
    pub real: AbsPath,
    /// The scope of the place that first led to it.
    pub scope: Scope,
    /// Where each of its document's imports leads, in their order.
    pub imports: Vec<Reference>,
    /// The text when the layout was built. Later texts have the same imports and `paths`.
    pub(crate) shape: Arc<Document>,
    /// How many names, links and imports lead here.
    pub(crate) references: u32,
}

/// A path that the client tries, and what it finds there.
#[derive(Clone, Debug)]
pub struct Reference {
    pub path: AbsPath,
    pub target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    File(FileId),
    Missing,
    Directory,
    BrokenLink,
    /// A pipe, socket or device.
    Special,
    /// A file whose extension the client does not import.
    RefusedType,
    /// A file more than four imports away from every place, which is therefore not read.
    TooDeep,
    Uncounted(Uncounted),
}

impl Reference {
    pub fn file(&self) -> Option<FileId> {
        if let Target::File(id) = self.target { Some(id) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct Rule {
    /// A rule is known by its real path.
    pub reference: Reference,
    /// Its path in the rules directory.
    pub entry: AbsPath,
    /// The targets of the links on the way to it.
    pub via: Vec<AbsPath>,
    /// Scoped, and tied to no other file, so that a session need not look at it until it matches.
    pub(crate) inert: bool,
}

/// What one directory offers.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// `CLAUDE.md` and `.claude/CLAUDE.md`.
    pub claude: Vec<Reference>,
    pub local: Option<Reference>,
    pub agents: Vec<Reference>,
    pub rules: Vec<Rule>,
    /// The rules, and the files that they import, which have `paths`.
    pub scoped: Vec<FileId>,
    pub settings: Option<Arc<SettingsFile>>,
    pub local_settings: Option<Arc<SettingsFile>>,
}

impl Place {
    /// Every instruction file that is here by its name.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        let rules = self.rules.iter().map(|rule| &rule.reference);
        self.claude.iter().chain(rules).chain(&self.local).chain(&self.agents)
    }

    pub fn has_settings(&self) -> bool {
        self.settings_files().next().is_some()
    }

    fn settings_files(&self) -> impl Iterator<Item = &Arc<SettingsFile>> {
        self.settings.iter().chain(&self.local_settings)
    }

    fn is_empty(&self) -> bool {
        self.references().next().is_none() && !self.has_settings()
    }
}

#[derive(Clone)]
pub struct Layout {
    pub view: View,
    pub(crate) files: Arc<[File]>,
    pub(crate) places: FxHashMap<AbsPath, Arc<Place>>,
    scoped_dirs: Vec<AbsPath>,
    pub(crate) meter: Meter,
    pub(crate) managed: Arc<Place>,
    pub(crate) managed_settings: Vec<Arc<SettingsFile>>,
    /// The `claudeMd` key of managed settings.
    pub(crate) managed_text: Option<Reference>,
    pub(crate) user: Arc<Place>,
    /// The main worktree's local settings, which hold in every directory and worktree.
    pub(crate) main_settings: Option<Arc<SettingsFile>>,
    pub(crate) account: Option<Account>,
    /// Each `MEMORY.md` that some launch can load, by its directory.
    pub(crate) memories: FxHashMap<AbsPath, Reference>,
    pub(crate) by_real: Arc<FxHashMap<AbsPath, FileId>>,
    /// What the graph depends on.
    pub(crate) probed: Arc<Probed>,
}

impl Layout {
    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.index()]
    }

    pub fn files(&self) -> &Arc<[File]> {
        &self.files
    }

    pub fn file_ids(&self) -> impl ExactSizeIterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn find(&self, real: &str) -> Option<FileId> {
        self.by_real.get(real).copied()
    }

    pub fn place(&self, dir: &str) -> Option<&Place> {
        self.places.get(dir).map(|place| &**place)
    }

    /// Those of `dirs` that offer something.
    pub(crate) fn places_among<'d>(&self, dirs: impl Iterator<Item = &'d str>) -> Vec<(&AbsPath, &Place)> {
        dirs.filter_map(|dir| self.places.get_key_value(dir)).map(|(dir, place)| (dir, &**place)).collect()
    }

    /// Whether a directory of the snapshot has settings of its own.
    pub(crate) fn has_settings_in(&self, dir: &str) -> bool {
        self.place(&self.view.root.join(dir)).is_some_and(Place::has_settings)
    }

    /// The directories that offer something, sorted.
    pub fn places(&self) -> Vec<(&AbsPath, &Place)> {
        let mut places: Vec<_> = self.places.iter().map(|(dir, place)| (dir, &**place)).collect();
        places.sort_by_key(|(dir, _)| *dir);
        places
    }

    /// The directories with scoped rules, sorted.
    pub fn scoped_places(&self) -> impl Iterator<Item = (&AbsPath, &Place)> {
        self.scoped_dirs.iter().filter_map(|dir| Some((dir, self.place(dir)?)))
    }

    /// A directory of the snapshot outside which a file never loads.
    pub fn bounds(&self, id: FileId) -> &str {
        self.own_directory(id).filter(|_| self.file(id).references == 1).unwrap_or_default()
    }

    /// The directory of the snapshot that offers a file by its name, unless only imports or links lead to it.
    pub fn own_directory(&self, id: FileId) -> Option<&str> {
        let home = self.view.root.relative(&self.file(id).real).map(crate::home);
        let offers = |dir: &&str| {
            self.place(&self.view.root.join(dir))
                .is_some_and(|place| place.references().any(|own| own.file() == Some(id)))
        };
        home.filter(offers)
    }

    pub fn has_agents(&self) -> bool {
        self.places.values().any(|place| !place.agents.is_empty())
    }

    /// Whether a file is some directory's `AGENTS.md`, perhaps through a link.
    pub fn is_agents_file(&self, id: FileId) -> bool {
        self.places.values().flat_map(|place| &place.agents).any(|agents| agents.file() == Some(id))
    }

    /// The files that are rules somewhere, in no fixed order.
    pub fn rule_files(&self) -> impl Iterator<Item = FileId> {
        let places = self.places.values().chain([&self.managed, &self.user]);
        places.flat_map(|place| &place.rules).filter_map(|rule| rule.reference.file())
    }

    /// The managed and the user's files, whose patterns are relative to the launch directory.
    pub fn global_places(&self) -> [&Place; 2] {
        [&self.managed, &self.user]
    }

    /// Every path that the client tries: in places, in a fixed order, then as imports.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        let places =
            self.global_places().into_iter().chain(self.places().into_iter().map(|(_, place)| place));
        places.flat_map(Place::references).chain(self.imports())
    }

    pub fn imports(&self) -> impl Iterator<Item = &Reference> {
        self.files.iter().flat_map(|file| &file.imports)
    }

    pub fn settings_files(&self) -> Vec<&Arc<SettingsFile>> {
        let in_places = self.places.values().chain([&self.user]).flat_map(|place| place.settings_files());
        let mut files: Vec<_> = in_places.chain(&self.main_settings).chain(&self.managed_settings).collect();
        files.sort_by_key(|file| (&file.path, file.layer as u8));
        files.dedup_by_key(|file| &file.path);
        files
    }

    /// The user's, the launch directory's own, the main worktree's local ones, and the managed ones.
    pub(crate) fn settings_at(&self, launch: &AbsPath) -> Settings<'_> {
        let here = self.place(launch);
        let project = here.and_then(|place| place.settings.as_ref());
        let local = here.filter(|_| self.view.main(launch) != launch || self.main_settings.is_none());
        let local =
            local.and_then(|place| place.local_settings.as_ref()).into_iter().chain(&self.main_settings);
        let layers = self.user.settings.iter().chain(project).chain(local).chain(&self.managed_settings);
        Settings::new(&self.view, &self.meter, layers)
    }

    /// The user's directory, in the personal view.
    pub fn user_dir(&self) -> Option<&AbsPath> {
        self.account.as_ref().map(|account| &account.dir)
    }

    /// This layout with the places of some directories moved to others.
    pub(crate) fn moved(&self, moves: &[(AbsPath, AbsPath)]) -> Self {
        let mut moved = self.clone();
        moved
            .places
            .extend(moves.iter().filter_map(|(from, to)| Some((to.clone(), self.places.get(from)?.clone()))));
        moved
    }
}

/// Whether the client imports a file of this name.
pub fn is_importable(path: &str) -> bool {
    static EXTENSIONS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| include_str!("../importable-extensions.txt").lines().collect());
    path::extension(path).is_none_or(|extension| EXTENSIONS.contains(&*extension.to_ascii_lowercase()))
}
