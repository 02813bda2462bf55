//! What every check and report shares: [`Finding`]s, the [`Policy`] file, and the exceptions to it.
//!
//! This crate knows no particular check. Each describes itself with a [`CheckInfo`].

mod check_info;
pub mod config;
mod finding;
mod fix;
mod row;
mod spot;
pub mod text;
mod waivers;
mod words;

pub use check_info::{CheckInfo, Declared, Level};
pub use config::{FILE_NAME, Limits, Policy, PolicyError, starter};
pub use finding::{Blame, Finding, Identity, Removal, digest};
pub use fix::Fix;
pub use row::{ContextKind, Row};
pub use spot::{Excerpt, Region, Spot};
pub use text::secrets::{Masked, Secrets, is_credential_file};
pub use waivers::Waivers;
pub use words::{count, first_few, letters, nearest};
