//! Snapshots from git and the disk. No other crate knows gix, or reads a repository's files.
//!
//! Objects and the index are read with gix. Names of revisions and walks of history are left to `git`
//! itself, which costs two milliseconds and is right for reftables, grafts and shallow clones.

mod checkout;
mod commit;
mod disk;
mod excludes;
mod git;
mod history;
mod index;
mod objects;
mod project;
mod tasks;
mod worktrees;

pub use disk::{Disk, StoredFile, absolute, os_path, stored_files, write_inside};
pub use history::Commit;
pub use project::{Project, Repository};
pub use worktrees::Worktree;

/// Why a repository, or something asked of it, is not to be had.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub type Result<T> = std::result::Result<T, Error>;

/// An error with all its causes, on one line.
fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    let mut causes: Vec<_> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    causes.dedup();
    causes.join(": ")
}
