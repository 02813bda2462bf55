//! The report of `explain`.

use ctxgate_context::{Explain, Load, Options, Scope, Step, Why, codex, document::Section, listing::Listing};
use ctxgate_engine::explain::{Inquiry, Personal, Whereabouts, import_place, tokens_of};
use ctxgate_policy::Limits;

use super::{
    listing::Item,
    not_loaded::{NotLoaded, not_listed, not_loaded_in},
};
use crate::prelude::*;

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

/// How much of its limit one launch of Codex uses.
#[derive(Clone, Copy, Serialize)]
pub struct Bytes {
    /// Of the project's files, were none cut.
    pub bytes: usize,
    pub limit: usize,
}

impl Bytes {
    pub(super) fn of(launch: &codex::Launch) -> Self {
        Self { bytes: launch.wanted_bytes(), limit: launch.limit }
    }

    /// As in `2,000 left` or `300 over`.
    pub fn headroom(self) -> String {
        headroom(Tokens(self.bytes as u64), Tokens(self.limit as u64))
    }
}

impl Explanation {
    pub fn new(inquiry: &Inquiry, detail: Detail) -> Self {
        let Inquiry { workspace, world, policy, request } = inquiry;
        let view = world.view();
        let mut listing = Listing::start(world, request.launch.clone(), &request.add_dirs);
        let [skills, agents] =
            [&listing.skills, &listing.agents].map(|items| Item::all(world, items, detail.text));
        let steps = request.replay(world, Options { explain: Explain::Everything, ..Options::default() });
        let entries = |step: &Step, read: Option<&AbsPath>| {
            step.loads.iter().map(|load| entry(inquiry, detail, step, load, read)).collect()
        };
        let on_read = request.reads.iter().zip(&steps[1..]).map(|(file, step)| Read {
            file: view.show(file),
            loads: entries(step, Some(file)),
            skills: Item::all(world, &listing.read(file), detail.text),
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
            tokens: tokens_of(world, &steps),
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
            let is_scoped = |id| !world.document(id).paths().is_empty();
            let is_early = is_scoped(by) && !is_scoped(load.file) && world.is_rule(by);
            let early = if is_early { ", a scoped rule whose imports load without a match" } else { "" };
            format!("imported by {}{early}", import_place(world, by, index as usize))
        }
        (Why::MatchedRule, _) => {
            let document = world.document(load.file);
            let starts =
                read.into_iter().flat_map(|file| file.match_indices('/').map(move |(at, _)| &file[at + 1..]));
            let names: Vec<_> = starts.map(ctxgate_context::pattern::names).collect();
            let mut patterns = document.paths().iter().filter(|pattern| !pattern.is_negation());
            match patterns.find(|pattern| names.iter().any(|names| pattern.takes(names))) {
                Some(pattern) => {
                    format!("a rule for `{}`", Masked::new(&[], document).quotation(&pattern.written))
                }
                None => "a rule whose `paths` match".into(),
            }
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
