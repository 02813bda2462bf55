//! Looks for whole words in the files that are neither Markdown nor pictures.

use std::sync::{
    Mutex,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use ctxgate_context::{
    extension,
    snapshot::{Changed, Delta, Kind, Node},
};
use rayon::prelude::*;

use crate::{prelude::*, text::mentions::is_compound};

/// So many words are each looked for in the file that they left, before any instructions are.
const FEW: usize = 200;

/// False for Markdown, and for the common pictures, which are not worth reading to find that they are binary.
pub(super) fn is_code(path: &str) -> bool {
    const OTHERS: [&str; 9] = ["md", "mdx", "mdc", "markdown", "png", "jpg", "jpeg", "gif", "webp"];
    extension(path).is_none_or(|own| !OTHERS.iter().any(|other| other.eq_ignore_ascii_case(own)))
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn is_text(bytes: &[u8]) -> bool {
    memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_none()
}

/// The words that are long enough to be symbols. A binary file has none.
pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes[..if is_text(bytes) { bytes.len() } else { 0 }]
        .split(|byte| !is_in_word(byte))
        .filter(|word| word.len() >= 6)
}

pub(super) fn has_word(bytes: &[u8], word: &[u8]) -> bool {
    memchr::memmem::find_iter(bytes, word).any(|at| {
        !bytes[..at].last().is_some_and(is_in_word) && !bytes.get(at + word.len()).is_some_and(is_in_word)
    })
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]);
    ends.map(move |end| &bytes[std::mem::replace(&mut start, end + 1)..end])
}

/// Two versions of a file without the lines that they start and end with alike.
fn without_common_ends(versions: [&[u8]; 2]) -> [&[u8]; 2] {
    const STEP: usize = 128;
    let [a, b] = versions;
    let head = a.chunks_exact(STEP).zip(b.chunks_exact(STEP)).take_while(|(a, b)| a == b).count() * STEP;
    let head = memchr::memrchr(b'\n', &a[..head]).unwrap_or(0);
    let (a, b) = (&a[head..], &b[head..]);
    let tail = a.rchunks_exact(STEP).zip(b.rchunks_exact(STEP)).take_while(|(a, b)| a == b).count() * STEP;
    let tail = memchr::memchr(b'\n', &a[a.len() - tail..]).map_or(0, |at| tail - at);
    [&a[..a.len() - tail], &b[..b.len() - tail]]
}

/// The lines of the older version that the newer lacks, and perhaps some that it has moved far.
fn lost_lines(versions: [&[u8]; 2]) -> Vec<&[u8]> {
    let [went, came] = without_common_ends(versions);
    // Where both have the lines from the middle on, each half has common ends again.
    if went.len() > 4096
        && let Some(middle) =
            memchr::memrchr(b'\n', &went[..went.len() / 2]).filter(|&at| at > went.len() / 4)
        && let Some(at) = memchr::memmem::find(came, &went[middle..][..256])
    {
        return [[&went[..middle], &came[..at]], [&went[middle..], &came[at..]]].map(lost_lines).concat();
    }
    let kept = FxHashSet::from_iter(Vec::from_iter(lines(came)));
    lines(went).filter(|line| !kept.contains(line)).collect()
}

/// The compound words on the lines that a change takes out of some file, each with such a file. It or others may
/// still have them.
pub(super) fn removed<'d>(
    older: &Snapshot,
    newer: &Snapshot,
    delta: &'d Delta,
) -> FxHashMap<String, &'d str> {
    let code = || delta.iter().filter(|changed| is_code(&changed.path));
    let kept: FxHashSet<_> = code().filter_map(|changed| changed.after?.1).collect();
    let has_lost_text = |changed: &&Changed| matches!(changed.before, Some((Kind::File, id)) if id.is_none_or(|id| !kept.contains(&id)));
    let lost = |changed: &'d Changed| {
        let Some(before) = older.bytes_at_hand(&changed.path).filter(|bytes| is_text(bytes)) else {
            return Vec::new();
        };
        let after = match (newer.bytes_at_hand(&changed.path), changed.after) {
            // It is too large to read, and may well have them still.
            (None, Some((Kind::File, _))) => return Vec::new(),
            (bytes, _) => bytes.unwrap_or_default(),
        };
        let gone = lost_lines([&before, &after]).into_iter().flat_map(words);
        let mut gone: FxHashSet<&[u8]> = gone.filter(|word| is_compound(word)).collect();
        if gone.len() <= FEW {
            gone.retain(|word| !has_word(&after, word));
        }
        gone.into_iter().map(|word| (String::from_utf8_lossy(word).into_owned(), &*changed.path)).collect()
    };
    let files: Vec<&Changed> = code().filter(has_lost_text).collect();
    let found: Vec<Vec<_>> = files.into_par_iter().with_min_len(16).map(lost).collect();
    found.into_iter().rev().flatten().collect()
}

