//! Finds the files that may name a changed path, without parsing them all.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use ctxgate_compare::key_index::{KeyIndex, Keys, hash};
use ctxgate_context::{Document, FileId, file_name};
use rustc_hash::FxHashSet;

use crate::{
    prelude::*,
    text::mentions::{self, Mentions},
};

/// Up to this many names, searching the text of every file is cheaper than parsing it.
const SEARCHES: usize = 24;

#[derive(Default)]
struct Names {
    searches: AtomicUsize,
    index: KeyIndex,
}

pub(super) fn mentions_of(side: &Side, id: FileId) -> Arc<Mentions> {
    if side.is_prose(id) { side.world.document(id).derived(mentions::find) } else { Arc::default() }
}

/// The files that may mention a path with one of these last names.
pub(super) fn files_naming(side: &Side, names: &FxHashSet<&str>) -> Vec<FileId> {
    let (ids, all) = (side.world.layout().file_ids(), side.world.documents());
    // A link may spell other characters with `%`, so names are looked for by their longest plain part.
    let stems: Vec<&str> =
        names.iter().filter_map(|name| name.split(|c| !is_plain(c)).max_by_key(|part| part.len())).collect();
    let is_few = side.memo.get::<Names>().searches.fetch_add(names.len(), Relaxed) + names.len() <= SEARCHES;
    let may_be_named =
        |counted: &Keys| names.iter().any(|name| !name.chars().all(is_plain) || counted.has(hash(name)));
    if !is_few
        && !side.memo.get::<Names>().index.ask(side, |id| path_words(&all[id.index()].source), may_be_named)
    {
        return Vec::new();
    }
    if names.len() <= SEARCHES {
        let finders: Vec<_> = stems.into_iter().map(memchr::memmem::Finder::new).collect();
        return ids
            .filter(|id| {
                finders.iter().any(|finder| finder.find(all[id.index()].source.as_bytes()).is_some())
            })
            .collect();
    }
    let mentions = Document::derive_all(&side.prose_documents(), 0, mentions::find);
    ids.filter(|id| mentions[id.index()].paths.iter().any(|mention| names.contains(file_name(&mention.path))))
        .collect()
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-')
}

/// The runs of plain characters that hold a dot or touch a slash. The last name of every mention is one.
fn path_words(text: &str) -> Vec<(u64, u64)> {
    let run = |bytes: &mut dyn Iterator<Item = &u8>| bytes.take_while(|&&byte| is_plain(byte.into())).count();
    let (bytes, mut words, mut done) = (text.as_bytes(), Vec::new(), 0);
    for at in memchr::memchr2_iter(b'.', b'/', bytes) {
        if at < done {
            continue;
        }
        let start = at - run(&mut bytes[..at].iter().rev());
        done = at + 1 + run(&mut bytes[at + 1..].iter());
        words.extend(text[start..done].split('/').map(|word| (hash(word), 0)));
    }
    words
}
