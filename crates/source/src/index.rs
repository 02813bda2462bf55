//! A directory of the index: a range of its sorted entries.

use std::{collections::BTreeSet, ops::Range};

use ctxgate_context::snapshot::{is_spotted, spotted_words};
use gix::index::{
    Entry,
    entry::{Flags, Mode, Stage, stat},
    extension::Tree,
};
use memchr::memmem::Finder;
use rayon::prelude::*;

use crate::{
    commit::TreeDir,
    objects::{Objects, padded},
    prelude::*,
};

pub(crate) struct Index {
    file: gix::index::File,
    pub objects: Arc<Objects>,
}

impl Index {
    pub fn entry(&self, path: &str) -> Option<&Entry> {
        self.file.entry_by_path(path.into())
    }

    /// Whether an entry's file was last written no earlier than the index.
    pub fn is_racy(&self, entry: &Entry, options: stat::Options) -> bool {
        entry.stat.is_racy(self.file.timestamp(), options)
    }
}

#[derive(Clone)]
pub(crate) struct IndexDir {
    pub index: Arc<Index>,
    range: Range<usize>,
    /// The length of the directory's path with its `/`.
    prefix: usize,
    /// The way down git's cache of trees to this directory, if it is in there.
    route: Option<Vec<usize>>,
}

pub(crate) enum Child<'a> {
    Entry(&'a Entry),
    Dir(IndexDir),
    /// A directory that a sparse index holds as one entry.
    Sparse(TreeDir),
}

impl IndexDir {
    pub fn open(path: &Path, objects: &Arc<Objects>) -> Result<Self, Error> {
        let unreadable = |why: String| Error(format!("cannot read the index {}: {why}", path.display()));
        // Checking the file's hash would take as long as reading it, and git does not check it either.
        let file = gix::index::File::at_or_default(path, objects.hash, true, Default::default())
            .map_err(|error| unreadable(describe(&error)))?;
        let range = 0..file.entries().len();
        Ok(Self {
            index: Arc::new(Index { file, objects: objects.clone() }),
            range,
            prefix: 0,
            route: Some(Vec::new()),
        })
    }

    fn cached_tree(&self) -> Option<&Tree> {
        self.route.as_ref()?.iter().try_fold(self.index.file.tree()?, |tree, &at| tree.children.get(at))
    }

    /// The id of the tree that this directory would be committed as, if git has that cached.
    pub fn id(&self) -> Option<ObjectId> {
        self.cached_tree().filter(|tree| tree.num_entries.is_some()).map(|tree| padded(&tree.id))
    }

    fn entries(&self) -> &[Entry] {
        &self.index.file.entries()[self.range.clone()]
    }

    /// What is directly in this directory. An unmerged path comes once.
    pub fn children(&self) -> impl Iterator<Item = (&[u8], Child<'_>)> {
        let rest_of = |entry: &Entry| -> &[u8] { &entry.path(&self.index.file)[self.prefix..] };
        let (entries, cached, mut at) = (self.entries(), self.cached_tree(), 0);
        std::iter::from_fn(move || {
            let (start, entry) = (at, entries.get(at)?);
            let rest = rest_of(entry);
            let Some(slash) = memchr::memchr(b'/', rest) else {
                let stages = entries[at + 1..]
                    .iter()
                    .take_while(|next| next.stage() != Stage::Unconflicted && rest_of(next) == rest);
                at += 1 + stages.count();
                return Some((rest, Child::Entry(entry)));
            };
            let name = &rest[..slash];
            if entry.mode == Mode::DIR && slash + 1 == rest.len() {
                at += 1;
                return Some((
                    name,
                    Child::Sparse(TreeDir { objects: self.index.objects.clone(), id: padded(&entry.id) }),
                ));
            }
            let step =
                cached.and_then(|tree| tree.children.binary_search_by(|child| child.name[..].cmp(name)).ok());
            let count = cached.zip(step).and_then(|(tree, step)| tree.children[step].num_entries);
            at += run_length(&entries[at..], count, |entry| rest_of(entry).starts_with(&rest[..=slash]));
            let dir = Self {
                index: self.index.clone(),
                range: self.range.start + start..self.range.start + at,
                prefix: self.prefix + slash + 1,
                route: self.route.as_ref().zip(step).map(|(route, step)| [&route[..], &[step]].concat()),
            };
            Some((name, Child::Dir(dir)))
        })
    }
}

