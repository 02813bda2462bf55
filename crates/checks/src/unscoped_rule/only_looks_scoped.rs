//! Frontmatter that the client reads as it was written, and that narrows nothing all the same.

use ctxgate_context::{Document, document::Yaml};

use super::{
    flaw::Flaw,
    keys::{is_scoping_key, key_span, narrows},
};

pub(super) fn find(document: &Document) -> Option<Flaw> {
    let frontmatter = document.frontmatter.as_ref()?;
    let scoping = || frontmatter.keys.iter().flatten().filter(|(key, _)| is_scoping_key(key));
    let always = frontmatter.get("alwaysApply");
    let (key, cause, help) = match (frontmatter.get("paths").map(Yaml::strings), always) {
        (_, Some(Yaml::Bool(true))) => return None,
        (Some(patterns), _) if narrows(&patterns) => return None,
        (Some(patterns), _) if patterns.iter().all(|pattern| pattern.trim().is_empty()) => (
            "paths",
            "its `paths` is empty",
            "list the files that it is for, or remove `paths` if it is for every session",
        ),
        // That is the client's own way to say "always".
        (Some(patterns), _) if patterns.iter().all(|pattern| pattern.trim() == "**") => return None,
        (Some(_), _) => (
            "paths",
            "its `paths` match every file",
            "narrow them to the files that it is for, or remove `paths` if it is for every session",
        ),
        (None, Some(Yaml::Bool(false)))
            if scoping().all(|(_, value)| value.strings().iter().all(|text| text.trim().is_empty())) =>
        {
            (
                "alwaysApply",
                "the client ignores `alwaysApply: false`",
                "give it `paths:`, or make it a skill, which loads only when its description fits the task",
            )
        }
        _ => return None,
    };
    let span = key_span(&document.source, frontmatter.span.clone(), |own| own == key)?;
    Some(Flaw { is_certain: false, ..Flaw::new(span, cause, help) })
}
