use ctxgate_compare::{
    hash,
    search::Namesakes,
    timeline::{Age, Timeline},
};
use ctxgate_context::{extension, snapshot::is_shared_instruction_file};
use ctxgate_policy::{Removal, text::exceptions};
use rayon::prelude::*;

use super::{
    inventory::{has_placeholder, is_inventory, shows_how_to_link},
    mended::respelling,
    past::{former_paths, latest_name, removed_in_commit},
    resolve::{Named, Texts, missing, path_mentions},
    texts::{NameKind, Text, naming, with_mentions},
};
use crate::{
    check::alters_any_path,
    prelude::*,
    text::{
        blocks,
        mentions::{Markup, PathMention},
    },
};

declare! {
    /// A path that instructions name, and that is no longer there.
    ///
    /// Claude trusts what instructions say about the repository, and spends turns looking for a file that
    /// has moved.
    ///
    /// A path is stale if it was there when its line was last written, and is not now. A comparison reports
    /// those that the change removes or moves, and `check --history` those that went earlier. Both read
    /// code spans, links, commands, prose and drawn trees, in skills and subagents too. A path is left
    /// alone if git ignores it, if it lies behind a link or a submodule, or if another still ends like it.
    ///
    /// A plain check cannot tell a stale path from an example. It reports only a dead link, a code span whose
    /// file is there in another case or one directory down, and a missing entry in a list of files of which
    /// most exist. In the personal view it also reports a file in a code span of memory that is missing from
    /// its directory.
    ///
    /// A comparison also reports a new line that names an instruction file which git ignores.
    ///
    /// `ctxgate fix` follows a rename that is not yet committed, and `fix --history` those that are.
    StalePath = "stale-path", Warning, finds_more_in_history
}

const HELP: &str = "name the path that took its place, or remove the mention";

impl StateCheck for StalePath {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let texts = with_mentions(Text::all(side));
        let proven = side.timeline.map(|timeline| self.gone_earlier(side, timeline, &texts));
        with_unproven(proven.unwrap_or_default(), self.evidently_wrong(side, &texts, None))
    }

    fn compare_one(&self, change: &Change) -> Difference {
        let newer = with_mentions(concerned(change, change.newer));
        let has_same_texts = change.older.world.instructions().is_same(&change.newer.world.instructions());
        let older =
            if has_same_texts { newer.clone() } else { with_mentions(concerned(change, &change.older)) };
        let names = (change.keeps_layout() && !alters_any_path(change))
            .then(|| names_at_stake(change, [&older, &newer]));
        let wrong = |side, texts| self.evidently_wrong(side, texts, names.as_ref());
        let Difference { mut new, mut fixed } =
            change.difference(wrong(&change.older, &older), wrong(change.newer, &newer));
        // A file that comes or goes elsewhere changes the evidence, and neither breaks nor mends an old line.
        let is_as_before = |side: &Side, texts: &Texts, finding: &Finding, path: &str| {
            path_mentions(texts).any(|(text, mention)| {
                *mention.path == finding.identity.subject
                    && side.show(text.real) == path
                    && Named::if_missing(side, text, mention).is_some()
            })
        };
        new.retain(|finding| {
            let (path, is_link) =
                (change.renames.older_path(&finding.spot.path).unwrap_or_default(), finding.gist.is_some());
            is_link || !is_as_before(&change.older, &older, finding, path)
        });
        fixed.retain(|old| {
            !is_as_before(change.newer, &newer, old, change.renames.newer_path(&old.spot.path))
        });
        new.extend(self.newly_named_and_ignored(change, &newer));
        Difference { new: with_unproven(self.removed_by(change, &newer), new), fixed }
    }
}

/// Adds those of `others` whose paths are not among the `proven` ones.
fn with_unproven(mut proven: Vec<Finding>, mut others: Vec<Finding>) -> Vec<Finding> {
    let known: FxHashSet<_> = proven.iter().map(|finding| finding.identity.clone()).collect();
    others.retain(|finding| !known.contains(&finding.identity));
    proven.append(&mut others);
    proven
}

