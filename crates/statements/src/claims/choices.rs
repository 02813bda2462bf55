//! Claims that pick or ban members of a family: pnpm and not yarn, tabs and not spaces.

use super::Sentence;
use super::commands::force_of_running;
use crate::claim::Position;
use crate::prelude::*;
use crate::vocabulary::{Family, FamilyKind, Membership};

/// Returns whether the directive says nothing but this, so that it needs no claim as a plain order.
pub(super) fn read(sentence: &mut Sentence<'_>, directive: &Directive<'_>) -> bool {
    let has_member = |phrase: &[Token<'_>]| phrase.iter().any(|token| !token.word.memberships.is_empty());
    let Directive { label, actor, action, object, tail, shared, .. } = *directive;
    if ![object, tail, shared, action, actor, label].into_iter().any(has_member) {
        return false;
    }
    let mut candidates = Vec::with_capacity(8);
    for_each_candidate(directive, |token| candidates.push(token));
    let mut is_covered = false;
    for (at, token) in candidates.iter().enumerate() {
        for index in token.memberships().map(|membership| membership.family) {
            if candidates[..at].iter().all(|earlier| earlier.membership(index).is_none()) {
                is_covered |=
                    Choice::new(sentence, directive, &candidates, index).claim(sentence).unwrap_or(false);
            }
        }
    }
    is_covered
}

/// The tokens that can be what a directive picks, as opposed to where it applies.
fn for_each_candidate<'a>(directive: &Directive<'a>, mut visit: impl FnMut(&'a Token<'a>)) {
    let shared = if directive.ban && !directive.is_outright_ban() { &[] } else { directive.shared };
    let adjuncts = adjuncts(directive.tail).chain(adjuncts(shared));
    let means = adjuncts
        .take_while(|adjunct| !adjunct[0].starts_condition())
        .filter(|adjunct| adjunct[0].key != stem!("for") && adjunct[0].class != Class::Example);
    // "Vitest: unit tests" and "pnpm is the package manager" put the pick first.
    let is_described = matches!(directive.form, Form::Fragment | Form::Guess);
    let label = if is_described && directive.label.len() == 1 { directive.label } else { &[] };
    let actor = if directive.verb.is_none() && !directive.rejected { directive.actor } else { &[] };
    for phrase in [label, actor, directive.action, directive.object].into_iter().chain(means) {
        phrase.iter().filter(|token| !token.word.memberships.is_empty()).for_each(&mut visit);
    }
}

/// One directive, read as a statement about one family.
struct Choice<'a> {
    directive: Directive<'a>,
    candidates: &'a [&'a Token<'a>],
    index: usize,
    family: &'a Family,
    things: Vec<(Key, &'static str)>,
    /// Something shows that the family's role is meant, so that its common words count too.
    is_cued: bool,
}

impl<'a> Choice<'a> {
    fn new<'s: 'a>(
        sentence: &Sentence<'s>,
        directive: &Directive<'a>,
        candidates: &'a [&'a Token<'a>],
        index: usize,
    ) -> Self {
        let family = &sentence.vocabulary.families[index];
        let things = things_named(sentence, directive, family);
        let is_cued = !things.is_empty()
            || sentence.is_cued(directive, &family.topic)
            || is_contrasted(sentence, index);
        // To omit a style is to ban it, whereas to skip a tool is only not to run it.
        let directive = if family.kind == FamilyKind::Style && directive.sense() == Sense::Omit {
            Directive { ban: !directive.ban, verb: Some(Verb::USE), action: &[], ..*directive }
        } else {
            *directive
        };
        Self { directive, candidates, index, family, things, is_cued }
    }

    fn is_tool(&self) -> bool {
        self.family.kind != FamilyKind::Style
    }

    /// The candidates that are meant as members here.
    fn picks(&self) -> impl Iterator<Item = (&Token<'a>, Membership)> {
        let directive = &self.directive;
        let is_meant = move |token: &Token<'_>, membership: &Membership| {
            let is_in = |phrase: &[Token<'_>]| phrase.iter().any(|other| other.start == token.start);
            if token.class == Class::Number {
                self.is_cued && !directive.has(Class::AtMost) && !directive.has(Class::AtLeast)
            } else if self.is_tool() && (token.glued || is_in(directive.action)) {
                // "ts-jest", "fetch on mount".
                false
            } else {
                // "Write tests in Jest" picks it, and "publish to npm" does not.
                let is_where = || self.is_tool() && is_in(directive.tail) && !directive.has(Class::Via);
                self.is_cued || !(membership.needs_cue || is_where())
            }
        };
        let members =
            self.candidates.iter().filter_map(|&token| Some((token, token.membership(self.index)?)));
        members.filter(move |(token, membership)| is_meant(token, membership))
    }

