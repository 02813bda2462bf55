//! Turns moves into the new texts of the files that they touch.
//!
//! `place` finds each move's text and target. `draft` lays each file out as pieces of the old ones, and
//! `rebase` copies those pieces, changing only the paths in them.

mod draft;
mod frontmatter;
mod imports;
mod notes;
mod place;
mod rebase;

pub use notes::Note;
pub(crate) use place::{Placed, base_of_rule, has_other_readers, rule_path};

use crate::prelude::*;

pub struct Applied {
    /// One for each move, in their order.
    pub(crate) placed: Vec<Placed>,
    /// Each changed file's new text, or `None` if it goes. Files that gain text come before those that lose it.
    pub texts: Vec<(String, Option<String>)>,
    /// What a reader should look at afterwards.
    pub notes: Vec<Note>,
}

impl Applied {
    /// Blames the move that touches the file at `path`, or else the first.
    pub fn refusal(&self, path: &str, why: String) -> Refusal {
        Refusal { index: self.move_of(path).unwrap_or_default(), why }
    }

    /// The index of the move that takes text from the file at `path`, or gives it some.
    pub fn move_of(&self, path: &str) -> Option<usize> {
        let position = |has: &dyn Fn(&Placed) -> bool| self.placed.iter().position(has);
        position(&|placed| placed.target == path).or_else(|| position(&|placed| placed.source == path))
    }
}

/// Works `moves` out in a world in the team view. Links to the moved text are mended in every instruction
/// file, and in `documents`.
pub fn apply(world: &World, moves: &[Move], documents: &[String]) -> Result<Applied, Refusal> {
    let placed = place::all(world, moves)?;
    let mut drafts = draft::Drafts::new(world, &placed);
    let mut notes = notes::all(world, &placed);
    notes.append(&mut drafts.notes);
    let mut texts = rebase::texts(&drafts, documents);
    texts.sort_by_key(|(path, _)| !placed.iter().any(|placed| placed.target == *path));
    notes.iter_mut().for_each(|note| note.follow(world, &placed, &texts));
    notes.sort();
    notes.dedup();
    Ok(Applied { placed, texts, notes })
}
