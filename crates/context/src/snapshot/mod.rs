//! A tree of files that is listed only as far as it is looked at.
//!
//! Nothing here returns an error. What cannot be read counts as absent and is noted in [`Faults`], which a
//! command looks at before it reports anything.

mod attributes;
mod catalog;
mod delta;
mod edits;
mod ignored;

pub use attributes::{ATTRIBUTES_FILE, Attributes};
pub(crate) use catalog::is_outside_layout;
pub use catalog::{is_catalogued, is_notable, is_shared_instruction_file, is_spotted, spotted_words};
pub use delta::{Changed, Delta};
pub use edits::{Edit, Edits};
pub use ignored::{IgnoreFile, Ignored};

pub use crate::faults::{Fault, Faults};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::prelude::*;

/// A git object's id. SHA-1 ids are padded with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub [u8; 32]);

pub enum Content {
    Bytes(Vec<u8>),
    /// Over [`limits::FILE_BYTES`].
    TooLarge,
}

impl Content {
    pub fn into_bytes(self) -> Option<Vec<u8>> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}

/// One directory of a commit, of the index or of the working tree.
pub trait Source: Send + Sync {
    fn list(&self, listing: &mut Entries) -> Result<(), String>;

    /// The bytes of a file, or the target of a link, directly in this directory.
    fn read(&self, name: &str, id: Option<ObjectId>) -> Result<Content, String>;

    fn is_tracked(&self, _name: &str) -> bool {
        true
    }

    /// The id that a file with these bytes would have.
    fn id_of(&self, _bytes: &[u8]) -> Option<ObjectId> {
        None
    }

    /// All below that [`is_spotted`], by path, from a source that can find and read it without listing any directory.
    fn spot(&self) -> Option<Vec<(String, Node)>> {
        None
    }

    /// False for a blob that a partial clone would have to fetch.
    fn is_at_hand(&self, _id: ObjectId) -> bool {
        true
    }

    /// Announces blobs that are about to be read, so that a partial clone can fetch them in one go.
    fn prefetch(&self, _ids: &mut dyn Iterator<Item = ObjectId>) -> Result<(), String> {
        Ok(())
    }
}

#[derive(Clone)]
pub enum Node {
    /// The id is unknown on disk.
    File(Option<ObjectId>),
    Link(Option<ObjectId>),
    Dir(Arc<Dir>),
    /// A submodule or a nested repository, which is never entered.
    Submodule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    File,
    Link,
    Dir,
    Submodule,
}

impl Node {
    pub fn kind(&self) -> Kind {
        match self {
            Self::File(_) => Kind::File,
            Self::Link(_) => Kind::Link,
            Self::Dir(_) => Kind::Dir,
            Self::Submodule => Kind::Submodule,
        }
    }

    pub fn id(&self) -> Option<ObjectId> {
        match self {
            Self::File(id) | Self::Link(id) => *id,
            Self::Dir(dir) => dir.id,
            Self::Submodule => None,
        }
    }

    pub fn is_file_or_link(&self) -> bool {
        matches!(self, Self::File(_) | Self::Link(_))
    }

    pub fn as_dir(&self) -> Option<&Arc<Dir>> {
        if let Self::Dir(dir) = self { Some(dir) } else { None }
    }
}

pub struct Dir {
    /// From the snapshot's root, which is the empty string.
    pub path: Arc<str>,
    id: Option<ObjectId>,
    source: Box<dyn Source>,
    listing: OnceLock<Entries>,
    /// See [`Snapshot::count_dirs`]. Zero until that is asked.
    count: AtomicUsize,
}

impl Dir {
    fn new(path: &str, id: Option<ObjectId>, source: Box<dyn Source>) -> Self {
        Self { path: path.into(), id, source, listing: OnceLock::new(), count: 0.into() }
    }

    pub fn path_of(&self, name: &str) -> String {
        child_path(&self.path, name)
    }
}

fn child_path(dir: &str, name: &str) -> String {
    if dir.is_empty() { name.into() } else { [dir, "/", name].concat() }
}

/// A directory's entries, sorted by name. The names share one allocation.
#[derive(Default)]
pub struct Entries {
    path: Arc<str>,
    names: String,
    entries: Vec<(u32, u32, Node)>,
}

