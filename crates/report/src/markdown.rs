//! Reports for a pull request's comment or a job's summary.

use std::fmt::Write;

use ctxgate_policy::{Finding, Level, Row, count};

use crate::{
    condense,
    model::{Audit, Check, CodexScan, Log, Scan},
    text::{clip, headroom, index_state, number, plain, short, size_and_age, tally},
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
    text.split('`')
        .enumerate()
        .map(|(at, part)| if at % 2 == 1 { code(part) } else { escape(part) })
        .collect()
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
        self.0 += &if left > 0 {
            format!("\n… and {} more, which `--format json` lists.\n\n", number(left))
        } else {
            "\n".into()
        };
    }

    fn folded(&mut self, summary: &str, items: impl ExactSizeIterator<Item = String>, share: f64) {
        if items.len() > 0 {
            let _ = write!(self.0, "<details><summary>{summary}</summary>\n\n");
            self.items(items, share);
            self.0 += "</details>\n\n";
        }
    }

    fn files(&mut self, files: &[crate::model::FileUse]) {
        self.0 += "| file | tokens | directories | tasks |\n|---|--:|--:|--:|\n";
        let rows = files.iter().map(|file| {
            let tasks = file.task_share.map(|share| format!("{:.0}%", share * 100.0)).unwrap_or_default();
            format!("| {} | {} | {} | {tasks} |\n", code(&file.path), file.tokens, number(file.directories))
        });
        self.items(rows, 1.0);
    }

    fn findings(&mut self, findings: &[Finding]) {
        let findings = condense::by_cause(findings, false);
        let open = findings.iter().take(UNFOLDED).take_while(|finding| finding.level > Level::Note).count();
        self.items(findings[..open].iter().map(finding), 0.7);
        self.folded(
            &format!("{}: {}", if open > 0 { "More" } else { "Details" }, tally(findings[open..].iter())),
            findings[open..].iter().map(finding),
            0.7,
        );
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
    let _ = writeln!(item, "  - At {}", places.join(", "));
    for row in finding.rows.iter().take(2) {
        let before = row.before.map(|before| format!("{before} → ")).unwrap_or_default();
        let _ = writeln!(
            item,
            "  - {}, {}: {before}{:#}, {}",
            directory(row),
            row.context,
            row.after,
            headroom(row.after, row.budget)
        );
    }
    if !finding.notes.is_empty() {
        let _ = writeln!(
            item,
            "  - {}: {}",
            if finding.rows.is_empty() { "Note" } else { "Cause" },
            finding.notes.iter().map(|note| prose(note)).collect::<Vec<_>>().join("; ")
        );
    }
    if let Some(commit) = &finding.blame {
        let _ = writeln!(item, "  - Commit: {} {}", short(&commit.id), escape(&clip(&commit.subject, 100)));
    }
    if !finding.worktrees.is_empty() {
        let names: Vec<String> = finding.worktrees.iter().take(5).map(|name| code(name)).collect();
        let more = finding.worktrees.len().checked_sub(6).map(|more| format!(" and {} more", more + 1));
        let _ = writeln!(item, "  - In {}{}", names.join(", "), more.unwrap_or_default());
    }
    item + &format!("  - Help: {}\n", prose(&finding.help))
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
        let row = |row: &Row| {
            let (before, room) = (row.before.unwrap_or_default(), headroom(row.after, row.budget));
            let room = if row.after > row.budget { format!("**{room}**") } else { room };
            format!(
                "| {} | {} | {before} | {} | {} | {room} |\n",
                directory(row),
                row.context,
                row.after,
                row.after.change_from(before)
            )
        };
        let distinct = condense::distinct_rows(&comparison.rows);
        let kinds = distinct.chunk_by(|a, b| a.context == b.context);
        let rows: Vec<String> = kinds.flat_map(|kind| kind.iter().take(ROWS / 2)).map(row).collect();
        if rows.is_empty() {
            page.0 += "No context's cost changes.\n\n";
        } else {
            page.0 +=
                "| directory | context | before | after | change | budget |\n|---|---|--:|--:|--:|--:|\n";
            page.0 += &rows.concat();
            let hidden = distinct.len() - rows.len();
            page.0 += &if hidden > 0 {
                format!("\n… and {} with more headroom.\n\n", count(hidden, "row"))
            } else {
                "\n".into()
            };
        }
    }
    if let Some(text) = check.comparison.as_ref().and_then(|comparison| comparison.whereabouts()) {
        page.0 += &format!("{text}\n\n");
    }
    if let Some(task) = check.comparison.as_ref().and_then(|comparison| comparison.task) {
        let change = if task.tokens == task.before {
            String::new()
        } else {
            format!(" ({} by this change)", task.tokens.change_from(task.before))
        };
        let listed = if task.listing_tokens.0 > 0 {
            format!(", and {} of skills and subagents", task.listing_tokens)
        } else {
            String::new()
        };
        page.0 += &format!(
            "This change's own task, a launch at the root and a read of its {}, loads {:#} of instructions{change}{listed}.\n\n",
            count(task.files, "file"),
            task.tokens
        );
    }
    page.findings(&check.findings);
    let fixed =
        check.fixed.iter().map(|finding| format!("- `{}`: {}\n", finding.check, prose(&finding.message)));
    page.folded(&format!("Fixed: {}", count(check.fixed.len(), "finding")), fixed, 0.9);
    page.0.trim_end().to_owned() + "\n"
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
        let (name, limits) = (code(row.first.path), row.first.limits);
        let rooms = [headroom(row.launch, limits.launch), headroom(row.read, limits.read)];
        format!(
            "| {name} | {} | {} | {} | {} | {} | {} | {} |\n",
            number(row.directories),
            row.launch,
            rooms[0],
            row.first.listing_tokens,
            row.launch + row.first.listing_tokens,
            row.read,
            rooms[1]
        )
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
        format!(
            "| {} | {} | {} | {bytes} | {room} | {} |\n",
            code(path),
            number(directories),
            context.tokens,
            lost.join(", ")
        )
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
        format!(
            "| {id} | {subject} | {tokens} | {} | {} | {} |\n",
            tokens.change_from(commit.before),
            tally(commit.findings.iter()),
            commit.fixed.len()
        )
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
        let figures = match &worktree.costs {
            Some(costs) => {
                let (max, change) = (costs.max_launch_tokens, worktree.change_from(audit.baseline()));
                format!(
                    "{} | {max} in {} | {change} | {} | {}",
                    costs.root_launch_tokens,
                    code(&costs.costliest_directory),
                    worktree.errors,
                    worktree.warnings
                )
            }
            None => format!("{} | | | |", prose(worktree.error.as_deref().unwrap_or_default())),
        };
        format!("| {} | {} | {figures} |\n", escape(&clip(&worktree.status(), 100)), code(&worktree.path))
    });
    page.items(rows, 0.5);
    page.findings(&audit.findings_by_branch());
    let stores = audit.memory.iter().map(|store| {
        let topics = store.topics.iter().map(|(kind, topics)| {
            let (size, age) = size_and_age(topics);
            format!("  - {kind}: {}, {size}, {age}\n", count(topics.len(), "file"))
        });
        format!(
            "- {} ({}): {}\n{}",
            code(&store.directory),
            escape(&store.why),
            index_state(store),
            topics.collect::<String>()
        )
    });
    page.folded("Memory", stores, 0.9);
    page.0.trim_end().to_owned() + "\n"
}