/// The texts of one side whose findings can differ on the other.
fn concerned<'a>(change: &Change, side: &Side<'a>) -> Vec<Text<'a>> {
    if alters_any_path(change) {
        return Text::all(side);
    }
    let names = search::changed_names(change.delta);
    let paths = change.delta.iter().map(|changed| &*changed.path);
    let edited: FxHashSet<&str> = paths.filter(|path| ctxgate_policy::text::is_prose(path)).collect();
    let is_live =
        |side: &Side, text: &Text| side.world.layout().find(text.real).is_some_and(|id| side.is_live(id));
    let is_touched = |text: &Text| {
        !edited.is_empty() && side.inside(text.real).is_some_and(|path| edited.contains(path))
            || !change.keeps_layout() && is_live(&change.older, text) != is_live(change.newer, text)
    };
    let mut texts = naming(side, NameKind::File, names.into_iter().collect());
    if !edited.is_empty() || !change.keeps_layout() {
        texts.retain(|text| !is_touched(text));
        texts.extend(Text::all(side).into_iter().filter(is_touched));
    }
    texts
}

/// The last names of the paths that came or went, and of those that one side's texts write and the other's do not.
fn names_at_stake<'a>(change: &'a Change, sides: [&'a Texts; 2]) -> FxHashSet<&'a str> {
    let written = |(text, mention): (Text, &'a PathMention)| {
        (hash((text.real, &text.document.source[mention.span.clone()], mention.opens_entry)), &*mention.path)
    };
    let rewritten =
        blocks::differing(sides.map(|texts| path_mentions(texts).map(written).collect()), |_| false);
    // Any edit can move a line into the reach of an exception comment, or out of it.
    let commented = sides.into_iter().flatten().filter(|(text, _)| !exceptions::of(text.document).is_empty());
    let excused = commented.flat_map(|(_, mentions)| &mentions.paths).map(|mention| &*mention.path);
    let mut names = search::changed_names(change.delta);
    names.extend(rewritten.into_iter().flatten().map(|(_, path)| path).chain(excused).map(file_name));
    names
}

/// What a stale path stood for, and what became of it.
struct Fate<'a> {
    base: &'a str,
    path: String,
    removal: Removal,
}

impl StalePath {
    fn finding(&self, side: &Side, named: &Named, fault: &str, help: String) -> Finding {
        let (mention, spot) = (named.mention, named.text.spot(side, named.mention.span.clone()));
        let slash = if mention.is_dir { "/" } else { "" };
        let message = match (mention.markup, &named.text.document.source[mention.span.clone()]) {
            (Markup::Tree { .. }, drawn) if drawn.trim_end_matches('/') != &*mention.path => {
                let within = parent(&mention.path);
                format!("a tree in {} has `{drawn}` under `{within}/`, {fault}", spot.path)
            }
            _ => format!("{} names `{}{slash}`, {fault}", spot.path, mention.path),
        };
        let gist = (mention.markup == Markup::Link).then(|| named.name().into());
        let finding = Finding::new(self, spot, message).subject(&*mention.path).help(help);
        Finding { file: named.text.id, gist, ..finding }
    }

    /// `None` for a bare name that other files still have, since it may well be about any of them.
    fn proven(
        &self,
        side: &Side,
        named: &Named,
        namesakes: &Namesakes,
        fate: Fate,
        fault: &str,
    ) -> Option<Finding> {
        let (others, renamed_to) = (namesakes.get(named.name()), fate.removal.renamed_to.as_ref());
        if named.is_bare() && others.iter().any(|other| Some(other) != renamed_to) {
            return None;
        }
        let help = match (renamed_to, others) {
            (Some(new), _) => format!("it is now {new}"),
            (None, [other]) => format!("{HELP}. One other has that name: {other}"),
            _ => HELP.into(),
        };
        let fix = renamed_to.and_then(|new| respelling(side, named, fate.base, new));
        let finding = Finding { removal: fate.removal, fix, ..self.finding(side, named, fault, help) };
        let was_short = fate.path.ends_with(&*named.mention.path) && fate.path != *named.mention.path;
        Some(if was_short { finding.note(format!("it stood for {}", fate.path)) } else { finding })
    }

