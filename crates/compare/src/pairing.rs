//! Tells which findings a change brings, by pairing the newer side's with the older side's.
//!
//! Two findings are the same if they have one identity, given the files that were renamed. Of those that are
//! left, an older and a newer one pair up, one to one, if the text that they point at has moved between them.
//! Either way, a finding whose level rises is new.

use std::collections::BTreeMap;

use ctxgate_context::{Document, home, is_within};
use ctxgate_policy::{Finding, Identity, Level, Spot, letters};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{change::Change, memo::hash, side::Side};

/// What a change made worse, and what it mended. The latter are findings of the older side.
#[derive(Default)]
pub struct Difference {
    pub new: Vec<Finding>,
    pub fixed: Vec<Finding>,
}

impl Difference {
    /// For a check that only finds faults in the change itself.
    pub fn only_new(new: Vec<Finding>) -> Self {
        Self { new, fixed: Vec::new() }
    }

    /// What `compare` finds against every parent. There are several for a merge, whose fixed findings are
    /// those of the first.
    pub fn against_each<'a>(changes: &'a [Change<'a>], compare: impl Fn(&'a Change<'a>) -> Self) -> Self {
        let Some((first, others)) = changes.split_first() else { return Self::default() };
        others.iter().fold(compare(first), |mut common, change| {
            let other = compare(change);
            let new: FxHashSet<Identity> = other.new.into_iter().map(|finding| finding.identity).collect();
            let fixed: FxHashSet<Identity> =
                other.fixed.iter().map(|finding| change.carried(&finding.identity)).collect();
            common.new.retain(|finding| new.contains(&finding.identity));
            common.fixed.retain(|finding| fixed.contains(&first.carried(&finding.identity)));
            common
        })
    }
}

/// What a finding is recognised by once its identity has changed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Trace<'a> {
    /// Its subject, and the letters of its lines.
    Moved(String, &'a str, Vec<String>),
    /// Its gist, and the newer path of its file.
    Respelled(&'a str, &'a str),
}

/// The hashes of a document's lines.
struct Lines(FxHashSet<u64>);

/// With this many letters around it, a path stands in a sentence that two files do not share by chance.
const TELLING_LETTERS: usize = 24;

fn has_lines(document: &Document, text: &str) -> bool {
    let known =
        document.derived(|document| Lines(document.source.lines().map(|line| hash(line.trim())).collect()));
    text.lines().all(|line| known.0.contains(&hash(line.trim())))
}

