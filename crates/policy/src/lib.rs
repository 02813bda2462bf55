//! The policy file, the checks, and the comparison of two snapshots.
//!
//! A [`Gate`] runs every [`Check`] on one world, or on a world and its older sides, and applies the
//! policy's levels and exceptions to what they find.

mod blame;
mod census;
pub mod checks;
mod compare;
mod config;
mod finding;
pub mod fix;
mod gate;
pub mod judge;
mod memo;
pub mod memory;
mod pairs;
mod search;
mod side;
mod text;
mod waivers;
pub mod worktrees;

pub use blame::{Step, blame};
pub use checks::{Check, Declared};
pub use compare::Older;
pub use config::{FILE_NAME, Limits, Policy, PolicyError, starter};
pub use finding::{Blame, Excerpt, Finding, Level, Row, Spot, count};
pub use gate::{Comments, Gate, Outcome};
pub use memo::Memo;
pub use text::secrets::{Masked, Secrets};