    /// What the snapshot alone shows to be wrong, of the paths with one of `names` or else of all.
    fn evidently_wrong(&self, side: &Side, texts: &Texts, names: Option<&FxHashSet<&str>>) -> Vec<Finding> {
        let snapshot = side.world.snapshot();
        let is_wanted = |text: &Text, mention: &PathMention| match mention.markup {
            _ if names.is_some_and(|names| !names.contains(file_name(&mention.path))) => false,
            Markup::Link => !shows_how_to_link(text, mention),
            Markup::Code => {
                mention.path.contains('/')
                    && !mention.path.starts_with('.')
                    && extension(&mention.path).is_some()
            }
            _ => false,
        };
        let in_known_dir = |named: &Named| {
            let mut paths = named.readings(snapshot).map(|(_, path)| path);
            paths.find(|path| named.mention.markup == Markup::Link || snapshot.dir(parent(path)).is_some())
        };
        let (missing, namesakes) = missing(side, texts, is_wanted, |named| in_known_dir(named).is_some());
        let mut inventories = FxHashMap::default();
        let mut is_in_inventory = |named: &Named| {
            let judge = || is_inventory(side, named.text);
            named.mention.opens_entry
                && !has_placeholder(named.name())
                && *inventories.entry(named.text.real.clone()).or_insert_with(judge)
        };
        let finding = |named: &Named| {
            let (path, others) = (in_known_dir(named)?, namesakes.get(named.name()));
            let is_sure = named.mention.markup == Markup::Link || named.text.scope == Scope::Memory;
            let is_sure = is_sure || is_in_inventory(named);
            let is_near = |other: &String| parent(parent(other)) == parent(&path);
            let help = match (others.iter().find(|other| other.eq_ignore_ascii_case(&path)), others) {
                (Some(other), _) => format!("its case differs: the file is {other}"),
                (None, [other]) if is_sure || is_near(other) => {
                    format!("the only one of that name is {other}")
                }
                _ if is_sure => HELP.into(),
                _ => return None,
            };
            Some(self.finding(side, named, "which does not exist", help))
        };
        missing.iter().filter_map(finding).collect()
    }

    /// The instruction files that new lines name, and that git ignores. Their author has them, and nobody else.
    fn newly_named_and_ignored(&self, change: &Change, texts: &Texts) -> Vec<Finding> {
        let side = change.newer;
        let finding = |(text, mention): (Text, &PathMention)| {
            let named = Named::if_missing(side, text, mention)?;
            let mut readings = named.readings(side.world.snapshot());
            let (_, path) = readings.find(|(_, path)| !named.is_bare() && side.ignored.contains(path))?;
            let help =
                format!("commit it with `git add -f {path}`, or narrow the line of .gitignore that takes it");
            (!text.had_line(change, &mention.span))
                .then(|| self.finding(side, &named, "which git ignores, so that nobody else gets it", help))
        };
        let wanted = path_mentions(texts).filter(|(_, mention)| is_shared_instruction_file(&mention.path));
        wanted.filter_map(finding).collect()
    }

    /// The paths in older lines that this change takes away.
    fn removed_by<'a>(&self, change: &Change, texts: &'a Texts) -> Vec<Finding> {
        let (side, mut went) = (change.newer, FxHashMap::<&str, Vec<&str>>::default());
        for changed in change.delta.iter().filter(|changed| changed.after.is_none()) {
            went.entry(file_name(&changed.path)).or_default().push(&changed.path);
        }
        if went.is_empty() {
            return Vec::new();
        }
        let older = change.older.world.snapshot();
        let former = |named: &Named<'a>| named.former(older, went.get(named.name())?.iter().copied());
        let is_stale =
            |named: &Named<'a>| former(named).is_some() && named.text.had_line(change, &named.mention.span);
        let (missing, namesakes) =
            missing(side, texts, |_, mention| went.contains_key(file_name(&mention.path)), is_stale);
        let finding = |named: &Named<'a>| {
            let (base, path) = former(named)?;
            let removal = Removal { renamed_to: change.successors.of(&path), removed_in: None };
            let verb = if removal.renamed_to.is_some() { "moves" } else { "removes" };
            self.proven(
                side,
                named,
                &namesakes,
                Fate { base, path, removal },
                &format!("which this change {verb}"),
            )
        };
        missing.iter().filter_map(finding).collect()
    }

    /// The paths that were there when their lines were written.
    fn gone_earlier(&self, side: &Side, timeline: &Timeline, texts: &Texts) -> Vec<Finding> {
        let (missing, namesakes) = missing(side, texts, |_, _| true, |_| true);
        let prove = |branch: &Timeline, dated| {
            let finding = |(age, named, (base, path)): (Age, _, (&str, String))| {
                let age = branch.removal(age, |snapshot| snapshot.node(&path).is_some());
                let renamed_to =
                    latest_name(branch, age, &path).filter(|new| side.world.snapshot().node(new).is_some());
                let (fault, removed_in) =
                    removed_in_commit(branch, age, if renamed_to.is_some() { "moved" } else { "removed" });
                let fate = Fate { base, path, removal: Removal { removed_in, renamed_to } };
                Some((named, self.proven(side, named, &namesakes, fate, &fault)?))
            };
            former_paths(branch, dated).into_par_iter().filter_map(finding).collect()
        };
        let missing = missing.iter().collect();
        timeline.trace(missing, &|named| named.text.place_of(side, &named.mention.span), &prove)
    }
}
