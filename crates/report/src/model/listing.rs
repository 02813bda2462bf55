//! The entries of the listings of skills and subagents, as `explain` reports them.

use ctxgate_context::{
    Tokens, World,
    listing::{self, Listing, Omission, StrayReason},
};
use ctxgate_policy::Secrets;
use serde::Serialize;

use super::{Detail, NotLoaded};

#[derive(Serialize)]
pub struct Item {
    pub name: String,
    pub path: String,
    pub tokens: Tokens,
    /// What the model does not get of its description.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost: Option<String>,
    /// The whole entry, from its `- `.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Item {
    pub(super) fn all(world: &World, items: &[listing::Item], detail: Detail) -> Vec<Self> {
        let item = |item: &listing::Item| Self {
            name: Secrets::mask(&item.name),
            path: world.view().show(&item.file.real),
            tokens: item.tokens,
            lost: item.loss.map(|loss| loss.describe()),
            text: detail.text.then(|| masked(item)),
        };
        items.iter().map(item).collect()
    }
}

/// An entry can end in the middle of a credential, so its file has to tell what is one.
fn masked(item: &listing::Item) -> String {
    if !item.text.ends_with('…') && !item.text.ends_with("...") {
        return Secrets::mask(&item.text);
    }
    let source = &item.file.document().source;
    let secrets = Secrets::find(source);
    let cut_start = |value: &str| {
        let kept = item.text.trim_end_matches(['…', '.']);
        let starts = (1..value.len()).rev().filter(|&end| value.is_char_boundary(end));
        starts
            .take_while(|&end| end >= 4)
            .find(|&end| kept.ends_with(&value[..end]))
            .map(|end| kept.len() - end)
    };
    let start = secrets.0.iter().filter_map(|secret| cut_start(&source[secret.span.clone()])).min();
    Secrets::mask(&start.map_or(item.text.clone(), |start| format!("{}…", &item.text[..start])))
}

/// The files in the launch's folders that have no entry after `listed` have been, each with the reason.
pub(super) fn not_listed(world: &World, listing: &Listing, listed: &[&Item]) -> Vec<NotLoaded> {
    let view = world.view();
    let listed: std::collections::HashSet<&str> = listed.iter().map(|item| &*item.path).collect();
    let omitted = listing.omitted.iter().filter(|(file, omission)| {
        !matches!(omission, Omission::UserOnly) && !listed.contains(&*view.show(&file.real))
    });
    let omitted = omitted.map(|(file, omission)| NotLoaded {
        path: view.show(&file.path),
        reason: Secrets::mask(&omission.describe(file, view)),
        is_waiting: matches!(omission, Omission::Scoped),
    });
    // A file that is merely not named `SKILL.md` is usually a skill's own reference.
    let strays = listing.strays().filter(|stray| stray.reason != StrayReason::Misplaced { proper: None });
    let strays = strays.map(|stray| NotLoaded {
        path: view.show(&stray.path),
        reason: stray.describe(view),
        is_waiting: false,
    });
    omitted.chain(strays).filter(|file| !file.path.to_lowercase().ends_with("/readme.md")).collect()
}
