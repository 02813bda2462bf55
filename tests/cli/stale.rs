//! Paths and symbols that go stale: at the commit that causes it, and afterwards from history.

use crate::common::*;

const PATH: &[&str] = &["warning stale-path CLAUDE.md:1"];
const CODE: &str =
    "export function parseOrder() {}\nexport const MAX_RETRIES = 3;\nexport const other = 1;\n";

/// Removing `gone` makes the text stale at once, and history still shows that once it is committed.
#[track_caller]
fn goes_stale(text: &str, files: Files, gone: &str, expected: &[&str]) {
    let repo = repo(&[files, &[("CLAUDE.md", text)]].concat());
    assert_eq!(repo.findings("check --history"), [""; 0], "{text}");
    assert_eq!(repo.remove(gone).stage().findings("check --staged"), expected, "{text}");
    let removal = repo.commit("Remove it");
    repo.write("later.txt", "").commit("Go on");
    let report = repo.json("check --history");
    assert_eq!(brief(&report["findings"]), expected, "{text}");
    assert!(list(&report["findings"]).iter().all(|finding| finding["removed_in"] == removal), "{report:#}");
}

#[test]
fn a_path_is_read_in_any_markup() {
    let files = [("docs/wire_format.md", "Frames.\n"), ("docs/other.md", "")];
    for text in [
        "Read docs/wire_format.md first.",
        "请先阅读docs/wire_format.md。",
        "See `docs/wire_format.md:12`.",
        "See [the format](./docs/wire_format.md#frames).",
        "Run `lint --fix docs/wire_format.md`.\r\n",
    ] {
        goes_stale(text, &files, files[0].0, PATH);
    }
    goes_stale(
        "```sh\ncat docs/wire_format.md\n```\n",
        &files,
        files[0].0,
        &["warning stale-path CLAUDE.md:2"],
    );
    goes_stale("```ts\nimport 'docs/wire_format.md'\n```\n", &files, files[0].0, &[]);
    goes_stale("The tour is in `TOUR.md`.", &[("TOUR.md", "")], "TOUR.md", PATH);
    goes_stale("Pages are in `app/[id]/page.tsx`.", &[("web/app/[id]/page.tsx", "")], "web", PATH);
}

#[test]
fn a_drawn_tree_names_paths() {
    let files = [("src/billing/a.ts", ""), ("src/cart/b.ts", "")];
    for tree in [
        "src/\n├── cart/\n└── billing/   # invoices",
        "shop/\n└─ src/\n   ├─ billing/",
        "src/\n  cart/\n  billing/",
        "src\n|-- cart\n`-- billing",
    ] {
        goes_stale(
            &format!("```\n{tree}\n```\n"),
            &files,
            "src/billing",
            &["warning stale-path CLAUDE.md:4"],
        );
    }
}

#[test]
fn a_path_that_is_accounted_for_is_not_stale() {
    let text = "See `lib/util.ts` and `index.ts`.";
    goes_stale(text, &[("lib/util.ts", ""), ("pkg/lib/util.ts", "")], "lib", &[]);
    goes_stale(text, &[("index.ts", ""), ("pkg/index.ts", "")], "index.ts", &[]);
    regresses(&[("CLAUDE.md", text), ("lib/util.ts", "")], &[("lib", GONE), (".gitignore", "lib/\n")], &[]);
    for text in ["例如 `src/pages/orders.tsx`", "One day this belongs in `src/pages/retry.ts`."] {
        goes_stale(text, &[("src/pages/a.tsx", ""), ("src/pages/b.tsx", "")], "src/pages/a.tsx", &[]);
    }
}

#[test]
fn a_line_about_the_removal_is_no_finding() {
    let repo = repo(&[("CLAUDE.md", "Hello.\n"), ("src/old.ts", CODE), ("src/new.ts", "")]);
    repo.remove("src/old.ts").write("CLAUDE.md", "Hello.\n\n`src/old.ts` went, with `parseOrder`.\n").stage();
    assert_eq!(repo.findings("check --staged"), [""; 0]);
    repo.commit("Remove it");
    assert_eq!(repo.findings("check --history"), [""; 0]);
}

#[test]
fn a_symbol_is_stale_once_no_code_has_it() {
    let text = "Call `parseOrder(id)`, up to `MAX_RETRIES` times, and not `other` or `neverThere`.";
    let stale = ["warning stale-symbol CLAUDE.md:1"];
    goes_stale(
        text,
        &[("a.ts", CODE), ("b.ts", "parseOrders(MAX_RETRIES)"), ("notes.md", CODE)],
        "a.ts",
        &stale,
    );
    goes_stale(text, &[("a.ts", CODE), ("deep/down/b.ts", "parseOrder(MAX_RETRIES)")], "a.ts", &[]);
    let files = [("CLAUDE.md", text), ("a.ts", CODE)];
    regresses(&files, &[("a.ts", &CODE.replace("parseOrder", "readOrder"))], &stale);
    regresses(&files, &[("a.ts", ""), ("b.ts", &format!("{CODE}\n"))], &[]);
}

