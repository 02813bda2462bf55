//! What a check is given: one snapshot as a [`Side`], or the [`Change`] from an older one to a newer.

mod change;
pub mod costs;
mod focus;
mod memo;
mod moves;
mod pairing;
pub mod pairs;
mod renames;
pub mod search;
mod side;
mod similarity;
mod successor;
pub mod timeline;

pub use change::{Baseline, Change, PolicyChange};
pub use focus::Focus;
pub use memo::{Memo, hash};
pub use pairing::Difference;
pub use side::Side;
pub use successor::Successors;
