//! Finds a file's imports, and the comments that the client drops from it.
//!
//! The client's Markdown parser is not quite CommonMark, and it scans some text twice: once as parsed and
//! once as written. Both are modelled here, from the recorded `imports-*` and `text-*` cases.

use std::{borrow::Cow, ops::Range};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use rustc_hash::FxHashMap;

use super::{Part, is_space, shifted};

#[derive(Clone, Debug)]
pub struct Import {
    /// The path as the client takes it, without fragment or trailing punctuation.
    pub target: String,
    /// From the `@` to the end of the path.
    pub span: Range<usize>,
    /// False if it is found only because a list item is also scanned with its markup, code spans included.
    pub in_prose: bool,
}

#[derive(Default)]
pub(super) struct Scan {
    pub imports: Vec<Import>,
    pub comments: Vec<Range<usize>>,
    /// Where in `imports` each target is.
    seen: FxHashMap<String, usize>,
}

impl Scan {
    /// Keeps one import of each target: the first in prose, or else the first.
    fn add(&mut self, import: Import) {
        let at = *self.seen.entry(import.target.clone()).or_insert(self.imports.len());
        match self.imports.get_mut(at) {
            Some(known) if import.in_prose && !known.in_prose => *known = import,
            Some(_) => {}
            None => self.imports.push(import),
        }
    }
}

enum Block {
    Item { after_list: bool },
    Other,
}

#[derive(Default)]
struct Scanner<'a> {
    source: &'a str,
    body_start: usize,
    scan: Scan,
    blocks: Vec<Block>,
    /// How many code blocks and images are open.
    hidden: usize,
    in_heading: bool,
    /// The current run of inline content, and the text nodes in it.
    run: Option<Range<usize>>,
    nodes: Vec<Range<usize>>,
}

pub(super) fn scan<'p>(source: &str, start: usize, parts: impl FnOnce() -> &'p [Part]) -> Scan {
    let body = &source[start..];
    if !body.contains('@') && memchr::memmem::find(body.as_bytes(), b"<!--").is_none() {
        return Scan::default();
    }
    let (mut scanner, parts) = (Scanner { source, body_start: start, ..Scanner::default() }, parts());
    for Part { start, document } in parts {
        scanner.scan.comments.extend(document.comments.iter().map(|comment| shifted(comment, *start)));
        for import in &document.imports {
            scanner.scan.add(Import { span: shifted(&import.span, *start), ..import.clone() });
        }
    }
    if parts.is_empty() {
        for (event, range) in Parser::new(&with_plain_tags(body)).into_offset_iter() {
            scanner.step(&event, shifted(&range, start));
        }
    }
    scanner.scan
}

/// The client takes `<a_b>` for a tag and CommonMark does not, so the parser gets `<a-b>`.
pub(super) fn with_plain_tags(body: &str) -> Cow<'_, str> {
    let mut copy = Cow::Borrowed(body);
    for at in memchr::memchr_iter(b'<', body.as_bytes()) {
        let start = at + 1 + usize::from(body[at + 1..].starts_with('/'));
        let rest = &body[start..];
        let length = rest.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"_-".contains(b)).count();
        let name = &rest[..length];
        if name.contains('_') && name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            copy.to_mut().replace_range(start..start + length, &name.replace('_', "-"));
        }
    }
    copy
}

