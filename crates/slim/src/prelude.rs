//! What nearly every part of this crate needs.

pub(crate) use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

pub(crate) use ctxgate_context::{
    Document, FileId, Snapshot, Tokens, World, claude, file_name, join, parent,
};
pub(crate) use ctxgate_policy::text::is_prose;
pub(crate) use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use serde::Serialize;

pub(crate) use crate::plan::{Destination, Move, Refusal};
