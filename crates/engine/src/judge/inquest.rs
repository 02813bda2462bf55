//! Which files a model is asked about, and which of their lines are new.

use ctxgate_compare::{Baseline, Change, Side};
use ctxgate_context::{Context, home, is_within};
use ctxgate_policy::{Masked, is_credential_file};

use super::packing;
use crate::prelude::*;

/// The files that a model is asked about.
pub struct Inquest<'a> {
    pub(super) side: Side<'a>,
    /// The distinct sets of files that load together, without those that another contains.
    pub(super) contexts: Vec<BTreeSet<FileId>>,
    /// For each of their files, the directory under which it loads.
    pub(super) homes: BTreeMap<FileId, &'a str>,
    /// For each file of the world, its own path and those of the links to it.
    names: Vec<Vec<&'a str>>,
    /// In a comparison, the new lines, which one side of a verdict must be in.
    pub(super) changed: Option<BTreeSet<(FileId, usize)>>,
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
                && !names[id.index()].iter().any(|name| is_credential_file(name))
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

    pub(super) fn masked(&self, id: FileId) -> Masked<'a> {
        Masked::new(&self.names[id.index()], self.side.world.document(id))
    }

    /// Whether a span of a file touches a new line. Outside a comparison, all do.
    pub(super) fn is_new(&self, id: FileId, span: &Range<usize>) -> bool {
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
        while !is_within(own, known) {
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
        let document = change.newer.world.document(id);
        let visible = document.visible();
        let is_new = |(_, line): &(usize, &str)| !line.is_empty() && !known.contains(line.trim());
        let new = ctxgate_policy::text::lines(&visible, 0..visible.len()).filter(is_new);
        lines.extend(new.map(|(at, _)| (id, document.line_of(at))));
    }
    lines
}
