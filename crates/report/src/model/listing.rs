//! The entries of the listings of skills and subagents, as `explain` reports them.

use ctxgate_context::listing;

use crate::prelude::*;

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
    pub(super) fn all(world: &World, items: &[listing::Item], with_text: bool) -> Vec<Self> {
        let item = |item: &listing::Item| Self {
            name: Secrets::mask(&item.name),
            path: world.view().show(&item.file.real),
            tokens: item.tokens,
            lost: item.loss.map(|loss| loss.describe()),
            text: with_text.then(|| masked(item)),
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
        let end = starts.take_while(|&end| end >= 4).find(|&end| kept.ends_with(&value[..end]))?;
        Some(kept.len() - end)
    };
    let start = secrets.0.iter().filter_map(|secret| cut_start(&source[secret.span.clone()])).min();
    Secrets::mask(&start.map_or(item.text.clone(), |start| format!("{}…", &item.text[..start])))
}
