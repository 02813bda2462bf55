//! The repair of a path whose file has been renamed.

use ctxgate_compare::search::relative;

use super::resolve::Named;
use crate::{prelude::*, text::mentions::Markup};

/// Writes `new`, a path from the root, as the text wrote the old one from `base`. A drawn tree is left to its author.
pub(super) fn respelling(side: &Side, named: &Named, base: &str, new: &str) -> Option<Fix> {
    let (mention, file) = (named.mention, side.inside(named.text.real)?);
    let from_base = relative(base, new);
    let has_dots = |path: &str| path.starts_with("./") || path.starts_with("../");
    let spelled = match mention.markup {
        Markup::Tree { .. } => return None,
        markup if markup != Markup::Link && from_base.starts_with("../") && !has_dots(&mention.path) => new,
        _ => &from_base,
    };
    let dot = if mention.path.starts_with("./") && !has_dots(spelled) { "./" } else { "" };
    let encoded =
        |path: &str| if mention.markup == Markup::Link { path.replace(' ', "%20") } else { path.into() };
    let (old, new) = (encoded(&mention.path), encoded(&format!("{dot}{spelled}")));
    // A link's label often repeats its target.
    let text = &named.text.document.source[mention.span.clone()];
    let is_whole = |at: &usize| !text[..*at].ends_with(|c: char| c.is_alphanumeric() || "._-".contains(c));
    let places =
        text.match_indices(&old).map(|(at, _)| at).filter(is_whole).map(|at| mention.span.start + at);
    let edits: Vec<_> = places.map(|at| (at..at + old.len(), new.clone())).collect();
    (!edits.is_empty() && !new.contains(' ')).then(|| Fix::edit(file, edits))
}
