//! Runs the client under bubblewrap: no network but loopback, no account, an empty environment, and
//! nothing of this machine's files but `/usr`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, panic};

use anyhow::{Context, Result, anyhow, ensure};
use ctxgate_testkit::case::{self, Case, Probe};

use super::inside::{self, Conversation, Script};
use crate::project;

/// Where things are, seen from inside.
pub const CASE: &str = "/case";
pub const MANAGED: &str = "/etc/claude-code";
pub const CLIENT: &str = "/opt/client";
const XTASK: &str = "/opt/xtask";

pub struct Sandbox {
    client: PathBuf,
    xtask: PathBuf,
}

impl Sandbox {
    pub fn new(client: &Path) -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "recording needs bubblewrap, which needs Linux");
        Ok(Self { client: project::existing_file(client)?, xtask: env::current_exe()? })
    }

    pub fn client_version(&self) -> Result<String> {
        let version =
            project::stdout(self.bubblewrap().args(["--setenv", "HOME", "/tmp", CLIENT, "--version"]));
        Ok(version.context("cannot start the client under bubblewrap")?.trim().to_owned())
    }

    pub fn ask(&self, case: &Case, probe: &Probe) -> Result<Conversation> {
        // A fresh copy for each probe, because the client writes to its home.
        let temporary = tempfile::tempdir()?;
        let dir = temporary.path().canonicalize()?;
        // The test kit panics, and prints why, where a case's own steps fail.
        panic::catch_unwind(|| case.lay_out_for_mount(&dir, Path::new(CASE)))
            .map_err(|_| anyhow!("the case cannot be laid out"))?;

        let inner = |path: &String| format!("{CASE}/{path}");
        let variable =
            |(name, value): (&String, &String)| (name.clone(), case::expand_text(value, Path::new(CASE)));
        let script = Script {
            launch: inner(&probe.launch),
            reads: probe.read.iter().map(inner).collect(),
            listings: probe.listings,
            add_dirs: probe.add_dirs.iter().map(inner).collect(),
            env: case.env.iter().map(variable).collect(),
        };

        let mut command = self.bubblewrap();
        command.arg("--bind").arg(&dir).arg(CASE).arg("--ro-bind").arg(dir.join("managed")).arg(MANAGED);
        command
            .args([XTASK, inside::TASK])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot run bwrap")?;
        child.stdin.take().context("bwrap has no input")?.write_all(&serde_json::to_vec(&script)?)?;
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    fn bubblewrap(&self) -> Command {
        let mut command = Command::new("bwrap");
        command.args(["--unshare-all", "--die-with-parent", "--new-session", "--clearenv"]);
        command.args(["--ro-bind", "/usr", "/usr", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]);
        for name in ["bin", "lib", "lib64"] {
            command.args(["--symlink", &format!("usr/{name}"), &format!("/{name}")]);
        }
        command.arg("--ro-bind").arg(&self.client).arg(CLIENT).arg("--ro-bind").arg(&self.xtask).arg(XTASK);
        command
    }
}
