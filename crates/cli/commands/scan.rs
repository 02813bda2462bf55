//! `ctxgate scan`.

use anyhow::{Context, Result};
use ctxgate_context::{Resolved, Tokens};
use ctxgate_engine::{Workspace, memory};
use ctxgate_report::{Format, Report, model::Scan};

use crate::{
    args::{self, Global},
    progress::Progress,
};

pub fn run(args: &args::Scan, global: &Global) -> Result<()> {
    global.require("scan", Scan::FORMATS)?;
    Tokens::warm_up();
    let progress = Progress::start("Scanning", None);
    let workspace = Workspace::open_for(&global.options(), args.path.as_deref())?;
    let dir = args.path.as_deref().map(|path| workspace.inside(path)).transpose()?.unwrap_or_default();
    let (world, policy) = workspace.load(&args.which.chosen())?;
    let real = match world.resolve(&world.view().root.join(&dir)) {
        Resolved::Dir(real) => world.view().root.relative(&real).map(String::from),
        _ => Some(dir.clone()),
    };
    let dir = real
        .filter(|real| world.snapshot().dir(real).is_some())
        .with_context(|| format!("{dir} is not a directory of the repository"))?;
    let mut scan = Scan { all: global.all, ..Scan::new(workspace.root(), world, &policy, &dir) };
    scan.files = args.by_file.then(|| scan.rank_files());
    if global.wants(Format::Html) {
        let stores = memory::all_stores(world);
        scan.findings = workspace.gate(&policy).inspect(world, &stores, Vec::new()).findings;
    }
    workspace.verify()?;
    drop(progress);
    global.emit(&scan)
}
