//! `ctxgate audit`.

use ctxgate_engine::audit::{Audit, audit};
use ctxgate_policy::Level;

use crate::prelude::*;

pub fn run(args: &args::Audit, global: &Global) -> Result<ExitCode> {
    global.require::<model::Audit>("audit")?;
    Tokens::warm_up();
    let workspace = Workspace::open(&global.options())?;
    let worktrees = workspace.project.repository()?.worktrees()?;
    let progress = Progress::start("Auditing worktrees", Some(worktrees.len()));
    let Audit { worktrees, findings, memory } = audit(workspace, &worktrees, &|| progress.step())?;
    drop(progress);
    let report = model::Audit { root: workspace.root(), worktrees, findings, memory, all: global.all };
    global.emit(&report)?;
    let unreadable = report.worktrees.iter().filter(|row| row.error.is_some()).count();
    ensure!(unreadable == 0, "{} could not be read", count(unreadable, "worktree"));
    let lowest = if args.strict { Level::Warning } else { Level::Error };
    let fails = report.all_findings().any(|finding| finding.level >= lowest);
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
