//! Whether an `@word` that loads nothing was meant as an import.

use ctxgate_context::document::Import;

use crate::prelude::*;

/// The target without the punctuation that the client drops only after `.md`.
pub(super) fn bare(import: &Import) -> &str {
    let target =
        import.target.split(|c: char| !c.is_ascii() && !c.is_alphanumeric()).next().unwrap_or_default();
    target.trim_end_matches("'s").trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '}', '"', '\''])
}

/// `@types` and `@app/core` name packages as often as directories.
pub(super) fn means_directory(side: &Side, id: FileId, import: &Import, dir: &AbsPath) -> bool {
    let (snapshot, source) = (side.world.snapshot(), &side.world.document(id).source);
    let (before, after) = (&source[..import.span.start], &source[import.span.end..]);
    let ends_line = after.trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| "\r\n".contains(c));
    let starts_line = before.is_empty() || before.ends_with('\n');
    let listing = side.inside(dir).and_then(|dir| snapshot.dir(dir)).map(|dir| snapshot.list(dir));
    let is_pages = listing.is_some_and(|files| {
        files.get("package.json").is_none() && files.files().any(|name| name.ends_with(".md"))
    });
    let target = &import.target;
    // `@docs/<feature>/spec.md` and `@docs/*.md` only start like one, and `@.` ends a sentence.
    if after.starts_with(['<', '*']) && !after.starts_with("** ") || target == "." {
        return false;
    }
    target.starts_with("./")
        || target.starts_with("../")
        || target.ends_with('/') && (is_pages || target.matches('/').count() > 1)
        || is_pages && (ends_line || target.contains('/'))
        || starts_line && ends_line
}

/// Whether a missing target is written as a file that everyone has.
pub(super) fn is_meant(side: &Side, id: FileId, import: &Import) -> bool {
    let target = import.target.as_str();
    let is_template = target.contains(['*', '<', '{', '[', '$', '…'])
        || target.contains("...")
        || target.contains("path/to/");
    let is_path =
        target.to_lowercase().ends_with(".md") || target.starts_with("./") || target.starts_with("../");
    // A file in someone's home is theirs to have or not.
    let is_optional = target.starts_with("~/") && !side.world.is_personal(id);
    let from_root = || {
        side.inside(side.real(id)).is_some()
            && (target.contains(['.', '/']) || target.starts_with(char::is_uppercase))
            && side.world.real_file(&side.absolute(target)).is_some()
    };
    !is_template && !is_optional && (is_path || from_root())
}
