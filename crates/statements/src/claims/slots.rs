//! Claims that give a setting a number, a version or a piece of code.

use super::scope::Scope;
use super::{Sentence, spell};
use crate::SlotValue;
use crate::claim::{Bound, Position, Versions};
use crate::prelude::*;
use crate::text::bare_code;

pub(super) fn read(sentence: &mut Sentence<'_>, directive: &Directive<'_>) {
    // A number in a condition is a trigger: "split a file when it passes 500 lines".
    let tail = directive.tail.split(Token::starts_condition).next().unwrap_or_default();
    let stated = || [directive.actor, directive.object, tail].into_iter().flatten();
    let mut numbers = stated().filter(|token| token.class == Class::Number);
    let number = numbers.next();
    if number.is_some() && read_version(sentence, directive).is_some() {
        return;
    }
    match (number, numbers.next()) {
        (Some(number), None) => read_number(sentence, directive, number),
        (None, _) => {
            stated().rfind(|token| token.is_code()).and_then(|value| read_code(sentence, directive, value))
        }
        _ => None,
    };
}

fn read_number(sentence: &mut Sentence<'_>, directive: &Directive<'_>, number: &Token<'_>) -> Option<()> {
    let has = |class| directive.has(class) || directive.label.has_class(class);
    let bound = match (has(Class::AtMost), has(Class::AtLeast), directive.ban) {
        (true, false, false) | (_, true, true) => Bound::AtMost,
        (false, true, false) | (true, false, true) => Bound::AtLeast,
        (false, false, false) => Bound::Exactly,
        _ => return None,
    };
    let position = Position::Number { thousandths: number.thousandths()?, bound };
    let slots = sentence.vocabulary.slots.iter().filter(|slot| slot.value == SlotValue::Number);
    let next = directive.tokens().find(|token| token.start > number.start).map(|token| token.key);
    let unit = next.filter(|_| slots.clone().any(|slot| slot.unit == next));
    let force = if directive.force == Force::Allowed { Force::Plain } else { directive.force };
    let directive = &Directive { force, ..*directive };
    // Under a heading that names two settings, the statement's own word tells which it is about.
    let topics = slots.filter(|slot| slot.is_extension || slot.unit == unit).map(|slot| &slot.topic);
    let is_own = |key: &Key| directive.label_and_tokens().any(|token| token.key == *key);
    let own =
        topics.clone().filter(|topic| unit.is_some() && topic.cues.iter().any(|cue| cue.iter().all(is_own)));
    let Some(topic) = own.chain(topics).find(|topic| sentence.is_cued(directive, topic)) else {
        return read_quantity(sentence, directive, position, bound);
    };
    let mut scope = sentence.scope(directive, topic, |_| false);
    scope.situation += std::mem::take(&mut scope.core);
    let mut terms = sentence.terms_on(directive, topic);
    terms.hint = sentence.tool_languages().within(terms.hint);
    sentence.push_scoped(topic.key, scope, position, terms, &topic.name);
    Some(())
}

/// A limit or setting that no table lists, whose subject is all the other words of its directive.
fn read_quantity(
    sentence: &mut Sentence<'_>,
    directive: &Directive<'_>,
    position: Position,
    bound: Bound,
) -> Option<()> {
    let is_word = |token: &&Token| {
        let is_light = token.has(Trait::Holding) || matches!(token.sense(), Some(Sense::Use | Sense::Make));
        token.is_specific() && token.class != Class::Number && !is_light && !token.names_language()
    };
    let words = || directive.label_and_tokens().filter(is_word);
    // Counts and ports are facts about whatever the file describes. Only a rule is meant for everyone.
    let is_rule = directive.form == Form::Order && directive.marked
        || bound != Bound::Exactly && directive.form != Form::Fact;
    let is_setting = words().count() > 2 && words().any(|token| token.has(Trait::Setting));
    if !(is_rule || is_setting)
        || words().count() < 2
        || directive.has(Class::Pointer)
        || sentence.is_in_table()
    {
        return None;
    }
    let mut name = String::new();
    spell(&mut name, words());
    let name = format!("number in \"{name}\"");
    let terms = sentence.terms(directive);
    let subject = words().sum::<Key>().then(stem!("quantity"));
    sentence.push_scoped(subject, Scope::under(sentence.statement), position, terms, &name);
    Some(())
}

