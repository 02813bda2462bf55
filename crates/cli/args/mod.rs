//! The command line. The doc comments here are `--help`.

mod check;
mod help;
mod judge;
mod slim;
mod view;

use std::{num::NonZeroUsize, path::PathBuf, sync::LazyLock};

use clap::{
    Args, ColorChoice, CommandFactory, Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use ctxgate_report::Format;

pub use self::{
    check::{Check, PolicyFrom},
    judge::Judge,
    slim::{Slim, Tighten},
    view::{Client, Explain, Scan, Which},
};

static VERSION: LazyLock<String> = LazyLock::new(|| {
    format!("{} (checked against Claude Code {})", env!("CARGO_PKG_VERSION"), ctxgate_context::CLIENT_VERSION)
});

/// Shows what Claude Code loads in every directory, and what each commit made worse.
///
/// Without a command it runs `scan`. Exit 0: done. 1: `check` or `audit` found an error. 2: could not do the job.
#[derive(Parser)]
#[command(name = "ctxgate", version = VERSION.as_str(), max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "General options")]
pub struct Global {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub dir: Option<PathBuf>,
    /// Use this policy file instead of the snapshot's ctxgate.toml
    #[arg(long, value_name = "FILE", global = true)]
    pub config: Option<PathBuf>,
    /// Count the managed instructions and settings in DIR
    #[arg(long, value_name = "DIR", global = true)]
    pub managed_dir: Option<PathBuf>,
    /// The number of threads [default: one for each core, up to 12]
    #[arg(long, short, value_name = "N", global = true)]
    pub jobs: Option<NonZeroUsize>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", global = true)]
    pub color: ColorChoice,
    /// What to print
    #[arg(long, default_value = "human", global = true)]
    #[arg(value_parser = PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(|name| name.parse::<Format>()))]
    pub format: Format,
    /// Also write a format to a file, as in json=report.json. Can be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = output, global = true)]
    pub output: Vec<(Format, PathBuf)>,
    /// Show every row and finding in full
    #[arg(long, global = true)]
    pub all: bool,
}

/// The command line, with the help of each command.
pub fn command() -> clap::Command {
    help::add_pages(Cli::command())
}

impl Global {
    pub fn options(&self) -> ctxgate_engine::Options {
        ctxgate_engine::Options { config: self.config.clone(), managed_dir: self.managed_dir.clone() }
    }
}

fn output(text: &str) -> Result<(Format, PathBuf), String> {
    let parts = text.split_once('=').filter(|(_, file)| !file.is_empty());
    let (format, file) = parts.ok_or("write FORMAT=FILE, as in json=report.json")?;
    Ok((format.parse()?, file.into()))
}

#[derive(Subcommand)]
pub enum Command {
    /// Show what every directory loads, costliest first
    Scan(Scan),
    /// Show what loads in one place, in what order, why, and what does not
    Explain(Explain),
    /// Report what is wrong now, or what a commit or a branch makes worse
    Check(Check),
    /// Show cost, regressions and fixes commit by commit
    Log(Log),
    /// Check every worktree as it is on this machine, and auto memory
    Audit(Audit),
    /// Write a ctxgate.toml that this repository passes
    Init,
    /// Install or remove the pre-commit hook, or answer a hook of Claude Code
    #[command(subcommand)]
    Hook(Hook),
    /// Repair the findings that have one right answer
    Fix(Fix),
    /// Suggest what could leave the launch, and move it with no text lost
    Slim(Slim),
    /// Lower the budgets to what loads today, and drop exceptions that match nothing
    Tighten(Tighten),
    /// List the checks, or explain one
    Checks {
        /// The check to explain
        id: Option<String>,
    },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum Hook {
    /// Run `ctxgate check --staged` before each commit, in every worktree
    Install,
    /// Remove the hook, and restore the one that was there before
    Uninstall,
    /// Tell Claude Code what its edits made worse. The plugin runs this, with a hook's JSON on its input
    Agent,
}

#[derive(Args)]
pub struct Log {
    /// A range such as main~50..main [default: all of HEAD]
    pub range: Option<String>,
    /// Only the newest N commits
    #[arg(long, short = 'n', value_name = "N")]
    pub max_count: Option<usize>,
}

#[derive(Args)]
pub struct Audit {
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
}

#[derive(Args)]
pub struct Fix {
    /// Show the changes without making them
    #[arg(long)]
    pub dry_run: bool,
    /// Also import each hidden AGENTS.md from a CLAUDE.md beside it
    #[arg(long)]
    pub bridge_agents: bool,
    /// Also follow the renames of earlier commits
    #[arg(long)]
    pub history: bool,
}
