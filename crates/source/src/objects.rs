//! The object database, shared by all threads.

use std::sync::{Mutex, MutexGuard, OnceLock};

use ctxgate_context::lock;
use gix::objs::{Exists, Find, FindHeader, Kind, TagRefIter};
use rustc_hash::FxHashMap;

use crate::{git, packs::Packs, prelude::*};

/// No object is unpacked past 128 MiB, which is a tree of millions of entries.
pub(crate) const MAX_OBJECT: usize = 128 << 20;

struct Handle {
    odb: gix::OdbHandle,
    /// The further stores that the environment names, as git does for a push that is not yet accepted.
    others: Vec<gix::OdbHandle>,
    buffer: Vec<u8>,
    inflate: gix::zlib::Inflate,
    /// The small trees that have been read more than once, and a sample of those read once. A tree that
    /// repeats itself is then refused at the speed of memory, and not at that of the disk.
    repeated: FxHashMap<ObjectId, Option<Vec<u8>>>,
}

const MAX_REPEATED: usize = 4096;

pub(crate) struct Objects {
    /// One for each thread, since each has its own cache of delta bases.
    handles: Vec<Mutex<Handle>>,
    pub hash: gix::hash::Kind,
    git_dir: PathBuf,
    packs: OnceLock<Packs>,
    /// The remote that a partial clone gets missing objects from.
    promisor: Option<Mutex<String>>,
}

pub(crate) fn padded(id: &gix::oid) -> ObjectId {
    let mut bytes = [0; 32];
    bytes[..id.as_bytes().len()].copy_from_slice(id.as_bytes());
    ObjectId(bytes)
}

impl Objects {
    pub fn new(repo: &gix::Repository) -> Self {
        let config = repo.config_snapshot();
        let promises =
            |name: &String| config.boolean(format!("remote.{name}.promisor").as_str()) == Some(true);
        let named = || config.string("extensions.partialClone").map(|name| name.to_string());
        let promisor = repo.remote_names().iter().map(ToString::to_string).find(promises).or_else(named);
        let may_fetch = !std::env::var("GIT_NO_LAZY_FETCH").is_ok_and(|off| matches!(&*off, "1" | "true"));
        let named = ["GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"].map(std::env::var_os);
        let open = |dir| {
            let options =
                gix::odb::store::init::Options { alloc_limit_bytes: Some(MAX_OBJECT), ..Default::default() };
            let store = gix::odb::at_opts(dir, repo.object_hash(), None, options).ok()?;
            Some(gix::OdbHandle::new(store, repo.object_hash()))
        };
        let others: Vec<_> =
            named.iter().flatten().flat_map(std::env::split_paths).filter_map(open).collect();
        let handle = || Handle {
            odb: repo.objects.clone(),
            others: others.clone(),
            buffer: Vec::new(),
            inflate: Default::default(),
            repeated: FxHashMap::default(),
        };
        Self {
            handles: (0..=rayon::current_num_threads()).map(|_| Mutex::new(handle())).collect(),
            hash: repo.object_hash(),
            git_dir: repo.git_dir().into(),

            packs: OnceLock::new(),
            promisor: promisor.filter(|_| may_fetch).map(Mutex::new),
        }
    }

    fn unpadded(&self, id: ObjectId) -> gix::ObjectId {
        gix::ObjectId::from_bytes_or_panic(&id.0[..self.hash.len_in_bytes()])
    }

