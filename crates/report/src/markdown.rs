//! Reports for a pull request's comment or a job's summary.

use std::fmt::{Display, Write};

use ctxgate_engine::tasks::OwnTask;

use crate::{
    condense,
    model::{Audit, Check, CodexScan, FileUse, Log, Scan, status},
    prelude::*,
    text::{index_state, size_and_age},
};

/// GitHub refuses a comment of more than 65,536 characters. This counts bytes, and leaves room to say
/// what was cut.
const MAX_BYTES: usize = 60_000;
/// The action finds its own comment by this first line.
const MARKER: &str = "<!-- ctxgate -->";
const ROWS: usize = 8;
const UNFOLDED: usize = 8;

/// Text that renders as itself: no markup, HTML, mention, reference or link.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    let text = plain(text);
    for (at, c) in text.char_indices() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            // An escape does not stop GitHub from linking these. A space of no width does.
            '@' => escaped += "@&#8203;",
            '#' if text[at + 1..].starts_with(|c: char| c.is_ascii_digit()) => escaped += "#&#8203;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '!' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped.replace("://", ":&#8203;//").replace("www.", "www&#8203;.")
}

fn code(text: &str) -> String {
    let text = clip(text, 200);
    if text.is_empty() || text.contains(['`', '|', '<']) {
        escape(&text)
    } else {
        format!("`{}`", plain(&text))
    }
}

/// A message, whose own code spans are kept.
fn prose(text: &str) -> String {
    let text = clip(text, 500);
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return escape(&text);
    }
    let parts = text.split('`').enumerate();
    parts.map(|(at, part)| if at % 2 == 1 { code(part) } else { escape(part) }).collect()
}

/// One line of a table.
fn cells(cells: &[&dyn Display]) -> String {
    cells.iter().map(|cell| format!("| {cell} ")).collect::<String>() + "|\n"
}

struct Page(String);

impl Page {
    fn notes(&mut self, notes: &[String]) {
        notes.iter().for_each(|note| self.0 += &format!("> Note: {}\n\n", prose(note)));
    }

    /// Adds as many of `items` as fit in `share` of the room that is left, and counts the rest.
    fn items(&mut self, items: impl ExactSizeIterator<Item = String>, share: f64) {
        let limit = self.0.len() + (MAX_BYTES.saturating_sub(self.0.len()) as f64 * share) as usize;
        let mut left = items.len();
        for item in items {
            if self.0.len() + item.len() > limit {
                break;
            }
            self.0 += &item;
            left -= 1;
        }
        if left > 0 {
            self.0 += &format!("\n… and {} more, which `--format json` lists.\n", number(left));
        }
        self.0 += "\n";
    }

    fn folded(&mut self, summary: &str, items: impl ExactSizeIterator<Item = String>, share: f64) {
        if items.len() > 0 {
            let _ = write!(self.0, "<details><summary>{summary}</summary>\n\n");
            self.items(items, share);
            self.0 += "</details>\n\n";
        }
    }

    fn files(&mut self, files: &[FileUse]) {
        self.0 += "| file | tokens | directories | tasks |\n|---|--:|--:|--:|\n";
        let rows = files.iter().map(|file| {
            let tasks = file.task_share.map(percent).unwrap_or_default();
            cells(&[&code(&file.path), &file.tokens, &number(file.directories), &tasks])
        });
        self.items(rows, 1.0);
    }

    fn findings(&mut self, findings: &[Finding]) {
        let findings = condense::by_cause(findings, false);
        let open = findings.iter().take(UNFOLDED).take_while(|finding| finding.level > Level::Note).count();
        let (title, rest) = (if open > 0 { "More" } else { "Details" }, findings[open..].iter());
        self.items(findings[..open].iter().map(finding), 0.7);
        self.folded(&format!("{title}: {}", tally(rest.clone())), rest.map(finding), 0.7);
    }
}

