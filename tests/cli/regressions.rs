//! What counts as worse, and what does not.

use serde_json::json;

use crate::common::*;

pub const POLICY: (&str, &str) = ("ctxgate.toml", "[budget]\nlaunch = 100\nread = 200\ngrowth = 1000\n");

#[test]
fn one_cause_is_one_finding_with_its_way_in() {
    let files = [
        POLICY,
        ("CLAUDE.md", "Hello.\n@docs/a.md\n"),
        ("docs/a.md", "## Small\n\nHi.\n"),
        ("web/x/y.ts", ""),
        ("api/y.ts", ""),
    ];
    let grown = format!("## Small\n\nHi.\n\n## Matrix\n\n{}", filler("a", 120));
    let report = regresses(&files, &[("docs/a.md", &grown)], &["error budget docs/a.md:5"]);
    let finding = &report["findings"][0];
    assert_eq!(finding["directories"], 5);
    assert_eq!(finding["related"], json!([{ "path": "CLAUDE.md", "line": 2, "label": "imported here" }]));
    assert!(text(&finding["help"]).contains("\"## Matrix\""), "{finding}");
}

#[test]
fn the_budget_itself_passes_and_one_more_token_fails() {
    regresses(&[POLICY], &[("CLAUDE.md", &filler("a", 100))], &["warning budget CLAUDE.md:1"]);
    regresses(&[POLICY], &[("CLAUDE.md", &filler("a", 101))], &["error budget CLAUDE.md:1"]);
}

#[test]
fn where_a_context_is_already_over_only_growth_counts() {
    let files = [POLICY, ("CLAUDE.md", &filler("a", 150))];
    regresses(&files, &[("CLAUDE.md", &filler("a", 140))], &[]);
    regresses(&files, &[("CLAUDE.md", &filler("a", 175))], &["note budget CLAUDE.md:1"]);
    regresses(&files, &[("CLAUDE.md", &filler("a", 176))], &["error budget CLAUDE.md:1"]);
    assert_eq!(
        brief(&regresses(&files, &[("CLAUDE.md", &filler("a", 90))], &[])["fixed"]),
        ["error budget CLAUDE.md:1"]
    );
}

#[test]
fn adding_code_never_passes_a_budget() {
    let heavy = rule("\"*.py\"", &filler("a", 300));
    let files = [POLICY, ("CLAUDE.md", &filler("i", 150)), (".claude/rules/py.md", &heavy), ("old/x.py", "")];
    regresses(&files, &[("new/deep/x.py", ""), ("y.py", "")], &[]);
    regresses(
        &files,
        &[("new/x.py", ""), (".claude/rules/tiny.md", &rule("old/*.py", "Hi."))],
        &["note budget .claude/rules/tiny.md:1"],
    );
}

#[test]
fn new_code_does_not_break_an_import_that_never_worked() {
    regresses(
        &[("p/CLAUDE.md", "Built with @vite.config.ts\n")],
        &[("vite.config.ts", "")],
        &["warning broken-import p/CLAUDE.md:1"],
    );
}

#[test]
fn the_read_budget_takes_the_costliest_file() {
    let files = [
        POLICY,
        ("src/a.ts", ""),
        ("src/a.py", ""),
        (".claude/rules/ts.md", &rule("\"*.ts\"", &filler("a", 150))),
    ];
    regresses(&files, &[(".claude/rules/py.md", &rule("\"*.py\"", &filler("i", 150)))], &[]);
    regresses(
        &files,
        &[(".claude/rules/src.md", &rule("src/**", &filler("i", 150)))],
        &["error budget .claude/rules/src.md:1"],
    );
}

#[test]
fn growth_warns_within_the_budget() {
    regresses(&[("CLAUDE.md", "a\n")], &[("CLAUDE.md", &filler("a", 1001))], &[]);
    regresses(&[("CLAUDE.md", "a\n")], &[("CLAUDE.md", &filler("a", 1002))], &["warning growth CLAUDE.md:1"]);
}

#[test]
fn only_what_is_staged_is_judged() {
    let repo = repo(&[("CLAUDE.md", "Fine.\n")]);
    repo.write("CLAUDE.md", "@gone.md\n").run("check --staged").exits(0);
    repo.stage().write("CLAUDE.md", "Fine.\n").run("check --staged").exits(1);
}

#[test]
fn a_first_commit_is_compared_with_nothing() {
    assert_eq!(
        Repo::new().write("CLAUDE.md", "@gone.md\n").stage().findings("check --staged"),
        ["error broken-import CLAUDE.md:1"]
    );
}

