//! The reports of `check` and `log`.

use ctxgate_engine::log::Entry;
use ctxgate_policy::{Finding, Row};
use serde::Serialize;

#[derive(Serialize)]
pub struct Check {
    pub root: String,
    pub findings: Vec<Finding>,
    pub fixed: Vec<Finding>,
    /// How many findings an exception covers.
    pub allowed: usize,
    /// Remarks on the run as a whole.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub comparison: Option<Comparison>,
    /// What was checked, as in "the staged changes".
    #[serde(skip)]
    pub subject: String,
    #[serde(skip)]
    pub fails: bool,
    /// Whether to show every finding in full.
    #[serde(skip)]
    pub all: bool,
    /// Whether to say nothing unless there is a warning or an error.
    #[serde(skip)]
    pub quiet: bool,
}

pub struct Comparison {
    /// The contexts whose cost changed. They are worked out only for formats that show them.
    pub rows: Vec<Row>,
    /// What the work of the change itself loads, for the same formats.
    pub task: Option<ctxgate_engine::tasks::OwnTask>,
}

#[derive(Serialize)]
pub struct Log {
    #[serde(skip)]
    pub root: String,
    /// Newest first.
    pub commits: Vec<Entry>,
    /// Whether to list commits that changed nothing too.
    #[serde(skip)]
    pub all: bool,
}
