//! Which classes and traits occur in a run of tokens. One pass lets most text skip the rules for rare words.

use super::token::Token;
use crate::vocabulary::{Class, Trait};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WordKinds {
    classes: u64,
    traits: u32,
}

impl WordKinds {
    pub fn of(tokens: &[Token<'_>]) -> Self {
        tokens.iter().fold(Self::default(), |all, token| Self {
            classes: all.classes | 1 << token.class as u32,
            traits: all.traits | token.word.traits,
        })
    }

    pub fn has_class(self, class: Class) -> bool {
        self.classes & (1 << class as u32) != 0
    }

    pub fn has(self, property: Trait) -> bool {
        self.traits & (1 << property as u32) != 0
    }
}
