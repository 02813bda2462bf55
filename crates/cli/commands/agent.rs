//! `ctxgate hook agent`. It always exits 0, since the client takes 2 for an order to the agent to keep going.

use std::io::{IsTerminal, stdin, stdout};

use ctxgate_engine::agent::{self, Event, Reply};

use crate::{output, prelude::*};

pub fn run(global: &Global) -> Result<()> {
    ensure!(
        !stdin().is_terminal(),
        "`hook agent` is for Claude Code to run, with a hook's JSON on its input"
    );
    print(&agent::reply(&global.options(), &Event::read(stdin())?));
    Ok(())
}

/// Whether the command line names this command, even if it cannot be parsed.
pub fn is_meant() -> bool {
    std::env::args_os().skip_while(|arg| arg != "hook").any(|arg| arg == "agent")
}

/// Tells the person why there was no check.
pub fn fail(why: &str) {
    print(&Reply::failed(why));
}

fn print(reply: &Reply) {
    let _ = output::print(stdout(), &ctxgate_report::agent::render(reply));
}
