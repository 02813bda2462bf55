//! The part of a context's growth that gives Claude no new instruction.

use ctxgate_compare::{Side, costs::Measure};
use ctxgate_context::{Document, Tokens};
use ctxgate_policy::letters;
use rustc_hash::FxHashMap;

/// The tokens that files which loaded before have gained by being reformatted, or as data and code do.
pub(crate) fn incidental_growth(side: &Side, measure: &Measure) -> Tokens {
    let Some(before) = measure.before else { return Tokens(0) };
    let of_file = |(id, added): (_, Tokens)| {
        let old = before.change.older_file(id).filter(|&old| before.context.contains(old))?;
        let (old, new) = (before.change.older.world.document(old), side.world.document(id));
        Some(if side.is_prose(id) { reformatted(old, new).min(added) } else { added })
    };
    measure.contributions(side).into_iter().filter_map(of_file).sum()
}

/// What the paragraphs, list items and table rows that kept their words cost more than they did.
fn reformatted(old: &Document, new: &Document) -> Tokens {
    if letters(old.text()) == letters(new.text()) {
        return new.tokens().over(old.tokens());
    }
    let mut known: FxHashMap<String, Vec<&str>> = FxHashMap::default();
    blocks(old.text())
        .into_iter()
        .rev()
        .for_each(|block| known.entry(letters(block)).or_default().push(block));
    let kept = blocks(new.text())
        .into_iter()
        .filter_map(|block| Some((known.get_mut(&letters(block))?.pop()?, block)));
    let (was, is): (Vec<&str>, Vec<&str>) = kept.filter(|(was, is)| was != is).unzip();
    Tokens::count(&is.concat()).over(Tokens::count(&was.concat()))
}

/// A block ends at a blank line, and before a line that starts with a mark such as `-`, `|` or `#`.
fn blocks(text: &str) -> Vec<&str> {
    let (mut blocks, mut start, mut at, mut was_blank) = (Vec::new(), 0, 0, false);
    for line in text.split_inclusive('\n') {
        let (is_blank, is_marked) =
            (line.trim().is_empty(), line.trim_start().starts_with(['-', '*', '+', '|', '#']));
        if at > 0 && !is_blank && (was_blank || is_marked) {
            blocks.push(&text[std::mem::replace(&mut start, at)..at]);
        }
        (at, was_blank) = (at + line.len(), is_blank);
    }
    blocks.push(&text[start..]);
    blocks
}
