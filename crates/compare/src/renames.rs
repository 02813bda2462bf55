//! Pairs the instruction and settings files that went with those that came.

use std::sync::Arc;

use ctxgate_context::{
    AbsPath, Document, World, claude, home,
    snapshot::{Changed, Delta, Kind, ObjectId, is_notable},
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    moves::{Moves, same_end},
    similarity::{Pieces, likely_pairs},
};

/// A file is held against at most this many others: those with its bytes, or with the rarest pieces of its text.
const CANDIDATES: usize = 32;

#[derive(Default)]
pub struct Renames {
    newer: FxHashMap<String, String>,
    older: FxHashMap<String, String>,
    /// For each copy that loads in the place of another file, that file, which may well live on too.
    originals: FxHashMap<String, String>,
    /// Directories that moved with their instructions. A file that moves to a directory that was already
    /// there is not among them, since that directory now loads more.
    pub moves: Vec<(AbsPath, AbsPath)>,
}

struct Candidate<'a> {
    path: &'a str,
    blob: Option<ObjectId>,
}

impl Renames {
    pub(crate) fn find(older: &World, newer: &World, delta: &Delta, moved: &Moves) -> Self {
        let root = &newer.view().root;
        let (mut gone, mut come) = (Vec::new(), Vec::new());
        let replaced = replaced(older, newer, delta);
        for changed in delta.iter() {
            if let Some([before, after]) = replaced.get(&*changed.path) {
                gone.extend(before.map(|blob| Candidate { path: &changed.path, blob: Some(blob) }));
                come.extend(after.map(|blob| Candidate { path: &changed.path, blob: Some(blob) }));
                continue;
            }
            let (list, world, blob) = match (changed.before, changed.after) {
                (Some((Kind::File | Kind::Link, blob)), None) => (&mut gone, older, blob),
                (Some((Kind::File, blob)), Some(_)) if is_stub(newer, older, &changed.path) => {
                    (&mut gone, older, blob)
                }
                (None, Some((Kind::File | Kind::Link, blob))) => (&mut come, newer, blob),
                _ => continue,
            };
            if is_notable(changed.path.as_bytes()) || world.layout().find(&root.join(&changed.path)).is_some()
            {
                list.push(Candidate { path: &changed.path, blob });
            }
        }
        let mut renames = Self::default();
        // A file in a directory that moved is its namesake there, whatever else has its text.
        let paths: FxHashSet<&str> = gone.iter().map(|old| old.path).collect();
        let namesake = |new: &Candidate| paths.get(&*moved.origin(new.path)?).copied();
        renames.pair(come.iter().filter_map(|new| Some((100, namesake(new)?, new.path))).collect());
        let mut by_blob: FxHashMap<ObjectId, [Vec<&str>; 2]> = FxHashMap::default();
        for (side, files) in [&gone, &come].into_iter().enumerate() {
            files
                .iter()
                .filter_map(|file| Some((file.blob?, file.path)))
                .for_each(|(blob, path)| by_blob.entry(blob).or_default()[side].push(path));
        }
        for [old, new] in by_blob.into_values() {
            renames.pair_equals(old, new);
        }
        gone.retain(|old| !renames.newer.contains_key(old.path));
        come.retain(|new| !renames.older.contains_key(new.path));
        if !gone.is_empty() && !come.is_empty() {
            let texts = |world: &World, files: &[Candidate]| -> Vec<String> {
                files.iter().map(|file| world.snapshot().text(file.path).unwrap_or_default()).collect()
            };
            let (old_texts, new_texts) = (texts(older, &gone), texts(newer, &come));
            let [old_pieces, new_pieces] = [&old_texts, &new_texts]
                .map(|texts| texts.iter().map(|text| Pieces::of(text)).collect::<Vec<_>>());
            // Files that are alike but for their names are found by where their paths end alike.
            let [old_paths, new_paths] =
                [&gone, &come].map(|files| files.iter().map(|file| file.path).collect::<Vec<_>>());
            let pairs = likely_pairs(&old_pieces, &new_pieces, CANDIDATES)
                .into_iter()
                .chain(namesakes(&old_paths, &new_paths));
            let scores = pairs.map(|(old, new)| {
                (old_pieces[old].similarity(&new_pieces[new]), old_paths[old], new_paths[new])
            });
            renames.pair(scores.filter(|(score, ..)| *score >= 50).collect());
        }
        // The text may also have gone into a file that was already there, which the stub now leads to.
        for old in &gone {
            if !renames.newer.contains_key(old.path)
                && let Some(heir) = heir(older, newer, old.path)
            {
                renames.newer.insert(old.path.into(), heir);
            }
        }
        let copies =
            delta.iter().filter(|c| c.after.is_some_and(|(kind, _)| kind == Kind::File) && !c.is_edit());
        let copies = copies.filter(|copy| !renames.older.contains_key(&copy.path));
        renames.originals =
            copies.filter_map(|copy| Some((copy.path.clone(), original(older, newer, copy)?))).collect();
        let mut moves: Vec<_> = renames.newer.iter().map(|(old, new)| (home(old), home(new))).collect();
        moves.retain(|(from, to)| {
            older.snapshot().dir(to).is_none() && older.layout().place(&root.join(from)).is_some()
        });
        // A directory that still has instructions of its own has not moved, unless they are all new.
        let is_vacated = |from: &str| {
            let files =
                older.layout().place(&root.join(from)).into_iter().flat_map(|place| place.references());
            files.filter_map(|file| root.relative(&file.path)).all(|path| renames.newer.contains_key(path))
        };
        moves.retain(|(from, _)| newer.layout().place(&root.join(from)).is_none() || is_vacated(from));
        moves.sort();
        renames.moves = moves.into_iter().map(|(from, to)| (root.join(from), root.join(to))).collect();
        renames
    }