    /// Returns whether a member is named beyond doubt, if there is a claim.
    fn claim(&self, sentence: &mut Sentence<'_>) -> Option<bool> {
        let (directive, topic) = (&self.directive, &self.family.topic);
        // In "spaces, 4 of them" the more exact word is the pick.
        let narrow = |all: u64, next: u64| if all & next == 0 { all | next } else { all & next };
        let named = self.picks().map(|(_, membership)| membership.members).reduce(narrow)?;
        let members = named | self.alternatives(sentence);
        let stands = if directive.ban { self.bans(sentence) } else { self.chooses(sentence, named) };
        if !stands || directive.sense() == Sense::Omit {
            return None;
        }
        let mut scope = sentence.scope(directive, topic, |token| self.accounts_for(token));
        if !self.family.each.is_empty() {
            scope.situation += std::mem::take(&mut scope.core) + modifiers(directive, self.family);
        }
        // "Use tabs for the settings page" is about a widget.
        let is_plain_word = || self.picks().all(|(token, _)| !token.text.contains([' ', '-', '_', '.']));
        let has_other_sense = self.family.topic.language.is_empty()
            && !self.is_tool()
            && !self.is_cued
            && !scope.situation.is_none()
            && is_plain_word();
        if !scope.core.is_none() || has_other_sense {
            return None;
        }
        let mut terms = sentence.terms_on(directive, topic);
        terms.hint = terms.hint.within(sentence.tool_languages());
        if self.is_tool() && directive.sense() == Sense::Run && !directive.has(Class::Via) {
            let most = if directive.marked { force_of_running(self.family) } else { Force::Mentioned };
            terms.force = terms.force.min(most);
        }
        // "In English or the customer's language" leaves a way out that is no member.
        terms.unsure |= directive.alternative && !directive.ban && members.count_ones() == 1;
        let position = Position::choice(self.index, members, directive.ban);
        for (_, thing) in &self.things {
            sentence.push_scoped(topic.key + Key::stem(thing), scope, position.clone(), terms, thing);
        }
        if self.things.is_empty() {
            sentence.push_scoped(topic.key, scope, position, terms, "");
        }
        Some(self.picks().any(|(_, membership)| !membership.needs_cue))
    }

    /// The members that an order offers beside this one: "name things in English or Portuguese".
    fn alternatives(&self, sentence: &Sentence<'_>) -> u64 {
        let offers = |directive: &&Directive<'_>| directive.alternative && !directive.ban;
        let all = sentence.directives.iter().filter(offers).filter(|_| offers(&&self.directive));
        let members = all.flat_map(Directive::tokens).filter_map(|token| token.membership(self.index));
        members.filter(|other| other.members.count_ones() == 1).fold(0, |all, other| all | other.members)
    }

