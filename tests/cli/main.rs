//! The binary as users run it, on real temporary repositories.

#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod agent;
mod audit;
mod branches;
mod budgets;
mod checks;
mod commands;
mod common;
// The cases were recorded on Linux, and some tell names apart by their case.
#[cfg(target_os = "linux")]
mod conformance;
mod docs;
mod exceptions;
mod fix;
mod formats;
mod hook;
mod hostile;
mod html;
mod judge;
mod like_git;
mod moves;
mod one_cause;
mod pairing;
mod plugin;
mod policy;
mod regressions;
mod released;
mod repositories;
mod savings;
mod secrets;
mod slim;
mod stale;
mod tighten;
mod whole_context;
mod writes;
