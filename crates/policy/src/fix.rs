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

    /// Takes on the edits of another repair of the same file, unless one of them touches the text of one of these.
    pub fn join(&mut self, other: &Self) {
        let touches = |(new, _): &(Range<usize>, String)| {
            self.edits.iter().any(|(old, _)| new.start <= old.end && old.start <= new.end)
        };
        if self.path == other.path && !other.edits.iter().any(touches) {
            self.edits.extend(other.edits.iter().cloned());
            self.edits.sort_by_key(|(span, _)| (span.start, span.end));
        }
    }

    /// The file's `text` after the edits.
    pub fn applied_to(&self, mut text: String) -> String {
        self.edits.iter().rev().for_each(|(span, new)| text.replace_range(span.clone(), new));
        text
    }

    pub fn on_request(self) -> Self {
        Self { is_on_request: true, ..self }
    }
}
