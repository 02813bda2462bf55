use ctxgate_context::{
    Area, Load, Skip, Step, Uncounted,
    listing::{Stray, StrayReason},
    pattern::Name,
};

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

const KEEP_INSIDE: &str = "keep the text in a plain file of this repository";

/// For each older file that lives on, its newer id.
type NewerIds = FxHashMap<FileId, FileId>;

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
            let mut new = self.no_longer_loaded(change);
            if alters_any_path(change) {
                new.extend(self.no_longer_listed(change));
            }
            Difference::only_new(new)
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
            Finding::new(self, Spot::path(&path), message).help(KEEP_INSIDE).home(claude::home(&path))
        };
        with_reach(side, lost.map(finding).collect())
    }

    fn no_longer_loaded(&self, change: &Change) -> Vec<Finding> {
        if change.keeps_layout() {
            return Vec::new();
        }
        let (before, after) = (change.older_instructions(), change.newer.world);
        let successors: NewerIds =
            after.layout().file_ids().filter_map(|id| Some((change.older_file(id)?, id))).collect();
        let (mut losses, mut known) =
            (BTreeMap::<FileId, Loss>::new(), FxHashMap::<[Vec<usize>; 2], FxHashSet<FileId>>::default());
        let areas = before.atlas().areas().zip(change.newer.policy.survey(after.atlas(), ""));
        for (old, (new, ..)) in areas.filter(|(_, (.., is_ignored))| !is_ignored) {
            let key = [old, new].map(|area| area.contexts().map(|context| context.id()).collect());
            let lost = known.entry(key).or_insert_with(|| {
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
        losses.values().take(MAX_LOSSES).filter_map(|loss| self.finding(change, loss, &successors)).collect()
    }

    fn finding(&self, change: &Change, loss: &Loss, successors: &NewerIds) -> Option<Finding> {
        let side = change.newer;
        let path = change.renames.newer_path(change.older.inside(change.older.real(loss.load.file))?);
        let (absolute, id) = (side.absolute(path), successors.get(&loss.load.file).copied());
        let dir = side.absolute(loss.area.path());
        let Step { loads, skips, .. } = match loss.read {
            Some(name) => side.replay(side.absolute(""), Some(dir.join(name))),
            None => side.replay(dir, None),
        };
        let lost_text = change.older.world.document(loss.load.file);
        // The file that took its place can load with a text of its own, as when two near copies become one.
        let takes_its_place =
            |file| *side.real(file) == absolute || side.world.document(file).has_same_text(lost_text);
        if loads.iter().any(|load| takes_its_place(load.file)) {
            return None;
        }
        let importer = match loss.load.why {
            Why::Import(by, _) => successors.get(&by).copied(),
            _ => None,
        };
        // A rule is known by its real path, and not by the link that leads to it.
        let rule = change.older.rules().find(|rule| rule.reference.path == loss.load.path);
        let rule_entry = rule.map_or(&loss.load.path, |rule| &rule.entry);
        let is_its_way = |skip: &&Skip| match skip.why {
            Why::Import(by, _) => Some(by) == importer && skip.path.name() == loss.load.path.name(),
            _ => skip.path.contains(&loss.load.path) || skip.path.contains(rule_entry),
        };
        let uncounted =
            skips.iter().filter(is_its_way).find(|skip| matches!(skip.reason, Reason::Uncounted(_)));
        if uncounted.is_none() && side.world.snapshot().node(path).is_none() {
            return None;
        }
        let finding = |cause: &str, help: &str| {
            let (tokens, reach) = (lost_text.tokens(), count(loss.directories, "directory"));
            let message = format!("{path} ({tokens:#}) no longer loads in {reach}: {cause}");
            let spot = id.map_or(Spot::path(path), |id| side.spot(id));
            Finding::new(self, spot, message).help(help).directories(loss.directories)
        };
        let is_its_own = |skip: &&Skip| skip.file.is_some() && skip.file == id || skip.path == absolute;
        let Some(skip) = uncounted.or_else(|| skips.iter().find(is_its_own)) else {
            let Why::Import(by, index) = loss.load.why else { return None };
            let importer = importer.filter(|&by| loads.iter().any(|load| load.file == by))?;
            let old = change.older.world.document(by);
            let (cause, spot) =
                broken_in_place(side, importer, &old.source[old.imports[index as usize].span.clone()])?;
            let help = "mend the import, or remove it if the file is no longer needed";
            return Some(finding(&cause, help).related(spot));
        };
        let cause = format!("it is {}", skip.reason.describe(side.world.view()));
        Some(match &skip.reason {
            Reason::Uncounted(why) => {
                let (related, way) = match skip.why {
                    Why::Import(by, index) => {
                        let import = &side.world.document(by).imports[index as usize];
                        (side.spot_at(by, import.span.clone()), "its import")
                    }
                    _ => (Spot::path(side.show(&skip.path)), "its link"),
                };
                let end = match why {
                    Uncounted::Outside => "out of the repository, where a fresh clone has nothing",
                    Uncounted::Submodule => "into a submodule, which not every clone has",
                    // It still loads, and `filtered-file` says that it is no longer counted.
                    Uncounted::Filtered => return None,
                };
                finding(&format!("{way} now leads {end}"), KEEP_INSIDE).related(related)
            }
            Reason::HiddenBy(hider) => finding(&cause, "import it from a CLAUDE.md beside it or above it")
                .related(Spot::path(side.show(hider)).label("hides it")),
            Reason::Excluded { pattern, .. } if names_a_file(pattern) => return None,
            Reason::Excluded { settings, pattern } | Reason::Denied { settings, rule: pattern } => {
                finding(&cause, "narrow the pattern").related(side.settings_spot(settings, &[pattern]))
            }
            Reason::TooDeep | Reason::TooLarge | Reason::Disabled(_) | Reason::Mode(_) => {
                let cause = cause.replace("it is the client", "the client");
                finding(&cause, "undo that, or bring the text in another way")
            }
            _ => return None,
        })
    }
}

/// Why an import that is still `written` in a file no longer loads what it did, and where it stands.
fn broken_in_place(side: &Side, importer: FileId, written: &str) -> Option<(String, Spot)> {
    let visible = side.world.document(importer).visible();
    let is_whole = |at: &usize| {
        visible[..*at].chars().next_back().is_none_or(|c| c.is_whitespace() || "([:".contains(c))
            && !visible[at + written.len()..].starts_with(char::is_alphanumeric)
    };
    let at = visible.match_indices(written).map(|(at, _)| at).find(is_whole)?;
    let fault = if side.imports(importer).any(|(import, _)| import.span.start == at) {
        "now leads elsewhere"
    } else if visible[..at].ends_with(['(', '[', ':']) {
        "no longer follows a space, which an import must"
    } else {
        "now stands in a code block or in HTML, where the client does not look"
    };
    let spot = side.spot_at(importer, at..at + written.len());
    Some((format!("`{written}` in {} {fault}", spot.path), spot))
}

/// Whether an exclude spells out a file or a directory, as against catching it by a wildcard.
fn names_a_file(pattern: &str) -> bool {
    !pattern.starts_with('!')
        && pattern
            .split('/')
            .any(|name| !matches!(name, "" | claude::DIR | claude::RULES) && !name.contains(['*', '?']))
}
