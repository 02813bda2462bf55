//! Lists the units of some instruction files, and suggests a move for each where the evidence is good.
//!
//! `evidence` says what a unit is about, and `guards` what must stay whatever the evidence. The largest unit
//! with evidence and no blocker gets the move. When in doubt there is none.

mod evidence;
mod guards;
mod inventory;
mod languages;
mod reading;

use std::{cmp::Reverse, ops::Range};

use ctxgate_context::{
    FileId, Task, Tokens, World, claude, file_name, parent,
    pattern::{rule_matches, rule_patterns},
    snapshot::Ignored,
};
use ctxgate_policy::{Masked, text::is_prose};
use evidence::{Scope, Subject};
use inventory::Inventory;
use rayon::prelude::*;
use reading::Reading;
use serde::Serialize;

use crate::{
    apply::has_other_readers,
    generated, outline,
    plan::{Destination, Move},
};

/// A shorter text is not worth a file of its own.
const MIN_SCOPED: Tokens = Tokens(120);
/// Text on demand may go unread, so it has to save more.
const MIN_ON_DEMAND: Tokens = Tokens(400);
/// A file about one subject reads best whole, so only a large part is split off.
const MIN_SPLIT: Tokens = Tokens(600);
/// No more sections of one file are looked at.
const MAX_SECTIONS: usize = 2000;

/// A whole file, or a heading with its subsections.
#[derive(Clone, Serialize)]
pub struct Unit {
    pub path: String,
    pub line: usize,
    /// Its last line.
    pub end: usize,
    /// Empty for a whole file.
    pub heading: String,
    pub tokens: Tokens,
    pub evidence: Vec<String>,
    pub blockers: Vec<String>,
    /// The part of the recent tasks that read a file which it is about, from 0 to 1.
    pub task_share: Option<f64>,
    #[serde(rename = "move")]
    pub suggestion: Option<Move>,
    /// 0 for a whole file, 1 for the sections that it is made of, and so on.
    pub level: usize,
}

impl Unit {
    pub fn contains(&self, other: &Self) -> bool {
        self.path == other.path
            && self.level <= other.level
            && self.line <= other.line
            && other.end <= self.end
    }

    /// Takes its suggestion back, for a reason that only trying it has shown.
    pub fn block(&mut self, why: String) {
        self.suggestion = None;
        self.blockers.push(why);
    }

    /// Its heading in quotes, or its path.
    pub fn name(&self) -> String {
        let heading: String = self.heading.chars().take(80).collect();
        if heading.is_empty() { self.path.clone() } else { format!("\"{heading}\"") }
    }
}

/// A unit with what is needed to decide about it.
struct Candidate {
    unit: Unit,
    file: FileId,
    title: String,
    span: Range<usize>,
    reading: Reading,
}

/// What a unit passes on to its subsections.
#[derive(Clone, Default)]
struct Inherited {
    is_moved: bool,
    /// Whether the file is a rule or an import, which its author wrote about one subject.
    is_in_topical_file: bool,
    /// Whether such a file also has a section that has to stay, so that its title is no guide to the others.
    is_in_mixed_file: bool,
    /// What a title above is about, if that has to stay.
    topic: Option<&'static str>,
    /// A scope that the author stated above, with the rule that all its subsections then share.
    scope: Option<(Scope, String)>,
}

/// The units of `files`, costliest first.
pub fn units(world: &World, files: &[FileId], tasks: &[Task]) -> Vec<Unit> {
    let by_file: Vec<Vec<Candidate>> = files.par_iter().map(|&file| candidates(world, file)).collect();
    let names = by_file.iter().filter_map(|all| all.first()).flat_map(|whole| whole.reading.names());
    let inventory = Inventory::new(world.snapshot(), names);
    let may_add_rules =
        !Ignored::new(world.snapshot()).contains(&format!("{}/{}/new.md", claude::DIR, claude::RULES));
    let adviser = Adviser { world, inventory: &inventory, tasks, may_add_rules };
    let mut units = Vec::new();
    for candidates in by_file {
        let opening = candidates.iter().take(1).flat_map(|whole| whole.reading.sentences.iter().take(6));
        let introduction: Vec<String> = opening.flat_map(|sentence| sentence.words.clone()).collect();
        let mut above = vec![Inherited::default()];
        for mut candidate in candidates {
            above.truncate(candidate.unit.level + 1);
            let passed_on = adviser.decide(&mut candidate, &above[above.len() - 1], &introduction);
            above.push(passed_on);
            units.push(candidate.unit);
        }
    }
    units.sort_by_cached_key(|unit| (Reverse(unit.tokens), unit.path.clone(), unit.level, unit.line));
    units
}