impl Change<'_> {
    /// An older finding's identity as it would be on the newer side.
    pub fn carried(&self, identity: &Identity) -> Identity {
        identity.with_paths(|path| self.renames.newer_path(path))
    }

    /// Pairs the findings that one check has on the two sides.
    pub fn difference(&self, older: Vec<Finding>, newer: Vec<Finding>) -> Difference {
        self.difference_by(older, newer, |_, _| false)
    }

    /// The same for findings that can get worse. `is_worse` gets the older one and then the newer.
    pub fn difference_by(
        &self,
        mut older: Vec<Finding>,
        mut newer: Vec<Finding>,
        is_worse: impl Fn(&Finding, &Finding) -> bool,
    ) -> Difference {
        // What was ignored is seen for the first time once it no longer is.
        older.retain(|old| !self.older.is_ignored(old));
        let (policy, waivers) = (self.newer.policy, self.newer.waivers());
        let accounts_for = |old: &Finding, new: &Finding| {
            policy.level_for(new) <= policy.level_for(old).max(Level::Note)
                && !is_worse(old, new)
                // What a comment excused was not there, as far as a place without one is concerned.
                && (!waivers.has_comment_for(old) || waivers.has_comment_for(new))
        };
        let mut known: FxHashMap<Identity, Vec<&Finding>> = FxHashMap::default();
        older.iter().for_each(|old| known.entry(self.carried(&old.identity)).or_default().push(old));
        let forms = |new: &Finding| {
            [new.identity.clone(), new.identity.with_paths(|path| self.renames.uncopied(path))]
        };
        let remaining: FxHashSet<Identity> = newer.iter().flat_map(forms).collect();
        newer.retain(|new| {
            !forms(new).iter().filter_map(|form| known.get(form)).flatten().any(|old| accounts_for(old, new))
        });
        older.retain(|old| !remaining.contains(&self.carried(&old.identity)));
        if !older.is_empty() && !newer.is_empty() {
            let (gone, come) = self.follow_text(&older, &newer, accounts_for);
            older.retain(|old| !gone.contains(&old.identity));
            let mut is_paired = come.into_iter();
            newer.retain(|_| is_paired.next() == Some(false));
        }
        Difference { new: newer, fixed: older }
    }

    /// The identities of the older findings that live on as newer ones, and for each newer one whether it is such.
    fn follow_text(
        &self,
        older: &[Finding],
        newer: &[Finding],
        accounts_for: impl Fn(&Finding, &Finding) -> bool,
    ) -> (FxHashSet<Identity>, Vec<bool>) {
        let mut waiting: BTreeMap<Trace, Vec<&Finding>> = BTreeMap::new();
        for old in older.iter().rev() {
            let path = |path| Some(self.renames.newer_path(path));
            for trace in traces(old, self.newer, path, self.renames.newer_path(&old.spot.path)) {
                waiting.entry(trace).or_default().push(old);
            }
        }
        // Findings with one identity are reported as one, so they pair as one.
        let mut heirs: FxHashMap<&Identity, &Identity> = FxHashMap::default();
        let is_paired = |new| {
            let traces = traces(new, &self.older, |path| self.renames.older_path(path), &new.spot.path);
            let is_free = |old: &Finding| heirs.get(&old.identity).is_none_or(|heir| **heir == new.identity);
            let mut candidates =
                traces.iter().filter_map(|trace| waiting.get(trace)).flat_map(|all| all.iter().rev());
            let old = candidates
                .find(|old| is_free(old) && accounts_for(old, new) && self.may_have_moved(old, new));
            old.map(|old| heirs.insert(&old.identity, &new.identity)).is_some()
        };
        let come = newer.iter().map(is_paired).collect();
        (heirs.into_keys().cloned().collect(), come)
    }

    /// A line that is little more than a path, such as `@README.md`, means another file in each package. It has
    /// moved only up or down the tree, or together with a line beside it.
    fn may_have_moved(&self, old: &Finding, new: &Finding) -> bool {
        let (Some(from), Some(to), Some(span), Some(lines)) =
            (&old.spot.document, &new.spot.document, new.spot.span.clone(), new.spot.lines())
        else {
            return true;
        };
        let homes = [self.renames.newer_path(&old.spot.path), &new.spot.path].map(home);
        let before = self.renames.older_path(&new.spot.path).and_then(|path| self.older.document_at(path));
        let has_words = |line: &&str| line.contains(char::is_alphanumeric);
        let beside = [
            to.source[..lines.start].lines().rfind(has_words),
            to.source[lines.end..].lines().find(has_words),
        ];
        let came_along = |line| has_lines(from, line) && before.is_none_or(|before| !has_lines(before, line));
        new.gist.is_none()
            || is_within(homes[0], homes[1])
            || is_within(homes[1], homes[0])
            || letters(&to.source[lines]).len() >= letters(&to.source[span]).len() + TELLING_LETTERS
            || beside.into_iter().flatten().any(came_along)
    }
}

/// Nothing, unless some of the finding's text is missing from its file on the `other` side, which `path_there`
/// names. Text that stayed where it was has not moved, whatever else has the same words.
fn traces<'a>(
    finding: &'a Finding,
    other: &Side,
    path_there: impl Fn(&'a str) -> Option<&'a str>,
    newer_path: &'a str,
) -> Vec<Trace<'a>> {
    let spots = || finding.spots().filter(|spot| finding.identity.paths.contains(&spot.path));
    let has_stayed = |spot: &'a Spot| {
        let document = path_there(&spot.path).and_then(|path| other.document_at(path));
        let lines = spot.document.as_ref().zip(spot.lines()).map_or("", |(own, lines)| &own.source[lines]);
        document.is_some_and(|document| has_lines(document, lines))
    };
    let words = |spot: &Spot| {
        let (source, span, lines) = (&spot.document.as_ref()?.source, spot.span.clone()?, spot.lines()?);
        Some(match finding.gist {
            Some(_) => letters(&source[lines.start..span.start]) + &letters(&source[span.end..lines.end]),
            None => letters(&source[span]),
        })
    };
    let Some(mut texts) = spots().map(words).collect::<Option<Vec<_>>>() else { return Vec::new() };
    if finding.info.is_about_whole_file || spots().all(has_stayed) {
        return Vec::new();
    }
    texts.sort();
    let subject = letters(finding.gist.as_ref().unwrap_or(&finding.identity.subject));
    let respelled = finding.gist.as_ref().map(|gist| Trace::Respelled(gist, newer_path));
    std::iter::once(Trace::Moved(subject, &finding.identity.private, texts)).chain(respelled).collect()
}