fn read_version(sentence: &mut Sentence<'_>, directive: &Directive<'_>) -> Option<()> {
    let mut things = directive.tokens().chain(directive.label).filter(|token| token.word.versioned.is_some());
    let (thing, (numbers, mut range)) =
        things.find_map(|thing| Some((thing, version_after(sentence.statement.tokens, thing)?)))?;
    let slot = thing.word.versioned?;

    let is_own = |token: &Token| token.start == numbers;
    if !directive.object.iter().chain(directive.actor).chain(directive.tail).any(is_own) {
        return None;
    }
    let is_condition = |adjunct: Phrase<'_>| {
        adjunct.iter().any(is_own) && (adjunct[0].starts_condition() || adjunct[0].key == stem!("for"))
    };
    if directive.ban || directive.adjuncts().any(is_condition) {
        return Some(());
    }
    let is_floor = |token: &Token| token.class == Class::AtLeast;
    if directive.label_and_tokens().take_while(|token| !is_own(token)).any(is_floor)
        && range.high - range.low <= Versions::MAJOR
    {
        range.high = u64::MAX;
    }
    let topic = &sentence.vocabulary.slots[slot].topic;
    let scope = sentence.scope(directive, topic, |token| token.word.versioned == Some(slot));
    if scope.core.is_none() {
        let mut terms = sentence.terms_on(directive, topic);
        // A compiler can target a version older than its own.
        terms.unsure |=
            terms.force == Force::Absolute && directive.tokens().any(|token| token.key == stem!("target"));
        let is_only = sentence.statement.tokens.has_class(Class::Only);
        // "Rust 2024" is an edition, and no later than Rust 1.85.
        let is_year = range.low >= 2000 * Versions::MAJOR;
        let position = Position::Version { slot, range, supported: is_support(directive) && !is_only };
        sentence.push_scoped(topic.key.then(Key(u64::from(is_year))), scope, position, terms, "");
    }
    Some(())
}

/// Whether the code has to work on a version, which does not say what it is developed on.
fn is_support(directive: &Directive<'_>) -> bool {
    let is_goal = directive.action.has_word(stems!["run" "work" "compile" "build" "test"]);
    let names_support = |token: &Token| token.is(stems!["support" "compatible" "compatibility" "against"]);
    (is_goal && directive.marked && directive.object.is_empty())
        || directive.label_and_tokens().any(names_support)
}

/// The versions given right after a name, and where the first is: "20+", ">=3.10,<3.15", "18 or 20".
fn version_after(sentence: Phrase<'_>, thing: &Token<'_>) -> Option<(usize, Versions)> {
    use Class::{And, Be, Close, Colon, Comma, Content, Dash, Filler, Must, Open, Or, Should, To, Via};
    let after = sentence.iter().skip_while(|token| token.start <= thing.start);
    let mut found: Option<(usize, Versions)> = None;
    let mut operator = None;
    let mut after = after.take(12).peekable();
    while let Some(token) = after.next() {
        match (token.class, &mut found) {
            (Class::Number, _) => {
                let Some(version) = Versions::starting(token.text) else { break };
                let (_, range) = found.get_or_insert((token.start, version));
                *range = match operator.take() {
                    Some((Class::AtLeast, _)) => Versions { low: version.low, high: u64::MAX },
                    Some((_, is_strict)) => Versions {
                        low: if *range == version { 0 } else { range.low },
                        high: if is_strict { version.low } else { version.high },
                    },
                    None => range.hull(version),
                };
            }
            (Class::AtLeast | Class::AtMost, Some((_, range)))
                if after.peek().is_none_or(|next| next.class != Class::Number) =>
            {
                *range = if token.class == Class::AtLeast {
                    Versions { high: u64::MAX, ..*range }
                } else {
                    Versions { low: 0, ..*range }
                };
                break;
            }
            (Class::AtLeast | Class::AtMost, _) => {
                let is_strict =
                    token.text == "<" && after.peek().is_some_and(|next| next.start <= token.start + 1);
                operator = Some((token.class, is_strict));
            }
            (Comma | Or | And | To | Via | Dash | Open | Close, Some(_)) => {}
            (Colon | Be | Must | Should | Open | To | Filler, None) => {}
            (Content, _) if token.is(stems!["version" "lts"]) || token.has(Trait::Holding) => {}
            _ => break,
        }
    }
    found.filter(|(_, range)| range.low < range.high)
}

/// A project's own slot whose value is a code span.
fn read_code(sentence: &mut Sentence<'_>, directive: &Directive<'_>, value: &Token<'_>) -> Option<()> {
    let slots = sentence.vocabulary.slots.iter().filter(|slot| slot.value == SlotValue::Code);
    let topic = slots.map(|slot| &slot.topic).find(|topic| sentence.is_cued(directive, topic))?;
    let mut scope = sentence.scope(directive, topic, |token| token.start == value.start);
    scope.situation += std::mem::take(&mut scope.core);
    let position = Position::Code { value: bare_code(value.text).into(), ban: directive.ban };
    let terms = sentence.terms_on(directive, topic);
    sentence.push_scoped(topic.key, scope, position, terms, &topic.name);
    Some(())
}
