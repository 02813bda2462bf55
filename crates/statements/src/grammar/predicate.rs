//! Finds the verb and the objects of one clause, in whichever order it has them.

use super::head::{Head, ends_phrase, is_verdict};
use crate::prelude::*;

/// An unknown first word is taken for a verb only in a clause this short.
pub(crate) const LONGEST_GUESS: usize = 8;

/// "Named exports only" is an order. In a longer fragment "only" is likelier to describe.
const LONGEST_MOTTO: usize = 5;

/// A clause whose objects are not yet split.
pub(super) struct Clause<'a> {
    pub directive: Directive<'a>,
    /// The objects, if they come before the verb: "Mocks must not be used".
    pub subject: Phrase<'a>,
    /// Everything after the verb.
    pub body: Phrase<'a>,
}

impl<'a> Clause<'a> {
    pub fn read(tokens: Phrase<'a>, base: Directive<'a>) -> Option<Self> {
        let head = Head::read(tokens);
        let mut clause = Self { directive: base, subject: &[], body: &tokens[head.length..] };
        // "Not a service" and "cannot use joins" describe whatever was spoken of.
        if tokens[0].class == Class::Not && !head.has_verdict
            || tokens[0].key == stem!("cannot")
            || tokens[0].text.eq_ignore_ascii_case("does")
        {
            return None;
        }
        clause.obey(head)?;
        let is_order = head.expects_verb || head.is_verb || starts_with_use(clause.body);
        match find_predicate(clause.body).filter(|_| !is_order) {
            Some(at) => clause.declarative(at, head)?,
            None if clause.body.is_empty() => clause.verdict_on_label(head)?,
            None => clause.imperative(head),
        }
        // "Use no mocks" is a ban. With other verbs, as in "need no network", it mostly describes.
        if let [no, things @ ..] = clause.body
            && no.class == Class::No
        {
            let Directive { verb, form, ban, .. } = clause.directive;
            verb.filter(|verb| verb.key == stem!("use") && form == Form::Order)?;
            (clause.directive.ban, clause.body) = (!ban, things);
        }
        clause.weigh_trailing_words();
        Some(clause)
    }

    fn obey(&mut self, head: Head) -> Option<()> {
        let directive = &mut self.directive;
        directive.ban ^= head.ban;
        if let Some(force) = head.force {
            directive.force = if directive.marked { directive.force.max(force) } else { force };
            directive.marked = true;
        }
        (!head.void).then_some(())
    }

    fn take_verb(&mut self) {
        self.directive.verb = self.body.first().map(Verb::of);
        (self.directive.action, self.body) = self.body.split_at(self.body.len().min(1));
    }

    /// "Semicolons: never".
    fn verdict_on_label(&mut self, head: Head) -> Option<()> {
        head.force.filter(|_| !self.directive.label.is_empty())?;
        self.body = std::mem::take(&mut self.directive.label);
        self.directive.form = Form::Order;
        Some(())
    }

    fn imperative(&mut self, head: Head) {
        let adverbs =
            self.body.iter().take_while(|token| matches!(token.class, Class::Manner | Class::ByHand)).count();
        (self.directive.actor, self.body) = self.body.split_at(adverbs);
        let Some(first) = self.body.first() else { return };
        let is_plain_word = first.class == Class::Content && !first.is_term() && !first.is_inflected();
        let is_bare_noun = head.ban && !head.expects_verb && head.force == Some(Force::Plain);
        if head.has_be && !head.has_verdict && (head.has_modal || head.has_pointer) && !first.is_participle()
        {
            (self.directive.form, self.directive.force) = (Form::Fact, Force::Mentioned);
            return;
        }
        let form =
            if head.expects_verb && first.sense().is_some() && first.is_inflected() && first.ends_with("s") {
                Form::Fact
            } else if (first.is_imperative() && !is_bare_noun && !head.has_article)
                || (head.expects_verb && (is_plain_word || first.is_participle()))
                || (is_gerund(first) && (self.directive.marked || self.body.len() > 1))
            {
                self.directive.terse = is_bare_noun;
                if first.is_inflected() && !(self.directive.ban || head.is_verb || head.expects_verb) {
                    Form::Fragment
                } else {
                    Form::Order
                }
            } else if self.directive.marked {
                self.directive.form = Form::Order;
                self.directive.terse = !head.is_verb;
                return;
            } else if is_plain_word
                && !first.glued
                && first.word.areas.is_empty()
                && head.length == 0
                && (2..=LONGEST_GUESS).contains(&self.body.len())
                && first.is_specific()
            {
                Form::Guess
            } else {
                self.directive.force = Force::Mentioned;
                return;
            };
        self.directive.form = form;
        if form == Form::Guess {
            let ends = |token: &Token| is_separator(token) || token.starts_adjunct();
            self.directive.phrase = self.body.split(ends).next().unwrap_or_default();
        }
        if form != Form::Order {
            self.directive.force = Force::Mentioned;
        }
        self.take_verb();
    }

