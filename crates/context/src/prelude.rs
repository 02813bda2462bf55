//! What nearly every module needs. The loader's own types are left out, so that imports show who builds on it.

pub(crate) use std::sync::{Arc, LazyLock, Mutex, OnceLock};

pub(crate) use rayon::prelude::*;
pub(crate) use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use crate::{
    AbsPath, Document, Library, Resolved, Scope, Snapshot, Tokens, Uncounted, View, claude,
    faults::{Faults, Tally, lock},
    limits,
    mounted::Mounted,
    path,
    snapshot::ObjectId,
    text::decode,
};
