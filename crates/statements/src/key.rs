//! Hashes that stand for words and sets of words, so that reading needs no strings.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

/// The identity of a word, or of several. Adding keys gives the key of a set in which order is lost.
///
/// The hash is written out here because subjects must be equal across runs, platforms and upgrades.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key(pub u64);

impl Key {
    /// The empty set of words.
    pub const NONE: Self = Self(0);

    /// A word whatever its case and inflection: "Mocks", "mocked" and "mocking" are one.
    #[inline]
    pub const fn stem(word: &str) -> Self {
        Self::folded(word.as_bytes(), stem_length(word.as_bytes()), 0xcbf2_9ce4_8422_2325)
    }

    /// A word as spelled, whatever its case. Never equal to a stem, so "note" is not "not".
    #[inline]
    pub const fn spelling(word: &str) -> Self {
        Self::folded(word.as_bytes(), word.len(), 0x2545_f491_4f6c_dd1d)
    }

    /// The key of `self` followed by `next`, in which order counts.
    pub const fn then(self, next: Self) -> Self {
        Self(scramble(self.0.rotate_left(23) ^ next.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ 1))
    }

    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    /// Reads eight bytes at a time, and a short word as two halves that may overlap. A loop over bytes
    /// would mispredict its exit once for every word.
    #[inline]
    const fn folded(word: &[u8], length: usize, seed: u64) -> Self {
        let mut rest = word.split_at(length).0;
        let mut state = seed ^ length as u64;
        while let Some((chunk, after)) = rest.split_first_chunk::<8>() {
            state = scramble(scramble(state) ^ lower_case(u64::from_le_bytes(*chunk)));
            rest = after;
        }
        let last = match (rest.first_chunk::<4>(), rest.last_chunk::<4>()) {
            (Some(low), Some(high)) => {
                u32::from_le_bytes(*low) as u64 | (u32::from_le_bytes(*high) as u64) << 32
            }
            _ if rest.is_empty() => 0,
            _ => rest[0] as u64 | (rest[rest.len() / 2] as u64) << 8 | (rest[rest.len() - 1] as u64) << 16,
        };
        Self(scramble(scramble(state) ^ lower_case(last)))
    }
}

/// The key of a word, computed at compile time.
macro_rules! stem {
    ($word:literal) => {
        const { $crate::key::Key::stem($word) }
    };
}

/// The keys of several words, for [`Token::is`](crate::text::Token::is).
macro_rules! stems {
    ($($word:literal)+) => {
        &const { [$($crate::key::Key::stem($word)),+] }
    };
}
pub(crate) use {stem, stems};

/// Folds the ASCII capitals among eight bytes.
const fn lower_case(bytes: u64) -> u64 {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let low = bytes & (0x7f * EACH);
    let is_capital =
        (low + (0x80 - b'A' as u64) * EACH) & !(low + (0x7f - b'Z' as u64) * EACH) & !bytes & (0x80 * EACH);
    bytes | is_capital >> 2
}

const fn scramble(value: u64) -> u64 {
    let value = (value ^ (value >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    value ^ (value >> 29)
}

/// How much of a word is left without its English ending. Stems are only compared, never shown.
#[inline]
const fn stem_length(word: &[u8]) -> usize {
    let mut length = word.len();
    if length < 3 || !word[0].is_ascii_alphabetic() {
        return length;
    }
    // The last four letters, with the final one in the lowest byte.
    let fourth = if length > 3 { word[length - 4] } else { 0 };
    let mut end =
        u32::from_le_bytes([word[length - 1], word[length - 2], word[length - 3], fourth]) | 0x2020_2020;
    let is_plural = (length > 3) & ends_with(end, b"s") & !ends_with(end, b"ss") & !ends_with(end, b"tps");
    length -= is_plural as usize;
    end >>= 8 * is_plural as u32;
    if length > 4 && ends_with(end, b"ing") && has_vowel(word, length - 3) {
        length -= 3;
    } else {
        let is_past = (length > 3) & ends_with(end, b"ed") & !ends_with(end, b"eed");
        length -= 2 * is_past as usize + ends_with(end, b"e") as usize;
    }
    if length > 3 {
        let (last, before) = (word[length - 1] | 0x20, word[length - 2] | 0x20);
        length -= ((last.is_ascii_lowercase() & (last == before)) | (last == b'y') | (last == b'i')) as usize;
    }
    length
}

#[inline]
const fn ends_with<const N: usize>(end: u32, suffix: &[u8; N]) -> bool {
    let (mut packed, mut at) = (0, 0);
    while at < N {
        packed = packed << 8 | suffix[at] as u32;
        at += 1;
    }
    end & ((1 << (8 * N)) - 1) == packed
}

const fn has_vowel(word: &[u8], length: usize) -> bool {
    let mut at = 0;
    while at < length {
        if matches!(word[at].to_ascii_lowercase(), b'a' | b'e' | b'i' | b'o' | b'u' | b'y') {
            return true;
        }
        at += 1;
    }
    false
}

impl Add for Key {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl AddAssign for Key {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Key {
    fn sum<I: Iterator<Item = Self>>(keys: I) -> Self {
        keys.fold(Self::NONE, Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::Key;

    #[test]
    fn inflections_share_a_stem() {
        for forms in [
            "use uses used Using",
            "commit commits committed committing",
            "dependency dependencies",
            "modify modifies modified modifying",
            "class classes",
            "need needs needed",
        ] {
            let mut stems = forms.split(' ').map(Key::stem);
            let first = stems.next().unwrap();
            assert!(stems.all(|stem| stem == first), "{forms}");
        }
        assert_ne!(Key::stem("string"), Key::stem("str"));
        assert_ne!(Key::stem("https"), Key::stem("http"));
    }

    #[test]
    fn only_letters_are_folded() {
        assert_eq!(Key::spelling("AZ_Long.Name-Z"), Key::spelling("az_long.name-z"));
        assert_ne!(Key::spelling("[]"), Key::spelling("{}"));
        assert_ne!(Key::spelling("@"), Key::spelling("`"));
    }
}
