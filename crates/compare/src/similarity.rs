//! How much of one text is in another.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::memo::hash;

/// A longer sentence is cut up, so that a small edit leaves most of it as it was.
const LONGEST_PIECE: usize = 64;

/// A text as pieces, each with the bytes that all its copies take.
pub(super) struct Pieces<'a> {
    bytes: FxHashMap<&'a str, usize>,
    total: usize,
}

impl<'a> Pieces<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut pieces = Self { bytes: FxHashMap::default(), total: 0 };
        for sentence in text.lines().flat_map(|line| line.split(". ")).map(str::trim) {
            let (mut start, mut end) = (0, 0);
            for word in sentence.split_inclusive(' ').filter(|_| sentence.len() > LONGEST_PIECE) {
                end += word.len();
                // The words decide where a piece ends, so that one which is put in shifts no later piece.
                if end - start >= LONGEST_PIECE || hash(word).is_multiple_of(6) {
                    pieces.add(&sentence[std::mem::replace(&mut start, end)..end]);
                }
            }
            pieces.add(&sentence[start..]);
        }
        pieces
    }

    fn add(&mut self, piece: &'a str) {
        *self.bytes.entry(piece).or_default() += piece.len();
        self.total += piece.len();
    }

    fn shared(&self, other: &Self) -> usize {
        self.bytes.iter().filter_map(|(piece, own)| Some(other.bytes.get(piece)?.min(own))).sum()
    }

    /// The share of the larger text, in percent, that is also in the other. Below half it may be too low.
    pub fn similarity(&self, other: &Self) -> usize {
        let larger = self.total.max(other.total).max(1);
        if self.total.min(other.total) * 2 < larger { 0 } else { self.shared(other) * 100 / larger }
    }

    /// Whether at least half of this text is in the other.
    pub fn is_mostly_in(&self, other: &Self) -> bool {
        self.shared(other) * 2 >= self.total.max(1)
    }
}

/// For each of `old`, the indexes of at most `limit` of `new` that are worth comparing with it: those that
/// have its rarest pieces. Comparing all with all would take quadratic time.
pub(super) fn likely_pairs(old: &[Pieces], new: &[Pieces], limit: usize) -> Vec<(usize, usize)> {
    let mut holders: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, pieces) in new.iter().enumerate() {
        pieces.bytes.keys().for_each(|piece| holders.entry(piece).or_default().push(at));
    }
    let mut pairs = Vec::new();
    for (from, pieces) in old.iter().enumerate() {
        let mut lists: Vec<&Vec<usize>> =
            pieces.bytes.keys().filter_map(|piece| holders.get(piece)).collect();
        lists.sort_by_key(|list| (list.len(), list[0]));
        let mut seen = FxHashSet::default();
        let likely = lists.into_iter().flatten().filter(|&&to| seen.insert(to));
        pairs.extend(likely.take(limit).map(|&to| (from, to)));
    }
    pairs
}
