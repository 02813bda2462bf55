//! What the checks of skills, commands and subagents have in common.

use ctxgate_context::listing::{ListedFile, Listing};

use crate::prelude::*;

/// The directories in and under which a launch can list something else.
pub(crate) struct Affected(FxHashSet<String>);

impl Affected {
    pub fn everywhere() -> Self {
        Self([String::new()].into_iter().collect())
    }

    /// `None` if there are none, as after an edit of a body. It reads only the files that changed.
    pub fn by(change: &Change) -> Option<Self> {
        let (older, newer) = (change.older.world, change.newer.world);
        let settings = |world: &World| {
            let files = world.layout().settings_files().into_iter();
            files.map(|file| (file.path.clone(), file.document.source.clone())).collect::<Vec<_>>()
        };
        if !change.keeps_layout()
            && newer.folders().files().next().is_some()
            && settings(older) != settings(newer)
        {
            return Some(Self::everywhere());
        }
        let holders = newer.folders().holders_unlike(older.folders());
        let dirs: FxHashSet<String> =
            holders.filter_map(|holder| change.newer.inside(holder)).map(String::from).collect();
        (!dirs.is_empty()).then_some(Self(dirs))
    }

    pub fn has(&self, dir: &str) -> bool {
        upwards(dir).any(|dir| self.0.contains(dir))
    }

    /// The launches here that stand for all the others, less those that the policy ignores.
    pub fn launches(&self, side: &Side) -> Vec<String> {
        if self.has("") {
            side.world.folders().read_all();
        }
        let mut dirs = side.world.listing_launches();
        dirs.retain(|dir| self.has(dir) && !side.ignores_directory(dir));
        dirs
    }

    /// The same and the launches above them.
    pub fn launches_with_parents(&self, side: &Side) -> Vec<String> {
        let above: FxHashSet<&str> = self.0.iter().flat_map(|dir| ancestors(dir)).collect();
        let mut dirs = side.world.listing_launches();
        dirs.retain(|dir| above.contains(&**dir) && !self.has(dir));
        dirs.extend(self.launches(side));
        dirs
    }
}

/// The skills, commands and subagents of `side` that the `other` world lacks or has with another text, less
/// those that are instruction files as well.
pub(crate) fn rewritten<'a>(change: &Change, side: &Side<'a>, other: &World) -> Vec<&'a Arc<ListedFile>> {
    if change.keeps_layout() && !change.newer.world.listed_files_differ(change.delta) {
        return Vec::new();
    }
    let changed: FxHashSet<&str> = change.delta.iter().map(|changed| &*changed.path).collect();
    let is_rewritten = |file: &&Arc<ListedFile>| {
        side.inside(&file.real).is_some_and(|path| changed.contains(path))
            // Where it is offered decides whether `ignore` hides it.
            || side.inside(&file.real).is_some_and(|path| side.policy.ignore.contains(path, false))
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

/// The directory that offers a file. Of several that link to it, one that the policy does not ignore.
pub(crate) fn home(side: &Side, file: &ListedFile) -> String {
    let same = side.world.folders().files().filter(|other| other.real == file.real);
    let homes = same.map(|other| side.inside(&other.path).map(claude::home).unwrap_or_default());
    homes.min_by_key(|home| side.ignores_directory(home)).unwrap_or_default().to_owned()
}

/// What a launch in `dir` lists.
pub(crate) fn listing<'a>(side: &Side<'a>, dir: &str) -> Listing<'a> {
    Listing::start(side.world, side.absolute(dir), &[])
}

/// `at the root` or `in apps/web`.
pub(crate) fn place(dir: &str) -> String {
    if dir.is_empty() { "at the root".into() } else { format!("in {dir}") }
}

/// At a key of the file's frontmatter, if it has that key.
pub(crate) fn spot_of_key(side: &Side, file: &ListedFile, key: &str) -> Spot {
    let spot = Spot::file(side.show(&file.real), file.document());
    let yaml_end = file.document().frontmatter.as_ref().map_or(0, |frontmatter| frontmatter.span.end);
    match file.document().source[..yaml_end].find(&format!("\n{key}:")) {
        Some(at) => spot.at(at + 1..at + 1 + key.len()),
        None => spot,
    }
}

/// Gives each finding the number of directories at and under its `home`. That walks them, so it is done
/// only for what is reported.
pub(crate) fn with_reach(side: &Side, mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut known = FxHashMap::<String, usize>::default();
    for finding in &mut findings {
        let count = |home: &String| side.directories_under(&side.absolute(home));
        finding.directories = *known.entry(finding.home.clone()).or_insert_with_key(count);
    }
    findings
}