    fn declarative(&mut self, predicate: usize, opening: Head) -> Option<()> {
        let (subject, rest) = self.body.split_at(predicate);
        let head = Head::read(rest);
        self.obey(head)?;
        self.body = &rest[head.length..];
        let next = self.body.first();
        let is_passive =
            head.has_be && next.is_some_and(|next| next.class == Class::Content && next.is_participle());
        let mut is_order = head.has_modal || head.has_verdict || opening.force.is_some();
        if head.has_verdict && !(head.expects_verb && next.is_some_and(Token::is_imperative)) {
            // "No tests are required" lifts a duty and bans nothing.
            if opening.ban && rest.has_class(Class::Required) {
                return None;
            }
            self.subject = subject;
            if let [verb, things @ ..] = subject
                && (is_gerund(verb) || verb.key == stem!("use"))
                && !things.is_empty()
            {
                (self.directive.verb, self.directive.action) = (Some(Verb::of(verb)), &subject[..1]);
                self.subject = things;
            }
        } else if is_passive {
            self.subject = subject;
            self.take_verb();
            is_order |= head.force.is_some();
        } else {
            next?;
            self.directive.actor = subject;
            // "Must remain secret" is no order to use secrets.
            self.directive.doubtful |= head.has_be
                && !head.has_verdict
                && !self.body.iter().any(|token| token.is_code() || token.ends_with("s"));
            if next.is_some_and(|next| next.class == Class::Content) && (!head.has_be || head.has_verdict) {
                self.take_verb();
                let speaks_of_project =
                    !subject.iter().any(Token::is_specific) && self.directive.sense() == Sense::Use;
                let needs = |verb: &Token| !verb.is_inflected() && verb.is(stems!["need" "require"]);
                is_order |= speaks_of_project
                    || next.is_some_and(needs)
                    || (head.force.is_some() && !next.is_some_and(Token::is_inflected));
            }
        }
        // "Can" says more often what a thing is able to do than what the reader may.
        is_order &= head.force != Some(Force::Allowed)
            || head.has_verdict
            || is_passive
            || self.directive.sense() == Sense::Use;
        self.directive.form = if is_order { Form::Order } else { Form::Fact };
        if !is_order {
            self.directive.force = Force::Mentioned;
        }
        Some(())
    }

    /// "Use tabs only", "use tabs where possible".
    fn weigh_trailing_words(&mut self) {
        let directive = &mut self.directive;
        let is_firm = |token: &Token| matches!(token.class, Class::Only | Class::Always);
        // "Do not test only the happy path" asks for more, and bans nothing.
        directive.doubtful |=
            directive.ban && self.body.first().is_some_and(|first| first.class == Class::Only);
        if self.body.has_class(Class::Hedge) {
            directive.force = directive.force.min(Force::Advised);
        } else if directive.form == Form::Order {
            if self.body.iter().any(is_firm) && directive.force != Force::Allowed {
                directive.force = Force::Absolute;
            }
        } else if directive.form != Form::Fact
            && self.body.len() <= LONGEST_MOTTO
            && self.body.last().is_some_and(is_firm)
        {
            (directive.form, directive.force, directive.terse) = (Form::Order, Force::Absolute, true);
        }
    }
}

/// "Use tabs" is an order whatever follows, and "use of tabs" is not.
fn starts_with_use(tokens: Phrase<'_>) -> bool {
    let [verb, next, ..] = tokens else { return false };
    verb.key == stem!("use") && verb.is_imperative() && next.key != stem!("of")
}

pub(super) fn is_gerund(token: &Token<'_>) -> bool {
    token.ends_with("ing") && (token.sense().is_some() || token.key == stem!("use"))
}

