//! What each heading's part of a file costs.

use std::{borrow::Cow, ops::Range};

use pulldown_cmark::{Event, Parser, Tag};
use serde::Serialize;

use super::Document;
use crate::Tokens;

/// A heading with its text and its subsections. Text above the first heading has an empty heading.
#[derive(Clone, Debug, Serialize)]
pub struct Section {
    pub heading: String,
    pub line: usize,
    pub tokens: Tokens,
    /// 1 for `#`, up to 6. Text above the first heading has 0.
    #[serde(skip)]
    pub depth: usize,
    /// In the source, from the heading to the end of its last subsection.
    #[serde(skip)]
    pub span: Range<usize>,
}

#[derive(Clone)]
struct Heading {
    start: usize,
    depth: usize,
    line: String,
}

fn headings(document: &Document) -> Vec<Heading> {
    let visible = document.visible();
    let heading = |(event, span): (Event, Range<usize>)| {
        let Event::Start(Tag::Heading { level, .. }) = event else { return None };
        let line = visible[span.clone()].lines().next()?.trim().into();
        Some(Heading { start: span.start, depth: level as usize, line })
    };
    Parser::new(&visible).into_offset_iter().filter_map(heading).collect()
}

impl Document {
    /// Each section before those in it. The text under each heading is counted on its own, so a sum can
    /// differ from the file's count by a few tokens.
    pub fn sections(&self) -> Vec<Section> {
        let shift = |all: &mut Vec<Heading>, own: &Vec<Heading>, by| {
            all.extend(own.iter().map(|heading| Heading { start: heading.start + by, ..heading.clone() }))
        };
        let mut headings = self.read_in_parts(headings, shift);
        headings.insert(0, Heading { start: self.body_start, depth: 0, line: String::new() });
        let ends = Vec::from_iter(headings[1..].iter().map(|next| next.start).chain([self.source.len()]));
        let (mut sections, mut open) = (Vec::<Section>::new(), Vec::<usize>::new());
        for (Heading { start, depth, line: heading }, end) in headings.into_iter().zip(ends) {
            let tokens = self.tokens_of(self.without_comments(start..end).trim());
            open.retain(|&at| (1..depth).contains(&sections[at].depth));
            for &at in &open {
                (sections[at].tokens, sections[at].span.end) = (sections[at].tokens + tokens, end);
            }
            open.push(sections.len());

            sections.push(Section { heading, line: self.line_of(start), tokens, depth, span: start..end });
        }
        sections.retain(|section| section.tokens.0 > 0);
        sections
    }

    fn without_comments(&self, span: Range<usize>) -> Cow<'_, str> {
        let (mut text, mut at) = (Cow::Borrowed(""), span.start);
        let first = self.comments.partition_point(|comment| comment.end <= span.start);
        for comment in self.comments[first..].iter().take_while(|comment| comment.start < span.end) {
            text += &self.source[at..comment.start.max(at)];
            at = comment.end.min(span.end);
        }
        text + &self.source[at..span.end]
    }
}
