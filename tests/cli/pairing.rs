//! Which findings of a comparison are the old ones, and which are new.

use crate::common::*;

const PNPM: (&str, &str) = ("CLAUDE.md", "Always use pnpm.\n");

#[test]
fn a_finding_whose_level_rises_is_new() {
    let [prefer, always] = [("web/CLAUDE.md", "Prefer yarn.\n"), ("web/CLAUDE.md", "Always use yarn.\n")];
    regresses(&[PNPM, prefer], &[always], &["error conflict web/CLAUDE.md:1"]);
    regresses(&[PNPM, always], &[prefer], &[]);
    // Under this policy it was an error all along.
    regresses(&[PNPM, prefer, ("ctxgate.toml", "[checks]\nconflict = \"error\"\n")], &[always], &[]);
}

#[test]
fn a_finding_follows_its_text_to_another_file() {
    let tools = |text| rule("\"*.ts\"", text);
    let before = [
        ("CLAUDE.md", "Keep it small.\n\nAlways use yarn.\n\nSee @docs/gone.md\n"),
        ("web/CLAUDE.md", PNPM.1),
        ("web/a.ts", ""),
    ];
    let rest = ("CLAUDE.md", "Keep it small.\n");
    let moved = tools("- Always use yarn.\n\nSee @../../docs/gone.md");
    let report = regresses(&before, &[rest, (".claude/rules/tools.md", &moved)], &[]);
    assert_eq!(brief(&report["fixed"]), [""; 0]);
    // A copy is no move.
    regresses(
        &before,
        &[(".claude/rules/tools.md", &tools("See @docs/gone.md"))],
        &["error broken-import .claude/rules/tools.md:4"],
    );
}

#[test]
fn findings_pair_one_to_one() {
    let before = [
        ("CLAUDE.md", "See @old/README.md\n\nSee @api/README.md\n"),
        ("api/README.md", "Orders.\n"),
        ("api/a.ts", ""),
    ];
    regresses(
        &before,
        &[("CLAUDE.md", "See @api/README.md\n"), ("api/README.md", GONE)],
        &["error broken-import CLAUDE.md:1"],
    );
    let twice = ("CLAUDE.md", "See @a/README.md\n\nSee @b/README.md\n\nSee @api/README.md\n");
    regresses(&before, &[twice], &["error broken-import CLAUDE.md:3"]);
}

#[test]
fn any_number_of_edited_packages_can_move() {
    let packages = |dir: &str, more: &str| -> Vec<(String, String)> {
        let text =
            |n| format!("Package {n} keeps its own orders.\n\nIt has the number {n}.\n\n@gone.md\n{more}");
        (0..520).map(|n| (format!("{dir}/p{n}/CLAUDE.md"), text(n))).collect()
    };
    let repo = Repo::new();
    packages("old", "").iter().for_each(|(path, text)| _ = repo.write(path, text));
    repo.commit("Start");
    packages("new", "\nMoved.\n").iter().for_each(|(path, text)| _ = repo.write(path, text));
    repo.remove("old").write("new/p7/CLAUDE.md", repo.read("new/p7/CLAUDE.md") + "\n@absent.md\n").stage();
    assert_eq!(repo.findings("check --staged"), ["error broken-import new/p7/CLAUDE.md:9"]);
}

#[test]
fn what_only_wording_or_gitignore_brings_is_new_in_a_comparison() {
    regresses(
        &[("CLAUDE.md", "Settings are in @prod.env today.\n")],
        &[(".gitignore", "prod.env\n")],
        &["error secret CLAUDE.md:1"],
    );
    let signpost = [("CLAUDE.md", "Keep it small.\n"), ("AGENTS.md", "See CLAUDE.md\n")];
    regresses(
        &signpost,
        &[("AGENTS.md", "Run the whole suite first.\n")],
        &["warning shadowed-agents AGENTS.md:1"],
    );
}

#[test]
fn a_credential_in_an_ignored_file_counts_once_that_loads_elsewhere() {
    let token = format!("Log in with {}_{}\n", "ghp", "Kq7ZtW2mB9xLd4RfH8sVn3YcP6jGa1UeT5wQ");
    let files = [
        ("ctxgate.toml", "ignore = [\"/fixtures\"]\n"),
        ("CLAUDE.md", "Hello.\n"),
        ("fixtures/CLAUDE.md", &token),
    ];
    finds(&files, &[]);
    regresses(
        &files,
        &[("CLAUDE.md", "Hello, @fixtures/CLAUDE.md\n")],
        &["error secret fixtures/CLAUDE.md:1"],
    );

    let doubtful: String = (0..1100).map(|n| format!("password: Kq7ZtW2m{n:04}x9Lb\n")).collect();
    let report = repo(&[("CLAUDE.md", &format!("{doubtful}\n{token}"))]).findings("check");
    assert!(report.contains(&"error secret CLAUDE.md:1102".into()), "{:?}", &report[..3]);
}

