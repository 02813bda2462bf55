//! The texts in which names can go stale: instruction files, skills, commands, subagents and memory.

use std::{
    ops::Range,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use ctxgate_compare::{
    key_index::hash,
    timeline::{Age, Timeline},
};
use ctxgate_context::{AbsPath, Document, FileId, Scope, memory::Note};
use ctxgate_policy::letters;
use memchr::memmem::Finder;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{
    prelude::*,
    text::mentions::{self, Mentions},
};

/// Up to this many names in a run, searching every text is cheaper than indexing its words.
const SEARCHES: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    /// Only a file that loads into some context has one.
    pub id: Option<FileId>,
    pub real: &'a AbsPath,
    pub document: &'a Arc<Document>,
    pub scope: Scope,
}

impl<'a> Text<'a> {
    pub fn all(side: &Side<'a>) -> Vec<Self> {
        let (world, layout) = (side.world, side.world.layout());
        let files = layout.file_ids().filter(|&id| side.is_prose(id) && side.is_live(id)).map(|id| Self {
            id: Some(id),
            real: side.real(id),
            document: world.document(id),
            scope: layout.file(id).scope,
        });
        world.folders().read_all();
        let listed = world
            .folders()
            .distinct_files()
            .filter(|file| file.scope == Scope::Project && layout.find(&file.real).is_none());
        let listed = listed.map(|file| Self {
            id: None,
            real: &file.real,
            document: file.document(),
            scope: file.scope,
        });
        let is_loaded =
            |note: &&Note| note.is_index() && layout.file_ids().any(|id| *side.real(id) == note.path);
        let notes = side.stores.iter().flat_map(|store| &store.files).filter(|note| !is_loaded(note));
        let notes = notes.map(|note| Self {
            id: None,
            real: &note.path,
            document: &note.document,
            scope: Scope::Memory,
        });
        files.chain(listed).chain(notes).collect()
    }

    pub fn spot(&self, side: &Side, span: Range<usize>) -> Spot {
        Spot::file(side.show(self.real), self.document).at(span)
    }

    /// The line in which `span` starts.
    fn line(&self, span: &Range<usize>) -> &'a str {
        let source = &self.document.source;
        source[source[..span.start].rfind('\n').map_or(0, |at| at + 1)..].lines().next().unwrap_or_default()
    }

    /// Whether the line of `span` was there before the change: in this file, or in another that the change touches.
    pub fn had_line(&self, change: &Change, span: &Range<usize>) -> bool {
        let (Some(path), older) = (change.newer.inside(self.real), change.older.world.snapshot()) else {
            return false;
        };
        let touched = || change.delta.iter().filter(|changed| ctxgate_policy::text::is_prose(&changed.path));
        if touched().all(|changed| changed.path != path) {
            return older.node(path).is_some();
        }
        let line = letters(self.line(span));
        let sources = touched().filter(|changed| changed.before.is_some()).map(|changed| &*changed.path);
        let mut texts = std::iter::once(path).chain(sources.take(200)).filter_map(|path| older.text(path));
        texts.any(|text| text.lines().any(|own| own.len() >= line.len() && letters(own) == line))
    }

    /// When the line of `span` was last written, unless that was in the snapshot itself.
    pub fn age_of_line(&self, side: &Side, timeline: &Timeline, span: &Range<usize>) -> Option<Age> {
        Some(timeline.age_of_line(side.inside(self.real)?, self.line(span))).filter(|&age| age > 0)
    }
}

/// Each text with what it names.
pub(super) fn with_mentions<'a>(texts: Vec<Text<'a>>) -> Vec<(Text<'a>, Arc<Mentions>)> {
    let documents: Vec<_> = texts.iter().map(|text| text.document).collect();
    texts.into_iter().zip(Document::derive_all(&documents, 0, mentions::find)).collect()
}

/// The words of every text that has been seen in this run. It forgets none, so it may say that a word is in
/// use when it no longer is, and never the reverse.
#[derive(Default)]
struct Vocabulary {
    searches: AtomicUsize,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    words: FxHashSet<u64>,
    /// By their addresses. The library keeps every document for the whole run.
    documents: FxHashSet<usize>,
}

/// The runs of letters, digits and `_`. The digits of a `%20` belong to none.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text
        .split('%')
        .enumerate()
        .map(|(at, part)| if at > 0 { part.get(2..).unwrap_or(part) } else { part });
    parts
        .flat_map(|part| part.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
        .filter(|word| !word.is_empty())
}

/// Those of `texts` that may have one of `names`, found without parsing any.
pub(super) fn naming<'a>(side: &Side, mut texts: Vec<Text<'a>>, mut names: Vec<&str>) -> Vec<Text<'a>> {
    let vocabulary = side.memo.get::<Vocabulary>();
    if vocabulary.searches.fetch_add(names.len(), Relaxed) + names.len() > SEARCHES {
        let known = &mut *vocabulary.known.lock().unwrap_or_else(PoisonError::into_inner);
        let new: Vec<&Text> =
            texts.iter().filter(|text| known.documents.insert(Arc::as_ptr(text.document).addr())).collect();
        let distinct = |mut all: FxHashSet<u64>, text: &&Text| {
            all.extend(words(&text.document.source).map(hash));
            all
        };
        let found: Vec<_> = new.par_iter().with_min_len(64).fold(FxHashSet::default, distinct).collect();
        known.words.extend(found.into_iter().flatten());
        names.retain(|name| words(name).all(|word| known.words.contains(&hash(word))));
    }
    if names.len() <= SEARCHES {
        let longest = |name| words(name).max_by_key(|word| word.len()).unwrap_or_default();
        let finders: Vec<_> = names.into_iter().map(|name| Finder::new(longest(name))).collect();
        texts.retain(|text| {
            finders.iter().any(|finder| finder.find(text.document.source.as_bytes()).is_some())
        });
    }
    texts
}
