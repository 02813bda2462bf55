//! Auto memory: where it lives, and how much of its index loads.

mod store;

pub use store::{Index, Inventory, Note, Store, TYPES, Topic};

use crate::prelude::*;

pub const INDEX: &str = "MEMORY.md";
pub const MAX_LINES: usize = 200;
/// In UTF-16 units, as JavaScript counts.
pub const MAX_CHARS: usize = 25_000;

/// Where a launch keeps its memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub dir: AbsPath,
    /// Why it is there.
    pub why: String,
    /// The switch or key that turns it off.
    pub disabled_by: Option<&'static str>,
}

/// The folder name that the client derives from a project's path.
pub fn slug(main: &AbsPath) -> String {
    let path = if cfg!(windows) { main.to_string().replace('/', "\\") } else { main.to_string() };
    let keep = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let slug: String = path.encode_utf16().map(keep).collect();
    if slug.len() <= 200 {
        return slug;
    }
    let hash = path.encode_utf16().fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let rests = std::iter::successors(Some(hash.unsigned_abs()), |rest| (*rest >= 36).then_some(rest / 36));
    let digits: Vec<char> = rests.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    format!("{}-{}", &slug[..200], digits.iter().rev().collect::<String>())
}

/// The part of an index's text that loads.
pub fn loaded_part(text: &str) -> &str {
    let text = text.match_indices('\n').nth(MAX_LINES - 1).map_or(text, |(at, _)| &text[..at]);
    let mut units = 0;
    let past = text.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > MAX_CHARS
    });
    let Some((at, c)) = past else { return text };
    &text[..text[..at + c.len_utf8()].rfind('\n').unwrap_or(at)]
}

/// Where in its source the part of an index that never loads begins.
pub fn cut_offset(index: &Document) -> Option<usize> {
    let (text, visible) = (index.text(), index.visible());
    let kept = loaded_part(text);
    // Comments and line ends differ between the source and the text. What is not white space does not.
    let inked = kept.chars().filter(|c| !c.is_whitespace()).count();
    let first_lost = visible.char_indices().filter(|(_, c)| !c.is_whitespace()).nth(inked);
    first_lost.filter(|_| kept.len() < text.len()).map(|(at, _)| at)
}

/// An index as it loads: cut, and with no imports.
pub(crate) fn as_loaded(index: &Document) -> Document {
    index.cut(loaded_part(index.text()).into(), cut_offset(index).unwrap_or(index.source.len()))
}
