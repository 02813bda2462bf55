//! `ctxgate check`.

use ctxgate_checks::Outcome;
use ctxgate_engine::{
    branch::{self, Branch},
    check::{self, Checked, Extra},
    history,
};

use crate::{
    args::{PolicyFrom, Which},
    prelude::*,
};

pub fn run(args: &args::Check, global: &Global) -> Result<ExitCode> {
    global.require::<model::Check>("check")?;
    let message = if args.history { "Finding when each line was written" } else { "Checking" };
    let progress = (!args.judge.is_wanted()).then(|| Progress::start(message, None));
    let workspace = Workspace::open(&global.options())?;
    let extra: Extra = &|gate, world, baselines| args.judge.findings(workspace, gate, world, baselines);
    let Checked { outcome, subject, comparison, notes, hint } = match &args.base {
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
            let step = progress.as_ref().map_or(Box::new(|| ()) as _, Progress::stepper);
            let timeline =
                args.history.then(|| history::timeline(workspace, &which.chosen(), step)).transpose()?;
            check::plain(workspace, &which.chosen(), timeline.map(keep), extra)?
        }
    };
    let is_silent = args.quiet && !outcome.fails(true);
    let comparison = comparison.map(|comparison| {
        // A terminal and an annotation show only savings, and most changes have none.
        let shows_all =
            [Format::Json, Format::Markdown, Format::Sarif].into_iter().any(|it| global.wants(it));
        let is_shown = shows_all || (!is_silent || global.wants(Format::Github)) && comparison.may_save();
        model::CostChanges {
            rows: if is_shown { comparison.changed_costs() } else { Vec::new() },
            text: if is_shown { comparison.account() } else { Default::default() },
            task: global.wants(Format::Markdown).then(|| comparison.own_task()).flatten(),
        }
    });
    workspace.verify()?;
    drop(progress);
    let fails = outcome.fails(args.strict);
    let Outcome { findings, fixed, allowed, .. } = outcome;
    let (root, all, quiet) = (workspace.root(), global.all, args.quiet);
    let report =
        model::Check { root, findings, fixed, allowed, notes, hint, comparison, subject, fails, all, quiet };
    global.emit(&report)?;
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
