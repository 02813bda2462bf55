//! `cargo xtask notices`: the licences of the crates that are built into the binary on this machine.
//!
//! Most of them ask that their text go with every copy, so the archive and the wheel both hold this file.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use anyhow::Result;
use serde::Deserialize;

use crate::project;

/// `pyproject.toml` takes it into the wheel by the start of this name.
pub const FILE: &str = "LICENSE-THIRD-PARTY";

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    /// `None` for this project's own.
    source: Option<String>,
    license: Option<String>,
    authors: Vec<String>,
    manifest_path: PathBuf,
}

pub fn run() -> Result<ExitCode> {
    let cargo = |args: &str| {
        project::stdout(Command::new("cargo").current_dir(project::root()).args(args.split(' ')))
    };
    let tree = cargo("tree --locked --package ctxgate --edges normal,no-proc-macro --prefix none")?;
    let built: BTreeSet<_> = tree.lines().map(|line| line.split(" (").next().unwrap_or(line)).collect();
    let metadata = cargo("metadata --locked --format-version 1 --filter-platform host-tuple")?;
    let mut packages = serde_json::from_str::<Metadata>(&metadata)?.packages;
    packages.retain(|it| it.source.is_some() && built.contains(&*format!("{} v{}", it.name, it.version)));
    fs::write(project::root().join(FILE), render(&packages)?)?;
    Ok(ExitCode::SUCCESS)
}

/// A list of the crates, then each distinct text once, under the crates that carry it.
fn render(packages: &[Package]) -> Result<String> {
    let mut notices = String::from("ctxgate is built with these crates, each under its own licence.\n\n");
    let mut carriers: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for Package { name, version, license, authors, manifest_path, .. } in packages {
        let by = if authors.is_empty() { String::new() } else { format!(", by {}", authors.join(", ")) };
        notices += &format!("{name} {version}: {}{by}\n", license.as_deref().unwrap_or("see below"));
        for text in licence_texts(&manifest_path.with_file_name(""))? {
            carriers.entry(text).or_default().insert(name);
        }
    }
    for (text, names) in carriers {
        notices += &format!("\n{}\nFrom {}:\n\n{text}\n", "=".repeat(79), Vec::from_iter(names).join(", "));
    }
    Ok(notices)
}

/// At any depth, since a crate may bundle the code or data of others.
fn licence_texts(dir: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(dir)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        let is_licence = ["LICEN", "COPYING", "COPYRIGHT", "NOTICE"].iter().any(|word| name.contains(word));
        if path.is_dir() {
            texts.extend(licence_texts(&path)?);
        } else if (is_licence || dir.ends_with("LICENSES")) && !name.ends_with(".RS") {
            texts.push(String::from_utf8_lossy(&fs::read(path)?).trim().replace("\r\n", "\n"));
        }
    }
    Ok(texts)
}