#[test]
fn a_merge_regresses_only_by_what_no_parent_had() {
    let repo = repo(&[POLICY, ("x.ts", "")]);
    repo.git(&["checkout", "-qb", "side"]);
    repo.write("a/CLAUDE.md", "@gone.md\n").write(".claude/rules/a.md", filler("a", 60)).commit("Side");
    repo.git(&["checkout", "-q", "main"]);
    repo.write(".claude/rules/b.md", filler("i", 70)).commit("Main");
    repo.git(&["merge", "--no-commit", "side"]);
    assert_eq!(repo.findings("check --staged"), ["error budget .claude/rules/a.md:1"]);
}

#[test]
fn log_follows_first_parents_under_each_commits_policy() {
    let repo = repo(&[("CLAUDE.md", &filler("a", 50))]);
    repo.write_all(&[POLICY, ("CLAUDE.md", &filler("a", 150))]).commit("Grow");
    repo.write("x.ts", "").commit("Code");
    repo.write("CLAUDE.md", filler("a", 80)).commit("Shrink");
    repo.write("ctxgate.toml", "nonsense").write("CLAUDE.md", filler("a", 500)).commit("Break the policy");
    let log = repo.run("log --format json").exits(0).json();
    let summary = |commit: &serde_json::Value| {
        (
            commit["max_launch_tokens"].as_u64().unwrap(),
            list(&commit["findings"]).len(),
            list(&commit["fixed"]).len(),
        )
    };
    assert_eq!(
        list(&log["commits"]).iter().map(summary).collect::<Vec<_>>(),
        [(500, 0, 0), (80, 0, 1), (150, 0, 0), (150, 1, 0), (50, 0, 0)]
    );
    assert_eq!(each(&repo.json("log HEAD~2..HEAD")["commits"], "subject"), ["Break the policy", "Shrink"]);
    repo.run("log").says("its own is invalid");
}

#[test]
fn a_conflict_is_due_to_code_only_if_no_instruction_brings_it_about() {
    let (pnpm, yarn) = (rule("a/**", "Always use pnpm."), rule("\"*.ts\"", "Always use yarn.\n\nBe nise."));
    let files =
        [(".claude/rules/a.md", &*pnpm), (".claude/rules/b.md", &yarn), ("a/x.js", ""), ("b/y.ts", "")];
    let mended = yarn.replace("nise", "nice");
    regresses(
        &files,
        &[("a/z.ts", ""), (".claude/rules/b.md", &mended)],
        &["warning conflict .claude/rules/b.md:4"],
    );
    let packages = [("a/CLAUDE.md", "Always use pnpm.\n"), ("b/CLAUDE.md", "Always use yarn.\n")];
    regresses(
        &packages,
        &[("b", GONE), ("a/b/CLAUDE.md", "Always use yarn.\n")],
        &["error conflict a/b/CLAUDE.md:1"],
    );
}

#[test]
fn saying_it_again_is_the_same_conflict() {
    let files = [("CLAUDE.md", "Always use pnpm.\n"), ("old/CLAUDE.md", "Always use yarn.\n")];
    regresses(&files, &[("CLAUDE.md", "Always use pnpm.\n\nNever use yarn.\n")], &[]);
    let twice = ("old/CLAUDE.md", "Always use yarn.\n\nYou must use yarn.\n");
    let finding = finds(&[files[0], twice], &["error conflict old/CLAUDE.md:1"]);
    assert_eq!(
        finding["related"][1],
        json!({ "path": "old/CLAUDE.md", "line": 3, "label": "the same again" })
    );
    let excused = format!("<!-- ctxgate: allow conflict: for now -->\n{}", twice.1);
    finds(&[files[0], (twice.0, &excused)], &["error conflict old/CLAUDE.md:4"]);
}

#[test]
fn a_wrapped_statement_drifts_though_all_its_lines_stay() {
    let homes = |a: &str, b: &str| {
        format!(
            "Generated API clients live in\n`gen/{a}`.\n\nGenerated database models live in\n`gen/{b}`.\n"
        )
    };
    let caching = |word: &str| format!("The gateway does\n{word}cache signed responses between deploys.\n");
    for (before, after, drifts) in
        [(homes("api", "db"), homes("db", "api"), 2), (caching(""), caching("not\n"), 1)]
    {
        let repo = repo(&[("CLAUDE.md", &before), ("sub/CLAUDE.md", &before)]);
        let findings = repo.write("CLAUDE.md", &after).stage().findings("check --staged");
        assert_eq!(findings.iter().filter(|it| it.contains("conflict")).count(), drifts, "{after}");
    }
}