#[test]
fn each_file_that_loses_a_required_rule_is_a_regression() {
    let policy = ("ctxgate.toml", "[[require]]\npaths = [\"/pay\"]\nfile = \".claude/rules/cards.md\"\n");
    let cards = |paths| rule(paths, "Mask card numbers.");
    let files = [
        policy,
        (".claude/rules/cards.md", &cards("pay/**/*.ts")),
        ("pay/a.ts", ""),
        ("pay/b/c.ts", ""),
        ("pay/README", "x"),
    ];
    regresses(&files, &[("pay/d.ts", ""), ("pay/README", GONE), ("pay/NOTES", "x")], &[]);
    let report = regresses(
        &files,
        &[(".claude/rules/cards.md", &cards("pay/b/*.ts"))],
        &["error required ctxgate.toml:3"],
    );
    assert!(text(&report["findings"][0]["message"]).ends_with("on reading pay/a.ts"), "{report}");
}

#[test]
fn a_policy_entry_that_matches_nothing_is_reported() {
    let policy = |dir: &str| format!("[[require]]\npaths = [\"/{dir}\"]\nfile = \"CLAUDE.md\"\n");
    let (pay, billing) = (policy("pay"), policy("billing"));
    let files = [("ctxgate.toml", &*pay), ("CLAUDE.md", "Hello.\n"), ("pay/a.ts", "a")];
    let moved = [("pay", GONE), ("billing/a.ts", "a")];
    regresses(&files, &moved, &["error idle-policy ctxgate.toml:2"]);
    regresses(&files, &[moved[0], moved[1], ("ctxgate.toml", &billing)], &[]);
    let typos = "[[budget.override]]\npaths = [\"/pay\", \"/wbe\"]\nlaunch = 9\n[[forbid]]\npaths = [\"/pay\"]\nfile = \"x.md\"\n";
    finds(
        &[("ctxgate.toml", typos), files[1], files[2]],
        &["warning idle-policy ctxgate.toml:2", "warning idle-policy ctxgate.toml:6"],
    );
}

#[test]
fn a_bare_import_moves_to_another_package_only_with_its_neighbour() {
    let before = [("a/CLAUDE.md", "Orders.\n\n## Setup\n\n@README.md\n"), ("b/CLAUDE.md", "Other things.\n")];
    let mended = ("a/CLAUDE.md", "Orders.\n");
    let alone = ("b/CLAUDE.md", "Other things.\n\n@README.md\n");
    regresses(&before, &[mended, alone], &["error broken-import b/CLAUDE.md:3"]);
    regresses(&before, &[mended, ("b/CLAUDE.md", "Other things.\n\n## Setup\n\n@README.md\n")], &[]);
    regresses(&before, &[mended, ("a/.claude/rules/setup.md", "@../../README.md\n")], &[]);
}

#[test]
fn an_old_import_that_becomes_an_error_blocks_unless_new_code_shows_it() {
    let shared = [("docs/a.md", "A.\n"), ("CLAUDE.md", "@docs/a.md\n"), ("p/CLAUDE.md", "@docs/a.md\n")];
    regresses(&shared, &[("CLAUDE.md", "Hello.\n")], &["error broken-import p/CLAUDE.md:1"]);
    let generated = [(".gitignore", "gen.md\n"), ("CLAUDE.md", "@gen.md\n")];
    regresses(&generated, &[(".gitignore", "")], &["error broken-import CLAUDE.md:1"]);
    let word = [("p/CLAUDE.md", "@app/notes.txt\n")];
    regresses(&word, &[("app/notes.txt", "A.\n")], &["warning broken-import p/CLAUDE.md:1"]);
}

#[test]
fn a_forbidden_file_cannot_move_out_of_its_entry() {
    let policy = ("ctxgate.toml", "[[forbid]]\npaths = [\"/a\"]\nfile = \"b/CLAUDE.md\"\n");
    let files = [policy, ("b/CLAUDE.md", "Hello there.\n"), ("a/x.ts", "")];
    let moved = [("b", GONE), (".claude/rules/b.md", files[1].1)];
    regresses(&files, &moved, &["error idle-policy ctxgate.toml:3"]);
    regresses(&files, &moved[..1], &["warning idle-policy ctxgate.toml:3"]);
}
