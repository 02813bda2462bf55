//! `cargo xtask conformance`: records the cases again from a build of the public client, and shows
//! how its answers differ from the recorded ones.

mod changes;
pub mod inside;
mod listings;
mod sandbox;
mod transcript;

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result, bail, ensure};
use ctxgate_testkit::case::{self, Case, Entry, Probe};
use serde_json::{Value, json};

use self::listings::Listed;
use self::sandbox::Sandbox;
use crate::project;

#[derive(clap::Args)]
pub struct Args {
    /// Case files, or directories of them [default: tests/conformance]
    cases: Vec<PathBuf>,
    /// The client's native executable, from its npm package
    #[arg(long, value_name = "PATH")]
    client: PathBuf,
    /// Write the answers into the cases that differ or have none yet
    #[arg(long)]
    write: bool,
    /// Print the messages of each probe's last request
    #[arg(long)]
    raw: bool,
    /// How many clients run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut files = case_files(&args.cases)?;
    // The other cases are of Codex.
    files.retain(|file| read_json(file).map_or(true, |case| case["client"].is_null()));
    let sandbox = Sandbox::new(&args.client)?;
    println!("client: {}", sandbox.client_version()?);

    let [next, changed, failed] = [const { AtomicUsize::new(0) }; 3];
    let work = || {
        while let Some(file) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
            let name = file.strip_prefix(project::root()).unwrap_or(file).display();
            match record(file, &sandbox, args) {
                Ok(changes) if changes.is_empty() => {}
                Ok(changes) => {
                    changed.fetch_add(1, Ordering::Relaxed);
                    println!("{name}\n  {}", changes.join("\n  "));
                }
                Err(error) => {
                    failed.fetch_add(1, Ordering::Relaxed);
                    println!("{name}\n  not recorded: {error:#}");
                }
            }
        }
    };
    let jobs = args.jobs.map_or_else(thread::available_parallelism, Ok)?;
    thread::scope(|scope| {
        for _ in 0..jobs.get() {
            scope.spawn(work);
        }
    });

    let (changed, failed) = (changed.into_inner(), failed.into_inner());
    let verb = if args.write { "updated" } else { "changed" };
    println!("cases: {} unchanged, {changed} {verb}", files.len() - changed - failed);
    ensure!(failed == 0, "{failed} of {} could not be recorded", files.len());
    Ok(if changed == 0 || args.write { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn case_files(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let all = [project::root().join("tests/conformance")];
    let expand = |path: &PathBuf| if path.is_dir() { case::files_in(path) } else { vec![path.clone()] };
    let files: Vec<_> = if given.is_empty() { &all[..] } else { given }.iter().flat_map(expand).collect();
    ensure!(!files.is_empty(), "found no case");
    Ok(files)
}

/// Runs each probe of a case, and describes what differs.
fn record(file: &Path, sandbox: &Sandbox, args: &Args) -> Result<Vec<String>> {
    let text = fs::read_to_string(file)?;
    let case: Case = serde_json::from_str(&text)?;
    // Answers go into the document as it was read, which keeps its keys in their order.
    let mut document: Value = serde_json::from_str(&text)?;
    let mut report = Vec::new();

    for (number, probe) in case.probes.iter().enumerate() {
        let launch = format!("launch in {}", probe.launch);
        let (requests, listed) = ask(sandbox, &case, probe).context(launch.clone())?;
        if args.raw {
            println!("{:#}", requests.last().unwrap_or(&Value::Null));
        }
        let steps = transcript::loads_by_step(&requests);
        let (at_launch, on_read) = steps.split_first().context("the client made no request")?;

        let stored = &mut document["probes"][number];
        let reported = report.len();
        let mut compare = |step: &str, recorded: Option<&Vec<Entry>>, now: &[Entry]| {
            let mut lines = changes::between(recorded.map_or(&[], Vec::as_slice), now);
            if recorded.is_none() && lines.is_empty() {
                lines.push("nothing loads".to_owned());
            }
            report.extend(lines.iter().map(|line| format!("{step}: {line}")));
        };
        compare(&launch, stored.get("at_launch").map(|_| &probe.at_launch), at_launch);
        for (at, (path, now)) in probe.read.iter().zip(on_read).enumerate() {
            compare(&format!("{launch}, read {path}"), probe.on_read.get(at), now);
        }
        if probe.on_read.len() > on_read.len() {
            report.push(format!("{launch}: has answers for reads that it no longer makes"));
        }
        if let Some(first) = listed.first() {
            let recorded = [&probe.agents, &probe.skills].into_iter().chain(&probe.skills_on_read);
            let now = [&first.agents].into_iter().chain(listed.iter().map(|step| &step.skills));
            let lines =
                recorded.zip(now).flat_map(|(recorded, now)| changes::between_listings(recorded, now));
            report.extend(lines.map(|line| format!("{launch}: {line}")));
            if stored.get("skills").is_none() || probe.skills_on_read.len() != probe.read.len() {
                report.push(format!("{launch}: lacks answers for its listings"));
            }
        }
        if report.len() > reported {
            stored["at_launch"] = json!(at_launch);
            stored["on_read"] = json!(on_read);
            if let Some((first, later)) = listed.split_first() {
                stored["skills"] = json!(first.skills);
                stored["skills_on_read"] = later.iter().map(|step| json!(step.skills)).collect();
                stored["agents"] = json!(first.agents);
                stored["agents_on_read"] = later.iter().map(|step| json!(step.agents)).collect();
            }
        }
    }
    if args.write && !report.is_empty() {
        fs::write(file, to_case_text(&document)?)?;
    }
    Ok(report)
}

/// The requests of one probe, and what each of them lists if the probe asks for that.
fn ask(sandbox: &Sandbox, case: &Case, probe: &Probe) -> Result<(Vec<Value>, Vec<Listed>)> {
    let first = sandbox.ask(case, probe)?;
    if !probe.listings {
        return Ok((first.requests, Vec::new()));
    }
    // The built-in entries are those of a launch in an empty directory. They differ between models.
    let empty: Case = serde_json::from_value(json!({
        "about": "", "files": {"empty/file": ""}, "env": {"ANTHROPIC_MODEL": first.model},
        "probes": [{"launch": "empty", "listings": true}],
    }))?;
    let built_in = Listed::in_request(&sandbox.ask(&empty, &empty.probes[0])?.requests[0]);
    // Now and then the client lists a read's skills one request late, so two runs have to agree.
    let mut seen = Vec::new();
    for conversation in std::iter::once(Ok(first)).chain((0..4).map(|_| sandbox.ask(case, probe))) {
        let requests = conversation?.requests;
        let listed = Listed::by_step(&requests, &built_in);
        if probe.read.is_empty() || seen.contains(&listed) {
            return Ok((requests, listed));
        }
        seen.push(listed);
    }
    bail!("no two runs list the same skills")
}

fn read_json(file: &Path) -> Result<Value> {
    Ok(serde_json::from_slice(&fs::read(file)?)?)
}

fn to_case_text(document: &Value) -> Result<Vec<u8>> {
    let formatter = serde_json::ser::PrettyFormatter::with_indent(b" ");
    let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
    serde::Serialize::serialize(document, &mut serializer)?;
    let mut text = serializer.into_inner();
    text.push(b'\n');
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writing_a_case_back_changes_no_byte() {
        for file in case_files(&[]).unwrap() {
            let text = fs::read(&file).unwrap();
            let written = to_case_text(&serde_json::from_slice(&text).unwrap()).unwrap();
            assert!(written == text, "{} is not in the recorder's format", file.display());
        }
    }
}
