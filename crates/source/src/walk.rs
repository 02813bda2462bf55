//! Lists a working tree: tracked files that are there, and untracked ones that git does not ignore.
//!
//! The whole tree is walked at once, because a directory exists for git only if something in it does.

use std::{ffi::OsString, sync::Mutex};

use ctxgate_context::{
    claude, lock,
    snapshot::{is_notable, is_shared_instruction_file},
};
use gix::{
    bstr::ByteSlice,
    index::{
        Entry,
        entry::{Flags, Mode},
    },
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    checkout::{Checkout, Purpose},
    commit::TreeDir,
    disk,
    excludes::Excludes,
    index::{self, Child, IndexDir},
    objects::padded,
    prelude::*,
};

/// A file or link on disk.
pub(crate) struct OnDisk {
    pub is_link: bool,
    /// Its blob in the index, if it is tracked.
    pub staged: Option<ObjectId>,
    /// Its blob as it is now. Only a walk for a comparison works that out.
    pub id: Option<ObjectId>,
}

pub(crate) enum Item {
    OnDisk(OnDisk),
    /// Not read from the disk: another repository, or a file outside a sparse checkout, which git's objects have.
    Unread(Node),
    Dir(Arc<Walked>),
    /// A directory in which nothing differs from the index.
    Untouched(IndexDir),
    Sparse(TreeDir),
}

pub(crate) struct Walked {
    pub path: PathBuf,
    pub items: io::Result<Vec<(OsString, Item)>>,
    /// Whether a walk for a comparison found everything in and below it as the index has it.
    pub is_untouched: bool,
}

struct Walk<'a> {
    checkout: &'a Checkout,
    ignored: Mutex<Vec<String>>,
}

/// The root directory, and the sorted paths of the instruction files that were left out as ignored.
pub(crate) fn walk(checkout: &Checkout, index: Option<&IndexDir>) -> (Walked, Vec<String>) {
    let [user, clone] = checkout.settings.exclude_files.clone();
    let user = Excludes::outermost(user, checkout.settings.ignores_case);
    let walk = Walk { checkout, ignored: Mutex::default() };
    let root = walk.dir(checkout.root.clone(), String::new(), index, &user.below(String::new(), clone));
    let mut ignored = std::mem::take(&mut *lock(&walk.ignored));
    ignored.sort();
    (root, ignored)
}

type Listed = (OsString, fs::FileType, fs::DirEntry);
type Tracked<'a> = FxHashMap<&'a [u8], Child<'a>>;

fn entries(path: &Path) -> io::Result<Vec<Listed>> {
    match fs::read_dir(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        listed => {
            listed?.map(|entry| entry.and_then(|it| Ok((it.file_name(), it.file_type()?, it)))).collect()
        }
    }
}

/// With `core.ignoreCase`, a name that differs from a tracked one only in case is that one.
fn take_tracked_spellings(dir: &Path, on_disk: &mut Vec<Listed>, tracked: &Tracked) {
    if on_disk.iter().all(|(name, ..)| tracked.contains_key(name.as_encoded_bytes())) {
        return;
    }
    let mut by_lower_case: FxHashMap<_, _> =
        tracked.keys().map(|name| (name.to_ascii_lowercase(), *name)).collect();
    for (name, ..) in on_disk.iter().filter(|(name, ..)| tracked.contains_key(name.as_encoded_bytes())) {
        by_lower_case.remove(&name.as_encoded_bytes().to_ascii_lowercase());
    }
    on_disk.retain_mut(|(name, ..)| {
        let Some(spelling) = by_lower_case.remove(&name.as_encoded_bytes().to_ascii_lowercase()) else {
            return true;
        };
        *name = spelling.to_os_str_lossy().into_owned();
        dir.join(name).symlink_metadata().is_ok()
    });
}

