//! Rewrites the imports in copied text: rebased where the text moves, or turned into links.

use super::{
    draft::{Drafts, pointer},
    place::Placed,
};
use crate::{
    links::{rebased, relative, url},
    prelude::*,
};

/// What takes the place of each import in the range `copied` of the file `from`, where that stands in the file `to`.
pub(super) fn edits(
    drafts: &Drafts,
    from: &str,
    copied: &Range<usize>,
    to: &str,
) -> Vec<(Range<usize>, String)> {
    let Drafts { world, placed, .. } = drafts;
    let Some(file) = world.file_at(from) else { return Vec::new() };
    let document = world.document(file);
    let mut edits = Vec::new();
    for (index, import) in document.imports.iter().enumerate() {
        let imported = world.layout().file(file).imports[index].file();
        if parent(from) == parent(to) && !drafts.unimported.contains(&(file, index)) {
            continue;
        }
        for span in occurrences(&document.source, &import.span, copied) {
            let written = &document.source[span.start + 1..span.end];
            let new = match imported {
                Some(imported) if drafts.unimported.contains(&(file, index)) => {
                    let whole = placed.iter().find(|one| one.file == imported && one.heading.is_none());
                    unimport(&document.source, &span, whole, &world.show(imported), to)
                }
                // Most of what starts with `@` and leads nowhere is a person's or a package's name.
                None if !written.ends_with(".md") => continue,
                _ if written.starts_with(['/', '~']) => continue,
                _ => {
                    let [from, to] = [from, to].map(|path| parent(path).replace(' ', "\\ "));
                    let path = rebased(written, &from, &to);
                    let is_plain = path.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '.');
                    format!("@{}{path}", if is_plain { "" } else { "./" })
                }
            };
            edits.push((span, new));
        }
    }
    edits
}

/// A document lists each import once. These are all the places `within` a range where it stands as it does at
/// `first`.
fn occurrences(source: &str, first: &Range<usize>, within: &Range<usize>) -> Vec<Range<usize>> {
    let written = &source[first.clone()];
    let is_import_at = |at: usize| {
        // With the others spoilt, the loader's own parser tells whether this one counts.
        let spoil = |text: &str| text.replace(written, &written.replacen('@', "_", 1));
        let alone = spoil(&source[..at]) + written + &spoil(&source[at + written.len()..]);
        Document::parse(alone.into()).imports.iter().any(|import| import.span == (at..at + written.len()))
    };
    let starts = source.match_indices(written).map(|(at, _)| at).take(20).filter(|at| within.contains(at));
    starts.filter(|&at| at == first.start || is_import_at(at)).map(|at| at..at + written.len()).collect()
}

/// The link that takes the place of an import of `path` in the file `to`. `whole` is the move of that file.
fn unimport(source: &str, span: &Range<usize>, whole: Option<&Placed>, path: &str, to: &str) -> String {
    let before = source[..span.start].rsplit('\n').next().unwrap_or_default();
    let after = source[span.end..].split('\n').next().unwrap_or_default();
    let is_alone = before.trim_matches([' ', '-', '*']).is_empty() && after.trim().is_empty();
    let Some(one) = whole else {
        return format!("[{}]({})", &source[span.start + 1..span.end], url(&relative(parent(to), path)));
    };
    if is_alone && is_prose(path) {
        return pointer(one, to);
    }
    let description = one.asked.description.as_deref().filter(|_| one.asked.to == Destination::Pointer);
    let title = description.map(|text| format!(" \"{}\"", text.trim().replace(['"', '(', ')'], "'")));
    let text = if one.holder() == one.source { &source[span.start + 1..span.end] } else { &one.target };
    format!("[{text}]({}{})", url(&relative(parent(to), one.holder())), title.unwrap_or_default())
}
