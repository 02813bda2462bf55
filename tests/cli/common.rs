//! Runs the binary, and reads what it says.

use std::{collections::BTreeSet, io::Write, process::Command};

pub use ctxgate_testkit::Repo;
use serde_json::Value;

pub const CTXGATE: &str = env!("CARGO_BIN_EXE_ctxgate");

pub type Files<'a> = &'a [(&'a str, &'a str)];

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or_else(|| panic!("killed: {stderr}")), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Exit 2, with this in the message and no report.
    #[track_caller]
    pub fn refuses(self, text: &str) {
        assert_eq!(self.exits(2).says(text).stdout, "");
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }
}

pub trait Ctxgate {
    /// `line` is split at spaces.
    fn run(&self, line: &str) -> Run;

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --format json")).json()
    }

    /// The findings of a `check`, as `level check path:line`.
    #[track_caller]
    fn findings(&self, line: &str) -> Vec<String> {
        brief(&self.json(line)["findings"])
    }
}

impl Ctxgate for Repo {
    fn run(&self, line: &str) -> Run {
        let mut command = self.command(CTXGATE);
        command.args(line.split_whitespace());
        if line.contains("--personal") || line.contains("audit") {
            command.arg("--managed-dir").arg(self.base().join("managed"));
        }
        Run::of(&mut command)
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// One field of each item.
pub fn each<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    list(items).iter().map(|item| text(&item[field])).collect()
}

pub fn brief(findings: &Value) -> Vec<String> {
    list(findings)
        .iter()
        .map(|f| format!("{} {} {}:{}", text(&f["level"]), text(&f["check"]), text(&f["path"]), f["line"]))
        .collect()
}

/// A repository with these files committed. A text of `-> target` makes a link.
pub fn repo(files: Files) -> Repo {
    let repo = Repo::new();
    apply(&repo, files).commit("Start");
    repo
}

/// Stands for a text, and deletes the file or directory.
pub const GONE: &str = "\0";

pub fn apply<'a>(repo: &'a Repo, files: Files) -> &'a Repo {
    for &(path, text) in files {
        match text.strip_prefix("-> ") {
            Some(target) => repo.link(path, target),
            None if text == GONE => repo.remove(path),
            None => repo.write(path, text),
        };
    }
    repo
}

/// Every check runs on the fixture, and these are all that they find. The files are committed one at a time,
/// and whatever one of them makes new in a plain check has to be new for the hook too.
#[track_caller]
pub fn finds(files: Files, expected: &[&str]) -> Value {
    let (repo, mut before) = (Repo::new(), serde_json::json!({ "findings": [] }));
    let keys = |report: &Value| -> BTreeSet<String> {
        let key = |f: &Value| format!("{} {} {}", f["level"], f["check"], f["fingerprint"]);
        // These are about the policy or a cost, for which a comparison has rules of its own.
        let is_plain = |f: &&Value| f["path"] != "ctxgate.toml" && f["contexts"].is_null();
        list(&report["findings"]).iter().filter(is_plain).map(key).collect()
    };
    for file in files {
        let after = apply(&repo, &[*file]).stage().json("check");
        let new = &keys(&after) - &keys(&before);
        let is_old =
            |key: &String| each(&before["findings"], "fingerprint").iter().any(|old| key.contains(old));
        if new.iter().any(|key| !is_old(key)) && file.0 != "ctxgate.toml" && !is_only_evidence(&after, file.0)
        {
            let staged = repo.json("check --staged");
            let told = each(&staged["findings"], "fingerprint");
            let missed: Vec<_> =
                new.iter().filter(|key| !is_old(key) && !told.iter().any(|own| key.contains(own))).collect();
            assert!(missed.is_empty(), "adding {} brings {missed:?}, and the hook says {staged:#}", file.0);
        }
        repo.commit("Add a file");
        before = after;
    }
    assert_eq!(brief(&before["findings"]), expected, "{before:#}");
    before["findings"][0].clone()
}

/// A file that merely shows an older mention of a path to be wrong is not to blame for it.
fn is_only_evidence(report: &Value, added: &str) -> bool {
    list(&report["findings"]).iter().any(|f| f["check"] == "stale-path" && f["path"] != added)
}

/// What staging `change` on top of `files` makes worse.
#[track_caller]
pub fn regresses(files: Files, change: Files, expected: &[&str]) -> Value {
    let repo = repo(files);
    let report = apply(&repo, change).stage().json("check --staged");
    assert_eq!(brief(&report["findings"]), expected, "{report:#}");
    report
}

/// A line of exactly `tokens` tokens.
pub fn filler(word: &str, tokens: usize) -> String {
    vec![word; tokens].join(" ") + "\n"
}

pub fn rule(paths: &str, body: &str) -> String {
    format!("---\npaths: {paths}\n---\n{body}\n")
}

/// Whether this git can make a repository with reftable. If not, it says that a test is skipped, and why.
pub fn has_reftable() -> bool {
    let repo = Repo::without_git();
    let made = repo.command("git").args(["init", "-q", "--ref-format=reftable"]).output().unwrap();
    if !made.status.success() {
        // The harness hides what `eprintln!` writes in a test that passes.
        std::io::stderr().write_all(b"skipping a test of reftable, which needs git 2.45 or later\n").unwrap();
    }
    made.status.success()
}
