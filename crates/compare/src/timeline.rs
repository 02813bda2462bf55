//! The commits before a snapshot, for the checks that ask what was there when a line was written.

use std::sync::{Arc, Mutex, OnceLock};

use ctxgate_context::{
    Snapshot, lock,
    snapshot::{Changed, Delta, ObjectId},
};
use ctxgate_policy::{Blame, letters, text::is_prose};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::memo::hash;

/// A line is looked for in at most this many of the other files that its commit changed.
const MAX_SOURCES: usize = 200;

/// How many steps back along first parents a snapshot lies. The one that is being checked is at 0.
pub type Age = usize;

#[derive(Clone)]
pub struct Moment {
    pub snapshot: Snapshot,
    /// `None` for work that is not committed.
    pub commit: Option<Blame>,
    /// For a merge, the range of the commits that it brings in.
    pub merged: Option<String>,
}

/// Where a timeline gets more commits from, and reports its progress to.
pub trait CommitSource: Send + Sync {
    /// Along first parents, newest first.
    fn moments(&self, range: &str) -> Vec<Moment>;

    /// Called for each line whose age has been found.
    fn step(&self);
}

/// Searches halve the distance, so only a few snapshots of a long history are ever opened.
pub struct Timeline {
    /// Each with what it changed, once that has been asked.
    moments: Vec<(Moment, OnceLock<Delta>)>,
    /// The letters of each line of a blob, hashed.
    lines: Mutex<FxHashMap<ObjectId, Arc<FxHashSet<u64>>>>,
    history: Arc<dyn CommitSource>,
}

impl Timeline {
    /// `moments` are newest first.
    pub fn new(moments: Vec<Moment>, history: Arc<dyn CommitSource>) -> Self {
        let moments = moments.into_iter().map(|moment| (moment, OnceLock::new())).collect();
        Self { moments, lines: Mutex::default(), history }
    }

    /// What `prove` makes of `names`, each with the age of its line. A line that came with a merge was written
    /// on a branch, so a name that `prove` leaves out is tried again there. `line` gives a name's path and line.
    pub fn trace<'n, N: Sync, T: Send>(
        &self,
        names: Vec<&'n N>,
        line: &(impl Fn(&'n N) -> Option<(&'n str, &'n str)> + Sync),
        prove: &(impl Fn(&Self, Vec<(Age, &'n N)>) -> Vec<(&'n N, T)> + Sync),
    ) -> Vec<T> {
        let age = |name| line(name).map(|(path, line)| (self.age_of_line(path, line), name));
        let mut dated: Vec<(Age, &N)> = names.into_par_iter().filter_map(age).collect();
        dated.sort_by_key(|(age, _)| *age);
        let proven = prove(self, dated.iter().copied().filter(|(age, _)| *age > 0).collect());
        let settled: FxHashSet<*const N> = proven.iter().map(|(name, _)| std::ptr::from_ref(*name)).collect();
        dated.retain(|(_, name)| !settled.contains(&std::ptr::from_ref(*name)));
        let on_branch = |names: &[(Age, &'n N)]| {
            let merge = &self.moments[names[0].0].0;
            let commits = self.history.moments(merge.merged.as_ref()?);
            let moments = std::iter::once(Moment { merged: None, ..merge.clone() }).chain(commits).collect();
            let names = names.iter().map(|(_, name)| *name).collect();
            Some(Self::new(moments, self.history.clone()).trace(names, line, prove))
        };
        let later = dated.par_chunk_by(|a, b| a.0 == b.0).filter_map(on_branch).flatten().collect::<Vec<_>>();
        proven.into_iter().map(|(_, result)| result).chain(later).collect()
    }

    pub fn snapshot(&self, age: Age) -> &Snapshot {
        &self.moments[age].0.snapshot
    }

    pub fn commit(&self, age: Age) -> Option<&Blame> {
        self.moments[age].0.commit.as_ref()
    }

    /// What the snapshot at `age` changed. The oldest one changed nothing.
    pub fn delta(&self, age: Age) -> &Delta {
        let ((moment, delta), older) = (&self.moments[age], self.moments.get(age + 1));
        delta.get_or_init(|| {
            older.map(|(older, _)| moment.snapshot.since(&older.snapshot)).unwrap_or_default()
        })
    }

    /// An age from `recent` on at which `holds`, as it does there, while it does not at the next older one.
    /// The search goes back in doubling steps, so it finds a recent such age before an old one.
    fn last_holding(&self, mut recent: Age, end: Age, holds: impl Fn(&Snapshot) -> bool) -> Age {
        let mut past = (recent + 1).next_power_of_two();
        while past < end && holds(self.snapshot(past)) {
            (recent, past) = (past, past * 2);
        }
        past = past.min(end);
        while past - recent > 1 {
            let middle = recent.midpoint(past);
            *(if holds(self.snapshot(middle)) { &mut recent } else { &mut past }) = middle;
        }
        recent
    }

    /// The age of the snapshot that first lacked something, which was there at `known` and is not now.
    pub fn removal(&self, known: Age, is_there: impl Fn(&Snapshot) -> bool) -> Age {
        self.last_holding(0, known, |snapshot| !is_there(snapshot))
    }

    /// When a line of the file at `path` was last written. A change of its markup does not count, and neither
    /// does a move from another file.
    fn age_of_line(&self, path: &str, line: &str) -> Age {
        let (key, mut path, mut age) = (hash(letters(line)), path, 0);
        self.history.step();
        loop {
            age = self.last_holding(age, self.moments.len(), |snapshot| self.has_line(snapshot, path, key));
            let sources =
                self.delta(age).iter().filter(|changed| changed.before.is_some() && is_prose(&changed.path));
            let had_it = |changed: &&Changed| self.has_line(self.snapshot(age + 1), &changed.path, key);
            let Some(source) = sources.take(MAX_SOURCES).find(had_it) else { return age };
            (path, age) = (&source.path, age + 1);
        }
    }

    fn has_line(&self, snapshot: &Snapshot, path: &str, key: u64) -> bool {
        let file = snapshot.node(path).filter(|node| node.as_dir().is_none());
        let Some(id) = file.and_then(|node| node.id()) else { return false };
        let cached = lock(&self.lines).get(&id).cloned();
        let lines = cached.unwrap_or_else(|| {
            let text = snapshot.text(path).unwrap_or_default();
            let lines: Arc<FxHashSet<u64>> = Arc::new(text.lines().map(|line| hash(letters(line))).collect());
            lock(&self.lines).insert(id, lines.clone());
            lines
        });
        lines.contains(&key)
    }
}
