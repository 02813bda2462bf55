mod evidence;
mod naming;

use ctxgate_compare::search;
use ctxgate_context::{Document, FileId, Scope, file_name, join, memory::Note};
use evidence::{Text, bases, evidence, locate};
use naming::{files_naming, mentions_of};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prelude::*;
use crate::text::mentions::{self, PathMention};

declare! {
    /// A path in a link or a code span that does not exist.
    ///
    /// Claude trusts what instructions say about the repository, and spends turns looking for a file that
    /// has moved.
    ///
    /// A comparison reports any path that existed and that the change removes or moves, in a command too. A
    /// plain check cannot tell a stale path from an example, so it reports only relative links, and code spans
    /// whose directory exists while no path in the repository ends like them. Paths that git ignores, and
    /// those that the sentence calls new, old or an example, are left alone.
    ///
    /// The personal view also checks the paths in memory, topic files included, and the links in your own files.
    StalePath = "stale-path", Warning
}

const MOVES: &str = "which this change moves";

impl StateCheck for StalePath {
    fn affected(&self, change: &Change) -> Focus {
        let (side, names) = (change.newer, search::changed_names(change.delta));
        let naming = if names.is_empty() { Vec::new() } else { files_naming(side, &names) };
        naming.into_iter().chain(change.edited.iter().copied()).collect()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        self.find(side, focus, |_, _| Past::Unknown)
    }

    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        Difference::against_each(changes, |change| self.regressions(change))
    }
}

/// What the older side of a comparison says about a missing path.
enum Past {
    Unknown,
    Existed(String),
    /// To this path.
    Moved(String),
    AlreadyMissing,
}

impl StalePath {
    fn regressions(&self, change: &Change) -> Difference {
        let focus = focus(self, change);
        if focus.is_nothing() {
            return Difference::default();
        }
        let (older, mut went) = (&change.older, FxHashMap::<&str, Vec<&str>>::default());
        for changed in change.delta.iter().filter(|changed| changed.after.is_none()) {
            went.entry(file_name(&changed.path)).or_default().push(&changed.path);
        }
        let new = self.find(change.newer, &focus, |id, mention| {
            let Some(old) = change.older_file(id).filter(|&old| {
                mentions_of(older, old).paths.binary_search_by(|was| was.path.cmp(&mention.path)).is_ok()
            }) else {
                return Past::Unknown;
            };
            let namesakes =
                went.get(file_name(&mention.path)).filter(|_| !mention.is_link && mention.path.contains('/'));
            let by_ending =
                || namesakes?.iter().find(|path| ends_like(path, &mention.path)).map(|path| path.to_string());
            locate(older, &Text::of(older, old), mention).or_else(by_ending).map_or(
                Past::AlreadyMissing,
                |path| match change.destination(&path) {
                    Some(newer) => Past::Moved(newer),
                    None => Past::Existed(path),
                },
            )
        });
        // A stale path is mended when it exists again or is no longer named, not when the evidence weakens.
        let still_named = |id: FileId| {
            let (mentions, path) = (mentions_of(change.newer, id), change.newer.world.show(id));
            let missing = mentions
                .paths
                .iter()
                .filter(|mention| locate(change.newer, &Text::of(change.newer, id), mention).is_none());
            missing.map(|mention| (path.clone(), mention.path.clone())).collect::<Vec<_>>()
        };
        let mut fixed = self.inspect(older, &focus);
        if !fixed.is_empty() {
            let remaining: FxHashSet<_> =
                change.newer.files(&focus).into_iter().flat_map(still_named).collect();
            fixed.retain(|old| {
                !remaining.contains(&(
                    change.renames.newer_path(&old.spot.path).to_owned(),
                    old.identity.subject.clone(),
                ))
            });
        }
        Difference { new, fixed }
    }

    fn find(&self, side: &Side, focus: &Focus, past: impl Fn(FileId, &PathMention) -> Past) -> Vec<Finding> {
        let files =
            side.files(focus).into_iter().filter(|&id| side.is_prose(id)).map(|id| Text::of(side, id));
        let notes = side.stores.iter().flat_map(|store| &store.files);
        let is_loaded = |note: &&Note| side.world.layout().file_ids().any(|id| *side.real(id) == note.path);
        let topics = notes.filter(|note| !note.is_index() || !is_loaded(note)).map(|note| Text {
            id: None,
            real: &note.path,
            document: &note.document,
            scope: Scope::Memory,
        });
        let texts: Vec<Text> = files.chain(topics).collect();
        let documents: Vec<_> = texts.iter().map(|text| text.document).collect();
        let all = Document::derive_all(&documents, 0, mentions::find);
        let mut missing = Vec::new();
        for (text, mention) in texts
            .iter()
            .zip(&all)
            .flat_map(|(text, mentions)| mentions.paths.iter().map(move |mention| (text, mention)))
        {
            if bases(side, text, mention).is_empty() || locate(side, text, mention).is_some() {
                continue;
            }
            match text.id.map_or(Past::Unknown, |id| past(id, mention)) {
                // Git drops a directory with its last file, and the text may well expect that.
                Past::Existed(_)
                    if mention.is_dir && mentions::is_hedged(&text.document.source, &mention.span) => {}
                Past::Existed(path) => {
                    missing.push((text, mention, path, "which this change moves or removes"))
                }
                Past::Moved(path) => missing.push((text, mention, path, MOVES)),
                Past::Unknown => missing.extend(
                    evidence(side, text, mention).map(|path| (text, mention, path, "which does not exist")),
                ),
                Past::AlreadyMissing => {}
            }
        }
        let is_ignored = |text, mention: &PathMention| {
            let mut paths =
                bases(side, text, mention).into_iter().filter_map(|base| join(base, &mention.path));
            paths.any(|path| side.ignored.contains(&path))
        };
        missing.retain(|&(text, mention, ..)| {
            !is_ignored(text, mention) && text.id.is_none_or(|id| side.is_live(id))
        });
        let namesakes = search::by_name(
            side.world.snapshot(),
            missing.iter().map(|(_, mention, ..)| file_name(&mention.path)),
        );
        let findings = missing.into_iter().filter_map(|(text, mention, path, fault)| {
            let others = namesakes.get(file_name(&mention.path));
            if !mention.is_link && others.iter().any(|other| ends_like(other, &mention.path)) {
                return None;
            }
            let help = match (others.iter().find(|other| other.eq_ignore_ascii_case(&path)), others) {
                _ if fault == MOVES => format!("it is now {path}"),
                (Some(other), _) => format!("its case differs: the file is {other}"),
                (None, [other]) => format!("the only one of that name is {other}"),
                _ => "name the path that took its place, or remove the mention".into(),
            };
            let spot = Spot::file(side.show(text.real), text.document).at(mention.span.clone());
            let message = format!("{} names `{}`, {fault}", spot.path, mention.path);
            Some(Finding {
                file: text.id,
                ..Finding::new(self, spot, message).subject(&mention.path).help(help)
            })
        });
        findings.collect()
    }
}

fn ends_like(path: &str, mention: &str) -> bool {
    let mention = mention.trim_start_matches("../").trim_start_matches("./");
    path.strip_suffix(mention).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}
