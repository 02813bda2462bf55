//! A snapshot with its instructions, and the step from one snapshot to the next.

use crate::{
    Area, Atlas, Context, Costs, Explain, FileId, Layout, Live, Options, Session,
    outside_layout::OutsideLayout,
    prelude::*,
    reader::Contexts,
    snapshot::{Changed, Delta, is_notable, is_outside_layout},
};

/// What worlds with one layout have in common.
struct Shared {
    layout: Layout,
    contexts: OnceLock<Contexts>,
    live: OnceLock<Live>,
    /// The latest atlas of any of them, which the next one is built from.
    latest: Mutex<Option<Arc<Area>>>,
}

impl Shared {
    fn new(layout: Layout) -> Arc<Self> {
        let (contexts, live, latest) = Default::default();
        Arc::new(Self { layout, contexts, live, latest })
    }
}

/// The lazy parts use every core, so ask for them from one thread before going parallel.
pub struct World {
    snapshot: Snapshot,
    library: Arc<Library>,
    shared: Arc<Shared>,
    catalog: Arc<[String]>,
    pub(crate) outside_layout: OutsideLayout,
    documents: Arc<[Arc<Document>]>,
    lazy: Lazy,
}

/// What a world works out when it is first asked.
#[derive(Default)]
struct Lazy {
    atlas: OnceLock<Atlas>,
    costs: OnceLock<Costs>,
    /// These two are shared with the worlds across changes that cannot move them.
    launches: Arc<OnceLock<Vec<Arc<Context>>>>,
    max_launch: Arc<OnceLock<Tokens>>,
}

impl World {
    pub fn new(snapshot: Snapshot, view: &View, library: Arc<Library>) -> Self {
        Self::reaching(snapshot, view, library, &[])
    }

    /// Also with what launches and reads in `dirs` need, which may lie behind links or outside the snapshot.
    pub fn reaching(snapshot: Snapshot, view: &View, library: Arc<Library>, dirs: &[AbsPath]) -> Self {
        let mut catalog = snapshot.catalog();
        let others = catalog.iter().filter(|path| is_outside_layout(path.as_bytes())).cloned().collect();
        catalog.retain(|path| is_notable(path.as_bytes()));
        let outside_layout = OutsideLayout::new(others, dirs);
        Self { outside_layout, ..Self::from_catalog(snapshot, view, library, catalog.into(), dirs) }
    }

    fn from_catalog(
        snapshot: Snapshot,
        view: &View,
        library: Arc<Library>,
        catalog: Arc<[String]>,
        extra: &[AbsPath],
    ) -> Self {
        let mut homes: Vec<&str> = catalog.iter().flat_map(|path| claude::homes(path)).collect();
        homes.dedup();
        let mut dirs: Vec<AbsPath> = homes.into_iter().map(|dir| view.root.join(dir)).collect();
        let above = extra.iter().chain([&view.root]).flat_map(AbsPath::owned_lineage);
        dirs.extend(above.filter(|dir| view.person.is_some() || view.root.contains(dir)));
        dirs.sort();
        dirs.dedup();
        let layout = Layout::build(&snapshot, view, &library, &dirs);
        let documents = layout.files.iter().map(|file| file.shape.clone()).collect();
        let (outside_layout, lazy) = Default::default();
        Self { snapshot, library, shared: Shared::new(layout), catalog, outside_layout, documents, lazy }
    }

    fn with(&self, snapshot: Snapshot, shared: Arc<Shared>, documents: Arc<[Arc<Document>]>) -> Self {
        shared.layout.meter.reset();
        let (library, catalog) = (self.library.clone(), self.catalog.clone());
        let (outside_layout, lazy) = Default::default();
        Self { snapshot, library, shared, catalog, outside_layout, documents, lazy }
    }

    /// The team view of a snapshot that differs from this one by `delta`, in either direction. Unless the
    /// graph of instruction files changes, the two share their layout and every context.
    pub fn across(&self, snapshot: Snapshot, delta: &Delta) -> Self {
        let world = self.instructions_across(snapshot, delta);
        Self { outside_layout: OutsideLayout::across(self, &world, delta), ..world }
    }