/// A file's units, each before those in it.
fn candidates(world: &World, file: FileId) -> Vec<Candidate> {
    let (document, path) = (world.document(file), world.show(file));
    let (visible, parts) = (document.visible(), outline::parts(document));
    let parts = if is_prose(&path) { &parts[..parts.len().min(MAX_SECTIONS)] } else { &[] };
    let sections = if parts.is_empty() { Vec::new() } else { Masked::new(&[], document).sections() };
    let candidate = |title: &str, span: Range<usize>, line, heading: &str, tokens, level| {
        let end = document.line_of(span.end.saturating_sub(1));
        let (path, heading, evidence, blockers) = (path.clone(), heading.into(), Vec::new(), Vec::new());
        let unit = Unit {
            path,
            line,
            end,
            heading,
            tokens,
            evidence,
            blockers,
            task_share: None,
            suggestion: None,
            level,
        };
        let reading =
            if is_prose(&unit.path) { Reading::of(&visible[span.clone()]) } else { Reading::default() };
        Candidate { unit, file, title: title.into(), span, reading }
    };
    // A title over all the other headings stands for the file.
    let title =
        parts.first().filter(|first| first.depth == 1 && parts.iter().skip(1).all(|part| part.depth > 1));
    let title = title.filter(|title| {
        parts.len() > 1 && visible[..title.span.start].trim().len() < 200
            || visible[..title.span.start].trim().is_empty()
    });
    let name =
        [title.map_or("", |title| &title.title), " ", file_name(&path).trim_end_matches(".md")].concat();
    let mut all = vec![candidate(&name, 0..visible.len(), 1, "", document.tokens(), 0)];
    let mut open: Vec<usize> = Vec::new();
    for part in parts.iter().skip(usize::from(title.is_some())) {
        let Some(section) = sections.iter().find(|section| section.line == part.line) else { continue };
        open.retain(|depth| *depth < part.depth);
        open.push(part.depth);
        all.push(candidate(
            &part.title,
            part.span.clone(),
            part.line,
            &section.heading,
            section.tokens,
            open.len(),
        ));
    }
    all
}

struct Adviser<'a> {
    world: &'a World,
    inventory: &'a Inventory<'a>,
    tasks: &'a [Task],
    /// Whether git would take a new rule.
    may_add_rules: bool,
}

