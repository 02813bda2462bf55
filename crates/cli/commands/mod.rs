//! One file for each command that has more to do than to print.

pub mod agent;
mod audit;
mod check;
mod explain;
mod fix;
mod init;
mod judge;
mod log;
mod scan;
mod slim;
mod tighten;

use anyhow::anyhow;
use clap::ColorChoice;
use ctxgate_checks::infos;
use ctxgate_engine::{STACK_BYTES, git_hook};
use ctxgate_policy::CheckInfo;

use crate::{
    args::{Cli, Command, Hook},
    output,
    prelude::*,
};

/// More threads than this cost memory and gain next to nothing.
const USUAL_JOBS: usize = 12;
const MAX_JOBS: usize = 256;

pub fn run(Cli { command, global }: Cli) -> Result<ExitCode> {
    match global.color {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    if let Some(dir) = &global.dir {
        std::env::set_current_dir(dir).with_context(|| format!("-C {}", dir.display()))?;
    }
    let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(USUAL_JOBS));
    let jobs = global.jobs.map_or_else(cores, |jobs| jobs.get().min(MAX_JOBS));
    rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(STACK_BYTES).build_global()?;
    let command = command.unwrap_or_else(|| Command::Scan(Default::default()));
    // The main thread's own stack is small on Windows.
    let worker =
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || dispatch(command, &global))?;
    worker.join().unwrap_or_else(|_| Err(anyhow!("ctxgate stopped on a fault of its own")))
}

fn dispatch(command: Command, global: &Global) -> Result<ExitCode> {
    match command {
        Command::Check(args) => return check::run(&args, global),
        Command::Audit(args) => return audit::run(&args, global),
        Command::Scan(args) => scan::run(&args, global)?,
        Command::Explain(args) => explain::run(&args, global)?,
        Command::Log(args) => log::run(&args, global)?,
        Command::Init => init::run(global)?,
        Command::Fix(args) => fix::run(&args, global)?,
        Command::Slim(args) => slim::run(&args, global)?,
        Command::Tighten(args) => tighten::run(&args, global)?,
        Command::Checks { id } => manual(id.as_deref(), global)?,
        Command::Hook(Hook::Agent) => agent::run(global)?,
        Command::Hook(action) => {
            global.require::<model::Message>("hook")?;
            let act = if matches!(action, Hook::Install) { git_hook::install } else { git_hook::uninstall };
            global.emit(&model::Message::new(&act(Path::new("."))?))?;
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut args::command(), "ctxgate", &mut script);
            output::print(std::io::stdout(), &String::from_utf8_lossy(&script))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn manual(id: Option<&str>, global: &Global) -> Result<()> {
    global.require::<model::Manual>("checks")?;
    let only = id.map(|id| CheckInfo::find(infos(), id)).transpose().map_err(|message| anyhow!(message))?;
    global.emit(&model::Manual { only })
}
