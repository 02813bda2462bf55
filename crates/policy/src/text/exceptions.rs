//! Exceptions in Markdown: `<!-- ctxgate: allow conflict: REASON -->`.

use std::{ops::Range, sync::Arc};

use ctxgate_context::Document;
use pulldown_cmark::{Event, Options, Parser, Tag};

/// Later ones in one file cover nothing.
const MAX_EXCEPTIONS: usize = 200;

#[derive(Clone)]
pub struct Exception {
    /// The id of a check, as written. `None` if the comment lacks a check or a reason.
    pub check: Option<String>,
    pub reason: String,
    pub span: Range<usize>,
    /// The next block, or the one that the comment stands in.
    pub covers: Range<usize>,
}

impl Exception {
    /// Whether this comment in `text` is `old` in `old_text`. It is not if it has left that one's block behind.
    pub fn continues(&self, text: &str, old: &Self, old_text: &str) -> bool {
        let block = |all: &'_ str, comment: &Self| {
            let Self { covers, span, .. } = comment;
            let start = if covers.start < span.start { covers.start } else { span.end };
            all.get(start..covers.end).unwrap_or_default().trim().to_owned()
        };
        let was = block(old_text, old);
        self.check == old.check
            && (was.is_empty() || block(text, self).contains(&was) || !text.contains(&was))
    }
}

fn has_any(document: &Document) -> bool {
    let has = |text: &[u8]| memchr::memmem::find(document.source.as_bytes(), text).is_some();
    has(b"ctxgate") && has(b"<!--")
}

/// The exception comments of a document, in order.
pub fn of(document: &Document) -> Arc<Vec<Exception>> {
    document.derived(find)
}

fn find(document: &Document) -> Vec<Exception> {
    let (mut found, mut waiting) = (Vec::<Exception>::new(), 0);
    if !has_any(document) {
        return found;
    }
    let (start, mut block) = (document.body_start(), 0..0);
    for (event, range) in
        Parser::new_ext(&document.source[start..], Options::ENABLE_TABLES).into_offset_iter()
    {
        let range = range.start + start..range.end + start;
        let text = &document.source[range.clone()];
        // Where the block ends that the waiting comments cover, once that is known.
        let end = match event {
            Event::Start(Tag::HtmlBlock) if text.trim_start().starts_with("<!--") => {
                found.extend(comments(text, range.start, range.start..range.start));
                (!text.trim_end().ends_with("-->")).then_some(range.end)
            }
            Event::InlineHtml(_) => {
                found.extend(comments(text, range.start, block.clone()));
                waiting = found.len();
                None
            }
            Event::Start(
                Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. } | Tag::TableCell,
            ) => None,
            Event::Start(_) => {
                block = range;
                Some(block.end)
            }
            // A comment that opens a tight list item is followed by text that has no block of its own.
            Event::Text(_) | Event::Code(_) => Some(block.end.max(range.end)),
            _ => None,
        };
        if let Some(end) = end {
            found[waiting..].iter_mut().for_each(|exception| exception.covers.end = end);
            waiting = found.len();
        }
        if found.len() > MAX_EXCEPTIONS {
            break;
        }
    }
    found.truncate(MAX_EXCEPTIONS);
    found
}

fn comments(html: &str, offset: usize, covers: Range<usize>) -> Vec<Exception> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(open) = html[at..].find("<!--").map(|open| at + open)
        && let Some((inside, _)) = html[open + 4..].split_once("-->")
    {
        at = open + 4 + inside.len() + 3;
        let order =
            inside.trim().strip_prefix("ctxgate").and_then(|rest| rest.trim_start().strip_prefix(':'));
        let Some(order) = order else { continue };
        let (names, reason) = order.split_once(':').unwrap_or((order, ""));
        let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
        let names = names.trim().strip_prefix("allow").filter(|_| !reason.is_empty());
        let checks = match names {
            Some(names) => names.split(',').map(|name| Some(name.trim().to_owned())).collect(),
            None => vec![None],
        };
        let span = offset + open..offset + at;
        found.extend(checks.into_iter().map(|check| Exception {
            check,
            reason: reason.clone(),
            span: span.clone(),
            covers: covers.clone(),
        }));
    }
    found
}
