//! A token, and the questions that the grammar asks of one.

use crate::key::{Key, stem};
use crate::vocabulary::{Areas, Class, Membership, Sense, Trait, Word};

/// A word, a known phrase, a code span or a mark of punctuation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    /// Without the backticks or quotation marks around it.
    pub text: &'a str,
    pub start: usize,
    /// The length of the backticks or quotation mark on each side.
    pub margin: u8,
    pub class: Class,
    /// Part of a hyphenated word.
    pub glued: bool,
    pub key: Key,
    pub word: &'a Word,
}

impl<'a> Token<'a> {
    pub fn outer_start(&self) -> usize {
        self.start - usize::from(self.margin)
    }

    pub fn outer_end(&self) -> usize {
        self.start + self.text.len() + usize::from(self.margin)
    }

    /// The key of the word itself, and not of the synonym that stands for it.
    pub fn stem(&self) -> Key {
        if self.class == Class::Content && !self.word.stem.is_none() { self.word.stem } else { self.key }
    }

    /// Whether it is one of these words, in any inflection.
    pub fn is(&self, words: &[Key]) -> bool {
        words.contains(&self.key)
    }

    pub fn is_past(&self) -> bool {
        self.class == Class::Past && self.key != stem!("would")
    }

    /// "CI", "Windows", "legacy". Tests do not count, since they are as often a topic as a limit.
    pub fn names_situation(&self) -> bool {
        self.word.areas.meets(Areas::SITUATIONS.without(Areas::TESTS))
    }

    pub fn names_language(&self) -> bool {
        self.word.areas.meets(Areas::LANGUAGES)
    }

    /// A package, a directory or a path.
    pub fn names_place(&self) -> bool {
        self.has(Trait::Location) || self.is_path()
    }

    /// Whether it carries meaning of its own, as opposed to grammar.
    pub fn is_content(&self) -> bool {
        matches!(self.class, Class::Content | Class::Code | Class::Quotation | Class::Number)
    }

    pub fn is_code(&self) -> bool {
        self.class == Class::Code
    }

    pub fn has(&self, property: Trait) -> bool {
        (self.class == Class::Content) & self.word.has(property)
    }

    /// Content that can narrow a statement.
    pub fn is_specific(&self) -> bool {
        self.is_content() & !self.has(Trait::Broad)
    }

    pub fn is_article(&self) -> bool {
        const ARTICLES: [&str; 5] = ["a", "an", "the", "every", "each"];
        self.class == Class::Filler && ARTICLES.iter().any(|article| self.text.eq_ignore_ascii_case(article))
    }

    /// The colon that is put between the label of a table's row and one of its cells.
    pub fn is_cell_border(&self) -> bool {
        self.class == Class::Colon && self.text.is_empty()
    }

    pub fn is_command(&self) -> bool {
        self.is_code() && self.text.contains(' ')
    }

    /// The "writing" of "when writing code", which is always the case.
    pub fn is_everyday_work(&self) -> bool {
        self.ends_with("ing") && matches!(self.sense(), Some(Sense::Make | Sense::Edit))
    }

    pub fn is_path(&self) -> bool {
        let has = |byte| self.text.bytes().any(|other| other == byte);
        // Outside backticks, "input/output" is two words.
        self.is_code()
            && has(b'/')
            && !has(b' ')
            && (self.margin > 0 || has(b'.') || self.text.ends_with('/'))
    }

    /// The value of a number, whether written "1,000", "0.5" or "three".
    pub fn thousandths(&self) -> Option<u64> {
        let spelled = || (2..=20u32).find(|value| Key::stem(&value.to_string()) == self.key).map(f64::from);
        let value = self.text.replace(',', "").parse::<f64>().ok().or_else(spelled)?;
        Some((value * 1000.0).round() as u64)
    }

    pub fn sense(&self) -> Option<Sense> {
        self.word.sense.filter(|_| self.class == Class::Content)
    }

