//! Frontmatter that the client does not find, because of where its `---` lines stand.

use ctxgate_context::{Document, document::Frontmatter};
use ctxgate_policy::text::lines;

use super::{
    flaw::Flaw,
    keys::{is_pattern, is_scoping_key, key_span, narrows},
};
use crate::text::verbatim;

fn is_yaml(line: &str) -> bool {
    line.is_empty()
        || line.starts_with([' ', '\t', '-', '#'])
        || line.split_once(':').is_some_and(|(key, _)| !key.contains(' '))
}

/// A file that opens with a `paths:` which the client takes for text, since the `---` around it are wrong.
pub(super) fn unfenced(document: &Document) -> Option<Flaw> {
    let source = &*document.source;
    if source.starts_with("---\r") && source.lines().next()?.contains("\rpaths:") {
        let cause = "its lines end with CR alone, so the client finds no frontmatter";
        return Some(Flaw::new(0..3, cause, "save it with LF or CRLF line ends"));
    }
    let opening = lines(source, 0..source.len())
        .take(60)
        .take_while(|(_, line)| is_yaml(line) && !line.starts_with('#'));
    let (at, line) =
        opening.clone().find(|(at, line)| line.starts_with("paths:") && *at >= document.body_start())?;
    let has_fence = opening.clone().any(|(_, line)| line.starts_with("---"));
    let span = Some(at..at + "paths".len()).filter(|_| has_fence && is_pattern(&line["paths:".len()..]))?;
    if document.frontmatter.as_ref().is_some_and(|own| !source[..own.span.end].ends_with('\n')) {
        let cause = "a `---` inside a line ends its frontmatter early";
        return Some(Flaw::new(span, cause, "remove that `---`, which counts even in quotes"));
    }
    let cause = "its `paths:` does not stand between two lines of `---`";
    Some(Flaw::new(span, cause, "start the file with `---`, and end the frontmatter with another"))
}

/// Frontmatter that something stands before.
pub(super) fn misplaced(document: &Document) -> Option<Flaw> {
    let source = &*document.source;
    let mut rest = lines(source, document.body_start()..source.len()).take(60);
    let (start, opener) = rest.find(|(_, line)| line.trim() == "---")?;
    // What is indented, or stands in code or in a comment, shows how frontmatter looks.
    let (body, is_first) = (document.body_start(), source[..start].trim().is_empty());
    let is_verbatim = || {
        verbatim(&source[body..]).iter().any(|part| {
            part.contains(&(start - body)) && !source[body + part.start..start].trim_end().ends_with("-->")
        })
    };
    if !is_first && (opener.starts_with([' ', '\t']) || is_verbatim()) {
        return None;
    }
    // After more than a title it may be an example, and a colon says that it is one.
    let visible = document.visible();
    let above: Vec<&str> = visible[..start].lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if above.last().is_some_and(|line| line.trim_end_matches('*').ends_with([':', '：'])) {
        return None;
    }
    let is_title = |line: &&str| {
        line.starts_with('#')
            || line.split_whitespace().count() <= 3 && line.ends_with(|c: char| c.is_ascii_alphanumeric())
    };
    let is_certain = above.len() <= 1 && above.iter().all(is_title);
    let start = start + opener.len() - opener.trim_start().len();
    let (close, closer) =
        rest.take_while(|(_, line)| is_yaml(line)).find(|(_, line)| line.trim() == "---")?;
    let key = key_span(source, start..close, is_scoping_key)?;
    let inner = Frontmatter::parse(&source[start..])?;
    let is_scoped = inner.keys.is_err()
        || inner.get(&source[key]).is_some_and(|value| {
            narrows(&value.strings()) && value.strings().iter().all(|text| is_pattern(text))
        });
    let after = close + closer.len();
    let end = source[after..].find('\n').map_or(source.len(), |at| after + at + 1);
    let block = [&source[start..end], if source[..end].ends_with('\n') { "" } else { "\n" }].concat();
    let edits = match &source[..start] {
        _ if document.frontmatter.is_some() || !is_certain => Vec::new(),
        above if above.trim().is_empty() => vec![(0..start, String::new())],
        _ => vec![(0..0, block), (start..end, String::new())],
    };
    let cause = "its frontmatter does not start the file";
    let flaw = Flaw::new(start..start + 3, cause, "move the `---` block to the very first line");
    (is_scoped && start > 0).then_some(Flaw { edits, is_certain, ..flaw })
}
