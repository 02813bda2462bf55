//! The report of `explain`.

use std::collections::HashSet;

use ctxgate_context::{
    AbsPath, Explain, History, Load, Options, Reason, Scope, Skip, Step, Tokens, Why, World,
    document::Section, listing::Listing,
};
use ctxgate_engine::explain::{Inquiry, Personal, Request, Whereabouts};
use ctxgate_policy::{Limits, Masked, Secrets};
use serde::Serialize;

use super::{Bytes, Item, listing::not_listed};

/// How much to show.
#[derive(Clone, Copy, Default)]
pub struct Detail {
    pub text: bool,
    pub sections: bool,
    pub all: bool,
    /// Whether the reads are those of a change, of which most load nothing.
    pub is_task: bool,
}

#[derive(Default, Serialize)]
pub struct Explanation {
    pub root: String,
    pub launch: String,
    /// Of instruction files, after the launch and all reads.
    pub tokens: Tokens,
    /// Of `skills` and `agents`, which are listed at launch.
    pub listing_tokens: Tokens,
    pub at_launch: Vec<Entry>,
    pub skills: Vec<Item>,
    pub agents: Vec<Item>,
    pub on_read: Vec<Read>,
    pub not_loaded: Vec<NotLoaded>,
    /// Where the file that was named loads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Whereabouts>,
    /// For Codex, whose limit takes the place of the budgets.
    #[serde(flatten)]
    pub size: Option<Bytes>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub personal: Option<Personal>,
    /// The budgets of the launch directory and of the last read's.
    #[serde(skip)]
    pub limits: [Limits; 2],
    #[serde(skip)]
    pub detail: Detail,
}

#[derive(Serialize)]
pub struct Entry {
    pub path: String,
    /// The link through which it loads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    pub scope: Scope,
    pub reason: String,
    pub imported_by: Option<String>,
    pub tokens: Tokens,
    /// The bytes that Codex takes of a file that it cuts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sections: Option<Vec<Section>>,
    /// How many imports away it is.
    #[serde(skip)]
    pub depth: usize,
}

#[derive(Serialize)]
pub struct Read {
    pub file: String,
    pub loads: Vec<Entry>,
    pub skills: Vec<Item>,
    /// Why the read loads nothing at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
}

#[derive(Serialize)]
pub struct NotLoaded {
    pub path: String,
    pub reason: String,
    /// Whether it merely waits for a read, as against being kept from loading.
    #[serde(skip)]
    pub is_waiting: bool,
}

impl Explanation {
    pub fn new(inquiry: &Inquiry, detail: Detail) -> Self {
        let Inquiry { workspace, world, policy, request } = inquiry;
        let view = world.view();
        let mut listing = Listing::start(world, request.launch.clone(), &request.add_dirs);
        let [skills, agents] =
            [&listing.skills, &listing.agents].map(|items| Item::all(world, items, detail));
        let steps = request.replay(world, Options { explain: Explain::Everything, ..Options::default() });
        let entries = |step: &Step, read: Option<&AbsPath>| {
            step.loads.iter().map(|load| entry(inquiry, detail, step, load, read)).collect()
        };
        let on_read = request.reads.iter().zip(&steps[1..]).map(|(file, step)| Read {
            file: view.show(file),
            loads: entries(step, Some(file)),
            skills: Item::all(world, &listing.read(file), detail),
            refused: step.refusal.as_ref().map(|reason| reason.describe(view)),
        });
        let on_read: Vec<Read> = on_read.collect();
        let mut not_loaded = not_loaded_in(world, request, &steps);
        let listed: Vec<&Item> =
            skills.iter().chain(&agents).chain(on_read.iter().flat_map(|read| &read.skills)).collect();
        not_loaded.extend(not_listed(world, &listing, &listed));
        let read_dir = request.reads.last().map_or(request.launch.clone(), AbsPath::parent);
        let limits = [&request.launch, &read_dir]
            .map(|dir| policy.limits_at(view.root.relative(dir).unwrap_or_default(), true));
        Self {
            root: workspace.root(),
            launch: view.show(&request.launch),
            tokens: steps
                .iter()
                .flat_map(|step| &step.loads)
                .map(|load| world.document(load.file).tokens())
                .sum(),
            at_launch: entries(&steps[0], None),
            listing_tokens: listing.tokens(),
            skills,
            agents,
            on_read,
            not_loaded,
            file: request.subject.as_ref().and_then(|path| Whereabouts::of(world, path)),
            limits,
            detail,
            ..Self::default()
        }
    }
}

