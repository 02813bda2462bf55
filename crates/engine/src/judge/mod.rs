//! `check --judge`: questions about conflicts for a model, and what is kept of its answers.
//!
//! An [`Inquest`] packs the instructions into [`Question`]s. A [`Program`] answers them, or an agent does
//! through files. No [`Answer`] is taken on trust: a verdict counts only if both of its quotations stand in
//! files that load together.

mod answer;
mod packing;
mod program;
mod prompt;
mod verdicts;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

pub use answer::Answer;
use ctxgate_checks::Gate;
use ctxgate_compare::{Baseline, Change, Side};
use ctxgate_context::{AbsPath, Context, FileId, Tokens, World, home};
use ctxgate_policy::{Masked, Secrets};
pub use program::Program;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
pub use verdicts::Verdicts;

pub struct Question {
    pub prompt: String,
    pub tokens: Tokens,
}

/// The files that a model is asked about.
pub struct Inquest<'a> {
    side: Side<'a>,
    /// The distinct sets of files that load together, without those that another contains.
    contexts: Vec<BTreeSet<FileId>>,
    /// For each of their files, the directory under which it loads.
    homes: BTreeMap<FileId, &'a str>,
    /// For each file of the world, its own path and those of the links to it.
    names: Vec<Vec<&'a str>>,
    /// In a comparison, the new lines, which one side of a verdict must be in.
    changed: Option<BTreeSet<(FileId, usize)>>,
}

impl<'a> Inquest<'a> {
    /// Whether the policy would drop every verdict.
    pub fn is_pointless(gate: &Gate) -> bool {
        ctxgate_checks::infos().iter().all(|check| !check.is_judged || gate.policy.is_off(check.id))
    }

    /// With older sides, it has only the contexts that hold new text.
    pub fn new(gate: &Gate<'a>, world: &'a World, olders: &[Baseline]) -> Self {
        let (side, names) = (gate.side(world), names(world));
        let changed = olders.iter().map(|older| new_lines(&Change::new(&gate.side(world), older)));
        let changed = changed.reduce(|all, other| &all & &other);
        let is_asked = |id: FileId| {
            side.is_prose(id)
                && side.is_live(id)
                && !gate.policy.ignore.contains(&world.show(id), false)
                && !names[id.index()].iter().any(|name| Secrets::fill(name))
        };
        let is_asked: Vec<bool> = world.layout().file_ids().map(is_asked).collect();
        let edited: Option<BTreeSet<FileId>> =
            changed.as_ref().map(|lines| lines.iter().map(|(id, _)| *id).collect());

        let (mut sets, mut homes, mut seen) = (BTreeSet::new(), BTreeMap::new(), FxHashSet::default());
        let contexts = world.atlas().groups().iter().flat_map(|group| group.first.contexts());
        for context in contexts.filter(|context| seen.insert(context.id())) {
            let files: BTreeSet<FileId> = context.files().filter(|id| is_asked[id.index()]).collect();
            if !files.is_empty() && edited.as_ref().is_none_or(|edited| !edited.is_disjoint(&files)) {
                note_homes(&side, context, &files, &mut homes);
                sets.insert(files);
            }
        }
        Self { contexts: packing::widest(sets), side, homes, names, changed }
    }

    /// As few questions as hold every context whole, each of about `room` tokens at most.
    pub fn questions(&self, room: Tokens) -> Vec<Question> {
        let files: Vec<FileId> = self.homes.keys().copied().collect();
        let pages: BTreeMap<FileId, String> = files.par_iter().map(|&id| (id, self.page(id))).collect();
        let sizes: BTreeMap<FileId, Tokens> =
            pages.par_iter().map(|(&id, page)| (id, Tokens::count(page))).collect();
        let task = self.task();
        let question = |files: BTreeSet<FileId>| {
            let mut files = Vec::from_iter(files);
            files.sort_by_cached_key(|id| (self.homes[id], self.side.world.show(*id)));
            let pages = files.iter().map(|id| &*pages[id]);
            let prompt: String = [&*task].into_iter().chain(pages).chain([prompt::CLOSING]).collect();
            Question { tokens: Tokens::count(&prompt), prompt }
        };
        let room = room.over(Tokens::count(&task) + Tokens::count(prompt::CLOSING));
        packing::pack(&self.contexts, |id| sizes[&id], room).into_iter().map(question).collect()
    }

    fn masked(&self, id: FileId) -> Masked<'a> {
        Masked::new(&self.names[id.index()], self.side.world.document(id))
    }

    /// Whether a span of a file touches a new line. Outside a comparison, all do.
    fn is_new(&self, id: FileId, span: &Range<usize>) -> bool {
        let [first, last] = [span.start, span.end].map(|at| (id, self.side.world.document(id).line_of(at)));
        self.changed.as_ref().is_none_or(|lines| lines.range(first..=last).next().is_some())
    }
}

fn names(world: &World) -> Vec<Vec<&str>> {
    let layout = world.layout();
    let mut names: Vec<Vec<&str>> = layout.files().iter().map(|file| vec![&*file.real]).collect();
    for reference in layout.references() {
        reference.file().into_iter().for_each(|id| names[id.index()].push(&reference.path));
    }
    names
}

/// A file loads under the directory of the file that imports it. With several, it is the one above them all.
fn note_homes<'a>(
    side: &Side<'a>,
    context: &'a Context,
    files: &BTreeSet<FileId>,
    homes: &mut BTreeMap<FileId, &'a str>,
) {
    for load in context.loads().filter(|load| files.contains(&load.file)) {
        let top: &AbsPath = &load.chain(context.loads()).first().map_or(load, |(by, _)| by).path;
        let own = side.inside(top).map_or("", home);
        let known = homes.entry(load.file).or_insert(own);
        while *known != own && !ctxgate_context::ancestors(own).any(|above| above == *known) {
            *known = ctxgate_context::parent(known);
        }
    }
}

/// The lines of the newer side that their files did not have, and all of a file that did not load.
fn new_lines(change: &Change) -> BTreeSet<(FileId, usize)> {
    let mut lines = BTreeSet::new();
    for (id, old) in change.rewritten() {
        let older = old.iter().flat_map(|&old| change.older.world.document(old).source.lines());
        let known: FxHashSet<&str> = older.map(str::trim).collect();
        let (document, mut at) = (change.newer.world.document(id), 0);
        for line in document.visible().split_inclusive('\n') {
            if !line.trim().is_empty() && !known.contains(line.trim()) {
                lines.insert((id, document.line_of(at)));
            }
            at += line.len();
        }
    }
    lines
}
