//! `fix`.

use ctxgate_engine::rewrite::Rewrite;

use super::{findings::rows, prelude::*};
use crate::model::Repairs;

pub(crate) fn render(Repairs { plan, written, all, .. }: &Repairs) -> String {
    let mut page = Page::default();
    for rewrite in &plan.rewrites {
        let is_origin = |from: &Rewrite, to: &Rewrite| {
            from.after.is_none() && to.before.is_none() && from.before == to.after
        };
        match plan.rewrites.iter().find(|from| is_origin(from, rewrite)) {
            Some(from) => page.say(BOLD, &format!("move {} → {}", from.path, rewrite.path)),
            None if plan.rewrites.iter().any(|to| is_origin(rewrite, to)) => {}
            None => diff(&mut page, &rewrite.diff()),
        }
    }
    page.gap();
    if !plan.rows.is_empty() {
        page.say(BOLD, "Tokens");
        rows(&mut page, &plan.rows, *all);
        page.gap();
    }
    for (finding, why) in &plan.declined {
        let title = format!("left alone[{}]", finding.check);
        page.line(0, &[(YELLOW, &title), (NONE, &format!(": {}: {why}", finding.spot.path))]);
    }
    let (findings, files) = (count(plan.mended.len(), "finding"), count(plan.rewrites.len(), "file"));
    let mut summary = match (plan.rewrites.is_empty(), written) {
        (true, _) => "Nothing to repair.".into(),
        (_, false) => format!("This would repair {findings} in {files}. Nothing was written."),
        (_, true) => format!("Repaired {findings} in {files}, which you still have to `git add`."),
    };
    if !plan.remaining.is_empty() {
        summary += &format!(" Left for you: {}, which `ctxgate check` shows.", tally(plan.remaining.iter()));
    }
    page.say(BOLD, &summary);
    let on_request =
        plan.remaining.iter().flat_map(|finding| &finding.fix).filter(|fix| fix.is_on_request).count();
    if on_request > 0 && plan.declined.is_empty() {
        let hidden = number(on_request);
        page.say(NONE, &format!("`ctxgate fix --bridge-agents` would make {hidden} hidden AGENTS.md load."));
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
        page.say(style, line);
    }
    page.gap();
}
