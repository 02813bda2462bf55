use crate::common::*;

#[test]
fn broken_import_names_the_likely_target() {
    let finding = finds(
        &[("pkg/CLAUDE.md", "Hello.\nSee @docs/style.md\n"), ("docs/style.md", "Style.\n")],
        &["error broken-import pkg/CLAUDE.md:2"],
    );
    assert!(text(&finding["help"]).contains("`@../docs/style.md`"), "{finding}");
    let finding = finds(
        &[("CLAUDE.md", "@Style.md\n"), ("style.md", "Style.\n")],
        &["error broken-import CLAUDE.md:1"],
    );
    assert!(text(&finding["help"]).contains("another case"), "{finding}");
}

#[test]
fn broken_import_knows_each_way_to_fail() {
    let broken = ["error broken-import CLAUDE.md:1"];
    finds(&[("CLAUDE.md", "@./gone.json\n")], &broken);
    finds(&[("CLAUDE.md", "@./docs\n"), ("docs/a.md", "A\n")], &broken);
    finds(&[("CLAUDE.md", "@docs/\n"), ("docs/a.md", "A\n")], &broken);
    finds(&[("CLAUDE.md", "@schema.prisma\n"), ("schema.prisma", "model A {}\n")], &broken);
    finds(&[("CLAUDE.md", "@big.txt\n"), ("big.txt", &"x".repeat(5 << 20))], &broken);
    finds(
        &[("CLAUDE.md", "Scripts are in @package.json.\n"), ("package.json", "{}\n")],
        &["warning broken-import CLAUDE.md:1"],
    );
    let chain = [
        ("CLAUDE.md", "@1.md"),
        ("1.md", "@2.md"),
        ("2.md", "@3.md"),
        ("3.md", "@4.md"),
        ("4.md", "@5.md"),
        ("5.md", "Deep."),
    ];
    finds(&chain, &["error broken-import 4.md:1"]);
}

#[test]
fn an_at_sign_in_prose_is_no_import() {
    let prose = "Use @acme/ui and @types/node. Ask @maintainer, write a@b.md, document @param.\n\n\
        `@gone.md`\n\n```\n@gone.md\n```\n\n- run `cat @./gone.md now`\n\n<!-- @gone.md -->\n\n@~/mine.md @../outside.md @/etc/x.md @local.md\n";
    finds(&[("CLAUDE.md", prose), (".gitignore", "local.md\n")], &[]);
    finds(&[("CLAUDE.md", "@app.py\n"), ("app.py", "@app.route\ndef f(): pass # see @./x.md\n")], &[]);
}

#[test]
fn deleting_an_imported_file_breaks_its_import() {
    let files = [("CLAUDE.md", "@config.json\n"), ("config.json", "{}\n")];
    regresses(&files, &[("config.json", GONE)], &["error broken-import CLAUDE.md:1"]);
    regresses(&files, &[("config.json", GONE), ("CLAUDE.md", "Nothing.\n")], &[]);
}

#[cfg(unix)]
#[test]
fn broken_links_are_found_and_sound_ones_are_not() {
    finds(&[("CLAUDE.md", "-> AGENTS.md")], &["error broken-link CLAUDE.md:1"]);
    finds(
        &[(".claude/rules/a.md", "-> b.md"), (".claude/rules/b.md", "-> a.md")],
        &["error broken-link .claude/rules/a.md:1", "error broken-link .claude/rules/b.md:1"],
    );
    finds(&[("CLAUDE.md", "-> AGENTS.md"), ("AGENTS.md", "Hello.\n")], &[]);
    finds(&[("CLAUDE.md", "-> ../elsewhere.md")], &[]);
    finds(&[("CLAUDE.md", "-> generated/CLAUDE.md"), (".gitignore", "generated/\n")], &[]);
}

