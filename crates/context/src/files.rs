//! The file system as the loader asks about it, and the team view's answer: a snapshot and nothing else.

use std::sync::{Arc, Mutex, PoisonError};

use crate::{
    AbsPath, Snapshot, View, limits,
    snapshot::{Content, Node, ObjectId},
};

/// Why the team view does not open a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Uncounted {
    Outside,
    Submodule,
    /// Git stores what a filter program makes of it, such as an LFS pointer.
    Filtered,
}

/// Where a path leads once links are followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolved {
    File(AbsPath, Option<ObjectId>),
    Dir(AbsPath),
    Missing,
    /// A link that dangles or loops.
    BrokenLink,
    /// A pipe, socket or device.
    Special,
    Uncounted(Uncounted),
}

pub trait Files: Send + Sync {
    fn resolve(&self, path: &AbsPath) -> Resolved;
    /// Whether a [`Resolved::BrokenLink`] goes round in a circle, as against dangling.
    fn loops(&self, link: &AbsPath) -> bool;
    /// The sorted names in a directory that [`Files::resolve`] gave.
    fn names(&self, dir: &AbsPath) -> Vec<String>;
    /// The bytes of a file that [`Files::resolve`] gave.
    fn read(&self, file: &AbsPath) -> Option<Content>;
    /// The client's own state file, which grows past the size of any instruction file.
    fn read_state(&self, _path: &AbsPath) -> Option<Vec<u8>> {
        None
    }
}

/// A snapshot as if it were checked out at the view's root, on a machine with no other files.
pub(crate) struct Mounted<'a> {
    snapshot: &'a Snapshot,
    view: &'a View,
    /// The paths on which an answer has depended. A change to any other leaves all answers as they are.
    pub probed: Mutex<Vec<String>>,
}

impl<'a> Mounted<'a> {
    pub fn new(snapshot: &'a Snapshot, view: &'a View) -> Self {
        Self { snapshot, view, probed: Mutex::default() }
    }

    fn probe(&self, path: String) {
        // A change to a notable path is noticed by its name.
        if !crate::snapshot::is_notable(path.as_bytes()) {
            self.probed.lock().unwrap_or_else(PoisonError::into_inner).push(path);
        }
    }

    fn managed(&self, path: &str) -> Option<&Arc<dyn Files>> {
        self.view.disk.as_ref().filter(|_| self.view.managed.as_ref().is_some_and(|dir| dir.contains(path)))
    }

    fn walk(&self, path: &str, hops: &mut usize) -> Resolved {
        let mut dirs = vec![self.snapshot.root()];
        let mut rest = std::borrow::Cow::Borrowed(path);
        let (mut at, mut ends_in_link) = (0, false);
        while at < rest.len() {
            let name = rest[at..].split('/').next().unwrap_or_default();
            at += name.len() + 1;
            let dir = dirs[dirs.len() - 1];
            let absent = if ends_in_link { Resolved::BrokenLink } else { Resolved::Missing };
            match name {
                "" | "." => continue,
                ".." if dirs.len() == 1 => return Resolved::Uncounted(Uncounted::Outside),
                ".." => {
                    self.probe(dir.path.to_string());
                    dirs.pop();
                    continue;
                }
                _ => {}
            }
            let node = self.snapshot.list(dir).get(name);
            if let Some(Node::Dir(below)) = node {
                dirs.push(below);
                continue;
            }
            let here = dir.path_of(name);
            self.probe(here.clone());
            match node {
                Some(Node::File(id)) if at > rest.len() => {
                    return Resolved::File(self.view.root.join(&here), *id);
                }
                Some(Node::Submodule) => return Resolved::Uncounted(Uncounted::Submodule),
                Some(Node::Link(_)) => {
                    *hops += 1;
                    let target = self.snapshot.text(&here).filter(|_| *hops <= limits::LINK_HOPS);
                    let Some(target) = target.filter(|target| !target.is_empty()) else {
                        return Resolved::BrokenLink;
                    };
                    if target.starts_with('/') {
                        return Resolved::Uncounted(Uncounted::Outside);
                    }
                    ends_in_link |= at > rest.len();
                    rest = rest.get(at..).map_or(target.clone(), |after| format!("{target}/{after}")).into();
                    at = 0;
                }
                _ => return absent,
            }
        }
        let dir = &dirs[dirs.len() - 1].path;
        self.probe(dir.to_string());
        Resolved::Dir(self.view.root.join(dir))
    }
}

impl Files for Mounted<'_> {
    fn resolve(&self, path: &AbsPath) -> Resolved {
        match (self.managed(path), self.view.root.relative(path)) {
            (Some(disk), _) => disk.resolve(path),
            (None, Some(path)) => self.walk(path, &mut 0),
            (None, None) => Resolved::Uncounted(Uncounted::Outside),
        }
    }

    fn loops(&self, link: &AbsPath) -> bool {
        let mut hops = 0;
        self.view.root.relative(link).map(|path| self.walk(path, &mut hops));
        hops > limits::LINK_HOPS
    }

    fn names(&self, dir: &AbsPath) -> Vec<String> {
        if let Some(disk) = self.managed(dir) {
            return disk.names(dir);
        }
        let Some(dir) = self.view.root.relative(dir).and_then(|path| self.snapshot.dir(path)) else {
            return Vec::new();
        };
        self.probed.lock().unwrap_or_else(PoisonError::into_inner).push(format!("{}/", dir.path));
        self.snapshot.list(dir).iter().map(|(name, _)| name.into()).collect()
    }

    fn read(&self, file: &AbsPath) -> Option<Content> {
        match (self.managed(file), self.view.root.relative(file)) {
            (None, Some(path)) => self.snapshot.read(path),
            // Only a link in the managed directory resolves to a file outside both.
            _ => self.view.disk.as_ref()?.read(file),
        }
    }
}
