//! A snapshot with some files replaced or added, to see what an edit would do before making it.

use std::{collections::BTreeMap, sync::Arc};

use super::{Content, Entries, Node, ObjectId, Snapshot, Source, child_path};
use crate::path;

#[derive(Clone)]
struct Overlay {
    base: Snapshot,
    dir: String,
    files: Arc<BTreeMap<String, String>>,
}

impl Snapshot {
    /// `files` maps paths in existing directories to their texts.
    pub fn with_files(&self, files: BTreeMap<String, String>) -> Self {
        let root = Overlay { base: self.clone(), dir: String::new(), files: Arc::new(files) };
        Self::new(Box::new(root), None, self.faults.clone())
    }
}

impl Source for Overlay {
    fn list(&self, listing: &mut Entries) -> Result<(), String> {
        let dir = self.base.dir(&self.dir).ok_or("no such directory")?;
        for (name, node) in self.base.list(dir).iter() {
            let path = dir.path_of(name);
            if self.files.keys().any(|file| path::ancestors(file).any(|above| above == path)) {
                listing.push_dir(name, None, Box::new(Self { dir: path, ..self.clone() }));
            } else if !self.files.contains_key(&path) {
                listing.push(name, node.clone());
            }
        }
        for file in self.files.keys().filter(|file| path::parent(file) == self.dir) {
            listing.push(path::file_name(file), Node::File(None));
        }
        Ok(())
    }

    fn read(&self, name: &str, _: Option<ObjectId>) -> Result<Content, String> {
        let path = child_path(&self.dir, name);
        let replaced = self.files.get(&path).map(|text| Content::Bytes(text.clone().into_bytes()));
        replaced.or_else(|| self.base.read(&path)).ok_or_else(|| "no such file".into())
    }

    fn is_tracked(&self, name: &str) -> bool {
        self.base.is_tracked(&child_path(&self.dir, name))
    }
}
