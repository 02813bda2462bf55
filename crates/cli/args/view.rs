//! The arguments of `scan` and `explain`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Client {
    /// Claude Code
    #[default]
    Claude,
    /// OpenAI's Codex, which reads AGENTS.md files up to a limit in bytes
    Codex,
}

/// Which snapshot to look at. By default it is the working tree, in the team view.
#[derive(Args, Default)]
#[group(multiple = false)]
pub struct Which {
    /// Look at a commit instead of the working tree
    #[arg(long, value_name = "REV")]
    pub rev: Option<String>,
    /// Look at the index instead of the working tree
    #[arg(long)]
    pub staged: bool,
    /// Count what loads on this machine: user, ignored, managed and memory files too
    #[arg(long)]
    pub personal: bool,
}

impl Which {
    pub fn chosen(&self) -> ctxgate_engine::Which {
        match &self.rev {
            Some(rev) => ctxgate_engine::Which::Commit(rev.clone()),
            None if self.staged => ctxgate_engine::Which::Index,
            None if self.personal => ctxgate_engine::Which::Personal,
            None => ctxgate_engine::Which::WorkingTree,
        }
    }
}

#[derive(Args, Default)]
pub struct Scan {
    /// Only this directory and those under it
    #[arg(value_name = "DIR")]
    pub path: Option<PathBuf>,
    #[command(flatten)]
    pub which: Which,
    /// Rank instruction files by their tokens times the share of recent tasks, or else the directories, that load them
    #[arg(long)]
    pub by_file: bool,
    /// Add what the last 100 commits would load: a launch at the root, and a read of each file that one touched
    #[arg(long)]
    pub tasks: bool,
    /// Whose rules to go by
    #[arg(long, value_enum, default_value_t)]
    pub client: Client,
}

#[derive(Args)]
pub struct Explain {
    /// A directory to launch in, or a file to read from the root. Of an instruction file, rule or skill it also says where that loads [default: the current directory]
    #[arg(conflicts_with = "launch")]
    pub path: Option<PathBuf>,
    /// Launch in DIR
    #[arg(long, value_name = "DIR")]
    pub launch: Option<PathBuf>,
    /// Then read FILE, which need not exist. Can be repeated
    #[arg(long, value_name = "FILE")]
    pub read: Vec<PathBuf>,
    /// Then read each file that has changed since the merge base with REV
    #[arg(long, value_name = "REV")]
    pub changed: Option<String>,
    /// Whose rules to go by
    #[arg(long, value_enum, default_value_t)]
    pub client: Client,
    /// Launch with the client's --add-dir. Can be repeated
    #[arg(long, value_name = "DIR")]
    pub add_dir: Vec<PathBuf>,
    /// Add the text that loads, with credentials masked
    #[arg(long)]
    pub text: bool,
    /// Add what each heading's section costs
    #[arg(long)]
    pub sections: bool,
    #[command(flatten)]
    pub which: Which,
}
