//! Shortens a report for people, so that one cause is told once. Formats for programs keep every finding and row.

use std::ops::Range;

use crate::prelude::*;

/// How many of the places that an entry stands for are named in it.
const NAMED: usize = 8;

/// `findings` with each group that has one cause as one entry. With `all`, a note names every place.
pub(crate) fn by_cause(findings: &[Finding], all: bool) -> Vec<Finding> {
    let mut entries = Vec::new();
    for group in findings.chunk_by(|a, b| (a.level, a.check) == (b.level, b.check)) {
        let root = group.iter().find_map(|finding| Some((finding, over_at_the_root(finding)?)));
        let mut followers: HashMap<SharedCause, Vec<&Finding>> = HashMap::new();
        let (mut leaders, mut shared) = (Vec::new(), HashMap::<SharedCause, usize>::new());
        group.iter().flat_map(SharedCause::sides_of).for_each(|side| *shared.entry(side).or_default() += 1);
        // The root's own finding leads those that follow from it.
        let is_root = |finding: &&Finding| root.is_some_and(|(own, _)| std::ptr::eq(own, *finding));
        for finding in group.iter().filter(is_root).chain(group.iter().filter(|it| !is_root(it))) {
            let cause = match root {
                Some((own, row)) if is_root(&finding) || follows_from(finding, own, row) => {
                    Some(SharedCause::Root)
                }
                _ => SharedCause::sides_of(finding).max_by_key(|side| shared[side]),
            };
            match cause.as_ref().and_then(|cause| followers.get_mut(cause)) {
                Some(known) => known.push(finding),
                None => {
                    followers.extend(cause.clone().map(|cause| (cause, Vec::new())));
                    leaders.push((finding, cause));
                }
            }
        }
        entries.extend(leaders.into_iter().map(|(leader, cause)| {
            let mut entry = Finding { rows: distinct_rows(&leader.rows), ..leader.clone() };
            // A message about the root needs the root's figures among the few rows that are shown.
            entry.rows.sort_by_key(|row| (row.context, row.directory != "."));
            if let Some(cause) = cause.filter(|cause| !followers[cause].is_empty()) {
                entry.notes.push(cause.note(&followers[&cause], if all { usize::MAX } else { NAMED }));
            }
            entry
        }));
    }
    entries
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum SharedCause<'a> {
    /// The launch at the root, which every directory inherits.
    Root,
    /// One side of faults between two files, in some worktrees.
    Place(&'a str, usize, Option<&'a Range<usize>>, &'a [String]),
}

impl<'a> SharedCause<'a> {
    /// Nothing, unless it is a fault between two places.
    fn sides_of(finding: &'a Finding) -> impl Iterator<Item = Self> {
        let sides = finding.spots().take(if finding.identity.paths.len() == 2 { 2 } else { 0 });
        sides.map(|spot| Self::Place(&spot.path, spot.line, spot.span.as_ref(), &finding.worktrees))
    }

    fn note(&self, followers: &[&Finding], named: usize) -> String {
        let place = |finding: &&Finding| match self {
            Self::Root => finding.spot.path.clone(),
            Self::Place(path, line, ..) => {
                let other = finding.spots().find(|spot| (&*spot.path, spot.line) != (path, *line));
                let other = other.unwrap_or(&finding.spot);
                format!("{}:{}", other.path, other.line)
            }
        };
        let places = first_few(&followers.iter().map(place).collect::<Vec<_>>(), named);
        match self {
            Self::Root => {
                format!("further down, {places} add to that, and would fit the budget by themselves")
            }
            Self::Place(path, line, ..) => {
                let more = count(followers.len(), "more place");
                format!("the same holds between {path}:{line} and {more}: {places}")
            }
        }
    }
}

/// The row of a plain check that shows the launch at the root to be over its budget.
fn over_at_the_root(finding: &Finding) -> Option<&Row> {
    let mut launches = finding.rows.iter().filter(|row| row.context == ContextKind::Launch);
    launches.find(|row| row.directory == "." && row.before.is_none() && row.after > row.budget)
}

/// Whether a cost is over its budget only because it comes on top of the root's.
fn follows_from(finding: &Finding, root: &Finding, at_root: &Row) -> bool {
    finding.worktrees == root.worktrees
        && !finding.rows.is_empty()
        && finding.rows.iter().all(|row| row.after.over(at_root.after) <= row.budget)
}

/// Without the reads that cost just what some launch does, and that pass no budget of their own.
pub(crate) fn distinct_rows(rows: &[Row]) -> Vec<Row> {
    let is_over = |row: &Row| row.after > row.budget;
    let launches = rows.iter().filter(|row| row.context == ContextKind::Launch);
    let launches: HashSet<_> = launches.map(|row| (row.before, row.after, is_over(row))).collect();
    let repeats = |row: &&Row| {
        row.context == ContextKind::Read
            && [true, is_over(row)].iter().any(|&over| launches.contains(&(row.before, row.after, over)))
    };
    rows.iter().filter(|row| !repeats(row)).cloned().collect()
}
