mod cuts;

use ctxgate_context::{
    codex::{self, Codex, Load, Stop},
    document::lossy,
};
use ctxgate_policy::Masked;
use cuts::{Cut, Cuts};

use crate::{
    listed::{place, with_reach},
    prelude::*,
};

declare! {
    /// An `AGENTS.md` that Codex cuts or drops.
    ///
    /// Codex joins the `AGENTS.md` files from the root down to its launch directory, and stops at 32 KiB, in
    /// the middle of a line. The most specific file is the first to go, and the model is not told. The
    /// finding names the first heading that is lost. A launch in a hidden folder, or in one of fixtures,
    /// templates or vendored code, does not count. A comparison reports it again when more is lost.
    ///
    /// Shorten the largest file on the way, or move its parts into the directories that they are about.
    /// `project_doc_max_bytes` in `.codex/config.toml` raises the limit, but only for those who have trusted
    /// the project. A `.codex/config.toml` that keeps Codex from starting is reported too.
    CodexCut = "codex-cut", Warning, is_about_whole_file
}

/// A change may lose this many more bytes of what was cut already, as the mending of a sentence does.
const SLIGHT: usize = 100;
/// If one large file costs more files than this their text, they are one finding.
const TOLD_APART: usize = 3;
const RELATED: usize = 8;

impl StateCheck for CodexCut {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let cuts = Cuts::find(side);
        let findings = self.findings(side, cuts.by_file.values(), |_, finding| finding);
        with_reach(side, [findings, self.refusals(side, &cuts)].concat())
    }

    fn compare_one(&self, change: &Change) -> Difference {
        if !may_differ(change) {
            return Difference::default();
        }
        let side = change.newer;
        let (older, newer) = (Cuts::find(&change.older), Cuts::find(side));
        let (before, after) = (older.losses(), newer.losses());
        let older_path = |path: &AbsPath| Some(side.absolute(change.renames.older_path(side.inside(path)?)?));
        let newer_path = |path: &AbsPath| Some(side.absolute(change.renames.newer_path(side.inside(path)?)));
        let loses_more = |(path, bytes): (&AbsPath, &usize)| {
            older_path(path)
                .and_then(|path| before.get(&path).copied())
                .is_none_or(|was| *bytes > was + SLIGHT)
        };
        let worse = newer.by_file.values().filter(|cut| cut.lost.iter().any(loses_more));
        let is_mended =
            |cut: &&Cut| cut.lost.keys().filter_map(newer_path).all(|path| !after.contains_key(&path));
        let mut difference =
            change.difference(self.refusals(&change.older, &older), self.refusals(side, &newer));
        difference.new.extend(self.findings(side, worse, |cut, finding| with_cause(change, cut, finding)));
        let mended = older.by_file.values().filter(is_mended);
        difference.fixed.extend(self.findings(&change.older, mended, |_, finding| finding));
        Difference { new: with_reach(side, difference.new), ..difference }
    }
}

fn may_differ(change: &Change) -> bool {
    let world = change.newer.world;
    // The files that settings name, or that links in Codex's own files lead to, can be any.
    let reads_any_file = || !Codex::new(world.snapshot(), world.view()).reads_only_agents_md(world);
    change.touches_instructions()
        || change.delta.iter().any(|changed| codex::is_own_path(changed.path.as_bytes()))
        || reads_any_file()
}

impl CodexCut {
    fn refusals(&self, side: &Side, cuts: &Cuts) -> Vec<Finding> {
        let finding = |(dir, stop): &(String, Stop)| {
            let Stop::BadConfig(config) = stop else { return None };
            let span = config.keys.as_ref().err()?.span.clone();
            let spot = Spot::file(side.show(&config.path), &config.document).at(span);
            Some(Finding::new(self, spot, stop.describe(side.world.view())).help("mend the file").home(dir))
        };
        cuts.refused.iter().filter_map(finding).collect()
    }

