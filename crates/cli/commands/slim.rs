//! `ctxgate slim`.

use std::io::Read;

use ctxgate_engine::slim::{self, Plan};

use crate::prelude::*;

const MAX_PLAN_BYTES: u64 = 1024 * 1024;

pub fn run(args: &args::Slim, global: &Global) -> Result<()> {
    global.require::<model::Slim>("slim")?;
    let workspace = Workspace::open(&global.options())?;
    let dir = args.launch.as_deref().map(|dir| {
        ensure!(dir.is_dir(), "{} is not a directory", dir.display());
        workspace.inside(dir)
    });
    let dir = dir.transpose()?.unwrap_or_default();
    if let Some(file) = &args.apply {
        let plan = Plan::parse(&file.display().to_string(), &read(file)?)?;
        let proven = slim::apply(workspace, &plan, &dir, args.dry_run)?;
        let (root, written, moves) = (workspace.root(), !args.dry_run, plan.moves.len());
        return global.emit(&model::Slimmed { root, written, moves, proven });
    }
    let progress = Progress::start("Measuring", None);
    let survey = slim::survey(workspace, &dir)?;
    drop(progress);
    if let Some(file) = &args.plan {
        let plan = survey.plan();
        ensure_replaceable(file, &plan)?;
        write::output(file, plan.as_bytes()).with_context(|| format!("cannot write {}", file.display()))?;
    }
    let plan_file = args.plan.as_ref().map(|file| file.display().to_string());
    global.emit(&model::Slim { root: workspace.root(), survey, plan_file, all: global.all })
}

fn read(file: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(file)
        .and_then(|opened| opened.take(MAX_PLAN_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read the plan {}", file.display()))?;
    ensure!(bytes.len() as u64 <= MAX_PLAN_BYTES, "{}: a plan may have at most 1 MiB", file.display());
    Ok(bytes)
}

/// A plan is there to be edited, and `slim --plan CLAUDE.md` reads like "plan for CLAUDE.md".
fn ensure_replaceable(file: &Path, plan: &str) -> Result<()> {
    let loses_nothing = || read(file).is_ok_and(|bytes| bytes.is_empty() || bytes == plan.as_bytes());
    ensure!(
        !file.is_file() || file.starts_with("/dev") || loses_nothing(),
        "{} exists and differs from the new plan, so it is left as it is. \
         Give --plan another file to write, or delete this one if it is an old plan",
        file.display()
    );
    Ok(())
}
