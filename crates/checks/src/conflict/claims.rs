//! The statements of each file, and which of them clash.

use std::sync::Mutex;

use crate::prelude::*;
use ctxgate_compare::hash;
use ctxgate_context::document::Part;
use ctxgate_statements::{Claim, Clash, Extensions, Reading, Relation, Vocabulary};

/// Reads documents by the vocabulary of one policy.
pub(crate) struct Claims {
    extensions: Extensions,
    /// Tells what this reads from a document from what another vocabulary does.
    variant: usize,
    pub vocabulary: Vocabulary,
}

impl Claims {
    /// Documents outlive any one gate, so the vocabularies are numbered and kept for the whole process.
    pub fn of(side: &Side) -> Arc<Self> {
        static ALL: Mutex<Vec<Arc<Claims>>> = Mutex::new(Vec::new());
        let (mut all, extensions) = (lock(&ALL), &side.policy.conflict);
        let known = all.iter().find(|claims| claims.extensions == *extensions).cloned();
        known.unwrap_or_else(|| {
            let (variant, vocabulary) = (all.len(), Vocabulary::new(extensions));
            all.push_mut(Arc::new(Self { extensions: extensions.clone(), variant, vocabulary })).clone()
        })
    }

    /// A file's claims, sorted by subject.
    pub fn in_file(&self, side: &Side, id: FileId) -> Arc<Vec<Claim>> {
        self.in_document(side.prose_of(&[id])[0])
    }

    pub fn in_document(&self, document: &Document) -> Arc<Vec<Claim>> {
        document.derived_as(self.variant, |document| read(self, document))
    }

    pub fn in_each(&self, side: &Side, files: &[FileId]) -> Vec<Arc<Vec<Claim>>> {
        Document::derive_all(&side.prose_of(files), self.variant, |document| read(self, document))
    }
}

/// How many statements of one file on one subject are compared. The absolute ones come first.
const MAX_STANCES: usize = 60;

/// How many places are named where one file says the same thing again and again.
const MAX_REPEATS: usize = 3;

fn read(claims: &Claims, document: &Document) -> Vec<Claim> {
    // Each part is read once for each of the surroundings in which it stands.
    let add = |before: Reading, part: &Part| {
        let read = |part: &Document| claims.vocabulary.read(&part.visible(), before.after.clone());
        let own = part.document.derived_as(hash((claims.variant, &before.after)) as usize, read);
        before.followed_by(&own, part.start)
    };
    let mut all = match document.parts().iter().try_fold(Reading::default(), add) {
        Some(reading) if !document.parts().is_empty() => reading.finish(),
        _ => claims.vocabulary.claims(&document.visible()),
    };
    all.sort_by_cached_key(|claim| (claim.subject, !claim.is_absolute(), claim.span.start));
    let mut seen = FxHashMap::with_capacity_and_hasher(all.len(), Default::default());
    all.retain(|claim| *seen.entry(gist(claim)).and_modify(|times| *times += 1).or_insert(1) <= MAX_REPEATS);
    all
}

/// Claims with the same gist clash with the same others, and as gravely.
pub(super) fn gist(claim: &Claim) -> (u64, u64, bool) {
    (claim.subject, claim.stance, claim.is_absolute())
}

/// Stops the run if a file has so many absolute statements on one subject that an error could be missed.
pub(super) fn refuse_too_many(side: &Side, id: FileId, claims: &[Claim]) {
    let is_too_many = |run: &[Claim]| run.get(MAX_STANCES).is_some_and(Claim::is_absolute);
    if claims.chunk_by(|a, b| a.subject == b.subject).any(is_too_many) {
        let of = format!("absolute statements on one subject in {}", side.world.show(id));
        side.world.snapshot().faults().past_limit(MAX_STANCES, &of);
    }
}

/// The claims of two files, each sorted by subject, that clash.
pub(super) fn clashes<'c>(
    claims: &'c Claims,
    outer: &'c [Claim],
    inner: &'c [Claim],
    relation: Relation,
) -> impl Iterator<Item = (Clash, [&'c Claim; 2])> {
    let mut others = inner.chunk_by(|a, b| a.subject == b.subject).peekable();
    let subjects = outer.chunk_by(|a, b| a.subject == b.subject).filter_map(move |own| {
        while others.next_if(|other| other[0].subject < own[0].subject).is_some() {}
        Some((own, others.next_if(|other| other[0].subject == own[0].subject)?))
    });
    let pairs = subjects.flat_map(|(own, other)| {
        own.iter().take(MAX_STANCES).flat_map(move |a| other.iter().take(MAX_STANCES).map(move |b| [a, b]))
    });
    pairs
        .filter(move |[a, b]| {
            a.stance != b.stance && (relation != Relation::SameFile || a.span.start < b.span.start)
        })
        .filter_map(move |[a, b]| Some((claims.vocabulary.clash(a, b, relation)?, [a, b])))
}

pub(super) fn may_clash(claims: &Claims, a: &[Claim], b: &[Claim]) -> bool {
    let mut rest = b;
    let is_contested = |own: &Claim| {
        rest = &rest[rest.iter().take_while(|other| other.subject < own.subject).count()..];
        rest.iter().take_while(|other| other.subject == own.subject).any(|other| other.stance != own.stance)
    };
    if !a.iter().any(is_contested) {
        return false;
    }
    let ways: &[_] = if std::ptr::eq(a, b) {
        &[(a, b, Relation::SameFile)]
    } else {
        &[(a, b, Relation::Peers), (a, b, Relation::Nested), (b, a, Relation::Nested)]
    };
    ways.iter().any(|&(a, b, relation)| clashes(claims, a, b, relation).next().is_some())
}
