//! The exception comments and the credentials in a document's text.

pub mod exceptions;
pub mod secrets;

/// Whether a file holds prose. An imported source file is loaded, but it gives no orders and names no paths.
pub fn is_prose(path: &str) -> bool {
    if path.ends_with(".md") {
        return true;
    }
    let extension = ctxgate_context::file_name(path).rsplit_once('.').filter(|(stem, _)| !stem.is_empty());
    let is_rules_file = matches!(
        ctxgate_context::file_name(path),
        ".cursorrules" | ".windsurfrules" | ".clinerules" | "<managed-settings>"
    );
    is_rules_file
        || extension.is_some_and(|(_, extension)| {
            ["md", "mdc", "mdx", "markdown", "txt"].contains(&&*extension.to_lowercase())
        })
}
