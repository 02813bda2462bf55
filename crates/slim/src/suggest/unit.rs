//! Splits a file into units.

use ctxgate_policy::Masked;

use super::reading::Reading;
use crate::{outline, prelude::*};

/// No more sections of one file are looked at.
const MAX_SECTIONS: usize = 2000;

/// A whole file, or a heading with its subsections.
#[derive(Clone, Default, Serialize)]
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

    pub fn move_to(&self, to: Destination) -> Move {
        let (line, heading) = (self.level > 0).then(|| (self.line, self.heading.clone())).unzip();
        let file = self.path.clone();
        Move { file, line, heading, to, paths: Vec::new(), target: None, description: None }
    }

    /// Its heading in quotes, or its path.
    pub fn name(&self) -> String {
        let heading: String = self.heading.chars().take(80).collect();
        if heading.is_empty() { self.path.clone() } else { format!("\"{heading}\"") }
    }
}

/// A unit with what is needed to decide about it.
pub(super) struct Candidate {
    pub unit: Unit,
    pub file: FileId,
    pub title: String,
    pub span: Range<usize>,
    pub reading: Reading,
}

/// A file's units, each before those in it.
pub(super) fn candidates(world: &World, file: FileId) -> Vec<Candidate> {
    let (document, path) = (world.document(file), world.show(file));
    let (visible, parts) = (document.visible(), outline::parts(document));
    let parts = if is_prose(&path) { &parts[..parts.len().min(MAX_SECTIONS)] } else { &[] };
    let sections = if parts.is_empty() { Vec::new() } else { Masked::new(&[&path], document).sections() };
    let candidate = |title: &str, span: Range<usize>, line, heading: &str, tokens, level| {
        let end = document.line_of(span.end.saturating_sub(1));
        let unit =
            Unit { path: path.clone(), line, end, heading: heading.into(), tokens, level, ..Unit::default() };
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
        let (span, level) = (part.span.clone(), open.len());
        all.push(candidate(&part.title, span, part.line, &section.heading, section.tokens, level));
    }
    all
}
