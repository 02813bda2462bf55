//! The second pass over tokens, for what a word cannot tell by itself.

use super::token::Token;
use crate::key::{Key, stem};
use crate::vocabulary::{Class, Lexicon};

fn depends_on_next(class: Class) -> bool {
    matches!(class, Class::Manner | Class::Over | Class::Preposition)
}

/// Makes one token of each known phrase, and settles words whose class depends on a neighbour.
pub(super) fn join_phrases<'a>(lexicon: &'a Lexicon, source: &'a str, tokens: &mut Vec<Token<'a>>) {
    const TO_AVOID: Key = Key(stem!("to").0.wrapping_add(stem!("avoid").0));
    let (mut read, mut written) = (0, 0);
    while read < tokens.len() {
        let first = &tokens[read];
        if read == written && !(first.word.continues | first.glued | depends_on_next(first.class)) {
            (read, written) = (read + 1, written + 1);
            continue;
        }
        let mut token = *first;
        let mut length = 1;
        if token.word.continues && token.margin == 0 {
            let mut chain = token.stem();
            for (at, next) in tokens[read + 1..].iter().enumerate().take_while(|(_, next)| next.margin == 0) {
                chain = chain.then(next.stem());
                let Some(word) = lexicon.get(chain) else { break };
                if !word.partial {
                    let text = &source[token.start..next.outer_end()];
                    token = Token { text, class: word.class, glued: false, key: word.key, word, ..token };
                    length = at + 2;
                }
            }
        }
        read += length;
        let next = tokens.get(read).map(|next| next.class);
        token.class = match token.class {
            // The "no" of "no-op" and the "in" of "built-in" are not grammar.
            Class::Number | Class::AtMost | Class::AtLeast => token.class,
            _ if token.glued => Class::Content,
            // "Things to avoid" gives no reason.
            Class::Reason if token.key == TO_AVOID && next.is_none_or(|next| next == Class::Colon) => {
                Class::Avoid
            }
            // "Early returns", "the first argument".
            Class::Manner if next == Some(Class::Content) && token.text.len() <= 5 => Class::Content,
            Class::Over if next == Some(Class::Number) => Class::AtLeast,
            Class::Preposition if next == Some(Class::Number) && token.text.len() > 4 => Class::AtMost,
            class => class,
        };
        tokens[written] = token;
        written += 1;
    }
    tokens.truncate(written);
}
