//! What checks read out of a document's text.

pub mod blocks;
pub mod commands;
pub mod mentions;
pub mod passages;
mod trees;

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

/// The code and the HTML of a text, which are shown or hidden but not meant as they stand. In order.
pub fn verbatim(markdown: &str) -> Vec<Range<usize>> {
    let is_verbatim = |event: &Event| {
        matches!(
            event,
            Event::Code(_) | Event::InlineHtml(_) | Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock)
        )
    };
    Parser::new(markdown)
        .into_offset_iter()
        .filter(|(event, _)| is_verbatim(event))
        .map(|(_, span)| span)
        .collect()
}
