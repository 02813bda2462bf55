//! The skill, command and subagent files of a world, by the directory that offers them.
//!
//! Finding them lists a few directories and opens no file. Each file is read when first asked for.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock, PoisonError, atomic::AtomicUsize},
};

use memchr::memmem::Finder;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ListedFile, Stray, file::Shelf, search::Search};
use crate::{
    AbsPath, Files, Scope, World, claude,
    files::Mounted,
    path,
    snapshot::{Changed, is_notable},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Skill,
    Command,
    Agent,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Skill, Self::Command, Self::Agent];

    /// The name of its folder in `.claude`.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Skill => "skills",
            Self::Command => "commands",
            Self::Agent => "agents",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Command => "command",
            Self::Agent => "subagent",
        }
    }

    /// The kind whose folder has this name, but for its case or a missing `s`.
    pub(crate) fn meant_by(name: &[u8]) -> Option<Self> {
        let singular = name.strip_suffix(b"s").or(name.strip_suffix(b"S")).unwrap_or(name);
        Self::ALL
            .into_iter()
            .find(|kind| kind.folder().trim_end_matches('s').as_bytes().eq_ignore_ascii_case(singular))
    }
}

/// Whether `path` lies in a `.claude` folder of skills, commands or subagents, or one that is meant as such.
pub fn is_listing_path(path: &[u8]) -> bool {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(".claude/"));
    FINDER.find_iter(path).any(|at| {
        let folder = path[at + FINDER.needle().len()..].split(|byte| *byte == b'/').next();
        (at == 0 || path[at - 1] == b'/') && folder.and_then(Kind::meant_by).is_some()
    })
}

/// What one `.claude` directory offers.
#[derive(Default)]
pub struct Folder {
    /// Skills and commands sorted by name, and subagents by path.
    pub files: Vec<Arc<ListedFile>>,
    pub strays: Vec<Stray>,
    /// The kinds for which it has a folder, even an empty one.
    pub(super) kinds: Vec<Kind>,
}

impl Folder {
    /// Whether it makes no difference to any listing which of the two is there.
    fn is_like(&self, other: &Self) -> bool {
        let is_same =
            |(own, other): (&Stray, &Stray)| own == other && (own.blob.is_some() || own.real.is_none());
        (self.files.len(), self.strays.len()) == (other.files.len(), other.strays.len())
            && self.strays.iter().zip(&other.strays).all(is_same)
            && self.files.iter().zip(&other.files).all(|(own, other)| own.is_listed_like(other))
    }

    pub fn of(&self, kind: Kind) -> impl DoubleEndedIterator<Item = &Arc<ListedFile>> {
        self.files.iter().filter(move |file| file.kind == kind)
    }
}

/// A folder in the order in which a launch looks at them.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub folder: &'a Folder,
    pub kind: Kind,
    /// The `--add-dir` that it belongs to.
    pub added: Option<&'a AbsPath>,
}

pub struct Folders {
    managed: Folder,
    user: Folder,
    /// By the directory that holds `.claude`.
    by_holder: BTreeMap<AbsPath, Folder>,
    shelf: Arc<Shelf>,
    /// The paths of the snapshot that were looked at, as in [`crate::Layout`].
    probed: FxHashSet<String>,
    /// The files of the snapshot that were found, strays too.
    found: FxHashSet<String>,
    by_real: FxHashMap<AbsPath, Arc<ListedFile>>,
}

impl Folders {
    pub(crate) fn find(world: &World, holders: &[AbsPath]) -> Self {
        let (snapshot, view) = (world.snapshot(), world.view());
        let mounted = Mounted::new(snapshot, view);
        let files: &dyn Files = view.disk.as_deref().filter(|_| view.person.is_some()).unwrap_or(&mounted);
        let (library, bytes) = (world.library().clone(), AtomicUsize::new(0));
        let shelf = Arc::new(Shelf { snapshot: snapshot.clone(), view: view.clone(), library, bytes });
        let search =
            Search { files, shelf: &shelf, faults: snapshot.faults(), looked_at: AtomicUsize::new(0) };
        let managed = view.managed.as_ref().map(|dir| search.folder(&dir.join(claude::DIR), Scope::Managed));
        let user = world.layout().user_dir().map(|dir| search.folder(dir, Scope::User));
        let found =
            holders.iter().map(|dir| (dir.clone(), search.folder(&dir.join(claude::DIR), Scope::Project)));
        let by_holder =
            found.filter(|(_, folder)| !folder.kinds.is_empty() || !folder.strays.is_empty()).collect();
        let probed =
            mounted.probed.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect();
        let (managed, user) = (managed.unwrap_or_default(), user.unwrap_or_default());
        let (found, by_real) = Default::default();
        let mut folders = Self { managed, user, by_holder, shelf, probed, found, by_real };
        let files: Vec<_> = folders.files().cloned().collect();
        folders.by_real = files.into_iter().rev().map(|file| (file.real.clone(), file)).collect();
        let strays = folders.all().flat_map(|folder| &folder.strays).filter_map(|stray| stray.real.as_ref());
        let found = folders.by_real.keys().chain(strays).filter_map(|real| view.root.relative(real));
        folders.found = found.map(String::from).collect();
        folders
    }

