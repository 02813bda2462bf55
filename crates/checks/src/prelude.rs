//! What nearly every check needs.

pub(crate) use ctxgate_compare::{Change, Difference, Focus, Side};
pub(crate) use ctxgate_context::claude;
pub(crate) use ctxgate_policy::{Declared, Finding, Fix, Level, Spot, count};

pub(crate) use crate::check::{ChangeCheck, StateCheck, compare_findings, declare, focus};
