//! Claims that order or ban an action on a thing, whatever the thing is.
//!
//! The subject is the set of a directive's words, so two statements meet only if they use the same
//! ones. A ban is claimed with all its conditions. An order is claimed with and without them, since
//! "never do this" is contradicted by "do this in tests", and not the other way round.

mod subject;

use super::{Sentence, spell};
use crate::claim::{Narrowing, Order, Position, Terms};
use crate::grammar::Statement;
use crate::prelude::*;
use subject::{Conditions, Thing};

const EDIT: Key = stem!("edit");
const RUN: Key = stem!("run");

pub(super) fn read(sentence: &mut Sentence<'_>, directive: &Directive<'_>) {
    if !directive.ban {
        read_numbered_names(sentence, directive);
    }
    if !matches!(directive.form, Form::Order | Form::Guess) || directive.doubtful || is_unfinished(directive)
    {
        return;
    }
    if let Some(noun_phrase) = directive.as_noun_phrase() {
        claim(sentence, &noun_phrase);
    }
    claim(sentence, &with_ending_as_object(directive).unwrap_or(*directive));
}

fn claim(sentence: &mut Sentence<'_>, directive: &Directive<'_>) -> Option<()> {
    let Statement { tokens, frame, .. } = *sentence.statement;
    let thing = Thing::of(directive)?;
    let conditions = Conditions::of(sentence, directive, &thing);
    let sense = directive.sense();
    let verb = verb_key(directive, &thing);
    if verb.is_none() && thing.key.is_none() {
        return None;
    }
    let is_manual = directive.has(Class::ByHand);
    let has_tool = directive.adjuncts().any(|adjunct| adjunct[0].class == Class::Via && adjunct.len() > 1);
    // "Every fix must have tests" does not say who writes them.
    let is_outcome =
        directive.action.iter().any(|verb| verb.has(Trait::Holding) || verb.key == stem!("have"));
    let ban = directive.ban != (sense == Sense::Omit);
    let leaves_tools =
        if ban { is_manual } else { !is_manual && (has_tool || sense == Sense::Update || is_outcome) };
    // "No authentication" under "Dashboard" may only describe the dashboard.
    let may_describe = directive.terse && !directive.toned && !thing.is_code && !frame.topic.is_none();
    let rejected = directive.rejected || (ban && may_describe);
    let position = Position::Order(Order { ban, leaves_tools, rejected, is_code: thing.is_code });
    let mut terms = sentence.terms(directive);
    if directive.form == Form::Guess {
        terms.force = Force::Plain;
    }
    // "a or b" and "only at the edges" allow a thing, and do not ask for it.
    let is_confined = !conditions.all.is_none() && tokens.has_class(Class::Only);
    if !ban && (directive.alternative || is_confined) {
        terms.force = terms.force.min(Force::Allowed);
    }
    // Without an object "never force-push" is complete, and "do not delete" is about something unsaid.
    let bare = if thing.key.is_none() {
        // In "create `.env`, never commit" the object is the one before.
        let follows_code =
            |verb: &Token| tokens.iter().any(|token| token.start < verb.start && token.is_code());
        let is_complete = |verb: &&Token| verb.has(Trait::Intransitive) && !follows_code(verb);
        directive.action.first().filter(is_complete).map(|_| verb.then(Key::NONE))
    } else {
        Some(verb + thing.key)
    };
    let whole = if conditions.all.is_none() { bare? } else { verb + thing.key + conditions.all };
    if ban {
        (terms.force != Force::Allowed).then_some(())?;
        let name = name(directive, &thing, verb);
        // Under its own package's name as a heading, a nested file bans for all that it covers.
        if let Some(bare) = bare.filter(|&bare| bare != whole && conditions.all == frame.place) {
            let terms = Terms { narrowing: Narrowing::Package, ..terms };
            sentence.push(bare, position.clone(), terms, name.clone());
        }
        sentence.push(whole, position, terms, name);
        return Some(());
    }
    sentence.push(whole, position.clone(), terms, String::new());
    // "Update `gen/` by running the generator" is how a ban on editing it is kept.
    // Nor does "never skip it in CI" say anything of elsewhere.
    if conditions.all.is_none() || (verb == EDIT && has_tool) || directive.ban {
        return Some(());
    }
    let is_definite = thing.is_code
        || (thing.key.is_none() && !has_tool)
        || directive.object.iter().any(Token::is_specific);
    let wider = bare.filter(|_| is_definite)?;
    sentence.push(wider, position, Terms { narrowing: conditions.narrowing, ..terms }, String::new());
    Some(())
}

