//! The working tree: tracked files that are there, and untracked ones that git does not ignore.

use std::{
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use ctxgate_context::{
    limits,
    snapshot::{Content, Entries, Node, ObjectId, Source, is_notable},
};
use gix::index::entry::{Flags, Mode};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    commit::TreeDir,
    disk,
    excludes::Excludes,
    index::{self, Child, IndexDir},
    objects::{Objects, padded},
};

#[derive(Clone, Default)]
pub(crate) struct Checkout {
    pub objects: Option<Arc<Objects>>,
    /// The user's excludes, then the repository's.
    pub exclude_files: [Option<PathBuf>; 2],
    /// `core.symlinks=false`: a link is checked out as a file that holds its target.
    pub links_are_files: bool,
    pub converts_line_ends: bool,
    /// Whether ignored instruction and settings files belong to the snapshot.
    pub is_personal: bool,
}

enum Item {
    /// With the index's blob, if it is tracked.
    File(Option<ObjectId>),
    Link {
        is_tracked: bool,
    },
    /// Outside a sparse checkout, and so read from git's objects.
    Absent(Node),
    Dir(DiskDir),
    Sparse(TreeDir),
    Repository,
}

/// The whole tree is walked at once, because a directory exists for git only if something in it does.
#[derive(Clone)]
pub(crate) struct DiskDir(Arc<Walked>);

struct Walked {
    checkout: Arc<Checkout>,
    path: PathBuf,
    items: io::Result<Vec<(OsString, Item)>>,
}

impl Checkout {
    pub fn walk(self, root: &Path, index: Option<&IndexDir>) -> DiskDir {
        let user = Excludes::new(None, String::new(), self.exclude_files[0].clone());
        let repository = Excludes::new(Some(&user), String::new(), self.exclude_files[1].clone());
        let checkout = Arc::new(self);
        let items = items(&checkout, root, String::new(), index, &repository);
        DiskDir(Arc::new(Walked { checkout, path: root.into(), items }))
    }
}

fn entries(path: &Path) -> io::Result<Vec<(OsString, fs::FileType)>> {
    match fs::read_dir(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        listed => {
            listed?.map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?)))).collect()
        }
    }
}

fn items(
    checkout: &Arc<Checkout>,
    path: &Path,
    prefix: String,
    index: Option<&IndexDir>,
    outer: &Excludes,
) -> io::Result<Vec<(OsString, Item)>> {
    if prefix.matches('/').count() > limits::DEPTH {
        return Err(io::Error::other(format!("it is more than {} directories deep", limits::DEPTH)));
    }
    let on_disk = entries(path)?;
    let has_rules = on_disk.iter().any(|(name, kind)| name == ".gitignore" && kind.is_file());
    let excludes = Excludes::new(Some(outer), prefix.clone(), has_rules.then(|| path.join(".gitignore")));
    let mut tracked: FxHashMap<&[u8], Child> = index.into_iter().flat_map(IndexDir::children).collect();
    let (mut items, mut dirs) = (Vec::with_capacity(on_disk.len()), Vec::new());
    for (name, kind) in on_disk.into_iter().filter(|(name, _)| name != ".git") {
        let is_left_out = || {
            let text = name.to_string_lossy();
            let inside = if kind.is_dir() && text != ".claude" { "/x" } else { "" };
            let is_personal =
                || checkout.is_personal && is_notable([&prefix, &*text, inside].concat().as_bytes());
            excludes.ignores(&text, kind.is_dir()) && !is_personal()
        };
        let item = match tracked.remove(name.as_encoded_bytes()) {
            Some(Child::Sparse(tree)) => Item::Sparse(tree),
            Some(Child::Entry(entry)) if entry.mode == Mode::COMMIT => Item::Repository,
            Some(Child::Dir(dir)) if kind.is_dir() => {
                dirs.push((name, Some(dir)));
                continue;
            }
            Some(Child::Entry(entry))
                if kind.is_symlink()
                    || kind.is_file() && checkout.links_are_files && entry.mode == Mode::SYMLINK =>
            {
                Item::Link { is_tracked: true }
            }
            Some(Child::Entry(entry)) if kind.is_file() => Item::File(Some(padded(&entry.id))),
            _ if is_left_out() => continue,
            _ if kind.is_file() => Item::File(None),
            _ if kind.is_symlink() => Item::Link { is_tracked: false },
            _ if kind.is_dir() && path.join(&name).join(".git").exists() => Item::Repository,
            _ => {
                dirs.extend(kind.is_dir().then_some((name, None)));
                continue;
            }
        };
        items.push((name, item));
    }
    for (name, child) in tracked {
        let name = gix::bstr::ByteSlice::to_os_str_lossy(name).into_owned();
        match child {
            Child::Entry(entry)
                if entry.flags.contains(Flags::SKIP_WORKTREE) || entry.mode == Mode::COMMIT =>
            {
                items.push((name, Item::Absent(index::node(entry))));
            }
            Child::Entry(_) => {}
            Child::Sparse(tree) => items.push((name, Item::Sparse(tree))),
            Child::Dir(dir) => dirs.push((name, Some(dir))),
        }
    }
    let below = dirs.into_par_iter().filter_map(|(name, index)| {
        let path = path.join(&name);
        let items = self::items(
            checkout,
            &path,
            format!("{prefix}{}/", name.to_string_lossy()),
            index.as_ref(),
            &excludes,
        );
        // Like git, pass over an untracked directory that cannot be opened.
        let exists = match &items {
            Ok(items) => !items.is_empty(),
            Err(error) => index.is_some() || error.kind() != io::ErrorKind::PermissionDenied,
        };
        exists
            .then(|| (name, Item::Dir(DiskDir(Arc::new(Walked { checkout: checkout.clone(), path, items })))))
    });
    items.par_extend(below);
    Ok(items)
}

