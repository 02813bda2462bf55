//! The skill, command and subagent files of a world, by the directory that offers them.
//!
//! Finding them lists a few directories and opens no file. Each file is read when first asked for.

use std::collections::BTreeMap;

use super::{
    Kind, ListedFile,
    file::Shelf,
    search::{Folder, Search},
};
use crate::{
    World,
    mounted::Probed,
    prelude::*,
    snapshot::{Changed, is_notable},
};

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
    probed: Probed,
    /// The files of the snapshot that were found, strays too.
    found: FxHashSet<String>,
    by_real: FxHashMap<AbsPath, Arc<ListedFile>>,
}

impl Folders {
    pub(crate) fn find(world: &World, holders: &[AbsPath]) -> Self {
        let (snapshot, view) = (world.snapshot(), world.view());
        let (library, bytes) = (world.library().clone(), Tally::default());
        let shelf = Arc::new(Shelf { snapshot: snapshot.clone(), view: view.clone(), library, bytes });
        let search =
            Search { files: Mounted::new(snapshot, view), shelf: &shelf, looked_at: Tally::default() };
        let managed = view.managed.as_ref().map(|dir| search.folder(&dir.join(claude::DIR), Scope::Managed));
        let user = world.layout().user_dir().map(|dir| search.folder(dir, Scope::User));
        let found =
            holders.iter().map(|dir| (dir.clone(), search.folder(&dir.join(claude::DIR), Scope::Project)));
        let by_holder =
            found.filter(|(_, folder)| !folder.kinds.is_empty() || !folder.strays.is_empty()).collect();
        let probed = search.files.take_probed();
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
        self.shelf.snapshot.prefetch(blobs.filter(|id| self.shelf.library.known(id).is_none()));
    }

    /// Whether other files, or other texts, are found on the other side of this change.
    pub(crate) fn depends_on(&self, changed: &Changed) -> bool {
        let path = changed.path.as_str();
        if self.found.contains(path) {
            return true;
        }
        !changed.is_edit()
            && (claude::is_listing_path(path.as_bytes())
                || path::file_name(path) == claude::DIR
                || self.probed.would_notice(path)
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
        let main = view.main_worktree();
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