    /// Whether a directive that is no ban says which member is in use.
    fn chooses(&self, sentence: &Sentence<'_>, members: u64) -> bool {
        let directive = &self.directive;
        if directive.form == Form::Order {
            return true;
        }
        // "Tabs" on its own may be a widget.
        let is_phrase = || self.picks().any(|(token, _)| token.text.contains([' ', '-']));
        // Rivals that are named side by side are a list of what exists.
        let is_beside = |other: &&Directive<'_>| !other.ban;
        let is_rival = |token: &Token<'_>| {
            token.membership(self.index).is_some_and(|peer| !peer.needs_cue && peer.members & members == 0)
        };
        // "Timers, requests or toasts" is no list of tools.
        let opening = sentence.directives.iter().find(|other| other.form != Form::Label);
        let lists_tools = opening.is_some_and(|first| first.tokens().chain(first.label).any(Token::is_term));
        // "Runtime: Bun" says nothing of the package manager.
        let is_cued = |other: &Membership| {
            sentence.is_cued(directive, &sentence.vocabulary.families[other.family].topic)
        };
        let has_other_role = || self.picks().flat_map(|(token, _)| token.memberships()).any(is_cued);
        (self.is_cued || if self.is_tool() { lists_tools && !has_other_role() } else { is_phrase() })
            && !sentence.directives.iter().filter(is_beside).flat_map(|other| other.object).any(is_rival)
    }

    /// Whether a ban rejects the member itself, and not just one use of it.
    fn bans(&self, sentence: &Sentence<'_>) -> bool {
        let directive = &self.directive;
        // "Don't run Prettier" and "never call pytest directly" leave them the project's tools.
        let is_about_running =
            (directive.sense() == Sense::Run && !self.family.installs()) || directive.has(Class::ByHand);
        // "No Prisma" under "Domain layer" keeps it out of that layer, and not out of the project.
        let is_local =
            directive.terse && !directive.toned && !sentence.statement.frame.topic.is_none() && !self.is_cued;
        // "Never use pnpm 8" bans one version.
        let is_version =
            directive.object.windows(2).any(|pair| pair[0].is_term() && pair[1].class == Class::Number);
        // "Never upgrade Yarn" bans something that is done to it.
        let is_acted_on = !matches!(directive.sense(), Sense::Use | Sense::Run | Sense::Make)
            && !directive.rejected
            && directive.object.iter().any(|token| token.membership(self.index).is_some());
        // In "Node, Yarn or compiler versions" the last noun may belong to every item.
        let is_noun = |token: &Token<'_>| {
            token.class == Class::Content
                && token.is_specific()
                && token.word.memberships.is_empty()
                && !self.family.topic.about.contains(&token.key)
        };
        let last = sentence.directives.iter().rfind(|other| other.ban && other.alternative);
        let shares_noun = directive.alternative
            && last.is_some_and(|last| matches!(last.object, [_, .., noun] if is_noun(noun)));
        let is_unsure = is_version
            || is_acted_on
            || shares_noun
            || (directive.is_outright_ban() && (directive.doubtful || is_local));
        !self.is_tool() || (!is_unsure && (!is_about_running || is_contrasted(sentence, self.index)))
    }

    /// Whether a word is a member, or one of the things that it is picked for.
    fn accounts_for(&self, word: &Token<'_>) -> bool {
        word.membership(self.index).is_some() || self.things.iter().any(|(key, _)| *key == word.key)
    }
}

/// Whether the sentence sets one member against another, which shows that it means them as members.
fn is_contrasted(sentence: &Sentence<'_>, family: usize) -> bool {
    let names = |ban: bool| {
        let mut members = 0;
        for directive in sentence.directives.iter().filter(|directive| directive.ban == ban) {
            for_each_candidate(directive, |token| {
                members |= token.membership(family).map_or(0, |own| own.members)
            });
        }
        members
    };
    let banned = names(true);
    banned != 0 && names(false) & !banned != 0
}

/// The kinds of thing, such as files and classes, that a choice is made for.
fn things_named(
    sentence: &Sentence<'_>,
    directive: &Directive<'_>,
    family: &Family,
) -> Vec<(Key, &'static str)> {
    if family.each.is_empty() {
        return Vec::new();
    }
    let thing = |key: Key| family.each.iter().find(|(word, _)| *word == key).copied();
    let phrases = [directive.actor, directive.action, directive.object]
        .into_iter()
        .chain(directive.adjuncts())
        .chain([directive.label]);
    for phrase in phrases.filter(|phrase| !phrase.has_class(Class::Pointer)) {
        // In "test files" only the last word is the thing.
        let is_head = |at: usize| phrase.get(at + 1).is_none_or(|next| thing(next.key).is_none());
        let heads =
            phrase.iter().enumerate().filter(|(at, token)| token.class == Class::Content && is_head(*at));
        let things: Vec<_> = heads.filter_map(|(_, token)| thing(token.key)).collect();
        if !things.is_empty() {
            return things;
        }
    }
    let cues = sentence.statement.frame.cues;
    let cued = family.each.iter().filter_map(|&thing| Some((cues.position(thing.0)?, thing)));
    cued.min_by_key(|(distance, _)| *distance).map(|(_, thing)| thing).into_iter().collect()
}

/// The broad words that narrow a thing, as in "module constants" and "service classes".
fn modifiers(directive: &Directive<'_>, family: &Family) -> Key {
    let is_thing = |token: &Token<'_>| family.each.iter().any(|(word, _)| *word == token.key);
    let phrases = [directive.label, directive.actor, directive.object, directive.tail];
    let pairs = phrases.into_iter().flat_map(|phrase| phrase.windows(2));
    let is_passed_over = |token: &Token<'_>| token.has(Trait::Location) || token.key == stem!("environment");
    let narrows = |pair: &&[Token<'_>]| is_thing(&pair[1]) && is_passed_over(&pair[0]);
    pairs.filter(narrows).map(|pair| pair[0].key).sum()
}
