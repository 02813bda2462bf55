//! The report of `explain`.

use std::collections::HashSet;

use ctxgate_context::memory::Inventory;
use ctxgate_context::{
    AbsPath, Explain, History, Load, Options, Reason, Resolved, Scope, Session, Skip, Step, Tokens, Why,
    World, document::Section,
};
use ctxgate_policy::{Limits, Masked, Secrets};
use serde::Serialize;

/// A start of the client and its reads, as paths in the world's view.
#[derive(Clone)]
pub struct Request {
    pub launch: AbsPath,
    pub reads: Vec<AbsPath>,
    pub add_dirs: Vec<AbsPath>,
    pub text: bool,
    pub sections: bool,
}

#[derive(Serialize)]
pub struct Explanation {
    pub root: String,
    pub launch: String,
    /// After the launch and all reads.
    pub tokens: Tokens,
    pub at_launch: Vec<Entry>,
    pub on_read: Vec<Read>,
    pub not_loaded: Vec<NotLoaded>,
    #[serde(flatten)]
    pub personal: Option<Personal>,
    /// The budgets of the launch directory and of the last read's.
    #[serde(skip)]
    pub limits: [Limits; 2],
    #[serde(skip)]
    pub all: bool,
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

#[derive(Serialize)]
pub struct Personal {
    /// What the team view counts for the same launch and reads.
    pub team_tokens: Option<Tokens>,
    /// What approving external imports would add.
    pub unapproved_tokens: Tokens,
    pub memory: Vec<Inventory>,
}

impl Request {
    /// The directories whose instruction files the request can reach.
    pub fn dirs(&self) -> Vec<AbsPath> {
        self.reads
            .iter()
            .map(AbsPath::parent)
            .chain(self.add_dirs.iter().cloned())
            .chain([self.launch.clone()])
            .collect()
    }

    /// The launch, then each read.
    fn replay(&self, world: &World, options: Options) -> Vec<Step> {
        let session = Session::start(
            world.layout(),
            self.launch.clone(),
            &Options { add_dirs: self.add_dirs.clone(), ..options },
        );
        let mut history = History::default();
        let reads = self.reads.iter().map(|file| match world.resolve(file) {
            Resolved::Dir(_) => Step { refusal: Some(Reason::Directory), ..Step::default() },
            _ => session.read(file, &mut history),
        });
        std::iter::once(session.at_launch().clone()).chain(reads).collect()
    }

    /// What it costs, with external imports approved or as they really are.
    pub fn tokens(&self, world: &World, approved: Option<bool>) -> Tokens {
        let steps = self.replay(world, Options { approved, ..Options::default() });
        steps.iter().flat_map(|step| &step.loads).map(|load| world.document(load.file).tokens()).sum()
    }
}

impl Explanation {
    pub fn new(root: String, world: &World, request: &Request, limits: [Limits; 2]) -> Self {
        let view = world.view();
        let steps = request.replay(world, Options { explain: Explain::Everything, ..Options::default() });
        let entries = |step: &Step, read: Option<&AbsPath>| {
            step.loads.iter().map(|load| entry(world, request, step, load, read)).collect()
        };
        let on_read = request.reads.iter().zip(&steps[1..]).map(|(file, step)| Read {
            file: view.show(file),
            loads: entries(step, Some(file)),
            refused: step.refusal.as_ref().map(|reason| reason.describe(view)),
        });
        let loads = || steps.iter().flat_map(|step| &step.loads);
        let mut known: HashSet<AbsPath> = loads()
            .flat_map(|load| [load.path.clone(), world.layout().file(load.file).real.clone()])
            .collect();
        // A later step knows better why a file is still not there.
        let mut skips: Vec<&Skip> =
            steps.iter().rev().flat_map(|step| &step.skips).filter(|skip| !is_prose(world, skip)).collect();
        skips.sort_by_key(|skip| {
            (matches!(skip.reason, Reason::AlreadyVisited), matches!(skip.reason, Reason::Unmatched))
        });
        skips.retain(|skip| known.insert(skip.path.clone()));
        let mut not_loaded: Vec<NotLoaded> =
            skips.into_iter().map(|skip| not_loaded(world, skip, request)).collect();
        if request.reads.is_empty() {
            not_loaded.extend(
                below(world, request)
                    .into_iter()
                    .filter(|(path, _)| known.insert(path.clone()))
                    .map(|(_, entry)| entry),
            );
        }
        Self {
            root,
            launch: view.show(&request.launch),
            tokens: loads().map(|load| world.document(load.file).tokens()).sum(),
            at_launch: entries(&steps[0], None),
            on_read: on_read.collect(),
            not_loaded,
            personal: None,
            limits,
            all: false,
        }
    }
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

fn entry(world: &World, request: &Request, step: &Step, load: &Load, read: Option<&AbsPath>) -> Entry {
    let (document, path) = (world.document(load.file), world.show(load.file));
    let masked = || Masked::new(&[&load.path, &path], document);
    Entry {
        via: Some(world.view().show(&load.path)).filter(|via| *via != path),
        scope: load.scope,
        reason: reason(world, load, &request.launch, read.map(|file| &**file)),
        imported_by: if let Why::Import(by, _) = load.why { Some(world.show(by)) } else { None },
        tokens: document.tokens(),
        text: request.text.then(|| masked().text()),
        sections: request.sections.then(|| masked().sections()),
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
