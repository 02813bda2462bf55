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

pub use path::StalePath;
pub use symbol::StaleSymbol;