    /// Pairs files that all have the same bytes: those whose paths end alike, and then any that are left.
    fn pair_equals(&mut self, mut old: Vec<&str>, mut new: Vec<&str>) {
        self.pair(namesakes(&old, &new).into_iter().map(|(from, to)| (100, old[from], new[to])).collect());
        old.retain(|path| !self.newer.contains_key(*path));
        new.retain(|path| !self.older.contains_key(*path));
        self.pair(old.into_iter().zip(new).map(|(old, new)| (100, old, new)).collect());
    }

    /// Takes the best pairs first: by score, then by how much of their paths' ends is the same.
    fn pair(&mut self, mut candidates: Vec<(usize, &str, &str)>) {
        candidates.sort_by_cached_key(|&(score, old, new)| {
            (std::cmp::Reverse((score, same_end(old, new))), old, new)
        });
        for (_, old, new) in candidates {
            if old != new && !self.newer.contains_key(old) && !self.older.contains_key(new) {
                self.newer.insert(old.into(), new.into());
                self.older.insert(new.into(), old.into());
            }
        }
    }

    pub fn newer_path<'a>(&'a self, older: &'a str) -> &'a str {
        self.newer.get(older).map_or(older, String::as_str)
    }

    /// `None` for a new file in the place of one that was renamed.
    pub fn older_path<'a>(&'a self, newer: &'a str) -> Option<&'a str> {
        let known = self.older.get(newer).or(self.originals.get(newer));
        known.map(String::as_str).or((!self.newer.contains_key(newer)).then_some(newer))
    }

    /// The newer path under which a file's findings would stand, had it not become a copy of that file.
    pub fn uncopied<'a>(&'a self, newer: &'a str) -> &'a str {
        self.originals.get(newer).map_or(newer, |original| self.newer_path(original))
    }
}

/// For each of `old`, the indexes of the few of `new` whose paths end most like it.
fn namesakes(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let backwards = |a: &str, b: &str| a.bytes().rev().cmp(b.bytes().rev());
    let mut sorted: Vec<usize> = (0..new.len()).collect();
    sorted.sort_by(|&a, &b| backwards(new[a], new[b]));
    let nearest = |(from, path): (usize, &&str)| {
        let at = sorted.partition_point(|&to| backwards(new[to], path).is_lt());
        sorted[at.saturating_sub(CANDIDATES / 2)..].iter().take(CANDIDATES).map(move |&to| (from, to))
    };
    old.iter().enumerate().flat_map(nearest).collect()
}

/// The files whose whole text has left for another path or come from one, while their own path lives on, as
/// when a package moves and a new one takes its place. Each has the blob that left and the one that came.
fn replaced<'d>(older: &World, newer: &World, delta: &'d Delta) -> FxHashMap<&'d str, [Option<ObjectId>; 2]> {
    let notable = || delta.iter().filter(|changed| is_notable(changed.path.as_bytes()));
    let went: FxHashSet<ObjectId> = notable().filter_map(|changed| changed.before?.1).collect();
    let came: FxHashSet<ObjectId> = notable().filter_map(|changed| changed.after?.1).collect();
    let edits = notable().filter(|changed| changed.is_edit()).filter_map(|changed| {
        let blobs = [
            changed.before?.1.filter(|id| came.contains(id)),
            changed.after?.1.filter(|id| went.contains(id)),
        ];
        if blobs == [None, None] {
            return None;
        }
        // A file that is copied and then edited is still itself.
        let [before, after] =
            [older, newer].map(|world| world.snapshot().text(&changed.path).unwrap_or_default());
        (!Pieces::of(&before).is_mostly_in(&Pieces::of(&after))).then_some((&*changed.path, blobs))
    });
    edits.filter(|(path, _)| !is_stub(newer, older, path)).collect()
}

/// The file that loaded in the place of this new one, through a link or as the `AGENTS.md` beside it, if the
/// new one has most of its text.
fn original(older: &World, newer: &World, copy: &Changed) -> Option<String> {
    let path = match copy.before {
        Some(_) => copy.path.clone(),
        None => [copy.path.strip_suffix(claude::INSTRUCTIONS)?, claude::AGENTS].concat(),
    };
    let real = older.real_file(&older.view().root.join(&path))?;
    let (id, copy) = (older.layout().find(&real)?, newer.snapshot().text(&copy.path)?);
    Pieces::of(&older.document(id).source).is_mostly_in(&Pieces::of(&copy)).then(|| older.show(id))
}

/// Whether a file has given way to a link or to a mere import, as it does when it is renamed and a bridge
/// is left behind.
fn is_stub(newer: &World, older: &World, path: &str) -> bool {
    let [before, after] = [older, newer].map(|world| Some(world.document(world.file_at(path)?)));
    let is_bridge = |(before, after): (&Arc<Document>, &Arc<Document>)| {
        after.imports.len() == 1
            && after.text().len() < 200
            && before.imports.iter().all(|old| old.target != after.imports[0].target)
    };
    newer.snapshot().node(path).is_some_and(|node| node.kind() == Kind::Link)
        || before.zip(after).is_some_and(is_bridge)
}

/// The file that the stub at `path` leads to, if it now has most of the text that was there.
fn heir(older: &World, newer: &World, path: &str) -> Option<String> {
    let (layout, own) = (newer.layout(), newer.view().root.join(path));
    let real = newer.real_file(&own)?;
    let id = layout.find(&real)?;
    let id = if real == own { layout.file(id).imports.first()?.file()? } else { id };
    let before = older.snapshot().text(path)?;
    Pieces::of(&before).is_mostly_in(&Pieces::of(&newer.document(id).source)).then(|| newer.show(id))
}
