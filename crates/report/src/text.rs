//! Keeps a repository's text from being taken for anything else.

use std::borrow::Cow;

use ctxgate_context::{
    TaskCosts, Tokens,
    memory::{Inventory, Topic},
};
use ctxgate_policy::{Finding, Level, Row, count};

/// Control characters, line separators, and the marks that turn text around.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// One line that a terminal only displays. A CI runner reads its log for commands, so theirs are broken up.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active)
        && !text.contains("##[")
        && !text.contains("##vso[")
        && !text.trim_start().starts_with("::")
    {
        return Cow::Borrowed(text);
    }
    let escape = |c: char| match c {
        '\t' => " ".into(),
        _ if is_active(c) => c.escape_default().to_string(),
        _ => c.to_string(),
    };
    let text =
        text.chars().map(escape).collect::<String>().replace("##[", "##\\[").replace("##vso[", "##vso\\[");
    Cow::Owned(if text.trim_start().starts_with("::") { text.replacen("::", "\\::", 1) } else { text })
}

pub(crate) fn number(n: usize) -> String {
    Tokens(n as u64).to_string()
}

/// `2 errors, 1 warning`, or nothing.
pub(crate) fn tally<'a>(findings: impl Iterator<Item = &'a Finding> + Clone) -> String {
    let at = |level: Level| (findings.clone().filter(|finding| finding.level == level).count(), level.name());
    counts(&[Level::Error, Level::Warning, Level::Note].map(at)).join(", ")
}

/// Each number with its noun, but for those that are zero.
pub(crate) fn counts(all: &[(usize, &str)]) -> Vec<String> {
    all.iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(*n, noun)).collect()
}

/// What is left of a budget, or by how much it is passed.
pub(crate) fn headroom(cost: Tokens, budget: Tokens) -> String {
    if cost > budget { format!("{} over", cost.over(budget)) } else { format!("{} left", budget.over(cost)) }
}

/// `1,200 → `, or nothing outside a comparison.
pub(crate) fn before(row: &Row) -> String {
    row.before.map(|before| format!("{before} → ")).unwrap_or_default()
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

pub(crate) fn short(commit: &str) -> &str {
    &commit[..commit.len().min(9)]
}

/// At most `max` characters, with `…` at the end if more was there.
pub(crate) fn clip(text: &str, max: usize) -> Cow<'_, str> {
    text.char_indices().nth(max).map_or(text.into(), |(at, _)| format!("{}…", &text[..at]).into())
}

/// A finding's message with its notes and its help, for formats that have one field for all.
pub(crate) fn full_message(finding: &Finding) -> String {
    let rows = finding.rows.iter().take(3).map(|row| {
        format!("{} ({}): {}{} of {}", row.directory, row.context, before(row), row.after, row.budget)
    });
    let commit = finding.blame.iter().map(|commit| format!("since {} {}", short(&commit.id), commit.subject));
    let lines =
        [finding.message.clone()].into_iter().chain(rows).chain(finding.notes.iter().cloned()).chain(commit);
    let lines = lines.chain([format!("help: {}", finding.help)]);
    lines.map(|line| plain(&line).into_owned()).collect::<Vec<_>>().join("\n")
}

/// How much of a memory index loads.
pub(crate) fn index_state(store: &Inventory) -> String {
    match (&store.index, store.disabled_by) {
        (_, Some(switch)) => format!("turned off by {switch}"),
        (None, _) => "no MEMORY.md yet".into(),
        (Some(index), _) => format!(
            "MEMORY.md: {} of {} load, at {:#}",
            number(index.loaded_lines),
            count(index.lines, "line"),
            index.loaded_tokens
        ),
    }
}

pub(crate) fn size_and_age(topics: &[Topic]) -> (String, String) {
    let ages = || topics.iter().filter_map(|topic| topic.age_days);
    let age = match ages().min().zip(ages().max()) {
        Some((_, 0)) => "from today".into(),
        Some((newest, oldest)) if newest == oldest => format!("{} old", count(oldest as usize, "day")),
        Some((newest, oldest)) => format!("{newest} to {oldest} days old"),
        None => String::new(),
    };
    (format!("{} bytes", Tokens(topics.iter().map(|topic| topic.bytes).sum())), age)
}

/// What the recent tasks cost, as a sentence.
pub(crate) fn tasks(tasks: &TaskCosts) -> String {
    let TaskCosts { commits, mean, median, p90 } = tasks;
    match commits {
        0 => "No recent commit here touches 1 to 30 files that still exist, so there is no task to measure."
            .into(),
        _ => format!(
            "A task loads {mean:#} on average over {}: the median is {median}, and 9 in 10 stay within {p90}.",
            count(*commits, "recent commit")
        ),
    }
}

/// What became of the text that loaded at launch.
pub(crate) fn whereabouts(text: &ctxgate_engine::slim::Account) -> String {
    let all = count(text.kept + text.scoped + text.on_demand + text.deleted, "paragraph");
    let [kept, scoped, on_demand, deleted] =
        [text.kept, text.scoped, text.on_demand, text.deleted].map(number);
    format!(
        "Of {all} at launch: {kept} kept, {scoped} now scoped, {on_demand} on demand, {deleted} deleted or reworded."
    )
}
