//! `log`.

use super::{
    findings::{fixed, in_brief, remarks},
    prelude::*,
};
use crate::model::Log;

const COMMITS: usize = 30;
const FINDINGS: usize = 4;

pub(crate) fn render(log: &Log) -> String {
    let mut page = Page::default();
    let (Some(newest), Some(oldest)) = (log.commits.first(), log.commits.last()) else {
        return "No commits in that range.\n".into();
    };
    let shows_all = log.all || log.commits.len() <= COMMITS;
    let eventful: Vec<_> = log.commits.iter().filter(|commit| shows_all || commit.is_eventful()).collect();
    if !eventful.is_empty() {
        page.say(
            DIM,
            &format!("{:9}  {:10}  {:>10}  {:>7}  subject", "commit", "date", "max launch", "change"),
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
        fixed(&mut page, 4, &commit.fixed, limit);
        remarks(&mut page, 4, &commit.notes);
    }
    page.more(0, eventful.len().saturating_sub(shown(log.all, COMMITS)), "commit");
    page.gap();
    let gravest = || log.commits.iter().filter_map(|commit| commit.findings.first());
    let with = |level| number(gravest().filter(|finding| finding.level == level).count());
    let (commits, errors, warnings) =
        (count(log.commits.len(), "commit"), with(Level::Error), with(Level::Warning));
    let launch =
        format!("The costliest launch went from {} to {:#}.", oldest.before, newest.max_launch_tokens);
    page.say(BOLD, &format!("{commits}: {errors} with errors, {warnings} with warnings. {launch}"));
    if eventful.len() < log.commits.len() {
        page.say(DIM, "Only commits that changed the costliest launch or a finding are shown.");
    }
    page.0
}
