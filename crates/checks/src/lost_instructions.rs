use std::collections::BTreeMap;

use ctxgate_context::{
    Area, Explain, FileId, History, Load, Reason, Skip, Uncounted, Why,
    listing::{Stray, StrayReason},
    pattern::Name,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{check::alters_any_path, listed::with_reach, prelude::*};

declare! {
    /// A file that still exists, and as a side effect no longer loads where it did.
    ///
    /// A new `CLAUDE.md` hides every `AGENTS.md`. A new deny rule or a broad exclude catches a rule. An
    /// unclosed code fence swallows the imports below it. A link or an import now leads out of the repository.
    /// None of these shows in the diff of the file that is lost.
    ///
    /// Only a comparison reports it. It is silent where the loss is plainly meant: the file's own `paths`
    /// changed, an exclude names it, or its import was removed.
    LostInstructions = "lost-instructions", Warning
}

/// Each takes a session of its own to explain, so no more are looked into.
const MAX_LOSSES: usize = 2000;

/// The first place where a file is lost, and in how many directories it is.
struct Loss<'a> {
    load: &'a Load,
    area: &'a Area,
    /// The file whose read loaded it, unless the launch did.
    read: Option<&'a str>,
    directories: usize,
}

impl ChangeCheck for LostInstructions {
    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        Difference::against_each(changes, |change| {
            let mut difference = self.regressions(change);
            difference
                .new
                .extend(alters_any_path(change).then(|| self.no_longer_listed(change)).into_iter().flatten());
            difference
        })
    }
}

impl LostInstructions {
    /// The links to skills, commands and subagents that now lead where ctxgate does not follow.
    fn no_longer_listed(&self, change: &Change) -> Vec<Finding> {
        let side = change.newer;
        let strays = side.world.folders().all().flat_map(|folder| &folder.strays);
        let lost = strays.filter(|stray| {
            matches!(stray.reason, StrayReason::Uncounted(_))
                && change.older.world.folders().files().any(|old| stray.path.contains(&old.path))
        });
        let finding = |stray: &Stray| {
            let (path, noun) = (side.show(&stray.path), stray.kind.noun());
            let message =
                format!("the {noun} {path} now leads out of the repository, so not every clone has it");
            let home = claude::home(&path).to_owned();
            let finding = Finding::new(self, Spot::path(path), message);
            Finding { home, ..finding.help("keep the text in a plain file of this repository") }
        };
        with_reach(side, lost.map(finding).collect())
    }

    fn regressions(&self, change: &Change) -> Difference {
        if change.keeps_layout() {
            return Difference::default();
        }
        let (before, after) = (change.older_instructions(), change.newer.world);
        let successors: FxHashMap<FileId, FileId> =
            after.layout().file_ids().filter_map(|id| Some((change.older_file(id)?, id))).collect();
        let (mut losses, mut known) =
            (BTreeMap::<FileId, Loss>::new(), FxHashMap::<Vec<usize>, FxHashSet<FileId>>::default());
        let areas = before.atlas().areas().zip(change.newer.policy.survey(after.atlas(), ""));
        for (old, (new, ..)) in areas.filter(|(_, (.., is_ignored))| !is_ignored) {
            let key = old
                .contexts()
                .map(|context| context.id())
                .chain([usize::MAX])
                .chain(new.contexts().map(|context| context.id()));
            let lost = known.entry(key.collect()).or_insert_with(|| {
                let [launched, read]: [FxHashSet<FileId>; 2] =
                    [new.launch.files().collect(), new.reads().flat_map(|(read, _)| read.files()).collect()];
                let is_lost = |load: &Load, now: &FxHashSet<FileId>| {
                    successors.get(&load.file).is_none_or(|id| !now.contains(id))
                };
                let at_launch =
                    old.launch.loads().filter(|load| is_lost(load, &launched)).map(|load| (load, None));
                let on_read = old.reads().flat_map(|(read, name)| {
                    read.loads().map(move |load| (load, Some(name.unwrap_or(Name::IMAGINARY))))
                });
                let mut lost = FxHashSet::default();
                for (load, read) in at_launch.chain(on_read.filter(|(load, _)| is_lost(load, &read))) {
                    losses.entry(load.file).or_insert(Loss { load, area: old, read, directories: 0 });
                    lost.insert(load.file);
                }
                lost
            });
            for id in lost.iter() {
                losses.entry(*id).and_modify(|loss| loss.directories += 1);
            }
        }
        Difference {
            new: losses
                .values()
                .take(MAX_LOSSES)
                .filter_map(|loss| self.finding(change, loss, &successors))
                .collect(),
            fixed: Vec::new(),
        }
    }

