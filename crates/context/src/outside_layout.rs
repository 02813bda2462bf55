//! The files of a world that its [`crate::Layout`] does not hold: skills, commands, subagents, and Codex's own.
//!
//! Their paths come from the same pass as the catalog. Nothing more is done for them until it is asked for.

use crate::{
    World,
    listing::{Folders, Kind, ListingCosts},
    prelude::*,
    snapshot::{Delta, is_outside_layout},
};

#[derive(Clone, Default)]
pub(crate) struct OutsideLayout {
    /// Sorted.
    paths: Arc<[String]>,
    /// Directories that launches reach though no path in the snapshot leads to them.
    reached: Arc<[AbsPath]>,
    /// These two are shared with the worlds across changes that cannot move them.
    folders: Arc<OnceLock<Folders>>,
    costs: Arc<OnceLock<ListingCosts>>,
}

impl OutsideLayout {
    pub fn new(paths: Vec<String>, reached: &[AbsPath]) -> Self {
        Self { paths: paths.into(), reached: reached.into(), ..Self::default() }
    }

    /// That of `world`, carried over `delta` to the world `other`.
    pub fn across(world: &World, other: &World, delta: &Delta) -> Self {
        let own = &world.outside_layout;
        let changed = delta.comings_and_goings().map(|changed| &changed.path);
        let changed = changed.filter(|path| is_outside_layout(path.as_bytes()));
        let paths = other.snapshot().update_catalog(&own.paths, changed);
        if world.listed_files_differ(delta) {
            return Self { paths, ..Self::default() };
        }
        let costs = if world.shares_layout_with(other) { own.costs.clone() } else { Arc::default() };
        Self { paths, costs, ..own.clone() }
    }
}

/// Stands for all the texts of a world, skills included, without keeping its tree in memory.
pub struct Instructions(Arc<[Arc<Document>]>, Arc<OnceLock<Folders>>);

impl Instructions {
    /// True for worlds across changes to code alone.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) && Arc::ptr_eq(&self.1, &other.1)
    }
}

impl World {
    pub fn instructions(&self) -> Instructions {
        Instructions(self.documents().clone(), self.outside_layout.folders.clone())
    }

    /// The sorted paths in `.claude` folders of skills, commands and subagents, and those that only Codex reads.
    pub fn paths_outside_layout(&self) -> &[String] {
        &self.outside_layout.paths
    }

    /// The skills, commands and subagents.
    pub fn folders(&self) -> &Folders {
        self.outside_layout.folders.get_or_init(|| Folders::find(self, &self.holders()))
    }

    /// Whether `delta`, in either direction, adds, removes or edits a skill, a command or a subagent.
    pub fn listed_files_differ(&self, delta: &Delta) -> bool {
        delta.iter().any(|changed| self.folders().depends_on(changed))
    }

    /// Any file, by its real path.
    pub fn read(&self, real: &AbsPath) -> Arc<Document> {
        let files = Mounted::new(self.snapshot(), self.view());
        self.library().get(files.resolve(real).into_file().and_then(|(_, blob)| blob), || files.read(real))
    }

    pub fn listing_costs(&self) -> &ListingCosts {
        if self.outside_layout.costs.get().is_none() {
            self.folders().read_all();
        }
        self.outside_layout.costs.get_or_init(|| ListingCosts::new(self))
    }

    /// The directories whose `.claude` may have a folder of some [`Kind`].
    fn holders(&self) -> Vec<AbsPath> {
        let view = self.view();
        // In the catalog, `.claude` itself is a link.
        let links = self.catalog().iter().filter(|path| path::file_name(path) == claude::DIR);
        let mut inside: Vec<&str> = links.map(|link| path::parent(link)).collect();
        for path in self.paths_outside_layout() {
            let is_folder = |dir: &&str| {
                path::file_name(path::parent(dir)) == claude::DIR
                    && Kind::meant_by(path::file_name(dir).as_bytes()).is_some()
            };
            let folders = path::upwards(path).filter(is_folder);
            inside.extend(folders.map(|folder| path::parent(path::parent(folder))));
        }
        inside.dedup();
        let mut dirs: Vec<AbsPath> = inside.into_iter().map(|dir| view.root.join(dir)).collect();
        if let Some(person) = &view.person {
            let reached = self.outside_layout.reached.iter().chain([&view.root]);
            dirs.extend(reached.flat_map(AbsPath::owned_lineage));
            dirs.extend(self.layout().places.keys().chain(&person.main).cloned());
        }
        dirs.sort();
        dirs.dedup();
        dirs
    }
}
