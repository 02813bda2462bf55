//! Where one clause ends and the next begins.

use crate::prelude::*;

pub(super) fn is_joint(token: &Token<'_>) -> bool {
    matches!(token.class, Class::Comma | Class::And | Class::Or | Class::But | Class::Close)
}

/// Whether a clause is the "not b" of "a, not b".
pub(super) fn is_rejection(clause: Phrase<'_>, follows_clause: bool) -> bool {
    let names_thing = |next: &Token| next.class != Class::Content || next.is_term() || next.ends_with("s");
    match clause[0].class {
        Class::Contrast => true,
        Class::Not | Class::Over | Class::To => follows_clause,
        Class::Never => {
            follows_clause
                && clause.get(1).is_some_and(|next| names_thing(next) && next.class != Class::ByHand)
        }
        _ => false,
    }
}

/// How many tokens a fronted condition takes, if a clause follows it.
pub(super) fn lead_length(tokens: Phrase<'_>) -> Option<usize> {
    let is_comma = |&at: &usize| tokens[at].class == Class::Comma;
    let opens = |&at: &usize| {
        let is_use = tokens[at].key == stem!("use") && tokens[at].is_imperative();
        tokens[at - 1].is_content() && (is_use || (!tokens[at].is_content() && starts_clause(&tokens[at..])))
    };
    let positions = || 1..tokens.len();
    let comma = positions().filter(is_comma).find(|&at| starts_clause(&tokens[at + 1..]));
    comma.or_else(|| positions().find(is_comma)).or_else(|| positions().find(opens))
}

/// Whether what follows a comma or conjunction is an order of its own, and not the next item of a list.
pub(super) fn starts_clause(tokens: Phrase<'_>) -> bool {
    use Class::{Always, Avoid, Do, Ensure, Must, Never, No, Not, Person, Prefer, Should};
    let is_idle = |token: &&Token| is_joint(token) || matches!(token.class, Class::Filler | Class::Instead);
    let mut words = tokens.iter().skip_while(is_idle);
    let Some(first) = words.next() else { return false };
    if matches!(
        first.class,
        Always | Avoid | Do | Ensure | Must | Never | No | Not | Person | Prefer | Should
    ) {
        return true;
    }
    // Most verbs are nouns too, as in "mocks, stubs or test doubles".
    let has_object = words.next().is_some_and(|next| {
        first.sense() != Some(Sense::Other)
            || next.class != Class::Content && !is_joint(next)
            || next.is_term()
    });
    let follows_article = tokens.iter().find(|token| !is_joint(token)).is_some_and(Token::is_article);
    first.is_imperative() && has_object && !follows_article
}

/// How many tokens the first clause takes: at least one.
pub(super) fn clause_length(tokens: Phrase<'_>) -> usize {
    let is_predicate = |token: &Token| {
        matches!(token.class, Class::Be | Class::Must | Class::Should)
            || (token.key == stem!("use") && token.class == Class::Content && !token.is_participle())
    };
    let (mut has_predicate, mut prefers) = (starts_clause(tokens) && tokens[0].class != Class::No, false);
    for (at, token) in tokens.iter().enumerate() {
        let after = &tokens[at + 1..];
        let follows_content = at > 0 && tokens[at - 1].is_content();
        let ends = match token.class {
            Class::Reason | Class::But | Class::Contrast => true,
            Class::Comma | Class::And | Class::Or => {
                let piece = || {
                    let words = after.iter().skip_while(|token| is_joint(token));
                    words.take_while(|token| !is_joint(token) && !token.starts_condition())
                };
                // In "no semicolons, single quotes" the ban ends at the comma.
                let is_next_style = token.class == Class::Comma
                    && tokens[0].class == Class::No
                    && !tokens[..at].iter().any(Token::is_term)
                    && after.first().is_some_and(|next| next.is_term() && next.text.contains([' ', '-']));
                (token.text != "/" && starts_clause(after))
                    || is_next_style
                    || (has_predicate && piece().any(is_predicate))
            }
            Class::Not => {
                follows_content
                    && after.first().is_some_and(|next| next.is_content() && !next.is_participle())
            }
            Class::To => {
                ((tokens[0].class == Class::Prefer && follows_content)
                    || (at > 0 && tokens[at - 1].class == Class::Preferred))
                    && after.first().is_some_and(|next| !next.is_imperative())
            }
            Class::Over => prefers || after.first().is_some_and(|next| next.is_term() || next.is_code()),
            _ => false,
        };
        if ends && at > 0 {
            return at;
        }
        has_predicate |= is_predicate(token);
        prefers |=
            matches!(token.class, Class::Prefer | Class::Preferred) || token.sense() == Some(Sense::Use);
    }
    tokens.len()
}
