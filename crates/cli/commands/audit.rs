//! `ctxgate audit`.

use anyhow::{Result, bail};
use ctxgate_context::Tokens;
use ctxgate_engine::{
    Workspace,
    audit::{Audited, State, audit},
};
use ctxgate_policy::{Level, count};
use ctxgate_report::{
    Report,
    model::{self, Audit},
};
use ctxgate_source::Worktree;

use crate::{
    Verdict,
    args::{self, Global},
    progress::Progress,
};

pub fn run(args: &args::Audit, global: &Global) -> Result<Verdict> {
    global.require("audit", Audit::FORMATS)?;
    Tokens::warm_up();
    let workspace = Workspace::open(&global.options())?;
    let worktrees = workspace.project.repository()?.worktrees()?;
    let progress = Progress::start("Auditing worktrees", Some(worktrees.len()));
    let audit = audit(workspace, &worktrees, &|| progress.step())?;
    drop(progress);
    let mut report = Audit {
        root: workspace.root(),
        worktrees: worktrees.into_iter().zip(audit.worktrees).map(row).collect(),
        findings: audit.findings,
        memory: audit.memory,
        all: global.all,
    };
    report.count();
    global.emit(&report)?;
    let unreadable = report.worktrees.iter().filter(|row| row.error.is_some()).count();
    if unreadable > 0 {
        bail!("{} could not be read", count(unreadable, "worktree"));
    }
    let lowest = if args.strict { Level::Warning } else { Level::Error };
    Ok(if report.all_findings().any(|finding| finding.level >= lowest) {
        Verdict::Fail
    } else {
        Verdict::Pass
    })
}

fn row((worktree, Audited { name, state, findings, files }): (Worktree, Audited)) -> model::Worktree {
    let (state, costs, error) = match state {
        State::Read(costs) => (if worktree.is_locked { "locked" } else { "ok" }, Some(costs), None),
        State::Missing => ("missing", None, None),
        State::Unreadable(error) => ("unreadable", None, Some(error)),
    };
    let Worktree { branch, head, operation, .. } = worktree;
    model::Worktree {
        path: name,
        branch,
        head,
        state,
        operation,
        error,
        costs,
        findings,
        files,
        errors: 0,
        warnings: 0,
    }
}
