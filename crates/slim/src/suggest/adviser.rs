//! Decides about each unit of a file, from the top down. The largest with evidence and no blocker gets the move.

use ctxgate_context::{
    Task,
    pattern::{rule_matches, rule_patterns},
    snapshot::Ignored,
};

use super::{
    evidence::{self, Scope, Subject},
    guards,
    inventory::Inventory,
    unit::{Candidate, Unit},
};
use crate::{
    apply::{has_other_readers, rule_path},
    generated, outline,
    prelude::*,
};

/// A shorter text is not worth a file of its own.
const MIN_SCOPED: Tokens = Tokens(120);
/// Text on demand may go unread, so it has to save more.
const MIN_ON_DEMAND: Tokens = Tokens(400);
/// A file about one subject reads best whole, so only a large part is split off.
const MIN_SPLIT: Tokens = Tokens(600);
/// A file says within this many sentences what its project is called.
const INTRODUCTION: usize = 6;

/// What kind of file a section is in.
#[derive(Clone, Copy, Default, PartialEq)]
enum FileKind {
    /// A directory's own file, which is about many things.
    #[default]
    General,
    /// A rule or an import, which its author wrote about one subject.
    Topical,
    /// The same, but with a section that has to stay, so that its title is no guide to the others.
    Mixed,
}

/// What a unit passes on to its subsections.
#[derive(Clone, Default)]
struct Inherited {
    is_moved: bool,
    file: FileKind,
    /// What a title above is about, if that has to stay.
    topic: Option<&'static str>,
    /// A scope that the author stated above, with the rule that the subsections then share.
    scope: Option<(Scope, String)>,
}

pub(super) struct Adviser<'a> {
    world: &'a World,
    inventory: &'a Inventory<'a>,
    tasks: &'a [Task],
    /// Whether git would take a new rule.
    may_add_rules: bool,
}

impl<'a> Adviser<'a> {
    pub fn new(world: &'a World, inventory: &'a Inventory<'a>, tasks: &'a [Task]) -> Self {
        let may_add_rules = !Ignored::new(world.snapshot()).contains(&rule_path("new"));
        Self { world, inventory, tasks, may_add_rules }
    }

    /// `candidates` are one file's, each before those in it.
    pub fn advise(&self, candidates: Vec<Candidate>) -> Vec<Unit> {
        let opening =
            candidates.iter().take(1).flat_map(|whole| whole.reading.sentences.iter().take(INTRODUCTION));
        let introduction: Vec<String> = opening.flat_map(|sentence| sentence.words.clone()).collect();
        let mut above = vec![Inherited::default()];
        let decided = candidates.into_iter().map(|mut candidate| {
            above.truncate(candidate.unit.level + 1);
            let passed_on = self.decide(&mut candidate, &above[above.len() - 1], &introduction);
            above.push(passed_on);
            candidate.unit
        });
        decided.collect()
    }

    /// Fills in a unit's evidence, blockers and suggestion.
    fn decide(&self, candidate: &mut Candidate, above: &Inherited, introduction: &[String]) -> Inherited {
        let Candidate { unit, title, reading, file, .. } = &*candidate;
        let is_whole = unit.level == 0;
        // The title of a directory's own file names the project, and not what the text is about.
        let is_general =
            || claude::is_directory_file(file_name(&unit.path)) || has_other_readers(self.world, *file);
        if is_whole && is_general() || !is_prose(&unit.path) {
            return Inherited::default();
        }
        let subject = Subject { title, reading, dir: parent(&unit.path), inventory: self.inventory };
        let declared = is_whole.then(|| evidence::declared(self.world.document(*file))).flatten();
        let is_declared = declared.is_some();
        let own = declared.or_else(|| subject.scope());
        let shared =
            above.scope.clone().filter(|(outer, _)| own.as_ref().is_none_or(|own| outer.covers(own)));
        let scope = match (own, &above.scope) {
            (Some(own), Some((outer, _))) if !own.is_stated || outer.covers(&own) => Some(outer.with(own)),
            (own, outer) => own.or_else(|| outer.clone().map(|(scope, _)| scope)),
        };
        let is_manual = scope.is_none() && guards::is_product_manual(reading, introduction);
        let manual =
            is_manual.then(|| "it lists the commands of the product, and not those that build it".into());
        let reference = manual.or_else(|| subject.reference());
        let topic = guards::topic_of_title(title).or(above.topic);
        // Its author has decided already where it is needed, for another tool.
        let mut blockers = if is_declared { Vec::new() } else { self.blockers(candidate, topic, is_manual) };
        if let Some(at) = guards::ban_on_edits(reading).filter(|_| scope.is_none() && reference.is_some()) {
            let line = self.world.document(*file).line_of(candidate.span.start + at);
            blockers.push(format!("line {line} forbids an edit, which nobody would look up first"));
        }

        let may_move = match above.file {
            _ if above.is_moved || !blockers.is_empty() => false,
            FileKind::General => true,
            FileKind::Topical => unit.level == 1 && unit.tokens >= MIN_SPLIT,
            FileKind::Mixed => false,
        };
        let suggestion = match (&scope, &reference) {
            (Some(scope), _) if may_move && unit.tokens >= MIN_SCOPED => {
                Some(self.scoped_move(unit, scope, shared.as_ref().map(|(_, rule)| rule.clone())))
            }
            (None, Some(_)) if may_move && unit.tokens >= MIN_ON_DEMAND => {
                Some(unit.move_to(Destination::Pointer))
            }
            _ => None,
        };
        let stated = scope.clone().filter(|scope| scope.is_stated).map(|scope| {
            let is_inherited = above.scope.as_ref().is_some_and(|(outer, _)| outer.why == scope.why);
            let why = if is_inherited {
                scope.why
            } else {
                format!("it is part of {}: {}", unit.name(), scope.why)
            };
            (Scope { why, ..scope }, self.unused_rule(title))
        });
        let file = match is_whole {
            true if scope.is_some() && guards::has_guarded_heading(reading) => FileKind::Mixed,
            true => FileKind::Topical,
            false => above.file,
        };
        let is_moved = above.is_moved || suggestion.is_some();
        let unit = &mut candidate.unit;
        unit.task_share = scope.as_ref().and_then(|scope| self.task_share(&scope.patterns));
        unit.evidence = scope.map(|scope| scope.why).into_iter().chain(reference).collect();
        (unit.blockers, unit.suggestion) = (blockers, suggestion);
        Inherited { is_moved, file, topic, scope: shared.or(stated) }
    }

