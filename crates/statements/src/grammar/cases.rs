//! Finds the cases that a sentence is limited to by words outside its own clauses.

use super::directive::Phrase;
use crate::key::{Key, stem};
use crate::text::Token;
use crate::vocabulary::{Areas, Class, Trait};

/// The words by which a text speaks of itself.
const TEXTS: [Key; 6] =
    [stem!("section"), stem!("rule"), stem!("instruction"), stem!("following"), stem!("file"), stem!("step")];

/// The case of a sentence that points back ("in that case", "otherwise") or speaks of others ("some teams").
pub(super) fn opening(sentence: Phrase<'_>, follows_question: bool) -> Key {
    const OTHERS: [Key; 7] = [
        stem!("some"),
        stem!("many"),
        stem!("otherwise"),
        stem!("upstream"),
        stem!("downstream"),
        stem!("consumer"),
        stem!("customer"),
    ];
    let [first, second, third, ..] = sentence else { return Key::NONE };
    let is_limited = match first.class {
        Class::Preposition => {
            ["that", "those", "such"].iter().any(|word| second.text.eq_ignore_ascii_case(word))
        }
        _ if first.is_article() => OTHERS.contains(&second.key),
        _ => {
            OTHERS.contains(&first.key)
                || (first.key == stem!("user") && second.key == stem!("of"))
                || (first.key == stem!("there") && second.class == Class::Comma)
                || (first.key == stem!("then") && follows_question)
        }
    };
    // No two such cases are known to be the same one.
    if is_limited { first.key.then(Key(third.start as u64)) } else { Key::NONE }
}

/// The case that "This section is for Windows only" gives to what follows.
pub(super) fn declared(sentence: Phrase<'_>) -> Option<Key> {
    let [first, second, rest @ ..] = sentence else { return None };
    let is_about_text = (first.class == Class::Pointer || first.is_article())
        && (TEXTS.contains(&second.key) || second.key == stem!("apply"));
    let is_limit = |token: &Token| token.class == Class::Only;
    let is_situation = |token: &Token| {
        token.word.areas.meets(Areas::SITUATIONS.without(Areas::TESTS))
            || matches!(token.class, Class::If | Class::When)
    };
    (is_about_text && rest.iter().any(is_limit) && rest.iter().any(is_situation))
        .then(|| rest.iter().filter(|token| token.is_specific()).map(|token| token.key).sum())
}

/// Whether a sentence brings up a subject that the orders after it may be meant for: "Makefiles are
/// picky", "Seeing checksum errors?". One about the project itself does not.
pub(super) fn sets_scene(sentence: Phrase<'_>) -> bool {
    let Some((last, words)) = sentence.split_last() else { return false };
    let is_predicate = |token: &Token| {
        matches!(token.class, Class::Be | Class::May | Class::Past)
            || (token.sense().is_some() && !token.is_participle())
    };
    let is_order = |token: &Token| {
        token.is_negation() || matches!(token.class, Class::Always | Class::Must | Class::Should)
    };
    let (subject, rest) = words.split_at(words.iter().position(is_predicate).unwrap_or(0));
    // "Acme is a billing platform", "the billing service sends invoices".
    let introduces_project = subject.iter().any(|token| token.has(Trait::Location))
        || matches!(rest, [be, next, ..] if be.class == Class::Be && next.class == Class::Filler);
    last.class == Class::Question
        || (subject.iter().any(is_case) && !introduces_project && !words.iter().any(is_order))
}

/// The case that a sentence limits the text around it to: "This applies to library code only", "These rules
/// are for the staging database". It is the empty key where the words may be no limit after all. "This file
/// is for the billing service" only names its own place, and "This applies to CI too" widens.
pub(super) fn of_neighbours(sentence: Phrase<'_>) -> Option<Key> {
    const VERBS: [Key; 5] =
        [stem!("apply"), stem!("cover"), stem!("concern"), stem!("hold"), stem!("matter")];
    let sentence = &sentence[usize::from(sentence.first().is_some_and(|first| first.class == Class::Open))..];
    let is_about_text = |token: &Token| {
        matches!(token.class, Class::Pointer | Class::Filler | Class::Only | Class::When)
            || TEXTS.contains(&token.key)
            || [stem!("above"), stem!("below")].contains(&token.key)
    };
    let (subject, rest) = sentence.split_at(sentence.iter().take_while(|token| is_about_text(token)).count());
    let limits = match rest {
        [verb, next, ..] if verb.class == Class::Be => next.starts_adjunct() || next.class == Class::Only,
        [first, ..] if first.starts_adjunct() => subject.iter().any(|token| token.class == Class::Only),
        [verb, ..] => VERBS.contains(&verb.key),
        [] => false,
    };
    let names_place = |token: &Token| token.has(Trait::Location) || token.word.areas.meets(Areas::PARTS);
    let is_narrow = |token: &Token| {
        matches!(token.class, Class::Only | Class::If)
            || token.word.areas.meets(Areas::SITUATIONS.without(Areas::TESTS))
            || token.key == stem!("local")
    };
    let widens = |token: &Token| {
        ["too", "also", "all", "every", "everywhere", "even", "including", "as well"]
            .iter()
            .any(|word| token.text.eq_ignore_ascii_case(word))
    };
    if !limits || sentence.iter().any(widens) {
        return None;
    }
    let mut words = rest[1..].iter().filter(|token| token.is_content() && !token.is_everyday_work());
    if sentence.iter().any(is_narrow) && words.clone().any(|token| token.key != stem!("code")) {
        return Some(words.map(|token| token.key).sum());
    }
    (words.any(is_case) && !rest.iter().any(names_place)).then_some(Key::NONE)
}

/// "Maintainers", "the release bot", "for humans": what they must do is no order to the reader.
pub(crate) fn names_others(words: Phrase<'_>) -> bool {
    let is_reader = |token: &Token| {
        token.class == Class::Person
            || [stem!("agent"), stem!("ai"), stem!("assistant"), stem!("llm")].contains(&token.key)
    };
    words.iter().rfind(|token| token.is_content()).is_some_and(|last| last.has(Trait::Others))
        && !words.iter().any(is_reader)
}

/// Whether a title names an occasion or one of several variants: "Hotfixes", "Upgrading a dependency", "v2".
pub(super) fn titles_case(title: Phrase<'_>) -> bool {
    let names_variant = |(at, token): (usize, &Token)| {
        token.has(Trait::Case)
            || (token.class == Class::Number
                && at == 0
                && title.get(1).is_none_or(|next| next.class == Class::Open))
            || (token.is_code() && token.margin > 0 && !token.is_term())
    };
    title.iter().enumerate().any(names_variant)
        || matches!(title, [verb, article, ..] if verb.ends_with("ing") && !verb.is_everyday_work() && article.is_article())
}

/// A word that can name a case, as opposed to the project or a usual subject of instructions.
pub(crate) fn is_case(token: &Token<'_>) -> bool {
    token.is_specific()
        && token.class != Class::Number
        && !token.is_term()
        && !token.has(Trait::Title)
        && !token.has(Trait::Theme)
}
