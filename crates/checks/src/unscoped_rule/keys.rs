//! Finds the keys that are meant to scope a rule, in frontmatter that may not parse.

use std::ops::Range;

use ctxgate_context::{document::Yaml, pattern::rule_patterns};
use ctxgate_policy::text::lines;

/// Keys that other tools use for `paths`, and slips for it.
pub(super) fn is_scoping_key(key: &str) -> bool {
    let key: String = key.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
    let known = "path glob applyto appliesto filematchpattern filepattern pathpattern globpattern";
    known.split(' ').any(|known| known == key.trim_end_matches('s'))
        || key.len() > 3 && strsim::damerau_levenshtein(&key, "paths") <= 1
}

/// Keys that scope only if their values look like patterns.
pub(super) fn may_be_scoping_key(key: &str, value: &Yaml) -> bool {
    ["file", "include", "pattern", "match", "scope"].contains(&key.to_lowercase().trim_end_matches('s'))
        && value.strings().iter().any(|text| text.contains('*') && !text.contains(' '))
}

/// Whether some file is left out: no pattern takes every file, or a negation follows the last that does.
pub(super) fn narrows(strings: &[&str]) -> bool {
    let patterns = rule_patterns(strings);
    let lines: Vec<&String> = patterns.iter().flat_map(|pattern| &pattern.lines).collect();
    let takes_all =
        |line: &&String| matches!(line.trim_start_matches('/').trim_start_matches("**/"), "*" | "**");
    match lines.iter().rposition(takes_all) {
        Some(last) => lines[last..].iter().any(|line| line.starts_with('!')),
        None => !lines.is_empty(),
    }
}

/// Tells a pattern from a sentence that happens to follow `Paths:` between two rules.
pub(super) fn is_pattern(text: &str) -> bool {
    text.contains('*') || text.split(',').all(|part| !part.trim().contains(' '))
}

/// Where a key stands at the start of a line.
pub(super) fn key_span(
    source: &str,
    span: Range<usize>,
    wanted: impl Fn(&str) -> bool,
) -> Option<Range<usize>> {
    lines(source, span).find_map(|(at, line)| {
        let key = line.split_once(':')?.0;
        let name = key.trim().trim_matches(['"', '\'']);
        let start = at + key.find(name)?;
        (!name.contains([' ', '#', '`']) && wanted(name)).then_some(start..start + name.len())
    })
}
