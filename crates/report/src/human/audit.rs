//! `audit`, and the inventory of memory.

use ctxgate_context::memory::Inventory;
use ctxgate_policy::count;

use super::{BOLD, CYAN, DIM, NONE, Page, RED, YELLOW, findings, shown, table::Table};
use crate::{
    model::{Audit, Worktree},
    text::{clip, number, tally},
};

const WORKTREES: usize = 12;
const STORES: usize = 4;

pub(crate) fn audit(audit: &Audit) -> String {
    let (mut page, baseline) = (Page::default(), audit.baseline());
    let mut worktrees: Vec<&Worktree> = audit.worktrees.iter().collect();
    let is_crowded = worktrees.len() > shown(audit.all, WORKTREES);
    if is_crowded {
        // The main one stays first. After it come those that differ from it the most.
        let tokens = |worktree: &Worktree| {
            worktree
                .costs
                .as_ref()
                .zip(baseline)
                .map(|(own, main)| own.max_launch_tokens.0.abs_diff(main.max_launch_tokens.0))
        };
        worktrees[1..].sort_by_key(|w| {
            std::cmp::Reverse((
                w.error.is_some(),
                w.errors,
                w.warnings,
                tokens(w),
                w.state != "ok",
                w.operation.is_some(),
            ))
        });
    }
    let hidden = worktrees.split_off(worktrees.len().min(shown(audit.all, WORKTREES)));
    let mut table = Table::headed(
        "<<>><>>>",
        &["branch", "worktree", "root", "costliest", "in", "vs main", "errors", "warnings"],
    );
    for worktree in &worktrees {
        let name = [
            (if worktree.error.is_some() { RED } else { BOLD }, clip(&worktree.status(), 50).into()),
            (DIM, worktree.path.clone()),
        ];
        let figures = worktree.costs.iter().flat_map(|costs| {
            [
                (NONE, costs.root_launch_tokens.to_string()),
                (NONE, costs.max_launch_tokens.to_string()),
                (DIM, clip(&costs.costliest_directory, 30).into()),
                (NONE, worktree.change_from(baseline)),
                (if worktree.errors > 0 { RED } else { DIM }, number(worktree.errors)),
                (if worktree.warnings > 0 { YELLOW } else { DIM }, number(worktree.warnings)),
            ]
        });
        table.row(name.into_iter().chain(figures));
    }
    table.write(&mut page, 0);
    page.more(0, hidden.len(), "worktree");
    for (worktree, error) in
        worktrees.iter().filter_map(|worktree| Some((worktree, worktree.error.as_ref()?)))
    {
        page.line(0, &[(RED, "unreadable"), (NONE, &format!(": {}: {error}", worktree.path))]);
    }
    memory(&mut page, &audit.memory, audit.all);
    page.gap();
    let room =
        if is_crowded { findings::Room { full: 0, brief: 4 } } else { findings::Room { full: 2, brief: 8 } };
    findings::list(&mut page, &audit.findings_by_branch(), room, audit.all);
    let (counts, all) = (tally(audit.all_findings()), count(audit.worktrees.len(), "worktree"));
    let states = ["missing", "unreadable"]
        .map(|state| (audit.worktrees.iter().filter(|worktree| worktree.state == state).count(), state));
    let states: String =
        states.iter().filter(|(n, _)| *n > 0).map(|(n, state)| format!(", {n} {state}")).collect();
    page.line(
        0,
        &[(BOLD, &format!("{} in {all}{states}.", if counts.is_empty() { "No findings" } else { &counts }))],
    );
    page.line(0, &[(DIM, "Costs are this machine's: with your own files and memory, and without imports that you have not approved.")]);
    page.0
}

pub(super) fn memory(page: &mut Page, stores: &[Inventory], all: bool) {
    for store in stores.iter().take(shown(all, STORES)) {
        page.gap();
        let title = store
            .agent
            .as_ref()
            .map_or("Auto memory".into(), |agent| format!("Memory of the subagent {agent}"));
        page.line(
            0,
            &[(BOLD, &title), (NONE, ": "), (CYAN, &store.directory), (DIM, &format!(" ({})", store.why))],
        );
        page.line(2, &[(NONE, &crate::text::index_state(store))]);
        let mut table = Table::new("<>><");
        for (kind, topics) in &store.topics {
            let (size, age) = crate::text::size_and_age(topics);
            table.row([
                (NONE, kind.to_string()),
                (NONE, count(topics.len(), "file")),
                (NONE, size),
                (DIM, age),
            ]);
            for topic in topics.iter().filter(|_| all) {
                let (size, age) = crate::text::size_and_age(std::slice::from_ref(topic));
                table.row([
                    (DIM, format!("  {}", topic.path)),
                    (DIM, String::new()),
                    (DIM, size),
                    (DIM, age),
                ]);
            }
        }
        table.write(page, 2);
    }
    page.more(0, stores.len().saturating_sub(shown(all, STORES)), "memory directory");
}
