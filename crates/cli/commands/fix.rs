//! `ctxgate fix`.

use ctxgate_engine::{Which, fix, history, rewrite};

use crate::prelude::*;

pub fn run(args: &args::Fix, global: &Global) -> Result<()> {
    global.require::<model::Repairs>("fix")?;
    let workspace = Workspace::open(&global.options())?;
    let _lock = if args.dry_run { None } else { workspace.project.lock()? };
    let progress = Progress::start("Planning repairs", None);
    let timeline = || history::timeline(workspace, &Which::WorkingTree, progress.stepper());
    let timeline = args.history.then(timeline).transpose()?;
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
    global.emit(&model::Repairs { root: workspace.root(), written: !args.dry_run, plan, all: global.all })
}