    fn instructions_across(&self, snapshot: Snapshot, delta: &Delta) -> Self {
        if let Some(documents) = self.documents_across(&snapshot, delta) {
            let mut world = self.with(snapshot, self.shared.clone(), documents);
            let moves_a_launch = |changed: &Changed| {
                changed.involves_dir() && self.layout().has_settings_in(path::parent(&changed.path))
            };
            if !delta.iter().any(moves_a_launch) {
                world.lazy.launches = self.lazy.launches.clone();
                if Arc::ptr_eq(&world.documents, &self.documents) {
                    world.lazy.max_launch = self.lazy.max_launch.clone();
                }
            }
            return world;
        }
        let changed = delta.iter().map(|changed| &changed.path).filter(|path| is_notable(path.as_bytes()));
        let catalog = snapshot.update_catalog(&self.catalog, changed);
        Self::from_catalog(snapshot, self.view(), self.library.clone(), catalog, &[])
    }

    /// The documents on the other side of `delta`, if nothing else about the instructions differs there.
    fn documents_across(&self, snapshot: &Snapshot, delta: &Delta) -> Option<Arc<[Arc<Document>]>> {
        let (layout, root) = (self.layout(), &self.view().root);
        let mut edits: Vec<(FileId, &str)> = Vec::new();
        for changed in delta.iter() {
            let path = changed.path.as_str();
            if path::file_name(path) == crate::snapshot::ATTRIBUTES_FILE {
                return None;
            }
            let is_probed = is_notable(path.as_bytes()) || layout.probed.contains(path);
            if !changed.is_edit() {
                if is_probed || layout.probed.would_notice(path) {
                    return None;
                }
            } else if is_probed {
                // A file that is read but holds no instructions is a settings file, and one file can be both.
                let id = layout.find(&root.join(path)).filter(|_| !path.ends_with(".json"));
                edits.push((id?, path));
            }
        }
        if edits.is_empty() {
            return Some(self.documents.clone());
        }
        let mut documents = self.documents.to_vec();
        for &(id, path) in &edits {
            documents[id.index()] = self.library.get(snapshot.node(path)?.id(), || snapshot.read(path));
        }
        // Equal texts matter to the loader, which drops an `AGENTS.md` that repeats another file.
        let has_twin = |all: &[Arc<Document>], id: FileId| {
            let own = &all[id.index()];
            all.iter().enumerate().any(|(at, other)| at != id.index() && other.has_same_text(own))
        };
        let has_agents = layout.has_agents();
        let is_same = |&(id, _): &(FileId, &str)| {
            documents[id.index()].has_same_shape(self.document(id))
                && !(has_agents && (has_twin(&documents, id) || has_twin(&self.documents, id)))
        };
        edits.iter().all(is_same).then(|| documents.into())
    }

    /// These instructions laid over another snapshot's directories and file names, with the places of some
    /// directories moved to others.
    pub fn over(&self, snapshot: &Snapshot, moves: &[(AbsPath, AbsPath)]) -> Self {
        let shared = match moves {
            [] => self.shared.clone(),
            _ => Shared::new(self.layout().moved(moves)),
        };
        self.with(snapshot.clone(), shared, self.documents.clone())
    }