impl Entries {
    pub fn reserve(&mut self, entries: usize, name_bytes: usize) {
        self.entries.reserve(entries);
        self.names.reserve(name_bytes);
    }

    pub fn push(&mut self, name: &str, node: Node) {
        let start = self.names.len() as u32;
        self.names.push_str(name);
        self.entries.push((start, self.names.len() as u32, node));
    }

    fn path_bytes(&self) -> usize {
        self.names.len() + self.entries.len() * self.path.len()
    }

    pub fn push_dir(&mut self, name: &str, id: Option<ObjectId>, source: Box<dyn Source>) {
        // Such a listing is refused as a whole, and its paths could fill the memory before that.
        if self.path_bytes() > limits::NAME_BYTES || self.entries.len() > limits::ENTRIES {
            return;
        }
        let dir = Dir::new(&child_path(&self.path, name), id, source);
        self.push(name, Node::Dir(Arc::new(dir)));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.entries.iter().map(|(start, end, node)| (&self.names[*start as usize..*end as usize], node))
    }

    pub fn dirs(&self) -> impl Iterator<Item = &Arc<Dir>> {
        self.entries.iter().filter_map(|(.., node)| node.as_dir())
    }

    /// The names of files and links.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.iter().filter(|(_, node)| node.is_file_or_link()).map(|(name, _)| name)
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        let names = self.names.as_bytes();
        let found = self
            .entries
            .binary_search_by(|e| compare_names(&names[e.0 as usize..e.1 as usize], name.as_bytes()));
        found.ok().map(|at| &self.entries[at].2)
    }

    fn sort(&mut self) {
        let names = self.names.as_bytes();
        self.entries.sort_by(|a, b| {
            compare_names(&names[a.0 as usize..a.1 as usize], &names[b.0 as usize..b.1 as usize])
        });
    }
}

/// Most names differ in their first byte, which spares a call for the rest.
fn compare_names(a: &[u8], b: &[u8]) -> std::cmp::Ordering {
    a.first().cmp(&b.first()).then_with(|| a.cmp(b))
}

#[derive(Default)]
struct Listed {
    entries: Tally,
    dirs: Tally,
    bytes: Tally,
}

#[derive(Clone)]
pub struct Snapshot {
    root: Arc<Dir>,
    /// The root before any edits, whose source answers for all blobs.
    origin: Arc<Dir>,
    faults: Faults,
    listed: Arc<Listed>,
    attributes: Arc<Attributes>,
    /// What [`Source::spot`] gave, sorted.
    spotted: Arc<OnceLock<Vec<(String, Node)>>>,
    ignored_instructions: Arc<[String]>,
}

impl Snapshot {
    pub fn new(source: Box<dyn Source>, id: Option<ObjectId>, faults: Faults) -> Self {
        let root = Arc::new(Dir::new("", id, source));
        let (listed, attributes, spotted, ignored_instructions) = Default::default();
        Self { origin: root.clone(), root, faults, listed, attributes, spotted, ignored_instructions }
    }

    pub fn root(&self) -> &Arc<Dir> {
        &self.root
    }

    pub fn faults(&self) -> &Faults {
        &self.faults
    }

