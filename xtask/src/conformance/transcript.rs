//! Reads the instruction files back out of the messages that the client sent.
//!
//! This depends on the words that the client frames them with. If a release makes every case lose
//! every file, those words have changed: look at them with `--raw`.

use ctxgate_testkit::case::Entry;
use serde_json::Value;

use super::listings;
use super::sandbox::{CASE, MANAGED};

/// What a nested `AGENTS.md` arrives under.
const HOOK_CONTEXT: &str = "tool.call hook additional context: ";
/// A longer text is recorded by its size alone.
const MAX_CHARACTERS: usize = 4_000;

/// What each request holds that the one before it did not.
pub fn loads_by_step(requests: &[Value]) -> Vec<Vec<Entry>> {
    let mut known = 0;
    let step = |messages: &Value| {
        let all: Vec<_> = texts(messages).into_iter().flat_map(reminders).flat_map(files).collect();
        let earlier = std::mem::replace(&mut known, all.len());
        all.into_iter().skip(earlier).collect()
    };
    requests.iter().map(step).collect()
}

/// Every text in a list of messages, a message or a block.
pub fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(object) => object.get("text").or(object.get("content")).map(texts).unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// The parts of a text that the client added. The rest may be a file that the model asked for.
fn reminders(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut rest = text;
    while let Some((_, opened)) = rest.split_once("<system-reminder>\n")
        && let Some((reminder, after)) = opened.split_once("\n</system-reminder>")
    {
        found.push(reminder);
        rest = after;
    }
    if found.is_empty() && text.contains(HOOK_CONTEXT) { vec![text] } else { found }
}

fn files(reminder: &str) -> Vec<Entry> {
    let is_hook = reminder.contains(HOOK_CONTEXT);
    let reminder =
        if is_hook { listings::without_skills(reminder).replace(HOOK_CONTEXT, "") } else { reminder.into() };
    let mut files: Vec<(&str, String)> = Vec::new();
    let mut lines = reminder.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        match (heading(line).filter(|_| lines.peek() == Some(&"\n")), files.last_mut()) {
            (Some(path), _) => files.push((path, String::new())),
            (None, Some((_, body))) => body.push_str(line),
            (None, None) => {}
        }
    }
    files.iter().map(|(path, body)| entry(path, body.trim())).collect()
}

/// The path in `Contents of PATH (a description):`, where the description is optional.
fn heading(line: &str) -> Option<&str> {
    let subject = line.strip_prefix("Contents of ")?.strip_suffix(":\n")?;
    let path = subject.split_once(" (").filter(|_| subject.ends_with(')')).map_or(subject, |(path, _)| path);
    [CASE, MANAGED, "<"].iter().any(|start| path.starts_with(start)).then_some(path)
}

fn entry(path: &str, body: &str) -> Entry {
    let root = format!("{CASE}/");
    let path = (path.strip_prefix(&root).unwrap_or(path))
        .replace(MANAGED, "managed")
        .replace("/projects/-case-", "/projects/{slug}-");
    let text = unquote_memory(body).as_deref().unwrap_or(body).replace(&root, "{root}/");
    if text.chars().count() <= MAX_CHARACTERS {
        Entry { path, text: Some(text), bytes: None, kept: None }
    } else {
        Entry { path, text: None, bytes: Some(text.len()), kept: None }
    }
}

/// Auto memory arrives as a block quote under an explanation, and ends in a warning if it was cut.
fn unquote_memory(body: &str) -> Option<String> {
    let (_, quote) = body.strip_prefix("Each line's leading")?.split_once("\n\n")?;
    let lines = quote.split_inclusive('\n');
    let mut text: String =
        lines.map(|line| line.strip_prefix("> ").or(line.strip_prefix('>')).unwrap_or(line)).collect();
    text.truncate(text.find("\n\nWARNING: MEMORY.md").unwrap_or(text.len()));
    Some(text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reminder(text: &str) -> String {
        format!("<system-reminder>\n{text}\n</system-reminder>")
    }

    #[test]
    fn each_step_has_only_what_is_new() {
        let launch = reminder(
            "Preamble.\n\nContents of /etc/claude-code/CLAUDE.md (managed (all users)):\n\none\n\n\
             Contents of /case/repo/CLAUDE.md:\n\nSee /case/x\nContents of a box:\n\nnothing",
        );
        let read =
            format!("Contents of /case/read.md:\n\nno\n{}", reminder("Contents of /case/a.md:\n\ntwo"));
        let first = json!({"role": "user", "content": [{"type": "text", "text": launch}]});
        let second = json!({"role": "user", "content": [{"type": "tool_result", "content": read}]});

        assert_eq!(
            json!(loads_by_step(&[json!([first]), json!([first, second]), json!([first, second])])),
            json!([
                [
                    {"path": "managed/CLAUDE.md", "text": "one"},
                    {"path": "repo/CLAUDE.md", "text": "See {root}/x\nContents of a box:\n\nnothing"},
                ],
                [{"path": "a.md", "text": "two"}],
                [],
            ])
        );
    }

    #[test]
    fn memory_loses_its_framing() {
        let body = "Each line's leading mark is ours.\n\n> one\n>\n> > two\n>\n> WARNING: MEMORY.md is long";
        assert_eq!(
            json!(entry("/case/home/.claude/projects/-case-repo/memory/MEMORY.md", body)),
            json!({"path": "home/.claude/projects/{slug}-repo/memory/MEMORY.md", "text": "one\n\n> two"})
        );
    }

    #[test]
    fn a_long_text_is_kept_as_its_size() {
        assert_eq!(json!(entry("/case/a.md", &"é".repeat(4_001))), json!({"path": "a.md", "bytes": 8_002}));
    }
}
