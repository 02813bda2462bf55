//! What each command does, as a library. The command line only parses, calls this, and prints.
//!
//! A [`Workspace`] is an open repository. It makes worlds of its snapshots, and every [`Comparison`].

pub mod agent;
pub mod audit;
mod bench;
mod blame;
mod blob_cache;
pub mod branch;
mod cache;
pub mod check;
mod comparison;
mod cures;
pub mod explain;
mod file_costs;
pub mod fix;
pub mod git_hook;
pub mod history;
pub mod init;
pub mod judge;
pub mod log;
mod memory;
mod merge;
mod prelude;
pub mod rewrite;
pub mod scan;
pub mod slim;
pub mod tasks;
pub mod tighten;

mod workspace;

pub use comparison::{Comparison, Version};
pub use file_costs::FileChange;
pub use workspace::{Options, Which, Workspace, keep};

/// Walks recurse once for each level of directories, and a waiting thread takes on other walks.
pub const STACK_BYTES: usize = 16 * 1024 * 1024;
