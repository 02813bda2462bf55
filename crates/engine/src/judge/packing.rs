//! Packs contexts into calls. Each context is whole in some call, and a call holds each file once.

use crate::prelude::*;

/// The sets that no other contains, in their order.
pub(super) fn widest<F: Ord + Copy>(sets: BTreeSet<BTreeSet<F>>) -> Vec<BTreeSet<F>> {
    let mut holders: BTreeMap<F, Vec<&BTreeSet<F>>> = BTreeMap::new();
    sets.iter().for_each(|set| set.iter().for_each(|&file| holders.entry(file).or_default().push(set)));
    // A wider set has every file of this one, so only those with its rarest file need a look.
    let is_widest = |set: &&BTreeSet<F>| {
        let rivals = set.iter().map(|file| &holders[file]).min_by_key(|holders| holders.len());
        !rivals.into_iter().flatten().any(|other| other.len() > set.len() && set.is_subset(other))
    };
    sets.iter().filter(is_widest).cloned().collect()
}

/// Each context, largest first, joins the call to which it adds least, or starts one if it fits in none.
pub(super) fn pack<F: Ord + Copy>(
    contexts: &[BTreeSet<F>],
    size: impl Fn(F) -> Tokens,
    room: Tokens,
) -> Vec<BTreeSet<F>> {
    let total = |files: &BTreeSet<F>| files.iter().map(|&file| size(file)).sum::<Tokens>();
    let mut contexts: Vec<(Tokens, &BTreeSet<F>)> = contexts.iter().map(|set| (total(set), set)).collect();
    contexts.sort_by_key(|(tokens, _)| Reverse(*tokens));
    // A context cannot be split. Where one fills a call, the next small file would otherwise cost another.
    let room = contexts.first().map_or(room, |(largest, _)| room.max(*largest + Tokens(largest.0 / 4)));
    let mut calls: Vec<(Tokens, BTreeSet<F>)> = Vec::new();
    for (tokens, context) in contexts {
        let grown = calls.iter_mut().map(|call| {
            let added = context.iter().filter(|file| !call.1.contains(file));
            (added.map(|&file| size(file)).sum::<Tokens>(), call)
        });
        match grown.filter(|(added, call)| call.0 + *added <= room).min_by_key(|(added, _)| *added) {
            Some((added, (used, files))) => {
                *used = *used + added;
                files.extend(context);
            }
            None => calls.push((tokens, context.clone())),
        }
    }
    calls.into_iter().map(|(_, files)| files).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a file of 10 tokens.
    fn calls(contexts: &str, room: u64) -> Vec<String> {
        let contexts = widest(contexts.split(' ').map(|files| files.chars().collect()).collect());
        pack(&contexts, |_| Tokens(10), Tokens(room)).into_iter().map(String::from_iter).collect()
    }

    #[test]
    fn a_shared_file_is_sent_once_a_call_and_no_context_is_split() {
        assert_eq!(calls("a ab ac ad ae", 50), ["abcde"]);
        assert_eq!(calls("a ab ac ad ae", 30), ["abc", "ade"]);
        assert_eq!(calls("abc ade abf adg", 40), ["abcf", "adeg"]);
        assert_eq!(calls("abcd abce abcf", 1), ["abcde", "abcf"]);
    }
}
