//! Recognises a statement that says that it differs from another on purpose.

use crate::prelude::*;
use crate::text::WordKinds;

/// Words that put one instruction above another.
const RANKS: &[Key] =
    stems!["override" "overridden" "overrule" "supersede" "precedence" "priority" "win" "trump" "prevail"];
const DISAGREES: &[Key] = stems!["conflict" "disagree" "contradict"];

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
        let at_word = |(at, token): (usize, &Token)| {
            let (before, after) = (&tokens[at.saturating_sub(8)..at], &tokens[at + 1..]);
            let is_negated = || before.iter().rev().take(3).any(Token::is_negation);
            let names_outer = || before.iter().chain(after.iter().take(3)).any(is_outer_guidance);
            let differs = (token.has(Trait::Difference) || token.has(Trait::Departure)) && !is_negated();
            if token.key == stem!("otherwise") && before.has_class(Class::Except) {
                // "Unless told otherwise" waits for a person, and not for another file.
                if before.has(Trait::Request) { Self::None } else { Self::Yields }
            } else if differs
                && token.is(stems!["override" "overridden"])
                && (before.has_class(Class::May) || before.has_class(Class::Except))
            {
                Self::Yields
            } else if (differs && differs_on_purpose(before, token, after))
                // "The root says otherwise", "others use Gradle, but here", "the root's rule does not apply".
                || (token.class == Class::But && (names_outer() || after.iter().take(1).any(|next| next.text == "here")))
                || (token.class == Class::Contrast && after.iter().take(3).any(is_outer_guidance))
                || (token.is(stems!["apply" "follow"]) && is_negated() && names_outer())
            {
                Self::Departs
            } else {
                Self::None
            }
        };
        tokens.iter().enumerate().map(at_word).max().unwrap_or_default()
    }
}

/// Whether a sentence departs and names nothing but instructions, so that it is about its neighbours.
pub(super) fn is_general(sentence: Phrase<'_>) -> bool {
    use Trait::{Broad, Difference, Guidance, Inner, Outer, Title};
    const ABOUT_RULES: [Trait; 7] = [Broad, Title, Outer, Inner, Guidance, Trait::Departure, Difference];
    let is_about_rules = |token: &Token| ABOUT_RULES.iter().any(|&about| token.word.has(about));
    let is_subject = |token: &Token| token.is_term() || (token.is_code() && !names_instruction_file(token));
    sentence.iter().any(|token| is_outer_guidance(token) || is_guidance(token))
        && sentence.iter().filter(|token| token.is_content() && !is_about_rules(token)).count() <= 2
        && !sentence.iter().any(is_subject)
        && Departure::of(sentence) != Departure::None
}

/// Whether a sentence lets the instruction files further in win: "the closest CLAUDE.md takes precedence".
pub(super) fn defers_to_inner(sentence: Phrase<'_>) -> bool {
    let decides = |token: &Token| {
        token.is(RANKS)
            || token.is(stems!["defer" "otherwise"])
            || (token.key == stem!("follow") && sentence.has_word(DISAGREES))
    };
    let Some(at) = sentence.iter().position(decides) else { return false };
    let (before, after) = sentence.split_at(at);
    let is_winner_last = after[0].is(stems!["overridden" "defer" "follow"]) || after[0].is_participle();
    // "Teams may override this in their own CLAUDE.md".
    let is_offer = before.last().is_some_and(|last| last.class == Class::May);
    let winner = if is_winner_last || is_offer { after } else { before };
    let is_inner = |token: &Token| {
        token.word.has(Trait::Inner)
            || (token.is_path()
                && names_instruction_file(token)
                && !token.text.trim_start_matches('.').starts_with(['/', '~']))
    };
    // Settings, styles and methods override one another too.
    let is_this_file = |pair: &[Token]| {
        pair[0].class == Class::Pointer
            && (is_guidance(&pair[1]) || pair[1].is(stems!["file" "one" "default" "document"]))
    };
    let names_instructions =
        |token: &Token| names_instruction_file(token) || token.key == stem!("instruction");
    (winner.iter().any(is_inner) || (is_offer && before.iter().any(is_inner)))
        && (sentence.iter().any(names_instructions) || sentence.windows(2).any(is_this_file))
        && !sentence.iter().any(|token| token.is_negation() || token.is_term())
}

/// "The one exception is `legacy/`", "but not in `legacy/`", "this does not apply to `legacy/`".
pub(super) fn excepts_path(tokens: Phrase<'_>) -> bool {
    let denies = |pair: &[Token]| match pair[0].class {
        Class::But => pair[1].class == Class::Not,
        Class::Not => pair[1].key == stem!("apply"),
        _ => pair.has_word(stems!["exception" "exempt"]),
    };
    tokens.iter().any(Token::is_path) && tokens.windows(2).any(denies)
}

fn is_guidance(token: &Token<'_>) -> bool {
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

/// Tells "this overrides" and "an exception to the root's rule" from overridden methods and thrown
/// exceptions.
fn differs_on_purpose(before: Phrase<'_>, word: &Token<'_>, after: Phrase<'_>) -> bool {
    let is_about_code = word.text.ends_with("ions") && !before.is_empty()
        || before.has_word(stems!["throw" "catch" "handle"])
        || after.first().is_some_and(|next| next.is_content() && !is_guidance(next));
    let names_outer = before.iter().rev().take(6).chain(after.iter().take(6)).any(is_outer_guidance);
    word.has(Trait::Departure)
        || (names_outer && !word.is(DISAGREES))
        || (word.is(RANKS) && after.first().is_some_and(|next| next.class == Class::Over))
        || (word.is(stems!["override" "exception"]) && !is_about_code)
}
