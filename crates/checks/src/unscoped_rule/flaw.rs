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

impl Flaw {
    /// One that is certain, and has no repair yet.
    pub fn new(span: Range<usize>, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span, cause: cause.into(), help: help.into(), edits: Vec::new(), is_certain: true }
    }
}
