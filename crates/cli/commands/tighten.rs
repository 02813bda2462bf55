//! `ctxgate tighten`.

use anyhow::Result;
use ctxgate_engine::{Workspace, tighten::tighten};
use ctxgate_report::model::Tighten;

use crate::args::{self, Global};

pub fn run(args: &args::Tighten, global: &Global) -> Result<()> {
    global.require("tighten", super::PLAIN)?;
    let workspace = Workspace::open(&global.options())?;
    let changes = tighten(workspace, args.dry_run)?;
    global.emit(&Tighten { root: workspace.root(), written: !args.dry_run, changes })
}