/// Where the subject of a sentence such as "Tests must use Vitest" ends.
fn find_predicate(tokens: Phrase<'_>) -> Option<usize> {
    for (at, token) in tokens.iter().enumerate().skip(1) {
        let has_next = at + 1 < tokens.len();
        let found = match token.class {
            Class::Be | Class::Must | Class::Should | Class::May | Class::Do | Class::Past => true,
            Class::Never | Class::Always | Class::Avoid | Class::Prefer => has_next,
            Class::When | Class::If | Class::Except | Class::Sequence | Class::To => return None,
            Class::Content => {
                let agrees = token.ends_with("s") || (tokens[at - 1].ends_with("s") && !token.is_inflected());
                has_next && agrees && token.is(stems!["use" "run" "follow" "require" "need"])
            }
            class => is_verdict(class) && ends_phrase(tokens, at) && tokens[at - 1].class != Class::Filler,
        };
        if found {
            return Some(at);
        }
    }
    None
}

/// Adds one directive for each object of a clause.
pub(super) fn push_items<'a>(clause: &Clause<'a>, out: &mut Vec<Directive<'a>>) {
    let first = out.len();
    let is_inverted = !clause.subject.is_empty();
    let mut rest = if is_inverted { clause.subject } else { clause.body };
    let mut alternative = false;
    loop {
        let object =
            rest.iter().position(|token| is_separator(token) || token.starts_adjunct()).unwrap_or(rest.len());
        let has_tail = rest.get(object).is_some_and(Token::starts_adjunct);
        let ends_item = |&at: &usize| {
            is_separator(&rest[at])
                && (!has_tail
                    || (starts_item(&rest[at + 1..])
                        && !rest[object..at].iter().any(Token::starts_condition)))
        };
        let end = (object..rest.len()).find(ends_item).unwrap_or(rest.len());
        if end > 0 || out.len() == first {
            let mut item =
                Directive { object: &rest[..object], tail: &rest[object..end], ..clause.directive };
            if is_inverted {
                (item.shared, item.tail) = (item.tail, clause.body);
            } else if out.len() > first && !item.phrase.is_empty() {
                let form = if item.form == Form::Guess { Form::Fragment } else { item.form };
                item = Directive { form, verb: None, action: &[], phrase: &[], ..item };
            }
            let has_adjective = |first: &Directive| plain_words(first) > 1;
            item.doubtful |=
                !item.object.iter().any(Token::is_code) && out.get(first).is_some_and(has_adjective);
            out.push(item);
        }
        let Some(separator) = rest.get(end) else { break };
        alternative |= separator.class == Class::Or;
        rest = &rest[end + 1..];
    }
    doubt_plain_items(&mut out[first..]);
    // "Edit `a` and `b` by hand": the tail is for both.
    let mut tail: Phrase<'a> = &[];
    for item in out[first..].iter_mut().rev() {
        item.alternative = alternative;
        if !item.tail.is_empty() {
            tail = item.tail;
        } else if item.shared.is_empty() && item.form != Form::Fragment {
            item.shared = tail;
        }
    }
}

/// Plain words may share the last item's noun, as in "query or mutation hooks", and a long list of them
/// is seldom one of rules.
fn doubt_plain_items(items: &mut [Directive<'_>]) {
    let is_modifier =
        |item: &Directive| plain_words(item) == 1 && !item.object.iter().any(|word| word.ends_with("s"));
    let shares_noun = matches!(&*items, [first, last] if is_modifier(first) && plain_words(last) > 1);
    let doubted = if items.len() > 4 { items.len() } else { usize::from(shares_noun) };
    for item in &mut items[..doubted] {
        item.doubtful |= !item.object.iter().any(|token| token.is_code() || token.is_term());
    }
}

fn plain_words(item: &Directive<'_>) -> usize {
    item.object.iter().filter(|token| token.class == Class::Content).count()
}

fn is_separator(token: &Token<'_>) -> bool {
    matches!(token.class, Class::Comma | Class::And | Class::Or)
}

/// Whether what follows "tabs for Go and" is another object, and not more of "for Go".
fn starts_item(tokens: Phrase<'_>) -> bool {
    let mut piece = tokens.iter().skip_while(|token| is_separator(token) || token.class == Class::Filler);
    let Some(first) = piece.next() else { return false };
    let is_choice = first.is_term() && !first.names_language();
    let has_own_tail =
        piece.take_while(|token| !is_separator(token)).any(|token| token.class == Class::Preposition);
    is_choice || (has_own_tail && (first.is_code() || first.class == Class::Number))
}
