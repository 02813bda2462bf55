//! A quick way to the objects in packs.
//!
//! Git stores similar files as chains of up to 50 deltas on one base. gix keeps only the object that it was asked
//! for, so each file of a chain unpacks the base and most deltas anew. Here every link is kept, for all threads.

use std::{fs, sync::Mutex};

use ctxgate_context::{limits, lock};
use gix::{
    objs::Kind,
    odb::pack::{
        Bundle,
        cache::{DecodeEntry, Never, lru::MemoryCappedHashmap},
        data::{self, decode::entry::ResolvedBase, entry::Header},
        index,
    },
    zlib::{Inflate, Status},
};

/// Only so many of the largest are opened.
const MAX_PACKS: usize = 16;
const CACHE_BYTES: usize = 24 << 20;

pub(crate) struct Packs {
    bundles: Vec<Bundle>,
    recent: Mutex<MemoryCappedHashmap>,
}

impl Packs {
    /// There are none to use if `git replace` has put some objects in the place of others.
    pub fn open(store: &gix::odb::Store) -> Self {
        let dirs = store.alternate_db_paths().into_iter().flatten().chain([store.path().into()]);
        let (dirs, hash) = (dirs.filter(|_| store.replacements().next().is_none()), store.object_hash());
        let files = dirs.flat_map(|dir| fs::read_dir(dir.join("pack"))).flatten().flatten();
        let mut indexes: Vec<_> =
            files.filter(|file| file.path().extension().is_some_and(|it| it == "idx")).collect();
        indexes.sort_by_cached_key(|file| file.metadata().map_or(0, |found| found.len()));
        let bundles = indexes.iter().rev().take(MAX_PACKS).flat_map(|file| Bundle::at(file.path(), hash));
        let limit = Some(limits::FILE_BYTES as usize);
        let limited = |Bundle { pack, index }| Bundle { pack: pack.with_alloc_limit_bytes(limit), index };
        Self {
            bundles: bundles.map(limited).collect(),
            recent: Mutex::new(MemoryCappedHashmap::new(CACHE_BYTES)),
        }
    }

    /// Puts an object into `out`. `None` for one that is elsewhere, very large or damaged, which is left to gix.
    pub fn read(&self, id: &gix::oid, kind: Kind, inflate: &mut Inflate, out: &mut Vec<u8>) -> Option<()> {
        let recent = || lock(&self.recent);
        let (number, pack, mut offset) =
            (0..).zip(&self.bundles).find_map(|(number, Bundle { pack, index })| {
                Some((number, pack, index.pack_offset_at_index(place_of(index, id)?)))
            })?;
        let mut chain = Vec::new();
        while recent().get(number, offset, out).is_none_or(|(own, _)| own != kind) {
            let (_, entry) = chain.push_mut((offset, pack.entry(offset).ok()?));
            offset = match entry.header {
                header if header.as_kind() == Some(kind) => break,
                Header::OfsDelta { base_distance: distance @ 1.. } => {
                    entry.checked_base_pack_offset(distance)?
                }
                _ => return None,
            };
            // For a delta that names its base by id, gix asks its caller for that, and follows no chain itself.
            entry.header = Header::RefDelta { base_id: id.to_owned() };
        }
        // Most small objects that are stored whole are read only once.
        let is_kept =
            chain.iter().any(|(_, entry)| entry.header.is_delta() || entry.decompressed_size > 8192);
        for (offset, entry) in chain.into_iter().rev() {
            let base =
                |_: &gix::oid, out: &mut Vec<u8>| Ok(Some(ResolvedBase::OutOfPack { kind, end: out.len() }));
            match entry.header.is_delta() {
                true => _ = pack.decode_entry(entry, out, inflate, &base, &mut Never).ok()?,
                false => unpack_whole(pack, &entry, inflate, out)?,
            }
            if is_kept {
                recent().put(number, offset, out, kind, 0);
            }
        }
        Some(())
    }
}

/// Where an index lists `id`. Ids are spread evenly, so a few estimates touch less memory than a binary search.
fn place_of(index: &index::File, id: &gix::oid) -> Option<u32> {
    const NEAR: i64 = 8;
    let count = Some(i64::from(index.num_objects())).filter(|&count| count > 0)?;
    let estimate = |id: &gix::oid| {
        (id.as_bytes()[..3].iter().fold(0, |sum, &byte| sum << 8 | i64::from(byte)) * count) >> 24
    };
    let mut at = estimate(id);
    for _ in 0..2 {
        at += estimate(id) - estimate(index.oid_at_index(at.clamp(0, count - 1) as u32));
    }
    let mut near = (at - NEAR).clamp(0, count) as u32..(at + NEAR).clamp(0, count) as u32;
    near.find(|&at| index.oid_at_index(at) == id).or_else(|| index.lookup(id))
}

/// Unpacks an entry that is no delta. zlib takes its fast way only while it has room to spare.
fn unpack_whole(
    pack: &data::File,
    entry: &data::Entry,
    inflate: &mut Inflate,
    out: &mut Vec<u8>,
) -> Option<()> {
    const SPARE: usize = 300;
    let size = Some(entry.decompressed_size).filter(|&size| size <= limits::FILE_BYTES)? as usize;
    out.resize(size + SPARE, 0);
    inflate.reset();
    let (status, _, written) =
        inflate.once(pack.entry_slice(entry.data_offset..pack.pack_end() as u64)?, out).ok()?;
    out.truncate(size);
    (status == Status::StreamEnd && written == size).then_some(())
}
