//! Cuts a large document into parts that Markdown reads alike alone and in place.
//!
//! A history has hundreds of versions of one large file, and each differs from the last in a few lines. Equal
//! parts are one [`Document`], so what is derived from a part is worked out once for all versions.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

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

/// The starts of the headings and of some list items after `from`, unless they seem to be in a code block. Each
/// is chosen by its own line, so an edit moves no other cut.
pub(crate) fn cuts(text: &str, from: usize) -> impl Iterator<Item = usize> {
    let (mut start, mut in_code) = (from, false);
    lines(&text[from..]).filter_map(move |line| {
        let at = start;
        start += line.len();
        in_code ^= ["```", "~~~"].iter().any(|fence| line.trim_ascii_start().starts_with(fence));
        let is_chosen = line.starts_with('#') || line.len() > 400 || line.len().is_multiple_of(8);
        // With anything else after its mark, the line could be a rule or the second row of a table.
        let opens_block =
            ["- ", "## ", "### ", "#### "].iter().filter_map(|mark| line.strip_prefix(mark)).any(|rest| {
                rest.trim_start_matches('*').starts_with(|c: char| c.is_alphanumeric() || "`[".contains(c))
            });
        (at > from && !in_code && is_chosen && opens_block).then_some(at)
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
