//! What nearly every command needs.

pub(crate) use std::{path::Path, process::ExitCode};

pub(crate) use anyhow::{Context, Result, bail, ensure};
pub(crate) use ctxgate_context::Tokens;
pub(crate) use ctxgate_engine::{Workspace, keep};
pub(crate) use ctxgate_policy::count;
pub(crate) use ctxgate_report::{Format, model};
pub(crate) use ctxgate_source::write;

pub(crate) use crate::{
    args::{self, Global},
    progress::Progress,
};
