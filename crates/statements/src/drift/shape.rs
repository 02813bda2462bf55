//! Takes a sentence apart into the values that may change and the skeleton that must stay.

use std::ops::Range;

use crate::grammar::{Departure, Statement, Tone};
use crate::prelude::*;
use crate::text::bare_code;

#[derive(Default)]
pub(super) struct Shape<'a> {
    pub span: Range<usize>,
    pub skeleton: Key,
    /// The skeleton with its values and polarity.
    pub wording: Key,
    /// How many content words the skeleton has.
    pub words: usize,
    /// The skeleton as text.
    pub subject: String,
    /// Values that stand side by side, as in "`a`, `b` and `c`", are one run.
    pub runs: Vec<Vec<Value<'a>>>,
    pub negated: bool,
    pub departs: bool,
    /// The words of the titles above it.
    pub context: Key,
    areas: Areas,
    place: Key,
}

pub(super) struct Value<'a> {
    key: Key,
    pub text: &'a str,
    pub kind: Option<Kind>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    Family(usize),
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<'a> Shape<'a> {
    /// `None` for a sentence that states nothing which another file could repeat.
    pub fn of(source: &'a str, statement: &Statement<'_>, tokens: &[Token<'_>]) -> Option<Self> {
        let frame = statement.frame;
        if frame.tone == Tone::Unsure || is_about_document(tokens) {
            return None;
        }
        let mut shape = Self {
            span: statement.span.clone(),
            negated: matches!(frame.tone, Tone::Banned(_)) && !tokens.iter().any(Token::is_negation),
            departs: frame.departure == Departure::Departs,
            context: frame.cues.sum(),
            areas: frame.areas,
            place: frame.place,
            ..Self::default()
        };
        let (mut in_run, mut has_verb) = (false, shape.negated);
        for (at, token) in tokens.iter().enumerate() {
            if in_run && matches!(token.class, Class::Not | Class::Never | Class::Contrast | Class::Over) {
                shape.add_word(stem!("not"), "not");
                in_run = false;
            } else if reverses(token) {
                (shape.negated, has_verb) = (!shape.negated, true);
            } else if is_value(tokens, at) {
                if !std::mem::replace(&mut in_run, true) {
                    shape.add_word(Key::NONE, "…");
                    shape.runs.push(Vec::new());
                }
                shape.runs.last_mut()?.push(Value::of(source, token));
            } else if token.sense() == Some(Sense::Use)
                || matches!(token.class, Class::Prefer | Class::Allowed | Class::Required)
            {
                has_verb = true;
            } else if token.is_content() || token.starts_adjunct() {
                shape.add_word(token.key, token.text);
                shape.words += usize::from(token.is_content());
                in_run = false;
            }
        }
        let runs = shape.runs.iter().map(|run| run.iter().map(|value| value.key).sum());
        shape.wording = runs.fold(shape.skeleton.then(Key(u64::from(shape.negated))), Key::then);
        if shape.words == 0 {
            shape.subject.insert_str(0, "use ");
        }
        let is_setting = shape.runs.iter().flatten().any(|value| value.kind.is_some());
        (shape.words > 0 || has_verb || is_setting).then_some(shape)
    }

    fn add_word(&mut self, key: Key, text: &str) {
        self.skeleton = self.skeleton.then(key);
        if !self.subject.is_empty() {
            self.subject.push(' ');
        }
        self.subject.extend(text.chars().map(|letter| letter.to_ascii_lowercase()));
    }

    /// One sentence can stand under "Python" and again under "Go".
    pub fn identity(&self) -> (Key, Areas, Key) {
        (self.wording, self.areas, self.place)
    }

    /// The same words under another language or package are another statement.
    pub fn shares_ground(&self, other: &Self) -> bool {
        !self.areas.is_apart_from(other.areas)
            && (self.place == other.place || self.place.is_none() || other.place.is_none())
    }
}

impl<'a> Value<'a> {
    fn of(source: &'a str, token: &Token<'_>) -> Self {
        let text = bare_code(&source[token.start..token.start + token.text.len()]).trim_start_matches("**");
        let (key, kind) = match (token.class, token.memberships().next()) {
            // 3.1 and 3.10 are different versions.
            (Class::Number, _) if text.contains('.') => (Key::spelling(text), Some(Kind::Number)),
            (Class::Number, _) => (token.thousandths().map_or(token.key, Key), Some(Kind::Number)),
            (Class::AtLeast, _) => (stem!("minimum"), None),
            (Class::AtMost, _) => (stem!("maximum"), None),
            (_, Some(member)) => {
                (Key(member.members).then(Key(member.family as u64)), Some(Kind::Family(member.family)))
            }
            _ => (token.key, None),
        };
        Self { key, text, kind }
    }
}

/// "Last updated: 2026-01-05" and "Version: 3" are each about their own file.
fn is_about_document(tokens: &[Token<'_>]) -> bool {
    let is_year = |token: &Token<'_>| {
        token.class == Class::Number && token.text.len() == 4 && token.text.starts_with("20")
    };
    let is_day = |token: &Token<'_>| token.class == Class::Number && token.text.len() <= 2;
    let has_date = tokens
        .windows(3)
        .any(|words| (is_year(&words[0]) && is_day(&words[1])) || (is_day(&words[0]) && is_year(&words[2])));
    let is_field =
        |word: &Token<'_>| word.is(stems!["version" "status" "updated" "modified" "date" "owner" "author"]);
    has_date
        || match tokens {
            [word, colon, ..] if colon.class == Class::Colon => is_field(word),
            [last, word, ..] => last.key == stem!("last") && word.is_participle(),
            _ => false,
        }
}

fn reverses(token: &Token<'_>) -> bool {
    token.is_negation()
        || token.class == Class::Neglect
        || token.sense() == Some(Sense::Omit)
        || token.key == stem!("optional")
}

fn is_value(tokens: &[Token<'_>], at: usize) -> bool {
    let token = &tokens[at];
    let class_at = |at: Option<usize>| tokens.get(at?).map(|token| token.class);
    let is_contrast = |class| matches!(class, Some(Class::Over | Class::Contrast));
    let is_compared = token.is_content()
        && (is_contrast(class_at(at.checked_sub(1))) || is_contrast(class_at(Some(at + 1))));
    // A capital in a label, or after one, is only typography.
    let is_name = || {
        let opens =
            at == 0 || (at + 2 < tokens.len() && matches!(tokens[at - 1].class, Class::Colon | Class::Dash));
        let is_label =
            tokens[at..].iter().take(4).any(|token| matches!(token.class, Class::Colon | Class::Dash));
        token.class == Class::Content
            && token.text.starts_with(char::is_uppercase)
            && token.sense().is_none()
            && !token.has(Trait::Broad)
            && !opens
            && !is_label
    };
    matches!(token.class, Class::Code | Class::Number | Class::Quotation | Class::AtLeast | Class::AtMost)
        || token.memberships().next().is_some()
        || token.word.has(Trait::Alternative)
        || is_compared
        || is_name()
}
