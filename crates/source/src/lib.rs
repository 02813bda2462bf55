//! Snapshots from git and the disk. No other crate opens a repository, or reads or writes its files.
//!
//! Objects, the index and history are read with gix. `git` itself is run only for what gix cannot do, such
//! as reading a reftable or fetching for a partial clone, so a hook usually starts no process.

mod checkout;
mod commit;
mod convert;
mod disk;
mod excludes;
mod git;
mod history;
mod ignores;
mod index;
mod objects;
mod open;
mod packs;
mod prelude;
mod project;
mod revision;
mod tasks;
mod walk;
mod working_tree;
mod worktrees;
pub mod write;

pub use disk::{Disk, absolute, os_path, stored_notes};
pub use history::Commit;
pub use project::{Project, Repository};
pub use worktrees::Worktree;

/// Why a repository, or something asked of it, is not to be had.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error with all its causes, on one line.
fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    let mut causes: Vec<_> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    causes.dedup();
    causes.join(": ")
}
