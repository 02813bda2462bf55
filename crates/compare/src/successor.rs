//! Where one change takes any file or directory, as git would show a rename.

use std::cell::OnceCell;

use ctxgate_context::{
    Snapshot, ancestors,
    document::decode,
    extension, file_name,
    snapshot::{Changed, Delta, Kind},
};

use crate::{
    moves::{Moves, same_end},
    similarity::Pieces,
};

/// A file that went is held against at most this many that came: those whose paths end most like its own.
const CANDIDATES: usize = 24;
/// A directory's move is read off at most this many of its files.
const WITNESSES: usize = 32;

pub struct Successors<'a> {
    older: &'a Snapshot,
    newer: &'a Snapshot,
    delta: &'a Delta,
    moves: OnceCell<Moves>,
}

impl<'a> Successors<'a> {
    pub fn new(older: &'a Snapshot, newer: &'a Snapshot, delta: &'a Delta) -> Self {
        Self { older, newer, delta, moves: OnceCell::new() }
    }

    /// The moves that equal bytes prove, which takes no reading.
    pub(crate) fn exact(&self) -> &Moves {
        self.moves.get_or_init(|| Moves::find(self.delta))
    }

    /// The newer path of something that the change removes.
    pub fn of(&self, path: &str) -> Option<String> {
        if self.older.dir(path).is_some() {
            return self.of_dir(path);
        }
        let exact = self.exact().destination(path).filter(|moved| self.newer.node(moved).is_some());
        exact.or_else(|| self.of_file(path))
    }

    /// The new file that has at least half of its text.
    fn of_file(&self, path: &str) -> Option<String> {
        let is_new_file =
            |changed: &&Changed| changed.before.is_none() && matches!(changed.after, Some((Kind::File, _)));
        let is_alike = |other: &str| extension(other) == extension(path) || stem(other) == stem(path);
        let come = self.delta.iter().filter(is_new_file).map(|changed| &*changed.path);
        let mut come: Vec<&str> = come.filter(|other| is_alike(other)).collect();
        come.sort_by_cached_key(|other| {
            std::cmp::Reverse((same_end(file_name(other), file_name(path)), same_start(other, path)))
        });
        let bytes = self.older.bytes_at_hand(path).filter(|_| !come.is_empty())?;
        let text = decode(&bytes);
        let old = Pieces::of(&text);
        let scored = come.into_iter().take(CANDIDATES).filter_map(|other| {
            Some((old.similarity(&Pieces::of(&decode(&self.newer.bytes_at_hand(other)?))), other))
        });
        let (score, best) = scored.rev().max_by_key(|(score, _)| *score)?;
        (score >= 50).then(|| best.into())
    }

    /// The new directory to which most of its files go under their own names, unless some go elsewhere.
    fn of_dir(&self, dir: &str) -> Option<String> {
        let inside = self.delta.iter().filter(|changed| !changed.is_dir());
        let rests = inside.filter_map(|changed| changed.path.strip_prefix(dir));
        let rests: Vec<&str> = rests.filter(|rest| rest.starts_with('/')).collect();
        let witnesses = rests.iter().step_by(rests.len().div_ceil(WITNESSES).max(1));
        let moves: Vec<_> =
            witnesses.clone().filter_map(|rest| Some((self.of(&[dir, rest].concat())?, *rest))).collect();
        let target = moves.iter().find_map(|(new, rest)| new.strip_suffix(rest))?;
        let is_inside = |(new, _): &(String, &str)| ancestors(new).any(|above| above == target);
        let is_whole = moves.iter().all(is_inside) && moves.len() * 2 > witnesses.count();
        (is_whole && self.older.dir(target).is_none()).then(|| target.into())
    }
}

fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

fn same_start(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}
