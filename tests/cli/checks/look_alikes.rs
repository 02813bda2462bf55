//! Text that nearly works, and faults that only look like ones.

use crate::common::*;

const RULE: &str = ".claude/rules/r.md";

#[test]
fn what_is_nearly_an_import_gets_the_spelling_that_works() {
    let with =
        |text| [("CLAUDE.md", text), ("docs/style.md", "Short.\n"), ("docs/Team Notes/a.md", "One.\n")];
    for (text, spelling) in [
        ("@docs/Team Notes/a.md", "@docs/Team\\ Notes/a.md"),
        ("@docs\\style.md", "@docs/style.md"),
        ("@\"docs/Team Notes/a.md\"", "@docs/Team\\ Notes/a.md"),
        ("@include: docs/style.md", "@docs/style.md"),
        ("＠docs/style.md", "@docs/style.md"),
        ("@ docs/style.md", "@docs/style.md"),
        ("規約は @docs/style.mdを参照。", "@docs/style.md"),
        ("规范：@docs/style.md", "@docs/style.md"),
        ("@include \"docs/style.md\"", "@docs/style.md"),
    ] {
        let finding = finds(&with(text), &["warning broken-import CLAUDE.md:1"]);
        assert!(finding["help"].as_str().unwrap().contains(spelling), "{finding}");
    }
    finds(&with("Sass has @import rules. Write `@import docs/style.md`, or mail me@docs/style.md."), &[]);
    finds(&with("The guide is @ docs/style.md"), &[]);
}

#[test]
fn a_wrong_import_of_a_file_that_loads_anyway_is_a_warning() {
    finds(
        &[(RULE, "Short.\n"), (".claude/CLAUDE.md", "@.claude/rules/r.md\n")],
        &["warning broken-import .claude/CLAUDE.md:1"],
    );
    finds(
        &[("a.ts", ""), (RULE, &rule("a.ts", "Short.")), (".claude/CLAUDE.md", "@.claude/rules/r.md\n")],
        &["error broken-import .claude/CLAUDE.md:1"],
    );
}

#[test]
fn a_link_or_an_import_that_leaves_the_repository_is_a_loss() {
    let (team, lost) =
        (("docs/team.md", "Never push to main.\n"), ["warning lost-instructions docs/team.md:1"]);
    regresses(
        &[team, ("CLAUDE.md", "-> docs/team.md")],
        &[("CLAUDE.md", GONE), ("CLAUDE.md", "-> ../team.md")],
        &lost,
    );
    regresses(
        &[team, (RULE, "-> ../../docs/team.md")],
        &[(RULE, GONE), (RULE, "-> /srv/team.md"), ("docs", GONE)],
        &lost,
    );
    regresses(&[team, ("CLAUDE.md", "@docs/team.md\n")], &[("CLAUDE.md", "@../docs/team.md\n")], &lost);
}

#[test]
fn a_file_that_a_link_now_loads_is_not_lost() {
    let (own, both) = (filler("a", 60), format!("Keep it small.\n\n{}", filler("a", 60)));
    regresses(
        &[("CLAUDE.md", &own), ("AGENTS.md", "Keep it small.\n")],
        &[("AGENTS.md", &both), ("CLAUDE.md", GONE), ("CLAUDE.md", "-> AGENTS.md")],
        &[],
    );
}

#[test]
fn a_rule_that_only_looks_scoped_is_a_warning() {
    for line in [
        "paths: \"**/*\"",
        "paths: [\"*\"]",
        "paths: [\"**/*\", \"*.ts\"]",
        "paths: /*",
        "paths: []",
        "alwaysApply: false",
    ] {
        finds(
            &[(RULE, &format!("---\n{line}\n---\nBody.\n")), ("a.ts", "")],
            &["warning unscoped-rule .claude/rules/r.md:2"],
        );
    }
    finds(&[(RULE, "---\npaths: [\"*\", \"!*.md\"]\n---\nBody.\n"), ("a.ts", "")], &[]);
}

#[test]
fn frontmatter_that_is_shown_as_an_example_is_left_alone() {
    for text in [
        "1. Start so:\n   ```md\n   ---\n   paths: src/*.ts\n   ---\n   ```\n",
        "Start so:\n\n    ---\n    paths: src/*.ts\n    ---\n",
        "<!--\n---\npaths: src/*.ts\n---\n-->\nBody.\n",
        "<pre>\n---\npaths: src/*.ts\n---\n</pre>\n",
        "# Rules\n\nStart so:\n\n---\npaths: src/*.ts\n---\n",
    ] {
        finds(&[(RULE, text), ("src/a.ts", "")], &[]);
    }
}

#[test]
fn fix_mends_a_pattern_together_with_its_negation() {
    let repo = repo(&[
        (RULE, &rule("[./src/*.ts, \"!./src/*.test.ts\"]", "Body.")),
        ("src/a.ts", ""),
        ("src/a.test.ts", ""),
    ]);
    repo.run("fix");
    assert_eq!(repo.read(RULE), rule("[/src/*.ts, \"!/src/*.test.ts\"]", "Body."));
}

#[test]
fn fix_writes_nothing_that_the_hook_would_reject() {
    let files = [
        ("ctxgate.toml", "[budget]\nlaunch = 100\n"),
        ("CLAUDE.md", &filler("a", 150)),
        ("AGENTS.md", &filler("i", 50)),
    ];
    let repo = repo(&[&files[..], &[(RULE, "---\nglobs: \"*.md\"\n---\nBody.\n")]].concat());
    repo.run("fix --bridge-agents").says("it would bring a new error").says("Repaired 1 finding");
    repo.stage().run("check --staged").exits(0);
}

