//! `check --judge`: questions about conflicts for a model, and what is kept of its answers.
//!
//! An [`Inquest`] packs the instructions into [`Question`]s. A [`Program`] answers them, or an agent does
//! through files. No [`Answer`] is taken on trust: a verdict counts only if both of its quotations stand in
//! files that load together.

mod answer;
mod inquest;
mod packing;
mod program;
mod prompt;
mod verdicts;

pub use answer::Answer;
pub use inquest::Inquest;
pub use program::Program;
pub use prompt::Question;
