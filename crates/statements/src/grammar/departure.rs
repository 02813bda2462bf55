//! Recognises a statement that says that it differs from another on purpose.

use super::directive::Phrase;
use crate::key::{Key, stem};
use crate::text::{Token, WordKinds};
use crate::vocabulary::{Class, Trait};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Departure {
    #[default]
    None,
    /// "unlike the rest of the repo", "this overrides the root", "exception:".
    Departs,
    /// "unless a package says otherwise", "packages may override this".
    Yields,
}

impl Departure {
    pub fn of(tokens: Phrase<'_>) -> Self {
        if !Self::is_possible(WordKinds::of(tokens)) {
            return Self::None;
        }
        tokens.split(|token| token.class == Class::Stop).map(Self::of_sentence).max().unwrap_or_default()
    }

    /// A cheap test that most blocks fail.
    pub(super) fn is_possible(kinds: WordKinds) -> bool {
        kinds.has(Trait::Difference)
            || kinds.has(Trait::Departure)
            || (kinds.has(Trait::InForce) && kinds.has_class(Class::Not))
            || kinds.has_class(Class::But)
            || (kinds.has_class(Class::Contrast) && kinds.has(Trait::Outer))
    }

    fn of_sentence(tokens: Phrase<'_>) -> Self {
        let mut departure = Self::None;
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            let near = &before[at.saturating_sub(8)..];
            let has = |class| near.iter().any(|token| token.class == class);
            if token.class == Class::But && token.key == stem!("otherwise") && has(Class::Except) {
                if !near.iter().any(|token| token.has(Trait::Request)) {
                    return Self::Yields;
                }
            } else if token.class == Class::But
                && (near.iter().any(|token| token.key == stem!("root") || names_instruction_file(token))
                    || after.first().is_some_and(|next| next.key == stem!("here")))
            {
                // "The root says otherwise", "others use Gradle, but here".
                departure = Self::Departs;
            } else if token.has(Trait::Difference) || token.has(Trait::Departure) {
                if near.iter().rev().take(3).any(Token::is_negation) {
                    continue;
                }
                let overrides = token.key == stem!("override") || token.key == stem!("overridden");
                if overrides && (has(Class::May) || has(Class::Except)) {
                    return Self::Yields;
                }
                if token.has(Trait::Departure)
                    || (!disagrees(token) && differs_on_purpose(before, token, after))
                {
                    departure = Self::Departs;
                }
            } else if is_obedience(token) {
                if before.last().is_some_and(|last| last.class == Class::Not)
                    && (near.iter().chain(after.iter().take(3)).any(is_outer_guidance))
                {
                    departure = Self::Departs;
                }
            } else if matches!(token.class, Class::Contrast | Class::But)
                && after.iter().take(3).any(|token| token.word.has(Trait::Outer))
            {
                departure = Self::Departs;
            }
        }
        departure
    }
}

/// Whether a sentence departs and names nothing but instructions, so that it is about its neighbours.
pub(super) fn is_general(sentence: Phrase<'_>) -> bool {
    const ABOUT_RULES: [Trait; 7] = [
        Trait::Broad,
        Trait::Title,
        Trait::Outer,
        Trait::Inner,
        Trait::Guidance,
        Trait::Departure,
        Trait::Difference,
    ];
    let is_other = |token: &&Token| {
        token.is_content() && !is_guidance(token) && !ABOUT_RULES.iter().any(|&about| token.word.has(about))
    };
    let names_rules = |token: &Token| token.word.has(Trait::Outer) || is_guidance(token);
    const SETS_ASIDE: [Key; 7] = [
        stem!("differ"),
        stem!("deviate"),
        stem!("depart"),
        stem!("ignore"),
        stem!("disregard"),
        stem!("replace"),
        stem!("exception"),
    ];
    sentence.iter().any(|token| ranks(token) || is_obedience(token) || SETS_ASIDE.contains(&token.key))
        && sentence.iter().any(names_rules)
        && sentence.iter().filter(is_other).count() <= 2
        && !sentence
            .iter()
            .any(|token| token.is_term() || (token.is_code() && !names_instruction_file(token)))
        && !sentence.iter().skip(2).any(|token| token.class == Class::Colon)
        && Departure::of(sentence) != Departure::None
}

