use crate::common::*;

const RULE: &str = ".claude/rules/r.md";
const CODE: (&str, &str) = ("src/x.ts", "");

#[test]
fn a_rule_that_is_meant_to_be_scoped_but_is_not_is_an_error() {
    let texts = [
        ("---\nglobs: src/**\n---\nBody.\n", 2),
        ("---\ndescription: x\napplyTo: \"**/*.ts\"\n---\nBody.\n", 3),
        ("---\nPaths:\n  - src/**\n---\nBody.\n", 2),
        ("---\npaths:\n  - **/*.ts\n---\nBody.\n", 2),
        ("---\npaths:src/**\n---\nBody.\n", 2),
        ("# Title\n\n---\npaths: src/**\n---\nBody.\n", 3),
        ("\n---\r\npaths: src/**\r\n---\r\nBody.\r\n", 2),
        ("---\npaths: src/**\nBody.\n", 2),
        ("paths: src/**\n---\nBody.\n", 1),
        ("---\ndescription: a --- b\npaths: src/**\n---\nBody.\n", 3),
        ("---\npaths: []\nglobs: src/**\n---\nBody.\n", 3),
        ("---\nmetadata:\n  paths: src/**\n---\nBody.\n", 3),
        ("---\rpaths: src/**\r---\rBody.\r", 1),
    ];
    for (text, line) in texts {
        finds(&[(RULE, text), CODE], &[&format!("error unscoped-rule {RULE}:{line}")]);
    }
}

#[test]
fn a_rule_that_is_meant_to_load_always_is_fine() {
    let texts = [
        "Body.\n",
        "---\ndescription: Style\n---\nBody.\n",
        "---\nglobs: src/**\nalwaysApply: true\n---\nBody.\n",
        "---\nglobs: \"**/*\"\n---\nBody.\n",
        "---\nglobs:\n---\nBody.\n",
        "---\npaths: \"**\"\n---\nBody.\n",
        "Scope a rule like this:\n\n```\n---\npaths: src/**\n---\n```\n",
        "One.\n\n---\n\nPaths: keep them relative, always.\n\n---\n",
    ];
    for text in texts {
        finds(&[(RULE, text), CODE], &[]);
    }
}

#[test]
fn a_rule_is_read_alike_however_it_is_saved() {
    for text in [
        "\u{feff}---\npaths: café/**\n---\nBody.\n",
        "--- \r\npaths:  café/**  \r\n---\r\nBody.\r\n",
        "---\npaths:\n\t- 'CAFÉ/**'\n---\nBody.",
    ] {
        let repo = repo(&[(RULE, text), ("café/x.ts", "")]);
        assert_eq!(repo.findings("check"), [""; 0]);
        assert_eq!(each(&repo.json("explain café/x.ts")["on_read"][0]["loads"], "path"), [RULE]);
    }
}

#[test]
fn a_pattern_without_files_warns_and_an_impossible_one_fails() {
    finds(
        &[(RULE, &rule("\n  - src/**\n  - lib/**", "Body.")), CODE],
        &[&format!("note dead-glob {RULE}:4")],
    );
    finds(&[(RULE, &rule("lib/**", "Body.")), CODE], &[&format!("warning dead-glob {RULE}:2")]);
    for pattern in ["./src/**", "../src/**", "[**/*.ts, **/*.tsx]", "\"src/[a\""] {
        finds(&[(RULE, &rule(pattern, "Body.")), CODE], &[&format!("error dead-glob {RULE}:2")]);
    }
    let nested = finds(
        &[("pkg/.claude/rules/r.md", &rule("pkg/src/*.ts", "Body.")), ("pkg/src/x.ts", "")],
        &["warning dead-glob pkg/.claude/rules/r.md:2"],
    );
    assert!(text(&nested["help"]).contains("`src/*.ts`"), "{nested}");
}

#[test]
fn negations_braces_and_ignored_files_are_not_dead() {
    for pattern in ["[\"src/**\", \"!src/gen/**\"]", "\"src/*.{ts,tsx}\"", "dist/**", "SRC/*.TS"] {
        finds(&[(RULE, &rule(pattern, "Body.")), CODE, (".gitignore", "dist/\n")], &[]);
    }
}

