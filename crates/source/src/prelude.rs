//! What nearly every module needs.

pub(crate) use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

pub(crate) use ctxgate_context::{
    AbsPath, Snapshot,
    document::lossy,
    limits,
    snapshot::{Content, Entries, Faults, Node, ObjectId, Source},
};

pub(crate) use crate::{Error, Result, describe};
