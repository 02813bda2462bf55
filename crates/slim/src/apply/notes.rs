//! Finds the words that a move may leave pointing at nothing. Only a reader can mend them.

use ctxgate_policy::Secrets;

use super::place::Placed;
use crate::{paragraphs::line_key, prelude::*, tree::document_at};

const DIRECTIONS: [&str; 8] = [
    "above",
    "below",
    "previous section",
    "next section",
    "following section",
    "preceding section",
    "earlier section",
    "later section",
];
/// After one of these, `above` and `below` compare or place something, and refer to no text.
const OBJECTS: [&str; 9] = ["the", "a", "an", "it", "its", "all", "each", "this", "that"];

/// Something to look at.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Note {
    pub path: String,
    pub line: usize,
    pub text: String,
}

impl Note {
    /// Turns its place before the moves into that in `texts`.
    pub(super) fn follow(&mut self, world: &World, placed: &[Placed], texts: &[(String, Option<String>)]) {
        let Some(old) = document_at(world, &self.path) else { return };
        let start: usize = old.source.split_inclusive('\n').take(self.line - 1).map(str::len).sum();
        let key = line_key(old.source[start..].lines().next().unwrap_or_default());
        let moved = placed.iter().find(|one| one.source == self.path && one.span.contains(&start));
        let path = moved.map_or(&*self.path, Placed::holder).to_owned();
        let new = texts.iter().find(|(own, _)| *own == path).and_then(|(_, text)| text.as_deref());
        let found =
            new.and_then(|text| text.lines().position(|line| !line.is_empty() && line_key(line) == key));
        if let Some(at) = found {
            (self.path, self.line) = (path, at + 1);
        }
    }
}

pub(super) fn all(world: &World, placed: &[Placed]) -> Vec<Note> {
    let mut notes = Vec::new();
    for one in placed.iter().filter(|one| one.heading.is_some()) {
        let (document, title) = (world.document(one.file), one.title.to_lowercase());
        let title = title.split(['(', '—']).next().unwrap_or_default().trim();
        let mut at = 0;
        for line in document.visible().split_inclusive('\n') {
            let (start, lower) = (at, line.to_lowercase());
            at += line.len();
            let names_it = || {
                let is_reference = direction(&lower).is_some()
                    || ["see ", "section", "§"].iter().any(|it| lower.contains(it));
                title.len() > 3
                    && lower.contains(title)
                    && is_reference
                    && !lower.starts_with('#')
                    && !lower.contains("](#")
            };
            let goes_along = |other: &Placed| {
                other.file == one.file && other.target == one.target && other.span.contains(&start)
            };
            let text = match direction(&lower) {
                Some(words) if one.span.contains(&start) => {
                    format!("it says \"{words}\", which may mean text that is still in {}", one.source)
                }
                _ if names_it() && !placed.iter().any(goes_along) => {
                    let title = Secrets::mask(&one.title);
                    format!("it seems to refer to \"{title}\", which is now in {}", one.target)
                }
                _ => continue,
            };
            notes.push(Note { path: one.source.clone(), line: document.line_of(start), text });
        }
    }
    notes
}

/// The words with which a line in lower case points up or down the page, with a `see` before them.
fn direction(line: &str) -> Option<String> {
    DIRECTIONS.iter().find_map(|words| {
        let (before, after) = line.split_once(words)?;
        let next = after.strip_prefix(' ').and_then(|rest| rest.split(' ').next()).unwrap_or_default();
        let has_object =
            OBJECTS.contains(&next) || next.starts_with(|c: char| c.is_ascii_digit() || c == '`');
        let is_word = !before.ends_with(char::is_alphabetic) && !after.starts_with(char::is_alphabetic);
        let see = if before.ends_with("see ") { "see " } else { "" };
        (is_word && (!has_object || !see.is_empty())).then(|| format!("{see}{words}"))
    })
}
