//! The part of a context's growth that gives Claude no new instruction.

use ctxgate_compare::costs::Measure;

use super::cause::loaded_before;
use crate::{prelude::*, text::blocks};

/// The tokens that files which loaded before have gained by being reformatted, or as data and code do.
pub(crate) fn incidental_growth(side: &Side, measure: &Measure) -> Tokens {
    let of_file = |(id, added): (_, Tokens)| {
        let (old, new) = (loaded_before(measure, id)?, side.world.document(id));
        Some(if side.is_prose(id) { reformatted(old, new).min(added) } else { added })
    };
    measure.before.map_or(Tokens(0), |_| measure.contributions(side).into_iter().filter_map(of_file).sum())
}

/// What the paragraphs, list items and table rows that kept their words cost more than they did.
fn reformatted(old: &Document, new: &Document) -> Tokens {
    let is_plain = |version: &Document| version.comments.is_empty() && version.body_start() == 0;
    let texts = match is_plain(old) && is_plain(new) {
        true => blocks::changed_sections([old, new]),
        false => [old, new].map(|version| version.text().into()),
    };
    let [went, came] = blocks::differing(texts.each_ref().map(|text| blocks::split(text.trim())), |_| false);
    if words(&went.concat()) == words(&came.concat()) {
        return new.tokens().over(old.tokens());
    }
    let mut known: FxHashMap<String, Vec<&str>> = FxHashMap::default();
    went.into_iter().rev().for_each(|block| known.entry(words(block)).or_default().push(block));
    let kept = came.into_iter().filter_map(|block| Some((known.get_mut(&words(block))?.pop()?, block)));
    let (was, is): (Vec<&str>, Vec<&str>) = kept.unzip();
    Tokens::count(&is.concat()).over(Tokens::count(&was.concat()))
}

/// The letters of a text, less the numbers of its list items, which are markup as bullets are.
fn words(text: &str) -> String {
    text.lines().map(|line| letters(blocks::after_number(line).unwrap_or(line))).collect()
}
