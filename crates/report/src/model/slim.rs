//! The reports of `slim` and `tighten`.

use ctxgate_context::Tokens;
use ctxgate_engine::slim::{Account, Figures, Note, Plan, Proven, Survey, Unit};
use ctxgate_policy::Finding;
use serde::Serialize;

/// What loads at launch, and what could leave it.
#[derive(Serialize)]
pub struct Slim {
    pub root: String,
    pub saved_by_fix: Tokens,
    #[serde(flatten)]
    pub figures: Figures,
    pub units: Vec<Unit>,
    /// The costliest launch, if it is elsewhere and over its budget.
    #[serde(skip)]
    pub costlier: Option<(String, Tokens)>,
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

impl Slim {
    pub fn new(root: String, survey: Survey, plan_file: Option<String>, all: bool) -> Self {
        let Survey { units, figures, saved_by_fix, costlier } = survey;
        Self { root, saved_by_fix, figures, units, costlier, plan_file, all }
    }
}

impl Slimmed {
    pub fn new(root: String, plan: &Plan, proven: Proven, written: bool) -> Self {
        let Proven { rewrites, figures, account, notes, warnings } = proven;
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
            text: account,
            files: files.collect(),
            notes,
            findings: warnings,
        }
    }
}

/// What `tighten` did, or would do.
#[derive(Serialize)]
pub struct Tighten {
    pub root: String,
    pub written: bool,
    #[serde(flatten)]
    pub changes: ctxgate_engine::tighten::Tightened,
}