#[test]
fn skills_and_subagents_go_stale_too() {
    let body = |text| format!("---\nname: ship\ndescription: Ships\n---\n{text}\n");
    let (skill, agent) = (body("Run scripts/ship.sh now."), body("Use `parseOrder`."));
    let files = [
        (".claude/skills/ship/SKILL.md", &*skill),
        (".claude/skills/ship/scripts/ship.sh", ""),
        (".claude/agents/ship.md", &agent),
        ("a.ts", CODE),
    ];
    regresses(
        &files,
        &[(".claude/skills/ship/scripts", GONE), ("a.ts", GONE)],
        &[
            "warning stale-path .claude/skills/ship/SKILL.md:5",
            "warning stale-symbol .claude/agents/ship.md:5",
        ],
    );
}

#[test]
fn fix_follows_a_staged_move_and_then_several_renames() {
    let tour = "Start at the gate.\nTurn left.\nCross the yard.\nRing the bell.\n";
    let text = |path: &str| format!("The tour is in `{path}`.\r\n\r\nSee [{path}]({path}#start).\r\n");
    let repo = repo(&[("CLAUDE.md", &text("TOUR.md")), ("TOUR.md", tour)]);
    repo.remove("TOUR.md").write("guides/TOUR.md", tour).stage().run("fix").says("Repaired 1 finding");
    assert_eq!(repo.read("CLAUDE.md"), text("guides/TOUR.md"));
    repo.commit("Move the tour");

    let first = repo.remove("guides").write("docs/tour.md", format!("{tour}Go home.\n")).commit("Rename it");
    repo.remove("docs").write("docs/start/walk.md", format!("{tour}Go home.\n")).commit("Rename it again");
    // The line keeps its age when its file is renamed.
    repo.remove("CLAUDE.md").write("AGENTS.md", text("guides/TOUR.md")).commit("Share the instructions");
    let finding = repo.json("check --history")["findings"][0].clone();
    assert_eq!(
        (&finding["removed_in"], &finding["renamed_to"]),
        (&first.into(), &"docs/start/walk.md".into())
    );
    repo.run("fix").says("Nothing to repair");
    repo.run("fix --history").exits(0);
    assert_eq!(repo.read("AGENTS.md"), text("docs/start/walk.md"));
}

#[test]
fn naming_a_rule_that_git_ignores_is_a_warning() {
    let files = [("CLAUDE.md", "Hello.\n"), (".gitignore", ".claude/rules/*.md\n")];
    regresses(&files, &[("CLAUDE.md", "See `.claude/rules/cli.md`.\n")], PATH);
}

#[test]
fn history_needs_all_of_it() {
    Repo::without_git().run("check --history").refuses("needs git's history");
    let repo = repo(&[("CLAUDE.md", "See `src/a.ts`.\n")]);
    repo.run("check").says("`ctxgate check --history`");
    repo.write("x", "").commit("Second");
    repo.git(&["clone", "-q", "--depth=1", &format!("file://{}", repo.root().display()), "../shallow"]);
    repo.run("-C ../shallow check --history").refuses("git fetch --unshallow");
}

#[test]
fn a_plain_check_reports_a_missing_entry_only_in_a_list_of_files_that_exist() {
    let list =
        |names: &str| names.split(' ').map(|name| format!("- `src/{name}.ts`: a part\n")).collect::<String>();
    let findings = |text: &str| {
        let repo = repo(&[("CLAUDE.md", text)]);
        "abcde".chars().for_each(|name| _ = repo.write(&format!("src/{name}.ts"), ""));
        repo.findings("check")
    };
    assert_eq!(findings(&list("gone a b c d e")), PATH);
    for text in
        [list("gone a"), list("v_YYMMDD a b c d e"), list("a b c d e") + "- One day, `src/retry.ts`\n"]
    {
        assert_eq!(findings(&text), [""; 0], "{text}");
    }
}

#[test]
fn what_is_forbidden_generated_or_only_sketched_may_go() {
    goes_stale("Never call `parseOrder`.", &[("a.ts", CODE)], "a.ts", &[]);
    let generated = [("web/out/app.js", ""), ("web/a.ts", ""), (".gitignore", "web/out/*.map\n")];
    goes_stale("The bundle is in `web/out/`.", &generated, "web/out", &[]);
    goes_stale("```\nname/\n├── SKILL.md\n└── scripts/\n```\n", &[("scripts/a.sh", "")], "scripts", &[]);
    goes_stale("Helpers are in `rehype/`.", &[("src/core/rehype/a.ts", "")], "src/core/rehype", PATH);
}

