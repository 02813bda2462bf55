//! What nearly every command needs.

pub(crate) use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

pub(crate) use anyhow::{Context as _, Result, anyhow, bail, ensure};
pub(crate) use ctxgate_checks::{Comments, Gate, Outcome};
pub(crate) use ctxgate_context::{AbsPath, FileId, Resolved, Snapshot, Tokens, World};
pub(crate) use ctxgate_policy::{FILE_NAME, Finding, Level, Policy, Row, Secrets, count};
pub(crate) use ctxgate_source::{Commit, Repository};
pub(crate) use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use serde::{Deserialize, Serialize};

pub(crate) use crate::{
    comparison::{Comparison, Version},
    workspace::{Options, Which, Workspace, keep},
};
