//! Cuts a large document into parts that Markdown reads alike alone and in place.
//!
//! A history has hundreds of versions of one large file, and each differs from the last in a few lines. Equal
//! parts are one [`Document`], so what is derived from a part is worked out once for all versions.

use std::{hash::BuildHasher, ops::Range};

use pulldown_cmark::{Event, Options, Parser, Tag};
use rustc_hash::FxBuildHasher;

use super::{lines, markdown::with_plain_tags};
use crate::prelude::*;

/// A smaller text is read whole.
pub(crate) const LARGE: usize = 8 * 1024;

/// Each part that has been seen, by its text. `None` for one that cannot stand alone.
type Known = FxHashMap<Arc<str>, Option<Arc<Document>>>;

pub struct Part {
    /// Its offset in the whole.
    pub start: usize,
    pub document: Arc<Document>,
}

/// Where blocks start at the margin after `from`, unless they seem to be in a code block: subheadings, and
/// enough list items and paragraphs to keep parts short. So an edit moves no cut past the next subheading.
pub(crate) fn cuts(text: &str, from: usize) -> impl Iterator<Item = usize> {
    const SHORT: usize = 1000;
    let (mut start, mut last, mut in_code, mut was_blank, mut was_numbered) =
        (from, from, false, false, false);
    lines(&text[from..]).filter_map(move |line| {
        let at = start;
        start += line.len();
        let unindented = line.trim_start_matches([' ', '\t']);
        let is_fence = unindented.starts_with("```") || unindented.starts_with("~~~");
        in_code ^= is_fence;
        // A number opens an item only after a blank line or another item.
        let number = line.bytes().take_while(u8::is_ascii_digit).count();
        was_numbered =
            (was_blank || was_numbered) && (1..9).contains(&number) && line[number..].starts_with(". ");
        let marked = ["- ", "## ", "### ", "#### "].iter().find_map(|mark| line.strip_prefix(mark));
        let rest = marked.or((was_blank || was_numbered).then_some(line));
        was_blank = matches!(unindented, "\n" | "\r\n");
        // With anything else after its mark, the line could be a rule or the second row of a table.
        let opens_block =
            rest?.trim_start_matches('*').starts_with(|c: char| c.is_alphanumeric() || "`[".contains(c));
        let is_chosen = line.starts_with('#') || line.len().max(at - last) > SHORT;
        (at > from && !in_code && !is_fence && is_chosen && opens_block).then(|| {
            last = at;
            at
        })
    })
}

/// Empty if the text is small, or if what stands in one part could change how another is read.
pub(super) fn split(source: &str, body_start: usize) -> Vec<Part> {
    static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
    if source.len() < LARGE {
        return Vec::new();
    }
    let bounds = Vec::from_iter([0].into_iter().chain(cuts(source, body_start)).chain([source.len()]));
    let part = |bounds: &[usize]| {
        let text = &source[bounds[0]..bounds[1]];
        let seen = lock(&KNOWN).get(text).cloned();
        let document = seen.unwrap_or_else(|| {
            let document = Arc::new(Document::parse_whole(text.into()));
            let checked = stands_alone(&document).then(|| document.clone());
            lock(&KNOWN).entry(document.source.clone()).or_insert(checked).clone()
        });
        Some(Part { start: bounds[0], document: document? })
    };
    bounds.windows(2).filter(|_| bounds.len() > 2).map(part).collect::<Option<_>>().unwrap_or_default()
}

/// Whether a part leaves no block of code or HTML open, and defines no link for the rest to use.
fn stands_alone(part: &Document) -> bool {
    let is_closed = |text: &str, options| {
        let followed = format!("{text}{}# Next", if text.ends_with('\n') { "" } else { "\n" });
        let mut events = Parser::new_ext(&followed, options).into_offset_iter();
        events.reference_definitions().iter().next().is_none()
            && events.any(|(event, at)| {
                matches!(event, Event::Start(Tag::Heading { .. })) && at.start >= text.len()
            })
    };
    let may_reach_out = ["```", "~~~", "<", "]:"].iter().any(|mark| part.source.contains(mark));
    !may_reach_out
        || is_closed(&with_plain_tags(&part.source[part.body_start..]), Options::empty())
            && is_closed(&part.visible(), Options::ENABLE_TABLES)
}

/// A span of a part as a span of the whole, in which the part starts at `start`.
pub fn shifted(span: &Range<usize>, start: usize) -> Range<usize> {
    span.start + start..span.end + start
}

impl Document {
    /// Empty if it has to be read whole.
    pub fn parts(&self) -> &[Part] {
        self.parts.get_or_init(|| split(&self.source, self.body_start))
    }

    /// The tokens of a span of the source. Of a large document, each part's share is counted only once.
    pub(super) fn tokens_in(&self, span: Range<usize>) -> Tokens {
        let count = |Part { start, document }: &Part| {
            let end = start + document.source.len();
            let own = span.start.saturating_sub(*start)..span.end.min(end) - start;
            let is_cut = [span.start < *start, end < span.end];
            let variant = FxBuildHasher.hash_one((&own, is_cut)) as usize;
            let count = |part: &Self| Tokens::count_in_parts(&part.source[own.clone()], is_cut);
            // A part can hold any number of small sections, and keeps only a few results.
            if own.len() * 2 > document.source.len() {
                *document.derived_as(variant, count)
            } else {
                count(document)
            }
        };
        let first = self.parts().partition_point(|part| part.start <= span.start).checked_sub(1);
        let Some(first) = first else { return Tokens::count(&self.source[span]) };
        self.parts()[first..].iter().take_while(|part| part.start < span.end).map(count).sum()
    }

    /// What `read` finds in this document, put together from what it finds in each part. `append` adds that to
    /// the result, and gets the part's offset.
    pub fn read_in_parts<T: Default + Send + Sync + 'static>(
        &self,
        read: impl Fn(&Self) -> T,
        append: impl Fn(&mut T, &T, usize),
    ) -> T {
        let mut all = if self.parts().is_empty() { read(self) } else { T::default() };
        for part in self.parts() {
            append(&mut all, &part.document.derived(&read), part.start);
        }
        all
    }
}
