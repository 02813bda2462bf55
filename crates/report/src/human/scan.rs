//! `scan`.

use std::cell::LazyCell;

use anstyle::Style;

use super::prelude::*;
use crate::model::{FileUse, Scan};

const ROWS: usize = 15;

pub(super) fn cost_style(cost: Tokens, budget: Tokens) -> Style {
    match cost.0 {
        _ if cost > budget => RED,
        cost if cost >= budget.0 - budget.0 / 10 => YELLOW,
        _ => DIM,
    }
}

pub(crate) fn render(scan: &Scan) -> String {
    let (mut page, ranked) = (Page::default(), LazyCell::new(|| scan.rank_files()));
    let has_listings = scan.directories.iter().any(|directory| directory.listing_tokens.0 > 0);
    match &scan.files {
        Some(files) if !files.is_empty() => by_file(&mut page, files, scan.all),
        None if !ranked.is_empty() || has_listings => {
            by_directory(&mut page, scan, ranked.len(), has_listings)
        }
        _ => {
            let directories = count(scan.directories.len(), "directory");
            page.say(NONE, &format!("No instruction file loads in the {directories} here."));
        }
    }
    if let Some(tasks) = &scan.tasks {
        page.gap();
        page.say(BOLD, &crate::text::tasks(tasks));
        page.say(DIM, "task: instruction files on starting at the root and reading each file of one commit.");
    }
    page.notes(&scan.notes);
    page.0
}

fn by_directory(page: &mut Page, scan: &Scan, files: usize, has_listings: bool) {
    let rows = scan.rows();
    // A column without any text takes no room.
    let if_listed = |text: String| if has_listings { text } else { String::new() };
    let (listing, total) = (if_listed("listing".into()), if_listed("total".into()));
    let headings = ["directory", "dirs", "launch", "budget", &listing, &total, "read", "budget", "files"];
    let mut table = Table::headed("<>>>>>>>>", &headings);
    let limit = shown(scan.all, ROWS);
    // The root is where most people launch, so it is shown however little it costs.
    let visible: Vec<_> =
        rows.iter().enumerate().filter(|(at, row)| *at < limit || row.first.path == ".").collect();
    for (_, row) in &visible {
        let (limits, listing) = (row.first.limits, row.first.listing_tokens);
        let is_over = limits.listing.is_some_and(|budget| listing > budget);
        let [launch_files, read_files] =
            [row.first.launch, row.first.read].map(|at| scan.contexts[at].files.len());
        table.row([
            (BOLD, row.first.path.into()),
            (NONE, number(row.directories)),
            (NONE, row.launch.to_string()),
            (cost_style(row.launch, limits.launch), headroom(row.launch, limits.launch)),
            (if is_over { RED } else { NONE }, if_listed(listing.to_string())),
            (NONE, if_listed((row.launch + listing).to_string())),
            (NONE, row.read.to_string()),
            (cost_style(row.read, limits.read), headroom(row.read, limits.read)),
            (DIM, format!("{launch_files}/{read_files}")),
        ]);
    }
    table.write(page, 0);
    page.more(0, rows.len() - visible.len(), "row");
    page.gap();

    let summary =
        format!("{}, {}: ", count(scan.directories.len(), "directory"), count(files, "instruction file"));
    let (style, verdict) = match scan.directories_over_budget() {
        0 => (NONE, "all within budget.".into()),
        over => (RED, format!("{} over budget.", number(over))),
    };
    page.line(0, &[(NONE, &summary), (style, &verdict)]);
    page.say(
        DIM,
        "launch: tokens on starting there. read: on starting at the root and reading a file there.",
    );
    if has_listings {
        page.say(
            DIM,
            "listing: the names and descriptions of skills, commands and subagents. total: that and launch.",
        );
    }
    page.say(DIM, "`ctxgate explain DIR` shows what loads and why, and `ctxgate check` what is wrong.");
}

pub(super) fn by_file(page: &mut Page, files: &[FileUse], all: bool) {
    let has_tasks = files.iter().any(|file| file.task_share.is_some());
    let weight = |file: &FileUse| if has_tasks { file.per_task() } else { file.weight as f64 };
    let total: f64 = files.iter().map(weight).sum();

    let (tasks, measure) = if has_tasks { ("tasks", "tokens × tasks") } else { ("", "tokens × dirs") };
    let mut table =
        Table::headed("<>>>>>>", &["file", "tokens", "dirs", "at launch", tasks, measure, "share"]);
    for file in files.iter().take(shown(all, ROWS)) {
        table.row([
            (BOLD, file.path.clone()),
            (NONE, file.tokens.to_string()),
            (NONE, number(file.directories)),
            (NONE, number(file.at_launch)),
            (NONE, file.task_share.map(percent).unwrap_or_default()),
            (NONE, Tokens(weight(file).round() as u64).to_string()),
            (DIM, percent(weight(file) / total.max(1.0))),
        ]);
    }
    table.write(page, 0);
    page.more(0, files.len().saturating_sub(shown(all, ROWS)), "file");
    if has_tasks {
        page.gap();
        page.say(
            DIM,
            "tasks: how many of the recent commits load it, on starting at the root and reading their files.",
        );
    }
}
