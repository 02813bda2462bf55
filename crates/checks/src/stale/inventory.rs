//! What a text alone shows about whether its paths are meant to exist.

use super::{resolve::missing, texts::Text};
use crate::{
    prelude::*,
    text::mentions::{self, PathMention},
};

/// Whether a text lists this repository's files: of the entries that open with a path, most name one that is there.
/// A skill's lists are often about what it makes, or about any repository.
pub(super) fn is_inventory(side: &Side, text: Text) -> bool {
    const MIN_PRESENT: usize = 5;
    if text.id.is_none() {
        return false;
    }
    let is_entry = |mention: &PathMention| mention.opens_entry && mention.path.contains('/');
    let mentions = mentions::of(text.document);
    let entries = mentions.paths.iter().filter(|mention| is_entry(mention)).count();
    let missing = missing(side, &[(text, mentions)], |_, mention| is_entry(mention), |_| true).0.len();
    entries - missing >= MIN_PRESENT.max(missing + 1)
}

/// As in `v_YYMMDD.sql` or `XXX.md`.
pub(super) fn has_placeholder(name: &str) -> bool {
    ["YY", "XX", "NN", "xxx"].iter().any(|letters| name.contains(letters))
}

/// Whether a link is a sample of the syntax, with a label or a target that stands for any.
pub(super) fn shows_how_to_link(text: &Text, mention: &PathMention) -> bool {
    let link = text.document.source[mention.span.clone()].trim_start_matches('!').to_lowercase();
    mention.path.contains("path/to/")
        || has_placeholder(&mention.path)
        || ["[text]", "[title]", "[link", "[alt", "[label]", "[description]"]
            .iter()
            .any(|label| link.starts_with(label))
}
