//! `ctxgate scan`.

use ctxgate_context::TaskLoads;
use ctxgate_engine::{scan::Survey, tasks};
use ctxgate_report::model::{CodexScan, Scan};

use crate::{args::Client, prelude::*};

pub fn run(args: &args::Scan, global: &Global) -> Result<()> {
    let is_codex = args.client == Client::Codex;
    if is_codex {
        global.require::<CodexScan>("scan --client codex")?;
        ensure!(
            !args.tasks,
            "a read adds nothing for Codex, so every task costs what its launch does. Leave out --tasks"
        );
    }
    global.require::<Scan>("scan")?;
    Tokens::warm_up();
    let progress = Progress::start("Scanning", None);
    let which = args.which.chosen();
    let survey = keep(Survey::open(&global.options(), args.path.as_deref(), &which)?);
    let Survey { workspace, world, policy, dir } = survey;
    if is_codex {
        let scan = CodexScan::new(survey, args.by_file, global.all);
        workspace.verify()?;
        drop(progress);
        return global.emit(&scan);
    }
    let mut scan = Scan { all: global.all, ..Scan::new(workspace.root(), world, policy, dir) };
    if args.tasks || args.by_file || global.wants(Format::Html) {
        let loads = TaskLoads::new(world, &tasks::recent(workspace, &which, world)?);
        scan.tasks = args.tasks.then(|| loads.summary());
        scan.task_loads = Some(loads).filter(|loads| !loads.costs().is_empty());
    }
    scan.files = args.by_file.then(|| scan.rank_files());
    if global.wants(Format::Html) {
        scan.findings = survey.findings();
        scan.suggestions = survey.suggestions();
    }
    workspace.verify()?;
    drop(progress);
    global.emit(keep(scan))
}