impl Adviser<'_> {
    /// Fills in a unit's evidence, blockers and suggestion.
    fn decide(&self, candidate: &mut Candidate, above: &Inherited, introduction: &[String]) -> Inherited {
        let (path, is_whole) = (candidate.unit.path.clone(), candidate.unit.level == 0);
        // The title of a directory's own file names the project, and not what the text is about.
        if is_whole
            && (claude::is_directory_file(file_name(&path)) || has_other_readers(self.world, candidate.file))
            || !is_prose(&path)
        {
            return Inherited::default();
        }
        let (title, reading) = (&candidate.title, &candidate.reading);
        let subject = Subject { title, reading, dir: parent(&path), inventory: self.inventory };
        let declared = is_whole.then(|| evidence::declared(self.world.document(candidate.file))).flatten();
        let topic = guards::topic_of_title(title).or(above.topic);
        // The author has scoped it already, for another tool.
        let mut blockers = if declared.is_some() { Vec::new() } else { self.blockers(candidate, topic) };
        let own = declared.or_else(|| subject.scope());
        let shared =
            above.scope.clone().filter(|(scope, _)| own.as_ref().is_none_or(|own| scope.covers(own)));
        let scope = match (own, &above.scope) {
            (Some(own), Some((outer, _))) if !own.is_stated || outer.covers(&own) => Some(outer.with(own)),
            (own, outer) => own.or_else(|| outer.clone().map(|(scope, _)| scope)),
        };
        let mut reference = subject.reference();
        if scope.is_none() && guards::is_product_manual(reading, introduction) {
            blockers.retain(|blocker| !blocker.contains("about commands"));
            reference = Some("it lists the commands of the product, and not those that build it".into());
        }

        let unit = &candidate.unit;
        let plain = |to| Move {
            file: path.clone(),
            line: (!is_whole).then_some(unit.line),
            heading: (!is_whole).then(|| unit.heading.clone()),
            to,
            paths: Vec::new(),
            target: None,
            description: None,
        };
        let suggestion = match (&scope, &reference) {
            _ if above.is_moved || !blockers.is_empty() => None,
            _ if above.is_in_topical_file && (unit.level > 1 || unit.tokens < MIN_SPLIT) => None,
            _ if above.is_in_mixed_file => None,
            (Some(scope), _) if unit.tokens >= MIN_SCOPED => Some(match self.package_for(scope, is_whole) {
                Some(dir) => Move { target: Some(dir), ..plain(Destination::Package) },
                None => Move {
                    paths: scope.patterns.clone(),
                    target: shared.as_ref().map(|(_, rule)| rule.clone()),
                    ..plain(Destination::Rule)
                },
            }),
            (None, Some(_)) if unit.tokens >= MIN_ON_DEMAND => Some(plain(Destination::Pointer)),
            _ => None,
        };
        let passed_on = Inherited {
            is_moved: above.is_moved || suggestion.is_some(),
            is_in_topical_file: above.is_in_topical_file || is_whole,
            is_in_mixed_file: above.is_in_mixed_file
                || is_whole && scope.is_some() && guards::has_guarded_heading(reading),
            topic,
            scope: shared.or_else(|| {
                let scope = scope.clone().filter(|scope| scope.is_stated)?;
                Some((
                    Scope { why: format!("it is part of {}: {}", unit.name(), scope.why), ..scope },
                    self.unused_rule(title),
                ))
            }),
        };
        let unit = &mut candidate.unit;
        unit.task_share = scope.as_ref().and_then(|scope| self.task_share(&scope.patterns));
        unit.evidence = scope.map(|scope| scope.why).into_iter().chain(reference).collect();
        (unit.blockers, unit.suggestion) = (blockers, suggestion);
        passed_on
    }

    fn blockers(&self, candidate: &Candidate, topic: Option<&str>) -> Vec<String> {
        let document = self.world.document(candidate.file);
        let mut blockers = Vec::new();
        if !guards::is_english(&candidate.reading) {
            blockers.push("it is not all in English, so ctxgate cannot tell what has to stay".into());
        }
        if let Some(range) = generated::within(document, &candidate.span) {
            blockers
                .push(format!("a program writes the text from line {} on", document.line_of(range.start)));
        }
        blockers.extend(topic.map(|topic| format!("it is about {topic}, which no file triggers")));
        for (at, own) in guards::topics(&candidate.reading).into_iter().filter(|(_, own)| Some(*own) != topic)
        {
            let line = document.line_of(candidate.span.start + at);
            blockers.push(format!("line {line} is about {own}, which no file triggers"));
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
        let path =
            |suffix: &str| format!("{}/{}/{}{suffix}.md", claude::DIR, claude::RULES, outline::slug(title));
        if self.world.snapshot().node(&path("")).is_none() { path("") } else { path("-scoped") }
    }

    fn task_share(&self, patterns: &[String]) -> Option<f64> {
        let patterns = rule_patterns(&patterns.iter().map(String::as_str).collect::<Vec<_>>());
        let loading =
            self.tasks.iter().filter(|task| task.files.iter().any(|file| rule_matches(&patterns, file)));
        let percent = (loading.count() * 100).checked_div(self.tasks.len())?;
        Some(percent as f64 / 100.0)
    }
}
