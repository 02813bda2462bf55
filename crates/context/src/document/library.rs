//! Keeps one [`Document`] for each distinct content, across snapshots and worktrees.

use crate::prelude::*;
use crate::snapshot::Content;

type Shelf<K> = Mutex<FxHashMap<K, Arc<OnceLock<Arc<Document>>>>>;

#[derive(Default)]
pub struct Library {
    by_id: Shelf<ObjectId>,
    by_text: Shelf<Arc<str>>,
}

impl Library {
    /// The document with this blob id. `read` runs unless it is known. What cannot be read is blank.
    pub fn get(&self, id: Option<ObjectId>, read: impl FnOnce() -> Option<Content>) -> Arc<Document> {
        let parse = || match read() {
            Some(Content::Bytes(bytes)) => {
                let text: Arc<str> = decode(&bytes).into();
                let parse = || Arc::new(Document::parse(text.clone()));
                if id.is_some() { parse() } else { shelved(&self.by_text, text.clone(), parse) }
            }
            Some(Content::TooLarge) => Arc::new(Document::too_large()),
            None => Arc::new(Document::plain("".into())),
        };
        match id {
            Some(id) => shelved(&self.by_id, id, parse),
            None => parse(),
        }
    }

    /// The same, if it has been read.
    pub fn known(&self, id: &ObjectId) -> Option<Arc<Document>> {
        lock(&self.by_id).get(id)?.get().cloned()
    }
}

fn shelved<K: std::hash::Hash + Eq>(
    shelf: &Shelf<K>,
    key: K,
    parse: impl FnOnce() -> Arc<Document>,
) -> Arc<Document> {
    let slot = lock(shelf).entry(key).or_default().clone();
    slot.get_or_init(parse).clone()
}
