//! `ctxgate log`.

use anyhow::Result;
use ctxgate_context::Tokens;
use ctxgate_engine::{Workspace, keep, log};
use ctxgate_report::{Format, Report, model::Log};

use crate::{
    args::{self, Global},
    progress::Progress,
};

pub fn run(args: &args::Log, global: &Global) -> Result<()> {
    global.require("log", Log::FORMATS)?;
    Tokens::warm_up();
    let workspace = Workspace::open(&global.options())?;
    let history = keep(log::commits(workspace, args.range.as_deref(), args.max_count)?);
    let progress = Progress::start("Reading commits", Some(history.len()));
    let commits = log::entries(workspace, history, global.wants(Format::Html), &|| progress.step())?;
    drop(progress);
    global.emit(keep(Log { root: workspace.root(), commits, all: global.all }))
}
