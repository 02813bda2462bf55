//! One instruction file as the client reads it. Parsing never fails.

mod derived;
mod frontmatter;
mod library;
mod markdown;
pub(crate) mod parts;
mod sections;

use std::{
    borrow::Cow,
    hash::BuildHasher,
    ops::Range,
    sync::{Arc, OnceLock},
};

pub use frontmatter::{Frontmatter, Yaml};
pub use library::Library;
pub use markdown::Import;
pub use parts::{Part, shifted};
pub use sections::Section;

pub(crate) use crate::text::is_space;
pub use crate::text::{decode, lines, lossy};
use crate::{Tokens, pattern::RulePattern};

#[derive(Default)]
pub struct Document {
    /// The whole file. Every span is a range of this.
    pub source: Arc<str>,
    /// Whether the file is too large for the client. Its source is then empty.
    pub too_large: bool,
    pub frontmatter: Option<Frontmatter>,
    pub imports: Vec<Import>,
    /// Few files have an `@` or its full-width form, and only those can hold an import or something like one.
    pub has_at_sign: bool,
    /// The comment blocks that the client drops.
    pub comments: Vec<Range<usize>>,
    body_start: usize,
    /// The loaded text, where it is not simply the trimmed body.
    edited: Option<String>,
    trimmed: OnceLock<Range<usize>>,
    tokens: OnceLock<Tokens>,
    line_starts: OnceLock<Vec<usize>>,
    text_hash: OnceLock<u64>,
    parts: OnceLock<Vec<Part>>,
    derived: derived::Derived,
}

impl Document {
    pub fn parse(source: Arc<str>) -> Self {
        Self::parse_with(source, OnceLock::new())
    }

    /// The same without any use of [`Document::parts`].
    pub fn parse_whole(source: Arc<str>) -> Self {
        Self::parse_with(source, Vec::new().into())
    }

    fn parse_with(source: Arc<str>, parts: OnceLock<Vec<Part>>) -> Self {
        let frontmatter = Frontmatter::parse(&source);
        let body_start = frontmatter.as_ref().map_or(0, |frontmatter| frontmatter.end);
        let scan =
            markdown::scan(&source, body_start, || parts.get_or_init(|| parts::split(&source, body_start)));
        let edited = (!scan.comments.is_empty()).then(|| {
            let mut text = String::with_capacity(source.len());
            let mut at = body_start;
            for comment in &scan.comments {
                text.push_str(&source[at..comment.start]);
                at = comment.end;
            }
            (text + &source[at..]).replace("\r\n", "\n").replace('\r', "\n")
        });
        let markdown::Scan { imports, comments, .. } = scan;
        Self { frontmatter, imports, comments, body_start, edited, parts, ..Self::plain(source) }
    }

    /// Text that loads as it stands.
    pub fn plain(source: Arc<str>) -> Self {
        let has = |sign: &str| memchr::memmem::find(source.as_bytes(), sign.as_bytes()).is_some();
        Self { has_at_sign: has("@") || has("＠"), source, parts: Vec::new().into(), ..Self::default() }
    }

    pub(crate) fn too_large() -> Self {
        Self { too_large: true, ..Self::plain("".into()) }
    }

    /// This file with only `text` loading, which comes from its source up to `end`.
    pub(crate) fn cut(&self, text: String, end: usize) -> Self {
        let mut comments: Vec<_> =
            self.comments.iter().filter(|comment| comment.end <= end).cloned().collect();
        comments.push(end..self.source.len());
        Self { comments, body_start: self.body_start, edited: Some(text), ..Self::plain(self.source.clone()) }
    }

    /// What the model receives.
    pub fn text(&self) -> &str {
        let untrimmed = self.edited.as_deref().unwrap_or(&self.source[self.body_start..]);
        let range = self.trimmed.get_or_init(|| {
            let start = untrimmed.len() - untrimmed.trim_start_matches(is_space).len();
            start..untrimmed.trim_end_matches(is_space).len().max(start)
        });
        &untrimmed[range.clone()]
    }

    pub fn is_blank(&self) -> bool {
        self.text().is_empty()
    }

    pub fn tokens(&self) -> Tokens {
        *self.tokens.get_or_init(|| self.tokens_of(self.text()))
    }

    /// The tokens of a text that is, or is made of, some of the source.
    fn tokens_of(&self, text: &str) -> Tokens {
        match text.as_bytes().first().and_then(|first| self.source.as_bytes().element_offset(first)) {
            Some(start) => self.tokens_in(start..start + text.len()),
            None => Tokens::count(text),
        }
    }

    pub(crate) fn is_counted(&self) -> bool {
        self.tokens.get().is_some()
    }

    pub fn has_same_text(&self, other: &Self) -> bool {
        self.text().len() == other.text().len()
            && self.text_hash() == other.text_hash()
            && self.text() == other.text()
    }

    pub fn text_hash(&self) -> u64 {
        *self.text_hash.get_or_init(|| rustc_hash::FxBuildHasher.hash_one(self.text()))
    }

    /// The patterns that would scope this file as a rule. Empty if it is unscoped.
    pub fn paths(&self) -> &[RulePattern] {
        self.frontmatter.as_ref().map_or(&[], |frontmatter| &frontmatter.paths)
    }

    /// Where the text after the frontmatter starts.
    pub fn body_start(&self) -> usize {
        self.body_start
    }

    /// The source with what does not load turned into spaces, so that offsets stay as they are.
    pub fn visible(&self) -> Cow<'_, str> {
        if self.body_start == 0 && self.comments.is_empty() {
            return Cow::Borrowed(&self.source);
        }
        let mut visible = String::with_capacity(self.source.len());
        for hidden in std::iter::once(&(0..self.body_start)).chain(&self.comments) {
            visible.push_str(&self.source[visible.len()..hidden.start]);
            visible.extend(self.source[hidden.clone()].bytes().map(|b| if b == b'\n' { '\n' } else { ' ' }));
            // Text after a comment on the same line would otherwise look like indented code.
            if !hidden.is_empty() {
                visible.replace_range(hidden.end - 1.., "\n");
            }
        }
        visible.push_str(&self.source[visible.len()..]);
        Cow::Owned(visible)
    }

    /// The line, from 1, of an offset in the source.
    pub fn line_of(&self, offset: usize) -> usize {
        let starts =
            self.line_starts.get_or_init(|| memchr::memchr_iter(b'\n', self.source.as_bytes()).collect());
        starts.partition_point(|&end| end < offset) + 1
    }

    /// Whether the loader treats both alike, whatever else their texts say.
    pub(crate) fn has_same_shape(&self, other: &Self) -> bool {
        let is_same = |a: &Import, b: &Import| (&a.target, a.in_prose) == (&b.target, b.in_prose);
        (self.too_large, self.is_blank()) == (other.too_large, other.is_blank())
            && self.paths().iter().map(|p| &p.written).eq(other.paths().iter().map(|p| &p.written))
            && self.imports.len() == other.imports.len()
            && self.imports.iter().zip(&other.imports).all(|(a, b)| is_same(a, b))
    }
}
