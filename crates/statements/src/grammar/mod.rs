//! Reads a document as statements, each in the frame that its headings and lead-ins give it, and a
//! statement as directives: who must or must not do what, where and when.

mod asides;
mod boundaries;
mod cases;
mod clauses;
mod departure;
mod directive;
mod frame;
mod head;
mod lapse;
mod predicate;
mod walker;

pub(crate) use asides::move_asides;
pub(crate) use cases::{is_case, names_others};
pub(crate) use clauses::parse;
pub(crate) use departure::Departure;
pub(crate) use directive::{Directive, Force, Form, Phrase, Verb, adjuncts};
pub(crate) use frame::Tone;
pub(crate) use predicate::LONGEST_GUESS;
pub use walker::Surroundings;
pub(crate) use walker::{LONGEST_SENTENCE, Source, Statement, Summary, read};
