//! The paths, symbols and commands that a document names. Most of what looks like a path is none, so a check
//! has to prove that from the repository.

use ctxgate_context::document::shifted;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{
    commands::{self, Command},
    trees,
};
use crate::prelude::*;

/// No more of one file are looked at.
const MAX_MENTIONS: usize = 20_000;
/// The languages of the code blocks that hold commands or a drawing. Paths in source code are another file's.
const PLAIN_BLOCKS: [&str; 11] =
    ["", "sh", "bash", "shell", "zsh", "console", "text", "txt", "plain", "plaintext", "tree"];

#[derive(Default)]
pub struct Mentions {
    pub paths: Vec<PathMention>,
    /// Compound identifiers in code spans.
    pub symbols: Vec<Range<usize>>,
    pub commands: Vec<Command>,
}

#[derive(Clone)]
pub struct PathMention {
    /// Without a fragment, a line number or a trailing `/`.
    pub path: Arc<str>,
    /// Of its whole link or code span, or else of the word.
    pub span: Range<usize>,
    pub markup: Markup,
    pub is_dir: bool,
    /// Whether it opens a list item or a table cell, as the thing that the entry is about.
    pub opens_entry: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Markup {
    Link,
    /// A code span that holds nothing else.
    Code,
    /// A word of a command or of prose.
    Word,
    /// A word after an `@`. In a file that loads, that is an import, which has a check of its own.
    AtSign,
    /// See [`trees::Entry::top`].
    Tree {
        top: Option<usize>,
    },
}

pub fn of(document: &Document) -> Arc<Mentions> {
    document.derived(find)
}

pub fn find(document: &Document) -> Mentions {
    let all = document.read_in_parts(read, Mentions::append);
    if all.count() < MAX_MENTIONS { all } else { read(document) }
}

fn read(document: &Document) -> Mentions {
    let visible = document.visible();
    let (mut mentions, mut in_link) = (Mentions::default(), false);
    // The parser splits text at each character that could be markup, and code blocks at each line.
    let (mut prose, mut block) = (0..0, None::<Vec<Range<usize>>>);
    let mut is_at_entry = false;
    for (event, span) in Parser::new_ext(&visible, Options::ENABLE_TABLES).into_offset_iter() {
        let opens_entry = is_at_entry;
        is_at_entry = matches!(event, Event::Start(Tag::Item | Tag::TableCell))
            || is_at_entry && matches!(event, Event::Start(Tag::Paragraph | Tag::Strong | Tag::Emphasis));
        // The parser takes the middle of `src/__init__.py` for emphasis.
        let is_in_name = matches!(event, Event::Start(Tag::Strong)) && visible[prose.clone()].ends_with('/');
        if is_in_name || prose.start <= span.start && span.end <= prose.end && !span.is_empty() {
            prose.end = prose.end.max(span.end);
            continue;
        }
        if !matches!(event, Event::Text(_)) || span.start != prose.end {
            mentions.add_words(&visible, std::mem::replace(&mut prose, span.start..span.start));
        }
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                in_link = true;
                if let Some(path) = link_path(&dest_url) {
                    mentions.add(&path, span, Markup::Link, false);
                }
            }
            Event::End(TagEnd::Link | TagEnd::Image) => in_link = false,
            Event::Code(code) => {
                let path = without_position(&code);
                // A name such as `Makefile` has no dot, and a command such as `test` no capital.
                let is_path =
                    may_be_path(path) && (path.contains(['/', '.']) || path.starts_with(char::is_uppercase));
                let has_spaces = || path.split_once(' ').is_some_and(|(first, _)| first.contains('/'));
                if !in_link && is_path && !path.starts_with('/') {
                    mentions.add(path, span.clone(), Markup::Code, opens_entry);
                } else if !in_link {
                    if has_spaces() && may_be_path(&path.replace(' ', "")) {
                        mentions.add(path, span.clone(), Markup::Word, false);
                    }
                    mentions.add_words(&visible, span.clone());
                }
                mentions.add_symbols(&visible, span.clone());
                mentions.commands.extend(commands::find(&code, &span, &mut false));
            }
            Event::Html(_) | Event::InlineHtml(_) if !visible[span.clone()].contains("<!--") => {
                mentions.add_words(&visible, span)
            }
            Event::Start(Tag::CodeBlock(_)) => block = Some(Vec::new()),
            Event::End(TagEnd::CodeBlock) => {
                let opening = Parser::new(&visible[span]).next();
                if let Some(Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language)))) = opening
                    && let Some(kind) =
                        PLAIN_BLOCKS.iter().position(|plain| plain.eq_ignore_ascii_case(&language))
                {
                    mentions.add_block(&visible, &block.take().unwrap_or_default(), kind < 6);
                }
                block = None;
            }
            Event::Text(_) => match &mut block {
                Some(parts) => parts.push(span),
                None if in_link => {}
                None => prose.end = span.end,
            },
            _ => {}
        }
        if mentions.count() >= MAX_MENTIONS {
            break;
        }
    }
    mentions.add_words(&visible, prose);
    mentions.paths.truncate(MAX_MENTIONS);
    mentions.commands.truncate(MAX_MENTIONS);
    mentions
}

