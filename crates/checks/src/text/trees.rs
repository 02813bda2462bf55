//! Reads a tree of files that is drawn in a code block, with lines or by indentation alone.

use std::ops::Range;

/// One line of a drawing.
pub struct Entry {
    /// From the top of the drawing, without a trailing `/`.
    pub path: String,
    /// Of its own name in the text, with any trailing `/`.
    pub span: Range<usize>,
    /// The length of the drawing's top line in `path`, if it has a single one. That is often the checkout's name.
    pub top: Option<usize>,
}

/// The characters that branches are drawn with.
fn is_stroke(c: char) -> bool {
    c.is_whitespace() || ('\u{2500}'..='\u{257f}').contains(&c) || matches!(c, '|' | '`' | '+' | '-' | '\\')
}

/// `lines` have their offsets. Empty unless some name stands under a directory or on a branch.
pub fn entries<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Vec<Entry> {
    // The entries above the current line that can hold it, each with its column.
    let (mut open, mut found, mut is_tree) = (Vec::<(usize, Option<String>, bool)>::new(), Vec::new(), false);
    for (at, line) in lines {
        // An icon may stand before the name.
        let rest = line.trim_start_matches(|c: char| is_stroke(c) || !c.is_ascii() && !c.is_alphanumeric());
        let (drawn, name) =
            (&line[..line.len() - rest.len()], rest.split_whitespace().next().unwrap_or_default());
        if name.is_empty() || name.starts_with('#') || name.starts_with("//") {
            continue;
        }
        let column = drawn.chars().count();
        let is_on_branch = ["├", "└", "┣", "┗", "-- ", "+--", "\\--"].iter().any(|it| drawn.contains(it));
        open.retain(|(own, ..)| *own < column);
        let own = name.trim_matches('/').trim_start_matches("./");
        let path = match open.last() {
            // Under a placeholder, nothing is known.
            Some((_, None, _)) => None,
            Some((_, _, false)) if !is_on_branch => continue,
            Some((_, Some(above), _)) if !matches!(&**above, "" | ".") => Some(format!("{above}/{own}")),
            _ => Some(own.to_owned()),
        };
        let path =
            path.filter(|_| super::mentions::may_be_path(own) || open.is_empty() && matches!(own, "" | "."));
        is_tree |= is_on_branch || !open.is_empty();
        let top = open.first().filter(|(column, ..)| *column == 0).and_then(|(_, top, _)| top.as_ref());
        let top = top.map(String::len).filter(|&length| length > 1);
        let span = at + drawn.len()..at + drawn.len() + name.len();
        let is_named = is_on_branch || !open.is_empty() || name.ends_with('/');
        if let Some(path) = path.clone().filter(|path| is_named && path.len() > 1) {
            found.push(Entry { path, span, top });
        }
        open.push((column, path, name.ends_with('/')));
    }
    if is_tree { found } else { Vec::new() }
}
