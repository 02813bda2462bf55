//! The file that a missing import most likely means.

use ctxgate_context::{document::Import, is_importable};

use super::intent::bare;
use crate::prelude::*;

pub(super) fn suggest(side: &Side, id: FileId, import: &Import, namesakes: &[String], finding: &mut Finding) {
    let Some(importer) = side.inside(side.real(id)) else { return };
    let (dir, target) = (parent(importer), bare(import));
    let written = join(dir, target).unwrap_or_default();
    let from_root = join("", target).filter(|path| side.world.real_file(&side.absolute(path)).is_some());
    let tail = target.trim_start_matches("../").trim_start_matches("./");
    let only = |wanted: &dyn Fn(&str) -> bool| {
        let mut matching = namesakes.iter().filter(|path| *path != importer && wanted(path));
        matching.next().filter(|_| matching.next().is_none()).cloned()
    };
    let ends_alike = |path: &str| {
        tail.contains('/')
            && path.strip_suffix(tail).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    let (path, why, is_certain) = if let Some(path) = only(&|path| path == written) {
        (path, "the client takes the punctuation for a part of the name. Put a space before it", false)
    } else if let Some(path) = only(&|path| path.eq_ignore_ascii_case(&written)) {
        (path, "its name has another case", true)
    } else if let Some(path) = from_root.filter(|path| path != importer) {
        let is_certain = match target.contains('/') {
            // Where the directory exists beside the importer too, the file may have gone from there.
            true => side.world.snapshot().dir(parent(&written)).is_none(),
            false => claude::home(importer).is_empty() || !is_common_name(target),
        };
        (path, "an import is relative to the importing file, not to the root", is_certain)
    } else if let Some(path) = only(&ends_alike) {
        (path, "it is the only file whose path ends like that", false)
    } else if let Some(path) = only(&|_| true) {
        (path, "it is the only file of that name", false)
    } else {
        return;
    };
    let import_text = format!("@{}", search::relative(dir, &path).replace(' ', "\\ "));
    finding.help = format!("write `{import_text}` for {path}: {why}");
    let meant = side.world.file_at(&path).filter(|&meant| side.is_live(meant));
    // A file that merely has the same name is no proof that the intended text loads.
    let is_named = path.to_lowercase().ends_with(&tail.to_lowercase());
    if is_named
        && meant.is_some_and(|meant| side.world.launch_context(claude::home(importer)).contains(meant))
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
    ["readme", "index", "claude", "agents", "skill", "package", "changelog", "main", "mod", "config"]
        .contains(&&*stem)
}
