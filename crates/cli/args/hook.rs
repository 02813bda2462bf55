//! The arguments of `hook`.

use clap::Subcommand;

#[derive(Subcommand)]
pub enum Hook {
    /// Run `ctxgate check --staged` before each commit, in every worktree
    Install,
    /// Remove the hook, and restore the one that was there before
    Uninstall,
    /// Tell Claude Code what its edits made worse. The plugin runs this, with a hook's JSON on its input
    Agent,
}
