//! What `explain` says does not load, and why.

use ctxgate_context::{
    Explain, History, Reason, Skip, Step, Why,
    listing::{Listing, Omission, StrayReason},
    pattern::Name,
};
use ctxgate_engine::explain::{Request, import_place};

use super::listing::Item;
use crate::prelude::*;

#[derive(Serialize)]
pub struct NotLoaded {
    pub path: String,
    pub reason: String,
    /// Whether it merely waits for a read, as against being kept from loading.
    #[serde(skip)]
    pub is_waiting: bool,
}

/// The instruction files that some step passed over, and that no step loaded under any name.
pub(super) fn not_loaded_in(world: &World, request: &Request, steps: &[Step]) -> Vec<NotLoaded> {
    let loads = steps.iter().flat_map(|step| &step.loads);
    let loaded: HashSet<_> = loads.clone().map(|load| load.file).collect();
    let mut known: HashSet<AbsPath> =
        loads.flat_map(|load| [load.path.clone(), world.layout().file(load.file).real.clone()]).collect();
    let is_missed =
        |skip: &&Skip| !is_prose(world, skip) && skip.file.is_none_or(|file| !loaded.contains(&file));
    // A later step knows better why a file is still not there.
    let mut skips: Vec<&Skip> = steps.iter().rev().flat_map(|step| &step.skips).filter(is_missed).collect();
    skips.sort_by_key(|skip| {
        (matches!(skip.reason, Reason::AlreadyVisited), matches!(skip.reason, Reason::Unmatched))
    });
    skips.retain(|skip| known.insert(skip.path.clone()));
    let mut files: Vec<NotLoaded> = skips.into_iter().map(|skip| not_loaded(world, skip, request)).collect();
    if request.reads.is_empty() {
        let below = below(world, request).into_iter().filter(|(path, _)| known.insert(path.clone()));
        files.extend(below.map(|(_, file)| file));
    }
    files
}

/// Whether this is only an `@` in a sentence, such as a package's name.
pub(crate) fn is_prose(world: &World, skip: &Skip) -> bool {
    let Why::Import(by, index) = skip.why else { return false };
    let import = &world.document(by).imports[index as usize];
    let is_path = import.target.to_lowercase().ends_with(".md") || import.target.starts_with(['.', '~', '/']);
    matches!(skip.reason, Reason::Missing | Reason::Directory) && !(is_path && import.in_prose)
}

/// What to add to the reason for a skip, if it is of an import.
pub(crate) fn importer(world: &World, skip: &Skip) -> String {
    let Why::Import(by, index) = skip.why else { return String::new() };
    format!("; imported by {}", import_place(world, by, index as usize))
}

fn not_loaded(world: &World, skip: &Skip, request: &Request) -> NotLoaded {
    let mut reason = skip.reason.describe(world.view());
    match (&skip.reason, skip.file.map(|id| world.document(id))) {
        (Reason::Unmatched, Some(document)) => {
            let patterns: Vec<&str> =
                document.paths().iter().take(3).map(|pattern| &*pattern.written).collect();
            let (patterns, more) =
                (patterns.join("`, `"), if document.paths().len() > 3 { " and more" } else { "" });
            let state =
                if request.reads.is_empty() { "waits for a read that matches" } else { "no read matches" };
            reason = format!("{state} its paths: `{patterns}`{more}");
        }
        (Reason::NeedsApproval, Some(document)) => reason += &format!(" (it has {:#})", document.tokens()),
        _ => {}
    }
    reason += &importer(world, skip);
    let path = Secrets::mask(&world.view().show(&skip.path));
    NotLoaded { path, reason: Secrets::mask(&reason), is_waiting: matches!(skip.reason, Reason::Unmatched) }
}

/// The files of the nearest directories under the launch directory that have any.
fn below(world: &World, request: &Request) -> Vec<(AbsPath, NotLoaded)> {
    let (mut found, mut nearest) = (Vec::new(), Vec::<&AbsPath>::new());
    let session = world.explain(request.launch.clone(), Explain::Briefly);
    let is_below = |dir: &AbsPath| *dir != request.launch && request.launch.contains(dir);
    for (dir, place) in world.layout().places().into_iter().filter(|(dir, _)| is_below(dir)) {
        if nearest.iter().rev().take(8).any(|above| above.contains(dir)) {
            continue;
        }
        nearest.push(dir);
        let read = session.read(&dir.join(Name::IMAGINARY), &mut History::default());
        for file in place.claude.iter().chain(&place.local).chain(&place.agents) {
            let waiting = || {
                let reason =
                    format!("below the launch directory: waits for a read in {}", world.view().show(dir));
                NotLoaded { path: world.view().show(&file.path), reason, is_waiting: true }
            };
            let loads = read.loads.iter().any(|load| Some(load.file) == file.file());
            let skip = read.skips.iter().find(|skip| skip.path == file.path && !loads);
            let why = skip.map_or_else(waiting, |skip| not_loaded(world, skip, request));
            found.push((file.path.clone(), why));
        }
    }
    found
}

/// The files in the launch's folders that have no entry after `listed` have been, each with the reason.
pub(super) fn not_listed(world: &World, listing: &Listing, listed: &[&Item]) -> Vec<NotLoaded> {
    let view = world.view();
    let listed: HashSet<&str> = listed.iter().map(|item| &*item.path).collect();
    let omitted = listing.omitted.iter().filter(|(file, omission)| {
        !matches!(omission, Omission::UserOnly) && !listed.contains(&*view.show(&file.real))
    });
    let omitted = omitted.map(|(file, omission)| NotLoaded {
        path: view.show(&file.path),
        reason: Secrets::mask(&omission.describe(file, view)),
        is_waiting: matches!(omission, Omission::Scoped),
    });
    // A file that is merely not named `SKILL.md` is usually a skill's own reference.
    let strays = listing.strays().filter(|stray| stray.reason != StrayReason::Misplaced { proper: None });
    let strays = strays.map(|stray| NotLoaded {
        path: view.show(&stray.path),
        reason: stray.describe(view),
        is_waiting: false,
    });
    omitted.chain(strays).filter(|file| !file.path.to_lowercase().ends_with("/readme.md")).collect()
}