    pub fn list<'a>(&self, dir: &'a Dir) -> &'a Entries {
        dir.listing.get_or_init(|| self.list_afresh(dir))
    }

    fn list_afresh(&self, dir: &Dir) -> Entries {
        let mut listing = Entries { path: dir.path.clone(), ..Entries::default() };
        if self.admits(dir, &listing)
            && let Err(error) = dir.source.list(&mut listing)
        {
            let path = if dir.path.is_empty() { "." } else { &dir.path };
            self.faults.note(format!("cannot list the directory {path}: {error}"));
        }
        listing.sort();
        if self.admits(dir, &listing) { listing } else { Entries::default() }
    }

    /// Counts a listing, and tells whether the snapshot is still within its limits.
    fn admits(&self, dir: &Dir, listing: &Entries) -> bool {
        let Self { faults, listed, .. } = self;
        let depth = if dir.path.len() > limits::DEPTH { dir.path.matches('/').count() } else { 0 };
        faults.allows(listed.entries.add(listing.entries.len()), limits::ENTRIES, "files")
            && faults.allows(listed.dirs.add(listing.dirs().count()), limits::DIRECTORIES, "directories")
            && faults.allows(listed.bytes.add(listing.path_bytes()), limits::NAME_BYTES, "bytes of paths")
            && faults.allows(depth, limits::DEPTH, "levels of directories")
    }

    /// The directory at `path`. Links are not followed, here or in the other lookups.
    pub fn dir(&self, path: &str) -> Option<&Arc<Dir>> {
        let mut names = path.split('/').filter(|name| !name.is_empty());
        names.try_fold(&self.root, |dir, name| self.list(dir).get(name)?.as_dir())
    }

    /// What is at `path`, with a source that can read it.
    fn find(&self, path: &str) -> Option<(&Node, &dyn Source)> {
        if let Some(node) = self.glance(path) {
            return Some((node?, &*self.root.source));
        }
        let dir = self.dir(path::parent(path))?;
        Some((self.list(dir).get(path::file_name(path))?, &*dir.source))
    }

    pub fn node(&self, path: &str) -> Option<&Node> {
        Some(self.find(path)?.0)
    }

    /// The id that git has for a file or link, or would give it.
    pub fn blob_id(&self, path: &str) -> Option<ObjectId> {
        let (node, source) = self.find(path)?;
        node.id().or_else(|| source.id_of(&source.read(path::file_name(path), None).ok()?.into_bytes()?))
    }

    pub fn is_tracked(&self, path: &str) -> bool {
        self.dir(path::parent(path)).is_some_and(|dir| dir.source.is_tracked(path::file_name(path)))
    }

    /// The bytes of the file, or the target of the link, at `path`.
    pub fn read(&self, path: &str) -> Option<Content> {
        let (Node::File(id) | Node::Link(id), source) = self.find(path)? else { return None };
        let note = |error| self.faults.note(format!("cannot read {path}: {error}"));
        source.read(path::file_name(path), *id).map_err(note).ok()
    }

    pub fn text(&self, path: &str) -> Option<String> {
        Some(decode(&self.read(path)?.into_bytes()?).into_owned())
    }

    /// The bytes of a file that configures git, which follows no link to one.
    fn git_file(&self, path: &str) -> Option<Vec<u8>> {
        self.node(path).filter(|node| node.kind() == Kind::File)?;
        self.read(path)?.into_bytes()
    }

    /// Whether a blob can be read without fetching it.
    pub fn is_at_hand(&self, id: ObjectId) -> bool {
        self.origin.source.is_at_hand(id)
    }

    /// The bytes of a file that is no instruction file, so that the run need not stop or fetch if it lacks them.
    pub fn bytes_at_hand(&self, path: &str) -> Option<Vec<u8>> {
        let (Node::File(id), source) = self.find(path)? else { return None };
        let read = || source.read(path::file_name(path), *id);
        id.is_none_or(|id| self.is_at_hand(id)).then(read)?.ok()?.into_bytes()
    }

    pub fn prefetch(&self, mut ids: impl Iterator<Item = ObjectId>) {
        if let Err(error) = self.origin.source.prefetch(&mut ids) {
            self.faults.note(error);
        }
    }

    /// How many directories `dir` and those under it are. A history counts each only once.
    pub fn count_dirs(&self, dir: &Dir) -> usize {
        if dir.count.load(Relaxed) == 0 && self.faults.is_clear() {
            let dirs = Vec::from_iter(self.list(dir).dirs());
            dir.count.store(1 + dirs.par_iter().map(|below| self.count_dirs(below)).sum::<usize>(), Relaxed);
        }
        dir.count.load(Relaxed)
    }

    /// Lists every directory from `dir` down in parallel, and joins what `visit` finds, parents first.
    pub fn collect<T: Send>(&self, dir: &Dir, visit: &(impl Fn(&Dir, &Entries) -> Vec<T> + Sync)) -> Vec<T> {
        let listing = self.list(dir);
        let mut found = visit(dir, listing);
        if listing.dirs().next().is_none() || !self.faults.is_clear() {
            return found;
        }
        let dirs: Vec<_> = listing.dirs().collect();
        let below: Vec<_> = dirs.par_iter().map(|dir| self.collect(dir, visit)).collect();
        found.extend(below.into_iter().flatten());
        found
    }
}
