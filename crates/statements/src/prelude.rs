//! What every rule of the grammar, and of claims, is written in.

pub(crate) use crate::grammar::{Directive, Force, Form, Phrase, Verb, adjuncts};
pub(crate) use crate::key::{Key, stem, stems};
pub(crate) use crate::text::{Token, Words};
pub(crate) use crate::vocabulary::{Areas, Class, Sense, Trait};