#[test]
fn a_link_saved_as_text_is_broken() {
    finds(
        &[("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "Hello.\n")],
        &["error broken-link CLAUDE.md:1", "note shadowed-agents AGENTS.md:1"],
    );
    finds(&[(".claude/rules", "../.agents/rules")], &["error broken-link .claude/rules:1"]);
    finds(&[("CLAUDE.md", "@AGENTS.md"), ("AGENTS.md", "Hello.\n")], &[]);
}

#[test]
fn one_claude_file_hides_every_agents_file() {
    finds(
        &[("CLAUDE.md", "Root.\n"), ("a/AGENTS.md", "A.\n"), ("b/AGENTS.md", "B.\n")],
        &["warning shadowed-agents a/AGENTS.md:1", "warning shadowed-agents b/AGENTS.md:1"],
    );
    finds(&[("AGENTS.md", "Root.\n"), ("a/AGENTS.md", "A.\n")], &[]);
    finds(&[("CLAUDE.md", "Root.\n"), ("a/AGENTS.md", "A.\n"), ("a/CLAUDE.md", "@AGENTS.md\n")], &[]);
    finds(&[("CLAUDE.md", "The same.\n"), ("AGENTS.md", "The same.\n")], &[]);
    finds(
        &[
            ("CLAUDE.md", "Root.\n"),
            ("a/AGENTS.md", "A.\n"),
            ("ctxgate.toml", "agents-md = \"claude-md-and-agents-md\"\n"),
        ],
        &[],
    );
}

#[test]
fn misnamed_files_are_told_from_documentation() {
    for path in [
        "claude.md",
        "pkg/Claude.md",
        ".claude/rules/style.mdc",
        ".claude/CLAUDE.local.md",
        ".claude/rule/style.md",
    ] {
        let repo = repo(&[(path, "Hello.\n")]);
        assert!(repo.findings("check").contains(&format!("warning misnamed-file {path}:1")), "{path}");
    }
    finds(
        &[
            ("docs/agents.md", "On agents.\n"),
            ("notes/claude.md", "On Claude.\n"),
            ("notes/gemini.md", "On Gemini.\n"),
        ],
        &[],
    );
    finds(&[("CLAUDE.md", "@agents.md\n"), ("agents.md", "Hello.\n")], &[]);
    finds(&[(".claude/agents/claude.md", "A subagent.\n"), (".claude/rules/diagram.png", "x")], &[]);
}

#[test]
fn other_encodings_are_reported() {
    let repo = Repo::new();
    let utf16: Vec<u8> = "\u{feff}Use tabs.\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    repo.write("CLAUDE.md", utf16)
        .write("a/CLAUDE.md", b"Title\nThe caf\xe9 app.\n")
        .write("b/CLAUDE.md", "\u{feff}The café app.\r\n");
    assert_eq!(
        repo.findings("check"),
        ["warning garbled-file CLAUDE.md:1", "warning garbled-file a/CLAUDE.md:2"]
    );
}

#[test]
fn an_import_needs_approval_only_where_there_is_a_directory_below() {
    let files =
        [("CLAUDE.md", "@docs/style.md\n"), ("docs/style.md", "Style.\n"), ("a/x.ts", ""), ("b/x.ts", "")];
    finds(&files, &["note launch-dependent CLAUDE.md:1"]);
    finds(&files[..2], &[]);
    finds(&[("CLAUDE.md", "@.claude/rules/r.md\n"), (".claude/rules/r.md", "Rule.\n"), files[2]], &[]);
}

#[test]
fn only_a_tracked_local_file_is_committed() {
    finds(
        &[("a/CLAUDE.local.md", "Mine.\n"), (".claude/settings.local.json", "{}")],
        &[
            "warning committed-local .claude/settings.local.json:1",
            "warning committed-local a/CLAUDE.local.md:1",
        ],
    );
    assert_eq!(Repo::new().write("CLAUDE.local.md", "Mine.\n").findings("check"), [""; 0]);
}

#[test]
fn instructions_lost_as_a_side_effect_are_reported() {
    let report = regresses(
        &[("AGENTS.md", "Root.\n"), ("a/x.ts", "")],
        &[("a/CLAUDE.md", "A.\n")],
        &["warning lost-instructions AGENTS.md:1"],
    );
    assert_eq!(report["findings"][0]["related"][0]["path"], "a/CLAUDE.md");
    let imported = [("CLAUDE.md", "Intro.\n\n@style.md\n"), ("style.md", "Style.\n")];
    regresses(
        &imported,
        &[("CLAUDE.md", "```\nIntro.\n\n@style.md\n")],
        &["warning lost-instructions style.md:1"],
    );
    let rule = [(".claude/rules/testing.md", "Test.\n")];
    regresses(
        &rule,
        &[(".claude/settings.json", r#"{"claudeMdExcludes": ["**/*test*"]}"#)],
        &[
            "warning lost-instructions .claude/rules/testing.md:1",
            "note launch-dependent .claude/settings.json:1",
        ],
    );
}

#[test]
fn instructions_dropped_on_purpose_are_not_lost() {
    let imported = [("CLAUDE.md", "Intro.\n\n@style.md\n"), ("style.md", "Style.\n")];
    regresses(&imported, &[("CLAUDE.md", "Intro.\n")], &[]);
    regresses(&imported, &[("CLAUDE.md", "Intro.\n\nSee `@style.md`.\n")], &[]);
    regresses(
        &[(".claude/rules/r.md", "Test.\n"), ("a/x.ts", "")],
        &[(".claude/rules/r.md", &rule("a/**", "Test."))],
        &[],
    );
    let exclude = [(".claude/settings.json", r#"{"claudeMdExcludes": ["**/a/CLAUDE.md"]}"#)];
    regresses(&[("a/CLAUDE.md", "A.\n")], &exclude, &["note launch-dependent .claude/settings.json:1"]);
    regresses(&[("AGENTS.md", "Root.\n")], &[("CLAUDE.md", "@AGENTS.md\n")], &[]);
}

#[test]
fn a_placeholder_or_glob_is_no_import_of_its_directory() {
    for text in
        ["See @docs/<feature>/spec.md first.", "In @docs/*.md and @src/*.md", "Mentions start with @."]
    {
        finds(&[("CLAUDE.md", text), ("docs/a.md", "A.\n")], &[]);
    }
}

#[test]
fn brackets_around_an_import_lose_its_file() {
    let files = [("CLAUDE.md", "Intro, see @a.md\n"), ("a.md", "A.\n")];
    regresses(
        &files,
        &[("CLAUDE.md", "Intro (@a.md)\n")],
        &["warning broken-import CLAUDE.md:1", "warning lost-instructions a.md:1"],
    );
}
