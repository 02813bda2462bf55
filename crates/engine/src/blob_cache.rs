//! Copies of instruction files for the pre-commit hook. Any of them may import or name a changed path, and git's
//! packs are slow to give them. Each is kept by its blob's id, so none can go stale.
//!
//! The one file has an id, a length and a text for each, and then a checksum of all that.

use ctxgate_compare::hash;
use ctxgate_context::{
    Library,
    snapshot::{Content, ObjectId},
};
use rayon::prelude::*;

use crate::{cache::Cache, prelude::*};

const KEY: &str = env!("CARGO_PKG_VERSION");
const MAX_BYTES: usize = 32 << 20;
/// Fewer are read from git in about a millisecond, which is not worth a new file.
const MIN_MISSING: usize = 100;

pub(crate) struct BlobCache {
    cache: Cache,
    known: FxHashSet<ObjectId>,
}

impl BlobCache {
    /// Puts the copies into `library`. A damaged file has none. `None` where an id may stand for another text.
    pub fn load(repository: &Repository, library: &Library) -> Option<Self> {
        if repository.replaces_objects() {
            return None;
        }
        let cache = Cache { dir: repository.common_dir.join("ctxgate/blobs"), max_files: 2 };
        let (file, mut known) = (cache.get(KEY).unwrap_or_default(), FxHashSet::default());
        let sound = file.split_last_chunk().filter(|(body, sum)| hash(body).to_le_bytes() == **sum);
        let mut rest = sound.map_or(&[][..], |(body, _)| body);
        while let Some((id, text)) = take_entry(&mut rest) {
            known.insert(id);
            if !text.is_empty() {
                library.get(Some(id), || Some(Content::Bytes(text.into())));
            }
        }
        Some(Self { cache, known })
    }

    /// Replaces the copies by the Markdown files that have been read of `world`, if many of those had none.
    pub fn renew(&self, world: &World) {
        let paths =
            world.catalog().iter().chain(world.paths_outside_layout()).filter(|it| it.ends_with(".md"));
        let read = paths.filter_map(|path| {
            let id = world.snapshot().node(path)?.id()?;
            Some((id, (path, world.library().known(&id)?)))
        });
        let files = FxHashMap::from_iter(read);
        let missing = files.keys().filter(|id| !self.known.contains(id)).count();
        if missing < MIN_MISSING || files.values().map(|(_, it)| it.source.len()).sum::<usize>() > MAX_BYTES {
            return;
        }
        let entries = files.par_iter().map(|(id, (path, document))| {
            // An empty text is left to git. No credential is copied, and no mark that a second reading would drop.
            let is_safe =
                Secrets::of(path, document).0.is_empty() && !document.source.starts_with('\u{feff}');
            let text = if is_safe { document.source.as_bytes() } else { &[] };
            [&id.0, &(text.len() as u32).to_le_bytes()[..], text].concat()
        });
        self.cache.put(KEY, || {
            let mut file = Vec::from_par_iter(entries).concat();
            file.extend(hash(&file[..]).to_le_bytes());
            file
        });
        self.cache.prune();
    }
}

fn take_entry<'a>(rest: &mut &'a [u8]) -> Option<(ObjectId, &'a [u8])> {
    let id = ObjectId(rest.split_off(..32)?.try_into().ok()?);
    let length = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
    Some((id, rest.split_off(..length as usize)?))
}
