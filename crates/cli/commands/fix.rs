//! `ctxgate fix`.

use anyhow::{Context, Result, anyhow};
use ctxgate_policy::fix::Rewrite;
use ctxgate_report::Format;
use ctxgate_source::write;
use serde_json::json;

use crate::{
    args::{Fix, Global, Which},
    workspace::Workspace,
};

pub fn run(args: &Fix, global: &Global) -> Result<()> {
    global.require("fix", super::PLAIN)?;
    let workspace = Workspace::open(global)?;
    let _lock = if args.dry_run { None } else { workspace.project.lock()? };
    let (world, policy) = workspace.load(&Which::default())?;
    let root = &workspace.project.root;
    let bytes = |rewrite: &Rewrite| {
        let path = write::inside(root, &rewrite.path).map_err(|error| error.to_string())?;
        rewrite
            .bytes(std::fs::read(&path).ok().as_deref())
            .ok_or("it is not UTF-8, has mixed line ends, or is not the file that git sees".to_owned())
    };
    let plan =
        workspace.gate(&policy).plan_fixes(world, args.bridge_agents, &|rewrite| bytes(rewrite).map(drop));
    workspace.verify()?;
    for rewrite in plan.rewrites.iter().filter(|_| !args.dry_run) {
        let bytes = bytes(rewrite).map_err(|why| anyhow!("{} changed meanwhile: {why}", rewrite.path))?;
        write::inside(root, &rewrite.path)
            .and_then(|path| write::replace(&path, &bytes))
            .with_context(|| format!("cannot write {}", rewrite.path))?;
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
