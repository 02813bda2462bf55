//! Decides whether a directive is about a family or slot, and for what part of it.
//!
//! The rule is that every word must be accounted for. A word that is neither the value, nor a word of
//! the topic, nor empty, narrows the claim; an unknown word can therefore silence a clash but never
//! cause one.

use super::Sentence;
use crate::claim::{Narrowing, Position, Terms};
use crate::grammar::Statement;
use crate::prelude::*;
use crate::vocabulary::Topic;

/// The words of a directive that its topic does not account for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scope {
    /// In the verb or object, where they make it a statement about something else.
    pub core: Key,
    pub situation: Key,
    pub place: Key,
    pub is_conditional: bool,
    /// It has a label that may limit it.
    pub is_unsure: bool,
}

impl Sentence<'_> {
    /// Whether every word of one cue is in the directive, its label or the titles above it.
    pub(super) fn is_cued(&self, directive: &Directive<'_>, topic: &Topic) -> bool {
        let has = |key: &Key| {
            self.statement.frame.cues.position(*key).is_some()
                || (self.statement.tokens.has_word(&[*key])
                    && directive.label_and_tokens().any(|token| token.key == *key))
        };
        topic.cues.iter().any(|cue| cue.iter().all(has))
    }

    pub(super) fn scope(
        &self,
        directive: &Directive<'_>,
        topic: &Topic,
        is_value: impl Fn(&Token<'_>) -> bool,
    ) -> Scope {
        let is_left = |token: &&Token| {
            token.is_specific()
                && token.class != Class::Number
                && !token.names_language()
                && !matches!(token.sense(), Some(Sense::Use | Sense::Make | Sense::Run))
                && !token.has(Trait::Holding)
                && !topic.about.contains(&token.key)
                && !topic.about.contains(&token.word.key)
                && !is_value(token)
        };
        let beside =
            |tokens: Phrase<'_>| tokens.iter().filter(is_left).filter(|token| !token.is_term()).sum();
        let is_conditional = directive.has(Class::When) || directive.has(Class::If);
        let mut scope =
            Scope { core: beside(directive.object), is_conditional, ..Scope::under(self.statement) };
        scope.core += match directive.verb {
            // A verb from a lead-in: what stands under "Never edit:" is not banned from use.
            Some(verb)
                if directive.action.is_empty()
                    && matches!(verb.sense, Sense::Edit | Sense::Update | Sense::Other)
                    && !directive.rejected =>
            {
                verb.key
            }
            _ => beside(directive.action),
        };
        scope.add(directive.actor, beside(directive.actor));
        let is_title = |token: &Token| token.is_term() || token.has(Trait::Title) || token.is_command();
        let words = directive.label.iter().filter(is_left).filter(|token| !is_title(token));
        let label: Key = words.filter(|token| token.key != self.statement.frame.place).sum();
        // A label over a full order may be its title or its case.
        if directive.doubtful || !(directive.marked && directive.form == Form::Order) {
            scope.situation += label;
        } else {
            scope.is_unsure = !label.is_none();
        }

        for adjunct in directive.adjuncts() {
            let words = adjunct.iter().filter(is_left).sum::<Key>();
            match adjunct[0].class {
                Class::Except => {}
                Class::Example if !directive.ban => {}
                Class::If | Class::Sequence | Class::Manner => scope.situation += words + adjunct[0].key,
                // "When the string contains a quote" is a case, though each of its words is the topic's.
                Class::When
                    if !adjunct.get(1).is_some_and(|verb| verb.ends_with("ing"))
                        && adjunct.iter().filter(|token| token.is_content()).count() > 2 =>
                {
                    scope.situation += words + adjunct[0].key
                }
                Class::Via => scope.situation += beside(adjunct),
                _ => scope.add(adjunct, words),
            }
        }
        scope
    }

    /// The languages of the tools that the sentence names: "Black, 88 columns" is about Python.
    pub(super) fn tool_languages(&self) -> Areas {
        let tools =
            self.statement.tokens.iter().flat_map(Token::memberships).filter(|tool| tool.spelling.is_some());
        tools.fold(Areas::NONE, |all, tool| all | self.vocabulary.families[tool.family].topic.language)
    }

    /// The terms of a claim on a topic, without the areas that the topic implies.
    pub(super) fn terms_on(&self, directive: &Directive<'_>, topic: &Topic) -> Terms {
        let mut terms = self.terms(directive);
        // A part or situation that the directive itself names is in its scope, or belongs to the topic.
        terms.areas = terms.areas & Areas::LANGUAGES | self.statement.frame.areas.without(Areas::LANGUAGES);
        terms.areas = terms.areas.without(topic.implied);
        terms.hint = topic.language.within(terms.hint);
        terms
    }

    /// Adds the claim within its scope. A limited pick is added once more without the limit, so that it meets
    /// a general ban.
    pub(super) fn push_scoped(
        &mut self,
        subject: Key,
        scope: Scope,
        position: Position,
        terms: Terms,
        name: &str,
    ) {
        let terms = Terms { unsure: terms.unsure || scope.is_unsure, ..terms };
        let situated = subject.then(scope.situation);
        // "Jest tests are in `old/`" is about that place, and not about the file's own.
        if !scope.place.is_none() && terms.force != Force::Mentioned {
            let terms = Terms { narrowing: Narrowing::Package, ..terms };
            self.push(situated, position.clone(), terms, name.to_owned());
        }
        let is_pick = matches!(position, Position::Choice { banned: 0, .. }) && terms.force >= Force::Allowed;
        if is_pick && !scope.situation.is_none() {
            let narrowing = if scope.is_conditional { Narrowing::Condition } else { Narrowing::Scope };
            let terms = Terms { narrowing, ..terms };
            self.push(subject.then(Key::NONE), position.clone(), terms, name.to_owned());
        }
        self.push(situated + scope.place, position, terms, name.to_owned());
    }
}

impl Scope {
    /// What the text above a statement limits it to.
    pub fn under(Statement { frame, .. }: &Statement<'_>) -> Self {
        Self { situation: frame.situation, place: frame.place, ..Self::default() }
    }

    fn add(&mut self, phrase: Phrase<'_>, words: Key) {
        if phrase.iter().any(Token::names_place) {
            self.place += words;
        } else {
            self.situation += words;
        }
    }
}
