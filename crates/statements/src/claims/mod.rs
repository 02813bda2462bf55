//! Turns statements into claims. Each kind of claim has its own module; this one runs them, and keeps
//! track of the block that they are in.

mod choices;
mod commands;
mod imports;
mod orders;
mod prefilter;
mod reading;
mod reconcile;
mod scope;
mod slots;

use reading::Afterthought;
pub use reading::Reading;

use crate::claim::{Claim, Exception, Narrowing, Position, Terms};
use crate::grammar::{self, Departure, Directive, Force, Form, Source, Statement, Surroundings, Tone};
use crate::key::{Key, stem, stems};
use crate::text::{Token, WordKinds, areas_of};
use crate::vocabulary::{Areas, Class, Sense, Trait, Vocabulary};

impl Vocabulary {
    /// Every claim that a Markdown text makes, in order.
    pub fn claims(&self, markdown: &str) -> Vec<Claim> {
        self.read(markdown, Surroundings::default()).finish()
    }

    /// Reads a part that starts its document, or that starts with an unindented block.
    pub fn read(&self, markdown: &str, mut around: Surroundings) -> Reading {
        let mut collector = Collector {
            vocabulary: self,
            markdown,
            claims: Vec::new(),
            block: 0,
            previous_block_start: None,
            block_start: 0,
            opening: None,
            directory: Key::NONE,
        };
        let summary =
            grammar::read(&self.lexicon, markdown, &mut around, |statement| collector.read(statement));
        collector.close_block();
        let Collector { claims, previous_block_start: last_block_start, opening, .. } = collector;
        Reading { claims, summary, last_block_start, opening, after: around }
    }
}

/// Gathers the claims of one text.
struct Collector<'a> {
    vocabulary: &'a Vocabulary,
    markdown: &'a str,
    claims: Vec<Claim>,
    block: usize,
    /// Where the claims of the previous block start, if that is in this text, and where those of this block do.
    previous_block_start: Option<usize>,
    block_start: usize,
    opening: Option<Afterthought>,
    /// The directory that a shell block has changed to.
    directory: Key,
}

/// One parsed statement, with the list that its claims are added to.
struct Sentence<'a> {
    vocabulary: &'a Vocabulary,
    statement: &'a Statement<'a>,
    directives: &'a [Directive<'a>],
    claims: &'a mut Vec<Claim>,
}

impl Collector<'_> {
    fn read(&mut self, statement: &Statement<'_>) {
        if statement.block != self.block {
            self.close_block();
            self.block = statement.block;
        }
        if statement.frame.lapsed {
            return;
        }
        self.look_back(statement);
        if statement.source == Source::Heading {
            self.close_block();
        }
        let kinds = WordKinds::of(statement.tokens);
        let has_code = kinds.has_class(Class::Code);
        let may_set_code_slot = has_code && self.vocabulary.has_code_slots;
        if !(may_set_code_slot || prefilter::is_worth_parsing(statement)) {
            return;
        }
        let rearranged = grammar::move_asides(statement.tokens);
        let directives = grammar::parse(rearranged.as_deref().unwrap_or(statement.tokens), statement.frame);
        let start = self.claims.len();
        let (vocabulary, claims) = (self.vocabulary, &mut self.claims);
        let mut sentence = Sentence { vocabulary, statement, directives: &directives, claims };
        if statement.source == Source::Command {
            commands::read_line(&mut sentence, &self.markdown[statement.span.clone()], &mut self.directory);
        }
        for directive in directives.iter().filter(|directive| !grammar::names_others(directive.actor)) {
            if has_code {
                commands::read_spans(&mut sentence, directive);
            }
            // A heading is a title unless it says "never", "always" or "use".
            let says_use =
                directive.action.first().is_some_and(|verb| verb.key == stem!("use") && verb.is_imperative());
            if statement.source == Source::Heading && !directive.marked && !says_use {
                continue;
            }
            if directive.form != Form::Label {
                let is_choice = choices::read(&mut sentence, directive);
                if kinds.has_class(Class::Number) || may_set_code_slot {
                    slots::read(&mut sentence, directive);
                }
                let is_import = has_code && imports::read(&mut sentence, directive);
                if !is_choice && !is_import {
                    orders::read(&mut sentence, directive);
                }
            }
        }
        reconcile::sentence(&mut self.claims, start);
    }

    /// A block that opens with "This overrides" or "Exception:" is about the one before it.
    fn look_back(&mut self, statement: &Statement<'_>) {
        let Some(first) = statement.tokens.first() else { return };
        let departure = statement.frame.departure;
        if departure == Departure::None || statement.source == Source::Heading {
            return;
        }
        let is_alone =
            statement.tokens.iter().all(|token| !token.is_term() && token.sense() != Some(Sense::Use));
        let afterthought = if first.key == stem!("exception") {
            Some(Afterthought::Exception { excepts_path: statement.frame.excepts_path })
        } else {
            (is_alone && (first.class == Class::Pointer || first.has(Trait::Difference)))
                .then_some(Afterthought::Departure(departure))
        };
        match (self.previous_block_start.replace(self.block_start), afterthought) {
            (Some(start), Some(afterthought)) => {
                afterthought.apply(&mut self.claims[start..self.block_start])
            }
            (None, _) => self.opening = afterthought,
            _ => {}
        }
    }

    fn close_block(&mut self) {
        reconcile::block(&mut self.claims, self.block_start);
        self.previous_block_start = (self.block > 0).then_some(self.block_start);
        self.block_start = self.claims.len();
        self.directory = Key::NONE;
    }
}

