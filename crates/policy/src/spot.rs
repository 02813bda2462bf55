//! A place in a file, and the part of its line that a report quotes.

use std::{ops::Range, sync::Arc};

use ctxgate_context::Document;
use serde::Serialize;

use crate::text::secrets::Secrets;

#[derive(Clone, Default, Serialize)]
pub struct Spot {
    pub path: String,
    /// 1 for a whole file.
    pub line: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
    /// Known once the finding is sealed, unless it is about a whole file.
    #[serde(skip)]
    pub region: Option<Region>,
    #[serde(skip)]
    pub document: Option<Arc<Document>>,
    #[serde(skip)]
    pub span: Option<Range<usize>>,
}

/// Where on its line a spot starts, and where it ends. Columns count UTF-16 units from 1, as in SARIF.
#[derive(Clone, Copy)]
pub struct Region {
    pub start_column: usize,
    pub end_line: usize,
    /// That of the character after it.
    pub end_column: usize,
}

/// The line of a spot, or a part of a long one, with credentials masked.
#[derive(Clone)]
pub struct Excerpt {
    pub text: String,
    pub highlight: Range<usize>,
}

impl Spot {
    pub fn path(path: impl Into<String>) -> Self {
        Self { path: path.into(), line: 1, ..Self::default() }
    }

    pub fn file(path: impl Into<String>, document: &Arc<Document>) -> Self {
        Self { document: Some(document.clone()), ..Self::path(path) }
    }

    pub fn at(self, span: Range<usize>) -> Self {
        let line = self.document.as_ref().map_or(1, |document| document.line_of(span.start));
        Self { line, span: Some(span), ..self }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// The credentials in its file.
    pub fn secrets(&self) -> Option<Arc<Secrets>> {
        Some(Secrets::of(&self.path, self.document.as_ref()?))
    }

    /// The whole lines that it stands in, unless it is about a whole file or its frontmatter.
    pub fn lines(&self) -> Option<Range<usize>> {
        let (document, span) = (self.document.as_ref()?, self.span.as_ref()?);
        let source = &document.source;
        let start = source[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let end = source[span.end..].find('\n').map_or(source.len(), |at| span.end + at);
        (span.start >= document.body_start()).then_some(start..end)
    }

    pub(crate) fn measure(&self) -> Option<Region> {
        let (document, span) = (self.document.as_ref()?, self.span.clone()?);
        let end = span.start + document.source.get(span.clone())?.trim_end_matches(['\r', '\n']).len();
        let column = |at: usize| {
            let line = document.source[..at].rsplit('\n').next().unwrap_or_default();
            1 + if line.is_ascii() { line.len() } else { line.encode_utf16().count() }
        };
        let (start_column, end_column) = (column(span.start), column(end));
        Some(Region { start_column, end_line: document.line_of(end), end_column })
    }

    pub(crate) fn cut_excerpt(&self, secrets: &Secrets) -> Option<Excerpt> {
        const BEFORE: usize = 50;
        const WIDTH: usize = 130;
        let (source, span) = (&self.document.as_ref()?.source, self.span.clone()?);
        let near = source.floor_char_boundary(span.start.saturating_sub(WIDTH));
        let line = source[near..span.start].rfind('\n').map_or(near, |at| near + at + 1);
        let start = if span.end - line > WIDTH {
            source.floor_char_boundary(span.start.saturating_sub(BEFORE)).max(line)
        } else {
            line
        };
        let far = source.ceil_char_boundary(start + WIDTH).max(span.start);
        let end = source[span.start..far].find(['\r', '\n']).map_or(far, |at| span.start + at);
        let [before, inside, after] =
            [start..span.start, span.start..span.end.min(end), span.end.min(end)..end]
                .map(|part| secrets.mask_part(source, part));
        let before =
            if start > 0 && !source[..start].ends_with('\n') { format!("…{before}") } else { before };
        let more = if source[end..].starts_with(|c| c != '\r' && c != '\n') { "…" } else { "" };
        Some(Excerpt {
            highlight: before.len()..before.len() + inside.len(),
            text: [&before, &inside, &after, more].concat(),
        })
    }
}