impl Mentions {
    fn count(&self) -> usize {
        self.paths.len() + self.symbols.len() + self.commands.len()
    }

    /// Adds those of the part that starts at `start`.
    fn append(&mut self, part: &Self, start: usize) {
        self.paths.extend(
            part.paths.iter().map(|one| PathMention { span: shifted(&one.span, start), ..one.clone() }),
        );
        self.symbols.extend(part.symbols.iter().map(|span| shifted(span, start)));
        self.commands.extend(
            part.commands.iter().map(|one| Command { span: shifted(&one.span, start), ..one.clone() }),
        );
    }

    fn add(&mut self, written: &str, span: Range<usize>, markup: Markup, opens_entry: bool) {
        let (path, is_dir) = (written.trim_end_matches('/'), written.ends_with('/'));
        if !matches!(file_name(path), "" | "." | "..") {
            self.paths.push(PathMention { path: path.into(), span, markup, is_dir, opens_entry });
        }
    }

    /// The words with a slash or a dot in them, in prose of any language or in a command.
    fn add_words(&mut self, text: &str, part: Range<usize>) {
        let is_outside = |c: char| {
            !c.is_ascii_alphanumeric() && (!c.is_ascii_graphic() || "\"'`,;=|&<>()[]{}".contains(c))
        };
        for word in text[part].split(is_outside).filter(|word| word.contains(['/', '.'])) {
            // What follows the placeholder in `packages/<name>/index.ts` is no path from anywhere known.
            let at = word.as_ptr().addr() - text.as_ptr().addr();
            let before = &text[text.ceil_char_boundary(at.saturating_sub(60))..at];
            let is_variable =
                before.ends_with('}') && before.rsplit(' ').next().is_some_and(|own| own.contains("${"));
            if word.starts_with('/') && before.ends_with(['>', '}', ']']) && !is_variable {
                continue;
            }
            if self.paths.len() >= MAX_MENTIONS {
                return;
            }
            let word = without_position(word).trim_end_matches(['.', ':', '!', '?', '\\']);
            let (path, markup) = match (word.split_once('/'), word.split_once("/*")) {
                // `$ROOT/scripts/go.sh`, and the directory of `src/billing/*.ts`.
                (Some((variable, rest)), _) if variable.starts_with('$') => (rest, Markup::Word),
                (_, Some((dir, _))) => (&word[..=dir.len()], Markup::Word),
                _ => word.strip_prefix('@').map_or((word, Markup::Word), |path| (path, Markup::AtSign)),
            };
            let path = path.trim_start_matches('/');
            let with_slashes = path.replace("\\_", "_").replace('\\', "/");
            if path.contains(['/', '.']) && may_be_path(&with_slashes) {
                let start = path.as_ptr().addr() - text.as_ptr().addr();
                self.add(&with_slashes, start..start + path.len(), markup, false);
            }
        }
    }

