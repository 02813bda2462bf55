//! The paragraphs, list items and table rows in which two versions of a text differ.

use std::{borrow::Cow, hash::Hash};

use crate::prelude::*;
use ctxgate_compare::hash;
use ctxgate_context::document::{Part, lines};

/// The visible text of two versions. Of a section that both have, a large document keeps only the heading.
pub fn changed_sections(versions: [&Document; 2]) -> [Cow<'_, str>; 2] {
    let sections =
        versions.map(|version| version.parts().chunk_by(|_, next| !next.document.source.starts_with('#')));
    let key = |section: &[Part]| hash(Vec::from_iter(section.iter().map(|part| Arc::as_ptr(&part.document))));
    let changed = FxHashSet::from_iter(
        differing(sections.clone().map(|all| all.map(key).collect()), |_| false).concat(),
    );
    let shorten = |section: &[Part]| match &section[0].document.source {
        first if first.starts_with('#') && !changed.contains(&key(section)) => {
            lines(first).take(1).collect::<String>()
        }
        _ => section.iter().map(|part| part.document.visible()).collect(),
    };
    [0, 1].map(|at| match versions[at].parts() {
        [] => versions[at].visible(),
        _ => sections[at].clone().map(shorten).collect(),
    })
}

/// For each version, in order: its items that the other has less or more often, and those that `is_kept` anyway.
pub fn differing<T: Copy + Eq + Hash>(versions: [Vec<T>; 2], is_kept: impl Fn(T) -> bool) -> [Vec<T>; 2] {
    let [a, b] = &versions;
    let head = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let tail = a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let mut excess = FxHashMap::<T, isize>::default();
    for (items, sign) in [(a, 1), (b, -1)] {
        items[head..items.len() - tail].iter().for_each(|&item| *excess.entry(item).or_default() += sign);
    }
    excess.retain(|_, excess| *excess != 0);
    versions
        .map(|items| items.into_iter().filter(|item| excess.contains_key(item) || is_kept(*item)).collect())
}

/// The rest of a line that starts an item of a numbered list.
pub fn after_number(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix(|c: char| c.is_ascii_digit())?;
    rest.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['.', ')'])?.strip_prefix(' ')
}

/// A block ends at a blank line, and before a line that starts with a mark such as `-`, `1.`, `|` or `#`.
pub fn split(text: &str) -> Vec<&str> {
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
