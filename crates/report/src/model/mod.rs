//! What each command reports. The serialized fields are the JSON that `docs/json.md` describes.

mod audit;
mod check;
mod codex;
mod explain;
mod listing;
mod scan;
mod slim;

pub use audit::{Audit, Worktree};
pub use check::{Check, CostChanges, Log};
pub use codex::{Bytes, CodexScan};
pub use explain::{Detail, Entry, Explanation, NotLoaded, Read};
pub(crate) use explain::{is_prose, reason};
pub use listing::Item;
pub use scan::{Context, Directory, FileUse, Scan, ScanRow};
pub use slim::{ChangedFile, Slim, Slimmed, Tighten};
