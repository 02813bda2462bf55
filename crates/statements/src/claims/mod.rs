//! Turns statements into claims. Each kind of claim has its own module; this one runs them, and keeps
//! track of the block and section that they are in.

mod choices;
mod commands;
mod imports;
mod orders;
mod prefilter;
mod reconcile;
mod scope;
mod slots;

use std::ops::Range;

use crate::claim::{Claim, Exception, Narrowing, Position, Terms};
use crate::grammar::{self, Departure, Directive, Force, Form, Source, Statement, Tone};
use crate::key::{Key, stem};
use crate::text::{Token, areas_of};
use crate::vocabulary::{Areas, Class, Sense, Trait, Vocabulary};
use prefilter::Prospects;

impl Vocabulary {
    /// Every claim that a Markdown text makes, in order.
    pub fn claims(&self, markdown: &str) -> Vec<Claim> {
        let mut document =
            Collector { vocabulary: self, markdown, state: State::default(), claims: Vec::new() };
        let summary = grammar::read(&self.lexicon, markdown, |statement| document.read(statement));
        document.close_block();
        document.close_section();
        reconcile::document(&mut document.claims);
        let languages = ((document.state.languages | summary.languages) & Areas::PROGRAMMING).ecosystems();
        for claim in &mut document.claims {
            claim.terms.hint = claim.terms.hint.within(languages);
            claim.terms.gives_leave |= summary.defers_to_inner;
            claim.terms.overrides_outer = summary.overrides_outer;
            claim.seal();
        }
        document.claims
    }
}

struct Collector<'a> {
    vocabulary: &'a Vocabulary,
    markdown: &'a str,
    state: State,
    claims: Vec<Claim>,
}

#[derive(Default)]
struct State {
    block: usize,
    section: usize,
    /// Where the claims of the previous block, of this block and of this section start.
    previous_block_start: usize,
    block_start: usize,
    section_start: usize,
    /// The code that the block has last spoken of, for "never edit it".
    referent: Option<(Key, Range<usize>)>,
    /// The directory that a shell block has changed to.
    directory: Key,
    languages: Areas,
}

/// One statement on its way to becoming claims.
struct Sentence<'a> {
    vocabulary: &'a Vocabulary,
    statement: &'a Statement<'a>,
    directives: &'a [Directive<'a>],
    claims: &'a mut Vec<Claim>,
}

impl Collector<'_> {
    fn read(&mut self, statement: &Statement<'_>) {
        if statement.block != self.state.block {
            self.close_block();
            self.state.block = statement.block;
        }
        if statement.section != self.state.section {
            self.close_section();
            self.state.section = statement.section;
        }
        if statement.frame.lapsed {
            return;
        }
        let prospects = Prospects::of(statement);
        self.state.languages |= prospects.areas;
        self.look_back(statement);
        if !(prospects.is_worth_parsing || (prospects.code && self.vocabulary.has_code_slots)) {
            self.state.referent = None;
            return;
        }
        let rearranged = prospects.brackets.then(|| grammar::move_asides(statement.tokens)).flatten();
        let directives = grammar::parse(rearranged.as_deref().unwrap_or(statement.tokens), statement.frame);
        let start = self.claims.len();
        let (vocabulary, claims) = (self.vocabulary, &mut self.claims);
        let mut sentence = Sentence { vocabulary, statement, directives: &directives, claims };
        if statement.source == Source::Command {
            commands::read_line(
                &mut sentence,
                &self.markdown[statement.span.clone()],
                &mut self.state.directory,
            );
        }
        for directive in directives.iter().filter(|directive| !grammar::names_others(directive.actor)) {
            if prospects.code {
                commands::read_spans(&mut sentence, directive);
            }
            // A heading is a title unless it says "never", "always" or "use".
            let says_use =
                directive.action.first().is_some_and(|verb| verb.key == stem!("use") && verb.is_imperative());
            if statement.source == Source::Heading && !directive.marked && !says_use {
                continue;
            }
            if directive.form != Form::Label {
                let is_choice = prospects.member && choices::read(&mut sentence, directive);
                if prospects.number || (prospects.code && vocabulary.has_code_slots) {
                    slots::read(&mut sentence, directive);
                }
                let is_import = prospects.code && imports::read(&mut sentence, directive);
                if !is_choice && !is_import {
                    let referent = self
                        .state
                        .referent
                        .clone()
                        .map(|(key, span)| orders::Referent { key, text: &self.markdown[span] });
                    orders::read(&mut sentence, directive, referent);
                }
            }
            if let Some(referent) = orders::referent(directive) {
                self.state.referent = referent;
            }
        }
        reconcile::sentence(&mut self.claims, start);
        for claim in &self.claims[start..] {
            if let Position::Choice { family, .. } = claim.position {
                self.state.languages |= self.vocabulary.families[family].topic.language;
            }
        }
    }

    /// A block that opens with "This overrides" or "Exception:" is about the one before it.
    fn look_back(&mut self, statement: &Statement<'_>) {
        let Some(first) = statement.tokens.first() else { return };
        let departure = statement.frame.departure;
        if departure == Departure::None || self.state.previous_block_start < self.state.section_start {
            return;
        }
        let is_alone =
            statement.tokens.iter().all(|token| !token.is_term() && token.sense() != Some(Sense::Use));
        for claim in &mut self.claims[self.state.previous_block_start..self.state.block_start] {
            if first.key == stem!("exception") {
                claim.terms.exception = Exception::Stated;
                claim.terms.gives_leave |= statement.frame.excepts_path;
            } else if is_alone && (first.class == Class::Pointer || first.has(Trait::Difference)) {
                claim.terms.departure = claim.terms.departure.max(departure);
            }
        }
        self.state.previous_block_start = self.state.block_start;
    }

    fn close_block(&mut self) {
        reconcile::block(&mut self.claims, self.state.block_start);
        self.state.previous_block_start = self.state.block_start;
        self.state.block_start = self.claims.len();
        (self.state.referent, self.state.directory) = (None, Key::NONE);
    }

    fn close_section(&mut self) {
        reconcile::section(&mut self.claims, self.state.section_start);
        self.state.section_start = self.claims.len();
        (self.state.previous_block_start, self.state.block_start) = (self.claims.len(), self.claims.len());
    }
}

