//! Reads many small blobs at once, in the order in which their packs store them.
//!
//! Git stores similar files as chains of up to 50 deltas. Read by path, each file unpacks its whole chain.
//! Read in the pack's order, each finds the file that it builds on in the cache.

use std::{
    fs,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use gix::{
    ObjectId,
    objs::{Find, Kind},
    odb::pack,
};
use rayon::prelude::*;

/// Fewer than this are not worth opening the packs for.
const MIN_BLOBS: usize = 64;
/// A blob past either limit is left to be read when it is needed.
const BLOB_BYTES: usize = 1 << 20;
const TOTAL_BYTES: usize = 32 << 20;
/// For each thread.
const CACHE_BYTES: usize = 4 << 20;

/// Those of `ids` that could be read from the packs in `objects_dir`. Whoever needs another reports why not.
pub(crate) fn blobs(objects_dir: &Path, ids: &[ObjectId]) -> Vec<(ObjectId, Vec<u8>)> {
    if ids.len() < MIN_BLOBS {
        return Vec::new();
    }
    let hash = ids[0].kind();
    let files =
        fs::read_dir(objects_dir.join("pack")).into_iter().flatten().flatten().map(|entry| entry.path());
    let indexes = files.filter(|file| file.extension().is_some_and(|extension| extension == "idx"));
    let indexes: Vec<_> = indexes.filter_map(|file| pack::index::File::at(file, hash).ok()).collect();
    let locate = |id: &ObjectId| {
        let mut indexes = indexes.iter().enumerate();
        indexes.find_map(|(pack, index)| Some((pack, index.pack_offset_at_index(index.lookup(id)?), *id)))
    };
    let mut packed: Vec<_> = ids.par_iter().filter_map(locate).collect();
    packed.sort_unstable();

    let options =
        gix::odb::store::init::Options { alloc_limit_bytes: Some(BLOB_BYTES), ..Default::default() };
    let total = AtomicUsize::new(0);
    let read_run = |run: &[(usize, u64, ObjectId)]| {
        let store = gix::odb::at_opts(objects_dir, hash, None, options.clone()).ok()?;
        let store =
            store.with_pack_cache(|| Box::new(pack::cache::lru::MemoryCappedHashmap::new(CACHE_BYTES)));
        let mut buffer = Vec::new();
        let read = |(.., id): &(usize, u64, ObjectId)| {
            let blob = store.try_find(id, &mut buffer).ok()?.filter(|object| object.kind == Kind::Blob)?;
            total.fetch_add(blob.data.len(), Relaxed);
            Some((*id, blob.data.to_vec()))
        };
        Some(
            run.iter().take_while(|_| total.load(Relaxed) < TOTAL_BYTES).filter_map(read).collect::<Vec<_>>(),
        )
    };
    let run = packed.len().div_ceil(rayon::current_num_threads()).max(MIN_BLOBS);
    packed.par_chunks(run).filter_map(read_run).flatten_iter().collect()
}
