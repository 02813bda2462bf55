//! Splits a document into paragraphs, list items and blocks, to find those that load twice.

use std::hash::Hasher;

use crate::prelude::*;
use ctxgate_context::document::lines;
use rustc_hash::FxHasher;

/// Shorter passages repeat by chance: labels, commands, table rows.
const MIN_LETTERS: usize = 24;
/// A code block, a table or a run of short items counts as a whole, and only from this length.
const MIN_BLOCK: usize = 160;

/// Each letter or digit in lower case, and zero for any other byte.
const LETTERS: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], u8::MAX);
    while byte > 0 {
        table[byte as usize] =
            if byte.is_ascii_alphanumeric() || !byte.is_ascii() { byte.to_ascii_lowercase() } else { 0 };
        byte -= 1;
    }
    table
};

pub struct Passage {
    /// Of its letters and digits, so that wrapping, markers and emphasis do not matter.
    pub hash: u64,
    pub letters: usize,
    pub span: Range<usize>,
}

/// A passage that is being read.
#[derive(Default)]
struct Open {
    letters: Vec<u8>,
    span: Option<Range<usize>>,
}

impl Open {
    fn add(&mut self, text: &[u8], span: Range<usize>) {
        // Each byte is written, and only a letter kept: a branch on that would be guessed wrong at every word.
        let mut end = self.letters.len();
        self.letters.resize(end + text.len(), 0);
        let letters = &mut self.letters[..];
        for &byte in text {
            letters[end] = LETTERS[usize::from(byte)];
            end += usize::from(letters[end] != 0);
        }
        self.letters.truncate(end);
        self.span.get_or_insert(span.clone()).end = span.end;
    }

    fn close(&mut self, shortest: usize, passages: &mut Vec<Passage>) {
        if let Some(span) = self.span.take().filter(|_| self.letters.len() >= shortest) {
            let mut hasher = FxHasher::default();
            hasher.write(&self.letters);
            passages.push(Passage { hash: hasher.finish(), letters: self.letters.len(), span });
        }
        self.letters.clear();
    }
}

/// Sorted by hash. Headings are left out, as their repeats are no waste.
pub fn find(document: &Document) -> Vec<Passage> {
    let (visible, mut passages) = (document.visible(), Vec::new());
    let (mut prose, mut block, mut fence, mut at) = (Open::default(), Open::default(), None, 0);
    for line in lines(&visible).chain([""]) {
        let text = line.trim();
        let start = at + line.len() - line.trim_start().len();
        let span = start..start + text.len();
        at += line.len();
        let marker = text.get(..3).filter(|marker| matches!(*marker, "```" | "~~~"));
        let is_block = marker.is_none() && !line.is_empty() && (fence.is_some() || text.starts_with('|'));
        let is_prose =
            !is_block && marker.is_none() && !text.is_empty() && !text.starts_with(['#', '@', '<']);
        if marker.is_some() && (fence.is_none() || fence == marker) {
            fence = fence.xor(marker);
        }
        let item = text
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .strip_prefix(['-', '*', '+', '.', ')'])
            .filter(|rest| rest.starts_with(' '));
        if !is_prose || item.is_some() {
            if let Some(short) = prose.span.clone().filter(|_| prose.letters.len() < MIN_LETTERS) {
                block.add(&prose.letters, short);
            }
            prose.close(MIN_LETTERS, &mut passages);
        }
        if is_prose {
            prose.add(item.unwrap_or(text).as_bytes(), span);
        } else if is_block {
            block.add(text.as_bytes(), span);
        } else {
            block.close(MIN_BLOCK, &mut passages);
        }
    }
    passages.sort_by_key(|passage| passage.hash);
    passages
}
