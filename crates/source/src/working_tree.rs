//! A working tree as a snapshot.

use std::ffi::OsString;

use crate::{
    checkout::{Checkout, Purpose, Settings},
    index::IndexDir,
    os_path,
    prelude::*,
    walk::{Item, OnDisk, Walked, walk},
};

pub(crate) fn snapshot(
    root: &AbsPath,
    settings: Settings,
    purpose: Purpose,
    index: Option<&IndexDir>,
    faults: &Faults,
) -> Snapshot {
    let checkout = Checkout::new(os_path(root), settings, purpose, index.map(|dir| dir.index.clone()));
    let (root, ignored) = walk(&checkout, index);
    let id = index.filter(|_| root.is_untouched).and_then(IndexDir::id);
    let root = DiskDir { checkout: Arc::new(checkout), walked: Arc::new(root) };
    Snapshot::new(Box::new(root), id, faults.clone()).with_ignored_instructions(ignored)
}

struct DiskDir {
    checkout: Arc<Checkout>,
    walked: Arc<Walked>,
}

impl DiskDir {
    fn on_disk(&self, name: &str) -> Option<(&OsString, &OnDisk)> {
        match self.walked.items.iter().flatten().find(|(own, _)| lossy(own.as_encoded_bytes()) == name)? {
            (name, Item::OnDisk(file)) => Some((name, file)),
            _ => None,
        }
    }
}

impl Source for DiskDir {
    fn list(&self, listing: &mut Entries) -> Result<(), String> {
        let items = self.walked.items.as_ref().map_err(ToString::to_string)?;
        listing.reserve(items.len(), items.len() * 16);
        for (name, item) in items {
            let name = lossy(name.as_encoded_bytes());
            match item {
                Item::OnDisk(file) if file.is_link => listing.push(&name, Node::Link(file.id)),
                Item::OnDisk(file) => listing.push(&name, Node::File(file.id)),
                Item::Unread(node) => listing.push(&name, node.clone()),
                Item::Dir(walked) => {
                    let dir = Self { checkout: self.checkout.clone(), walked: walked.clone() };
                    listing.push_dir(&name, None, Box::new(dir));
                }
                Item::Untouched(dir) => listing.push_dir(&name, dir.id(), Box::new(dir.clone())),
                Item::Sparse(tree) => listing.push_dir(&name, Some(tree.id), Box::new(tree.clone())),
            }
        }
        Ok(())
    }

    fn read(&self, name: &str, id: Option<ObjectId>) -> Result<Content, String> {
        let checkout = &self.checkout;
        if let Some((id, objects)) = id.filter(|id| !checkout.is_only_on_disk(id)).zip(checkout.objects()) {
            return objects.blob(id);
        }
        let (name, file) = self.on_disk(name).ok_or("no such file")?;
        let content = checkout.read(&self.walked.path.join(name), file.is_link, file.staged);
        let content = content.map_err(|error| error.to_string())?;
        // Texts are remembered by their ids, so one must never be given under another's.
        if id.is_some() && checkout.hash(&content) != id {
            return Err("it changed while ctxgate ran".into());
        }
        Ok(content)
    }

    fn is_tracked(&self, name: &str) -> bool {
        self.on_disk(name).is_none_or(|(_, file)| file.staged.is_some())
    }

    fn id_of(&self, bytes: &[u8]) -> Option<ObjectId> {
        self.checkout.objects()?.id_of(bytes)
    }

    fn is_at_hand(&self, id: ObjectId) -> bool {
        self.checkout.objects().is_none_or(|objects| objects.is_at_hand(id))
            || self.checkout.is_only_on_disk(&id)
    }

    fn prefetch(&self, ids: &mut dyn Iterator<Item = ObjectId>) -> Result<(), String> {
        let mut stored = ids.filter(|id| !self.checkout.is_only_on_disk(id));
        self.checkout.objects().map_or(Ok(()), |objects| objects.fetch_missing(&mut stored))
    }
}
