//! What many checks need.

pub(crate) use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

pub(crate) use ctxgate_compare::{Change, Difference, Focus, Side, search};
pub(crate) use ctxgate_context::{
    AbsPath, Document, Explain, FileId, Place, Reason, Reference, Resolved, Scope, Snapshot, Target, Tokens,
    Why, World, ancestors, claude, file_name, join, lock, parent, upwards,
};
pub(crate) use ctxgate_policy::{ContextKind, Declared, Finding, Fix, Level, Policy, Spot, count, letters};
pub(crate) use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use crate::check::{ChangeCheck, StateCheck, WorktreeCheck, compare_findings, declare, focus};