/// What the verb adds to the subject. "Use", "add" and "write" add nothing, so that they meet each other.
fn verb_key(directive: &Directive<'_>, thing: &Thing) -> Key {
    let Some(verb) = directive.verb else { return Key::NONE };
    match verb.sense {
        Sense::Edit | Sense::Update => EDIT,
        Sense::Run if !thing.is_code => RUN,
        // "Never skip the tests" is an order to run them.
        Sense::Omit if verb.key == stem!("skip") && !thing.is_code => RUN,
        Sense::Make if thing.is_path => verb.key,
        // To pass a flag is to use it.
        Sense::Other if verb.key == stem!("pass") && thing.is_code => Key::NONE,
        // An unknown word may be a noun, so it meets only the same word in the place of a verb.
        Sense::Other if directive.has_unknown_verb() => verb.key.then(verb.key),
        Sense::Other => verb.key,
        _ => Key::NONE,
    }
}

/// "Never use it for these" and "do not commit if:" are about cases that other sentences name.
fn is_unfinished(directive: &Directive<'_>) -> bool {
    let dangles = |phrase: Phrase<'_>| {
        phrase.last().is_some_and(|last| {
            last.class == Class::Pointer
                || (last.starts_adjunct() && !matches!(last.class, Class::Manner | Class::ByHand))
        })
    };
    [directive.actor, directive.tail, directive.shared].into_iter().any(dangles)
}

/// "End statements with semicolons" is "use semicolons".
fn with_ending_as_object<'a>(directive: &Directive<'a>) -> Option<Directive<'a>> {
    directive.action.first().filter(|verb| verb.is(stems!["end" "terminate"]))?;
    let ending = adjuncts(directive.tail).next().filter(|adjunct| adjunct[0].class == Class::Via)?;
    let ended = if directive.object.is_empty() { directive.actor } else { directive.object };
    Some(Directive {
        verb: Some(Verb::USE),
        actor: if ended.has_word(stems!["statement" "line"]) { &[] } else { ended },
        object: &ending[1..],
        tail: &directive.tail[ending.len()..],
        ..*directive
    })
}

/// What a ban forbids, in words that do not depend on how the ban itself is put.
fn name(directive: &Directive<'_>, thing: &Thing, verb: Key) -> String {
    let mut name = String::with_capacity(48);
    name.push_str(match directive.verb {
        _ if verb == EDIT => "edit",
        _ if verb == RUN => "run",
        Some(own) if !verb.is_none() => own.text,
        _ => "use",
    });
    name.make_ascii_lowercase();
    if thing.is_in_tail {
        spell(&mut name, directive.tail.iter().find(|token| token.is_code()));
    } else {
        let is_part = |token: &&Token| token.is_content() && !(thing.is_code && token.has(Trait::Sort));
        spell(&mut name, directive.object.iter().filter(is_part));
    }
    let adjuncts = directive.adjuncts().skip(usize::from(thing.is_in_tail));
    let limits = |adjunct: &Phrase| {
        adjunct[0].class == Class::Manner
            || (adjunct[0].class != Class::Except && adjunct.iter().any(Token::is_specific))
    };
    let words = adjuncts.filter(limits).flatten();
    spell(&mut name, words.filter(|token| token.is_content() || token.starts_adjunct()));
    name
}

/// `space-y-4` is a use of what a ban calls `space-y-*`.
fn read_numbered_names(sentence: &mut Sentence<'_>, directive: &Directive<'_>) {
    if directive.form == Form::Fact || directive.sense() != Sense::Use {
        return;
    }
    for token in directive.object.iter().filter(|token| token.is_code() && !token.text.contains(' ')) {
        let prefix = token.text.trim_end_matches(|c: char| c.is_ascii_digit());
        if prefix.ends_with('-') && prefix.len() < token.text.len() {
            let order = Order { is_code: true, ..Order::default() };
            let terms =
                Terms { force: Force::Shown, narrowing: Narrowing::Scope, ..sentence.terms(directive) };
            sentence.push(Key::stem(&format!("{prefix}*")), Position::Order(order), terms, String::new());
        }
    }
}
