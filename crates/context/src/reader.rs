//! Contexts by directory and by file, each computed once for all that share it.
//!
//! Only *anchors*, the directories at or above something that loads, can differ from their parent at
//! launch. A read depends on the nearest place above it, and on the set of scoped rules that match.

use crate::{
    Explain, FileId, Layout, Load, Place, Session, World,
    pattern::{Cursor, Name, SetId},
    prelude::*,
    session::{History, is_binary, set_id},
};

/// What is loaded after a launch, or after a launch at the root and one read.
pub struct Context {
    /// Dense within a layout, but in no fixed order: nothing that is shown may depend on it.
    pub(crate) id: usize,
    pub(crate) launch: Option<Arc<Context>>,
    pub(crate) loads: Vec<Load>,
}

impl Context {
    pub fn id(&self) -> usize {
        self.id
    }

    pub fn loads(&self) -> impl Iterator<Item = &Load> + Clone {
        self.launch.iter().flat_map(|launch| &launch.loads).chain(&self.loads)
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> + Clone {
        self.loads().map(|load| load.file)
    }

    pub fn contains(&self, file: FileId) -> bool {
        self.files().any(|id| id == file)
    }
}

/// A read's matched rules, and its path if it is an instruction file, which a read of itself drops.
type Class = (Vec<SetId>, Option<AbsPath>);

#[derive(Default)]
pub(crate) struct Anchor {
    launch: OnceLock<Arc<Context>>,
    /// The launch in a subdirectory that is no anchor.
    below: OnceLock<Arc<Context>>,
    reads: Mutex<FxHashMap<Class, Arc<Context>>>,
}

/// The contexts of one layout. They name files and hold no counts, so they outlive edits of text.
pub(crate) struct Contexts {
    pub anchors: FxHashMap<Box<str>, Anchor>,
    /// Every path by which a file can load.
    paths: FxHashSet<AbsPath>,
    pub members: Mutex<Members>,
}

/// The files of all contexts in one list, so that adding up their costs after an edit takes microseconds.
#[derive(Default)]
pub(crate) struct Members {
    pub files: Vec<FileId>,
    /// For each context by its id: the launch that it adds to, and where its own files end.
    pub contexts: Vec<(Option<usize>, usize)>,
}

impl Contexts {
    pub fn new(layout: &Layout) -> Self {
        let paths: FxHashSet<AbsPath> =
            layout.references().filter(|r| r.file().is_some()).map(|r| r.path.clone()).collect();
        let mut anchors = FxHashMap::from_iter([("".into(), Anchor::default())]);
        let inside = |path| layout.view.root.relative(path);
        let files = paths.iter().chain(layout.files.iter().map(|file| &file.real));
        let rules = layout.places.values().flat_map(|place| &place.rules).flat_map(|rule| &rule.via);
        let dirs = files.filter_map(|file| inside(file)).map(path::parent);
        for dir in dirs.chain(layout.places.keys().chain(rules).filter_map(|dir| inside(dir))) {
            for dir in path::upwards(dir) {
                if anchors.contains_key(dir) {
                    break;
                }
                anchors.insert(dir.into(), Anchor::default());
            }
        }
        Self { anchors, paths, members: Mutex::default() }
    }
}

impl World {
    fn keep(&self, launch: Option<Arc<Context>>, loads: impl FnOnce() -> Vec<Load>) -> Arc<Context> {
        let members = || lock(&self.contexts().members);
        let so_far = members().files.len();
        let is_allowed =
            self.snapshot().faults().allows(so_far, limits::LOADS, "files in all its contexts together");
        let loads = if is_allowed { loads() } else { Vec::new() };
        let Members { files, contexts } = &mut *members();
        files.extend(loads.iter().map(|load| load.file));
        contexts.push((launch.as_ref().map(|launch| launch.id), files.len()));
        Arc::new(Context { id: contexts.len() - 1, launch, loads })
    }

