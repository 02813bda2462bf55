//! The `ctxgate` command. This file only turns a command's result into an exit code.

mod args;
mod commands;
mod output;
mod prelude;
mod progress;

use std::{io::Write, process::ExitCode};

use clap::FromArgMatches;

use crate::{
    args::{Command, Hook},
    commands::agent,
};

/// A run makes millions of small allocations on every core, where the system's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = match args::command().try_get_matches().and_then(|found| args::Cli::from_arg_matches(&found)) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && agent::is_meant() => {
            agent::fail(error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "));
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    let is_for_agent = matches!(cli.command, Some(Command::Hook(Hook::Agent)));
    match commands::run(cli) {
        Ok(code) => code,
        Err(error) if is_for_agent => {
            agent::fail(&format!("{error:#}"));
            ExitCode::SUCCESS
        }
        Err(error) => {
            let message = ctxgate_report::plain(&format!("{error:#}").replace('\n', " ")).into_owned();
            let _ = writeln!(anstream::stderr(), "\x1b[1;31merror\x1b[0m: {message}");
            ExitCode::from(2)
        }
    }
}
