//! What one clause says about one thing.

use crate::prelude::*;

/// A run of tokens within one block.
pub(crate) type Phrase<'a> = &'a [Token<'a>];

/// How firmly something is said, weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Force {
    /// A command or a class name that is given to be used, with no order to use it.
    Shown,
    /// Listed or described.
    Mentioned,
    Allowed,
    /// "prefer", "avoid".
    Advised,
    #[default]
    Plain,
    /// "always", "never", "must", "only", "do not".
    Absolute,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
    Order,
    /// An order if its first word, which is not a known verb, is one.
    Guess,
    /// Says how things are.
    Fact,
    /// Has no verb.
    #[default]
    Fragment,
    /// A fragment that introduces what follows its colon or dash.
    Label,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Verb<'a> {
    pub text: &'a str,
    pub key: Key,
    pub sense: Sense,
}

impl<'a> Verb<'a> {
    pub const USE: Self = Self { text: "use", key: stem!("use"), sense: Sense::Use };

    /// For a frame, which outlives its text. Of the known verbs only a few phrases have no base form to stand in.
    pub fn lasting(token: &Token<'_>) -> Verb<'static> {
        let Verb { text, key, sense } = Verb::of(token);
        Verb { text: token.word.base.unwrap_or_else(|| text.to_owned().leak()), key, sense }
    }

    pub fn of(token: &Token<'a>) -> Self {
        match token.class {
            Class::Via => Self::USE,
            _ => Self {
                text: token.word.base.unwrap_or(token.text),
                key: token.key,
                sense: token.sense().unwrap_or(Sense::Other),
            },
        }
    }
}

/// "**Tests**: in CI, workers must not mock `db` with spies" has the label "Tests", the lead "in CI",
/// the actor "workers", the verb "mock", the object "`db`" and the tail "with spies".
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Directive<'a> {
    pub form: Form,
    pub force: Force,
    pub ban: bool,
    /// Has a word of its own that makes it an order or a ban.
    pub marked: bool,
    /// The rejected side of "a, not b", which is rejected only for what `a` is for.
    pub rejected: bool,
    /// "No semicolons", "tabs only": an order in a list of rules, and a description anywhere else.
    pub terse: bool,
    /// The parser may have misread it, so it counts only if it names a known tool or style. Such are a later
    /// item of a list, which may share the first one's adjective, and a remark inside a description.
    pub doubtful: bool,
    /// An order or a ban only by its heading, lead-in, column or mark.
    pub toned: bool,
    /// One of "a or b".
    pub alternative: bool,
    pub verb: Option<Verb<'a>>,
    /// The verb's own token, unless it is inherited from a lead-in or another clause.
    pub action: Phrase<'a>,
    pub label: Phrase<'a>,
    pub lead: Phrase<'a>,
    pub actor: Phrase<'a>,
    pub object: Phrase<'a>,
    /// The verb and the object together, if the verb is a guess.
    pub phrase: Phrase<'a>,
    pub tail: Phrase<'a>,
    /// A neighbour's tail that holds for this directive too.
    pub shared: Phrase<'a>,
}

impl<'a> Directive<'a> {
    /// Every token but the label's.
    pub fn tokens(&self) -> impl Iterator<Item = &'a Token<'a>> + Clone + use<'a> {
        [self.lead, self.actor, self.action, self.object, self.tail, self.shared].into_iter().flatten()
    }

    pub fn label_and_tokens(&self) -> impl Iterator<Item = &'a Token<'a>> + use<'a> {
        self.label.iter().chain(self.tokens())
    }

    /// Every phrase that says where, when or how.
    pub fn adjuncts(&self) -> impl Iterator<Item = Phrase<'a>> + use<'a> {
        [self.tail, self.shared, self.lead].into_iter().flat_map(adjuncts)
    }

    pub fn has(&self, class: Class) -> bool {
        let phrases = [self.object, self.tail, self.action, self.actor, self.lead, self.shared];
        phrases.iter().any(|phrase| phrase.has_class(class))
    }

    /// Whether it has anything after its verb.
    pub fn is_complete(&self) -> bool {
        !self.object.is_empty() || !self.tail.is_empty()
    }

    pub fn has_unknown_verb(&self) -> bool {
        self.action.first().is_some_and(|verb| verb.class == Class::Content && verb.sense().is_none())
    }

    /// The other reading of "Magic numbers" under "Avoid", in which the first word is not a verb.
    pub fn as_noun_phrase(&self) -> Option<Self> {
        let other = Self { verb: None, action: &[], object: self.phrase, phrase: &[], terse: true, ..*self };
        (!self.phrase.is_empty() && self.form == Form::Order).then_some(other)
    }

    /// A ban that is not just the other half of an order.
    pub fn is_outright_ban(&self) -> bool {
        self.ban && (self.toned || !self.rejected)
    }

    pub fn sense(&self) -> Sense {
        self.verb.map_or(Sense::Use, |verb| verb.sense)
    }
}

/// Splits tokens before each preposition. An exception runs to the end.
pub(crate) fn adjuncts<'a>(mut tokens: Phrase<'a>) -> impl Iterator<Item = Phrase<'a>> {
    std::iter::from_fn(move || {
        let (first, rest) = tokens.split_first()?;
        let next = rest.iter().position(Token::starts_adjunct).filter(|_| first.class != Class::Except);
        let adjunct;
        (adjunct, tokens) = tokens.split_at(next.map_or(tokens.len(), |at| at + 1));
        Some(adjunct)
    })
}
