//! The working tree, the index and a commit of the same files give the same answers.

// The trees hold links, and names that differ only in their case.
#![cfg(target_os = "linux")]

use ctxgate_testkit::{Repo, process};
use fastrand::Rng;
use serde_json::Value;

use crate::{random, seeds};

#[test]
fn the_three_sources_agree() {
    for seed in seeds(12) {
        let (repo, tree) = (Repo::new(), random::tree(&mut Rng::with_seed(seed)));
        for (path, text) in &tree {
            text.strip_prefix("-> ").map_or_else(|| repo.write(path, text), |target| repo.link(path, target));
        }
        repo.write(".gitignore", "dist/\n")
            .write("dist/CLAUDE.md", "Ignored.\n")
            .write("empty/dist/x", "")
            .commit("Start");
        process::stdout(repo.command("git").args(["gc", "-q"]));
        let run = |args: &[&str]| {
            let output = repo
                .command(env!("CARGO_BIN_EXE_ctxgate"))
                .args(args)
                .args(["--format", "json"])
                .output()
                .unwrap();
            serde_json::from_slice::<Value>(&output.stdout).unwrap()
        };
        let scan = run(&["scan"]);
        assert_eq!(scan, run(&["scan", "--staged"]), "seed {seed}");
        assert_eq!(scan, run(&["scan", "--rev", "HEAD"]), "seed {seed}");
        assert_eq!(run(&["check"]), run(&["check", "--rev", "HEAD"]), "seed {seed}");
    }
}

/// The index answers for the names that the client looks for without listing their directories.
#[test]
fn the_index_knows_what_only_looks_like_an_instruction_file() {
    let repo = Repo::new();
    let imports =
        ["a/CLAUDE.md", "b/.claude", "c/AGENTS.md", "link/CLAUDE.md", "link/AGENTS.md", "e/.claude/x.md"];
    repo.write("CLAUDE.md", imports.map(|path| format!("See @./{path}\n")).concat()).write_all(&[
        ("a/CLAUDE.md/inside.ts", ""),
        ("b/.claude/hooks/run.sh", ""),
        ("c/AGENTS.md.orig", "Old.\n"),
        ("c/CLAUDE.md", "In c.\n"),
        ("c-d/claude.md", "Misnamed.\n"),
        ("d/.gitattributes", "*.md filter=crypt\n"),
        ("d/deep/CLAUDE.md", "Filtered.\n"),
        ("e/CLAUDE.md", "In e.\n"),
    ]);
    repo.link("link", "c").link("f/.claude", "../c").link("g/CLAUDE.md", "../c/CLAUDE.md");
    let head = repo.commit("Start");
    repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{head},e/.claude")]);
    repo.git(&["commit", "-qm", "Add a submodule"]);
    repo.write("c/CLAUDE.local.md", "Not staged.\n").git(&["add", "-N", "c/CLAUDE.local.md"]);
    for command in ["scan", "explain"] {
        let [staged, committed] = ["--staged", "--rev=HEAD"].map(|which| {
            process::stdout(repo.command(env!("CARGO_BIN_EXE_ctxgate")).args([
                command,
                which,
                "--format=json",
            ]))
        });
        assert_eq!(staged, committed);
        assert!(staged.contains("link/CLAUDE.md") || command == "scan", "{staged}");
    }
}
