//! The arguments of `check`.

use clap::{Args, ValueEnum};

use super::judge::Judge;

#[derive(Args)]
pub struct Check {
    /// Report what the staged changes make worse
    #[arg(long, group = "mode")]
    pub staged: bool,
    /// Report what the commits since the merge base with REV make worse
    #[arg(long, value_name = "REV", group = "mode")]
    pub base: Option<String>,
    /// Report what the working tree makes worse than HEAD, or with --base than the merge base
    #[arg(long, conflicts_with_all = ["staged", "rev", "personal", "head"])]
    pub uncommitted: bool,
    /// The branch's tip [default: HEAD]
    #[arg(long, value_name = "REV", requires = "base", conflicts_with_all = ["staged", "rev", "personal"])]
    pub head: Option<String>,
    /// Whose policy and exception comments hold for a branch [default: base]
    #[arg(long, value_name = "SIDE", requires = "base", conflicts_with_all = ["staged", "rev", "personal"])]
    pub policy_from: Option<PolicyFrom>,
    /// Check a commit instead of the working tree
    #[arg(long, value_name = "REV", group = "mode")]
    pub rev: Option<String>,
    /// Check what loads on this machine: user, ignored, managed and memory files too
    #[arg(long, group = "mode")]
    pub personal: bool,
    /// Also report the paths and symbols that earlier commits removed
    #[arg(long, conflicts_with_all = ["staged", "base", "uncommitted"])]
    pub history: bool,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Print nothing unless there is a warning or an error
    #[arg(long, short)]
    pub quiet: bool,
    #[command(flatten)]
    pub judge: Judge,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum PolicyFrom {
    Base,
    Head,
}
