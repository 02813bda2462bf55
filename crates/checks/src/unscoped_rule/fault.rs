//! Why a rule always loads.

use std::ops::Range;

pub(super) struct Fault {
    pub span: Range<usize>,
    pub cause: String,
    pub help: String,
    pub edits: Vec<(Range<usize>, String)>,
}
