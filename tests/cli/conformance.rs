//! `explain` against what the real clients loaded in every recorded case.

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use ctxgate_testkit::{
    case::{self, Case, Content, Entry, Item, Probe},
    process,
};
use rayon::prelude::*;
use serde_json::Value;

use crate::common::*;

/// Claude Code reads rules in directory order, so only these have an order to compare.
const ORDERED: [&str; 3] = ["CLAUDE.md", "CLAUDE.local.md", "MEMORY.md"];

/// A case as it lies on disk.
struct Layout<'a> {
    case: &'a Case,
    root: &'a Path,
}

fn real(base: &Path, path: &str) -> PathBuf {
    if path.starts_with('<') { path.into() } else { base.join(path).canonicalize().unwrap() }
}

impl Layout<'_> {
    /// Has git track the repository's files, and tells whether it ignores none of them.
    fn add_all(&self) -> bool {
        let (repo, home) = (self.root.join("repo"), self.root.join("no-home"));
        let git = |args: &[&str]| process::stdout(process::hermetic("git", &repo, &home).args(args));
        git(&["add", "-A"]);
        git(&["ls-files", "--others"]).is_empty()
    }

    fn explain(&self, probe: &Probe, view: &[&str]) -> Run {
        let (root, launch) = (self.root, self.root.join(&probe.launch));
        let mut command = process::hermetic(CTXGATE, &launch, &root.join("home"));
        command.envs(self.case.env.iter().map(|(name, value)| (name, case::expand_text(value, root))));
        command.args(["explain", "--text", "--format", "json"]).args(view);
        command.args(self.case.client.iter().flat_map(|client| ["--client", client]));
        command.arg("--managed-dir").arg(root.join("managed")).arg("--launch").arg(&launch);
        for (flag, paths) in [("--read", &probe.read), ("--add-dir", &probe.add_dirs)] {
            for path in paths {
                command.arg(flag).arg(root.join(path));
            }
        }
        Run::of(&mut command).exits(0)
    }

    fn differences(&self, probe: &Probe, answer: &Value) -> Vec<String> {
        let reads = list(&answer["on_read"]);
        assert_eq!(probe.on_read.len(), reads.len());
        let want = std::iter::once(&probe.at_launch).chain(&probe.on_read);
        let got = std::iter::once(&answer["at_launch"]).chain(reads.iter().map(|read| &read["loads"]));
        let answer_root = Path::new(text(&answer["root"]));
        let mut found: Vec<_> =
            want.zip(got).filter_map(|(want, got)| self.files(answer_root, want, got)).collect();
        if probe.listings {
            let want = [&probe.skills, &probe.agents].into_iter().chain(&probe.skills_on_read);
            let got = [&answer["skills"], &answer["agents"]]
                .into_iter()
                .chain(reads.iter().map(|read| &read["skills"]));
            found.extend(want.zip(got).filter_map(|(want, got)| listing(want, got)));
        }
        found
    }

    fn files(&self, answer_root: &Path, want: &[Entry], got: &Value) -> Option<String> {
        let root = self.root;
        let mut want: Vec<_> =
            want.iter().map(|entry| (real(root, &case::expand_name(&entry.path, root)), entry)).collect();
        let mut got: Vec<_> = list(got)
            .iter()
            .map(|entry| {
                (real(answer_root, text(&entry["path"])), text(&entry["text"]), entry["kept"].as_u64())
            })
            .collect();
        let has_order =
            |path: &&PathBuf| self.case.client.is_some() || ORDERED.iter().any(|name| path.ends_with(name));
        let in_order = want
            .iter()
            .map(|(path, _)| path)
            .filter(has_order)
            .eq(got.iter().map(|(path, ..)| path).filter(has_order));
        want.sort_by(|a, b| a.0.cmp(&b.0));
        got.sort_by(|a, b| a.0.cmp(&b.0));
        let agrees = want.len() == got.len()
            && want.iter().zip(&got).all(|((wanted, entry), (path, text, kept))| {
                (wanted, entry.kept) == (path, *kept)
                    && entry.text.as_ref().is_none_or(|own| case::expand_text(own, root) == *text)
                    && entry.bytes.is_none_or(|bytes| bytes == text.len())
            });
        (!agrees || !in_order).then(|| format!("the client loaded {want:.80?}, and explain {got:.80?}"))
    }

    /// Whether all that the client can see is one repository and managed files, with nothing that names this machine's paths.
    fn is_one_repository(&self) -> bool {
        let Case { files, untracked, symlinks, git, env, .. } = self.case;
        let mut paths = files.keys().chain(untracked.keys()).chain(symlinks.keys());
        let texts = files
            .values()
            .filter_map(|content| if let Content::Text(text) = content { Some(text) } else { None });
        env.is_empty()
            && matches!(&git[..], [init] if init.last().is_some_and(|dir| dir == "repo"))
            && paths.all(|path| {
                (path.starts_with("repo/") || path.starts_with("managed/"))
                    && !path.split('/').any(|name| name == ".git")
            })
            && texts.chain(symlinks.values()).all(|text| !text.contains("{root}") && !text.contains("/repo/"))
    }
}

fn listing(want: &[Item], got: &Value) -> Option<String> {
    let got: Vec<_> = list(got).iter().map(|item| (text(&item["name"]), text(&item["text"]))).collect();
    let want: Vec<_> = want.iter().map(|item| (item.name.as_str(), item.text.as_str())).collect();
    (want != got).then(|| format!("the client listed {want:?}, and explain {got:?}"))
}

#[test]
fn explain_agrees_with_the_clients_on_every_probe() {
    let files = case::files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance"));
    assert!(files.len() > 280, "the cases are missing");
    let team_probes = AtomicUsize::new(0);
    let differences = files.par_iter().flat_map_iter(|file| {
        let (case, dir) = (Case::read(file), tempfile::Builder::new().prefix("case").tempdir().unwrap());
        let layout = Layout { case: &case, root: &dir.path().canonicalize().unwrap() };
        case.lay_out(layout.root);
        let is_all_shared = layout.is_one_repository() && layout.add_all();
        let mut found = Vec::new();
        for probe in &case.probes {
            let personal = layout.explain(probe, &["--personal"]).json();
            let mut answers = vec![("personal", layout.differences(probe, &personal))];
            // The team view takes external imports to be approved, and Codex's settings to be trusted.
            let needs_consent = personal["unapproved_tokens"].as_u64().is_some_and(|tokens| tokens > 0)
                || case.files.keys().any(|path| path.contains(".codex/"));
            let stays_inside = probe.read.iter().chain(&probe.add_dirs).all(|path| path.starts_with("repo/"));
            if is_all_shared && stays_inside && !needs_consent {
                team_probes.fetch_add(1, Relaxed);
                answers.push(("team", layout.differences(probe, &layout.explain(probe, &[]).json())));
            }
            for (view, lines) in answers {
                found.extend(
                    lines
                        .iter()
                        .map(|line| format!("{} @{}, {view}: {line:.2000}", file.display(), probe.launch)),
                );
            }
        }
        found
    });
    let differences: Vec<String> = differences.collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    let team_probes = team_probes.into_inner();
    assert!(team_probes > 150, "the team view is compared on only {team_probes} probes");
}
