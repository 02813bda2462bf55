//! The reports of the commands that rewrite files: `fix`, `slim` and `tighten`.

use ctxgate_engine::{
    fix,
    slim::{Account, Figures, Note, Plan, Proven, Survey},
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
    pub figures: Figures,
    pub text: Account,
    pub files: Vec<ChangedFile>,
    pub notes: Vec<Note>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct ChangedFile {
    pub path: String,
    /// `created`, `changed` or `deleted`.
    pub status: &'static str,
    pub diff: String,
}

impl Slimmed {
    pub fn new(root: String, plan: &Plan, proven: Proven, written: bool) -> Self {
        let Proven { rewrites, figures, account: text, notes, warnings: findings } = proven;
        let files = rewrites.iter().map(|rewrite| ChangedFile {
            path: rewrite.path.clone(),
            status: match (&rewrite.before, &rewrite.after) {
                (None, _) => "created",
                (_, None) => "deleted",
                _ => "changed",
            },
            diff: rewrite.diff(),
        });
        Self {
            root,
            written,
            moves: plan.moves.len(),
            figures,
            text,
            files: files.collect(),
            notes,
            findings,
        }
    }
}

/// What `tighten` did, or would do.
#[derive(Serialize)]
pub struct Tighten {
    pub root: String,
    pub written: bool,
    #[serde(flatten)]
    pub changes: Tightened,
}
