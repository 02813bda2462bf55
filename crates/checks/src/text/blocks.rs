//! The paragraphs, list items and table rows in which two versions of a text differ.

use rustc_hash::FxHashMap;

/// For each version, in order: its blocks that the other lacks, and those that `is_kept` anyway.
pub fn differing(versions: [&str; 2], is_kept: impl Fn(&str) -> bool) -> [Vec<&str>; 2] {
    let both = versions.map(split);
    let mut counts: FxHashMap<&str, [usize; 2]> = FxHashMap::default();
    for (version, blocks) in both.iter().enumerate() {
        blocks.iter().for_each(|block| counts.entry(block).or_default()[version] += 1);
    }
    both.map(|mut blocks| {
        blocks.retain(|block| counts[block][0] != counts[block][1] || is_kept(block));
        blocks
    })
}

/// The rest of a line that starts an item of a numbered list.
pub fn after_number(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix(|c: char| c.is_ascii_digit())?;
    rest.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['.', ')'])?.strip_prefix(' ')
}

/// A block ends at a blank line, and before a line that starts with a mark such as `-`, `1.`, `|` or `#`.
fn split(text: &str) -> Vec<&str> {
    let (mut blocks, mut start, mut at, mut was_blank) = (Vec::new(), 0, 0, false);
    for line in text.split_inclusive('\n') {
        let (is_blank, is_marked) =
            (line.trim().is_empty(), line.trim_start().starts_with(['-', '*', '+', '|', '#']));
        if at > 0 && !is_blank && (was_blank || is_marked || after_number(line).is_some()) {
            blocks.push(&text[std::mem::replace(&mut start, at)..at]);
        }
        (at, was_blank) = (at + line.len(), is_blank);
    }
    blocks.push(&text[start..]);
    blocks
}
