//! What every page for a terminal is made of.

pub(super) use super::{
    page::{BOLD, CYAN, DIM, GREEN, NONE, Page, RED, YELLOW, level_style, shown},
    table::Table,
};
pub(super) use crate::prelude::*;