    fn add_symbols(&mut self, text: &str, code: Range<usize>) {
        // A part of a path or of a pattern is no symbol.
        let words = text[code].split_whitespace().filter(|word| !word.contains(['/', '\\', '*']));
        for name in words.flat_map(|word| word.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')) {
            let start = name.as_ptr().addr() - text.as_ptr().addr();
            let after = &text[start + name.len()..];
            let ending = after.strip_prefix('.').and_then(|rest| rest.split(['`', ' ', ':']).next());
            let is_file = ending.is_some_and(|ending| {
                ending.len() <= 4 && ctxgate_context::is_importable(&format!("x.{ending}"))
            });
            self.symbols
                .extend((is_compound(name.as_bytes()) && !is_file).then_some(start..start + name.len()));
        }
    }

    fn add_block(&mut self, text: &str, parts: &[Range<usize>], is_shell: bool) {
        let lines = parts.iter().flat_map(|part| text[part.clone()].lines());
        let lines = lines.map(|line| (line.as_ptr().addr() - text.as_ptr().addr(), line));
        let tree = trees::entries(lines.clone());
        let mut has_moved = false;
        for (at, line) in lines.filter(|_| tree.is_empty()) {
            let code = line.split('#').next().unwrap_or(line);
            let span = at + code.len() - code.trim_start().len()..at + code.trim_end().len();
            if is_shell {
                self.commands.extend(commands::find(code, &span, &mut has_moved));
            }
            self.add_words(text, at..at + code.len());
        }
        self.paths.extend(tree.into_iter().map(|entry| PathMention {
            is_dir: text[entry.span.clone()].ends_with('/'),
            markup: Markup::Tree { top: entry.top },
            path: entry.path.into(),
            span: entry.span,
            opens_entry: false,
        }));
    }
}

/// Whether a word is an identifier of six or more characters that is made of several, as no English word is.
pub fn is_compound(word: &[u8]) -> bool {
    let is_joint = |three: &[u8]| match *three {
        [before, b'_', after] => before != b'_' && after != b'_',
        [before, here, after] => {
            here.is_ascii_uppercase()
                && (before.is_ascii_lowercase() || before != b'_' && after.is_ascii_lowercase())
        }
        _ => false,
    };
    word.len() >= 6 && !word[0].is_ascii_digit() && !word.ends_with(b"_") && word.windows(3).any(is_joint)
}

/// False for a pattern, a placeholder, an address or an option.
pub(super) fn may_be_path(word: &str) -> bool {
    word.len() < 300
        && word.contains(char::is_alphabetic)
        && word.chars().all(|c| c.is_alphanumeric() || "._-/+@$()[]".contains(c))
        && !word.starts_with(['-', '$'])
        && !word.contains("//")
        && !word.replace("[...", "").contains("...")
}

/// Without `#fragment`, `:12` or `::name`.
fn without_position(text: &str) -> &str {
    let text = text.split('#').next().unwrap_or(text);
    let is_position = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit() || c == ':');
    text.split_once(':')
        .filter(|(path, rest)| is_position(rest) && path.contains(['.', '/']))
        .map_or(text, |(path, _)| path)
}

fn link_path(url: &str) -> Option<String> {
    let path = without_position(url.split('?').next()?);
    let first = path.split('/').next()?;
    let is_host = first.starts_with("www.")
        || [".com", ".org", ".io", ".dev", ".net"].iter().any(|end| first.ends_with(end));
    let is_path = path.contains(['/', '.'])
        && !path.starts_with(['/', '~'])
        && !path.contains([':', '<', '{', '*', '$', '@', '\\']);
    (is_path && !is_host && !path.contains("..."))
        .then(|| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
}
