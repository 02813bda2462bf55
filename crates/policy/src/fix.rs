//! The repair that a finding offers, where there is one right answer.

use std::ops::Range;

#[derive(Clone)]
pub struct Fix {
    /// The file to change or create, from the root.
    pub path: String,
    /// Ranges of the file's text, in order, with what takes their place.
    pub edits: Vec<(Range<usize>, String)>,
    /// The file's new path, if it has to move.
    pub moves_to: Option<String>,
    /// Whether it is made only when asked for, since the fault may be meant.
    pub is_on_request: bool,
}

impl Fix {
    pub fn edit(path: &str, edits: Vec<(Range<usize>, String)>) -> Self {
        Self { path: path.into(), edits, moves_to: None, is_on_request: false }
    }

    pub fn replace(path: &str, span: Range<usize>, text: impl Into<String>) -> Self {
        Self::edit(path, vec![(span, text.into())])
    }

    pub fn rename(path: &str, to: impl Into<String>) -> Self {
        Self { moves_to: Some(to.into()), ..Self::edit(path, Vec::new()) }
    }

    pub fn on_request(self) -> Self {
        Self { is_on_request: true, ..self }
    }
}
