//! Answers "does any other file have this key?" without a pass over all files for each commit.

use std::sync::{Arc, Mutex, PoisonError};

use ctxgate_context::{Document, File, FileId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::side::Side;

type Documents = Arc<[Arc<Document>]>;

/// The keys of the files of all worlds that have been known_keys. It forgets nothing, so it can say that a key
/// is shared when it no longer is, and never the reverse.
#[derive(Default)]
pub struct KeyIndex(Mutex<Keys>);

#[derive(Default)]
pub struct Keys {
    /// The world that was indexed last, by its files' paths and its documents.
    last: Option<(Arc<[File]>, Documents)>,
    /// For each key its variant, or `None` if it has had several.
    keys: FxHashMap<u64, Option<u64>>,
}

impl Keys {
    pub fn has(&self, key: u64) -> bool {
        self.keys.contains_key(&key)
    }

    pub fn has_variants(&self, key: u64) -> bool {
        self.keys.get(&key) == Some(&None)
    }
}

impl KeyIndex {
    /// Indexes what is new in `side`, and then asks. `keys` gives a file's keys, each with a variant. Not for
    /// use inside a parallel loop, since it runs one of its own under a lock.
    pub fn ask<T>(
        &self,
        side: &Side,
        keys: impl Fn(FileId) -> Vec<(u64, u64)> + Sync,
        question: impl FnOnce(&Keys) -> T,
    ) -> T {
        let mut known_keys = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (layout, documents) = (side.world.layout(), side.world.documents());
        let new: Vec<FileId> =
            match known_keys.last.as_ref().filter(|(files, _)| Arc::ptr_eq(files, layout.files())) {
                Some((_, known)) if Arc::ptr_eq(known, documents) => Vec::new(),
                Some((_, known)) => layout
                    .file_ids()
                    .filter(|id| !Arc::ptr_eq(&known[id.index()], &documents[id.index()]))
                    .collect(),
                None => layout.file_ids().collect(),
            };
        let found: Vec<_> = new.into_par_iter().with_min_len(16).map(&keys).collect();
        for (key, variant) in found.into_iter().flatten() {
            known_keys
                .keys
                .entry(key)
                .and_modify(|known| *known = known.filter(|&known| known == variant))
                .or_insert(Some(variant));
        }
        known_keys.last = Some((layout.files().clone(), documents.clone()));
        question(&known_keys)
    }
}

pub fn hash(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, value)
}