    /// The same as [`Context::files`], from the context's id and with less waiting for memory.
    pub fn files_of_context(&self, id: usize) -> Vec<FileId> {
        let Members { files, contexts } = &*lock(&self.contexts().members);
        let own =
            |id: usize| &files[id.checked_sub(1).map_or(0, |before| contexts[before].1)..contexts[id].1];
        [contexts[id].0.map_or(&[][..], own), own(id)].concat()
    }

    fn launch_at(&self, dir: &str, anchor: &Anchor, below: bool) -> Arc<Context> {
        let (layout, root) = (self.layout(), &self.view().root);
        let start = |dir| self.keep(None, || self.explain(dir, Explain::Nothing).into_launch().loads);
        // With approval and no settings of its own, a directory loads what its subdirectories do.
        let place = || layout.place(&root.join(dir));
        let is_plain = || self.view().person.is_none() && !layout.has_settings_in(dir);
        let has_denials = || {
            layout.managed_settings.iter().chain(&layout.main_settings).any(|file| !file.denies.is_empty())
        };
        let cell = if below { &anchor.below } else { &anchor.launch };
        let context = cell.get_or_init(|| match (below, is_plain() && !has_denials()) {
            (true, true) => self.launch_at(dir, anchor, false),
            (true, false) => start(root.join(dir).join(Name::IMAGINARY)),
            (false, true) if !dir.is_empty() && place().is_none() => self.launch_below(path::parent(dir)),
            (false, _) => start(root.join(dir)),
        });
        context.clone()
    }

    /// The launch context of a subdirectory of the anchor `dir` that is no anchor itself.
    pub(crate) fn launch_below(&self, dir: &str) -> Arc<Context> {
        self.launch_at(dir, &self.contexts().anchors[dir], true)
    }

    /// What loads when the client starts in a directory of the snapshot.
    pub fn launch_context(&self, dir: &str) -> Arc<Context> {
        let anchors = &self.contexts().anchors;
        let nearest = path::upwards(dir).find(|dir| anchors.contains_key(*dir)).unwrap_or_default();
        self.launch_at(nearest, &anchors[nearest], nearest != dir)
    }

    /// Starts the client at the root, to read from there.
    pub fn reading(&self) -> Reading<'_> {
        let session = self.explain(self.view().root.clone(), Explain::Nothing);
        Reading { world: self, session, launch: self.launch_context("") }
    }
}

pub struct Reading<'a> {
    world: &'a World,
    session: Session<'a>,
    launch: Arc<Context>,
}

/// Stands in one directory, and tells what reading a file there loads.
#[derive(Clone)]
pub struct Reader<'a> {
    reading: &'a Reading<'a>,
    pub(crate) cursor: Cursor<'a>,
    /// The nearest directory with a place, or the root.
    site: &'a Anchor,
    /// The nearest anchor with its path, and whether it is this directory.
    anchor: (&'a str, &'a Anchor),
    is_anchor: bool,
}

impl<'a> Reading<'a> {
    pub fn at(&'a self, dir: &str) -> Reader<'a> {
        let (layout, root) = (self.world.layout(), &self.world.view().root);
        let mut cursor = Cursor::default();
        for above in root.lineage() {
            cursor = cursor.enter(path::file_name(above));
            cursor = layout.place(above).map_or(cursor.clone(), |place| self.add(&cursor, above, place));
        }
        let cursor =
            layout.global_places().iter().fold(cursor, |cursor, place| self.add(&cursor, root, place));
        let site = &self.world.contexts().anchors[""];
        let reader = Reader { reading: self, cursor, site, anchor: ("", site), is_anchor: true };
        path::downwards(dir).fold(reader, |reader, dir| reader.enter(dir))
    }

    fn add(&self, cursor: &Cursor<'a>, base: &str, place: &'a Place) -> Cursor<'a> {
        if place.scoped.is_empty() {
            return cursor.clone();
        }
        let layout = self.world.layout();
        cursor.with(place.scoped.iter().flat_map(|&id| {
            let globs = layout.file(id).shape.paths().iter().flat_map(|pattern| &pattern.globs);
            globs.map(move |glob| (set_id(base, id), glob))
        }))
    }
}

