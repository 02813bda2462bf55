//! Small helpers for the words of messages and of instructions.

use ctxgate_context::Tokens;

/// `1 file`, `2,000 files`, `3 directories`.
pub fn count(n: usize, noun: &str) -> String {
    match (n, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) if !stem.ends_with(['a', 'e']) => format!("{} {stem}ies", Tokens(n as u64)),
        _ => format!("{} {noun}s", Tokens(n as u64)),
    }
}

/// `a, b and 3 more`, with at most `most` of the names.
pub fn first_few(names: &[String], most: usize) -> String {
    match names.split_at_checked(most) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// The letters and digits of a text, in lower case. Texts that differ only in white space or markup have
/// the same.
pub fn letters(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    letters.extend(text.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()));
    letters
}

/// The name that `wrong` is most likely a slip for.
pub fn nearest<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wrong: String = wrong.to_lowercase().chars().take(100).collect();
    let scores = names.filter(|name| name.len() < 200).map(|name| (strsim::jaro_winkler(&wrong, name), name));
    scores
        .filter(|(score, _)| *score > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, name)| name)
}