impl Sentence<'_> {
    /// The terms that every kind of claim takes from a directive and its frame.
    fn terms(&self, directive: &Directive<'_>) -> Terms {
        let frame = self.statement.frame;
        let mut exception =
            if frame.departure == Departure::None { Exception::None } else { Exception::Stated };
        let mut areas = areas_of([directive.actor, directive.action, directive.object].into_iter().flatten());
        let mut lets_nested_differ = frame.excepts_path;
        for adjunct in directive.adjuncts() {
            if adjunct[0].class != Class::Except {
                areas |= areas_of(adjunct);
            } else if adjunct.iter().any(|token| token.has(Trait::Request)) {
                exception = exception.max(Exception::OnRequest);
            } else {
                exception = Exception::Stated;
                lets_nested_differ |=
                    adjunct.iter().any(|token| token.is_code() || token.has(Trait::Location));
            }
        }
        // "Only when", "when asked" and "sparingly" allow a thing, and do not ask for it.
        let is_conditional = || directive.has(Class::When) || directive.has(Class::If);
        let restricts = |token: &Token| {
            let is_request = token.has(Trait::Request) && !token.is_imperative();
            ((token.class == Class::Only || is_request) && is_conditional())
                || token.key == stem!("sparingly")
        };
        let is_restriction =
            !directive.ban && directive.form == Form::Order && self.statement.tokens.iter().any(restricts);
        let label = areas_of(directive.label) & Areas::LANGUAGES;
        Terms {
            force: if is_restriction { Force::Allowed } else { directive.force },
            narrowing: Narrowing::None,
            exception,
            departure: frame.departure,
            lets_nested_differ,
            overrides_outer: false,
            topical: !frame.topic.is_none(),
            topic: if directive.force == Force::Absolute { frame.topic } else { Key::NONE },
            is_case: directive.force == Force::Absolute && frame.is_case,
            unsure: directive.force == Force::Absolute && (frame.unsure || self.may_be_limited(directive)),
            mixed: false,
            areas: areas.within(label.within(frame.areas)),
            hint: frame.hint,
        }
    }

    /// Whether the rest of an order's sentence tells of a case, of the past or of someone else's words.
    fn may_be_limited(&self, directive: &Directive<'_>) -> bool {
        let tokens = self.statement.tokens;
        let start = |directive: &Directive| directive.object.first().map_or(0, |first| first.start);
        let reports =
            |token: &Token| token.has(Trait::Doubt) || token.is(stems!["say" "said" "read" "print"]);
        let colon = tokens
            .iter()
            .take_while(|token| token.start < start(directive))
            .position(|token| token.class == Class::Colon);
        // "Always use npm — Windows only".
        let is_limit = |other: &Directive| {
            other.terse && !other.ban && other.force == Force::Absolute && start(other) > start(directive)
        };
        // "The other modules use Gradle, but here you must use Maven".
        let sets_scene = |other: &Directive| {
            start(other) < start(directive)
                && other.form != Form::Label
                && (other.actor.iter().any(grammar::is_case)
                    || (other.form != Form::Order && other.tokens().any(grammar::is_case)))
        };
        let main = tokens.split(|token| matches!(token.class, Class::Reason | Class::Open)).next();
        colon.is_some_and(|colon| tokens[..colon].iter().any(reports))
            || self.directives.iter().any(sets_scene)
            || main.is_some_and(|main| main.iter().any(Token::is_past))
            || self.statement.frame.tone == Tone::Banned(Force::Shown)
            || self.directives.iter().any(is_limit)
            || tokens.iter().rev().take(3).any(|token| token.text == "excepted")
    }

    fn is_in_table(&self) -> bool {
        self.statement.tokens.iter().any(Token::is_cell_border)
    }

    fn push(&mut self, subject: Key, position: Position, terms: Terms, name: String) {
        self.claims.push(Claim::new(self.statement.span.clone(), subject, position, terms, name));
    }
}

/// Words as a finding shows them: prose in lower case, code in backticks.
fn spell<'t, 'a: 't>(out: &mut String, tokens: impl IntoIterator<Item = &'t Token<'a>>) {
    for token in tokens {
        if !out.is_empty() {
            out.push(' ');
        }
        if token.is_code() {
            out.extend(["`", token.text, "`"]);
        } else {
            let start = out.len();
            out.push_str(token.text);
            out[start..].make_ascii_lowercase();
        }
    }
}
