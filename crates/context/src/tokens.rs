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

/// A number of Claude's tokens.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct Tokens(pub u64);

impl Tokens {
    pub fn count(text: &str) -> Self {
        if text.len() < LARGE { Self::count_whole(text) } else { Self::count_in_parts(text) }
    }

    /// A history has hundreds of versions of one large file, which share nearly all their parts. No token
    /// reaches from a line's end to a mark at the start of the next, so a letter can stand in for a neighbour.
    pub(crate) fn count_in_parts(text: &str) -> Self {
        type Counts = FxHashMap<Box<str>, Tokens>;
        // One table each for a part that is the whole, the first, the last or an inner one.
        static KNOWN: LazyLock<Mutex<[Counts; 4]>> = LazyLock::new(Mutex::default);
        static SEAM: LazyLock<Tokens> = LazyLock::new(|| Tokens::count_whole("a\n-"));
        let (mut total, mut start) = (Self(0), 0);
        for end in cuts(text, 0).chain([text.len()]) {
            let (part, follows, is_followed) = (&text[start..end], start > 0, end < text.len());
            let table = 2 * usize::from(follows) + usize::from(is_followed);
            let cached = lock(&KNOWN)[table].get(part).copied();
            let own = cached.unwrap_or_else(|| {
                let own = Self::count_whole(
                    &[if follows { "a\n" } else { "" }, part, if is_followed { "-" } else { "" }].concat(),
                );
                lock(&KNOWN)[table].insert(part.into(), own);
                own
            });
            total = (total + own).over(if follows { *SEAM } else { Self(0) });
            start = end;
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
        const PIECES: [&str; 25] = [
            "\n- ",
            "\n- `a` b\n",
            "\n## Word",
            "\n### [",
            "\n",
            "\n\n",
            "\r\n",
            " ",
            "  ",
            "\t",
            "word",
            "Word",
            "WORD",
            "'s",
            "12",
            ".",
            "`",
            "**",
            "-",
            ")",
            ":",
            "é",
            "日本",
            "\u{301}",
            "\0",
        ];
        let (mut rng, mut parts) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..5000 {
            let text: String = (0..rng.usize(1..40)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect();
            assert_eq!(Tokens::count_in_parts(&text), Tokens::count_whole(&text), "{text:?}");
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
