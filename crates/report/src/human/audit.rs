//! `audit`, and the inventory of memory.

use ctxgate_context::memory::Inventory;
use ctxgate_engine::audit::{Audited, State};

use super::{findings, prelude::*};
use crate::{
    model::{Audit, status},
    text::{index_state, size_and_age},
};

const WORKTREES: usize = 12;
const STORES: usize = 4;

pub(crate) fn render(audit: &Audit) -> String {
    let (mut page, baseline) = (Page::default(), audit.baseline());
    let mut worktrees: Vec<&Audited> = audit.worktrees.iter().collect();
    let is_crowded = worktrees.len() > shown(audit.all, WORKTREES);
    if is_crowded {
        // The main one stays first. After it come those that differ from it the most.
        worktrees[1..].sort_by_key(|it| {
            let costs = it.costs.as_ref().zip(baseline);
            let tokens = costs.map(|(own, main)| own.max_launch_tokens.0.abs_diff(main.max_launch_tokens.0));
            let is_unusual = it.state != State::Ok;
            Reverse((it.error.is_some(), it.errors, it.warnings, tokens, is_unusual, it.operation.is_some()))
        });
    }
    let hidden = worktrees.split_off(worktrees.len().min(shown(audit.all, WORKTREES)));
    let headings = ["branch", "worktree", "root", "costliest", "in", "vs main", "errors", "warnings"];
    let mut table = Table::headed("<<>><>>>", &headings);
    for worktree in &worktrees {
        let name = [
            (if worktree.error.is_some() { RED } else { BOLD }, clip(&status(worktree), 50).into()),
            (DIM, worktree.path.clone()),
        ];
        let figures = worktree.costs.iter().flat_map(|costs| {
            [
                (NONE, costs.root_launch_tokens.to_string()),
                (NONE, costs.max_launch_tokens.to_string()),
                (DIM, clip(&costs.costliest_directory, 30).into()),
                (NONE, audit.change_to(costs)),
                (if worktree.errors > 0 { RED } else { DIM }, number(worktree.errors)),
                (if worktree.warnings > 0 { YELLOW } else { DIM }, number(worktree.warnings)),
            ]
        });
        table.row(name.into_iter().chain(figures));
    }
    table.write(&mut page, 0);
    page.more(0, hidden.len(), "worktree");
    for (path, error) in worktrees.iter().filter_map(|it| Some((&it.path, it.error.as_ref()?))) {
        page.line(0, &[(RED, "unreadable"), (NONE, &format!(": {path}: {error}"))]);
    }
    memory(&mut page, &audit.memory, audit.all);
    page.gap();
    let room =
        if is_crowded { findings::Room { full: 0, brief: 4 } } else { findings::Room { full: 2, brief: 8 } };
    findings::list(&mut page, &audit.findings_by_branch(), room, audit.all);
    let (counts, all) = (tally(audit.all_findings()), count(audit.worktrees.len(), "worktree"));
    let in_state = |state: State| match audit.worktrees.iter().filter(|it| it.state == state).count() {
        0 => String::new(),
        n => format!(", {n} {}", state.name()),
    };
    let states = [State::Missing, State::Unreadable].map(in_state).concat();
    page.say(BOLD, &format!("{} in {all}{states}.", if counts.is_empty() { "No findings" } else { &counts }));
    page.say(DIM, "Costs are this machine's: with your own files and memory, and without imports that you have not approved.");
    page.0
}

pub(super) fn memory(page: &mut Page, stores: &[Inventory], all: bool) {
    for store in stores.iter().take(shown(all, STORES)) {
        page.gap();
        let title =
            store.agent.as_ref().map_or("Auto memory".into(), |it| format!("Memory of the subagent {it}"));
        let why = format!(" ({})", store.why);
        page.line(0, &[(BOLD, &title), (NONE, ": "), (CYAN, &store.directory), (DIM, &why)]);
        page.line(2, &[(NONE, &index_state(store))]);
        let mut table = Table::new("<>><");
        for (kind, topics) in &store.topics {
            let (size, age) = size_and_age(topics);
            let files = count(topics.len(), "file");
            table.row([(NONE, kind.to_string()), (NONE, files), (NONE, size), (DIM, age)]);
            for topic in topics.iter().filter(|_| all) {
                let (size, age) = size_and_age(std::slice::from_ref(topic));
                table.row([format!("  {}", topic.path), String::new(), size, age].map(|text| (DIM, text)));
            }
        }
        table.write(page, 2);
    }
    page.more(0, stores.len().saturating_sub(shown(all, STORES)), "memory directory");
}
