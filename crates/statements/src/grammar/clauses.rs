//! Splits a sentence into clauses, and carries labels, conditions and bans from one to the next.

use super::boundaries::{clause_length, is_joint, is_rejection, lead_length, starts_clause};
use super::frame::{Frame, Tone};
use super::predicate::{Clause, is_gerund, push_items};
use crate::prelude::*;

/// The directives of a sentence whose asides have been moved to its end.
pub(crate) fn parse<'a>(sentence: Phrase<'a>, frame: &Frame) -> Vec<Directive<'a>> {
    if sentence.last().is_none_or(|last| last.class == Class::Question) {
        return Vec::new();
    }
    let mut parser =
        Parser { frame, tone: frame.tone, label: &[], lead: &[], clause: 0, out: Vec::with_capacity(4) };

    let is_break = |token: &Token| {
        matches!(token.class, Class::Colon | Class::Dash | Class::Semicolon | Class::Open | Class::Stop)
    };
    let main = sentence.iter().position(|token| token.class == Class::Open).unwrap_or(sentence.len());
    let (mut explains_ban, mut is_aside) = (false, false);
    for piece in sentence.split_inclusive(is_break) {
        let closer = piece.last().filter(|last| is_break(last)).map(|last| last.class);
        let segment = &piece[..piece.len() - usize::from(closer.is_some())];
        let first = parser.out.len();
        // The label that a table's row gives its cells is not under the column's "Don't".
        if piece.last().is_some_and(Token::is_cell_border) {
            parser.label = segment;
            continue;
        }
        parser.segment(segment, closer);
        if is_aside {
            let is_setting = sentence[..main].last().is_some_and(Token::is_term);
            parser.out[first..].iter_mut().for_each(|directive| directive.doubtful |= !is_setting);
        }
        is_aside |= closer == Some(Class::Open);
        if explains_ban {
            parser.drop_unless_orders(first);
        }
        let bans = |directives: &[Directive]| directives.iter().any(|directive| directive.is_outright_ban());
        explains_ban = match closer {
            Some(Class::Semicolon) => false,
            Some(Class::Open) => bans(&parser.out),
            _ => explains_ban || bans(&parser.out[first..]),
        };
        match closer {
            Some(Class::Colon | Class::Dash) if parser.take_label(first, segment, closer) => continue,
            Some(Class::Open) => parser.label = &sentence[..main],
            Some(Class::Semicolon) => parser.lead = &[],
            _ => {}
        }
        parser.tone = match (parser.tone, closer) {
            // In "Styling: inline styles" under "Don't", either half may be the banned one.
            (Tone::Banned(_), Some(Class::Colon)) if !segment.iter().any(Token::is_code) => {
                parser.out.truncate(first);
                parser.clause = parser.clause.min(first);
                Tone::Unsure
            }
            (Tone::Banned(_), _) => Tone::Plain,
            (tone, _) => tone,
        };
    }
    let casts_doubt = |token: &Token| {
        (token.has(Trait::Doubt) && !token.is_imperative())
            || token.has(Trait::Bad)
            || matches!(token.class, Class::Past | Class::Discouraged)
    };
    if sentence.iter().any(casts_doubt) {
        parser.drop_unless_orders(0);
    }
    parser.out
}

struct Parser<'a, 'f> {
    frame: &'f Frame,
    tone: Tone,
    label: Phrase<'a>,
    lead: Phrase<'a>,
    /// Where the directives of the latest clause start.
    clause: usize,
    out: Vec<Directive<'a>>,
}

