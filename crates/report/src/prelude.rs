//! What nearly every model and renderer needs.

pub(crate) use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    sync::Arc,
};

pub(crate) use ctxgate_context::{AbsPath, FileId, Tokens, World, file_name};
pub(crate) use ctxgate_policy::{ContextKind, Finding, Level, Masked, Row, Secrets, count, first_few};
pub(crate) use serde::Serialize;

pub(crate) use crate::text::{before, clip, counts, headroom, number, percent, plain, short, tally};
