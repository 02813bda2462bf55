//! Recognises a text after it has moved, when the paths in it may have been rewritten.

use crate::prelude::*;

/// A paragraph, a list item, a table or a stretch of code, as the key of each of its lines.
pub(crate) struct Paragraph(pub Vec<String>);

impl Paragraph {
    /// The same however its lines are wrapped.
    pub fn key(&self) -> String {
        self.0.concat()
    }
}

/// A line's letters and digits, without what a move may rewrite: the destinations of links, the names of
/// Markdown files, and the directories in a path.
pub(crate) fn line_key(line: &str) -> String {
    let is_definition = line.trim_start().starts_with('[') && line.contains("]:");
    let line = if is_definition { line.split("]:").next().unwrap_or(line) } else { line };
    let mut parts = line.split("](");
    let first = parts.next();
    let rest = parts.map(|part| {
        let mut depth = 0;
        let end = part.find(|c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth < 0
        });
        end.map_or("", |end| &part[end..])
    });
    let words =
        first.into_iter().chain(rest).flat_map(|part| part.split([' ', '\t', '"', '\'', '`', '[', ']']));
    let words = words.filter(|word| !word.contains(".md") && !word.contains('#'));
    let names = words.filter_map(|word| word.trim_end_matches('/').rsplit('/').next());
    names.flat_map(str::chars).filter(|c| c.is_alphanumeric()).collect()
}

/// The paragraphs of the text that loads. Headings are none.
pub(crate) fn paragraphs(document: &Document) -> Arc<Vec<Paragraph>> {
    document.derived(|document| {
        let mut paragraphs = vec![Paragraph(Vec::new())];
        for line in document.text().lines().map(str::trim) {
            let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
            let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
            let is_item = ["- ", "* ", "+ ", ". ", ") "].iter().any(|mark| rest.starts_with(mark));
            if line.is_empty() || is_heading || is_item {
                paragraphs.push(Paragraph(Vec::new()));
            }
            if let Some(last) = paragraphs.last_mut().filter(|_| !is_heading) {
                last.0.extend(Some(line_key(line)).filter(|key| !key.is_empty()));
            }
        }
        paragraphs.retain(|paragraph| !paragraph.0.is_empty());
        paragraphs
    })
}
