//! Token counts. This is the only module that knows the tokenizer.

use std::{fmt, iter::Sum, ops::Add};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokwc::claude::{ClaudeTokenizer, ClaudeVersion};

use crate::document::parts::{LARGE, cuts};
use crate::prelude::*;

const TOKENIZER: ClaudeTokenizer = ClaudeTokenizer::new(ClaudeVersion::V5_5);

/// The tokenizer counts a whole message. One letter is one token, so the rest is the message's frame.
static FRAME: LazyLock<usize> = LazyLock::new(|| TOKENIZER.token_count("a") - 1);

/// A place at which a text is cut for counting. No token reaches across one, so any word will do for the other side.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Seam {
    None,
    /// Before a block.
    Line,
    /// Before a sentence that starts with a T, which is about one in four of them.
    Sentence,
}

impl Seam {
    /// For the text before it, and for the text after it.
    fn stand_ins(self) -> [&'static str; 2] {
        match self {
            Self::None => ["", ""],
            Self::Line => ["a\n", "-"],
            Self::Sentence => ["a. ", "The"],
        }
    }
}

/// A number of Claude's tokens.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct Tokens(pub u64);

impl Tokens {
    pub fn count(text: &str) -> Self {
        if text.len() < LARGE { Self::count_whole(text) } else { Self::count_in_parts(text, [false; 2]) }
    }

    /// A history has hundreds of versions of one large file, which share nearly all their parts. `is_cut` tells
    /// whether the text starts and ends at one of the [`cuts`] of a longer one.
    pub(crate) fn count_in_parts(text: &str, is_cut: [bool; 2]) -> Self {
        /// For each seam before a part and each after it, the counts by the part's text.
        type Known = FxHashMap<[Seam; 2], FxHashMap<Box<str>, Tokens>>;
        static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
        let sentences = memchr::memmem::find_iter(text.as_bytes(), ". T").map(|at| (at + 2, Seam::Sentence));
        let mut ends = Vec::from_iter(cuts(text, 0).map(|at| (at, Seam::Line)).chain(sentences));
        ends.sort_by_key(|(at, _)| *at);
        let [mut before, last] = is_cut.map(|is_cut| if is_cut { Seam::Line } else { Seam::None });
        let (mut total, mut start) = (Self(0), 0);
        for (end, after) in ends.into_iter().chain([(text.len(), last)]) {
            let (part, seams) = (&text[start..end], [before, after]);
            let cached = lock(&KNOWN).entry(seams).or_default().get(part).copied();
            let own = cached.unwrap_or_else(|| {
                let framed = Self::count_whole(&[before.stand_ins()[0], part, after.stand_ins()[1]].concat());
                let own = framed.over(Self::count_whole(&before.stand_ins().concat()));
                *lock(&KNOWN).entry(seams).or_default().entry(part.into()).or_insert(own)
            });
            (total, start, before) = (total + own, end, after);
        }
        total
    }

    fn count_whole(text: &str) -> Self {
        if text.is_empty() {
            return Self(0);
        }
        Self(TOKENIZER.token_count(text).saturating_sub(*FRAME) as u64)
    }

    /// Unpacks the vocabulary on a thread of its own, for a caller that has other work to do first.
    pub fn warm_up() {
        std::thread::spawn(|| *FRAME);
    }

    /// By how much this exceeds `other`, or zero.
    pub fn over(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    /// The change from `before` to this, with its sign: `+2,180`, `-40` or `0`.
    pub fn change_from(self, before: Self) -> String {
        match self.cmp(&before) {
            std::cmp::Ordering::Greater => format!("+{}", self.over(before)),
            std::cmp::Ordering::Less => format!("-{}", before.over(self)),
            std::cmp::Ordering::Equal => "0".into(),
        }
    }
}

impl Add for Tokens {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sum for Tokens {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self(0), Add::add)
    }
}

/// With a comma between thousands. `{:#}` adds the unit.
impl fmt::Display for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = self.0.to_string();
        for at in (1..digits.len()).rev().skip(2).step_by(3) {
            digits.insert(at, ',');
        }
        if f.alternate() {
            digits += if self.0 == 1 { " token" } else { " tokens" };
        }
        f.pad(&digits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_frame_is_not_counted() {
        assert_eq!(Tokens::count("hello, world"), Tokens(4));
        assert_eq!(Tokens::count(""), Tokens(0));
    }

    #[test]
    fn parts_add_up_to_the_whole() {
        let long = "x".repeat(1001);
        #[rustfmt::skip]
        let pieces = [
            ". T", ". The", "he", "\n- ", "\n- `a` b\n", "\n## Word", "\n### [", "\n", "\n\n", "\n\n", "\n\n**", "\n\n1. ", "\n2. ",
            "\r\n", " ", "  ", "\t", "word", "Word", "WORD", "'s", "12", ".", "`", "**", "-", ")", ":", "é", "日本",
            "\u{301}", "\0", &long,
        ];
        let (mut rng, mut parts) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..5000 {
            let text: String = (0..rng.usize(1..40)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            assert_eq!(Tokens::count_in_parts(&text, [false; 2]), Tokens::count_whole(&text), "{text:?}");
            parts += cuts(&text, 0).count();
        }
        assert!(parts > 3000, "{parts}");
    }

    #[test]
    fn thousands_are_grouped() {
        let shown = [0, 999, 1000, 123_456, 1_234_567].map(|n| Tokens(n).to_string());
        assert_eq!(shown, ["0", "999", "1,000", "123,456", "1,234,567"]);
        assert_eq!(format!("{:#}, {:#}", Tokens(1), Tokens(1000)), "1 token, 1,000 tokens");
    }
}