#[test]
fn the_advice_for_a_relative_exclude_ends_the_finding() {
    let settings = |pattern: &str| format!(r#"{{"claudeMdExcludes": ["{pattern}"]}}"#);
    let with = |settings| {
        [
            ("ctxgate.toml", "name = \"shop\"\n"),
            ("CLAUDE.md", "A.\n"),
            ("ui/CLAUDE.md", "B.\n"),
            ("ui/.claude/settings.json", settings),
        ]
    };
    let (wrong, right) = (settings("../CLAUDE.md"), settings("**/shop/CLAUDE.md"));
    let finding = finds(&with(&wrong), &["error dead-exclude ui/.claude/settings.json:1"]);
    assert!(text(&finding["help"]).starts_with("write `**/shop/CLAUDE.md`"), "{finding}");
    finds(&with(&right), &[]);
}

#[test]
fn commands_that_work_are_not_stale() {
    let scripts = ("package.json", r#"{"scripts": {"build": "x"}}"#);
    for (command, manifest) in [
        ("make lint", ("Makefile", "all:\n\ttrue\n.DEFAULT:\n\ttrue\n")),
        ("make lint", ("Makefile", "lint \\\r\n  format:\r\n\ttrue\r\n")),
        ("make lint", ("Makefile", "types lint&:\n\ttrue\n")),
        ("make --directory sub", ("Makefile", "all:\n")),
        ("make --file=ci.mk lint", ("Makefile", "all:\n")),
        ("just lint", ("justfile", "lint \\\n  level=\"1\":\n  true\n")),
        ("npm run env", scripts),
        ("npm run --loglevel error build", scripts),
    ] {
        finds(&[("CLAUDE.md", &format!("Run `{command}` first.\n")), manifest], &[]);
    }
}

#[test]
fn what_nobody_would_act_on_is_a_note_or_silent() {
    finds(
        &[(RULE, &rule("[\"*.ts\", \"*.tsx\"]", "Body.")), ("a.ts", "")],
        &["note dead-glob .claude/rules/r.md:2"],
    );
    let (agents, root) = ("Run the whole suite first.\n", ("CLAUDE.md", "Details are in AGENTS.md.\n"));
    finds(&[root, ("AGENTS.md", agents)], &["note shadowed-agents AGENTS.md:1"]);
    finds(&[root, ("skills/x/SKILL.md", "Ships.\n"), ("skills/x/AGENTS.md", agents)], &[]);
    regresses(&[("a.ts", "")], &[("CLAUDE.md", &filler("a", 2000))], &[]);
    let small = [("ctxgate.toml", "[budget]\nlaunch = 1500\n"), ("CLAUDE.md", "Hello.\n")];
    regresses(&small, &[("CLAUDE.md", &filler("a", 2000))], &["error budget CLAUDE.md:1"]);
}

#[test]
fn fix_moves_frontmatter_past_a_title_but_not_past_prose() {
    let fixed = |above: &str, expected| {
        let text = format!("{above}\n\n{}", rule("a.ts", "Body."));
        let repo = repo(&[(RULE, &text), ("a.ts", "")]);
        assert_eq!(repo.findings("check"), [format!("{expected} unscoped-rule {RULE}:3")]);
        repo.run("fix");
        repo.read(RULE) != text
    };
    assert!(fixed("# Title", "error"));
    assert!(!fixed("Rules look like this.", "warning"));
}

#[test]
fn fix_neither_widens_a_rule_nor_switches_it_off() {
    for (text, why) in [
        ("---\npaths:\n  - ./src/*.ts\n  - !./src/b.ts\n---\nBody.\n", None),
        ("---\nglobs: \"lib/*.ts\"\n---\nBody.\n", Some("would never load")),
    ] {
        let repo = repo(&[(RULE, text), ("src/a.ts", ""), ("src/b.ts", "")]);
        repo.run("fix").says(why.unwrap_or_default());
        assert_eq!(repo.read(RULE), text);
    }
    let repo = repo(&[(RULE, "---\nglobs: ./src/*.ts\n---\nBody.\n"), ("src/a.ts", "")]);
    repo.run("fix").exits(0);
    assert_eq!(repo.read(RULE), rule("/src/*.ts", "Body."));
}

#[test]
fn a_rule_with_only_negations_is_dead() {
    finds(
        &[("a.ts", ""), (RULE, &rule("\"!src/**\"", "Body."))],
        &["warning dead-glob .claude/rules/r.md:2"],
    );
}

#[test]
fn an_import_of_an_ignored_rule_is_a_warning_unless_it_is_personal() {
    let ignore = [(".gitignore", ".claude/\n")];
    regresses(&ignore, &[("CLAUDE.md", "@.claude/rules/a.md\n")], &["warning broken-import CLAUDE.md:1"]);
    regresses(&ignore, &[("CLAUDE.md", "@.claude/rules/a.local.md\n")], &[]);
}

#[test]
fn a_skill_whose_link_leaves_the_repository_is_a_loss() {
    let link = ".claude/skills/x";
    let files = [("kit/x/SKILL.md", "---\ndescription: Does x.\n---\n"), (link, "-> ../../kit/x")];
    let change = [(link, GONE), (link, "-> ../../../kit/x")];
    regresses(&files, &change, &["warning lost-instructions .claude/skills/x:1"]);
}

#[test]
fn a_copy_with_other_line_ends_is_not_hidden() {
    finds(&[("CLAUDE.md", "One rule.\n\nAnother.\n"), ("AGENTS.md", "One rule.\r\n\r\nAnother.\r\n")], &[]);
}