/// Whether a sentence lets the instruction files further in win: "the closest CLAUDE.md takes precedence".
pub(super) fn defers_to_inner(sentence: Phrase<'_>) -> bool {
    let decides = |token: &Token| ranks(token) || [stem!("defer"), stem!("otherwise")].contains(&token.key);
    let follows = |token: &Token| token.key == stem!("follow") && sentence.iter().any(disagrees);
    let Some(at) = sentence.iter().position(|token| decides(token) || follows(token)) else { return false };
    let (before, after) = sentence.split_at(at);
    let is_winner_last = [stem!("overridden"), stem!("defer"), stem!("follow")].contains(&after[0].key)
        || after[0].is_participle();
    // "Teams may override this in their own CLAUDE.md".
    let is_offer = before.last().is_some_and(|last| last.class == Class::May);
    let winner = if is_winner_last {
        after
    } else if is_offer {
        sentence
    } else {
        before
    };
    let is_inner = |(at, token): (usize, &Token)| {
        let is_own = at > 0 && winner[at - 1].class == Class::Pointer;
        let is_below = token.is_path()
            && names_instruction_file(token)
            && !token.text.starts_with(['/', '~'])
            && !token.text.starts_with("..");
        (token.word.has(Trait::Inner) && !is_own) || is_below
    };
    // Settings, styles and methods override one another too.
    let is_this_file = |pair: &[Token]| {
        pair[0].class == Class::Pointer
            && (is_guidance(&pair[1])
                || [stem!("file"), stem!("one"), stem!("default"), stem!("document")].contains(&pair[1].key))
    };
    let names_instructions =
        |token: &Token| names_instruction_file(token) || token.key == stem!("instruction");
    winner.iter().enumerate().any(is_inner)
        && (sentence.iter().any(names_instructions) || sentence.windows(2).any(is_this_file))
        && !sentence.iter().any(|token| token.is_negation() || token.is_term())
        && !winner.iter().any(|token| token.key == stem!("root") || token.key == stem!("user"))
}

/// "The one exception is `legacy/`", "but not in `legacy/`", "this does not apply to `legacy/`".
pub(super) fn excepts_path(tokens: Phrase<'_>) -> bool {
    let excepts = |token: &Token| token.key == stem!("exception") || token.key == stem!("exempt");
    let denies = |pair: &[Token]| match pair[0].class {
        Class::But => pair[1].class == Class::Not,
        Class::Not => pair[1].key == stem!("apply"),
        _ => false,
    };
    let names_directory = |sentence: Phrase<'_>| {
        sentence.iter().any(|token| token.is_path() && !token.ends_with(".md"))
            && (sentence.iter().any(excepts) || sentence.windows(2).any(denies))
    };
    tokens.split(|token| token.class == Class::Stop).any(names_directory)
}

pub(super) fn is_guidance(token: &Token<'_>) -> bool {
    token.word.has(Trait::Guidance) || names_instruction_file(token)
}

fn names_instruction_file(token: &Token<'_>) -> bool {
    let name = token.text.rsplit('/').next().unwrap_or_default();
    token.is_code()
        && (["claude.md", "agents.md"].iter().any(|file| name.eq_ignore_ascii_case(file))
            || token.text.contains(".claude/rules"))
}

fn is_outer_guidance(token: &Token<'_>) -> bool {
    token.word.has(Trait::Outer) || names_instruction_file(token)
}

fn is_obedience(token: &Token<'_>) -> bool {
    (token.key == stem!("apply")) | (token.key == stem!("follow"))
}

fn disagrees(token: &Token<'_>) -> bool {
    [stem!("conflict"), stem!("disagree"), stem!("contradict")].contains(&token.key)
}

/// Whether a word puts one instruction above another.
fn ranks(token: &Token<'_>) -> bool {
    const RANKS: [Key; 9] = [
        stem!("override"),
        stem!("overridden"),
        stem!("overrule"),
        stem!("supersede"),
        stem!("precedence"),
        stem!("priority"),
        stem!("win"),
        stem!("trump"),
        stem!("prevail"),
    ];
    RANKS.contains(&token.key)
}

/// Tells "this overrides" and "an exception to the root's rule" from overridden methods and thrown
/// exceptions.
fn differs_on_purpose(before: Phrase<'_>, word: &Token<'_>, after: Phrase<'_>) -> bool {
    let near = || before.iter().rev().take(6).chain(after.iter().take(6));
    if near().any(|token| token.word.has(Trait::Outer)) {
        return true;
    }
    if ranks(word)
        && before.iter().any(is_guidance)
        && after.first().is_some_and(|next| next.class == Class::Over)
    {
        return true;
    }
    if word.key != stem!("override") && word.key != stem!("exception") {
        return false;
    }
    let next = after.first().map(|next| next.class);
    let is_title = before.len() <= 2 && !before.iter().any(Token::is_imperative);
    let is_aside = before.last().is_some_and(|last| last.class == Class::Open);
    let introduces = |token: &Token| {
        matches!(token.class, Class::Pointer | Class::Be | Class::Reason)
            || token.text.eq_ignore_ascii_case("as")
    };
    // Settings and files override defaults too.
    let is_own = before
        .iter()
        .rfind(|token| token.is_content())
        .is_none_or(|subject| subject.is_term() || subject.has(Trait::Location) || is_guidance(subject));
    let names_rule = |token: &Token| {
        [stem!("rule"), stem!("convention")].contains(&token.key) || (is_own && token.key == stem!("default"))
    };
    ((is_title || is_aside) && after.first().is_none_or(|next| !next.is_content()) && next != Some(Class::Be))
        || before.iter().rev().take(3).any(introduces)
        || after.iter().take(4).any(names_rule)
}
