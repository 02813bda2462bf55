//! Development tasks, run as `cargo xtask TASK`.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "these tasks report on the terminal")]

mod audit;
mod bench;
mod conformance;
mod dist;
mod generate;
mod notices;
mod project;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Development tasks")]
enum Task {
    /// Run `ctxgate audit` in the current directory, with these arguments
    #[command(disable_help_flag = true)]
    Audit(audit::Args),
    /// Time ctxgate against git and agnix on generated repositories
    Bench(bench::Args),
    /// Ask a build of Claude Code what it loads in the recorded cases, and show what changed
    Conformance(conformance::Args),
    /// Pack the binary, licences and shell completions for this machine into dist/
    Dist(dist::Args),
    /// Write docs/checks.md and the policy file's JSON Schema from the code
    Generate(generate::Args),
    /// Write the licences of the crates in the binary, for the archive and the wheel
    Notices,
    #[command(name = conformance::inside::TASK, hide = true)]
    InsideSandbox,
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Audit(args) => audit::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Conformance(args) => conformance::run(&args),
        Task::Dist(args) => dist::run(&args),
        Task::Generate(args) => generate::run(&args),
        Task::Notices => notices::run(),
        Task::InsideSandbox => conformance::inside::run(),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
