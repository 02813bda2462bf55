//! `fix`, and the list that `checks` prints.

use ctxgate_checks::infos;
use ctxgate_engine::{fix::Plan, rewrite::Rewrite};
use ctxgate_policy::count;

use super::{BOLD, CYAN, DIM, GREEN, NONE, Page, RED, YELLOW, findings::rows, level_style, table::Table};
use crate::text::{number, tally};

pub fn fix(plan: &Plan, is_dry_run: bool, all: bool) -> String {
    let mut page = Page::default();
    for rewrite in &plan.rewrites {
        let is_origin = |from: &Rewrite, to: &Rewrite| {
            from.after.is_none() && to.before.is_none() && from.before == to.after
        };
        match plan.rewrites.iter().find(|from| is_origin(from, rewrite)) {
            Some(from) => page.line(0, &[(BOLD, &format!("move {} → {}", from.path, rewrite.path))]),
            None if plan.rewrites.iter().any(|to| is_origin(rewrite, to)) => {}
            None => diff(&mut page, &rewrite.diff()),
        }
    }
    page.gap();
    if !plan.rows.is_empty() {
        page.line(0, &[(BOLD, "Tokens")]);
        rows(&mut page, &plan.rows, all);
        page.gap();
    }
    for (finding, why) in &plan.declined {
        page.line(
            0,
            &[
                (YELLOW, &format!("left alone[{}]", finding.check)),
                (NONE, &format!(": {}: {why}", finding.spot.path)),
            ],
        );
    }
    let (findings, files) = (count(plan.mended.len(), "finding"), count(plan.rewrites.len(), "file"));
    let mut summary = match (plan.rewrites.is_empty(), is_dry_run) {
        (true, _) => "Nothing to repair.".into(),
        (_, true) => format!("This would repair {findings} in {files}. Nothing was written."),
        (_, false) => format!("Repaired {findings} in {files}, which you still have to `git add`."),
    };
    if !plan.remaining.is_empty() {
        summary += &format!(" Left for you: {}, which `ctxgate check` shows.", tally(plan.remaining.iter()));
    }
    page.line(0, &[(BOLD, &summary)]);
    let on_request = plan
        .remaining
        .iter()
        .filter(|finding| finding.fix.as_ref().is_some_and(|fix| fix.is_on_request))
        .count();
    if on_request > 0 && plan.declined.is_empty() {
        page.line(
            0,
            &[(
                NONE,
                &format!(
                    "`ctxgate fix --bridge-agents` would make {} hidden AGENTS.md load.",
                    number(on_request)
                ),
            )],
        );
    }
    page.0
}

pub(super) fn diff(page: &mut Page, diff: &str) {
    for line in diff.lines() {
        let style = match line.as_bytes() {
            [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', b' ', ..] => BOLD,
            [b'+', ..] => GREEN,
            [b'-', ..] => RED.effects(anstyle::Effects::new()),
            [b'@', ..] => CYAN,
            _ => NONE,
        };
        page.line(0, &[(style, line)]);
    }
    page.gap();
}

pub fn checks() -> String {
    let (mut page, mut table) = (Page::default(), Table::new("<<<"));
    for check in infos() {
        table.row([
            (BOLD, check.id.into()),
            (level_style(check.level), check.level.name().into()),
            (NONE, check.summary()),
        ]);
    }
    table.write(&mut page, 0);
    page.gap();
    page.line(0, &[(DIM, "`ctxgate checks ID` explains one.")]);
    page.0
}
