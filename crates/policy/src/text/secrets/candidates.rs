//! What may be a credential by its own letters. Only a private key reaches into the next block, so each part of
//! any other document can be searched alone. What stands around one is weighed later, in the whole text.

use std::ops::Range;

use ctxgate_context::document::shifted;

use super::{certainty, patterns};

#[derive(Default)]
pub(super) struct Candidates {
    /// The values that have one of the known forms, each with its kind.
    pub forms: Vec<(&'static str, Range<usize>)>,
    pub random_words: Vec<Range<usize>>,
}

impl Candidates {
    pub fn find(text: &str) -> Self {
        let is_part = |byte: &u8| {
            byte.is_ascii_alphanumeric() || byte.is_ascii_graphic() && !b"`\"'|<>()[]{},:=@".contains(byte)
        };
        let (mut at, mut random_words) = (0, Vec::new());
        for word in text.as_bytes().split(|byte| !is_part(byte)) {
            // The `-` of `${KEY:-value}`.
            let span = at + usize::from(word.starts_with(b"-"))..at + word.len();
            at = span.end + 1;
            if word.len() >= 14
                && word.iter().any(u8::is_ascii_digit)
                && certainty::is_bare_value(&text[span.clone()], text[..span.start].ends_with(['=', '-']))
            {
                random_words.push(span);
            }
        }
        Self { forms: patterns::matches(text), random_words }
    }

    /// Adds those of the part that starts at `start`.
    pub fn append(&mut self, part: &Self, start: usize) {
        self.forms.extend(part.forms.iter().map(|(kind, span)| (*kind, shifted(span, start))));
        self.random_words.extend(part.random_words.iter().map(|span| shifted(span, start)));
    }
}