#[test]
fn other_spellings_of_a_path_go_stale_too() {
    for (text, path) in [
        ("See src/__init__.py now.", "src/__init__.py"),
        ("See `docs/My Notes.md`.", "docs/My Notes.md"),
        ("See `src\\auth.ts`.", "src/auth.ts"),
        ("See `src/billing/*.ts`.", "src/billing/a.ts"),
        ("Run `$CLAUDE_PROJECT_DIR/scripts/go.py`.", "scripts/go.py"),
        ("See <a href=\"docs/a.md\">this</a>.", "docs/a.md"),
    ] {
        regresses(&[("CLAUDE.md", text), (path, "x"), ("src/b.ts", "")], &[(path, GONE)], PATH);
    }
    let command = [(".claude/commands/c.md", "Read @src/auth.ts"), ("src/auth.ts", "")];
    regresses(&command, &[("src", GONE)], &["warning stale-path .claude/commands/c.md:1"]);
    let other_package = [("a/CLAUDE.md", "Use `src/util.ts`."), ("a/src/x.ts", ""), ("b/src/util.ts", "")];
    regresses(&other_package, &[("b", GONE)], &[]);
}

#[test]
fn history_follows_a_line_onto_the_branch_that_wrote_it() {
    let repo = repo(&[("CLAUDE.md", "Hello.\n"), ("src/old/a.py", ""), ("src/b.py", "")]);
    repo.git(&["checkout", "-qb", "topic"]);
    repo.write("CLAUDE.md", "See `src/new/c.ts`.\nCall `parseOrder`.\nSee `src/old/a.py`.\n");
    repo.write("src/new/c.ts", CODE).commit("Add a parser");
    let removal = repo.remove("src/new").commit("Drop it again");
    repo.git(&["checkout", "-q", "main"]);
    repo.remove("src/old").commit("Meanwhile");
    repo.git(&["merge", "-q", "--no-ff", "-m", "Merge", "topic"]);
    let report = repo.json("check --history");
    let expected = ["stale-path CLAUDE.md:1", "stale-path CLAUDE.md:3", "stale-symbol CLAUDE.md:2"];
    assert_eq!(brief(&report["findings"]), expected.map(|it| format!("warning {it}")));
    assert_eq!(report["findings"][0]["removed_in"], removal);
}

#[test]
fn a_directory_that_is_split_has_no_new_name() {
    let files = [
        ("CLAUDE.md", "Notes are in `work/open/`.\n"),
        ("work/open/a.txt", "a"),
        ("work/open/b.txt", "b"),
        ("work/open/c.txt", "c"),
    ];
    let mut moves =
        vec![("work/open", GONE), ("work/one/a.txt", "a"), ("work/one/b.txt", "b"), ("work/one/c.txt", "c")];
    assert_eq!(regresses(&files, &moves, PATH)["findings"][0]["renamed_to"], "work/one");
    moves[3].0 = "work/two/c.txt";
    assert!(regresses(&files, &moves, PATH)["findings"][0]["renamed_to"].is_null());
}

#[test]
fn a_guide_to_a_library_and_the_tail_of_a_template_are_not_about_this_code() {
    let others: String = (0..8).map(|number| format!("`useThing{number}`, ")).collect();
    let skill = format!("---\ndescription: A library\n---\nIt has {others}and `parseOrder`.\n");
    regresses(&[(".claude/skills/s/SKILL.md", &skill), ("a.ts", CODE)], &[("a.ts", GONE)], &[]);
    goes_stale("Each has a `packages/<name>/NOTES.md`.", &[("NOTES.md", "")], "NOTES.md", &[]);
}

#[test]
fn a_long_file_loses_only_the_symbols_that_none_of_its_lines_keep() {
    let line = |n: usize| format!("export const rateOf{n}Items = {n};\n");
    let names = String::from_iter((0..2000).step_by(50).map(|n| format!("- Read `rateOf{n}Items`.\n")));
    let repo = repo(&[("CLAUDE.md", &names), ("rates.ts", &String::from_iter((0..2000).map(line)))]);
    // The first lines move to the end, and three go.
    let kept = (300..2000).chain(0..300).filter(|n| ![50, 1000, 1950].contains(n));
    repo.write("rates.ts", String::from_iter(kept.map(line))).stage();
    assert_eq!(
        repo.findings("check --staged"),
        [2, 21, 40].map(|n| format!("warning stale-symbol CLAUDE.md:{n}"))
    );
}
