use crate::common::*;

const PNPM: &str = "Always use pnpm.\n";
const YARN: &str = "Always use yarn.\n";
const PASSAGE: &str = "Each handler checks its input against the schema, opens one transaction, and turns every failure into a typed error for the caller.\n";

#[test]
fn a_long_file_is_reported_only_if_it_grew_by_a_tenth() {
    let lines = |n: usize| (0..n).map(|n| format!("{n}\n")).collect::<String>();
    finds(&[("CLAUDE.md", &lines(201))], &["warning long-file CLAUDE.md:1"]);
    finds(&[("CLAUDE.md", &(lines(200) + "\n<!--\n" + &lines(50) + "-->\n"))], &[]);
    regresses(
        &[("CLAUDE.md", &lines(210))],
        &[("CLAUDE.md", &lines(231))],
        &["warning long-file CLAUDE.md:1"],
    );
    regresses(&[("CLAUDE.md", &lines(210))], &[("CLAUDE.md", &lines(230))], &[]);
    regresses(
        &[("CLAUDE.md", &lines(200))],
        &[("CLAUDE.md", &lines(201))],
        &["warning long-file CLAUDE.md:1"],
    );
}

#[test]
fn statements_conflict_wherever_they_load_together() {
    let finding = finds(
        &[("CLAUDE.md", PNPM), ("a/CLAUDE.md", YARN), ("a/b/x.ts", ""), ("c/x.ts", "")],
        &["error conflict a/CLAUDE.md:1"],
    );
    assert_eq!((&finding["related"][0]["path"], &finding["directories"]), (&"CLAUDE.md".into(), &2.into()));
    finds(
        &[("CLAUDE.md", PNPM), ("a/CLAUDE.md", YARN), ("b/CLAUDE.md", YARN)],
        &["error conflict a/CLAUDE.md:1", "error conflict b/CLAUDE.md:1"],
    );
    finds(
        &[("CLAUDE.md", "Always use pnpm.\n\n@more.md\n"), ("more.md", YARN)],
        &["error conflict more.md:1"],
    );
    finds(&[("CLAUDE.md", "Always use pnpm.\n\nAlways use yarn.\n")], &["error conflict CLAUDE.md:3"]);
    finds(
        &[("CLAUDE.md", PNPM), ("a/CLAUDE.md", "<!-- a note --> Always use yarn.\n")],
        &["error conflict a/CLAUDE.md:1"],
    );
    finds(
        &[("CLAUDE.md", "Use pnpm.\n"), ("a/CLAUDE.md", "Use yarn.\n")],
        &["warning conflict a/CLAUDE.md:1"],
    );
}

