//! Why a pattern matches nothing, and what to write in its place.

use ctxgate_context::{
    document::Yaml,
    pattern::{RulePattern, rule_patterns},
};

use crate::prelude::*;

pub(super) struct Diagnosis<'a> {
    /// The pattern, or the list that it is in.
    pub subject: &'a str,
    pub span: Range<usize>,
    pub fault: &'static str,
    pub help: String,
    /// Empty unless there is one right answer.
    pub edits: Vec<(Range<usize>, String)>,
}

impl<'a> Diagnosis<'a> {
    fn new(document: &Document, written: &'a str, fault: &'static str, help: impl Into<String>) -> Self {
        Self {
            subject: written,
            span: span_of(document, written),
            fault,
            help: help.into(),
            edits: Vec::new(),
        }
    }
}

/// Whether a pattern is one of those that a list without quotes falls apart into, and no bracket spoils it.
pub(super) fn is_inside_broken_list(document: &Document, written: &str) -> bool {
    flow_list(document).is_some_and(|list| document.source[list].contains(written))
        && !written.starts_with(['[', '"', '\''])
        && !written.ends_with(']')
}

/// For a pattern that can match nothing, whatever files there are.
pub(super) fn never_matches<'a>(document: &'a Document, pattern: &'a RulePattern) -> Option<Diagnosis<'a>> {
    let written = pattern.written.as_str();
    let plain = |fault, help: &str| Diagnosis::new(document, written, fault, help);
    if let Some(list) = flow_list(document).filter(|list| document.source[list.clone()].contains(written)) {
        let items = document.source[list.start + 1..list.end - 1].replace(['"', '\''], "");
        let quoted: Vec<_> =
            rule_patterns(&[&items]).iter().map(|item| format!("\"{}\"", item.written)).collect();
        let quoted = format!("[{}]", quoted.join(", "));
        return Some(Diagnosis {
            subject: &document.source[list.clone()],
            span: list.clone(),
            fault: "can never match: without quotes the list is no valid YAML, and its brackets become a part of the patterns",
            help: format!("write `paths: {quoted}`"),
            edits: vec![(list, quoted)],
        });
    }
    Some(match written.strip_prefix("./") {
        _ if pattern.lines.iter().all(|line| line.starts_with("../")) => plain(
            "can never match: a rule applies only under the directory that holds its `.claude`",
            "move the rule up to a `.claude/rules` above those files, or drop the `../` if the pattern was written from the rule's own folder",
        ),
        _ if !pattern.globs.is_empty() => return None,
        Some(rest) if drops_negation(document) => plain(
            "can never match: no path starts with `./`",
            &format!("write `/{rest}`, and put each negation in quotes, since YAML drops it otherwise"),
        ),
        Some(rest) => Diagnosis {
            edits: without_dots(document).unwrap_or_default(),
            ..plain("can never match: no path starts with `./`", &format!("write `/{rest}`"))
        },
        None => plain(
            "can never match: it is no valid `.gitignore` line",
            "look for an unclosed `[`, a doubled `/`, a `.` or `..` between names, or a leading `#`",
        ),
    })
}

/// For a pattern that could match, in a rule for the directory `base`.
pub(super) fn matches_no_file<'a>(document: &Document, written: &'a str, base: &str) -> Diagnosis<'a> {
    let below_base = written.strip_prefix(base).and_then(|rest| rest.strip_prefix('/'));
    let help = match below_base.filter(|_| !base.is_empty()) {
        Some(rest) => &format!("patterns are relative to {base}, so write `{rest}`"),
        None if written.contains('\\') => "write `/` between names: a backslash only escapes",
        None if written.contains('[') => {
            "brackets are a class of characters: write `\\[` and `\\]` for a name that has them"
        }
        None => "correct it, or remove it if its files are gone",
    };
    Diagnosis::new(document, written, "matches no file", help)
}

/// Whether a negation is written that the client does not get. YAML takes a bare `!x` for a tag.
fn drops_negation(document: &Document) -> bool {
    let yaml =
        document.frontmatter.as_ref().map_or("", |frontmatter| &document.source[frontmatter.span.clone()]);
    let words = yaml.split(|c: char| c.is_whitespace() || "\"',[".contains(c));
    let written = words.filter(|word| word.starts_with('!') && word.contains(['/', '*', '.'])).count();
    let read = document.paths().iter().filter(|it| it.is_negation() && it.written.contains(['/', '*', '.']));
    written > read.count()
}

/// Turns each `./` into `/`. A pattern that is mended without its negation would take more than was meant, so
/// it is all of them or none.
fn without_dots(document: &Document) -> Option<Vec<(Range<usize>, String)>> {
    let dotted =
        document.paths().iter().filter(|pattern| pattern.written.trim_start_matches('!').starts_with("./"));
    let edit = |pattern: &RulePattern| {
        let span = span_of(document, &pattern.written);
        let dot = span.start + usize::from(pattern.is_negation());
        (document.source[span] == pattern.written).then(|| (dot..dot + 1, String::new()))
    };
    let mut edits: Vec<_> = dotted.map(edit).collect::<Option<_>>()?;
    edits.sort_by_key(|(span, _)| span.start);
    edits.dedup();
    Some(edits)
}

pub(super) fn span_of(document: &Document, text: &str) -> Range<usize> {
    let yaml = document.frontmatter.as_ref().map_or(0..0, |frontmatter| frontmatter.span.clone());
    let key = yaml.start + document.source[yaml.clone()].find("paths").unwrap_or(0);
    let is_edge = |c: char| c.is_whitespace() || "\"',[]".contains(c);
    let mut found =
        document.source[key..yaml.end].match_indices(text).map(|(at, _)| key + at..key + at + text.len());
    let whole = found.find(|at| {
        document.source[..at.start].ends_with(is_edge) && document.source[at.end..].starts_with(is_edge)
    });
    whole.unwrap_or(key..key)
}

/// The `[…]` after `paths:`, if the client took it for a string.
fn flow_list(document: &Document) -> Option<Range<usize>> {
    let frontmatter = document.frontmatter.as_ref().filter(|frontmatter| frontmatter.retried)?;
    let Yaml::Text(text) = frontmatter.get("paths")? else { return None };
    let list = text.split(" #").next()?.trim_end();
    let start = frontmatter.span.start + document.source[frontmatter.span.clone()].find(list)?;
    (list.starts_with('[') && list.ends_with(']') && !document.source[..start].ends_with(['"', '\'']))
        .then_some(start..start + list.len())
}
