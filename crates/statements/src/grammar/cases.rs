//! Finds the cases that a sentence is limited to by words outside its own clauses.

use crate::prelude::*;

/// The case of a sentence that points back ("in that case", "otherwise") or speaks of others ("some teams").
pub(super) fn opening(sentence: Phrase<'_>, follows_question: bool) -> Key {
    let [first, second, third, ..] = sentence else { return Key::NONE };
    let subject = if first.is_article() { second } else { first };
    let is_limited = subject
        .is(stems!["some" "many" "otherwise" "upstream" "downstream" "consumer" "customer"])
        || (first.class == Class::Preposition && matches!(second.text, "that" | "those" | "such"))
        || (first.is(stems!["there" "then"]) && (follows_question || second.class == Class::Comma));
    // The position makes the key unique, since no two such cases are known to be the same one.
    if is_limited { first.key.then(Key(third.start as u64)) } else { Key::NONE }
}

/// Whether a sentence brings up a subject that the orders after it may be meant for: "Makefiles are
/// picky", "Seeing checksum errors?". One that introduces the project, as "Acme is a shop" does, is none.
pub(super) fn sets_scene(sentence: Phrase<'_>) -> bool {
    let is_predicate = |token: &Token| matches!(token.class, Class::Be | Class::May | Class::Past);
    let (subject, rest) = sentence.split_at(sentence.iter().position(is_predicate).unwrap_or(0));
    let introduces_project = matches!(rest, [_, next, ..] if next.is_article());
    sentence.last().is_some_and(|last| last.class == Class::Question)
        || (subject.iter().any(is_case) && !introduces_project && !sentence[0].is_imperative())
}

/// The case that a sentence limits the text around it to: "This applies to library code only", "These rules
/// are for the staging database". It is the empty key where the words may be no limit after all.
pub(super) fn of_neighbours(sentence: Phrase<'_>) -> Option<Key> {
    let is_about_text = |token: &&Token| {
        matches!(token.class, Class::Pointer | Class::Filler | Class::Only | Class::When | Class::Open)
            || token.is(stems!["section" "rule" "instruction" "following" "file" "step" "above" "below"])
    };
    let (subject, rest) = sentence.split_at(sentence.iter().take_while(is_about_text).count());
    let limits = match rest {
        [verb, next, ..] if verb.class == Class::Be => next.starts_adjunct() || next.class == Class::Only,
        [first, ..] if first.starts_adjunct() => subject.has_class(Class::Only),
        _ => rest.first()?.is(stems!["apply" "cover" "concern" "hold" "matter"]),
    };
    // "This applies to CI too" limits nothing.
    if !limits || sentence.has_word(stems!["too" "also" "all" "every" "everywhere" "even"]) {
        return None;
    }
    let is_narrow = |token: &Token| {
        matches!(token.class, Class::Only | Class::If)
            || token.names_situation()
            || token.key == stem!("local")
    };
    let words = rest[1..].iter().filter(|token| token.is_content() && !token.is_everyday_work());
    Some(if sentence.iter().any(is_narrow) { words.sum() } else { Key::NONE })
}

/// "Maintainers", "the release bot", "for humans": what they must do is no order to the reader.
pub(crate) fn names_others(words: Phrase<'_>) -> bool {
    words.iter().rfind(|token| token.is_content()).is_some_and(|last| last.has(Trait::Others))
}

/// Whether a title names an occasion or one of several variants: "Hotfixes", "Upgrading a dependency", "v2".
pub(super) fn titles_case(title: Phrase<'_>) -> bool {
    title.has(Trait::Case)
        || title.iter().any(|token| token.is_code() && token.margin > 0 && !token.is_term())
        || matches!(title, [version] if version.class == Class::Number)
        || matches!(title, [verb, article, ..] if verb.ends_with("ing") && article.is_article())
}

/// A word that can name a case, as opposed to the project or a usual subject of instructions.
pub(crate) fn is_case(token: &Token<'_>) -> bool {
    token.is_specific()
        && token.class != Class::Number
        && !token.is_term()
        && !token.has(Trait::Title)
        && !token.has(Trait::Theme)
}
