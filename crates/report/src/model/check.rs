//! The reports of `check`, `log` and `checks`.

use ctxgate_engine::log::Entry;

use crate::prelude::*;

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
    #[serde(flatten)]
    pub comparison: Option<CostChanges>,
    /// What a person might run next.
    #[serde(skip)]
    pub hint: Option<&'static str>,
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

#[derive(Serialize)]
pub struct CostChanges {
    /// The contexts whose cost changed. They are worked out only if a format will show some.
    #[serde(rename = "contexts")]
    pub rows: Vec<Row>,
    /// What became of the text that loaded at launch, on the same condition.
    pub text: ctxgate_engine::slim::Account,
    /// What the work of the change itself loads, for formats that show it.
    #[serde(skip)]
    pub task: Option<ctxgate_engine::tasks::OwnTask>,
}

impl CostChanges {
    /// The contexts that have become cheaper: launches first, and of those the root and the most widely shared.
    pub(crate) fn savings(&self) -> Vec<Row> {
        let cheaper = self.rows.iter().filter(|row| row.before.is_some_and(|before| before > row.after));
        let mut rows = crate::condense::distinct_rows(&cheaper.cloned().collect::<Vec<_>>());
        rows.sort_by_key(|row| (row.context, row.directory != ".", std::cmp::Reverse(row.below)));
        rows
    }

    /// A sentence on the text that left the launch, if the launch is the cheaper for it.
    pub(crate) fn whereabouts(&self) -> Option<String> {
        let has_moved = self.text.scoped + self.text.on_demand > 0;
        let has_shrunk = self.text.deleted > 0 && !self.savings().is_empty();
        (has_moved || has_shrunk).then(|| crate::text::whereabouts(&self.text))
    }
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

/// The list of the checks, or the page of `only` one.
pub struct Manual {
    pub only: Option<&'static ctxgate_policy::CheckInfo>,
}