#[test]
fn statements_that_never_meet_do_not_conflict() {
    finds(&[("a/CLAUDE.md", PNPM), ("b/CLAUDE.md", YARN)], &[]);
    finds(
        &[
            (".claude/rules/a.md", &rule("\"*.ts\"", PNPM)),
            (".claude/rules/b.md", &rule("\"*.js\"", YARN)),
            ("x.ts", ""),
            ("x.js", ""),
        ],
        &[],
    );
    finds(&[("CLAUDE.md", "Always use pnpm.\n\n<!-- Always use yarn. -->\n")], &[]);
    finds(
        &[("CLAUDE.md", PNPM), ("a/CLAUDE.md", "Unlike the rest of the repo, always use yarn here.\n")],
        &[],
    );
    let exclude = (".claude/settings.json", r#"{"claudeMdExcludes": ["**/a/CLAUDE.md"]}"#);
    finds(
        &[("CLAUDE.md", PNPM), ("a/CLAUDE.md", YARN), exclude],
        &["note launch-dependent .claude/settings.json:1"],
    );
}

#[test]
fn a_conflict_that_only_new_code_brings_about_warns() {
    let (a, b) = (rule("\"*.ts\"", PNPM), rule("web/**", YARN));
    let files = [(".claude/rules/a.md", &*a), (".claude/rules/b.md", &*b), ("x.ts", ""), ("web/x.js", "")];
    regresses(&files, &[("web/y.ts", "")], &["warning conflict .claude/rules/b.md:4"]);
    regresses(
        &files,
        &[(".claude/rules/a.md", &rule("\"*.{ts,js}\"", PNPM))],
        &["error conflict .claude/rules/b.md:4"],
    );
}

#[test]
fn changing_one_of_two_copies_is_drift() {
    let (old, new) = ("Sessions expire after 30 minutes.\n", "Sessions expire after 45 minutes.\n");
    let files = [("CLAUDE.md", &*format!("Root.\n\n{old}")), ("a/CLAUDE.md", old), ("b/CLAUDE.md", "B.\n")];
    regresses(&files, &[("a/CLAUDE.md", new)], &["warning conflict a/CLAUDE.md:1"]);
    regresses(&files, &[("a/CLAUDE.md", new), ("CLAUDE.md", &format!("Root.\n\n{new}"))], &[]);
    regresses(&[("a/CLAUDE.md", old), ("b/CLAUDE.md", old)], &[("a/CLAUDE.md", new)], &[]);
}

#[test]
fn one_edited_sentence_of_a_large_file_is_checked_where_it_stands() {
    let copy = "Sessions expire after 30 minutes.";
    let large = |sentence: &str| {
        let padding = format!("## Padding\n\n{}", filler("word", 1700));
        format!(
            "# A\n\n{padding}\n## Accounts\n\n- Users have a name. {sentence} Each has a role.\n\n## End\n"
        )
    };
    let before = large(copy);
    let files = [("CLAUDE.md", copy), ("a/CLAUDE.md", &before), ("a/b.md", "")];
    for (sentence, expected) in [
        ("Sessions expire after 45 minutes.", &["warning conflict a/CLAUDE.md:9"][..]),
        ("See [this](gone.md).", &["warning stale-path a/CLAUDE.md:9"]),
        ("See @gone.md for more.", &["error broken-import a/CLAUDE.md:9"]),
        ("See [this](b.md).", &[]),
    ] {
        regresses(&files, &[("a/CLAUDE.md", &large(sentence))], expected);
    }
}

#[test]
fn text_that_loads_twice_is_a_duplicate() {
    let rewrapped = format!("# A\n\n- {}", PASSAGE.replace("schema, ", "**schema**,\n  "));
    finds(&[("CLAUDE.md", PASSAGE), ("a/CLAUDE.md", &rewrapped)], &["note duplicate a/CLAUDE.md:3"]);
    let long = format!("{PASSAGE}\n{}", filler("order", 70));
    finds(
        &[("CLAUDE.md", &long), (".claude/rules/r.md", &long)],
        &["warning duplicate .claude/rules/r.md:1"],
    );
    let twice = [("a/AGENTS.md", "Hello.\n"), ("a/.claude/rules/r.md", "@../../AGENTS.md\n")];
    finds(&twice, &["warning duplicate a/AGENTS.md:1"]);
}

#[test]
fn siblings_short_lines_and_links_are_no_duplicates() {
    finds(&[("a/CLAUDE.md", PASSAGE), ("b/CLAUDE.md", PASSAGE)], &[]);
    finds(
        &[
            ("CLAUDE.md", "Root.\n\nRun the tests before you commit.\n"),
            ("a/CLAUDE.md", "A.\n\nRun the tests before you commit.\n"),
        ],
        &[],
    );
    if cfg!(unix) {
        finds(&[("CLAUDE.md", PASSAGE), ("a/CLAUDE.md", "-> ../CLAUDE.md")], &[]);
    }
}

#[test]
fn a_missing_path_is_stale_on_strong_evidence() {
    let stale = ["warning stale-path CLAUDE.md:1"];
    finds(&[("CLAUDE.md", "See [the guide](docs/guide.md#top).\n")], &stale);
    finds(&[("CLAUDE.md", "If in doubt, see `docs/FAQ.md`.\n"), ("docs/faq.md", "")], &stale);
    let finding =
        finds(&[("CLAUDE.md", "Locks are in `src/locking.ts`.\n"), ("src/engine/locking.ts", "")], &stale);
    assert!(text(&finding["help"]).contains("src/engine/locking.ts"), "{finding}");
}

#[test]
fn examples_and_paths_that_exist_somewhere_are_not_stale() {
    let texts = [
        "Locks are in `engine/locking.ts`, and in [this file](src/engine/locking.ts).",
        "Create `src/routes.ts` for it, and import `src/engine/locking.js`.",
        "Name tests like `src/thing.test.ts`.",
        "Handlers are in `src/<name>.ts` or `src/foo.ts`, and builds in `src/out/main.js`.",
        "Send `application/json` to [the API](https://example.com/v1.json), or read `vendor/lib/a.go`.",
    ];
    for text in texts {
        finds(&[("CLAUDE.md", text), ("src/engine/locking.ts", ""), (".gitignore", "out/\n")], &[]);
    }
}

#[test]
fn moving_a_named_path_makes_it_stale() {
    let files = [
        ("CLAUDE.md", "Start from `lib/old/main.rs`, for example.\n"),
        ("lib/old/main.rs", "fn main() {}\n"),
    ];
    let moved = [("lib", GONE), ("app/main.rs", "fn main() {}\n")];
    regresses(&files, &moved, &["warning stale-path CLAUDE.md:1"]);
    regresses(&files, &[moved[0], moved[1], ("CLAUDE.md", "Start from `app/main.rs`.\n")], &[]);
    // New code that makes an old mention look more like a path is not to blame for it.
    regresses(&[("CLAUDE.md", "See `src/gone.ts`.\n")], &[("src/other.ts", "")], &[]);
}

#[test]
fn a_command_is_stale_if_no_manifest_defines_it() {
    let manifests = [
        ("package.json", r#"{"scripts": {"test:unit": "x"}}"#),
        ("Makefile", "build lint: deps\n\tcc\n"),
        ("justfile", "serve port:\n  run\n"),
    ];
    let with = |text| [manifests[0], manifests[1], manifests[2], ("CLAUDE.md", text)];
    for text in [
        "Run `npm run test:units`.",
        "Run `pnpm test:e2e`.",
        "Run `pnpm lint`.",
        "Run `make check`.",
        "Run `just deploy`.",
    ] {
        finds(&with(text), &["warning stale-command CLAUDE.md:1"]);
    }
    finds(
        &with(
            "Run `npm run test:unit`, `pnpm vitest`, `make lint` and `just serve 80`. Then `make sure that it works`.\n",
        ),
        &[],
    );
    finds(&[("CLAUDE.md", "Run `make check`.\n"), ("Makefile", "include rules.mk\n")], &[]);
    finds(&[("CLAUDE.md", "Run `make check`.\n")], &[]);
    finds(
        &[
            ("CLAUDE.md", "Run `make check`.\n"),
            ("Makefile", "-> tools/common.mk"),
            ("tools/common.mk", "check:\n"),
        ],
        &[],
    );
    let (own, other) = (("a/package.json", "{}"), ("docs/package.json", r#"{"scripts": {"site": "x"}}"#));
    finds(&[own, other, ("a/CLAUDE.md", "Run `npm run site`.\n")], &["warning stale-command a/CLAUDE.md:1"]);
    finds(&[own, other, ("a/CLAUDE.md", "Run `npm run site` in `docs/`.\n")], &[]);
    let seed = [("CLAUDE.md", "Run `yarn seed`.\n"), ("package.json", r#"{"scripts": {"seed": "x"}}"#)];
    regresses(&seed, &[("package.json", "{}")], &["warning stale-command CLAUDE.md:1"]);
    regresses(
        &with("```sh\nnpm run test:unit\n```\n"),
        &[("package.json", r#"{"scripts": {"unit": "x"}}"#)],
        &["warning stale-command CLAUDE.md:2"],
    );
}

#[test]
fn a_long_block_table_or_list_counts_as_a_whole() {
    let numbered = |line: &str| (1..20).map(|n| line.replace('#', &n.to_string())).collect::<String>();
    for block in [
        format!("```\n{}```\n", numbered("deploy step #\n")),
        numbered("| region # | on |\n"),
        numbered("- Tidy area #\n"),
    ] {
        let [root, own] = ["Root.", "Own."].map(|title| format!("{title}\n\n{block}"));
        let line = if block.starts_with('`') { 4 } else { 3 };
        finds(
            &[("CLAUDE.md", &root), ("p/CLAUDE.md", &own)],
            &[&format!("warning duplicate p/CLAUDE.md:{line}")],
        );
        finds(&[("CLAUDE.md", &root), ("p/CLAUDE.md", &own.replace("7", "x"))], &[]);
    }
}

#[test]
fn a_path_in_a_command_is_stale_only_once_it_has_existed() {
    let text = ("CLAUDE.md", "Deploy with `python ops/deploy.py --all`, or `sh ops/other.sh`.\n");
    finds(&[text, ("ops/deploy.py", "go()")], &[]);
    let moved = [("ops", GONE), ("tools/deploy.py", "go()")];
    let report = regresses(&[text, ("ops/deploy.py", "go()")], &moved, &["warning stale-path CLAUDE.md:1"]);
    assert_eq!(
        report["findings"][0]["help"],
        "`ctxgate fix` repairs this. By hand: it is now tools/deploy.py"
    );
}