    fn handle(&self) -> MutexGuard<'_, Handle> {
        let slot = rayon::current_thread_index().map_or(0, |thread| thread + 1) % self.handles.len();
        // The threads that are not rayon's share the first.
        let free = self.handles[slot..].iter().find_map(|handle| handle.try_lock().ok());
        free.unwrap_or_else(|| lock(&self.handles[slot]))
    }

    /// Hands an object's bytes to `then`, unless it is a blob that is too large.
    fn with<T>(&self, id: ObjectId, kind: Kind, then: impl FnOnce(&[u8]) -> T) -> Result<Option<T>, String> {
        self.fetch_missing(&mut std::iter::once(id))?;
        let (key, id) = (id, self.unpadded(id));
        let corrupt = |error: gix::Error| format!("the object {id} is corrupt: {}", describe(&error));
        let missing = || format!("the object {id} is missing");
        let Handle { odb, others, buffer, inflate, repeated } = &mut *self.handle();
        let packs = self.packs.get_or_init(|| Packs::open(odb.store_ref()));
        let odb = others.iter().find(|other| other.exists(&id)).unwrap_or(odb);

        if let Some(Some(bytes)) = repeated.get(&key).filter(|_| kind == Kind::Tree) {
            return Ok(Some(then(bytes)));
        }
        if kind == Kind::Tree && id.is_empty_tree() {
            return Ok(Some(then(&[])));
        }
        let data = if packs.read(&id, kind, inflate, buffer).is_some() {
            &buffer[..]
        } else {
            if kind == Kind::Blob
                && odb.try_header(&id).map_err(corrupt)?.ok_or_else(missing)?.size > limits::FILE_BYTES
            {
                return Ok(None);
            }
            match odb.try_find(&id, buffer).map_err(corrupt)?.ok_or_else(missing)? {
                object if object.kind == kind => object.data,
                object => return Err(format!("the object {id} is a {}, not a {kind}", object.kind)),
            }
        };
        if kind == Kind::Tree && data.len() < 1024 {
            if repeated.len() == MAX_REPEATED {
                repeated.clear();
            }
            repeated.entry(key).and_modify(|bytes| *bytes = Some(data.into())).or_insert(None);
        }
        Ok(Some(then(data)))
    }

    /// Whether the environment names stores that gix's own view of the repository lacks.
    pub fn has_further_stores(&self) -> bool {
        !self.handle().others.is_empty()
    }

    /// The id and bytes of the commit that `id` is, or that it is a tag of.
    pub fn commit(&self, mut id: gix::ObjectId) -> Result<(gix::ObjectId, Vec<u8>), String> {
        let bytes = |id: gix::ObjectId, kind| {
            self.with(padded(&id), kind, <[u8]>::to_vec).map(Option::unwrap_or_default)
        };
        loop {
            let not_a_commit = match bytes(id, Kind::Commit) {
                Ok(commit) => return Ok((id, commit)),
                Err(why) => why,
            };
            let tag = bytes(id, Kind::Tag).ok();
            id = tag
                .and_then(|tag| TagRefIter::from_bytes(&tag, self.hash).target_id().ok())
                .ok_or(not_a_commit)?;
        }
    }

    pub fn blob(&self, id: ObjectId) -> Result<Content, String> {
        Ok(self.with(id, Kind::Blob, <[u8]>::to_vec)?.map_or(Content::TooLarge, Content::Bytes))
    }

    pub fn tree(&self, id: ObjectId, then: impl FnOnce(&[u8]) -> Result<(), String>) -> Result<(), String> {
        self.with(id, Kind::Tree, then)?.unwrap_or(Ok(()))
    }

    /// False for an object that a partial clone has yet to fetch.
    pub fn is_at_hand(&self, id: ObjectId) -> bool {
        self.promisor.is_none() || {
            let (id, handle) = (self.unpadded(id), self.handle());
            id.is_empty_tree() || handle.others.iter().chain([&handle.odb]).any(|odb| odb.exists(&id))
        }
    }

    pub fn id_of(&self, bytes: &[u8]) -> Option<ObjectId> {
        Some(padded(&gix::objs::compute_hash(self.hash, Kind::Blob, bytes).ok()?))
    }

    /// In a partial clone, fetches those of `ids` that are not here, as git would.
    pub fn fetch_missing(&self, ids: &mut dyn Iterator<Item = ObjectId>) -> Result<(), String> {
        let Some(remote) = &self.promisor else { return Ok(()) };
        let missing: String =
            ids.filter(|&id| !self.is_at_hand(id)).map(|id| format!("{}\n", self.unpadded(id))).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let remote = lock(remote);
        let args = "-c fetch.negotiationAlgorithm=noop fetch --quiet --no-tags --no-write-fetch-head \
            --no-auto-maintenance --recurse-submodules=no --filter=blob:none --stdin --";
        let args: Vec<&str> = args.split(' ').chain([remote.as_str()]).collect();
        git::run(&self.git_dir, &args, &missing)
            .map(drop)
            .map_err(|said| format!("this partial clone lacks objects, and fetching them failed: {said}"))
    }
}