impl Scanner<'_> {
    fn step(&mut self, event: &Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::Image { .. }) => self.inline(range, 1),
            Event::End(TagEnd::Image) => self.hidden -= 1,
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. })
            | Event::Code(_)
            | Event::InlineHtml(_)
            | Event::SoftBreak
            | Event::HardBreak => self.inline(range, 0),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) | Event::Html(_) => {}
            Event::Text(_) if self.hidden > 0 => {}
            Event::Text(_) => self.text(range),
            _ => {
                self.end_run();
                self.block(event, range);
            }
        }
    }

    fn block(&mut self, event: &Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::Item) => self.blocks.push(Block::Item { after_list: false }),
            Event::Start(Tag::BlockQuote(_)) => self.blocks.push(Block::Other),
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => drop(self.blocks.pop()),
            Event::End(TagEnd::List(_)) => {
                if let Some(Block::Item { after_list }) = self.blocks.last_mut() {
                    *after_list = true;
                }
            }
            Event::Start(Tag::Heading { .. }) => self.in_heading = true,
            Event::End(TagEnd::Heading(_)) => self.in_heading = false,
            Event::Start(Tag::CodeBlock(_)) => self.hidden += 1,
            Event::End(TagEnd::CodeBlock) => self.hidden -= 1,
            Event::Start(Tag::HtmlBlock) => {
                self.hidden += 1;
                self.html(range);
            }
            Event::End(TagEnd::HtmlBlock) => self.hidden -= 1,
            _ => {}
        }
    }

    fn inline(&mut self, range: Range<usize>, hides: usize) {
        self.hidden += hides;
        let run = self.run.get_or_insert(range.clone());
        run.end = run.end.max(range.end);
    }

    fn text(&mut self, mut range: Range<usize>) {
        let joins = self.nodes.last().is_some_and(|node| node.end == range.start);
        let escaped = !joins && self.source[..range.start].ends_with('\\');
        self.inline(range.start - usize::from(escaped)..range.end, 0);
        if escaped && self.source[range.clone()].starts_with(|c: char| c.is_ascii_punctuation()) {
            range.start += 1;
        }
        match self.nodes.last_mut() {
            Some(node) if joins => node.end = range.end,
            _ => self.nodes.push(range),
        }
    }

    fn end_run(&mut self) {
        let Some(run) = self.run.take() else { return };
        if !self.in_heading && matches!(self.blocks.last(), Some(Block::Item { after_list: false })) {
            self.find_imports(run, false);
        }
        for node in std::mem::take(&mut self.nodes) {
            self.find_imports(node, true);
        }
    }

    fn html(&mut self, range: Range<usize>) {
        let source = self.source;
        if !source[range.clone()].trim_start().starts_with("<!--") {
            return;
        }
        let (mut comments, mut residue) = (Vec::new(), Vec::new());
        let mut at = range.start;
        while let Some(open) = source[at..range.end].find("<!--").map(|open| at + open)
            && let Some(close) = source[open + 4..range.end].find("-->")
        {
            residue.push(at..open);
            at = open + 4 + close + 3;
            comments.push(open..at);
        }
        if comments.is_empty() {
            return;
        }
        residue.push(at..range.end);
        if residue.iter().all(|part| source[part.clone()].trim_matches(is_space).is_empty()) {
            let start = source[..range.start].trim_end_matches(' ').len();
            let end = source.len() - source[range.end..].trim_start_matches(['\r', '\n']).len();
            let floor = self.scan.comments.last().map_or(self.body_start, |last| last.end);
            comments = vec![Range { start: start.max(floor), end }];
        }
        for part in residue {
            self.find_imports(part, true);
        }
        if self.blocks.is_empty() {
            self.scan.comments.extend(comments);
        }
    }

    fn find_imports(&mut self, node: Range<usize>, in_prose: bool) {
        let text = &self.source[node.clone()];
        let mut next = 0;
        for at in memchr::memchr_iter(b'@', text.as_bytes()) {
            if at < next || !text[..at].chars().next_back().is_none_or(is_space) {
                continue;
            }
            let written = path_at(&text[at + 1..]);
            next = at + 1 + written.len();
            let Some(path) = clean(written) else { continue };
            let span = shifted(&(at..at + 1 + path.len()), node.start);
            self.scan.add(Import { target: path.replace("\\ ", " "), span, in_prose });
        }
    }
}

/// Up to white space or a backslash, but past an escaped space.
fn path_at(text: &str) -> &str {
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        if is_space(c) || c == '\\' && chars.next_if(|(_, next)| *next == ' ').is_none() {
            return &text[..at];
        }
    }
    text
}

fn clean(written: &str) -> Option<&str> {
    let path = written.split('#').next()?;
    let bare = path.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '}']);
    let is_markdown = bare.len() >= 3 && bare.as_bytes()[bare.len() - 3..].eq_ignore_ascii_case(b".md");
    let path = if is_markdown { bare } else { path };
    let plain = path.starts_with(|c: char| c.is_ascii_alphanumeric() || "._-".contains(c));
    (plain || path.starts_with("~/") || path.starts_with('/') && path != "/").then_some(path)
}
