//! What each heading's part of a file costs.

use std::ops::Range;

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

impl Document {
    /// Each section before those in it. The text under each heading is counted on its own, so a sum can
    /// differ from the file's count by a few tokens.
    pub fn sections(&self) -> Vec<Section> {
        let visible = self.visible();
        let mut starts = vec![(self.body_start, 0, "")];
        for (event, range) in Parser::new(&visible).into_offset_iter() {
            if let Event::Start(Tag::Heading { level, .. }) = event {
                let start = range.start;
                starts.push((
                    start,
                    level as usize,
                    visible[range].lines().next().unwrap_or_default().trim(),
                ));
            }
        }
        let ends = starts.iter().skip(1).map(|(start, ..)| *start).chain([visible.len()]);
        let (mut sections, mut open) = (Vec::<Section>::new(), Vec::<usize>::new());
        for (&(start, depth, heading), end) in starts.iter().zip(ends) {
            let tokens = Tokens::count(self.without_comments(start..end).trim());
            open.retain(|&at| (1..depth).contains(&sections[at].depth));
            for &at in &open {
                (sections[at].tokens, sections[at].span.end) = (sections[at].tokens + tokens, end);
            }
            open.push(sections.len());
            let (heading, line) = (heading.into(), self.line_of(start));
            sections.push(Section { heading, line, tokens, depth, span: start..end });
        }
        sections.retain(|section| section.tokens.0 > 0);
        sections
    }

    fn without_comments(&self, span: Range<usize>) -> String {
        let (mut text, mut at) = (String::new(), span.start);
        let first = self.comments.partition_point(|comment| comment.end <= span.start);
        for comment in self.comments[first..].iter().take_while(|comment| comment.start < span.end) {
            text.push_str(&self.source[at..comment.start.max(at)]);
            at = comment.end.min(span.end);
        }
        text + &self.source[at..span.end]
    }
}