/// For each word, a file that was seen to have it, which is worth trying first the next time.
#[derive(Default)]
pub(super) struct Sightings(Mutex<FxHashMap<String, String>>);

impl Sightings {
    /// Those of `symbols` that no file has, in its text or as a part of its name. `likely` files are read first,
    /// and the search ends once all are found. Nothing is absent if a partial clone lacks files to prove it.
    pub fn absent<'s>(
        &self,
        snapshot: &Snapshot,
        symbols: &[&'s str],
        likely: &[&str],
    ) -> FxHashSet<&'s str> {
        let wanted: FxHashMap<&[u8], AtomicBool> =
            symbols.iter().map(|symbol| (symbol.as_bytes(), AtomicBool::new(true))).collect();
        let is_done = AtomicBool::new(symbols.is_empty());
        let sightings = || lock(&self.0);
        let search = |path: &str, bytes: &[u8]| {
            // A few words are sooner looked for than a long text is split into all of its own.
            let few = wanted.keys().copied().filter(|word| is_text(bytes) && has_word(bytes, word));
            let found: &mut dyn Iterator<Item = &[u8]> =
                if symbols.len() <= 16 && bytes.len() > 256 { &mut { few } } else { &mut words(bytes) };
            for word in found.filter(|word| {
                wanted.get(word).is_some_and(|open| open.load(Relaxed) && open.swap(false, Relaxed))
            }) {
                sightings().insert(String::from_utf8_lossy(word).into(), path.into());
                is_done.fetch_or(wanted.values().all(|open| !open.load(Relaxed)), Relaxed);
            }
        };
        let read = |path: &str| {
            if is_code(path) && !is_done.load(Relaxed) {
                search(path, &snapshot.bytes_at_hand(path).unwrap_or_default());
            }
        };
        let seen: Vec<String> =
            symbols.iter().filter_map(|symbol| sightings().get(*symbol).cloned()).collect();
        seen.iter().map(String::as_str).chain(likely.iter().copied()).for_each(read);
        // A symbol is sooner found in a file of the same language than in a picture or a lock file.
        let (endings, mut others) =
            (FxHashSet::from_iter(likely.iter().map(|path| extension(path))), Vec::new());
        let mut pending = vec![snapshot.root()];
        while !pending.is_empty() && !is_done.load(Relaxed) {
            let listings = Vec::from_par_iter(pending.par_drain(..).map(|dir| (dir, snapshot.list(dir))));
            let mut files = Vec::new();
            for (dir, listing) in listings {
                for (name, node) in listing.iter() {
                    search(&dir.path, name.as_bytes());
                    pending.extend(node.as_dir());
                    match node {
                        Node::File(Some(id)) if !snapshot.is_at_hand(*id) => return FxHashSet::default(),
                        Node::File(_) if endings.is_empty() || endings.contains(&extension(name)) => {
                            files.push((dir, name))
                        }
                        Node::File(_) => others.push((dir, name)),
                        _ => {}
                    }
                }
            }
            files.par_iter().for_each(|(dir, name)| read(&dir.path_of(name)));
        }
        others.par_iter().for_each(|(dir, name)| read(&dir.path_of(name)));
        symbols.iter().copied().filter(|symbol| wanted[symbol.as_bytes()].load(Relaxed)).collect()
    }
}