    fn scoped_move(&self, unit: &Unit, scope: &Scope, shared_rule: Option<String>) -> Move {
        match self.package_for(scope, unit.level == 0) {
            Some(dir) => Move { target: Some(dir), ..unit.move_to(Destination::Package) },
            None => {
                Move { paths: scope.patterns.clone(), target: shared_rule, ..unit.move_to(Destination::Rule) }
            }
        }
    }

    fn blockers(&self, candidate: &Candidate, topic: Option<&str>, is_manual: bool) -> Vec<String> {
        let document = self.world.document(candidate.file);
        let mut blockers = Vec::new();
        if !guards::is_english(&candidate.reading) {
            blockers.push("it is not all in English, so ctxgate cannot tell what has to stay".into());
        }
        if let Some(range) = generated::within(document, &candidate.span) {
            let line = document.line_of(range.start);
            blockers.push(format!("a program writes the text from line {line} on"));
        }
        let counts = |topic: &str| !is_manual || topic != guards::COMMANDS;
        if let Some(topic) = topic.filter(|topic| counts(topic)) {
            blockers.push(format!("it is about {topic}, which no file triggers"));
        }
        let topics = guards::topics(&candidate.reading);
        for (at, own) in topics.into_iter().filter(|(_, own)| Some(*own) != topic && counts(own)) {
            let line = document.line_of(candidate.span.start + at);
            blockers.push(format!("line {line} is about {own}, which no file triggers"));
        }
        let imports = document.imports.iter().zip(&self.world.layout().file(candidate.file).imports);
        let mut own = imports.filter(|(import, _)| candidate.span.contains(&import.span.start));
        if let Some(imported) = own.find_map(|(_, reference)| reference.file()) {
            blockers.push(format!("it imports {}, which would leave with it", self.world.show(imported)));
        }
        if guards::is_for_every_task(&candidate.title) {
            blockers.push("its title says that it is for every task".into());
        }
        blockers
    }

    /// The directory whose own file a text should join, where that is better than a rule.
    fn package_for(&self, scope: &Scope, is_whole: bool) -> Option<String> {
        let dirs: Vec<&str> =
            scope.patterns.iter().filter_map(|it| it.strip_prefix('/')?.strip_suffix("/**")).collect();
        let &[dir] = &dirs[..] else { return None };
        let has_own = self.world.snapshot().node(&format!("{dir}/{}", claude::INSTRUCTIONS)).is_some();
        (!is_whole && scope.patterns.len() == 1 && (has_own || !self.may_add_rules)).then(|| dir.into())
    }

    fn unused_rule(&self, title: &str) -> String {
        let name = outline::slug(title);
        let is_free = self.world.snapshot().node(&rule_path(&name)).is_none();
        rule_path(&if is_free { name } else { name + "-scoped" })
    }

    fn task_share(&self, patterns: &[String]) -> Option<f64> {
        let patterns = rule_patterns(&patterns.iter().map(String::as_str).collect::<Vec<_>>());
        let loading =
            self.tasks.iter().filter(|task| task.files.iter().any(|file| rule_matches(&patterns, file)));
        let percent = (loading.count() * 100).checked_div(self.tasks.len())?;
        Some(percent as f64 / 100.0)
    }
}
