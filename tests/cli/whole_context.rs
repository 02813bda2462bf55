//! Listings, Codex and tasks in `scan` and `explain`, and `explain` of one file.

use serde_json::json;

use crate::common::*;

const SKILL: &str = "---\ndescription: Ships a release.\n---\nTag it.\n";

/// The root has 10 tokens, `web` 100 and `api` 40. Three commits follow the first, which is too large a task.
fn with_history() -> Repo {
    let repo = Repo::new();
    (0..30).for_each(|n| _ = repo.write(&format!("data/{n}.txt"), ""));
    let files = [("CLAUDE.md", 10), ("web/CLAUDE.md", 100), ("api/CLAUDE.md", 40)];
    files.iter().for_each(|(path, tokens)| _ = repo.write(path, filler("a", *tokens)));
    repo.commit("Start");
    repo.git(&["branch", "base"]);
    repo.write_all(&[("api/a.go", ""), ("api/b.go", "")]).commit("API");
    repo.write_all(&[("api/a.go", "x"), ("web/a.ts", "")]).commit("Both");
    repo.write("gone.txt", "").commit("Add");
    repo.remove("gone.txt").write("notes.txt", "").commit("Replace");
    repo
}

#[test]
fn tasks_are_recent_commits_under_todays_instructions() {
    let repo = with_history();
    assert_eq!(
        repo.json("scan --tasks")["tasks"],
        json!({"commits": 3, "mean": 70, "median": 50, "p90": 150})
    );
    let files = repo.json("scan --by-file")["files"].clone();
    assert_eq!(each(&files, "path"), ["web/CLAUDE.md", "api/CLAUDE.md", "CLAUDE.md"]);
    assert_eq!(files[2]["task_share"], 1.0);
    repo.write("CLAUDE.md", filler("a", 20));
    assert_eq!(repo.json("scan --tasks")["tasks"]["mean"], 80);
    assert_eq!(Repo::new().write("CLAUDE.md", "Hi.\n").json("scan --tasks")["tasks"]["commits"], 0);
}

#[test]
fn a_change_is_a_task_too() {
    let repo = with_history();
    let task = repo.write("web/new.ts", "").json("explain --changed base");
    assert_eq!(
        each(&task["on_read"], "file"),
        ["api/a.go", "api/b.go", "notes.txt", "web/a.ts", "web/new.ts"]
    );
    assert_eq!(task["tokens"], 150);
    repo.run("check --base base --format markdown").says("a read of its 4 files, loads 150 tokens");
    repo.run("explain --changed nowhere").refuses("unknown revision");
}

#[test]
fn scan_gives_each_directory_the_listing_that_explain_does() {
    let repo = repo(&[
        (".claude/skills/ship/SKILL.md", SKILL),
        ("web/.claude/agents/critic.md", "---\nname: critic\ndescription: Reviews.\n---\n"),
        ("web/src/a.ts", ""),
        ("api/.claude/settings.json", r#"{"skillOverrides": {"ship": "off"}}"#),
        ("api/src/a.go", ""),
    ]);
    let scan = repo.json("scan");
    for directory in list(&scan["directories"]) {
        let explained = repo.json(&format!("explain {}", text(&directory["path"])));
        assert_eq!(directory["listing_tokens"], explained["listing_tokens"], "{directory}");
        assert_eq!(directory["listing_tokens"] == 0, directory["path"] == "api");
    }
    repo.run("scan").says("listing").says("total");
}

#[test]
fn scan_for_codex_has_the_same_shape() {
    let repo = repo(&[
        ("AGENTS.md", "One.\n"),
        ("CLAUDE.md", "Two.\n"),
        ("web/AGENTS.override.md", "Three.\n"),
        ("web/src/a.ts", ""),
    ]);
    let scan = repo.json("scan --client codex");
    let deepest = &scan["directories"][2];
    assert_eq!(deepest["path"], "web/src");
    assert_eq!(
        scan["contexts"][deepest["launch"].as_u64().unwrap() as usize]["files"],
        json!(["AGENTS.md", "web/AGENTS.override.md"])
    );
}

#[test]
fn explain_of_a_file_says_where_it_loads_or_why_not() {
    let repo = repo(&[
        ("CLAUDE.md", "Hello.\n"),
        ("AGENTS.md", "Hidden.\n"),
        ("web/CLAUDE.md", "Web.\n"),
        ("web/src/a.ts", ""),
        (".claude/rules/ts.md", &rule("\"*.ts\"", "Typed.")),
        (".claude/rules/py.md", &rule("\"*.py\"", "Typed.")),
        ("web/.claude/skills/ship/SKILL.md", SKILL),
        (".claude/skills/flat.md", SKILL),
    ]);
    for (file, answer) in [
        ("CLAUDE.md", "at launch in every directory"),
        ("AGENTS.md", "never loads: hidden by CLAUDE.md"),
        ("web/CLAUDE.md", "web and below"),
        (".claude/rules/ts.md", "matches `*.ts` in 1 directory: web/src"),
        (".claude/rules/py.md", "never loads: no file"),
        ("web/.claude/skills/ship/SKILL.md", "listed on reading a file in web"),
        (".claude/skills/flat.md", "never loads: the client looks only at"),
    ] {
        repo.run(&format!("explain {file}")).exits(0).says(answer);
    }
    assert!(repo.json("explain web/src/a.ts")["file"].is_null());
}

#[test]
fn a_file_that_loads_through_links_is_not_called_hidden() {
    let repo = repo(&[
        ("docs/guide.md", "Hello.\n"),
        ("AGENTS.md", "-> docs/guide.md"),
        ("CLAUDE.md", "-> AGENTS.md"),
    ]);
    assert_eq!(repo.json("explain")["not_loaded"], json!([]));
}

#[test]
fn scan_says_what_git_ignores() {
    let repo = repo(&[
        (".gitignore", "made-*\n"),
        (".claude/rules/made-1.md", "A.\n"),
        (".claude/rules/made-2.md", "B.\n"),
    ]);
    repo.run("scan").says("2 instruction files that git ignores").says("--personal");
}

#[test]
fn a_credential_that_an_entry_cuts_through_stays_masked() {
    let body = format!("{} {}{}\n", "a".repeat(75), "ghp_", "k3Jd8Qw1ZxP0aLm7Vb2Nc5Rt9Ys4He6Uf1Gi");
    let shown = repo(&[(".claude/commands/ship.md", &body)]).run("explain --text").says("- ship: aaa");
    assert!(!shown.stdout.contains("k3Jd8"), "{}", shown.stdout);
}
