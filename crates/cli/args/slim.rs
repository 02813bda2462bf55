//! The arguments of `slim` and `tighten`.

use std::path::PathBuf;

use clap::Args;

const SLIM_HELP: &str = r###"Example:
  ctxgate slim --plan plan.toml             write the suggestions, then edit them
  ctxgate slim --apply plan.toml --dry-run  see the diff and the saving
  ctxgate slim --apply plan.toml

A plan has one table for each move:
  [[move]]
  file = "CLAUDE.md"
  line = 120                 # of a heading. Without it, the whole file moves
  heading = "## Frontend"    # optional: refuses the plan if the line has changed
  to = "rule"                # or "package", "skill", "pointer"
  paths = ["/apps/web/**"]   # for a rule
  # target = "apps/web"      # the file to write, or a package's directory
  # description = "How to cut a release"   # for a skill or a pointer: when to read it"###;

#[derive(Args)]
#[command(after_help = SLIM_HELP)]
pub struct Slim {
    /// Look at a launch in DIR [default: the root]
    #[arg(value_name = "DIR")]
    pub launch: Option<PathBuf>,
    /// Also write the suggested moves to FILE, as a plan to read and edit
    #[arg(long, value_name = "FILE", conflicts_with = "apply")]
    pub plan: Option<PathBuf>,
    /// Carry out the plan in FILE: all of it, or nothing
    #[arg(long, value_name = "FILE")]
    pub apply: Option<PathBuf>,
    /// Show what --apply would change, and write nothing
    #[arg(long, requires = "apply")]
    pub dry_run: bool,
}

const TIGHTEN_HELP: &str = "Example:
  ctxgate slim --apply plan.toml   make a saving
  ctxgate tighten                  keep it from being used up unnoticed

Each budget becomes a tenth more than the costliest directory that it holds for. None is ever raised.";

#[derive(Args)]
#[command(after_help = TIGHTEN_HELP)]
pub struct Tighten {
    /// Show the changes without making them
    #[arg(long)]
    pub dry_run: bool,
}
