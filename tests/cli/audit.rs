//! `audit`, the personal view, and memory.

use std::path::Path;

use serde_json::Value;

use crate::common::*;

fn start() -> Repo {
    repo(&[
        ("CLAUDE.md", &filler("a", 10)),
        ("pkg/x.ts", ""),
        (".gitignore", "*.local.*\nnode_modules/\n.claude/worktrees/\n"),
    ])
}

fn add(repo: &Repo, path: &str, options: &[&str]) {
    repo.git(&[&["worktree", "add", "-q"], options, &[path]].concat());
}

fn commit_in(repo: &Repo, worktree: &str, text: &str) {
    repo.write(&format!("{worktree}/CLAUDE.md"), text).git(&["-C", worktree, "commit", "-qam", "Edit"]);
}

fn row<'a>(audit: &'a Value, name: &str) -> &'a Value {
    list(&audit["worktrees"]).iter().find(|row| Path::new(text(&row["path"])).ends_with(name)).unwrap()
}

fn remember(repo: &Repo, files: Files) {
    let directory = text(&repo.json("explain --personal")["memory"][0]["directory"]).to_owned();
    for (name, text) in files {
        repo.write(&format!("{directory}/{name}"), text);
    }
}

#[test]
fn every_kind_of_worktree_has_its_row() {
    let repo = start();
    for (path, options) in [
        ("../rebasing", &[][..]),
        ("../merging", &[]),
        ("../detached", &["--detach"]),
        ("../locked", &["--lock"]),
        ("../missing", &["--lock"]),
        (".claude/worktrees/nested", &[]),
    ] {
        add(&repo, path, options);
    }
    commit_in(&repo, "../rebasing", "One.\n");
    commit_in(&repo, "../merging", "Two.\n");
    repo.remove("../missing");
    for (worktree, args) in [("../rebasing", ["rebase", "merging"]), ("../merging", ["merge", "rebasing"])] {
        assert!(!repo.command("git").args(["-C", worktree]).args(args).output().unwrap().status.success());
    }
    for from in [".", "../detached", ".claude/worktrees/nested/pkg"] {
        let audit = repo.run(&format!("-C {from} audit --format json")).exits(0).json();
        let facts = |name| {
            ["state", "branch", "operation"]
                .map(|field| row(&audit, name)[field].as_str().unwrap_or("-"))
                .join(" ")
        };
        assert_eq!(list(&audit["worktrees"]).len(), 7);
        assert_eq!(
            ["rebasing", "merging", "locked", "missing"].map(facts),
            ["ok rebasing rebase", "ok merging merge", "locked locked -", "missing missing -"]
        );
    }
    let audit = repo.json("audit");
    assert_eq!(row(&audit, "detached")["branch"], Value::Null);
    // The nested worktree does not get the main one's CLAUDE.md on top of its own, and is no part of it.
    assert_eq!(row(&audit, "nested")["max_launch_tokens"], 10);
    assert_eq!(each(&repo.json("scan --personal")["directories"], "path"), [".", "pkg"]);
}

#[test]
fn a_bare_repository_is_audited_through_its_worktrees() {
    let repo = start();
    repo.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    repo.git(&["-C", "../bare.git", "worktree", "add", "-q", "../one"]);
    assert_eq!(each(&repo.json("-C ../bare.git audit")["worktrees"], "branch"), ["one"]);
}

#[test]
fn an_unreadable_worktree_does_not_stop_the_others() {
    let repo = start();
    add(&repo, "../broken", &[]);
    repo.write(".git/worktrees/broken/index", "not an index, but long enough to be taken for one");
    let audit = repo.run("audit --format json").exits(2).json();
    assert_eq!(each(&audit["worktrees"], "state"), ["ok", "unreadable"]);
    assert!(text(&audit["worktrees"][1]["error"]).contains("index"));
}

