//! How much room the skill listing has, and whose descriptions get it.

use unicode_width::UnicodeWidthStr;

use super::{Item, ListedFile, Listing, Loss, built_in, header};
use crate::{
    prelude::*,
    settings::{Settings, Visibility},
};

const SMALL_WINDOW: u64 = 200_000;
const DEFAULT_FRACTION: f64 = 0.01;
const DEFAULT_ENTRY_LIMIT: usize = 1536;

/// Sizes are in terminal columns, which for most text are characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The model's context window, in tokens.
    pub window: u64,
    /// The size of a whole listing.
    pub width: usize,
    /// What the client's own entries take of it at launch.
    pub built_in: usize,
    /// What the other entries would take at launch with all their descriptions.
    pub wanted: usize,
    /// The length at which one description is cut.
    pub entry_limit: usize,
}

/// A skill or command that is about to be listed.
pub(super) struct Candidate {
    pub file: Arc<ListedFile>,
    pub name: String,
    pub alias: Option<String>,
    /// What follows the description of a skill that belongs to one directory.
    pub note: String,
}

impl Budget {
    /// `team_window` is the window that the team says its model has. A smaller one in the settings wins.
    pub(super) fn new(settings: &Settings, team_window: u64) -> Self {
        let model = settings.model();
        let is_older = model.as_deref().map(is_older_model);
        let is_small = is_older == Some(true)
            && !model.as_deref().is_some_and(|model| model.ends_with("[1m]"))
            || settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT");
        let window = if is_small { team_window.min(SMALL_WINDOW) } else { team_window };
        // The models with a small window of their own are the older ones, which fit more into a token.
        let per_token =
            if is_older == Some(true) || team_window < claude::DEFAULT_WINDOW { 4.0 } else { 3.0 };
        let fraction = settings.number("skillListingBudgetFraction").unwrap_or(DEFAULT_FRACTION);
        let width = settings.listing_width().unwrap_or(window as f64 * per_token * fraction) as usize;
        let entry_limit =
            settings.number("skillListingMaxDescChars").map_or(DEFAULT_ENTRY_LIMIT, |n| n as usize);
        Self { window, width, built_in: 0, wanted: 0, entry_limit }
    }

    /// What is left for the entries that are not the client's own.
    pub fn room(&self) -> usize {
        self.width.saturating_sub(self.built_in)
    }
}

/// Every launch measures every entry, and most are ASCII.
fn columns(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// Whether this names a model from before Opus 4.7. An alias such as `sonnet` means the newest.
fn is_older_model(model: &str) -> bool {
    let Some((_, name)) = model.split_once("claude-") else { return false };
    // A date at the end is no part of the version.
    let parts = name.split(|c: char| !c.is_ascii_digit()).filter(|part| (1..=2).contains(&part.len()));
    let version: Vec<u8> = parts.filter_map(|part| part.parse().ok()).take(2).collect();
    !version.is_empty() && version < vec![4, 7]
}

impl Listing<'_> {
    /// What the client's own entries take, each with its line break. One of `candidates` replaces its namesake.
    pub(super) fn built_in_width(&self, candidates: &[Candidate]) -> usize {
        let entries = built_in::DESCRIBED.into_iter().map(|(name, width)| (name, Some(width)));
        let entries = entries.chain(built_in::SERVED_LAST.map(|name| (name, None)));
        let entries = entries
            .filter(|(name, _)| self.built_in.lists(name) && candidates.iter().all(|own| own.name != *name));
        let widths = entries.map(|(name, width)| match (self.settings.visibility(name), width) {
            (Visibility::Hidden, _) => 0,
            (Visibility::Whole, Some(width)) => width.min(name.len() + 4 + self.budget.entry_limit) + 1,
            _ => name.len() + 3,
        });
        widths.sum()
    }

    /// The entries of one listing, and the width that they would have in full. Every name is listed, and
    /// each description in turn is added if it still fits in `room`.
    pub(super) fn fit(&self, candidates: &[Candidate], room: usize) -> (Vec<Item>, usize) {
        let drafts: Vec<_> = candidates.iter().map(|candidate| self.draft(candidate)).collect();
        let mut used = drafts.iter().map(|(bare, ..)| columns(bare) + 1).sum::<usize>().saturating_sub(1);
        let mut wanted = used;
        let items = candidates.iter().zip(drafts).map(|(candidate, (bare, description, cut))| {
            let width = columns(&description);
            wanted += width;
            let (text, loss) = if description.is_empty() || used + width <= room {
                used += width;
                (bare + &description, cut)
            } else {
                (bare, Some(Loss::Dropped))
            };
            self.item(&candidate.name, &candidate.file, text, loss)
        });
        (items.collect(), wanted)
    }

    /// An entry without its description, what the description adds to that, and whether it is cut.
    fn draft(&self, candidate: &Candidate) -> (String, String, Option<Loss>) {
        let Candidate { file, name, alias, note } = candidate;
        if self.visibility(name, file) == Visibility::NameOnly {
            return (format!("- {name}"), String::new(), None);
        }
        let bare = alias.as_ref().map_or_else(|| format!("- {name}"), |alias| format!("- {name} ({alias})"));
        let (line, limit) = (file.header().line(note), self.budget.entry_limit);
        match header::length(&line) {
            length if length > limit => {
                let kept = header::cut(&line, limit.saturating_sub(1));
                (bare, format!(": {kept}…"), Some(Loss::Cut { length, limit }))
            }
            _ => (bare, [": ", &line].concat(), None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::is_older_model;

    #[test]
    fn a_model_is_dated_by_its_version_in_any_spelling() {
        let older =
            ["claude-sonnet-4-5", "claude-opus-4-20250514", "claude-3-5-haiku-latest", "claude-opus-4-6[1m]"];
        assert!(older.into_iter().all(is_older_model));
        assert!(
            !["opus", "claude-opus-4-7", "claude-sonnet-5-6", "gateway-model-2"]
                .into_iter()
                .any(is_older_model)
        );
    }
}
