//! What the checks about cost share: the file that is to blame for each directory, and its finding.

mod advice;
mod cause;
mod incidental;

pub(crate) use cause::{Cause, by_cause, group_by};
pub(crate) use incidental::incidental_growth;
