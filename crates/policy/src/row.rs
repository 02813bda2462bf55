//! One line of a table of costs.

use std::fmt;

use ctxgate_context::Tokens;
use serde::Serialize;

/// Which of a directory's two contexts is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ContextKind {
    /// What loads on starting the client there.
    Launch,
    /// What is loaded after starting at the root and reading one file there.
    Read,
}

impl fmt::Display for ContextKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Launch => "launch",
            Self::Read => "read",
        })
    }
}

/// A directory's cost.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Row {
    pub directory: String,
    pub context: ContextKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Tokens>,
    pub after: Tokens,
    pub budget: Tokens,
    /// How many directories under it have the same figures.
    pub below: usize,
}