    pub fn shares_layout_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }

    /// The files whose text differs in a world with the same layout.
    pub fn edited_in(&self, other: &Self) -> Vec<FileId> {
        if Arc::ptr_eq(&self.documents, &other.documents) {
            return Vec::new();
        }
        self.layout().file_ids().filter(|&id| !Arc::ptr_eq(self.document(id), other.document(id))).collect()
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn layout(&self) -> &Layout {
        &self.shared.layout
    }

    pub fn view(&self) -> &View {
        &self.layout().view
    }

    pub fn library(&self) -> &Arc<Library> {
        &self.library
    }

    /// The snapshot's [`is_notable`] paths, sorted.
    pub fn catalog(&self) -> &[String] {
        &self.catalog
    }

    /// The instruction file at a path from the root.
    pub fn file_at(&self, path: &str) -> Option<FileId> {
        self.layout().find(&self.view().root.join(path))
    }

    pub fn document(&self, id: FileId) -> &Arc<Document> {
        &self.documents[id.index()]
    }

    pub fn documents(&self) -> &Arc<[Arc<Document>]> {
        &self.documents
    }

    /// Where a path leads in this view, once links are followed.
    pub fn resolve(&self, path: &AbsPath) -> Resolved {
        self.view().resolve(&self.snapshot, path)
    }

    /// The real path of the file that `path` leads to, if it leads to one.
    pub fn real_file(&self, path: &AbsPath) -> Option<AbsPath> {
        if let Resolved::File(real, _) = self.resolve(path) { Some(real) } else { None }
    }

    /// Starts the client in `launch`, recording why files do not load.
    pub fn explain(&self, launch: AbsPath, explain: Explain) -> Session<'_> {
        Session::start(self.layout(), launch, &Options { explain, ..Options::default() })
    }

    pub fn is_rule(&self, id: FileId) -> bool {
        self.layout().rule_files().any(|rule| rule == id)
    }

    /// Whether a file is one person's, so that no more of it than the line of a finding may be shown.
    pub fn is_personal(&self, id: FileId) -> bool {
        let (view, real) = (self.view(), &self.layout().file(id).real);
        let is_shared = |path| self.snapshot.is_tracked(path) && self.snapshot.node(path).is_some();
        view.person.is_some() && !view.root.relative(real).is_some_and(is_shared)
    }

    /// A file's real path as output shows it.
    pub fn show(&self, id: FileId) -> String {
        self.view().show(&self.layout().file(id).real)
    }

    pub(crate) fn contexts(&self) -> &Contexts {
        self.shared.contexts.get_or_init(|| Contexts::new(self.layout()))
    }

    pub fn live(&self) -> &Live {
        self.shared.live.get_or_init(|| Live::find(self.layout()))
    }

    pub fn atlas(&self) -> &Atlas {
        self.lazy.atlas.get_or_init(|| {
            let mut latest = lock(&self.shared.latest);
            let atlas = Atlas::survey(self, self.snapshot.root(), latest.as_ref());
            *latest = Some(atlas.root.clone());
            atlas
        })
    }

    pub fn costs(&self) -> &Costs {
        self.lazy.costs.get_or_init(|| Costs::new(self))
    }

    pub fn tokens(&self, context: &Context) -> Tokens {
        context.files().map(|id| self.document(id).tokens()).sum()
    }

    /// Each file's tokens, by its id.
    pub(crate) fn file_tokens(&self) -> Vec<Tokens> {
        if self.documents.iter().filter(|document| !document.is_counted()).nth(8).is_some() {
            return self.documents.par_iter().map(|document| document.tokens()).collect();
        }
        self.documents.iter().map(|document| document.tokens()).collect()
    }

    /// The distinct launch contexts, found without visiting every directory.
    fn launches(&self) -> &[Arc<Context>] {
        self.lazy.launches.get_or_init(|| {
            let anchors = &self.contexts().anchors;
            let launches = anchors.par_iter().flat_map_iter(|(dir, _)| {
                let (own, below) = (self.launch_context(dir), self.launch_below(dir));
                let mut children =
                    self.snapshot.dir(dir).into_iter().flat_map(|dir| self.snapshot.list(dir).dirs());
                let differs =
                    !Arc::ptr_eq(&own, &below) && children.any(|child| !anchors.contains_key(&*child.path));
                [Some(own), differs.then_some(below)].into_iter().flatten()
            });
            let mut launches: Vec<_> = launches.collect();
            launches.sort_by_key(|launch| launch.id);
            launches.dedup_by_key(|launch| launch.id);
            launches
        })
    }

    pub fn max_launch_tokens(&self) -> Tokens {
        *self.lazy.max_launch.get_or_init(|| {
            let tokens = self.file_tokens();
            let cost =
                |launch: &Arc<Context>| launch.loads.iter().map(|load| tokens[load.file.index()]).sum();
            self.launches().iter().map(cost).max().unwrap_or_default()
        })
    }
}
