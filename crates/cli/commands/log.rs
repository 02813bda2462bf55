//! `ctxgate log`.

use ctxgate_engine::log;

use crate::prelude::*;

pub fn run(args: &args::Log, global: &Global) -> Result<()> {
    global.require::<model::Log>("log")?;
    Tokens::warm_up();
    let workspace = Workspace::open(&global.options())?;
    let history = keep(log::commits(workspace, args.range.as_deref(), args.max_count)?);
    let progress = Progress::start("Reading commits", Some(history.len()));
    let commits = log::entries(workspace, history, global.wants(Format::Html), &|| progress.step())?;
    drop(progress);
    global.emit(keep(model::Log { root: workspace.root(), commits, all: global.all }))
}
