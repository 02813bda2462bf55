//! The paragraphs, list items and table rows in which two versions of a text differ.

use std::{borrow::Cow, sync::Arc};

use ctxgate_context::{
    Document,
    document::{Part, lines},
};
use rustc_hash::FxHashMap;

/// The visible text of two versions. Of a section that both have, a large document keeps only the heading.
pub fn changed_sections(versions: [&Document; 2]) -> [Cow<'_, str>; 2] {
    if versions.iter().any(|version| version.parts().is_empty()) {
        return versions.map(Document::visible);
    }
    let mut balance: FxHashMap<_, isize> = FxHashMap::default();
    for (version, step) in versions.iter().zip([1, -1]) {
        version
            .parts()
            .iter()
            .for_each(|part| *balance.entry(Arc::as_ptr(&part.document)).or_default() += step);
    }
    let shorten =
        |section: &[Part]| match section.iter().all(|part| balance[&Arc::as_ptr(&part.document)] == 0) {
            true if section[0].start > 0 => lines(&section[0].document.source).take(1).collect::<String>(),
            _ => section.iter().map(|part| part.document.visible()).collect(),
        };
    versions.map(|version| {
        version.parts().chunk_by(|_, next| !next.document.source.starts_with('#')).map(shorten).collect()
    })
}

/// For each version, in order: its blocks that the other lacks, and those that `is_kept` anyway.
pub fn differing(versions: [&str; 2], is_kept: impl Fn(&str) -> bool) -> [Vec<&str>; 2] {
    let (mut numbers, mut balances) = (FxHashMap::default(), Vec::<isize>::new());
    let mut count = |block, step| {
        let number = *numbers.entry(block).or_insert(balances.len());
        balances.resize(numbers.len(), 0);
        balances[number] += step;
        (block, number)
    };
    let both = [(versions[0], 1), (versions[1], -1)]
        .map(|(text, step)| Vec::from_iter(split(text).into_iter().map(|block| count(block, step))));
    both.map(|blocks| {
        blocks
            .into_iter()
            .filter(|&(block, number)| balances[number] != 0 || is_kept(block))
            .map(|(block, _)| block)
            .collect()
    })
}

/// The rest of a line that starts an item of a numbered list.
pub fn after_number(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix(|c: char| c.is_ascii_digit())?;
    rest.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['.', ')'])?.strip_prefix(' ')
}

/// A block ends at a blank line, and before a line that starts with a mark such as `-`, `1.`, `|` or `#`.
fn split(text: &str) -> Vec<&str> {
    let (mut blocks, mut start, mut at, mut was_blank) = (Vec::new(), 0, 0, false);
    for line in lines(text) {
        let (is_blank, is_marked) =
            (line.trim().is_empty(), line.trim_start().starts_with(['-', '*', '+', '|', '#']));
        if at > 0 && !is_blank && (was_blank || is_marked || after_number(line).is_some()) {
            blocks.push(&text[std::mem::replace(&mut start, at)..at]);
        }
        (at, was_blank) = (at + line.len(), is_blank);
    }
    blocks.push(&text[start..]);
    blocks
}
