//! Recognises instructions that are quoted as a thing of the past, and so order nothing.

use super::departure::is_guidance;
use super::directive::Phrase;
use super::walker::LONGEST_LABEL;
use crate::key::stem;
use crate::text::{Token, WordKinds};
use crate::vocabulary::{Class, Trait};

/// A cheap test that most blocks fail, for every rule here but [`is_option`].
pub(super) fn is_possible(kinds: WordKinds) -> bool {
    kinds.has(Trait::Lapsed)
        || kinds.has(Trait::Guidance)
        || (kinds.has(Trait::Doubt) && kinds.has_class(Class::Open))
        || kinds.has_class(Class::Past)
        || kinds.has_class(Class::Discouraged)
        || (kinds.has(Trait::InForce) && kinds.has_class(Class::Not))
}

/// "Old rules", "History", "We used to say". "Old packages" is a title over live rules.
pub(super) fn introduces_lapsed(title: Phrase<'_>) -> bool {
    let is_lapsed = |token: &Token| {
        token.has(Trait::Lapsed) || (token.class == Class::Past && token.key != stem!("would"))
    };
    let is_dated = |token: &Token| token.class == Class::Discouraged || token.key == stem!("legacy");
    let is_empty = |token: &Token| {
        !token.is_content()
            || token.class == Class::Number
            || token.has(Trait::Lapsed)
            || is_guidance(token)
            || [
                stem!("say"),
                stem!("said"),
                stem!("note"),
                stem!("reference"),
                stem!("keep"),
                stem!("approach"),
                stem!("workflow"),
                stem!("setup"),
                stem!("way"),
                stem!("considered"),
                stem!("common"),
                stem!("proposal"),
                stem!("idea"),
                stem!("option"),
                stem!("decision"),
            ]
            .contains(&token.key)
    };
    let names_dated_rules = |pair: &[Token]| is_dated(&pair[0]) && is_guidance(&pair[1]);
    (title.iter().any(is_lapsed) && title.iter().all(is_empty))
        || title.windows(2).any(names_dated_rules)
        || is_specimen(title)
        || revokes(title)
}

/// "Option B" is one of several courses that were weighed.
pub(super) fn is_option(title: Phrase<'_>) -> bool {
    matches!(title, [word, name, ..] if word.key == stem!("option") && name.text.len() == 1)
}

/// "Example of a rule", "Write rules like this".
fn is_specimen(title: Phrase<'_>) -> bool {
    let shows = |token: &Token| {
        token.class == Class::Example || token.key == stem!("example") || token.key == stem!("sample")
    };
    title.iter().any(shows)
        && title.iter().any(|token| token.has(Trait::Guidance))
        && title.iter().all(|token| token.class != Class::And)
}

/// Whether a sentence is marked as out of force, by its label or by its own words.
pub(super) fn is_lapsed(sentence: Phrase<'_>) -> bool {
    let ends_label = |token: &Token| matches!(token.class, Class::Colon | Class::Dash);
    let label = sentence.iter().take(LONGEST_LABEL + 1).position(ends_label);
    let supposes = |first: &Token| [stem!("suppose"), stem!("imagine")].contains(&first.key);
    sentence.first().is_some_and(supposes)
        || revokes(sentence)
        || label.is_some_and(|end| introduces_lapsed(&sentence[..end]))
}

/// Whether a block ends by taking back its orders: "This rule no longer applies."
pub(super) fn ends_revoked(tokens: Phrase<'_>) -> bool {
    let last = tokens.rsplit(|token| token.class == Class::Stop).find(|sentence| !sentence.is_empty());
    last.is_some_and(|last| last[0].class == Class::Pointer && last.len() <= 6 && revokes(last))
}

/// "Everything below is obsolete", "This section no longer applies".
pub(super) fn revokes_what_follows(sentence: Phrase<'_>) -> bool {
    let names_text =
        |token: &Token| [stem!("below"), stem!("section"), stem!("following")].contains(&token.key);
    let is_lapsed = |pair: &[Token]| {
        pair[0].class == Class::Be
            && [stem!("obsolete"), stem!("outdated"), stem!("historical")].contains(&pair[1].key)
    };
    sentence.len() <= 10
        && sentence.iter().take(3).any(names_text)
        && (revokes(sentence) || sentence.windows(2).any(is_lapsed))
}

/// Whether a sentence takes back its own order: "(obsolete)", "this no longer applies".
fn revokes(tokens: Phrase<'_>) -> bool {
    tokens.iter().enumerate().any(|(at, token)| match token.class {
        Class::Not if token.ends_with("longer") => tokens[at + 1..]
            .iter()
            .find(|word| word.is_content())
            .is_some_and(|word| word.has(Trait::InForce)),
        Class::Open if !tokens[..at].iter().any(Token::is_negation) => match &tokens[at + 1..] {
            [word, close, ..] => {
                (word.has(Trait::Lapsed)
                    || word.text.eq_ignore_ascii_case("removed")
                    || word.class == Class::Discouraged)
                    && close.class == Class::Close
            }
            _ => false,
        },
        _ => false,
    })
}
