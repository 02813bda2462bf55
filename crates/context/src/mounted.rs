//! The files that one view sees: the disk in the personal view, and a snapshot in the team view.

use crate::{
    Files,
    prelude::*,
    snapshot::{Content, Node, is_notable},
};

/// The paths of a snapshot on which some answers have depended, besides the notable ones. A change to any other
/// leaves those answers as they are. A listed directory ends with `/`.
pub(crate) struct Probed(FxHashSet<String>);

impl Probed {
    pub fn contains(&self, path: &str) -> bool {
        self.0.contains(path)
    }

    /// Whether an answer could change because `path` comes or goes.
    pub fn would_notice(&self, path: &str) -> bool {
        self.contains(path) || self.contains(&format!("{}/", path::parent(path)))
    }
}

/// In the team view, a snapshot as if it were checked out at the view's root, on a machine with no other files.
pub(crate) struct Mounted<'a> {
    pub snapshot: &'a Snapshot,
    pub view: &'a View,
    probed: Mutex<Vec<String>>,
}

impl<'a> Mounted<'a> {
    pub fn new(snapshot: &'a Snapshot, view: &'a View) -> Self {
        Self { snapshot, view, probed: Mutex::default() }
    }

    pub fn take_probed(&self) -> Probed {
        Probed(lock(&self.probed).drain(..).collect())
    }

    fn probe(&self, path: &str) {
        // A change to a notable path is noticed by its name.
        if !is_notable(path.as_bytes()) {
            lock(&self.probed).push(path.into());
        }
    }

    /// The disk, if it answers for `path`.
    fn disk(&self, path: &str) -> Option<&Arc<dyn Files>> {
        let View { disk, person, managed, .. } = self.view;
        disk.as_ref().filter(|_| person.is_some() || managed.as_ref().is_some_and(|dir| dir.contains(path)))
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
                    self.probe(&dir.path);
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
            self.probe(&here);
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
        self.probe(dir);
        Resolved::Dir(self.view.root.join(dir))
    }

    pub fn resolve(&self, path: &AbsPath) -> Resolved {
        match (self.disk(path), self.view.root.relative(path)) {
            (Some(disk), _) => disk.resolve(path),
            (None, Some(inside)) => {
                let known = match self.snapshot.glance(inside) {
                    Some(Some(Node::File(id))) => Resolved::File(path.clone(), *id),
                    Some(None) => Resolved::Missing,
                    _ => return self.walk(inside, &mut 0),
                };
                self.probe(inside);
                known
            }
            (None, None) => Resolved::Uncounted(Uncounted::Outside),
        }
    }

    pub fn loops(&self, link: &AbsPath) -> bool {
        if let Some(disk) = self.disk(link).filter(|_| self.view.person.is_some()) {
            return disk.loops(link);
        }
        let mut hops = 0;
        self.view.root.relative(link).map(|path| self.walk(path, &mut hops));
        hops > limits::LINK_HOPS
    }

    pub fn names(&self, dir: &AbsPath) -> Vec<String> {
        if let Some(disk) = self.disk(dir) {
            return disk.names(dir);
        }
        let Some(dir) = self.view.root.relative(dir).and_then(|path| self.snapshot.dir(path)) else {
            return Vec::new();
        };
        lock(&self.probed).push(format!("{}/", dir.path));
        self.snapshot.list(dir).iter().map(|(name, _)| name.into()).collect()
    }

    pub fn read(&self, file: &AbsPath) -> Option<Content> {
        match (self.disk(file), self.view.root.relative(file)) {
            (None, Some(path)) => self.snapshot.read(path),
            // Only a link in the managed directory resolves to a file outside both.
            _ => self.view.disk.as_ref()?.read(file),
        }
    }

    /// The bytes of a file that may have no more than `limit`. A fault names it as `shown`.
    pub fn read_within(&self, file: &AbsPath, limit: usize, shown: &AbsPath) -> Option<Vec<u8>> {
        let bytes = self.read(file)?.into_bytes().filter(|bytes| bytes.len() <= limit);
        if bytes.is_none() {
            self.snapshot.faults().past_limit(limit, &format!("bytes in {}", self.view.show(shown)));
        }
        bytes
    }
}

impl View {
    /// Where a path leads once links are followed: on disk in the personal view, else in the snapshot.
    pub fn resolve(&self, snapshot: &Snapshot, path: &AbsPath) -> Resolved {
        Mounted::new(snapshot, self).resolve(path)
    }
}
