//! Recognises instructions that are out of force: old rules, rejected options, and samples of a rule.

use crate::prelude::*;
use crate::text::WordKinds;

/// More words than this before a colon are a clause.
pub(super) const LONGEST_LABEL: usize = 7;

/// A cheap test that most blocks fail. Only the others need the tests on sentences here.
pub(super) fn is_possible(kinds: WordKinds) -> bool {
    [Trait::Lapsed, Trait::Guidance].into_iter().any(|property| kinds.has(property))
        || [Class::Past, Class::Discouraged, Class::Open].into_iter().any(|class| kinds.has_class(class))
        || (kinds.has(Trait::InForce) && kinds.has_class(Class::Not))
}

/// Whether nothing under a title is an order: "Old rules", "We used to say", "Option B", "A sample rule".
pub(super) fn introduces_lapsed(title: Phrase<'_>) -> bool {
    let is_dated = |token: &Token| {
        matches!(token.class, Class::Discouraged | Class::Example)
            || token.is(stems!["legacy" "example" "sample"])
    };
    title.iter().any(|token| token.has(Trait::Lapsed) || token.is_past())
        || (title.iter().any(is_dated) && title.has(Trait::Guidance))
        || matches!(title, [word, name, ..] if word.key == stem!("option") && name.text.len() == 1)
        || revokes(title)
}

/// Whether a sentence is marked as out of force, by its label or by its own words.
pub(super) fn is_lapsed(sentence: Phrase<'_>) -> bool {
    let ends_label = |token: &Token| matches!(token.class, Class::Colon | Class::Dash);
    let label = sentence.iter().take(LONGEST_LABEL + 1).position(ends_label);
    sentence.first().is_some_and(|first| first.is(stems!["suppose" "imagine"]))
        || revokes(sentence)
        || label.is_some_and(|end| introduces_lapsed(&sentence[..end]))
}

/// Whether a sentence takes back the text around it: "This no longer applies", "Everything below is obsolete".
pub(super) fn revokes_neighbours(sentence: Phrase<'_>) -> bool {
    let names_text = |token: &Token| token.class == Class::Pointer || token.is(stems!["below" "following"]);
    let is_lapsed = |pair: &[Token]| pair[0].class == Class::Be && pair[1].has(Trait::Lapsed);
    sentence.len() <= 10
        && sentence.iter().take(3).any(names_text)
        && (revokes(sentence) || sentence.windows(2).any(is_lapsed))
}

/// Whether a sentence takes back its own order: "(obsolete)", "no longer applies".
fn revokes(tokens: Phrase<'_>) -> bool {
    let is_dated = |word: &Token| {
        word.has(Trait::Lapsed)
            || word.class == Class::Discouraged
            || word.text.eq_ignore_ascii_case("removed")
    };
    tokens.iter().enumerate().any(|(at, token)| match (token.class, &tokens[at + 1..]) {
        (Class::Not, after) => {
            token.ends_with("longer") && after.iter().take(3).any(|word| word.has(Trait::InForce))
        }
        (Class::Open, [word, close, ..]) => {
            is_dated(word) && close.class == Class::Close && !tokens[..at].iter().any(Token::is_negation)
        }
        _ => false,
    })
}
