//! The two parts of an order's subject besides its verb: the thing acted on, and the conditions.

use crate::claim::Narrowing;
use crate::claims::Sentence;
use crate::prelude::*;
use crate::text::areas_of;

/// What a directive acts on.
#[derive(Default)]
pub(super) struct Thing {
    pub key: Key,
    pub is_code: bool,
    pub is_path: bool,
    /// The first phrase of the tail names it: "files in `gen/`".
    pub is_in_tail: bool,
}

impl Thing {
    pub fn of(directive: &Directive<'_>) -> Option<Self> {
        let object = directive.object;
        let is_specific = |token: &Token| token.is_specific() && !token.has(Trait::Sort);
        if object.iter().any(Token::is_code) {
            let key = object.iter().filter(|token| is_specific(token)).sum();
            let is_path = object.iter().any(Token::is_path);
            return Some(Self { key, is_code: true, is_path, is_in_tail: false });
        }
        let points = object.has_class(Class::Pointer);
        if !object.iter().any(is_specific) {
            let inside = directive.adjuncts().next().filter(|adjunct| adjunct[0].class == Class::Preposition);
            let path = inside
                .and_then(|adjunct| adjunct.iter().find(|token| token.is_specific()))
                .filter(|token| token.is_code());
            let is_edit = matches!(directive.sense(), Sense::Edit | Sense::Update);
            if let Some(path) = path.filter(|_| is_edit && !points) {
                return Some(Self { key: path.key, is_code: true, is_path: true, is_in_tail: true });
            }
        }
        let is_vague = object.has_word(stems!["other" "one" "what" "why"]);
        let is_quoted = directive.terse && object.has_class(Class::Quotation);
        // "Never include tokens" is about leaking them, and "use tokens" is not.
        let is_leak = directive.ban
            && matches!(directive.sense(), Sense::Use | Sense::Make)
            && object.has(Trait::Secret)
            && !object.has_word(stems!["foreign" "primary" "design"]);
        if points || is_quoted || is_leak || is_vague {
            return None;
        }
        // "Push your changes to main" is "push to main".
        if directive.sense() == Sense::Other
            && !object.iter().any(Token::is_specific)
            && directive.tail.iter().any(Token::is_specific)
        {
            return Some(Self::default());
        }
        Some(Self { key: object.iter().filter(|token| counts(token, object)).sum(), ..Self::default() })
    }
}

/// Whether a word of a plain object is part of what it names. "Code comments" are comments.
fn counts(token: &Token<'_>, object: Phrase<'_>) -> bool {
    use Class::{AtLeast, AtMost, Discouraged, Forbidden, Required};
    let is_padding = token.is(stems!["new" "code"]) && object.iter().any(Token::is_specific);
    (token.is_content() && !is_padding && !token.has(Trait::Quality))
        || matches!(token.class, AtLeast | AtMost | Forbidden | Discouraged | Required)
}

/// The phrases that limit a directive.
#[derive(Default)]
pub(super) struct Conditions {
    pub all: Key,
    pub narrowing: Narrowing,
}

impl Conditions {
    pub fn of(sentence: &Sentence<'_>, directive: &Directive<'_>, thing: &Thing) -> Self {
        let mut conditions = Self::default();
        // Mocks are only ever in tests, so saying so narrows nothing.
        let is_testing = areas_of(directive.action.iter().chain(directive.object)).meets(Areas::TESTS);
        let narrows = |token: &&Token| {
            let is_implied = is_testing && token.key == stem!("test");
            let is_language = token.names_language() && !token.is_code();
            (token.is_specific() && !is_implied && !is_language)
                || token.class == Class::Manner
                || token.is_negation()
        };
        let is_placing =
            directive.action.has_word(stems!["store" "keep" "put" "place" "save" "define" "declare" "set"])
                || (directive.terse && !thing.is_code);
        for adjunct in directive.adjuncts().skip(usize::from(thing.is_in_tail)) {
            let (opener, words) = (&adjunct[0], adjunct.iter().filter(narrows).sum::<Key>());
            let spelled = || adjunct.iter().filter(|token| token.is_content()).sum::<Key>();
            let condition = match opener.class {
                Class::Except => continue,
                // "No secrets in the code" and "never store them in files" are about where they are kept.
                Class::Preposition if words.is_none() && is_placing => spelled(),
                Class::Sequence => opener.key.then(if words.is_none() { spelled() } else { words }),
                // "Convert dates to strings" is not "convert strings to dates".
                Class::To
                    if directive.sense() == Sense::Other && !thing.key.is_none() && !words.is_none() =>
                {
                    opener.key.then(words)
                }
                Class::From if !words.is_none() => opener.key.then(words),
                Class::When if adjunct.get(1).is_some_and(|verb| verb.ends_with("ing")) => {
                    adjunct.iter().filter(narrows).filter(|token| !token.is_everyday_work()).sum()
                }
                Class::If | Class::When if words.is_none() => spelled() + opener.key,
                _ => words,
            };
            let is_conditional = matches!(opener.class, Class::If | Class::When);
            conditions.add(condition, if is_conditional { Narrowing::Condition } else { Narrowing::Scope });
        }
        conditions.add(directive.actor.iter().filter(narrows).sum(), Narrowing::Scope);
        let qualities = directive.object.iter().filter(|token| token.has(Trait::Quality) && !thing.is_code);
        conditions.add(qualities.sum(), Narrowing::Scope);
        // A label over a full order is mostly its title. Over a few words, or in a table, it is their case.
        let is_case = directive.terse || directive.label.iter().any(Token::is_code) || sentence.is_in_table();
        if is_case {
            let is_title = |token: &Token| token.has(Trait::Title) || token.is_term();
            let words = directive.label.iter().filter(narrows).filter(|token| !is_title(token));
            conditions.add(words.sum(), Narrowing::Scope);
        }
        let frame = sentence.statement.frame;
        conditions.add(frame.situation, Narrowing::Condition);
        conditions.add(frame.moment, Narrowing::Scope);
        conditions.add(frame.place, Narrowing::Scope);
        conditions
    }

    fn add(&mut self, condition: Key, narrowing: Narrowing) {
        if !condition.is_none() {
            self.all += condition;
            self.narrowing = self.narrowing.max(narrowing);
        }
    }
}
