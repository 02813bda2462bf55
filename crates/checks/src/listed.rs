//! What the checks of skills, commands and subagents have in common.

use std::{ops::Range, sync::Arc};

use ctxgate_context::{Document, World, listing::ListedFile};

use crate::prelude::*;

/// Whether some launch can list something else after the change. It reads no skill, command or subagent.
pub(crate) fn listings_differ(change: &Change) -> bool {
    let (older, newer) = (change.older.world, change.newer.world);
    let settings = |world: &World| {
        let files = world.layout().settings_files().into_iter();
        files.map(|file| (file.path.clone(), file.source.clone())).collect::<Vec<_>>()
    };
    newer.listed_files_differ(change.delta)
        || !change.keeps_layout()
            && newer.folders().files().next().is_some()
            && settings(older) != settings(newer)
}

/// The skills, commands and subagents of `side` that the `other` world lacks or has with another text, less
/// those that are instruction files as well.
pub(crate) fn rewritten<'a>(change: &Change, side: &Side<'a>, other: &World) -> Vec<&'a Arc<ListedFile>> {
    if change.keeps_layout() && !change.newer.world.listed_files_differ(change.delta) {
        return Vec::new();
    }
    let changed: rustc_hash::FxHashSet<&str> = change.delta.iter().map(|changed| &*changed.path).collect();
    let is_rewritten = |file: &&Arc<ListedFile>| {
        side.inside(&file.real).is_some_and(|path| changed.contains(path))
            || other.folders().file(&file.real).is_none()
            || other.layout().find(&file.real).is_some()
    };
    only_listed(side).filter(is_rewritten).collect()
}

/// The skills, commands and subagents that are not instruction files as well.
pub(crate) fn only_listed<'a>(side: &Side<'a>) -> impl Iterator<Item = &'a Arc<ListedFile>> + use<'a> {
    let world = side.world;
    world.folders().distinct_files().filter(|file| world.layout().find(&file.real).is_none())
}

/// The directories in which a launch stands for all that list the same, less those that the policy ignores.
pub(crate) fn launches(side: &Side) -> Vec<String> {
    let mut dirs = side.world.listing_launches();
    dirs.retain(|dir| dir.is_empty() || !side.policy.ignore.contains(dir, true));
    dirs
}

/// `at the root` or `in apps/web`.
pub(crate) fn place(dir: &str) -> String {
    if dir.is_empty() { "at the root".into() } else { format!("in {dir}") }
}

/// At a key of the file's frontmatter, if it has that key.
pub(crate) fn spot_of_key(side: &Side, file: &ListedFile, key: &str) -> Spot {
    let spot = Spot::file(side.show(&file.real), file.document());
    key_span(file.document(), key).map_or(spot.clone(), |span| spot.at(span))
}

fn key_span(document: &Arc<Document>, key: &str) -> Option<Range<usize>> {
    let yaml = &document.source[..document.frontmatter.as_ref()?.span.end];
    yaml.find(&format!("\n{key}:")).map(|at| at + 1..at + 1 + key.len())
}

/// Gives each finding the number of directories at and under its `home`. That walks them, so it is done
/// only for what is reported.
pub(crate) fn with_reach(side: &Side, mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut known = rustc_hash::FxHashMap::<String, usize>::default();
    for finding in &mut findings {
        let count = |home: &String| side.directories_under(&side.world.view().root.join(home));
        finding.directories = *known.entry(finding.home.clone()).or_insert_with_key(count);
    }
    findings
}
