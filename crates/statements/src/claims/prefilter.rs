//! One cheap look at a sentence, which tells whether it could make a claim. Much of an instruction file
//! describes code, and need not be parsed at all.

use crate::grammar::{LONGEST_GUESS, Statement, Tone};
use crate::prelude::*;

/// A description longer than this has too many other words to be about a tool or a number alone.
const LONGEST_SETTING: usize = 14;

pub(super) fn is_worth_parsing(Statement { tokens, frame, .. }: &Statement<'_>) -> bool {
    let is_value = |token: &Token| token.class == Class::Number || !token.word.memberships.is_empty();
    tokens.len() <= LONGEST_GUESS + 1
        || matches!(frame.tone, Tone::Banned(_) | Tone::Wanted(_))
        || tokens[0].is_imperative()
        || is_notable(&tokens[0], &tokens[0])
        || tokens.windows(2).any(|pair| is_notable(&pair[0], &pair[1]))
        || (tokens.len() <= LONGEST_SETTING && tokens.iter().any(is_value))
}

/// Whether a token can make an order or a claim of a long sentence.
fn is_notable(previous: &Token<'_>, token: &Token<'_>) -> bool {
    use Class::*;
    let opens = || {
        !matches!(previous.class, Content | Code | Number | Preposition | Via | From | To | Be)
            && !previous.is_article()
    };
    match token.class {
        Never | Avoid | Always | Must | Should | May | Only | Prefer | Hedge | Ensure | Person => true,
        AtLeast | AtMost | Forbidden | Discouraged | Required | Preferred | Allowed => true,
        Not => previous.text.eq_ignore_ascii_case("do"),
        No => opens(),
        Code => previous.class == From || token.is_term() || token.is_command(),
        Content => token.is_term() || token.key == stem!("use") || (token.is_imperative() && opens()),
        _ => false,
    }
}
