//! Finds a statement that stood in two files and has changed its value or polarity in only one.
//!
//! This needs no understanding of the statement. Two sentences are one statement if they have the same
//! skeleton: the same words in the same order once values, negations and filler are taken out.

mod shape;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::grammar::{self, Source};
use crate::key::Key;
use crate::text::tokenize;
use crate::vocabulary::Vocabulary;
use shape::{Shape, Value};

/// One of two copies of a statement has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Drift {
    /// The changed statement, in the new text.
    pub span: Range<usize>,
    /// The copy that did not change.
    pub other_span: Range<usize>,
    /// The words that both copies still share.
    pub subject: String,
    /// What the changed copy says now, and what the other still says.
    pub values: [String; 2],
}

impl Vocabulary {
    /// The statements that `before` shared with `other`, and that `after` gives another value.
    pub fn drift(&self, before: &str, after: &str, other: &str) -> Vec<Drift> {
        let is_own = before == other;
        let (before, after) = (self.shapes(before), self.shapes(after));
        let changes = changes(&before, &after);
        if changes.is_empty() {
            return Vec::new();
        }
        let other = if is_own { &before } else { &self.shapes(other) };
        let mut copies: FxHashMap<Key, Vec<&Shape>> = FxHashMap::default();
        other.iter().for_each(|shape| copies.entry(shape.wording).or_default().push(shape));
        let mut drifts = Vec::new();
        for (old, new, values) in changes {
            if copies.contains_key(&new.wording) {
                continue;
            }
            let left = copies.remove(&old.wording).unwrap_or_default();
            if let Some(copy) = left.into_iter().find(|copy| old.shares_ground(copy)) {
                let (span, other_span) = (new.span.clone(), copy.span.clone());
                drifts.push(Drift { span, other_span, subject: new.subject.clone(), values });
            }
        }
        drifts
    }

    fn shapes<'a>(&self, markdown: &'a str) -> Vec<Shape<'a>> {
        let mut shapes = Vec::new();
        let mut command = Vec::new();
        grammar::read(&self.lexicon, markdown, &mut Default::default(), |statement| match statement.source {
            Source::Prose => shapes.extend(Shape::of(markdown, statement, statement.tokens)),
            Source::Command => {
                tokenize(&self.lexicon, markdown, statement.span.clone(), &mut command);
                command.truncate(grammar::LONGEST_SENTENCE);
                shapes.extend(Shape::of(markdown, statement, &command));
            }
            Source::Heading => {}
        });
        shapes
    }
}

type Change<'s, 'a> = (&'s Shape<'a>, &'s Shape<'a>, [String; 2]);

/// Each old sentence that a new one gives another value, in the order of the new text.
fn changes<'s, 'a>(before: &'s [Shape<'a>], after: &'s [Shape<'a>]) -> Vec<Change<'s, 'a>> {
    #[derive(Default)]
    struct Kin<'s, 'a> {
        went: Vec<&'s Shape<'a>>,
        came: Vec<&'s Shape<'a>>,
        stayed: usize,
    }
    let identities = |shapes: &[Shape]| shapes.iter().map(Shape::identity).collect::<FxHashSet<_>>();
    let (old, new) = (identities(before), identities(after));
    let mut by_skeleton: FxHashMap<Key, Kin> = FxHashMap::default();
    for shape in before {
        let kin = by_skeleton.entry(shape.skeleton).or_default();
        if new.contains(&shape.identity()) { kin.stayed += 1 } else { kin.went.push(shape) }
    }
    for shape in after.iter().filter(|shape| !old.contains(&shape.identity())) {
        by_skeleton.entry(shape.skeleton).or_default().came.push(shape);
    }
    let mut changes = Vec::new();
    for kin in by_skeleton.values().filter(|kin| kin.went.len() == kin.came.len()) {
        for (&old, &new) in kin.went.iter().zip(&kin.came) {
            // "Never edit `x`" has so few words of its own that it may be one of many, or a new one.
            let is_sole = kin.stayed == 0 && kin.went.len() == 1 && old.context == new.context;
            let is_same = new.words > 1 || is_sole || old.runs == new.runs || are_rivals(old, new);
            if is_same && old.shares_ground(new) && !new.departs {
                changes.extend(difference(old, new).map(|values| (old, new, values)));
            }
        }
    }
    changes.sort_by_key(|(_, new, _)| new.span.start);
    changes
}

/// Whether each value gives way to one of its own kind: a number to a number, a tool to its rival.
fn are_rivals(old: &Shape<'_>, new: &Shape<'_>) -> bool {
    let are_alike = |(old, new): (&Value, &Value)| old == new || (old.kind.is_some() && old.kind == new.kind);
    old.context == new.context && old.runs.iter().flatten().zip(new.runs.iter().flatten()).all(are_alike)
}

/// The new and the old value, unless the change only adds, removes or rewords.
fn difference(old: &Shape<'_>, new: &Shape<'_>) -> Option<[String; 2]> {
    let only_in = |run: &[Value], other: &[Value]| {
        let values = run.iter().filter(|value| !other.contains(value));
        values.map(|value| value.text).collect::<Vec<_>>().join(", ")
    };
    let runs = new.runs.iter().zip(&old.runs).map(|(new, old)| [only_in(new, old), only_in(old, new)]);
    let mut changed = runs.filter(|[came, went]| !is_extension(came, went) && !is_extension(went, came));
    match (changed.next(), old.negated == new.negated) {
        (Some(values), true) => Some(values),
        // A list of mistakes can be rewritten as a list of rules.
        (None, false) if old.context == new.context => {
            Some([new, old].map(|shape| if shape.negated { "do not" } else { "do" }.to_owned()))
        }
        // "Use a" and "never use b" agree as often as not.
        _ => None,
    }
}

/// Whether `longer` only adds to `shorter`: another item, a flag, a directory, a patch number.
fn is_extension(longer: &str, shorter: &str) -> bool {
    const GAPS: [char; 4] = [' ', ',', '(', ')'];
    let mut words = longer.split(GAPS);
    let is_number = shorter.starts_with(|first: char| first.is_ascii_digit());
    shorter.split(GAPS).filter(|word| !word.is_empty()).all(|word| words.any(|other| other == word))
        || (is_number && longer.strip_prefix(shorter).is_some_and(|rest| rest.starts_with('.')))
        || longer.strip_suffix(shorter).is_some_and(|rest| rest.ends_with('/'))
}