#[test]
fn a_shared_finding_stands_once_and_an_own_one_in_its_row() {
    let repo = repo(&[("CLAUDE.md", "@gone.md\n")]);
    add(&repo, "../other", &[]);
    repo.write("../other/a/CLAUDE.md", "@absent.md\n");
    let audit = repo.run("audit --format json").exits(1).json();
    assert_eq!(brief(&audit["findings"]), ["error broken-import CLAUDE.md:1"]);
    assert_eq!(list(&audit["findings"][0]["worktrees"]).len(), 2);
    assert_eq!(brief(&row(&audit, "other")["findings"]), ["error broken-import a/CLAUDE.md:1"]);
    assert_eq!(row(&audit, "other")["errors"], 2);
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn drift_says_which_side_moved() {
    let repo = start();
    ["../behind", "../ahead"].iter().for_each(|path| add(&repo, path, &[]));
    commit_in(&repo, "../ahead", "Branch.\n");
    commit_in(&repo, ".", "Main.\n");
    ["../dirty", "../same"].iter().for_each(|path| add(&repo, path, &[]));
    let audit = repo.write("../dirty/CLAUDE.md", "Edit.\n").json("audit");
    let drift = |name| each(&row(&audit, name)["findings"], "message").join("");
    let expected = ["CLAUDE.md is behind the main worktree's", "CLAUDE.md is changed on the branch", "", ""];
    assert_eq!(["behind", "ahead", "dirty", "same"].map(drift), expected);
}

#[test]
fn drift_names_branches_and_tells_a_missing_file_from_an_old_one() {
    let repo = repo(&[("CLAUDE.md", "Hello.\n"), (".gitignore", "/made/CLAUDE.md\n")]);
    add(&repo, "../folder", &["-b", "topic"]);
    repo.write(".claude/rules/new.md", "New.\n").commit("Add a rule");
    repo.write("made/CLAUDE.md", "Generated.\n");
    let run = repo.run("audit --all").says("new.md is missing: it was added after").says("in: topic");
    run.says("made/CLAUDE.md differs from the main worktree's, and git ignores it");
}

#[test]
fn a_merge_that_would_pass_a_budget_is_a_warning() {
    let repo = repo(&[("ctxgate.toml", "[budget]\nlaunch = 100\n"), ("CLAUDE.md", &filler("a", 20))]);
    ["../large", "../small", "../unsaved"].iter().for_each(|path| add(&repo, path, &[]));
    commit_in(&repo, "../large", &filler("a", 60));
    commit_in(&repo, "../small", &filler("a", 30));
    repo.write(".claude/rules/r.md", filler("i", 50)).commit("Add a rule");
    let audit =
        repo.write("../unsaved/CLAUDE.md", filler("a", 70)).run("audit --format json").exits(0).json();
    let warnings = ["large", "small", "unsaved"].map(|name| row(&audit, name)["warnings"].clone());
    assert_eq!(warnings, [1, 0, 1], "{audit:#}");
    repo.run("audit").says("once this branch is merged with main, the root is over the launch budget of 100");
}

#[test]
fn a_local_file_should_load_in_every_worktree() {
    let repo = start();
    add(&repo, ".claude/worktrees/nested", &[]);
    assert_eq!(repo.write("CLAUDE.local.md", "Mine.\n").findings("audit"), [""; 0]);
    add(&repo, "../sibling", &[]);
    assert_eq!(repo.findings("audit"), ["warning worktree-local CLAUDE.local.md:1"]);
    assert_eq!(repo.write("../sibling/CLAUDE.local.md", "Mine too.\n").findings("audit"), [""; 0]);
}

#[test]
fn the_personal_view_adds_what_only_this_machine_has() {
    let repo = start();
    repo.write_all(&[
        ("pkg/CLAUDE.local.md", "a a a"),
        ("../home/.claude/CLAUDE.md", "i i"),
        ("node_modules/x/CLAUDE.md", "Theirs."),
        ("../managed/CLAUDE.md", "a"),
    ]);
    assert_eq!(repo.json("explain pkg")["tokens"], 10);
    let personal = repo.json("explain pkg --personal");
    assert_eq!(each(&personal["at_launch"], "scope"), ["managed", "user", "project", "local"]);
    assert_eq!([&personal["tokens"], &personal["team_tokens"]], [16, 11]);
    assert_eq!(each(&repo.json("scan --personal")["directories"], "path"), [".", "pkg"]);
}

#[test]
fn explain_says_what_approval_would_add() {
    let repo = repo(&[("CLAUDE.md", "@guide.md\n"), ("guide.md", &filler("a", 30)), ("pkg/x.ts", "")]);
    repo.run("explain pkg --personal").says("Approving external imports would add 30 tokens");
}

#[test]
fn personal_files_are_checked_against_the_teams() {
    let repo = repo(&[
        ("AGENTS.md", "Team.\n"),
        (".claude/rules/tools.md", "Always use pnpm.\n"),
        ("src/x.ts", ""),
        (".gitignore", "*.local.md\n"),
    ]);
    repo.write("CLAUDE.local.md", "Mine.\n")
        .write("../home/.claude/CLAUDE.md", "A private line.\nAlways use yarn.\n");
    remember(&repo, &[("MEMORY.md", "- Locks are in `src/locks.ts`\n")]);
    assert_eq!(
        each(&repo.json("check --personal")["findings"], "check"),
        ["conflict", "shadowed-agents", "stale-path"]
    );
    assert!(!repo.run("audit --all").stdout.contains("private"));
    assert_eq!(repo.findings("check"), [""; 0]);
}

#[test]
fn memory_is_listed_and_checked_once_for_all_worktrees() {
    let repo = start();
    add(&repo, "../other", &[]);
    let index = |entries: usize| {
        (1..entries).map(|n| format!("- {n}\n")).collect::<String>()
            + "- [Late](late.md) [Team](team/ways.md)\n"
    };
    let topic = |kind: &str| format!("---\ntype: {kind}\n---\nBody.\n");
    remember(
        &repo,
        &[("MEMORY.md", &index(200)), ("late.md", &topic("feedback")), ("team/ways.md", &topic("project"))],
    );
    repo.write("../home/.claude/agent-memory/reviewer/MEMORY.md", "- One\n");
    let audit = repo.json("audit");
    assert_eq!(brief(&audit["findings"]), [""; 0]);
    assert_eq!(audit["memory"][0]["topics"]["project"][0]["path"], "team/ways.md");
    assert_eq!(audit["memory"][1]["agent"], "reviewer");

    let token = ["ghp", "q7Rk2Vw9Lm4Tz8Bn1Xc6Hd3Jf5Gs0PaYeU2i"].join("_");
    remember(
        &repo,
        &[
            ("MEMORY.md", &(index(201) + "- [Gone](gone.md)\n")),
            ("late.md", &topic("note")),
            ("unlisted.md", &token),
        ],
    );
    let audit = repo.json("audit");
    assert_eq!(
        each(&audit["findings"], "check"),
        ["secret", "memory-truncated", "memory-index", "memory-index", "memory-index"]
    );
    assert_eq!([&audit["findings"][1]["line"], &audit["memory"][0]["index"]["loaded_lines"]], [201, 200]);
    assert!(text(&audit["findings"][1]["notes"][0]).contains("late.md"));
}

#[test]
fn many_worktrees_fit_on_one_screen() {
    let repo = repo(&[("CLAUDE.md", "@gone.md\n")]);
    for n in 0..40 {
        add(&repo, &format!("../w{n}"), &[]);
        repo.write(&format!("../w{n}/p{n}/CLAUDE.md"), "@absent.md\n");
    }
    let audit = repo.run("audit").exits(1).says("in 41 worktrees");
    assert!(audit.stdout.lines().count() <= 40, "{}", audit.stdout);
}

fn own_findings(audit: &Value) -> Vec<String> {
    list(&audit["worktrees"]).iter().flat_map(|row| brief(&row["findings"])).collect()
}

#[test]
fn a_sparse_worktree_lacks_files_without_being_at_fault() {
    let repo =
        repo(&[("CLAUDE.md", "@docs/a.md\n"), ("docs/a.md", "Hi.\n"), ("q/CLAUDE.md", "Q.\n"), ("p/x", "")]);
    repo.write("ctxgate.toml", "[checks]\nlaunch-dependent = \"off\"\n").commit("Policy");
    add(&repo, "../sparse", &[]);
    repo.git(&["-C", "../sparse", "sparse-checkout", "set", "p"]);
    let audit = repo.run("audit --format json").exits(0).says("outside this sparse checkout").json();
    assert_eq!(own_findings(&audit), ["warning broken-import CLAUDE.md:1"]);
}

#[test]
fn drift_is_what_git_would_see() {
    let repo = repo(&[("a.md", "One.\nTwo.\n"), ("b.md", "Three.\n"), ("CLAUDE.md", "-> a.md")]);
    repo.git(&["-c", "core.autocrlf=true", "worktree", "add", "-q", "../other"]);
    assert_eq!(own_findings(&repo.json("audit")), [""; 0]);
    repo.remove("../other/CLAUDE.md").link("../other/CLAUDE.md", "b.md");
    repo.git(&["-C", "../other", "commit", "-qm", "Point it elsewhere", "CLAUDE.md"]);
    repo.run("audit").says("CLAUDE.md is changed on the branch");
}

#[test]
fn a_fault_in_a_file_that_worktrees_share_stands_once_at_each_level() {
    let repo = start();
    add(&repo, "../other", &[]);
    let audit = repo.write(".claude/settings.local.json", "{,}").json("audit");
    assert_eq!(brief(&audit["findings"]), ["error invalid-settings .claude/settings.local.json:1"]);
    assert_eq!((list(&audit["findings"][0]["worktrees"]).len(), own_findings(&audit).len()), (2, 0));
    let audit =
        repo.write("../other/ctxgate.toml", "[checks]\ninvalid-settings = \"warning\"\n").json("audit");
    assert_eq!(["errors", "warnings"].map(|level| row(&audit, "other")[level].clone()), [0, 1]);
}

#[test]
fn the_worktree_that_it_runs_in_is_audited_wherever_that_is() {
    let repo = start();
    add(&repo, "../old", &[]);
    std::fs::rename(repo.base().join("old"), repo.base().join("new")).unwrap();
    repo.write("../new/CLAUDE.md", "@gone.md\n").run("-C ../new audit").exits(1).says("gone.md");
}

#[test]
fn a_worktree_that_git_cannot_place_is_unreadable() {
    let repo = start();
    for path in ["../corrupt", "../taken"] {
        add(&repo, path, &[]);
    }
    repo.write(".git/worktrees/corrupt/HEAD", "junk").remove("../taken").git(&["init", "-q", "../taken"]);
    let audit = repo.run("audit --format json").exits(2).json();
    assert_eq!(each(&audit["worktrees"], "state"), ["ok", "unreadable", "unreadable"]);
}

#[test]
fn paths_are_checked_in_topic_files_and_links_in_the_users_own() {
    let repo = start();
    remember(
        &repo,
        &[
            ("MEMORY.md", "- [Layout](layout.md)\n"),
            ("layout.md", "It is in `pkg/x.ts` and `pkg/gone.ts`.\n"),
        ],
    );
    let own = "See [the guide](guide.md), [more](more.md) and `pkg/main.ts`.\n";
    repo.write(&format!("{}/.claude/CLAUDE.md", repo.home().display()), own);
    repo.write(&format!("{}/.claude/more.md", repo.home().display()), "More.\n");
    let report = repo.json("check --personal");
    let named: Vec<_> =
        each(&report["findings"], "message").iter().filter_map(|text| text.split('`').nth(1)).collect();
    assert_eq!(named, ["guide.md", "pkg/gone.ts"], "{report:#}");
}

#[test]
fn a_packages_subagents_have_memory_too() {
    let repo = start();
    let audit = repo.write("pkg/.claude/agent-memory/tester/MEMORY.md", "- [Gone](gone.md)\n").json("audit");
    assert_eq!(audit["memory"][1]["why"], "project scope in pkg");
    assert_eq!(each(&audit["findings"], "check"), ["memory-index"]);
}
