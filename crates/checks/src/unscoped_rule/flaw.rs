//! Why a rule always loads.

use std::ops::Range;

pub(super) struct Flaw {
    pub span: Range<usize>,
    pub cause: String,
    pub help: String,
    pub edits: Vec<(Range<usize>, String)>,
    /// Whether the author surely meant to scope the rule, which makes it an error.
    pub is_certain: bool,
}
