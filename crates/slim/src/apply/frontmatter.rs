//! Writes the frontmatter of rules and skills.

use crate::prelude::*;

/// A YAML string. The client ends frontmatter at the first `---`, even inside a line.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.trim().replace('\\', "\\\\").replace('"', "\\\"").replace("---", "--\\x2d"))
}

fn paths_key(paths: &[String]) -> String {
    paths.iter().fold("paths:\n".to_owned(), |yaml, pattern| format!("{yaml}  - {}\n", quoted(pattern)))
}

pub(super) fn of_rule(paths: &[String]) -> String {
    format!("---\n{}---\n\n", paths_key(paths))
}

pub(super) fn of_skill(name: &str, description: &str) -> String {
    format!("---\nname: {}\ndescription: {}\n---\n\n", quoted(name), quoted(description))
}

/// What stands above a document's body once it has these `paths`. Its other keys are kept.
pub(super) fn with_paths(document: &Document, paths: &[String]) -> String {
    let Some(old) = &document.frontmatter else { return of_rule(paths) };
    let (source, mut is_in_paths) = (&document.source, false);
    let kept = source[old.span.clone()].split_inclusive('\n').filter(|line| {
        is_in_paths = line.starts_with("paths:") || is_in_paths && line.starts_with([' ', '\t', '-', ']']);
        !is_in_paths
    });
    let kept: String = kept.collect();
    let line_end = if kept.is_empty() || kept.ends_with('\n') { "" } else { "\n" };
    [&source[..old.span.start], &kept, line_end, &paths_key(paths), &source[old.span.end..old.end]].concat()
}
