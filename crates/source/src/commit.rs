//! A directory of a commit, read from its tree.

use gix::objs::{TreeRefIter, tree::EntryKind};

use crate::objects::{Objects, padded};
use crate::prelude::*;

#[derive(Clone)]
pub(crate) struct TreeDir {
    pub objects: Arc<Objects>,
    pub id: ObjectId,
}

impl Source for TreeDir {
    fn list(&self, listing: &mut Entries) -> Result<(), String> {
        self.objects.tree(self.id, |bytes| {
            listing.reserve(bytes.len() / 36, bytes.len() / 2);
            for entry in TreeRefIter::from_bytes(bytes, self.objects.hash) {
                let entry = entry.map_err(|_| "its tree is corrupt")?;
                let (name, id) = (lossy(entry.filename), padded(entry.oid));
                if matches!(&*name, "" | "." | "..") || entry.filename.contains(&b'/') {
                    return Err(format!("its tree has an entry named `{name}`, which git forbids"));
                }
                match entry.mode.kind() {
                    EntryKind::Tree => {
                        listing.push_dir(&name, Some(id), Box::new(Self { id, ..self.clone() }))
                    }
                    EntryKind::Blob | EntryKind::BlobExecutable => listing.push(&name, Node::File(Some(id))),
                    EntryKind::Link => listing.push(&name, Node::Link(Some(id))),
                    EntryKind::Commit => listing.push(&name, Node::Submodule),
                }
            }
            Ok(())
        })
    }

    fn read(&self, _: &str, id: Option<ObjectId>) -> Result<Content, String> {
        self.objects.blob(id.ok_or("it has no blob")?)
    }

    fn id_of(&self, bytes: &[u8]) -> Option<ObjectId> {
        self.objects.id_of(bytes)
    }

    fn is_at_hand(&self, id: ObjectId) -> bool {
        self.objects.is_at_hand(id)
    }

    fn prefetch(&self, ids: &mut dyn Iterator<Item = ObjectId>) -> Result<(), String> {
        self.objects.fetch_missing(ids)
    }
}
