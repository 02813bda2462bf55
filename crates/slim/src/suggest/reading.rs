//! What stands in one unit: its sentences, the names that it mentions, its code and its tables.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// Whether `word` is in a list that has spaces between its words.
pub(super) fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|own| own == word)
}

/// The words of a text, in lower case. `C#`, `C++` and `don't` are one word each.
pub(super) fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"#+'’".contains(c));
    let words = words.map(|word| word.trim_matches(['\'', '’']).trim_start_matches(['#', '+']));
    words.filter(|word| !word.is_empty()).map(|word| word.to_lowercase().replace('’', "'")).collect()
}

/// Whether one of the [`words`] of a text is in such a list.
pub(super) fn has_any(text: &str, list: &str) -> bool {
    words(text).iter().any(|word| is_among(list, word))
}

/// A sentence that opens with one of these is an order.
const ORDERS: &str =
    "use run prefer keep ensure ask write follow no only before after store put sign open install";
/// So is one that has one of these anywhere.
const COMMANDING: &str = "never always must don't should shall required mandatory forbidden avoid";

#[derive(Default)]
pub(super) struct Sentence {
    /// Where its paragraph, list item or table row starts in the unit.
    pub at: usize,
    /// Without those in code spans.
    pub words: Vec<String>,
    /// Its code spans, and the destinations of its links.
    pub code: Vec<String>,
    pub is_heading: bool,
    /// Whether it is a table's row, or a list item that opens with a name: something to look up.
    pub is_entry: bool,
}

impl Sentence {
    pub fn has_any(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_among(list, word))
    }

    /// Whether it has one of these runs of words.
    pub fn has_phrase(&self, phrases: &[&str]) -> bool {
        let text = format!(" {} ", self.words.join(" "));
        phrases.iter().any(|phrase| text.match_indices(phrase).any(|(at, _)| text[..at].ends_with(' ')))
    }

    pub fn opens_with(&self, list: &str) -> bool {
        self.words.first().is_some_and(|word| is_among(list, word))
    }

    /// Whether it tells its reader what to do, as against describing something.
    pub fn is_order(&self) -> bool {
        self.order_words().next().is_some()
    }

    /// Whether it gives an order within a few words of one in `list`, or opens with one.
    pub fn has_order_about(&self, list: &str) -> bool {
        let is_near = |at: usize| {
            self.words.iter().take(at + 7).skip(at.saturating_sub(4)).any(|it| is_among(list, it))
        };
        self.order_words().any(is_near) || self.opens_with(list) && !self.is_entry
    }

    fn order_words(&self) -> impl Iterator<Item = usize> {
        (0..self.words.len()).filter(|&at| {
            match (&*self.words[at], self.words.get(at + 1).map_or("", String::as_str)) {
                ("do", "not") | ("make", "sure") | ("use", "before") => true,
                ("before", "you" | "committing" | "each" | "every") => true,
                (word, _) => {
                    is_among(COMMANDING, word) || at == 0 && !self.is_entry && is_among(ORDERS, word)
                }
            }
        })
    }
}

pub(super) struct Fence {
    pub at: usize,
    /// In lower case. Empty if it names none.
    pub language: String,
    pub text: String,
}

#[derive(Default)]
pub(super) struct Reading {
    pub bytes: usize,
    pub sentences: Vec<Sentence>,
    pub fences: Vec<Fence>,
    pub table_bytes: usize,
    pub table_rows: usize,
    /// The items of its longest numbered list, and that list's size.
    pub steps: (usize, usize),
    /// The size of the list items that open with a name in a code span or a link, and their number.
    pub entry_bytes: usize,
    pub entries: usize,
}

impl Reading {
    pub fn of(text: &str) -> Self {
        let mut reading =
            Self { bytes: text.trim().len(), sentences: vec![Sentence::default()], ..Self::default() };
        let (mut in_fence, mut lists, mut entries_end) = (false, Vec::new(), 0);
        for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    let info = if let CodeBlockKind::Fenced(info) = kind { words(&info) } else { Vec::new() };
                    let language = info.into_iter().next().unwrap_or_default();
                    reading.fences.push(Fence { at: range.start, language, text: String::new() });
                    in_fence = true;
                }
                Event::End(TagEnd::CodeBlock) => in_fence = false,
                Event::Text(code) if in_fence => {
                    reading.fences.last_mut().into_iter().for_each(|fence| fence.text += &code)
                }
                Event::Start(Tag::Table(_)) => reading.table_bytes += range.len(),
                Event::Start(Tag::TableRow) => {
                    reading.table_rows += 1;
                    reading.open(range.start, false);
                    reading.last().is_entry = true;
                }
                Event::Start(Tag::List(first)) => lists.push((first.is_some(), 0)),
                Event::End(TagEnd::List(_)) => {
                    let numbered = lists.pop().filter(|(is_numbered, _)| *is_numbered);
                    reading.steps =
                        reading.steps.max(numbered.map_or((0, 0), |(_, items)| (items, range.len())));
                }
                Event::Start(Tag::Item) => {
                    lists.last_mut().into_iter().for_each(|(_, items)| *items += 1);
                    reading.open(range.start, false);
                    if text[range.clone()].trim_start_matches(['-', '*', '+', ' ']).starts_with(['`', '[']) {
                        reading.last().is_entry = true;
                        reading.entries += 1;
                        reading.entry_bytes += range.end.saturating_sub(range.start.max(entries_end));
                        entries_end = entries_end.max(range.end);
                    }
                }
                Event::Start(Tag::Paragraph | Tag::HtmlBlock) => reading.open(range.start, false),
                Event::Start(Tag::Heading { .. }) => reading.open(range.start, true),
                Event::Start(Tag::Link { dest_url: code, .. }) | Event::Code(code) => {
                    reading.last().code.push(code.to_string())
                }
                Event::Text(prose) | Event::Html(prose) => reading.add(&prose),
                _ => {}
            }
        }
        reading.sentences.retain(|sentence| !sentence.words.is_empty() || !sentence.code.is_empty());
        reading
    }

    fn last(&mut self) -> &mut Sentence {
        self.sentences.last_mut().expect("one sentence is always open")
    }

    fn open(&mut self, at: usize, is_heading: bool) {
        self.sentences.push(Sentence { at, is_heading, ..Sentence::default() });
    }

    fn add(&mut self, prose: &str) {
        for (index, part) in prose.replace("e.g. ", "eg ").split(". ").enumerate() {
            if index > 0 && !self.last().is_heading {
                let at = self.last().at;
                self.open(at, false);
            }
            self.last().words.extend(words(part));
        }
    }

    /// All that stands in code spans and links.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.sentences.iter().flat_map(|sentence| &sentence.code).map(String::as_str)
    }

    pub fn orders(&self) -> usize {
        self.sentences.iter().filter(|sentence| sentence.is_order()).count()
    }
}
