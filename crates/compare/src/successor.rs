//! Where one change takes any file or directory, as git would show a rename.

use std::cell::OnceCell;

use ctxgate_context::{
    Snapshot,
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
const WITNESSES: usize = 8;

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
        let exact = self.exact().destination(path).filter(|moved| self.newer.node(moved).is_some());
        exact.or_else(|| if self.older.dir(path).is_some() { self.of_dir(path) } else { self.of_file(path) })
    }

    /// The new file that has at least half of its text.
    fn of_file(&self, path: &str) -> Option<String> {
        let is_new_file =
            |changed: &&Changed| changed.before.is_none() && matches!(changed.after, Some((Kind::File, _)));
        let is_alike = |other: &str| extension(other) == extension(path) || stem(other) == stem(path);
        let mut come: Vec<&str> = self
            .delta
            .iter()
            .filter(is_new_file)
            .map(|changed| &*changed.path)
            .filter(|other| is_alike(other))
            .collect();
        come.sort_by_cached_key(|other| {
            std::cmp::Reverse((same_end(file_name(other), file_name(path)), same_start(other, path)))
        });
        let bytes = self.older.bytes_at_hand(path).filter(|_| !come.is_empty())?;
        let text = decode(&bytes);
        let old = Pieces::of(&text);
        let scored = come.into_iter().take(CANDIDATES).filter_map(|other| {
            Some((old.similarity(&Pieces::of(&decode(&self.newer.bytes_at_hand(other)?))), other))
        });
        scored
            .rev()
            .max_by_key(|(score, _)| *score)
            .filter(|(score, _)| *score >= 50)
            .map(|(_, other)| other.into())
    }

    /// The new directory to which most of its files go under their own names.
    fn of_dir(&self, dir: &str) -> Option<String> {
        let inside = self.delta.iter().filter(|changed| !changed.is_dir());
        let rests: Vec<&str> = inside
            .filter_map(|changed| changed.path.strip_prefix(dir))
            .filter(|rest| rest.starts_with('/'))
            .take(WITNESSES)
            .collect();
        let targets: Vec<String> = rests
            .iter()
            .filter_map(|rest| Some(self.of(&[dir, rest].concat())?.strip_suffix(rest)?.into()))
            .collect();
        let is_majority =
            |target: &&String| targets.iter().filter(|other| other == target).count() * 2 > rests.len();
        targets.iter().find(is_majority).filter(|target| self.older.dir(target).is_none()).cloned()
    }
}

fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

fn same_start(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}