    /// `finish` adds to a finding what the caller knows of its cut.
    fn findings<'c>(
        &self,
        side: &Side,
        cuts: impl Iterator<Item = &'c Cut>,
        finish: impl Fn(&Cut, Finding) -> Finding,
    ) -> Vec<Finding> {
        let mut by_cause = BTreeMap::<_, Vec<&Cut>>::new();
        cuts.for_each(|cut| by_cause.entry(cut.largest()).or_default().push(cut));
        let mut findings = Vec::new();
        for mut cuts in by_cause.into_values() {
            cuts.sort_by_key(|cut| std::cmp::Reverse(cut.excess));
            let others = cuts.split_off(if cuts.len() > TOLD_APART { 1 } else { cuts.len() });
            for cut in cuts {
                findings.extend(self.finding(side, cut, &others).map(|finding| finish(cut, finding)));
            }
        }
        findings
    }

    /// `others` are further cuts with the same cause.
    fn finding(&self, side: &Side, cut: &Cut, others: &[&Cut]) -> Option<Finding> {
        let (load, largest) = (cut.first_loss()?, side.show(cut.largest()?));
        let known = side.world.layout().find(&load.file.real).map(|id| side.world.document(id).clone());
        let known = known.filter(|document| document.source.as_bytes() == load.file.bytes);
        let document = known.unwrap_or_else(|| Arc::new(Document::plain(lossy(&load.file.bytes).into())));
        let (path, at) = (side.show(&load.path), document.source.floor_char_boundary(load.kept));
        let line = document.line_of(at);
        let verb =
            if load.kept == 0 { format!("drops {path}") } else { format!("cuts {path} at line {line}") };
        let message = format!("on a launch {}, Codex {verb}{}", place(&cut.dir), heading_at(&document, line));
        let end =
            document.source[at..].find(['\r', '\n']).map_or(document.source.len(), |length| at + length);
        let spot = Spot::file(side.show(&load.file.real), &document).at(at..end).label("lost from here");
        let size =
            |load: &Load| format!("{} {}", side.show(&load.path), Tokens(load.file.bytes.len() as u64));
        let sizes = cut.project_files().map(size).collect::<Vec<_>>().join(", ");
        let mut finding = Finding::new(self, spot, message)
            .note(format!("the limit is {}, and on the way are: {sizes}", count(cut.launch.limit, "byte")))
            .help(format!(
                "take {} out of {largest}: into documents that it links to, or the AGENTS.md of the directories that they are about",
                count(cut.excess, "byte")
            ));
        let lost = std::iter::once(&cut).chain(others).flat_map(|cut| cut.lost.keys());
        let more: Vec<String> = lost.filter(|own| **own != load.path).map(|own| side.show(own)).collect();
        if let Some(first) = more.first() {
            let files = count(more.len(), "more file");
            finding.notes.push(format!("other launches lose text of {files}, such as {first}"));
            finding.related.extend(more.iter().take(RELATED).map(Spot::path));
        }
        for config in cut.launch.trusted.iter().filter(|_| side.world.view().person.is_none()) {
            finding.notes.push(format!("{} is taken as trusted", side.show(&config.path)));
        }
        Some(finding.home(&cut.dir))
    }
}

/// The end of a message, which names the first heading from `line` on, or else the last before it.
fn heading_at(document: &Document, line: usize) -> String {
    let mut sections = Masked::new(&[], document).sections();
    sections.retain(|section| !section.heading.is_empty());
    let title = |heading: &str| heading.replace('`', "").chars().take(80).collect::<String>();
    match (sections.iter().find(|section| section.line >= line), sections.last()) {
        (Some(first), _) => format!(": the first heading lost is `{}`", title(&first.heading)),
        (None, Some(last)) => format!(", inside `{}`", title(&last.heading)),
        (None, None) => String::new(),
    }
}

/// Adds what the change did to the files on the way, and to the limit.
fn with_cause(change: &Change, cut: &Cut, mut finding: Finding) -> Finding {
    let (side, world) = (change.newer, change.older.world);
    let older = Codex::new(world.snapshot(), world.view()).launch(&world.view().root.join(&cut.dir));
    for load in cut.project_files() {
        let before =
            older.chain.iter().find(|old| old.path == load.path).map_or(0, |old| old.file.bytes.len());
        if let Some(added) = load.file.bytes.len().checked_sub(before).filter(|added| *added > 0) {
            let path = side.show(&load.file.real);
            finding.notes.push(format!("this change adds {} to {path}", count(added, "byte")));
            finding.related.splice(..0, (path != finding.spot.path).then(|| Spot::path(path).label("grew")));
        }
    }
    let is_deeper = |path: &&AbsPath| cut.project_files().all(|load| load.path != **path);
    let is_written =
        |path: &&AbsPath| change.delta.iter().any(|changed| Some(&*changed.path) == side.inside(path));
    for path in cut.lost.keys().filter(is_deeper).filter(is_written).take(TOLD_APART) {
        let path = side.show(path);
        finding
            .notes
            .push(format!("this change writes {path}, which comes after the cut, so Codex drops it"));
    }
    if cut.launch.limit < older.limit {
        finding.notes.push(format!("this change lowers the limit from {}", count(older.limit, "byte")));
    }
    finding
}