/// How many entries at the start are inside one directory. `cached` is git's count of them, if it has one.
fn run_length(entries: &[Entry], cached: Option<u32>, is_inside: impl Fn(&Entry) -> bool) -> usize {
    let holds = |at: usize| entries.get(at).is_some_and(&is_inside);
    if let Some(count) =
        cached.map(|count| count as usize).filter(|&it| it > 0 && holds(it - 1) && !holds(it))
    {
        return count;
    }
    // Most directories are small, so their end is looked for in doubling steps.
    let (mut at, mut reach) = (0, 8);
    while holds(at + reach) {
        (at, reach) = (at + reach, reach * 2);
    }
    at + entries[at..entries.len().min(at + reach)].partition_point(is_inside).max(1)
}

/// `git add -N` makes an entry that is no part of the commit.
fn is_staged(entry: &Entry) -> bool {
    !entry.flags.contains(Flags::INTENT_TO_ADD)
}

pub(crate) fn node(entry: &Entry) -> Node {
    let id = (entry.stage() == Stage::Unconflicted).then(|| padded(&entry.id));
    match entry.mode {
        Mode::SYMLINK => Node::Link(id),
        Mode::COMMIT => Node::Submodule,
        _ => Node::File(id),
    }
}

impl Source for IndexDir {
    fn list(&self, listing: &mut Entries) -> Result<(), String> {
        let expected = self.range.len().min(16);
        listing.reserve(expected, expected * 20);
        for (name, child) in self.children() {
            let name = lossy(name);
            match child {
                Child::Entry(entry) if is_staged(entry) => listing.push(&name, node(entry)),
                Child::Dir(dir) if dir.entries().iter().any(is_staged) => {
                    listing.push_dir(&name, dir.id(), Box::new(dir))
                }
                Child::Sparse(tree) => listing.push_dir(&name, Some(tree.id), Box::new(tree)),
                Child::Entry(_) | Child::Dir(_) => {}
            }
        }
        Ok(())
    }

    fn read(&self, _: &str, id: Option<ObjectId>) -> Result<Content, String> {
        self.index.objects.blob(id.ok_or("it has a merge conflict. Resolve that and `git add` it")?)
    }

    fn spot(&self) -> Option<Vec<(String, Node)>> {
        let file = &self.index.file;
        if file.is_sparse() && self.entries().iter().any(|entry| entry.mode == Mode::DIR) {
            return None;
        }
        // The paths of neighbours lie side by side in memory, unless they come from a split index.
        let is_shared = |other: fs::DirEntry| other.file_name().to_string_lossy().starts_with("sharedindex.");
        let may_be_split = fs::read_dir(file.path().with_file_name("."))
            .map_or(true, |beside| beside.flatten().any(is_shared));
        let words = Vec::from_iter(spotted_words().map(Finder::new));
        let with_words = |run: &[Entry]| -> BTreeSet<usize> {
            if may_be_split {
                return (0..run.len()).collect();
            }
            let address =
                |entry: &Entry| entry.path(file).as_ptr().addr() - file.path_backing().as_ptr().addr();
            let (start, last) = (address(&run[0]), &run[run.len() - 1]);
            let text = file.path_backing()[start..address(last) + last.path(file).len()].to_ascii_lowercase();
            // Paths are of about one length, so a guess is near, and touches less memory than a binary search.
            let holder = |at: usize| {
                let guess = at * run.len() / text.len();
                let passed = run[guess..].iter().take_while(|entry| address(entry) <= start + at).count();
                run[..guess + passed].iter().rposition(|entry| address(entry) <= start + at)
            };
            words.iter().flat_map(|word| word.find_iter(&text)).filter_map(holder).collect()
        };
        let runs = self.entries().par_chunks(512);
        let found = runs.flat_map_iter(|run| with_words(run).into_iter().map(|at| &run[at]));
        let found = found.filter(|entry| is_spotted(entry.path(file)) && is_staged(entry));
        let mut found: Vec<(String, Node)> =
            found.map(|entry| (lossy(entry.path(file)).into(), node(entry))).collect();
        found.dedup_by(|a, b| a.0 == b.0);
        Some(found)
    }

    fn id_of(&self, bytes: &[u8]) -> Option<ObjectId> {
        self.index.objects.id_of(bytes)
    }

    fn is_at_hand(&self, id: ObjectId) -> bool {
        self.index.objects.is_at_hand(id)
    }

    fn prefetch(&self, ids: &mut dyn Iterator<Item = ObjectId>) -> Result<(), String> {
        self.index.objects.fetch_missing(ids)
    }
}
