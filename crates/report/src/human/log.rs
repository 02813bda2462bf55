//! `log`.

use ctxgate_policy::{Level, count};

use super::{BOLD, CYAN, DIM, GREEN, NONE, Page, YELLOW, findings::in_brief, shown};
use crate::{
    model::Log,
    text::{clip, number, short},
};

const COMMITS: usize = 30;
const FINDINGS: usize = 4;

pub(crate) fn log(log: &Log) -> String {
    let mut page = Page::default();
    let (Some(newest), Some(oldest)) = (log.commits.first(), log.commits.last()) else {
        return "No commits in that range.\n".into();
    };
    let eventful: Vec<_> = log
        .commits
        .iter()
        .filter(|commit| log.all || log.commits.len() <= COMMITS || commit.is_eventful())
        .collect();
    if !eventful.is_empty() {
        page.line(
            0,
            &[(
                DIM,
                &format!("{:9}  {:10}  {:>10}  {:>7}  subject", "commit", "date", "max launch", "change"),
            )],
        );
    }
    for commit in eventful.iter().take(shown(log.all, COMMITS)) {
        let tokens = commit.max_launch_tokens;
        let change = if tokens == commit.before { String::new() } else { tokens.change_from(commit.before) };
        let figures = format!("  {}  {tokens:>10}  {change:>7}  ", commit.date);
        page.line(0, &[(YELLOW, short(&commit.id)), (NONE, &figures), (BOLD, &clip(&commit.subject, 72))]);
        let limit = shown(log.all, FINDINGS);
        commit.findings.iter().take(limit).for_each(|finding| in_brief(&mut page, 4, finding));
        page.more(4, commit.findings.len().saturating_sub(limit), "finding");
        for finding in commit.fixed.iter().take(limit) {
            page.line(
                4,
                &[
                    (GREEN, &format!("fixed[{}]", finding.check)),
                    (NONE, ": "),
                    (NONE, &clip(&finding.message, 300)),
                ],
            );
        }
        page.more(4, commit.fixed.len().saturating_sub(limit), "fixed finding");
        commit.notes.iter().for_each(|note| page.line(4, &[(CYAN, "note"), (NONE, ": "), (NONE, note)]));
    }
    page.more(0, eventful.len().saturating_sub(shown(log.all, COMMITS)), "commit");
    page.gap();
    let with = |level| {
        number(
            log.commits
                .iter()
                .filter(|commit| commit.findings.first().is_some_and(|finding| finding.level == level))
                .count(),
        )
    };
    let summary = format!(
        "{}: {} with errors, {} with warnings. The costliest launch went from {} to {:#}.",
        count(log.commits.len(), "commit"),
        with(Level::Error),
        with(Level::Warning),
        oldest.before,
        newest.max_launch_tokens
    );
    page.line(0, &[(BOLD, &summary)]);
    if eventful.len() < log.commits.len() {
        page.line(0, &[(DIM, "Only commits that changed the costliest launch or a finding are shown.")]);
    }
    page.0
}
