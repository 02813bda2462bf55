//! `cargo xtask dist`: the release archive for this machine, and its checksum.
//!
//! The binary writes its own completions, so an archive is always made on the platform it is for.
//! `action/install.sh` relies on the names used here.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::{
    notices,
    project::{self, Binary},
};

const DOCUMENTS: [&str; 4] = ["README.md", "LICENSE-APACHE", "LICENSE-MIT", notices::FILE];

/// Each shell, and the file name under which it looks for completions.
const COMPLETIONS: [(&str, &str); 5] = [
    ("bash", "ctxgate.bash"),
    ("elvish", "ctxgate.elv"),
    ("fish", "ctxgate.fish"),
    ("powershell", "_ctxgate.ps1"),
    ("zsh", "_ctxgate"),
];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    binary: Binary,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let binary = args.binary.get()?;
    notices::run()?;
    let host = project::stdout(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let name = format!("ctxgate-{}-{}", env!("CARGO_PKG_VERSION"), host.trim());
    let staging = tempfile::tempdir()?;
    gather(&binary, &staging.path().join(&name))?;

    // Relative paths only: GNU tar takes the `C:` of a Windows path for a remote host.
    let archive = format!("{name}.tar.gz");
    project::stdout(Command::new("tar").current_dir(&staging).args(["-czf", &archive, &name]))?;
    let bytes = fs::read(staging.path().join(&archive))?;
    let digest: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();

    let dist = project::root().join("dist");
    fs::create_dir_all(&dist)?;
    fs::write(dist.join(&archive), bytes)?;
    fs::write(dist.join(format!("{archive}.sha256")), format!("{digest}  {archive}\n"))?;
    println!("{}", dist.join(archive).display());
    Ok(ExitCode::SUCCESS)
}

fn gather(binary: &Path, dir: &Path) -> Result<()> {
    let completions = dir.join("completions");
    fs::create_dir_all(&completions)?;
    fs::copy(binary, dir.join(format!("ctxgate{EXE_SUFFIX}")))?;
    for name in DOCUMENTS {
        fs::copy(project::root().join(name), dir.join(name))
            .with_context(|| format!("cannot copy {name}"))?;
    }
    for (shell, file) in COMPLETIONS {
        fs::write(
            completions.join(file),
            project::stdout(Command::new(binary).args(["completions", shell]))?,
        )?;
    }
    Ok(())
}