impl Sentence<'_> {
    /// The terms that every kind of claim takes from a directive and its frame.
    fn terms(&self, directive: &Directive<'_>) -> Terms {
        let frame = self.statement.frame;
        let mut exception =
            if frame.departure == Departure::None { Exception::None } else { Exception::Stated };
        let mut areas = areas_of([directive.actor, directive.action, directive.object].into_iter().flatten());
        let mut gives_leave = frame.excepts_path;
        for adjunct in directive.adjuncts() {
            if adjunct[0].class != Class::Except {
                areas |= areas_of(adjunct);
            } else if adjunct.iter().any(|token| token.has(Trait::Request)) {
                exception = exception.max(Exception::OnRequest);
            } else {
                exception = Exception::Stated;
                gives_leave |= adjunct.iter().any(|token| token.is_path() || token.has(Trait::Location))
                    || names_directory(adjunct);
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
            gives_leave,
            overrides_outer: false,
            topical: !frame.topic.is_none(),
            topic: if directive.force == Force::Absolute { frame.topic } else { Key::NONE },
            is_case: directive.force == Force::Absolute && frame.is_case,
            unsure: directive.force == Force::Absolute && (frame.unsure || self.may_be_limited(directive)),
            mixed: false,
            declares: false,
            areas: areas.within(label.within(frame.areas)),
            hint: frame.hint,
        }
    }

    /// Whether the rest of an order's sentence tells of a case, of the past or of someone else's words.
    fn may_be_limited(&self, directive: &Directive<'_>) -> bool {
        const REPORTS: [Key; 4] = [stem!("say"), stem!("said"), stem!("read"), stem!("print")];
        let tokens = self.statement.tokens;
        let start = |directive: &Directive| directive.object.first().map_or(0, |first| first.start);
        let reports = |token: &Token| token.has(Trait::Doubt) || REPORTS.contains(&token.key);
        let colon = tokens
            .iter()
            .take_while(|token| token.start < start(directive))
            .position(|token| token.class == Class::Colon);
        // "Always use npm — Windows only".
        let is_limit = |other: &Directive| {
            other.terse
                && !other.ban
                && other.force == Force::Absolute
                && start(other) > start(directive)
                && !other.object.iter().any(Token::is_term)
        };
        // "The other modules use Gradle, but here you must use Maven".
        let sets_scene = |other: &Directive| {
            start(other) < start(directive)
                && other.form != Form::Label
                && (other.actor.iter().any(grammar::is_case)
                    || (other.form != Form::Order && other.tokens().any(grammar::is_case)))
        };
        let is_past = |token: &Token| token.class == Class::Past && token.key != stem!("would");
        let main = tokens.split(|token| matches!(token.class, Class::Reason | Class::Open)).next();
        colon.is_some_and(|colon| tokens[..colon].iter().any(reports))
            || self.directives.iter().any(sets_scene)
            || main.is_some_and(|main| main.iter().any(is_past))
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

/// "except in `tools`".
fn names_directory(exception: &[Token<'_>]) -> bool {
    matches!(exception, [_, within, name, ..] if within.class == Class::Preposition && within.key != stem!("for") && name.is_code())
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