/// The instruction files that some step passed over, and that no step loaded under any name.
fn not_loaded_in(world: &World, request: &Request, steps: &[Step]) -> Vec<NotLoaded> {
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

/// Why a file loads. `read` is the file whose read loads it, unless the launch does.
pub(crate) fn reason(world: &World, load: &Load, launch: &AbsPath, read: Option<&str>) -> String {
    let home = || world.view().root.relative(&load.path).map(ctxgate_context::home);
    let place = match home() {
        _ if read.is_some() => "on the way to the file",
        Some(dir) if world.view().root.join(dir) == *launch => "in the launch directory",
        _ if load.path.parent() == *launch => "in the launch directory",
        _ => "above the launch directory",
    };
    match (load.why, load.scope) {
        (Why::Import(by, index), _) => {
            let document = world.document(by);
            let early = if document.paths().is_empty()
                || !world.document(load.file).paths().is_empty()
                || world.layout().rule_files().all(|rule| rule != by)
            {
                ""
            } else {
                ", a scoped rule whose imports load without a match"
            };
            format!(
                "imported by {}:{}{early}",
                world.show(by),
                document.line_of(document.imports[index as usize].span.start)
            )
        }
        (Why::MatchedRule, _) => {
            let patterns = world.document(load.file).paths();
            let starts =
                read.into_iter().flat_map(|file| file.match_indices('/').map(move |(at, _)| &file[at + 1..]));
            let names: Vec<_> = starts.map(ctxgate_context::pattern::names).collect();
            let matching = patterns
                .iter()
                .find(|pattern| !pattern.is_negation() && names.iter().any(|names| pattern.takes(names)));
            matching.map_or("a rule whose `paths` match".into(), |pattern| {
                format!(
                    "a rule for `{}`",
                    Masked::new(&[], world.document(load.file)).quotation(&pattern.written)
                )
            })
        }
        (Why::Rule, _) => "a rule without `paths`".into(),
        (Why::Added, _) => "in an added directory".into(),
        (_, Scope::Managed) => "managed policy".into(),
        (_, Scope::User) => "your own, for every project".into(),
        (_, Scope::Memory) => "the index of auto memory".into(),
        (Why::Agents | Why::Named, _) => place.into(),
    }
}

fn entry(inquiry: &Inquiry, detail: Detail, step: &Step, load: &Load, read: Option<&AbsPath>) -> Entry {
    let Inquiry { world, request, .. } = inquiry;
    let (document, path) = (world.document(load.file), world.show(load.file));
    let masked = || Masked::new(&[&load.path, &path], document);
    Entry {
        via: Some(world.view().show(&load.path)).filter(|via| *via != path),
        scope: load.scope,
        reason: reason(world, load, &request.launch, read.map(|file| &**file)),
        imported_by: if let Why::Import(by, _) = load.why { Some(world.show(by)) } else { None },
        tokens: document.tokens(),
        kept: None,
        text: detail.text.then(|| masked().text()),
        sections: detail.sections.then(|| masked().sections()),
        depth: load.chain(step.loads.iter()).len(),
        path,
    }
}

/// Whether this is only an `@` in a sentence, such as a package's name.
pub(crate) fn is_prose(world: &World, skip: &Skip) -> bool {
    let Why::Import(by, index) = skip.why else { return false };
    let import = &world.document(by).imports[index as usize];
    let is_path = import.target.to_lowercase().ends_with(".md") || import.target.starts_with(['.', '~', '/']);
    matches!(skip.reason, Reason::Missing | Reason::Directory) && !(is_path && import.in_prose)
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
    if let Why::Import(by, index) = skip.why {
        let document = world.document(by);
        reason += &format!(
            "; imported by {}:{}",
            world.show(by),
            document.line_of(document.imports[index as usize].span.start)
        );
    }
    let path = Secrets::mask(&world.view().show(&skip.path));
    NotLoaded { path, reason: Secrets::mask(&reason), is_waiting: matches!(skip.reason, Reason::Unmatched) }
}

/// The files of the nearest directories under the launch directory that have any.
fn below(world: &World, request: &Request) -> Vec<(AbsPath, NotLoaded)> {
    let (mut found, mut nearest) = (Vec::new(), Vec::<&AbsPath>::new());
    let session = world.explain(request.launch.clone(), Explain::Briefly);
    for (dir, place) in world
        .layout()
        .places()
        .into_iter()
        .filter(|(dir, _)| **dir != request.launch && request.launch.contains(dir))
    {
        if nearest.iter().rev().take(8).any(|above| above.contains(dir)) {
            continue;
        }
        nearest.push(dir);
        let read =
            session.read(&dir.join(ctxgate_context::pattern::Name::IMAGINARY), &mut History::default());
        for file in place.claude.iter().chain(&place.local).chain(&place.agents) {
            let waiting = || {
                let reason =
                    format!("below the launch directory: waits for a read in {}", world.view().show(dir));
                NotLoaded { path: world.view().show(&file.path), reason, is_waiting: true }
            };
            let skip = read.skips.iter().find(|skip| skip.path == file.path).filter(|_| {
                read.loads
                    .iter()
                    .all(|load| load.file != file.file().unwrap_or(load.file) || file.file().is_none())
            });
            found.push((
                file.path.clone(),
                skip.map_or_else(waiting, |skip| not_loaded(world, skip, request)),
            ));
        }
    }
    found
}