#[test]
fn deleting_the_last_match_kills_a_pattern_and_adding_one_mends_it() {
    let scoped = rule("src/*.ts", "Body.");
    regresses(&[(RULE, &scoped), CODE], &[("src/x.ts", GONE)], &[&format!("warning dead-glob {RULE}:2")]);
    regresses(&[(RULE, &scoped), CODE, ("src/y.ts", "")], &[("src/x.ts", GONE)], &[]);
    assert_eq!(
        brief(&regresses(&[(RULE, &scoped)], &[CODE], &[])["fixed"]),
        [format!("warning dead-glob {RULE}:2")]
    );
}

#[test]
fn a_scoped_rules_import_loads_at_once() {
    let scoped = rule("src/**", "@../../guide.md");
    let note = format!("note launch-dependent {RULE}:4");
    finds(
        &[(RULE, &scoped), ("guide.md", "Guide.\n"), CODE],
        &[&format!("warning eager-import {RULE}:4"), &note],
    );
    finds(&[(RULE, &scoped), ("guide.md", &rule("src/**", "Guide.")), CODE], &[&note]);
    finds(
        &[(RULE, &scoped), ("guide.md", "Guide.\n"), ("CLAUDE.md", "@guide.md\n"), CODE],
        &[&note, "note launch-dependent CLAUDE.md:1"],
    );
}

#[test]
fn requirements_hold_for_every_real_file() {
    let policy = "[[require]]\npaths = [\"/pay\"]\nfile = \".claude/rules/r.md\"\n\n[[forbid]]\npaths = [\"/web\"]\nfile = \".claude/rules/r.md\"\n";
    let scoped = rule("\"*.go\"", "Body.");
    let files = [
        ("ctxgate.toml", policy),
        (RULE, &*scoped),
        ("pay/a.go", ""),
        ("pay/logo.ico", ""),
        ("web/a.ts", ""),
    ];
    finds(&files, &[]);
    let report = regresses(&files, &[("pay/deep/b.py", "")], &["error required ctxgate.toml:3"]);
    assert_eq!(report["findings"][0]["related"][0]["path"], "pay/deep/b.py");
    regresses(&files, &[("web/tool.go", "")], &["error forbidden ctxgate.toml:7"]);
    regresses(
        &files,
        &[(RULE, GONE)],
        &["error required ctxgate.toml:3", "warning idle-policy ctxgate.toml:7"],
    );
    regresses(&files, &[("other/b.py", "")], &[]);
}

#[test]
fn a_key_that_only_describes_a_rule_does_not_scope_it() {
    for keys in ["applies_to: everyone", "path: .claude/rules/a.md", "trigger: always_on\nglobs: src/**"] {
        finds(&[(".claude/rules/a.md", &format!("---\n{keys}\n---\nBe brief.\n"))], &[]);
    }
}

#[test]
fn a_pattern_for_what_gitignore_names_is_not_dead() {
    let text = rule("[\".env.*\", \"**/dist/**\"]", "Take care.");
    finds(&[(".gitignore", ".env.local\n/web/dist\n"), (".claude/rules/a.md", &text)], &[]);
}

#[test]
fn rules_with_the_same_ends_each_take_their_own_files() {
    let repo = Repo::new();
    for number in 0..100 {
        repo.write(
            &format!(".claude/rules/r{number}.md"),
            rule(&format!("\"**/*Feature{number}x*.java\""), "Body."),
        );
    }
    for name in ["MyFEATURE42XTest.java", "Éfeature7x.java", "Feature42.java"] {
        repo.write(&format!("src/{name}/{name}"), "").write(&format!("lib/{name}"), "");
    }
    let scan = repo.json("scan");
    let files = list(&scan["contexts"]).iter().flat_map(|context| list(&context["files"])).map(text);
    let files = std::collections::BTreeSet::from_iter(files);
    assert_eq!(Vec::from_iter(files), [".claude/rules/r42.md", ".claude/rules/r7.md"]);
}
