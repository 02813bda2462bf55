//! `ctxgate fix`.

use anyhow::Result;
use ctxgate_engine::{Which, Workspace, fix, history, rewrite};
use ctxgate_report::Format;
use serde_json::json;

use crate::{
    args::{Fix, Global},
    progress::Progress,
};

pub fn run(args: &Fix, global: &Global) -> Result<()> {
    global.require("fix", super::PLAIN)?;
    let workspace = Workspace::open(&global.options())?;
    let _lock = if args.dry_run { None } else { workspace.project.lock()? };
    let progress = Progress::start("Planning repairs", None);
    let timeline = args
        .history
        .then(|| history::timeline(workspace, &Which::WorkingTree, progress.stepper()))
        .transpose()?;
    let (world, policy) = workspace.load(&Which::WorkingTree)?;
    let request = fix::Request {
        on_request: args.bridge_agents,
        more: fix::stale_names(workspace, world, &policy, timeline.as_ref())?,
        obstacle: &|rewrite| rewrite.bytes(&workspace.project.root).err(),
    };
    let plan = fix::plan(workspace, world.clone(), policy, &request)?;
    drop(progress);
    if !args.dry_run {
        rewrite::write(workspace, &plan.rewrites)?;
    }
    global.emit_with(|format| match format {
        Format::Json => ctxgate_report::json(&json!({
            "root": workspace.root(),
            "written": !args.dry_run,
            "files": plan.rewrites.iter().map(|rewrite| json!({ "path": rewrite.path, "diff": rewrite.diff() })).collect::<Vec<_>>(),
            "contexts": plan.rows,
            "fixed": plan.mended,
            "findings": plan.remaining,
        })),
        _ => ctxgate_report::human::fix(&plan, args.dry_run, global.all),
    })
}
