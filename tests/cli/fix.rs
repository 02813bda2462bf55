//! `fix`.

use crate::common::*;

const RULE: &str = ".claude/rules/r.md";

#[track_caller]
fn repairs(path: &str, before: &str, after: &str) {
    let repo = repo(&[
        (path, before),
        ("src/x.ts", ""),
        ("docs/style.md", "Style.\n"),
        ("legacy/CLAUDE.md", "Old.\n"),
    ]);
    repo.run("check").exits(1);
    repo.run("fix --dry-run").exits(0).says(&format!("+++ b/{path}"));
    assert_eq!(repo.read(path), before);
    repo.run("fix").exits(0);
    assert_eq!(repo.read(path), after);
    assert_eq!(repo.git(&["status", "--porcelain"]), format!("M {path}"));
    repo.run("check").exits(0);
    repo.run("fix").says("Nothing to repair");
}

#[test]
fn a_repair_keeps_every_other_byte() {
    repairs(
        RULE,
        "\u{feff}---\r\nz: 1\r\nglobs:   src/**  # why\r\n---\r\nBody.",
        "\u{feff}---\r\nz: 1\r\npaths:   src/**  # why\r\n---\r\nBody.",
    );
    repairs(RULE, "# Title\n---\npaths: src/**\n---\nBody.\n", "---\npaths: src/**\n---\n# Title\nBody.\n");
    repairs(RULE, "\n\n---\npaths: src/**\n---\nBody.\n", "---\npaths: src/**\n---\nBody.\n");
    repairs(RULE, "---\npaths:\n    - **/*.ts\n---\nBody.\n", "---\npaths:\n    - \"**/*.ts\"\n---\nBody.\n");
    repairs(
        RULE,
        "---\npaths: [**/*.ts, src/*.{ts,js}]\n---\nBody.\n",
        "---\npaths: [\"**/*.ts\", \"src/*.{ts,js}\"]\n---\nBody.\n",
    );
    repairs("src/CLAUDE.md", "See @docs/style.md, then go.\n", "See @../docs/style.md, then go.\n");
    repairs(
        ".claude/settings.json",
        "{\n\t\"z\":1, \"claudeMdExcludes\":[ \"legacy/CLAUDE.md\" ]}",
        "{\n\t\"z\":1, \"claudeMdExcludes\":[ \"**/legacy/CLAUDE.md\" ]}",
    );
}

#[test]
fn one_repair_leads_to_the_next() {
    repairs(
        RULE,
        "Title\n\n---\nglobs: ./src/**\n---\nBody.\n",
        "---\npaths: /src/**\n---\nTitle\n\nBody.\n",
    );
}

#[test]
fn what_init_excused_is_still_repaired() {
    let repo = repo(&[(RULE, "---\nglobs: src/**\n---\nBody.\n"), ("src/x.ts", "")]);
    repo.run("init").says("repair 1 finding");
    repo.run("fix").says("Repaired 1 finding");
    assert_eq!(repo.findings("check"), [""; 0]);
    let policy = repo.read("ctxgate.toml");
    assert!(policy.contains("[budget]  # in tokens") && !policy.contains("allow"), "{policy}");
}

#[test]
fn the_change_in_tokens_is_shown() {
    let repo = repo(&[(RULE, &format!("---\nglobs: src/**\n---\n{}", filler("a", 40))), ("src/x.ts", "")]);
    repo.run("fix --dry-run").says("40 →").says("(-40)");
}

