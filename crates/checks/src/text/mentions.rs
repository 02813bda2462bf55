//! The paths and the commands that a document names.

use std::ops::Range;

use ctxgate_context::Document;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::commands::{self, Command};

/// No more of one file are looked at.
const MAX_MENTIONS: usize = 5000;

#[derive(Default)]
pub struct Mentions {
    /// Sorted by path.
    pub paths: Vec<PathMention>,
    pub commands: Vec<Command>,
}

pub struct PathMention {
    /// Without a fragment, a line number or a trailing `/`.
    pub path: String,
    pub span: Range<usize>,
    pub is_link: bool,
    pub is_dir: bool,
    /// It is a word of a command, or has a leading `/`, and so is known to be a path only if it once existed.
    pub is_doubtful: bool,
}

const HEDGES: &str = "e.g eg example examples such like say instance create creates created creating new \
    generate generates generated output outputs emits produces writes written never not \
    no don't don’t doesn't avoid without instead removed deleted renamed moved former \
    formerly old previously was were retired gone replaced optional if planned future \
    todo will would gitignored ignored wrong bad ❌ repo upstream once while until";

/// Whether the words around a mention say that it is an example, is yet to be made, or must not exist.
pub fn is_hedged(source: &str, span: &Range<usize>) -> bool {
    let near =
        source.floor_char_boundary(span.start.saturating_sub(160))..source.ceil_char_boundary(span.end + 100);
    let (before, after) = (&source[near.start..span.start], &source[span.end..near.end]);
    let starts =
        ["\n\n", "\n\r\n", "\n-", "\n*", "\n|", "\n#", "\n  -"].iter().filter_map(|mark| before.rfind(mark));
    let ends = ["\n", ". "].iter().filter_map(|mark| after.find(mark));
    let sentence = before.rmatch_indices(". ").map(|(at, _)| at).find(|&at| !before[..at].ends_with("e.g"));
    let around =
        [&before[starts.chain(sentence).max().unwrap_or(0)..], &after[..ends.min().unwrap_or(after.len())]];
    let mut words = around.iter().flat_map(|text| text.split_whitespace()).filter(|word| !word.contains('`'));
    words.any(|word| {
        let word = word.trim_matches(|c: char| c.is_ascii_punctuation());
        HEDGES.split(' ').any(|hedge| hedge.eq_ignore_ascii_case(word))
    })
}

pub fn find(document: &Document) -> Mentions {
    let visible = document.visible();
    let (mut mentions, mut in_shell, mut has_moved, mut in_link) = (Mentions::default(), false, false, false);
    for (event, span) in Parser::new_ext(&visible, Options::ENABLE_TABLES).into_offset_iter() {
        let mut path = |text: &str, is_link, is_doubtful| {
            let path = text.trim_end_matches('/');
            mentions.paths.push(PathMention {
                path: path.into(),
                span: span.clone(),
                is_link,
                is_dir: path != text,
                is_doubtful,
            });
        };
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                in_link = true;
                link_path(&dest_url).into_iter().for_each(|text| path(&text, true, false));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => in_link = false,
            Event::Code(code) => match code_path(&code) {
                Some(text) if !in_link => path(text, false, false),
                _ => {
                    let words = code.split(' ').take(12).filter(|word| !in_link && !word.contains("//"));
                    let words =
                        words.filter_map(|word| code_path(word.split("::").next()?.trim_start_matches('/')));
                    words.filter(|word| word.contains('/')).for_each(|word| path(word, false, true));
                    mentions.commands.extend(commands::find(&code, &span, &mut false));
                }
            },
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                (in_shell, has_moved) =
                    (matches!(&*language, "" | "sh" | "bash" | "shell" | "zsh" | "console"), false);
            }
            Event::End(TagEnd::CodeBlock) => in_shell = false,
            Event::Text(_) if in_shell => {
                let mut at = span.start;
                for line in visible[span].split_inclusive('\n') {
                    let code = line.split('#').next().unwrap_or(line);
                    let span = at + code.len() - code.trim_start().len()..at + code.trim_end().len();
                    mentions.commands.extend(commands::find(code, &span, &mut has_moved));
                    at += line.len();
                }
            }
            _ => {}
        }
        if mentions.paths.len() + mentions.commands.len() >= MAX_MENTIONS {
            break;
        }
    }
    mentions.commands.truncate(MAX_MENTIONS);
    mentions.paths.sort_by(|a, b| a.path.cmp(&b.path));
    mentions
}

fn without_line_number(text: &str) -> &str {
    text.split_once(':')
        .filter(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(text, |(path, _)| path)
}

fn link_path(url: &str) -> Option<String> {
    let path = without_line_number(url.split(['#', '?']).next()?);
    let first = path.split('/').next()?;
    let is_host = first.starts_with("www.")
        || [".com", ".org", ".io", ".dev", ".net"].iter().any(|end| first.ends_with(end));
    let is_path = path.contains(['/', '.'])
        && !path.starts_with(['/', '~'])
        && !path.contains([':', '<', '{', '*', '$', '@', '\\']);
    (is_path && !is_host && !path.contains("..."))
        .then(|| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
}

fn code_path(code: &str) -> Option<&str> {
    let path = without_line_number(code.split('#').next()?);
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "._-/+".contains(c));
    let has_name = path.contains(char::is_alphabetic) && path.contains(['/', '.']);
    (is_plain && has_name && !path.starts_with(['/', '-']) && !path.contains("...") && !path.contains("//"))
        .then_some(path)
}
