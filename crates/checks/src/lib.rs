//! The checks, and the [`Gate`] that runs them.
//!
//! Each check is one file, whose doc comment is its manual page, and one line in `registry.rs`. `check.rs`
//! says what a check has to implement.

mod check;
mod cost;
mod gate;
mod listed;
mod listing_cost;
mod other_readers;
mod prelude;
mod registry;
pub mod text;
pub mod worktrees;

mod broken_import;
mod broken_link;
mod budget;
mod codex_cut;
mod committed_local;
mod conflict;
mod dead_exclude;
mod dead_glob;
mod denied_instructions;
mod duplicate;
mod eager_import;
mod filtered_file;
mod garbled_file;
mod growth;
mod idle_policy;
mod invalid_settings;
mod launch_dependent;
mod listing_overflow;
mod long_file;
mod lost_instructions;
mod memory_index;
mod memory_truncated;
mod misnamed_file;
mod policy_loosened;
mod requirements;
mod secret;
mod shadowed_agents;
mod stale;
mod stale_allow;
mod stale_command;
mod twin_drift;
mod unlisted;
mod unscoped_rule;
mod worktree_drift;
mod worktree_local;

pub use check::Check;
pub use conflict::Conflict;
pub use gate::{Comments, Gate, Outcome, sort};
pub use registry::{ALL, infos};
pub use stale_command::names_commands;