    /// The managed folder, the user's, and then the project's by their paths.
    pub fn all(&self) -> impl Iterator<Item = &Folder> {
        [&self.managed, &self.user].into_iter().chain(self.by_holder.values())
    }

    /// Every file under every name. Links can give one file several.
    pub fn files(&self) -> impl Iterator<Item = &Arc<ListedFile>> {
        self.all().flat_map(|folder| &folder.files)
    }

    /// Each file once, under its first name.
    pub fn distinct_files(&self) -> impl Iterator<Item = &Arc<ListedFile>> {
        self.files().filter(|file| Arc::ptr_eq(file, &self.by_real[&file.real]))
    }

    /// The file with this real path.
    pub fn file(&self, real: &str) -> Option<&Arc<ListedFile>> {
        self.by_real.get(real)
    }

    /// The directories whose `.claude` offers something, sorted.
    pub fn holders(&self) -> impl Iterator<Item = &AbsPath> {
        self.by_holder.keys()
    }

    pub fn folder(&self, holder: &str) -> Option<&Folder> {
        self.by_holder.get(holder)
    }

    /// The directories whose folders list something else in `other`, or have other strays.
    pub fn holders_unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a AbsPath> {
        let holders = self.holders().chain(other.holders().filter(|holder| self.folder(holder).is_none()));
        holders.take_while(move |_| !std::ptr::eq(self, other)).filter(|holder| {
            self.folder(holder).zip(other.folder(holder)).is_none_or(|(own, other)| !own.is_like(other))
        })
    }

    /// Reads every file at once, on all cores, for a caller that is about to look at each.
    pub fn read_all(&self) {
        let unread: Vec<_> = self.files().filter(|file| file.content.get().is_none()).collect();
        self.prefetch(unread.iter().copied());
        unread.par_iter().for_each(|file| _ = file.content());
    }

    /// Lets a partial clone fetch in one go the files that are about to be read.
    pub(super) fn prefetch<'a>(&self, files: impl Iterator<Item = &'a Arc<ListedFile>>) {
        let blobs = files.filter(|file| file.content.get().is_none()).filter_map(|file| file.blob);
        self.shelf.snapshot.prefetch(blobs.filter(|id| !self.shelf.library.has(id)));
    }

    /// Whether other files, or other texts, are found on the other side of this change.
    pub(crate) fn depends_on(&self, changed: &Changed) -> bool {
        let path = changed.path.as_str();
        if self.found.contains(path) {
            return true;
        }
        !changed.is_edit()
            && (is_listing_path(path.as_bytes())
                || path::file_name(path) == claude::DIR
                || self.probed.contains(path)
                || self.probed.contains(&format!("{}/", path::parent(path)))
                // A link can lead to an instruction file, and looks at those are not recorded.
                || is_notable(path.as_bytes()) && !self.by_holder.is_empty())
    }

    /// The folders of a launch: managed, the user's, the project's from the launch directory up, and added ones.
    pub(super) fn sources<'a>(
        &'a self,
        world: &World,
        launch: &AbsPath,
        add_dirs: &'a [AbsPath],
    ) -> Vec<Source<'a>> {
        let view = world.view();
        let main = view.person.as_ref().and_then(|person| person.main.as_ref());
        let is_in_git = view.person.is_none() || main.is_some();
        let is_looked_at = |dir: &&str| {
            (!is_in_git || view.root.contains(dir))
                && view.person.as_ref().is_none_or(|person| *person.home != **dir)
        };
        let mut sources = Vec::new();
        for kind in Kind::ALL {
            let above = launch.lineage().rev().take_while(is_looked_at).filter_map(|dir| self.folder(dir));
            let root_has_it = self.folder(&view.root).is_some_and(|root| root.kinds.contains(&kind));
            let of_main = main.filter(|_| !root_has_it).and_then(|main| self.folder(main));
            let own = [&self.managed, &self.user].into_iter().chain(above).chain(of_main);
            sources.extend(own.map(|folder| Source { folder, kind, added: None }));
            let added = add_dirs.iter().filter_map(|dir| Some((dir, self.folder(dir)?)));
            sources.extend(added.map(|(dir, folder)| Source { folder, kind, added: Some(dir) }));
        }
        sources
    }
}
