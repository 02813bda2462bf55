use ctxgate_context::snapshot::Kind;
use ctxgate_policy::text::lines;

use crate::prelude::*;

declare! {
    /// A change to only one of a `CLAUDE.md` and an `AGENTS.md` that were copies, or nearly.
    ///
    /// Claude Code reads the one and Codex the other, so from this change on they follow different
    /// instructions. Lines that differ only in markup or in the tool's name count as the same. Only a
    /// comparison reports it.
    ///
    /// Make the same change in the other file. To end the copying, keep the text in `AGENTS.md` and make
    /// `CLAUDE.md` the line `@AGENTS.md`, followed by whatever only Claude needs.
    TwinDrift = "twin-drift", Warning, is_about_whole_file
}

/// The share of the larger file, in percent, that near copies have in common.
const ALIKE: usize = 80;

/// What each line of a file says, whichever tool it is addressed to.
struct Lines(FxHashSet<String>);

fn gist(line: &str) -> String {
    ["claudecode", "claude", "codex", "agents"]
        .iter()
        .fold(letters(line), |line, name| line.replace(name, "*"))
}

impl Lines {
    fn of(document: &Document) -> Arc<Self> {
        document.derived(|document| {
            Self(document.text().lines().map(gist).filter(|line| !line.is_empty()).collect())
        })
    }

    fn is_near_copy_of(&self, other: &Self) -> bool {
        let size = |lines: &mut dyn Iterator<Item = &String>| lines.map(String::len).sum::<usize>();
        let larger = size(&mut self.0.iter()).max(size(&mut other.0.iter()));
        larger > 0 && size(&mut self.0.intersection(&other.0)) * 100 >= larger * ALIKE
    }
}

impl ChangeCheck for TwinDrift {
    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        Difference::against_each(changes, |change| {
            let is_candidate = |path: &str| matches!(file_name(path), claude::INSTRUCTIONS | claude::AGENTS);
            let edited =
                change.delta.iter().filter(|changed| changed.is_edit() && is_candidate(&changed.path));
            Difference::only_new(edited.filter_map(|changed| self.drift(change, &changed.path)).collect())
        })
    }
}

impl TwinDrift {
    fn drift(&self, change: &Change, path: &str) -> Option<Finding> {
        let side = change.newer;
        let id = side.world.file_at(path)?;
        let place = side.world.layout().place(&side.absolute(claude::home(path)))?;
        let others = if file_name(path) == claude::AGENTS { &place.claude } else { &place.agents };
        let imports = |by, file| side.imported_by(by).any(|imported| imported == file);
        let is_file = |twin: &&Reference| {
            let node = side.inside(&twin.path).and_then(|path| side.world.snapshot().node(path));
            node.is_some_and(|node| node.kind() == Kind::File)
        };
        let twins = others.iter().filter(is_file).filter_map(Reference::file);
        let mut twins =
            twins.filter(|&twin| !imports(id, twin) && !imports(twin, id) && !change.is_rewritten(twin));
        let older = change.older.document_at(path)?;
        let twin =
            twins.find(|&twin| Lines::of(older).is_near_copy_of(&Lines::of(side.world.document(twin))))?;
        let [before, after, theirs] =
            [older, side.world.document(id), side.world.document(twin)].map(|it| Lines::of(it));

        let is_added = |line: &String| !before.0.contains(line) && !theirs.0.contains(line);
        let added = after.0.iter().filter(|line| is_added(line)).count();
        let (removed, own_removed): (Vec<_>, Vec<_>) =
            before.0.difference(&after.0).partition(|line| theirs.0.contains(*line));
        // Rewording what only this file had takes the two no further apart.
        if removed.is_empty() && added <= own_removed.len() {
            return None;
        }
        let other = side.world.show(twin);
        let parts =
            [(added, "new here"), (removed.len(), "gone here")].into_iter().filter(|(lines, _)| *lines > 0);
        let parts: Vec<String> =
            parts.map(|(lines, state)| format!("{} {state}", count(lines, "line"))).collect();
        let message = format!("{path} and {other} were copies, and this change edits only {path}");
        let spot = first_line(side, id, |line| after.0.contains(line) && is_added(line));
        let kept = first_line(side, twin, |line| removed.contains(&line));
        let finding =
            Finding::new(self, spot, message).note(parts.join(", ")).related(kept.label("not changed"));
        Some(finding.reach_of(id).help(format!(
            "make the same change in {other}, or keep the text in AGENTS.md alone and import it with `@AGENTS.md`"
        )))
    }
}

/// At the first line whose gist `is_wanted`, or else at the whole file.
fn first_line(side: &Side, id: FileId, is_wanted: impl Fn(&String) -> bool) -> Spot {
    let source = &side.world.document(id).source;
    match lines(source, 0..source.len()).find(|(_, line)| is_wanted(&gist(line))) {
        Some((at, line)) => side.spot_at(id, at..at + line.len()),
        None => side.spot(id),
    }
}
