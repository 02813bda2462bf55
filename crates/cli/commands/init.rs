//! `ctxgate init`.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use ctxgate_policy::{FILE_NAME, Level, Policy, count, starter};
use ctxgate_source::{os_path, write};

use crate::{args::Global, workspace::Workspace};

pub fn run(global: &Global) -> Result<()> {
    global.require("init", super::PLAIN)?;
    let workspace = Workspace::open(global)?;
    let project = &workspace.project;
    let path = os_path(&project.root.join(FILE_NAME));
    ensure!(path.symlink_metadata().is_err(), "{FILE_NAME} already exists, and is left as it is");
    let main = project.repository().map_or(&project.root, |repository| &repository.main);
    let name = Some(main.name().trim_end_matches(".git"))
        .filter(|name| Policy::is_folder_name(name))
        .unwrap_or("repo");
    let named = Policy::named(name);
    let world = workspace.team_world(project.working_tree(false)?, &named);
    let findings = workspace.gate(&named).inspect(&world, &[], Vec::new()).findings;
    let text = starter(&world, name, &findings);
    let policy = Policy::parse(FILE_NAME, &text)?;
    let outcome = workspace.gate(&policy).inspect(&world, &[], Vec::new());
    workspace.verify()?;
    write::create(&path, text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;

    let limits = policy.limits;
    let mut message = format!(
        "Wrote {FILE_NAME}, with budgets of {:#} at launch and {} on a read.\n",
        limits.launch, limits.read
    );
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
    let repairable =
        findings.iter().filter(|finding| finding.fix.as_ref().is_some_and(|fix| !fix.is_on_request)).count();
    message += "\nNext:\n  ctxgate check          see what is wrong now\n";
    if repairable > 0 {
        let _ = writeln!(message, "  ctxgate fix            repair {}", count(repairable, "finding"));
    }
    message += "  ctxgate hook install   check each commit\n  git add ctxgate.toml   share the policy with your team";
    global.say(&message)
}
