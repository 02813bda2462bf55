//! Runs `git`, for what gix cannot do. Only plumbing is used, which starts no hook, pager or file system monitor.

use std::{
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

/// Whether git itself opens the repository around `dir`, whoever owns it.
pub(crate) fn trusts(dir: &Path) -> bool {
    let asked = Command::new("git").current_dir(dir).args(["rev-parse", "--git-dir"]).output();
    asked.is_ok_and(|output| output.status.success())
}

/// The output of a command that succeeds, or else what it said.
pub(crate) fn run(git_dir: &Path, args: &[&str], input: &str) -> Result<String, String> {
    let cannot_run = |error: std::io::Error| format!("cannot run git: {error}");
    let mut child = Command::new("git")
        .arg("--git-dir")
        .arg(git_dir)
        .args(args)
        .env("LC_ALL", "C")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(cannot_run)?;
    // Git reads all its input before it answers, and says so itself if it stops early.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output().map_err(cannot_run)?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
