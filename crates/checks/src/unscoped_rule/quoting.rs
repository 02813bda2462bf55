//! The quotes that turn frontmatter into the YAML that its author meant.

use std::ops::Range;

use ctxgate_context::document::Frontmatter;
use ctxgate_policy::text::lines;

use super::keys::is_scoping_key;

pub(super) type Edits = Vec<(Range<usize>, String)>;

/// Quotes the bare patterns under a scoping key, brackets a bare list of quoted ones, and puts the missing
/// space after the key's colon.
pub(super) fn quote_patterns(source: &str, span: Range<usize>) -> Edits {
    let (mut edits, mut is_under_key, mut is_in_brackets) = (Vec::new(), false, false);
    for (at, line) in lines(source, span) {
        let value = match (line.trim_start().strip_prefix("- "), line.split_once(':')) {
            (Some(item), _) => item,
            (None, Some((key, value))) if !line.starts_with([' ', '\t']) => {
                is_under_key = is_scoping_key(key);
                is_in_brackets = value.trim() == "[";
                value
            }
            _ if is_in_brackets && !line.contains(']') => line.trim_end_matches(','),
            _ => continue,
        };
        let text = value.split(" #").next().unwrap_or(value).trim();
        if is_under_key && !text.is_empty() {
            let start = at + text.as_ptr().addr() - line.as_ptr().addr();
            let space = if source[..start].ends_with(':') { " " } else { "" };
            let is_bare_list = text.starts_with(['"', '\'']) && (text.contains("\",") || text.contains("',"));
            let [open, close] = match text {
                _ if is_bare_list && !is_in_brackets => ["[", "]"],
                _ if text.contains(['"', '\'', '\\']) || text.starts_with('[') => ["", ""],
                _ => ["\"", "\""],
            };
            edits.push((start..start + text.len(), [space, open, text, close].concat()));
        }
    }
    edits
}

/// Quotes the values of other keys that the client cannot read even on their own.
pub(super) fn quote_values(source: &str, span: Range<usize>) -> Edits {
    let broken = lines(source, span).take(100).filter_map(|(at, line)| {
        let (key, value) =
            line.split_once(": ").filter(|(key, _)| !key.contains(' ') && !is_scoping_key(key))?;
        Frontmatter::parse(&format!("---\n{line}\n---\n"))?.keys.err()?;
        let start = at + key.len() + ": ".len();
        Some((start..start + value.len(), serde_json::Value::from(value.trim()).to_string()))
    });
    broken.collect()
}

/// Whether the frontmatter is valid after these edits, which are in order.
pub(super) fn mends(source: &str, edits: &Edits) -> bool {
    let mut text = source.to_owned();
    edits.iter().rev().for_each(|(span, new)| text.replace_range(span.clone(), new));
    Frontmatter::parse(&text).is_some_and(|frontmatter| frontmatter.keys.is_ok())
}