impl<'a> Reader<'a> {
    /// Steps into a subdirectory, given by its whole path.
    pub fn enter(&self, dir: &str) -> Self {
        let world = self.reading.world;
        let cursor = self.cursor.enter(path::file_name(dir));
        let mut reader = Self { cursor, is_anchor: false, ..*self };
        if self.is_anchor
            && let Some((key, anchor)) = world.contexts().anchors.get_key_value(dir)
        {
            reader.anchor = (key, anchor);
            reader.is_anchor = true;
            let absolute = world.view().root.join(dir);
            if let Some(place) = world.layout().place(&absolute) {
                reader.site = anchor;
                reader.cursor = self.reading.add(&reader.cursor, &absolute, place);
            }
        }
        reader
    }

    pub fn launch(&self) -> Arc<Context> {
        self.reading.world.launch_at(self.anchor.0, self.anchor.1, !self.is_anchor)
    }

    /// Whether the two read alike from any name that matches the same rules.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        std::ptr::eq(self.site, other.site)
            && self.cursor.covered() == other.cursor.covered()
            && !self.reading.session.has_denials()
    }

    /// Whether reading `name` could load less than another file that matches the same rules.
    pub(crate) fn is_special(&self, dir: &str, name: &str) -> bool {
        let path = || self.reading.world.view().root.join(dir).join(name);
        is_binary(name)
            || self.is_anchor && self.reading.world.contexts().paths.contains(&path())
            || self.reading.session.has_denials() && self.reading.session.refusal(&path()).is_some()
    }

    /// Whether a scoped rule applies to every file here.
    pub fn has_rule_for_all(&self) -> bool {
        !self.cursor.sets_taking(Name::IMAGINARY).is_empty() || !self.cursor.covered().is_empty()
    }

    /// Whether other rules apply to the file `name` than to every file here.
    pub fn singles_out(&self, name: &str) -> bool {
        self.cursor.sets_taking(name) != self.cursor.sets_taking(Name::IMAGINARY)
    }

    /// All that is loaded after reading the file `name` in `dir`, where this stands. `None` if the client
    /// refuses the read.
    pub fn read(&self, dir: &str, name: &str) -> Option<Arc<Context>> {
        self.read_taken(dir, name, &self.cursor.sets_taking(name))
    }

    /// The same where the cursor has already told which `sets` take the name.
    pub(crate) fn read_taken(&self, dir: &str, name: &str, sets: &[SetId]) -> Option<Arc<Context>> {
        let Reading { world, session, launch } = self.reading;
        let file = world.view().root.join(&[dir, name][usize::from(dir.is_empty())..].join("/"));
        if session.refusal(&file).is_some() {
            return None;
        }
        let mut matched = [sets, self.cursor.covered()].concat();
        matched.sort_unstable();
        let own = (self.is_anchor && world.contexts().paths.contains(&file)).then(|| file.clone());
        let mut reads = lock(&self.site.reads);
        let context = reads.entry((matched, own)).or_insert_with_key(|(matched, _)| {
            // Every rule is asked about, and one bit answers for nearly all that do not match.
            let bits = matched.iter().fold(0u64, |bits, set| bits | 1 << (set % 64));
            let has = |set: SetId| bits >> (set % 64) & 1 == 1 && matched.binary_search(&set).is_ok();
            let matches = |base: &AbsPath, id| has(set_id(base, id));
            world.keep(Some(launch.clone()), || {
                session.read_matching(&file, &mut History::default(), &matches).loads
            })
        });
        Some(context.clone())
    }
}
