//! The limits that hold in one directory.

use ctxgate_context::Tokens;
use serde::Serialize;

use crate::row::ContextKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Limits {
    pub launch: Tokens,
    pub read: Tokens,
    /// Of the listings of skills and subagents at launch, which have no limit unless one is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listing: Option<Tokens>,
    pub growth: Tokens,
    pub tolerance: Tokens,
    pub file_lines: u64,
    #[serde(skip)]
    is_launch_chosen: bool,
    #[serde(skip)]
    is_read_chosen: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            launch: Tokens(15_000),
            read: Tokens(25_000),
            listing: None,
            growth: Tokens(1000),
            tolerance: Tokens(25),
            file_lines: 200,
            is_launch_chosen: false,
            is_read_chosen: false,
        }
    }
}

impl Limits {
    pub fn budget(&self, kind: ContextKind) -> Tokens {
        match kind {
            ContextKind::Launch => self.launch,
            ContextKind::Read => self.read,
        }
    }

    /// Whether the team set that budget, as against getting the default.
    pub fn is_chosen(&self, kind: ContextKind) -> bool {
        match kind {
            ContextKind::Launch => self.is_launch_chosen,
            ContextKind::Read => self.is_read_chosen,
        }
    }

    pub(super) fn with_read_of(self, other: Self) -> Self {
        Self { read: other.read, is_read_chosen: other.is_read_chosen, ..self }
    }

    /// The stricter of each limit.
    pub(super) fn min(self, other: Self) -> Self {
        Self {
            launch: self.launch.min(other.launch),
            read: self.read.min(other.read),
            listing: self.listing.into_iter().chain(other.listing).min(),
            growth: self.growth.min(other.growth),
            tolerance: self.tolerance.min(other.tolerance),
            file_lines: self.file_lines.min(other.file_lines),
            is_launch_chosen: self.is_launch_chosen || other.is_launch_chosen,
            is_read_chosen: self.is_read_chosen || other.is_read_chosen,
        }
    }
}

/// Where in a policy file a budget is set, or would be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BudgetKey {
    /// The index of an override, or `None` for `[budget]` itself.
    pub table: Option<usize>,
    /// `launch`, `read` or `listing`.
    pub name: &'static str,
}

/// The limits that one table of the policy sets.
pub(super) struct SomeLimits {
    pub launch: Option<Tokens>,
    pub read: Option<Tokens>,
    pub listing: Option<Tokens>,
    pub growth: Option<Tokens>,
    pub tolerance: Option<Tokens>,
    pub file_lines: Option<u64>,
}

impl SomeLimits {
    pub fn over(&self, base: Limits) -> Limits {
        Limits {
            launch: self.launch.unwrap_or(base.launch),
            read: self.read.unwrap_or(base.read),
            listing: self.listing.or(base.listing),
            growth: self.growth.unwrap_or(base.growth),
            tolerance: self.tolerance.unwrap_or(base.tolerance),
            file_lines: self.file_lines.unwrap_or(base.file_lines),
            is_launch_chosen: base.is_launch_chosen || self.launch.is_some(),
            is_read_chosen: base.is_read_chosen || self.read.is_some(),
        }
    }
}
