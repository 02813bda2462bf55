//! What each command reports. The serialized fields are the JSON that `docs/json.md` describes.

mod audit;
mod check;
mod codex;
mod explain;
mod listing;
mod message;
mod not_loaded;
mod rewrites;
mod scan;

pub use audit::Audit;
pub(crate) use audit::status;
pub use check::{Check, CostChanges, Log, Manual};
pub use codex::CodexScan;
pub use explain::{Detail, Explanation};
pub(crate) use explain::{Entry, reason};
pub(crate) use listing::Item;
pub use message::Message;
pub(crate) use not_loaded::{importer, is_prose};
pub use rewrites::{Repairs, Slim, Slimmed, Tighten};
pub(crate) use scan::FileUse;
pub use scan::Scan;
