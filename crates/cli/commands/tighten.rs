//! `ctxgate tighten`.

use ctxgate_engine::tighten::tighten;

use crate::prelude::*;

pub fn run(args: &args::Tighten, global: &Global) -> Result<()> {
    global.require::<model::Tighten>("tighten")?;
    let workspace = Workspace::open(&global.options())?;
    let changes = tighten(workspace, args.dry_run)?;
    global.emit(&model::Tighten { root: workspace.root(), written: !args.dry_run, changes })
}
