//! A statement that stood in two files, and that a change alters in only one.

use rayon::prelude::*;

use ctxgate_compare::pairs::{self, Pair};

use super::{
    claims::Claims,
    finding::{Conflict, subject},
};
use crate::{prelude::*, text::blocks};

/// No more text than this is parsed for one change.
const MAX_BYTES: usize = 32 * 1024 * 1024;

pub(super) fn find(change: &Change) -> Vec<Finding> {
    let (side, older) = (change.newer, change.older.world);
    let claims = Claims::of(side);
    // Held against their older selves, a file's changed blocks show every statement whose value changed.
    // A copy of such a statement has its longest word, which spares parsing the files that do not.
    let altered = change.rewritten().into_par_iter().with_min_len(4).filter_map(|(id, old)| {
        let old = old.filter(|_| side.is_prose(id))?;
        let versions = blocks::changed_sections([older.document(old), side.world.document(id)]);
        let blocks = blocks::differing(versions.each_ref().map(|text| blocks::split(text)), is_frame);
        // No value has changed if every sentence still stands.
        let [mut stood, stand] =
            blocks.each_ref().map(|all| all.iter().flat_map(|it| it.split(". ")).map(bare));
        let stand = FxHashSet::from_iter(stand);
        stood.find(|sentence| !stand.contains(sentence))?;
        // Some authors put a whole page on one line, and add to it sentence by sentence.
        let blocks = blocks.map(|it| it.concat());
        let sentences = blocks.each_ref().map(|text| text.split_inclusive(". ").collect());
        let [before, after] =
            blocks::differing(sentences, |it: &str| it.contains('\n')).map(|it| it.concat());
        let longest = |text: &str| {
            text.split(|c: char| !c.is_alphanumeric()).max_by_key(|word| word.len()).map(str::to_lowercase)
        };
        let drifts = claims.vocabulary.drift(&before, &after, &before).into_iter();
        let words = BTreeSet::from_iter(drifts.filter_map(|drift| longest(&before[drift.other_span])));
        (!words.is_empty()).then_some((id, (old, words)))
    });
    let altered: BTreeMap<FileId, (FileId, BTreeSet<String>)> = altered.collect();
    if altered.is_empty() {
        return Vec::new();
    }
    let (mut lowered, mut room) = (BTreeMap::new(), MAX_BYTES);
    let mut from = |id: FileId, other: FileId| {
        let Some((old, words)) = altered.get(&id).filter(|_| id != other) else { return Vec::new() };
        let text: &String =
            lowered.entry(other).or_insert_with(|| side.world.document(other).source.to_lowercase());
        let may_have_copy = words.iter().take(50).any(|word| text.contains(word)) || words.len() > 50;
        let bytes = text.len() + 2 * side.world.document(id).source.len();
        room = room.saturating_sub(if may_have_copy { bytes } else { 0 });
        if !may_have_copy || room == 0 {
            return Vec::new();
        }
        let [before, after] = [older.document(*old), side.world.document(id)].map(|it| it.visible());
        claims.vocabulary.drift(&before, &after, &side.world.document(other).visible())
    };
    let both_ways = |[a, b]: [FileId; 2]| {
        Some([([b, a], from(a, b)), ([a, b], from(b, a))])
            .filter(|ways| ways.iter().any(|(_, found)| !found.is_empty()))
    };
    let wanted: Vec<bool> = side.world.layout().file_ids().map(|id| side.is_prose(id)).collect();
    let mut found = Vec::new();
    for (pair, ways) in pairs::together(side, &wanted, &altered.keys().copied().collect(), both_ways) {
        for (files, drifts) in ways {
            let pair = Pair { files, witness: pair.witness.clone(), ..pair };
            for drift in drifts {
                let [new, old] = &drift.values;
                let summary =
                    format!("the first still says {old}, and this change makes the second say {new}");
                let finding = Conflict.finding(side, &pair, [drift.other_span, drift.span], &summary);
                let finding = finding.subject(subject(&drift.subject, &drift.values)).at_most(Level::Warning);
                found.push(finding.help("change the copy too, or keep the statement in one file only"));
            }
        }
    }
    found
}

fn bare(sentence: &str) -> &str {
    sentence.trim_end().trim_end_matches('.')
}

/// Whether a block decides how those after it are read: a heading, a fence, a table's row or a lead-in.
fn is_frame(block: &str) -> bool {
    let block = block.trim();
    block.starts_with(['#', '|'])
        || block.ends_with([':', '*'])
        || ["```", "~~~"]
            .iter()
            .any(|fence| memchr::memmem::find(block.as_bytes(), fence.as_bytes()).is_some())
}