impl DiskDir {
    fn item(&self, name: &str) -> Option<&(OsString, Item)> {
        self.0.items.iter().flatten().find(|(own, _)| own.to_string_lossy() == name)
    }

    /// Whether `git add` would turn this file's CRLF into LF, judged by the blob that it made last time.
    fn is_converted(&self, staged: Option<ObjectId>) -> bool {
        let Checkout { objects, converts_line_ends, .. } = &*self.0.checkout;
        match staged.zip(objects.as_ref()).and_then(|(id, objects)| objects.blob(id).ok()) {
            Some(Content::Bytes(bytes)) if bytes.contains(&b'\n') => !has_crlf(&bytes),
            _ => *converts_line_ends,
        }
    }
}

fn has_crlf(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"\r\n").is_some()
}

impl Source for DiskDir {
    fn list(&self, listing: &mut Entries) -> Result<(), String> {
        for (name, item) in self.0.items.as_ref().map_err(ToString::to_string)? {
            let name = name.to_string_lossy();
            match item {
                Item::File(_) => listing.push(&name, Node::File(None)),
                Item::Link { .. } => listing.push(&name, Node::Link(None)),
                Item::Absent(node) => listing.push(&name, node.clone()),
                Item::Dir(dir) => listing.push_dir(&name, None, Box::new(dir.clone())),
                Item::Sparse(tree) => listing.push_dir(&name, Some(tree.id), Box::new(tree.clone())),
                Item::Repository => listing.push(&name, Node::Submodule),
            }
        }
        Ok(())
    }

    fn read(&self, name: &str, id: Option<ObjectId>) -> Result<Content, String> {
        if let Some((id, objects)) = id.zip(self.0.checkout.objects.as_ref()) {
            return objects.blob(id);
        }
        let (name, item) = self.item(name).ok_or("no such file")?;
        let path = self.0.path.join(name);
        if matches!(item, Item::Link { .. })
            && let Ok(target) = fs::read_link(&path)
        {
            return Ok(Content::Bytes(disk::with_slashes(&target).into_bytes()));
        }
        Ok(match (disk::read(&path).map_err(|error| error.to_string())?, item) {
            // The team view has to agree with CI, which sees the file as it is committed.
            (Content::Bytes(bytes), Item::File(staged)) if has_crlf(&bytes) && self.is_converted(*staged) => {
                Content::Bytes(gix::bstr::ByteSlice::replace(&bytes[..], "\r\n", "\n"))
            }
            (content, _) => content,
        })
    }

    fn is_tracked(&self, name: &str) -> bool {
        !matches!(self.item(name), Some((_, Item::File(None) | Item::Link { is_tracked: false })))
    }

    fn prefetch(&self, ids: &mut dyn Iterator<Item = ObjectId>) -> Result<(), String> {
        self.0.checkout.objects.as_ref().map_or(Ok(()), |objects| objects.fetch_missing(ids))
    }
}
