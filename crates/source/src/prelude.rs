//! What nearly every module needs.

pub(crate) use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

pub(crate) use ctxgate_context::{
    AbsPath, Snapshot, limits,
    snapshot::{Content, Faults, Node, ObjectId},
};

pub(crate) use crate::{Error, Result, describe};
