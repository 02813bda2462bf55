//! `ctxgate check`.

use anyhow::Result;
use ctxgate_checks::Outcome;
use ctxgate_engine::{
    Workspace,
    branch::{self, Branch},
    check::{self, Checked, Extra},
};
use ctxgate_report::{
    Format, Report,
    model::{Check, Comparison},
};

use crate::{
    Verdict,
    args::{self, Global, PolicyFrom, Which},
    progress::Progress,
};

pub fn run(args: &args::Check, global: &Global) -> Result<Verdict> {
    global.require("check", Check::FORMATS)?;
    let progress = (!args.judge.judge).then(|| Progress::start("Checking", None));
    let workspace = Workspace::open(&global.options())?;
    let extra: Extra = &|gate, world, baselines| args.judge.findings(workspace, gate, world, baselines);
    let Checked { outcome, subject, comparison, notes } = match &args.base {
        Some(base) => {
            let branch = Branch {
                base,
                head: args.head.as_deref().unwrap_or("HEAD"),
                with_uncommitted: args.uncommitted,
                is_trusted: args.policy_from == Some(PolicyFrom::Head),
                is_strict: args.strict,
            };
            branch::check(workspace, &branch, extra)?
        }
        None if args.staged => check::staged(workspace, extra)?,
        None if args.uncommitted => check::uncommitted(workspace, extra)?,
        None => {
            let which = Which { rev: args.rev.clone(), staged: false, personal: args.personal };
            check::plain(workspace, &which.chosen(), extra)?
        }
    };
    let comparison = comparison.map(|comparison| Comparison {
        rows: if global.wants(Format::Markdown) { comparison.changed_costs() } else { Vec::new() },
        task: global.wants(Format::Markdown).then(|| comparison.own_task()).flatten(),
    });
    workspace.verify()?;
    drop(progress);
    let fails = outcome.fails(args.strict);
    let Outcome { findings, fixed, allowed, .. } = outcome;
    let (root, all, quiet) = (workspace.root(), global.all, args.quiet);
    global.emit(&Check { root, findings, fixed, allowed, notes, comparison, subject, fails, all, quiet })?;
    Ok(if fails { Verdict::Fail } else { Verdict::Pass })
}