    fn finding(
        &self,
        change: &Change,
        loss: &Loss,
        successors: &FxHashMap<FileId, FileId>,
    ) -> Option<Finding> {
        let (side, root) = (change.newer, &change.newer.world.view().root);
        let path = change.renames.newer_path(change.older.inside(change.older.real(loss.load.file))?);
        let (dir, id) = (root.join(loss.area.path()), successors.get(&loss.load.file).copied());
        let session = side
            .world
            .explain(if loss.read.is_some() { root.clone() } else { dir.clone() }, Explain::Everything);
        let read =
            loss.read.map(|name| session.read(&dir.join(name), &mut History::default())).unwrap_or_default();
        let mut skips = read
            .skips
            .iter()
            .chain(&session.at_launch().skips)
            .filter(|skip| skip.file.is_some() && skip.file == id || skip.path == root.join(path));
        let loads = || session.at_launch().loads.iter().chain(&read.loads);
        let lost_text = change.older.world.document(loss.load.file);
        // The file that took its place can load with a text of its own, as when two near copies become one.
        let takes_its_place =
            |file| *side.real(file) == root.join(path) || side.world.document(file).has_same_text(lost_text);
        if loads().any(|load| takes_its_place(load.file)) {
            return None;
        }
        let importer = match loss.load.why {
            Why::Import(by, _) => successors.get(&by).copied(),
            _ => None,
        };
        // A rule is known by its real path, and not by the link that leads to it.
        let rules = change.older.world.layout().places().into_iter().flat_map(|(_, place)| &place.rules);
        let rule_entry = rules
            .into_iter()
            .find(|rule| rule.reference.path == loss.load.path)
            .map_or(loss.load.path.clone(), |rule| rule.entry.clone());
        let is_its_way = |skip: &&Skip| match skip.why {
            Why::Import(by, _) => Some(by) == importer && skip.path.name() == loss.load.path.name(),
            _ => skip.path.contains(&loss.load.path) || skip.path.contains(&rule_entry),
        };
        let uncounted = read
            .skips
            .iter()
            .chain(&session.at_launch().skips)
            .filter(is_its_way)
            .find(|skip| matches!(skip.reason, Reason::Uncounted(_)));
        if uncounted.is_none() && side.world.snapshot().node(path).is_none() {
            return None;
        }
        let skip = uncounted.or_else(|| skips.next());
        let (cause, related, help) = match skip.map(|skip| &skip.reason) {
            Some(Reason::Uncounted(why)) => {
                let (related, way) = match skip?.why {
                    Why::Import(by, index) => (
                        side.spot_at(by, side.world.document(by).imports[index as usize].span.clone()),
                        "its import",
                    ),
                    _ => (Spot::path(side.show(&skip?.path)), "its link"),
                };
                let cause = match why {
                    Uncounted::Outside => {
                        format!("{way} now leads out of the repository, where a fresh clone has nothing")
                    }
                    Uncounted::Submodule => {
                        format!("{way} now leads into a submodule, which not every clone has")
                    }
                    // It still loads, and `filtered-file` says that it is no longer counted.
                    Uncounted::Filtered => return None,
                };
                (cause, Some(related), "keep the text in a plain file of this repository")
            }
            Some(reason @ Reason::HiddenBy(hider)) => (
                format!("it is {}", reason.describe(side.world.view())),
                Some(Spot::path(side.show(hider)).label("hides it")),
                "import it from a CLAUDE.md beside it or above it",
            ),
            Some(Reason::Excluded { pattern, .. }) if names_a_file(pattern) => return None,
            Some(
                reason
                @ (Reason::Excluded { settings, pattern } | Reason::Denied { settings, rule: pattern }),
            ) => (
                format!("it is {}", reason.describe(side.world.view())),
                Some(side.settings_spot(settings, &[pattern])),
                "narrow the pattern",
            ),
            Some(reason @ (Reason::TooDeep | Reason::TooLarge | Reason::Disabled(_) | Reason::Mode(_))) => (
                format!("it is {}", reason.describe(side.world.view()))
                    .replace("it is the client", "the client"),
                None,
                "undo that, or bring the text in another way",
            ),
            Some(_) => return None,
            None => {
                let Why::Import(by, index) = loss.load.why else { return None };
                let importer = importer.filter(|&by| loads().any(|load| load.file == by))?;
                let old = change.older.world.document(by);
                let (written, visible) = (
                    &old.source[old.imports[index as usize].span.clone()],
                    side.world.document(importer).visible(),
                );
                let is_whole = |at: &usize| {
                    visible[..*at].chars().next_back().is_none_or(|c| c.is_whitespace() || "([:".contains(c))
                        && !visible[at + written.len()..].starts_with(char::is_alphanumeric)
                };
                let at = visible.match_indices(written).map(|(at, _)| at).find(is_whole)?;
                let is_parsed =
                    side.world.document(importer).imports.iter().any(|import| import.span.start == at);
                let cause = if is_parsed {
                    "now leads elsewhere"
                } else if visible[..at].ends_with(['(', '[', ':']) {
                    "no longer follows a space, which an import must"
                } else {
                    "now stands in a code block or in HTML, where the client does not look"
                };
                let cause = format!("`{written}` in {} {cause}", side.world.show(importer));
                (
                    cause,
                    Some(side.spot_at(importer, at..at + written.len())),
                    "mend the import, or remove it if the file is no longer needed",
                )
            }
        };
        let message = format!(
            "{path} ({:#}) no longer loads in {}: {cause}",
            lost_text.tokens(),
            count(loss.directories, "directory")
        );
        let spot = id.map_or(Spot::path(path), |id| side.spot(id));
        Some(Finding {
            related: related.into_iter().collect(),
            ..Finding::new(self, spot, message).help(help).directories(loss.directories)
        })
    }
}

/// Whether an exclude spells out a file or a directory, as against catching it by a wildcard.
fn names_a_file(pattern: &str) -> bool {
    !pattern.starts_with('!')
        && pattern
            .split('/')
            .any(|name| !matches!(name, "" | claude::DIR | claude::RULES) && !name.contains(['*', '?']))
}
