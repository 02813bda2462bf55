//! What each command reports. The serialized fields are the JSON that `docs/json.md` describes.

mod audit;
mod check;
mod explain;
mod scan;

pub use audit::{Audit, Worktree};
pub use check::{Check, Comparison, Log};
pub use explain::{Entry, Explanation, NotLoaded, Personal, Read, Request};
pub(crate) use explain::{is_prose, reason};
pub use scan::{Context, Directory, FileUse, Scan, ScanRow};
