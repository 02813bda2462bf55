//! The `ctxgate` command. This file only turns a command's result into an exit code.

mod args;
mod commands;
mod hook;
mod judge;
mod output;
mod progress;

use std::{io::Write, process::ExitCode};

use clap::FromArgMatches;

/// A run makes millions of small allocations on every core, where the system's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What a command that could do its job has to say about it.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Pass,
    Fail,
}

fn main() -> ExitCode {
    let cli =
        args::Cli::from_arg_matches(&args::command().get_matches()).unwrap_or_else(|error| error.exit());
    match commands::run(cli) {
        Ok(Verdict::Pass) => ExitCode::SUCCESS,
        Ok(Verdict::Fail) => ExitCode::from(1),
        Err(error) => {
            let message = ctxgate_report::plain(&format!("{error:#}").replace('\n', " ")).into_owned();
            let _ = writeln!(anstream::stderr(), "\x1b[1;31merror\x1b[0m: {message}");
            ExitCode::from(2)
        }
    }
}
