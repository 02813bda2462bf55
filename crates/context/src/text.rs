//! From bytes to text and lines.

use std::borrow::Cow;

/// Bytes to text as the client does it: UTF-8, lossily, without a byte order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    lossy(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes))
}

/// [`String::from_utf8_lossy`], which takes several times as long as the strict check does on valid text.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// The lines of a text with their ends. On long lines it is several times as fast as [`str::split_inclusive`].
pub fn lines(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let line;
        (line, text) = text.split_at(memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |at| at + 1));
        Some(line).filter(|line| !line.is_empty())
    })
}

/// White space as JavaScript has it.
pub(crate) fn is_space(c: char) -> bool {
    c == '\u{feff}' || c.is_whitespace() && c != '\u{85}'
}