fn finding(finding: &Finding) -> String {
    let mark = match finding.level {
        Level::Error => "❌",
        Level::Warning => "⚠️",
        Level::Note | Level::Off => "ℹ️",
    };
    let mut item =
        format!("- {mark} **{}** `{}`: {}\n", finding.level.name(), finding.check, prose(&finding.message));
    let places: Vec<String> =
        finding.spots().take(5).map(|spot| code(&format!("{}:{}", spot.path, spot.line))).collect();
    let mut detail = |text: String| item += &format!("  - {text}\n");
    detail(format!("At {}", places.join(", ")));
    for row in finding.rows.iter().take(2) {
        let room = headroom(row.after, row.budget);
        detail(format!("{}, {}: {}{:#}, {room}", directory(row), row.context, before(row), row.after));
    }
    if !finding.notes.is_empty() {
        let notes: Vec<String> = finding.notes.iter().map(|note| prose(note)).collect();
        detail(format!("{}: {}", if finding.rows.is_empty() { "Note" } else { "Cause" }, notes.join("; ")));
    }
    if let Some(commit) = &finding.blame {
        detail(format!("Commit: {} {}", short(&commit.id), escape(&clip(&commit.subject, 100))));
    }
    if !finding.worktrees.is_empty() {
        let names: Vec<String> = finding.worktrees.iter().map(|name| code(name)).collect();
        detail(format!("In {}", first_few(&names, 5)));
    }
    detail(format!("Help: {}", prose(&finding.help)));
    item
}

fn directory(row: &Row) -> String {
    let below = if row.below > 0 { format!(" and {} below it", number(row.below)) } else { String::new() };
    code(&row.directory) + &below
}

pub(crate) fn check(check: &Check) -> String {
    let counts = tally(check.findings.iter());
    let verdict = match (check.fails, &check.comparison) {
        (true, _) => format!("❌ ctxgate fails: {counts}"),
        (false, Some(_)) if counts.is_empty() => "✅ ctxgate passes: no regressions".into(),
        (false, None) if counts.is_empty() => "✅ ctxgate passes: no findings".into(),
        (false, _) => format!("✅ ctxgate passes, with {counts}"),
    };
    let mut page = Page(format!("{MARKER}\n### {verdict}\n\n"));
    page.notes(&check.notes);
    if let Some(comparison) = &check.comparison {
        page.0 += &changed_costs(&comparison.rows);
        page.0.extend(comparison.whereabouts().map(|text| text + "\n\n"));
        page.0.extend(comparison.task.map(own_task));
    }
    page.findings(&check.findings);
    let fixed =
        check.fixed.iter().map(|finding| format!("- `{}`: {}\n", finding.check, prose(&finding.message)));
    page.folded(&format!("Fixed: {}", count(check.fixed.len(), "finding")), fixed, 0.9);
    page.0.trim_end().to_owned() + "\n"
}

fn changed_costs(rows: &[Row]) -> String {
    let row = |row: &Row| {
        let (before, room) = (row.before.unwrap_or_default(), headroom(row.after, row.budget));
        let room = if row.after > row.budget { format!("**{room}**") } else { room };
        cells(&[&directory(row), &row.context, &before, &row.after, &row.after.change_from(before), &room])
    };
    let distinct = condense::distinct_rows(rows);
    let kinds = distinct.chunk_by(|a, b| a.context == b.context);
    let rows: Vec<String> = kinds.flat_map(|kind| kind.iter().take(ROWS / 2)).map(row).collect();
    let head = "| directory | context | before | after | change | budget |\n|---|---|--:|--:|--:|--:|\n";
    match distinct.len() - rows.len() {
        _ if rows.is_empty() => "No context's cost changes.\n\n".into(),
        0 => format!("{head}{}\n", rows.concat()),
        hidden => format!("{head}{}\n… and {} with more headroom.\n\n", rows.concat(), count(hidden, "row")),
    }
}

fn own_task(OwnTask { files, tokens, before, listing_tokens }: OwnTask) -> String {
    let mut text =
        format!("This change's own task, a launch at the root and a read of its {}, ", count(files, "file"));
    text += &format!("loads {tokens:#} of instructions");
    if tokens != before {
        text += &format!(" ({} by this change)", tokens.change_from(before));
    }
    if listing_tokens.0 > 0 {
        text += &format!(", and {listing_tokens} of skills and subagents");
    }
    text + ".\n\n"
}

