//! The file that a missing import most likely means.

use ctxgate_compare::search;
use ctxgate_context::{FileId, document::Import, is_importable, parent};

use super::intent::{bare, is_file};
use crate::prelude::*;

pub(super) fn suggest(side: &Side, id: FileId, import: &Import, namesakes: &[String], finding: &mut Finding) {
    let (Some(importer), root) = (side.inside(side.real(id)), &side.world.view().root) else { return };
    let (dir, target) = (parent(importer), bare(import));
    let written = ctxgate_context::join(dir, target).unwrap_or_default();
    let from_root = ctxgate_context::join("", target).filter(|path| is_file(side, &root.join(path)));
    let tail = target.trim_start_matches("../").trim_start_matches("./");
    let only = |wanted: &dyn Fn(&str) -> bool| {
        let mut matching = namesakes.iter().filter(|path| *path != importer && wanted(path));
        matching.next().filter(|_| matching.next().is_none()).cloned()
    };
    let guesses = [
        (
            only(&|path| path == written),
            "the client takes the punctuation for a part of the name. Put a space before it",
            false,
        ),
        (only(&|path| path.eq_ignore_ascii_case(&written)), "its name has another case", true),
        (
            from_root.filter(|path| path != importer),
            "an import is relative to the importing file, not to the root",
            match target.contains('/') {
                // Where the directory exists beside the importer too, the file may have gone from there.
                true => side.world.snapshot().dir(parent(&written)).is_none(),
                false => ctxgate_context::home(importer).is_empty() || !is_common_name(target),
            },
        ),
        (
            only(&|path| {
                tail.contains('/')
                    && path.strip_suffix(tail).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
            }),
            "it is the only file whose path ends like that",
            false,
        ),
        (only(&|_| true), "it is the only file of that name", false),
    ];
    let Some((path, why, is_certain)) =
        guesses.into_iter().find_map(|(path, why, is_certain)| Some((path?, why, is_certain)))
    else {
        return;
    };
    let import_text = format!("@{}", search::relative(dir, &path).replace(' ', "\\ "));
    finding.help = format!("write `{import_text}` for {path}: {why}");
    let meant = side.world.layout().find(&root.join(&path)).filter(|&meant| side.is_live(meant));
    // A file that merely has the same name is no proof that the intended text loads.
    let is_named = path.to_lowercase().ends_with(&tail.to_lowercase());
    if is_named
        && meant
            .is_some_and(|meant| side.world.launch_context(ctxgate_context::home(importer)).contains(meant))
    {
        finding.help =
            format!("remove the import, since {path} loads without it. To keep it, write `{import_text}`");
        finding.level = Level::Warning;
    }
    if is_certain && is_importable(&path) && target == import.target {
        finding.fix = Some(Fix::replace(importer, import.span.clone(), import_text));
    }
}

/// A name that many directories have a file of, so that the root's need not be the one meant.
fn is_common_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_lowercase();
    matches!(
        &*stem,
        "readme"
            | "index"
            | "claude"
            | "agents"
            | "skill"
            | "package"
            | "changelog"
            | "main"
            | "mod"
            | "config"
    )
}
