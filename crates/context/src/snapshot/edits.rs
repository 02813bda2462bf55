//! A snapshot with some paths written or deleted, to see what a change would do before making it.
//!
//! Only the directories on the way to an edit are made anew. All others are shared with the original.

use std::collections::BTreeMap;

use super::{Content, Delta, Dir, Entries, Node, Source, child_path};
use crate::prelude::*;

/// What becomes of one path. The directories above it are made as needed.
#[derive(Clone)]
pub enum Edit {
    /// Creates or replaces a file.
    Write(Arc<[u8]>),
    /// Deletes a file, or a directory with all that is in it. As in git, a directory goes with its last file.
    Delete,
    /// Makes sure that there is a directory, even an empty one.
    MakeDir,
    /// Takes the file, link or submodule that another snapshot has at this path.
    CopyFrom(Snapshot),
}

/// Edits by their paths from the root.
pub type Edits = BTreeMap<String, Edit>;

/// The source of a directory that has been made anew. Its entries are filled in from the start.
#[derive(Default)]
struct EditedDir {
    path: String,
    original: Option<Arc<Dir>>,
    files: BTreeMap<String, Edit>,
}

impl Snapshot {
    /// What a first commit is compared with.
    pub fn empty(faults: Faults) -> Self {
        Self::new(Box::new(EditedDir::default()), None, faults)
    }

    /// This snapshot after `edits`, and the paths in which that differs from it.
    pub fn edited(&self, edits: &Edits) -> (Self, Delta) {
        let all: Vec<_> = edits.iter().map(|(path, edit)| (path.as_str(), edit)).collect();
        let root = self.edit_dir("", Some(&self.root), &all);
        let edited = Self { root, spotted: Arc::default(), ..self.clone() };
        // A file without an id counts as changed in any comparison, though here it is known not to be.
        let mut delta = edited.since(self);
        delta.0.retain(|changed| {
            changed.before != changed.after
                || path::upwards(&changed.path).any(|path| edits.contains_key(path))
        });
        (edited, delta)
    }

    /// `edits` have their paths from the directory at `path`.
    fn edit_dir(&self, path: &str, original: Option<&Arc<Dir>>, edits: &[(&str, &Edit)]) -> Arc<Dir> {
        let known = original.into_iter().flat_map(|dir| self.list(dir).iter());
        let mut nodes: BTreeMap<&str, Node> = known.map(|(name, node)| (name, node.clone())).collect();
        let (mut files, mut below) = (BTreeMap::new(), BTreeMap::<&str, Vec<_>>::new());
        for &(name, edit) in edits {
            let node = match (name.split_once('/'), edit) {
                (Some((dir, rest)), _) => {
                    below.entry(dir).or_default().push((rest, edit));
                    continue;
                }
                (_, Edit::MakeDir) => {
                    below.entry(name).or_default();
                    continue;
                }
                (_, Edit::Write(bytes)) => Some(Node::File(self.origin.source.id_of(bytes))),
                (_, Edit::CopyFrom(other)) => other.node(&child_path(path, name)).cloned(),
                (_, Edit::Delete) => None,
            };
            files.insert(name.to_owned(), edit.clone());
            nodes.remove(name);
            nodes.extend(node.map(|node| (name, node)));
        }
        for (name, inner) in below {
            let dir = self.edit_dir(&child_path(path, name), nodes.get(name).and_then(Node::as_dir), &inner);
            let is_wanted = edits.iter().any(|&(own, edit)| matches!(edit, Edit::MakeDir) && own == name);
            if is_wanted || !self.list(&dir).entries.is_empty() {
                nodes.insert(name, Node::Dir(dir));
            } else if nodes.get(name).is_some_and(|node| node.as_dir().is_some()) {
                nodes.remove(name);
            }
        }
        let mut entries = Entries { path: path.into(), ..Entries::default() };
        nodes.into_iter().for_each(|(name, node)| entries.push(name, node));
        let source = Box::new(EditedDir { path: path.into(), original: original.cloned(), files });
        Arc::new(Dir { listing: OnceLock::from(entries), ..Dir::new(path, None, source) })
    }
}

impl Source for EditedDir {
    fn list(&self, _: &mut Entries) -> Result<(), String> {
        Ok(())
    }

    fn read(&self, name: &str, id: Option<ObjectId>) -> Result<Content, String> {
        match (self.files.get(name), &self.original) {
            (Some(Edit::Write(bytes)), _) if bytes.len() as u64 > limits::FILE_BYTES => Ok(Content::TooLarge),
            (Some(Edit::Write(bytes)), _) => Ok(Content::Bytes(bytes.to_vec())),
            (Some(Edit::CopyFrom(other)), _) => {
                other.read(&child_path(&self.path, name)).ok_or("no such file".into())
            }
            (_, Some(original)) => original.source.read(name, id),
            (_, None) => Err("no such file".into()),
        }
    }

    fn is_tracked(&self, name: &str) -> bool {
        self.original.as_ref().is_none_or(|original| original.source.is_tracked(name))
    }
}