pub(crate) fn scan(scan: &Scan) -> String {
    let mut page = Page(format!("### What loads in {}\n\n", count(scan.directories.len(), "directory")));
    page.notes(&scan.notes);
    page.0.extend(scan.tasks.iter().map(|tasks| crate::text::tasks(tasks) + "\n\n"));
    if let Some(files) = &scan.files {
        page.files(files);
        return page.0;
    }
    page.0 += "| directory | directories | launch | budget | listing | total | read | budget |\n|---|--:|--:|--:|--:|--:|--:|--:|\n";
    let rows = scan.rows();
    let lines = rows.iter().map(|row| {
        let (name, limits, listing) = (code(row.first.path), row.first.limits, row.first.listing_tokens);
        let (at_launch, on_read) = (headroom(row.launch, limits.launch), headroom(row.read, limits.read));
        let (directories, total) = (number(row.directories), row.launch + listing);
        cells(&[&name, &directories, &row.launch, &at_launch, &listing, &total, &row.read, &on_read])
    });
    page.items(lines, 1.0);
    page.0
}

pub(crate) fn codex_scan(scan: &CodexScan) -> String {
    let mut page =
        Page(format!("### What Codex loads in {}\n\n", count(scan.directories.len(), "directory")));
    page.notes(&scan.notes);
    if let Some(files) = &scan.files {
        page.files(files);
        return page.0;
    }
    page.0 +=
        "| directory | directories | tokens | bytes | limit | cut or dropped |\n|---|--:|--:|--:|--:|---|\n";
    let lines = scan.rows().into_iter().map(|(path, directories, context)| {
        let lost: Vec<String> = context.lost.iter().map(|path| code(path)).collect();
        let (bytes, room) = (number(context.size.bytes), context.size.headroom());
        cells(&[&code(path), &number(directories), &context.tokens, &bytes, &room, &lost.join(", ")])
    });
    page.items(lines, 1.0);
    page.0
}

pub(crate) fn log(log: &Log) -> String {
    let mut page = Page(format!(
        "### {}\n\n| commit | subject | costliest launch | change | regressions | fixed |\n|---|---|--:|--:|---|--:|\n",
        count(log.commits.len(), "commit")
    ));
    let commits: Vec<_> = log.commits.iter().filter(|commit| log.all || commit.is_eventful()).collect();
    let rows = commits.iter().map(|commit| {
        let (id, subject, tokens) =
            (short(&commit.id), escape(&clip(&commit.subject, 80)), commit.max_launch_tokens);
        let (change, findings) = (tokens.change_from(commit.before), tally(commit.findings.iter()));
        cells(&[&id, &subject, &tokens, &change, &findings, &commit.fixed.len()])
    });
    page.items(rows, 1.0);
    page.0
}

pub(crate) fn audit(audit: &Audit) -> String {
    let counts =
        Some(tally(audit.all_findings())).filter(|counts| !counts.is_empty()).unwrap_or("no findings".into());
    let mut page =
        Page(format!("### ctxgate audit: {counts} in {}\n\n", count(audit.worktrees.len(), "worktree")));
    page.0 += "| branch | worktree | root | costliest | vs main | errors | warnings |\n|---|---|--:|--:|--:|--:|--:|\n";
    let rows = audit.worktrees.iter().map(|worktree| {
        let (branch, path) = (escape(&clip(&status(worktree), 100)), code(&worktree.path));
        let Some(costs) = &worktree.costs else {
            let error = prose(worktree.error.as_deref().unwrap_or_default());
            return format!("| {branch} | {path} | {error} | | | | |\n");
        };
        let costliest = format!("{} in {}", costs.max_launch_tokens, code(&costs.costliest_directory));
        let (root, change) = (costs.root_launch_tokens, audit.change_to(costs));
        cells(&[&branch, &path, &root, &costliest, &change, &worktree.errors, &worktree.warnings])
    });
    page.items(rows, 0.5);
    page.findings(&audit.findings_by_branch());
    let stores = audit.memory.iter().map(|store| {
        let topics = store.topics.iter().map(|(kind, topics)| {
            let (size, age) = size_and_age(topics);
            format!("  - {kind}: {}, {size}, {age}\n", count(topics.len(), "file"))
        });
        let head = format!("- {} ({}): {}\n", code(&store.directory), escape(&store.why), index_state(store));
        head + &topics.collect::<String>()
    });
    page.folded("Memory", stores, 0.9);
    page.0.trim_end().to_owned() + "\n"
}
