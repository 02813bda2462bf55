//! `ctxgate init`.

use std::fmt::Write;

use anyhow::Result;
use ctxgate_engine::{
    Workspace,
    init::{Initialised, init},
};
use ctxgate_policy::{FILE_NAME, Level, Limits, count};

use crate::args::Global;

pub fn run(global: &Global) -> Result<()> {
    global.require("init", super::PLAIN)?;
    let Initialised { policy, outcome, findings } = init(Workspace::open(&global.options())?)?;
    let limits = policy.limits;
    let mut message = format!(
        "Wrote {FILE_NAME}, with budgets of {:#} at launch, {} on a read and {} for skills and subagents.\n",
        limits.launch,
        limits.read,
        limits.listing.unwrap_or_default()
    );
    if findings.iter().any(|finding| finding.info.is_about_cost) {
        let usual = Limits::default().launch;
        let _ = writeln!(
            message,
            "That is more than the default, which is {usual} at launch. `ctxgate slim` shows how to load less."
        );
    }
    if outcome.allowed > 0 {
        let _ = writeln!(
            message,
            "It has exceptions for {} that already stood. Delete each once it is mended.",
            count(outcome.allowed, "finding")
        );
    }
    if outcome.findings.iter().any(|finding| finding.level == Level::Error) {
        message += "`ctxgate check` still fails: a credential gets no exception.\n";
    }
    let repairable = findings.iter().filter(|finding| finding.is_repairable()).count();
    message +=
        "\nNext:\n  ctxgate check          see what is wrong now. With --history, also what has gone stale\n";
    if repairable > 0 {
        let _ = writeln!(message, "  ctxgate fix            repair {}", count(repairable, "finding"));
    }
    message += "  ctxgate hook install   check each commit\n  git add ctxgate.toml   share the policy with your team";
    global.say(&message)
}
