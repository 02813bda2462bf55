//! Tells the comments that open and close a block, such as `<!-- BEGIN api -->`.

pub(crate) fn has_word(text: &str, wanted: &[&str]) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| wanted.iter().any(|wanted| wanted.eq_ignore_ascii_case(word)))
}

/// Whether a comment is a mark with one of these words. A sentence is none, and neither is a linter's switch.
fn is_mark(comment: &str, words: &[&str]) -> bool {
    let head = comment.split_whitespace().take(6).collect::<Vec<_>>().join(" ");
    has_word(&head, words) && !has_word(&head, &["ignore", "ctxgate"])
}

pub(crate) fn is_opening(comment: &str) -> bool {
    is_mark(comment, &["begin", "start"])
}

pub(crate) fn is_closing(comment: &str) -> bool {
    is_mark(comment, &["end", "stop"]) || comment.trim_start_matches(['<', '!', '-', ' ']).starts_with('/')
}