impl<'a> Parser<'a, '_> {
    /// Drops what only mentions a thing, where the mention may be of something wrong or past.
    fn drop_unless_orders(&mut self, first: usize) {
        let is_order =
            |directive: &Directive| directive.form == Form::Order && (first == 0 || !directive.terse);
        self.out.extract_if(first.., |directive| !is_order(directive)).for_each(drop);
        self.clause = self.clause.min(self.out.len());
    }

    /// Makes a segment the label of what follows, if it is no order itself.
    fn take_label(&mut self, first: usize, segment: Phrase<'a>, closer: Option<Class>) -> bool {
        // "Test runner:" starts with a word that can be a verb.
        let is_noun = |directive: &Directive| {
            let may_be_noun = closer == Some(Class::Colon) && !directive.marked && !directive.ban;
            matches!(directive.form, Form::Fragment | Form::Guess)
                || (may_be_noun && segment.len() <= 4 && !directive.tokens().any(Token::is_term))
        };
        let directives = &mut self.out[first..];
        let is_label = directives.iter().all(is_noun) && !segment.has_class(Class::Number);
        if is_label {
            directives.iter_mut().for_each(|directive| directive.form = Form::Label);
            self.label = segment;
        }
        is_label
    }

    fn segment(&mut self, mut rest: Phrase<'a>, closer: Option<Class>) {
        let mut is_first = true;
        loop {
            let joints = rest.iter().take_while(|token| is_joint(token)).count();
            let joint = rest[..joints].last().map(|token| token.class).filter(|_| !is_first);
            rest = &rest[joints..];
            let Some(first) = rest.first() else { return };
            // A clause ends at "to" only in "prefer a to b".
            let is_compared = first.class == Class::To && !is_first && joint.is_none();
            let is_fronted = first.starts_adjunct()
                && !matches!(first.class, Class::ByHand | Class::Manner)
                && !is_compared;
            let length = if first.class == Class::Reason {
                if first.key == stem!("so") && starts_clause(&rest[1..]) { 1 } else { clause_length(rest) }
            } else if first.class == Class::Example && !self.out.is_empty() {
                rest.len()
            } else if is_fronted && !(first.key == stem!("use") && lead_length(rest).is_none()) {
                self.fronted(rest, closer)
            } else {
                let is_inverted =
                    first.class == Class::Contrast && self.out.is_empty() && self.lead.is_empty();
                let length =
                    if is_inverted { lead_length(rest).unwrap_or(rest.len()) } else { clause_length(rest) };
                self.read_clause(&rest[..length], joint, &rest[length..]);
                length
            };
            rest = &rest[length..];
            is_first = false;
        }
    }

    /// A condition before its clause, or one on its own after it: "Never use `x` — except in tests".
    fn fronted(&mut self, rest: Phrase<'a>, closer: Option<Class>) -> usize {
        let length = lead_length(rest);
        if length.is_some() || self.out.is_empty() || closer == Some(Class::Colon) {
            self.lead = &rest[..length.unwrap_or(rest.len())];
        } else {
            self.out[self.clause..].iter_mut().for_each(|directive| directive.shared = rest);
        }
        length.unwrap_or(rest.len())
    }

    fn read_clause(&mut self, tokens: Phrase<'a>, joint: Option<Class>, after: Phrase<'a>) {
        let base = Directive { label: self.label, lead: self.lead, ..Directive::default() };
        let previous = self.out.last().copied().filter(|previous| previous.form != Form::Label);
        if is_rejection(tokens, previous.is_some()) {
            // With nothing before it, "instead of a" is the start of "instead of a, use b".
            let opening = starts_clause(after).then_some(Directive { form: Form::Order, ..base });
            return previous.or(opening).map_or((), |chosen| self.reject(tokens, chosen));
        }
        let Some(mut clause) = Clause::read(tokens, base) else { return };
        let directive = &mut clause.directive;
        if !directive.marked {
            let says_instead = tokens.has_class(Class::Instead);
            match previous.zip(joint).filter(|_| directive.form == Form::Order && directive.actor.is_empty())
            {
                // "It is slow, and may hang or throw an error" goes on describing.
                Some((previous, Class::And | Class::Or)) if previous.form == Form::Fact => return,
                Some((previous, joint)) if previous.is_outright_ban() && !says_instead => {
                    let is_list = joint == Class::Or || after.has_class(Class::Or);
                    if is_list || !previous.is_complete() {
                        (directive.ban, directive.force, directive.marked) = (true, previous.force, true);
                        directive.actor = previous.actor;
                    } else if !matches!(directive.sense(), Sense::Use | Sense::Run) {
                        return;
                    }
                }
                Some((previous, Class::And)) if previous.marked && !previous.ban => {
                    directive.force = previous.force
                }
                _ if says_instead => {}
                _ if !self.apply_tone(directive) => return,
                _ => {}
            }
        } else if matches!(self.tone, Tone::Banned(_))
            && (!directive.ban || (directive.terse && previous.is_some()))
            || self.tone == Tone::Unsure && directive.terse
        {
            return;
        }
        let describes = |earlier: &Directive| match earlier.form {
            Form::Order | Form::Label => false,
            Form::Fact => true,
            Form::Fragment | Form::Guess => !earlier.object.iter().any(Token::is_term),
        };
        if directive.terse && !self.out.is_empty() {
            directive.doubtful = self.out.iter().any(describes);
            // In "use a for reports, no b" the ban is for reports.
            directive.shared =
                previous.filter(|previous| !previous.terse).map_or(&[], |previous| previous.tail);
        }
        directive.doubtful |= directive.form == Form::Guess && previous.is_some();
        self.clause = self.out.len();
        push_items(&clause, &mut self.out);
    }

    /// Makes an order or a ban of a directive by its heading or mark. Returns false if it is to be dropped.
    fn apply_tone(&self, directive: &mut Directive<'a>) -> bool {
        let (ban, force) = match self.tone {
            Tone::Plain => return true,
            Tone::Unsure => return false,
            Tone::Banned(_) if directive.form == Form::Fact || !directive.actor.is_empty() => return false,
            Tone::Wanted(_) if directive.form == Form::Fact => return true,
            Tone::Banned(force) => (true, force),
            Tone::Wanted(force) => (false, force),
        };
        let is_thing = matches!(directive.form, Form::Fragment | Form::Guess);
        if is_thing && self.frame.verb.is_some() {
            directive.verb = self.frame.verb;
        } else if is_thing && !ban {
            return true;
        }
        directive.terse = is_thing && directive.verb.is_none();
        // What stands under "Bad" or behind a ❌ may be wrong only in the case at hand.
        directive.rejected = ban && matches!(force, Force::Shown | Force::Plain);
        directive.toned = true;
        (directive.form, directive.ban, directive.force) =
            (Form::Order, ban != directive.ban, if ban { force.max(Force::Advised) } else { force });
        true
    }

    /// The second half of "a, not b" and of "a rather than b".
    fn reject(&mut self, tokens: Phrase<'a>, chosen: Directive<'a>) {
        if chosen.is_outright_ban() || self.tone == Tone::Unsure && !chosen.marked {
            return;
        }
        let is_never = tokens[0].class == Class::Never;
        let force = if is_never { Force::Absolute } else { chosen.force.max(Force::Advised) };
        let shared = if chosen.tail.is_empty() { chosen.shared } else { chosen.tail };
        let mut directive = Directive {
            ban: true,
            rejected: true,
            toned: false,
            phrase: &[],
            force,
            shared,
            action: &[],
            ..chosen
        };
        directive.doubtful |= chosen.form != Form::Order || !chosen.actor.is_empty();
        let mut body = &tokens[1..];
        match body {
            _ if !body.iter().any(Token::is_content) => return,
            [state, ..] if state.is_participle() && body.get(1).is_none_or(Token::starts_adjunct) => return,
            [verb, things @ ..] if is_gerund(verb) => {
                (directive.verb, directive.action) = (Some(Verb::of(verb)), &body[..1]);
                body = things;
            }
            [first, ..] if first.starts_adjunct() => {
                let doubtful = directive.doubtful || !body.iter().any(Token::is_specific);
                return self.out.push(Directive { tail: body, shared: &[], doubtful, ..directive });
            }
            _ => {}
        }
        let first = self.out.len();
        push_items(&Clause { directive, subject: &[], body }, &mut self.out);
        let tail = self.out.last().map(|last| last.tail).filter(|tail| tail.len() > 1).unwrap_or_default();
        for earlier in &mut self.out[self.clause..first] {
            if earlier.tail.is_empty() && earlier.shared.is_empty() {
                earlier.shared = tail;
            }
            if earlier.force == Force::Mentioned {
                earlier.force = Force::Plain;
            }
        }
    }
}
