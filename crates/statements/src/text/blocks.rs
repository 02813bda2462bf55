//! Splits Markdown into headings, paragraphs, list items, table rows and fenced code.
//!
//! This is a line scanner and not a CommonMark parser. It builds no tree and does no inline work, and
//! it reads the text between XML-like tags, which CommonMark hides as HTML although a model obeys it.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Block<'a> {
    pub kind: BlockKind<'a>,
    /// The text, without the block's own markers.
    pub span: Range<usize>,
    /// The column at which the block starts, which tells what list item it belongs to.
    pub indent: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockKind<'a> {
    Heading { level: usize },
    Paragraph,
    Item,
    HeaderRow,
    Row,
    Code { language: &'a str },
}

pub(crate) struct Blocks<'a> {
    source: &'a str,
    next: Option<Line<'a>>,
    in_list: bool,
    pub in_table: bool,
    pub in_code: bool,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    /// Without indentation, quote markers and trailing space.
    text: &'a str,
    start: usize,
    indent: usize,
    /// Where the following line starts.
    after: usize,
}

impl<'a> Line<'a> {
    fn at(source: &'a str, from: usize) -> Option<Self> {
        let rest = source.get(from..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        let margin = rest[..length].bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | b'>')).count();
        let indent = rest[..margin].bytes().map(|byte| if byte == b'\t' { 4 } else { 1 }).sum();
        let text = rest[margin..length].trim_ascii_end();
        Some(Self { text, start: from + margin, indent, after: from + length + 1 })
    }

    fn end(&self) -> usize {
        self.start + self.text.len()
    }

    fn run_of(&self, byte: u8) -> usize {
        self.text.bytes().take_while(|&other| other == byte).count()
    }

    fn heading_level(&self) -> Option<usize> {
        let level = self.run_of(b'#');
        ((1..=6).contains(&level) && self.text[level..].starts_with([' ', '\t'])).then_some(level)
    }

    fn fence(&self) -> Option<&'a str> {
        let (fence, info) = self.text.split_at(self.run_of(b'`').max(self.run_of(b'~')));
        (fence.len() >= 3 && !info.contains('`')).then_some(fence)
    }

    /// The length of a bullet or number, and of a task box after it.
    fn item_marker(&self) -> Option<usize> {
        let digits = self.text.bytes().take_while(u8::is_ascii_digit).count();
        let marker = match self.text.as_bytes()[digits..] {
            [b'-' | b'*' | b'+', b' ' | b'\t', ..] if digits == 0 => 2,
            [b'.' | b')', b' ' | b'\t', ..] if (1..=9).contains(&digits) => digits + 2,
            _ => return None,
        };
        let has_box = matches!(self.text.as_bytes()[marker..], [b'[', b' ' | b'x' | b'X', b']', b' ', ..]);
        Some(if has_box { marker + 4 } else { marker })
    }

    /// A thematic break, a heading's underline or a table's delimiter row.
    fn is_rule(&self) -> bool {
        self.text.len() >= 3 && self.text.bytes().all(|byte| b"-=*_|: ".contains(&byte))
    }

    fn is_tag(&self) -> bool {
        self.text.starts_with('<') && self.text.find('>') == Some(self.text.len() - 1)
    }

    fn interrupts_text(&self) -> bool {
        match self.text.as_bytes().first() {
            None | Some(b'|') => true,
            Some(byte) if byte.is_ascii_alphabetic() => false,
            Some(_) => {
                self.item_marker().or(self.heading_level()).is_some()
                    || self.fence().is_some()
                    || self.is_rule()
                    || self.is_tag()
            }
        }
    }
}

impl<'a> Blocks<'a> {
    pub fn new(source: &'a str, in_table: bool) -> Self {
        let start = if source.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Self { source, next: Line::at(source, start), in_list: false, in_table, in_code: false }
    }

    fn take_if(&mut self, wanted: impl FnOnce(&Line<'a>) -> bool) -> Option<Line<'a>> {
        let line = self.next.filter(wanted)?;
        self.next = Line::at(self.source, line.after);
        Some(line)
    }

    fn fenced(&mut self, opening: Line<'a>, fence: &str) -> (BlockKind<'a>, Range<usize>) {
        let language = opening.text[fence.len()..].split_ascii_whitespace().next().unwrap_or_default();
        let start = opening.after.min(self.source.len());
        let mut end = start;
        self.in_code = true;
        while let Some(line) = self.take_if(|_| true) {
            if line.text.starts_with(fence) && line.fence() == Some(line.text) {
                self.in_code = false;
                break;
            }
            end = line.end();
        }
        (BlockKind::Code { language }, start..end)
    }

    /// Takes the lines that continue `first`, and gives the end of the last.
    fn continuation(&mut self, first: Line<'a>) -> usize {
        let mut end = first.end();
        while let Some(line) = self.take_if(|line| !line.interrupts_text()) {
            end = line.end();
        }
        end
    }

    fn prose(&mut self, line: Line<'a>) -> (BlockKind<'a>, Range<usize>) {
        if let Some(rule) = self.take_if(|next| next.is_rule() && !next.text.contains(['*', '_'])) {
            self.in_table = rule.text.contains('|');
            let level = if rule.text.starts_with('=') { 1 } else { 2 };
            let kind = if self.in_table { BlockKind::HeaderRow } else { BlockKind::Heading { level } };
            return (kind, line.start..line.end());
        }
        if line.text.starts_with('|') || (self.in_table && line.text.contains('|')) {
            return (BlockKind::Row, line.start..line.end());
        }
        (BlockKind::Paragraph, line.start..self.continuation(line))
    }
}

impl<'a> Iterator for Blocks<'a> {
    type Item = Block<'a>;

    fn next(&mut self) -> Option<Block<'a>> {
        loop {
            let line = self.take_if(|_| true)?;
            if line.text.is_empty() || line.is_rule() || line.is_tag() {
                self.in_table = false;
                continue;
            }
            self.in_list &= line.indent > 0;
            let (kind, span) = if let Some(fence) = line.fence() {
                self.fenced(line, fence)
            } else if let Some(marker) = line.item_marker() {
                self.in_list = true;
                (BlockKind::Item, line.start + marker..self.continuation(line))
            } else if line.indent >= 4 && !self.in_list {
                (BlockKind::Code { language: "" }, line.start..line.end())
            } else if let Some(level) = line.heading_level() {
                (BlockKind::Heading { level }, line.start + level + 1..line.end())
            } else {
                self.prose(line)
            };
            return Some(Block { kind, span, indent: line.indent });
        }
    }
}

/// The trimmed lines of a span that are not blank.
pub(crate) fn lines(source: &str, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let source = &source[..span.end];
    std::iter::successors(Line::at(source, span.start), move |line| Line::at(source, line.after))
        .filter(|line| !line.text.is_empty())
        .map(|line| line.start..line.end())
}

/// The cells of a table row.
pub(crate) fn cells(source: &str, row: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let bytes = source.as_bytes();
    let mut start = row.start + usize::from(bytes.get(row.start) == Some(&b'|'));
    std::iter::from_fn(move || {
        if start >= row.end {
            return None;
        }
        let is_border = |&at: &usize| bytes[at] == b'|' && bytes[at.saturating_sub(1)] != b'\\';
        let cell = start..(start..row.end).find(is_border).unwrap_or(row.end);
        start = cell.end + 1;
        Some(cell)
    })
}
