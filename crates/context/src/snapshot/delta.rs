//! The paths in which two snapshots differ.

use std::cmp::Ordering;

use super::{Dir, Entries, Kind, Node, compare_names};
use crate::prelude::*;

/// A file, link, submodule or directory that came, went or changed.
#[derive(Clone, Debug)]
pub struct Changed {
    pub path: String,
    pub before: Option<(Kind, Option<ObjectId>)>,
    pub after: Option<(Kind, Option<ObjectId>)>,
}

impl Changed {
    /// Whether only a file's bytes changed.
    pub fn is_edit(&self) -> bool {
        matches!((self.before, self.after), (Some((Kind::File, _)), Some((Kind::File, _))))
    }

    pub fn involves_dir(&self) -> bool {
        [self.before, self.after].iter().flatten().any(|(kind, _)| *kind == Kind::Dir)
    }

    pub fn is_dir(&self) -> bool {
        [self.before, self.after].iter().flatten().all(|(kind, _)| *kind == Kind::Dir)
    }
}

#[derive(Default)]
pub struct Delta(pub Vec<Changed>);

impl Delta {
    pub fn reversed(self) -> Self {
        let reverse = |changed: Changed| Changed { before: changed.after, after: changed.before, ..changed };
        Self(self.0.into_iter().map(reverse).collect())
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Changed> {
        self.0.iter()
    }

    /// The paths that came, went or changed their kind.
    pub fn comings_and_goings(&self) -> impl Iterator<Item = &Changed> {
        self.iter().filter(|changed| !changed.is_edit())
    }

    pub fn touches_name(&self, wanted: impl Fn(&str) -> bool) -> bool {
        self.iter().any(|changed| wanted(path::file_name(&changed.path)))
    }
}

impl Snapshot {
    /// What changed since `older`. A directory that has not been listed yet takes over the subdirectories
    /// that it has in common with `older`, so that what is known about them is known about both.
    pub fn since(&self, older: &Snapshot) -> Delta {
        let mut delta = Delta::default();
        self.diff(older, Some(&older.root), Some(&self.root), &mut delta.0);
        delta
    }

    fn diff(
        &self,
        older: &Snapshot,
        before: Option<&Arc<Dir>>,
        after: Option<&Arc<Dir>>,
        out: &mut Vec<Changed>,
    ) {
        static EMPTY: LazyLock<Entries> = LazyLock::new(Entries::default);
        let Some(dir) = after.or(before).filter(|_| self.faults.is_clear()) else { return };
        let old = before.map_or(&*EMPTY, |dir| older.list(dir));
        let new = after.map_or(&*EMPTY, |dir| self.list_beside(dir, old));
        let (mut old, mut new) = (old.iter().peekable(), new.iter().peekable());
        loop {
            let order = match (old.peek(), new.peek()) {
                (Some(before), Some(after)) => compare_names(before.0.as_bytes(), after.0.as_bytes()),
                (Some(_), None) => Ordering::Less,
                (None, _) => Ordering::Greater,
            };
            let (before, after) = (old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge()));
            let Some((name, _)) = before.or(after) else { return };
            let (before, after) = (before.map(|entry| entry.1), after.map(|entry| entry.1));
            if before.zip(after).is_some_and(|(before, after)| is_same(before, after)) {
                continue;
            }
            let dirs = [before, after].map(|node| node.and_then(Node::as_dir));
            if dirs.iter().any(Option::is_none) {
                let [before, after] = [before, after].map(|node| node.map(|node| (node.kind(), node.id())));
                out.push(Changed { path: dir.path_of(name), before, after });
            }
            self.diff(older, dirs[0], dirs[1], out);
        }
    }

    fn list_beside<'a>(&self, dir: &'a Dir, old: &Entries) -> &'a Entries {
        dir.listing.get_or_init(|| {
            let mut listing = self.list_afresh(dir);
            for (start, end, node) in &mut listing.entries {
                if node.kind() == Kind::Dir
                    && let Some(known) = old.get(&listing.names[*start as usize..*end as usize])
                    && is_same(known, node)
                {
                    *node = known.clone();
                }
            }
            listing
        })
    }
}

fn is_same(a: &Node, b: &Node) -> bool {
    a.as_dir().zip(b.as_dir()).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
        || a.kind() == b.kind() && a.id() == b.id() && (a.id().is_some() || a.kind() == Kind::Submodule)
}