    #[inline]
    pub fn ends_with(&self, suffix: &str) -> bool {
        let (text, suffix) = (self.text.as_bytes(), suffix.as_bytes());
        text.len() > suffix.len() && text[text.len() - suffix.len()..].eq_ignore_ascii_case(suffix)
    }

    pub fn is_inflected(&self) -> bool {
        match self.text.as_bytes().last().map(u8::to_ascii_lowercase) {
            Some(b's') => self.text.len() > 1 && !self.ends_with("ss"),
            Some(b'g') => self.ends_with("ing"),
            Some(b'd' | b'n' | b't') => self.is_participle(),
            _ => false,
        }
    }

    pub fn is_participle(&self) -> bool {
        (self.ends_with("ed") && !self.ends_with("eed"))
            || self.ends_with("tten")
            || self.ends_with("ilt")
            || self.text == "made"
    }

    /// A known verb in the form that an order starts with.
    pub fn is_imperative(&self) -> bool {
        self.sense().is_some() && !self.is_inflected()
    }

    pub fn memberships(&self) -> impl Iterator<Item = &'a Membership> + use<'a> {
        let text = self.text;
        self.word.memberships.iter().filter(move |membership| membership.fits(bare_code(text)))
    }

    pub fn membership(&self, family: usize) -> Option<Membership> {
        let mut all = self.word.memberships.iter();
        all.find(|membership| membership.family == family && membership.fits(bare_code(self.text))).copied()
    }

    /// Whether it names a tool, a style or something with a version.
    pub fn is_term(&self) -> bool {
        self.word.versioned.is_some() || self.memberships().any(|membership| !membership.needs_cue)
    }

    pub fn is_negation(&self) -> bool {
        use Class::{Avoid, Discouraged, Forbidden, Never, No, Not};
        matches!(self.class, Not | Never | No | Avoid | Forbidden | Discouraged)
    }

    /// Whether it starts a phrase that says where, when, how or why.
    pub fn starts_adjunct(&self) -> bool {
        use Class::{ByHand, Example, From, Manner, Preposition, To, Via};
        self.starts_condition()
            || matches!(self.class, Preposition | To | From | Via | Manner | ByHand | Example)
    }

    pub fn starts_condition(&self) -> bool {
        matches!(self.class, Class::If | Class::When | Class::Sequence | Class::Except)
    }
}

/// The same questions, asked of a run of tokens.
pub(crate) trait Words {
    fn has_class(&self, class: Class) -> bool;
    fn has(&self, property: Trait) -> bool;
    fn has_word(&self, words: &[Key]) -> bool;
}

impl Words for [Token<'_>] {
    fn has_class(&self, class: Class) -> bool {
        self.iter().any(|token| token.class == class)
    }

    fn has(&self, property: Trait) -> bool {
        self.iter().any(|token| token.has(property))
    }

    fn has_word(&self, words: &[Key]) -> bool {
        self.iter().any(|token| token.is(words))
    }
}

/// The key of a set of words.
impl<'t, 'a> std::iter::Sum<&'t Token<'a>> for Key {
    fn sum<I: Iterator<Item = &'t Token<'a>>>(tokens: I) -> Self {
        tokens.map(|token| token.key).sum()
    }
}

pub(crate) fn areas_of<'t, 'a: 't>(tokens: impl IntoIterator<Item = &'t Token<'a>>) -> Areas {
    tokens.into_iter().fold(Areas::NONE, |areas, token| areas | token.word.areas)
}

/// Code without the decoration that does not change what it names: `./gen/**` is `gen`, `f()` is `f`.
pub(crate) fn bare_code(code: &str) -> &str {
    let mut bare = code.trim_ascii();
    bare = bare.strip_prefix("./").unwrap_or(bare);
    if bare.starts_with("*.") {
        bare = &bare[1..];
    }
    if bare.ends_with([')', '*', '/', '!']) {
        for suffix in ["()", "(...)", "/*", "/**", "/", "!"] {
            bare = bare.strip_suffix(suffix).unwrap_or(bare);
        }
    }
    if bare.is_empty() { code } else { bare }
}