impl Walk<'_> {
    fn dir(&self, path: PathBuf, prefix: String, index: Option<&IndexDir>, outer: &Excludes) -> Walked {
        let mut is_untouched = self.checkout.purpose == Purpose::Comparison && index.is_some();
        let items = self.items(&path, prefix, index, outer, &mut is_untouched);
        Walked { is_untouched: is_untouched && items.is_ok(), path, items }
    }

    fn items(
        &self,
        path: &Path,
        prefix: String,
        index: Option<&IndexDir>,
        outer: &Excludes,
        is_untouched: &mut bool,
    ) -> io::Result<Vec<(OsString, Item)>> {
        if prefix.matches('/').count() > limits::DEPTH {
            return Err(io::Error::other(format!("it is more than {} directories deep", limits::DEPTH)));
        }
        let mut on_disk = entries(path)?;
        let has_rules = on_disk.iter().any(|(name, kind, _)| name == ".gitignore" && kind.is_file());
        let excludes = outer.below(prefix.clone(), has_rules.then(|| path.join(".gitignore")));
        let mut tracked: Tracked = index.into_iter().flat_map(IndexDir::children).collect();
        if self.checkout.settings.ignores_case {
            take_tracked_spellings(path, &mut on_disk, &tracked);
        }
        let (mut items, mut dirs) = (Vec::with_capacity(on_disk.len()), Vec::new());
        for (name, kind, listed) in on_disk.into_iter().filter(|(name, ..)| name != ".git") {
            let is_file = kind.is_file() || kind.is_symlink();
            let item = match tracked.remove(name.as_encoded_bytes()) {
                Some(Child::Sparse(tree)) => Item::Sparse(tree),
                Some(Child::Entry(entry)) if entry.mode == Mode::COMMIT => Item::Unread(Node::Submodule),
                Some(Child::Dir(dir)) if kind.is_dir() => {
                    dirs.push((name, Some(dir)));
                    continue;
                }
                Some(Child::Entry(entry)) if is_file => {
                    let file = self.file(&listed, kind, Some(entry));
                    *is_untouched &= file.id == file.staged && file.is_link == (entry.mode == Mode::SYMLINK);
                    Item::OnDisk(file)
                }
                replaced => {
                    *is_untouched &= replaced.is_none();
                    if self.leaves_out(&listed, &prefix, kind.is_dir(), &excludes) {
                        continue;
                    } else if is_file {
                        *is_untouched = false;
                        Item::OnDisk(self.file(&listed, kind, None))
                    } else if kind.is_dir() && listed.path().join(".git").exists() {
                        *is_untouched = false;
                        Item::Unread(Node::Submodule)
                    } else {
                        dirs.extend(kind.is_dir().then_some((name, None)));
                        continue;
                    }
                }
            };
            items.push((name, item));
        }
        for (name, child) in tracked {
            let name = name.to_os_str_lossy().into_owned();
            match child {
                Child::Entry(entry)
                    if entry.flags.contains(Flags::SKIP_WORKTREE) || entry.mode == Mode::COMMIT =>
                {
                    items.push((name, Item::Unread(index::node(entry))));
                }
                Child::Entry(_) => *is_untouched = false,
                Child::Sparse(tree) => items.push((name, Item::Sparse(tree))),
                Child::Dir(dir) => dirs.push((name, Some(dir))),
            }
        }
        let walk_below = |(name, index): (OsString, Option<IndexDir>)| {
            let prefix = format!("{prefix}{}/", name.to_string_lossy());
            let walked = self.dir(path.join(&name), prefix, index.as_ref(), &excludes);
            (name, index.is_some(), directory(walked, index))
        };
        for (name, is_tracked, item) in dirs.into_par_iter().map(walk_below).collect::<Vec<_>>() {
            *is_untouched &= item.as_ref().map_or(!is_tracked, |item| matches!(item, Item::Untouched(_)));
            items.extend(item.map(|item| (name, item)));
        }
        Ok(items)
    }

    fn file(&self, listed: &fs::DirEntry, kind: fs::FileType, entry: Option<&Entry>) -> OnDisk {
        let (checkout, staged) = (self.checkout, entry.map(|entry| padded(&entry.id)));
        let is_link = kind.is_symlink()
            || checkout.settings.links_are_files && entry.is_some_and(|entry| entry.mode == Mode::SYMLINK);
        let is_untouched = |entry| listed.metadata().is_ok_and(|found| checkout.is_untouched(entry, &found));
        let id = match checkout.purpose {
            Purpose::Comparison if entry.is_some_and(is_untouched) => staged,
            Purpose::Comparison => checkout.id_of(&listed.path(), is_link, staged),
            Purpose::Team | Purpose::Personal => None,
        };
        OnDisk { is_link, staged, id }
    }

    /// Whether an untracked file or directory stays out of the snapshot.
    fn leaves_out(&self, listed: &fs::DirEntry, prefix: &str, is_dir: bool, excludes: &Excludes) -> bool {
        let path = [prefix, &listed.file_name().to_string_lossy()].concat();
        let is_for_the_client = || match is_dir && &path[prefix.len()..] != claude::DIR {
            true => is_notable(format!("{path}/x").as_bytes()),
            false => is_notable(path.as_bytes()),
        };
        if self.checkout.purpose == Purpose::Personal {
            return excludes.ignores(&path, is_dir) && !is_for_the_client();
        }
        if !excludes.ignores(&path, is_dir) {
            return !is_dir && claude::is_local(&path);
        }
        // What lies in an ignored directory is a dependency or a build's output, unless the client owns it.
        if is_for_the_client() && (!excludes.is_ignored() || is_notable(format!("{prefix}x").as_bytes())) {
            let found = disk::notable_files(&listed.path(), &path).into_iter();
            lock(&self.ignored).extend(found.filter(|path| is_shared_instruction_file(path)));
        }
        true
    }
}

/// What a directory is in its parent's listing, if git sees it at all.
fn directory(walked: Walked, index: Option<IndexDir>) -> Option<Item> {
    match (&walked.items, index) {
        // An entry of `git add -N` has voided the id, and is no part of the index's own listing.
        (_, Some(dir)) if walked.is_untouched && dir.id().is_some() => Some(Item::Untouched(dir)),
        (Ok(items), _) if items.is_empty() => None,
        // Like git, pass over an untracked directory that cannot be opened.
        (Err(error), None) if error.kind() == io::ErrorKind::PermissionDenied => None,
        _ => Some(Item::Dir(Arc::new(walked))),
    }
}
