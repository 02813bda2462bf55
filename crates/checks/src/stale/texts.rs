//! The texts in which names can go stale: instruction files, skills, commands, subagents and memory.

use std::{
    collections::VecDeque,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use aho_corasick::AhoCorasick;
use ctxgate_compare::hash;
use ctxgate_context::{Instructions, document::lines, memory::Note, snapshot::Node};
use rayon::prelude::*;

use crate::{
    prelude::*,
    text::mentions::{self, Mentions},
};

/// Up to this many times in a run, searching every text is cheaper than indexing what they name.
const SEARCHES: usize = 12;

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
        Self::candidates(side).into_iter().filter(|text| text.counts(side)).collect()
    }

    fn counts(&self, side: &Side) -> bool {
        self.id.is_none_or(|id| side.is_prose(id) && side.is_live(id))
    }

    /// With those that are no prose or never load, which takes longer to tell than a search of them does.
    fn candidates(side: &Side<'a>) -> Vec<Self> {
        let (world, layout) = (side.world, side.world.layout());
        let files = layout.file_ids().map(|id| Self {
            id: Some(id),
            real: side.real(id),
            document: world.document(id),
            scope: layout.file(id).scope,
        });
        world.folders().read_all();
        let unloaded = |real, document, scope| Self { id: None, real, document, scope };
        let listed = world.folders().distinct_files();
        let listed = listed.filter(|file| file.scope == Scope::Project && layout.find(&file.real).is_none());
        let listed = listed.map(|file| unloaded(&file.real, file.document(), file.scope));
        let is_loaded =
            |note: &&Note| note.is_index() && layout.file_ids().any(|id| *side.real(id) == note.path);
        let notes = side.stores.iter().flat_map(|store| &store.files).filter(|note| !is_loaded(note));
        let notes = notes.map(|note| unloaded(&note.path, &note.document, Scope::Memory));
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

    /// Whether the line of `span` was there before the change: in this file, or in any that the change touches.
    pub fn had_line(&self, change: &Change, span: &Range<usize>) -> bool {
        let Some(path) = change.newer.inside(self.real) else { return false };
        let [before, after] =
            [&change.older, change.newer].map(|side| side.world.snapshot().node(path).map(Node::id));
        let line = self.line(span);
        let stands_in =
            |older: &Arc<Document>| lines(&older.source).any(|own| own.trim_end() == line.trim_end());
        before.is_some() && before == after
            || change.older.document_at(path).is_some_and(stands_in)
            || change.had_line(line)
    }

    /// The path from the root, and the line of `span`, by which history knows it.
    pub fn place_of(&self, side: &Side, span: &Range<usize>) -> Option<(&'a str, &'a str)> {
        Some((side.inside(self.real)?, self.line(span)))
    }
}

/// Each text with what it names.
pub(super) fn with_mentions<'a>(texts: Vec<Text<'a>>) -> Vec<(Text<'a>, Arc<Mentions>)> {
    let documents: Vec<_> = texts.iter().map(|text| text.document).collect();
    texts.into_iter().zip(Document::derive_all(&documents, 0, mentions::find)).collect()
}

/// The file names and symbols in every text that has been seen in this run. It forgets none, so it may say
/// that a name is in use when it no longer is, and never the reverse.
#[derive(Default)]
struct Index {
    searches: AtomicUsize,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    names: FxHashSet<u64>,
    /// The documents, or the parts of large ones, by their addresses. All are kept for the whole run.
    documents: FxHashSet<usize>,
    /// The latest few worlds whose texts are all in here.
    worlds: VecDeque<Instructions>,
}

impl Known {
    fn add(&mut self, side: &Side) {
        let own = side.world.instructions();
        if self.worlds.iter().any(|known| known.is_same(&own)) {
            return;
        }
        let mut is_new = |document: &&Arc<Document>| self.documents.insert(Arc::as_ptr(document).addr());
        let mut new = Vec::new();
        for whole in Text::all(side).iter().map(|text| text.document) {
            match whole.parts() {
                _ if !is_new(&whole) => {}
                [] => new.push(whole),
                parts => new.extend(parts.iter().map(|part| &part.document).filter(&mut is_new)),
            }
        }
        for (document, mentions) in new.iter().zip(Document::derive_all(&new, 0, mentions::find)) {
            for kind in [NameKind::Symbol, NameKind::File] {
                self.names.extend(kind.all_in(document, &mentions).map(|name| hash((kind, name))));
            }
        }
        self.worlds.truncate(8);
        self.worlds.push_front(own);
    }
}

/// What kind of thing a text names.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum NameKind {
    Symbol,
    /// The last part of a path.
    File,
}

impl NameKind {
    fn all_in<'a>(self, document: &'a Document, mentions: &'a Mentions) -> impl Iterator<Item = &'a str> {
        let symbols = mentions.symbols.iter().map(|span| &document.source[span.clone()]);
        let files = mentions.paths.iter().map(|mention| file_name(&mention.path));
        symbols.take_while(move |_| self == Self::Symbol).chain(files.take_while(move |_| self == Self::File))
    }
}

/// The texts that have one of `names`.
pub(super) fn naming<'a>(side: &Side<'a>, kind: NameKind, mut names: Vec<&str>) -> Vec<Text<'a>> {
    let index = side.memo.get::<Index>();
    if !names.is_empty() && index.searches.fetch_add(1, Relaxed) >= SEARCHES {
        let mut known = lock(&index.known);
        known.add(side);
        names.retain(|name| known.names.contains(&hash((kind, name))));
    }
    if names.is_empty() {
        return Vec::new();
    }
    // A link may spell any other character with a `%`.
    let plain =
        |name| str::split(name, |c: char| !c.is_ascii_alphanumeric() && c != '_').max_by_key(|it| it.len());
    let searcher = AhoCorasick::new(names.iter().copied().filter_map(plain)).ok();
    let has_any =
        |text: &Text| searcher.as_ref().is_none_or(|searcher| searcher.is_match(&*text.document.source));
    let (texts, names) =
        (Text::candidates(side).into_par_iter().with_min_len(256), FxHashSet::from_iter(names));
    let mut candidates: Vec<Text> = texts.filter(has_any).collect();
    candidates.retain(|text| text.counts(side));
    let candidates = with_mentions(candidates).into_iter();
    let found = candidates
        .filter(|(text, mentions)| kind.all_in(text.document, mentions).any(|name| names.contains(name)));
    found.map(|(text, _)| text).collect()
}
