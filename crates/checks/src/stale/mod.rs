//! Names in instructions that the repository no longer has.
//!
//! A name is stale if it was there when its line was last written, and is not now. A comparison proves that
//! from its two sides, and `--history` from the commits before.

mod code_words;
mod inventory;
mod mended;
mod past;
mod path;
mod resolve;
mod symbol;
mod texts;

use ctxgate_compare::timeline::{Age, Timeline};
pub use path::StalePath;
pub use symbol::StaleSymbol;

/// Says which change, at `age`, did something to a name, as in "which 1a2b3c4d5 moved". With that commit's id.
fn removed_in(timeline: &Timeline, age: Age, verb: &str) -> (String, Option<String>) {
    match timeline.commit(age) {
        Some(commit) => (format!("which commit {} {verb}", &commit.id[..9]), Some(commit.id.clone())),
        None => (format!("which uncommitted work {verb}"), None),
    }
}