#[test]
fn what_has_no_certain_answer_is_left_alone() {
    let fixtures: [Files; 6] = [
        &[("CLAUDE.md", "@docs/api.md\n"), ("vendor/lib/api.md", "Theirs.\n")],
        &[(RULE, "---\npath: src/**\nglobs: lib/**\n---\nBody.\n"), ("src/x.ts", ""), ("lib/x.ts", "")],
        &[("CLAUDE.md", "@style.md\n"), ("a/style.md", "A\n"), ("b/style.md", "B\n")],
        &[
            (".claude/settings.json", r#"{"claudeMdExcludes": ["old/CLAUDE.md"]}"#),
            ("old/CLAUDE.md", "A\n"),
            ("x/old/CLAUDE.md", "B\n"),
        ],
        // Each of these two repairs would bring a new error.
        &[(RULE, "---\nglobs: ../src/**\n---\nBody.\n")],
        &[("a/CLAUDE.md", "Always use pnpm.\n\n@docs/tools.md\n"), ("docs/tools.md", "Always use yarn.\n")],
    ];
    for files in fixtures {
        let repo = repo(files);
        repo.run("fix").exits(0).says("Nothing to repair");
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn agents_files_are_bridged_only_on_request() {
    let repo = repo(&[("CLAUDE.md", "Root."), ("AGENTS.md", "More.\n"), ("a/AGENTS.md", "A.\n")]);
    repo.run("fix").says("--bridge-agents");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.run("fix --bridge-agents").exits(0);
    assert_eq!([repo.read("CLAUDE.md"), repo.read("a/CLAUDE.md")], ["Root.\n\n@AGENTS.md\n", "@AGENTS.md\n"]);
    repo.run("check --strict").exits(0);
}

#[test]
fn line_ends_that_git_converts_are_kept() {
    let repo = repo(&[(RULE, "# Title\n---\npaths: src/**\n---\n"), ("src/x.ts", "")]);
    repo.git(&["config", "core.autocrlf", "true"]);
    repo.write(RULE, "# Title\r\n---\r\npaths: src/**\r\n---\r\n").run("fix").exits(0);
    assert_eq!(repo.read(RULE), "---\r\npaths: src/**\r\n---\r\n# Title\r\n");
}

#[test]
fn bytes_that_are_not_utf8_are_not_rewritten() {
    let (repo, bytes) = (repo(&[("src/x.ts", "")]), b"---\nglobs: src/**\n---\nCaf\xe9.\n");
    repo.write(RULE, bytes).run("fix").exits(0).says("not UTF-8");
    assert_eq!(std::fs::read(repo.root().join(RULE)).unwrap(), bytes);
}

#[cfg(unix)]
#[test]
fn links_stay_links_and_nothing_outside_is_written() {
    use std::os::unix::fs::PermissionsExt;
    let unscoped = "---\nglobs: src/**\n---\nBody.\n";
    let repo = repo(&[
        ("../outside.md", unscoped),
        (".claude/rules/out.md", "-> ../../../outside.md"),
        (RULE, "-> ../../shared.md"),
        ("src/x.ts", ""),
    ]);
    repo.write_executable("shared.md", unscoped).run("fix").exits(0);
    assert_eq!(
        [repo.read("../outside.md"), repo.read("shared.md")],
        [unscoped.into(), unscoped.replace("globs", "paths")]
    );
    assert!(repo.root().join(RULE).is_symlink());
    assert_ne!(repo.root().join("shared.md").metadata().unwrap().permissions().mode() & 0o100, 0);
}

#[test]
fn frontmatter_gets_the_quotes_that_it_needs() {
    for (before, after) in [
        ("globs: **/*.ts # only these", "paths: \"**/*.ts\" # only these"),
        ("globs: \"**/*.ts\", \"*.md\"\nx: \"a\" b", "paths: [\"**/*.ts\", \"*.md\"]\nx: \"\\\"a\\\" b\""),
        ("paths: \"**/*.ts\", \"*.md\"", "paths: [\"**/*.ts\", \"*.md\"]"),
        ("paths: [\n  **/*.ts,\n  src/*\n]", "paths: [\n  \"**/*.ts\",\n  \"src/*\"\n]"),
    ] {
        repairs(RULE, &format!("---\n{before}\n---\nBody.\n"), &format!("---\n{after}\n---\nBody.\n"));
    }
}

#[test]
fn what_may_mean_two_things_is_not_repaired() {
    let excludes = (".claude/settings.json", r#"{"claudeMdExcludes": [".claude/CLAUDE.md"]}"#);
    let cases: [(Files, &str); 3] = [
        (&[(RULE, "---\nglobs: src/** docs/**\n---\nBody.\n")], "put commas between"),
        (&[excludes, (".claude/CLAUDE.md", "Team.\n")], "write `**/repo/.claude/CLAUDE.md`"),
        (
            &[("docs/a.md", "Root.\n"), ("p/docs/b.md", "Own.\n"), ("p/CLAUDE.md", "@docs/a.md\n")],
            "`@docs/a.md`",
        ),
    ];
    for (files, advice) in cases {
        let repo = repo(files);
        repo.run("fix").says("Nothing to repair");
        assert!(!repo.run("check").exits(1).says(advice).stdout.contains("ctxgate fix"));
    }
}
