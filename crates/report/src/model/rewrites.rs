//! The reports of the commands that rewrite files: `fix`, `slim` and `tighten`.

use ctxgate_engine::{
    fix,
    slim::{Proven, Survey},
    tighten::Tightened,
};

use crate::prelude::*;

/// What `fix` did, or would do.
pub struct Repairs {
    pub root: String,
    pub written: bool,
    pub plan: fix::Plan,
    pub all: bool,
}

/// What loads at launch, and what could leave it.
#[derive(Serialize)]
pub struct Slim {
    pub root: String,
    #[serde(flatten)]
    pub survey: Survey,
    /// Where the suggestions were written.
    #[serde(skip)]
    pub plan_file: Option<String>,
    #[serde(skip)]
    pub all: bool,
}

/// What a plan did, or would do.
#[derive(Serialize)]
pub struct Slimmed {
    pub root: String,
    pub written: bool,
    pub moves: usize,
    #[serde(flatten)]
    pub proven: Proven,
}

/// What `tighten` did, or would do.
#[derive(Serialize)]
pub struct Tighten {
    pub root: String,
    pub written: bool,
    #[serde(flatten)]
    pub changes: Tightened,
}
