//! The exception comments and the credentials in a document's text, and its lines.

pub mod exceptions;
pub mod secrets;

use std::ops::Range;

use ctxgate_context::{extension, file_name};

/// Whether a file holds prose. An imported source file is loaded, but it gives no orders and names no paths.
pub fn is_prose(path: &str) -> bool {
    if path.ends_with(".md") {
        return true;
    }
    matches!(file_name(path), ".cursorrules" | ".windsurfrules" | ".clinerules" | "<managed-settings>")
        || extension(path).is_some_and(is_prose_extension)
}

pub fn is_prose_extension(extension: &str) -> bool {
    ["md", "mdc", "mdx", "markdown", "txt"].contains(&&*extension.to_lowercase())
}

/// Each line of `span` with its offset, without its line end.
pub fn lines(source: &str, span: Range<usize>) -> impl Iterator<Item = (usize, &str)> + Clone {
    ctxgate_context::document::lines(&source[span.clone()])
        .scan(span.start, |at, line| Some((std::mem::replace(at, *at + line.len()), line.trim_end())))
}

/// The line end that a text uses, and that an edit of it should use too.
pub fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

pub fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}
