//! When a cost blocks a change, and where an exception for it holds.

use crate::common::*;

const POLICY: &str = "[budget]\nlaunch = 100\n";

#[test]
fn a_default_budget_that_was_passed_already_blocks_only_large_growth() {
    let grows = |policy: &str, from, to, expected: &str| {
        regresses(
            &[("ctxgate.toml", policy), ("CLAUDE.md", &filler("a", from))],
            &[("CLAUDE.md", &filler("a", to))],
            &[expected],
        );
    };
    grows("", 16_000, 17_000, "warning budget CLAUDE.md:1");
    grows("", 16_000, 17_001, "error budget CLAUDE.md:1");
    grows("", 14_990, 15_001, "error budget CLAUDE.md:1");
    grows("[budget]\nlaunch = 15000\n", 16_000, 16_100, "error budget CLAUDE.md:1");
    regresses(
        &[("ctxgate.toml", "[budget]\nlaunch = 15000\n")],
        &[("ctxgate.toml", "")],
        &["warning policy-loosened ctxgate.toml:1"],
    );
}

#[test]
fn reformatting_and_imported_data_do_not_block() {
    let table = |width: usize| {
        (0..30).map(|n| format!("| job{n:<width$} | sends batch {n:<width$} |\n")).collect::<String>()
    };
    let text = |width, more| {
        format!("{}\n@package.json\n\n{}\n{}", filler("a", 150), table(width), filler("i", more))
    };
    let files = [("ctxgate.toml", POLICY), ("CLAUDE.md", &text(1, 1)), ("package.json", "{}")];
    regresses(&files, &[("CLAUDE.md", &text(60, 5))], &["warning budget CLAUDE.md:1"]);
    regresses(&files, &[("CLAUDE.md", &text(60, 50))], &["error budget CLAUDE.md:1"]);
    regresses(&files, &[("package.json", &filler("a", 90))], &["warning budget package.json:1"]);
}

#[test]
fn an_exception_covers_only_its_own_directories() {
    let big = filler("a", 200);
    let entry =
        |paths| format!("{POLICY}[[allow]]\ncheck = \"budget\"\npaths = [\"{paths}\"]\nreason = \"old\"\n");
    let commented = format!("<!-- ctxgate: allow budget: old -->\n{big}");
    for (policy, legacy) in
        [(entry("/legacy"), &big), (entry("/legacy/CLAUDE.md"), &big), (POLICY.into(), &commented)]
    {
        let repo = repo(&[
            ("ctxgate.toml", &policy),
            ("CLAUDE.md", "Hello.\n"),
            ("legacy/CLAUDE.md", legacy),
            ("web/a.ts", ""),
        ]);
        repo.run("check").exits(0);
        repo.write("CLAUDE.md", "Hello, @legacy/CLAUDE.md\n").stage();
        for line in ["check", "check --staged"] {
            let report = repo.run(&format!("{line} --format json")).exits(1).json();
            assert_eq!(report["findings"][0]["directories"], 2, "{report:#}");
        }
    }
}

#[test]
fn a_package_that_moves_meets_the_budget_of_its_new_place() {
    let big = filler("a", 200);
    let moved = [("vendor/maps", GONE), ("maps/CLAUDE.md", &big)];
    let moves = |policy: String, expected: &[&str]| {
        regresses(
            &[("ctxgate.toml", &policy), ("vendor/maps/CLAUDE.md", &big), ("vendor/x", "")],
            &moved,
            expected,
        );
    };
    moves(format!("ignore = [\"/vendor\"]\n{POLICY}"), &["error budget maps/CLAUDE.md:1"]);
    moves(
        format!("{POLICY}[[budget.override]]\npaths = [\"/vendor\"]\nlaunch = 500\n"),
        &["error budget maps/CLAUDE.md:1"],
    );
    moves(POLICY.into(), &[]);
}

#[test]
fn nobody_launches_in_a_tools_folder() {
    let big = filler("a", 200);
    let excluded = (".claude/settings.json", r#"{"claudeMdExcludes": ["**/old.md"]}"#);
    let repo = repo(&[
        ("ctxgate.toml", POLICY),
        excluded,
        (".claude/rules/old.md", &big),
        (".github/workflows/ci.yml", ""),
    ]);
    repo.run("check").exits(0);
    repo.write("web/a.ts", "").run("check").exits(1).says("1 directory is over");
}

#[test]
fn an_override_for_the_files_of_a_directory_holds_for_its_reads() {
    let policy = "[budget]\nread = 100\n[[budget.override]]\npaths = [\"a/*\"]\nread = 500\n";
    finds(&[("ctxgate.toml", policy), ("a/CLAUDE.md", &filler("a", 200))], &[]);
}

#[test]
fn a_heading_costs_what_its_subsections_do() {
    let parts: String = (0..4).map(|n| format!("### Part {n}\n\n{}\n", filler("a", 40))).collect();
    let repo = repo(&[
        ("ctxgate.toml", POLICY),
        ("CLAUDE.md", &format!("# Shop\n\n## Naming\n\n{}\n## Frontend\n\n{parts}", filler("i", 60))),
    ]);
    let sections = repo.json("explain --sections")["at_launch"][0]["sections"].clone();
    assert!(sections[2]["tokens"].as_u64().is_some_and(|tokens| (160..200).contains(&tokens)), "{sections}");
    repo.run("check").says("most in \"## Frontend\"");
}

#[test]
fn the_merge_with_a_base_that_has_moved_on_is_checked_too() {
    let text = |top, end| format!("{}\nOne.\n\nTwo.\n\n{}", filler("a", top), filler("i", end));
    let repo = repo(&[("ctxgate.toml", POLICY), ("CLAUDE.md", &text(10, 10))]);
    repo.git(&["checkout", "-qb", "topic"]);
    repo.write("CLAUDE.md", text(10, 55)).commit("Grow the end");
    repo.run("check --base main").exits(0);
    let on_main = |text: String| {
        repo.git(&["checkout", "-q", "main"]);
        repo.write("CLAUDE.md", text).commit("Move on");
        repo.git(&["checkout", "-q", "topic"]);
    };
    on_main(text(55, 10));
    repo.run("check --base main").exits(1).says("once the branch is merged with main").says("Grow the end");
    on_main(text(55, 11));
    repo.run("check --base main").exits(0).says("CLAUDE.md conflicts with main");
}

#[test]
fn uncommitted_work_is_held_against_head_or_the_merge_base() {
    let repo = repo(&[("ctxgate.toml", POLICY), ("CLAUDE.md", "Hello.\n")]);
    repo.git(&["checkout", "-qb", "topic"]);
    repo.write("web/CLAUDE.md", "@gone.md\n").commit("Add a package");
    assert_eq!(repo.findings("check --uncommitted"), [""; 0]);
    repo.write("CLAUDE.md", "@docs/new.md\n").write("docs/new.md", filler("a", 200));
    let own = "error budget docs/new.md:1";
    assert_eq!(repo.findings("check --uncommitted")[0], own);
    let report = repo.json("check --base main --uncommitted");
    assert_eq!(brief(&report["findings"])[..2], [own, "error broken-import web/CLAUDE.md:1"]);
    assert!(
        report["findings"][0]["commit"].is_null() && report["findings"][1]["commit"].is_string(),
        "{report:#}"
    );
    repo.run("check --base main").says("`--uncommitted` adds them");
}

#[test]
fn log_follows_a_policy_behind_a_link() {
    let repo = repo(&[("ctxgate.toml", "-> config/policy"), ("config/policy", "[budget]\nlaunch = 900\n")]);
    repo.write("config/policy", POLICY).commit("Tighten");
    let budgets: Vec<_> =
        list(&repo.json("log")["commits"]).iter().map(|commit| commit["launch_budget"].clone()).collect();
    assert_eq!(budgets, [100, 900]);
}

#[test]
fn numbering_a_list_is_a_reformat() {
    let list =
        |mark: fn(usize) -> String| (1..99).map(|n| format!("{} item {n}\n", mark(n))).collect::<String>();
    let repo = repo(&[("ctxgate.toml", "[budget]\nlaunch = 100\n"), ("CLAUDE.md", &list(|_| "-".into()))]);
    let numbered = list(|n| format!("{n}."));
    repo.write("CLAUDE.md", &numbered).stage().run("check --staged").exits(0).says("warning");
    repo.write("CLAUDE.md", numbered + &filler("a", 300)).stage().run("check --staged").exits(1);
}

#[test]
fn what_always_loads_despite_paths_counts_in_a_comparison() {
    let policy = ("ctxgate.toml", "[budget]\nlaunch = 1000\nread = 1000\n");
    let (a, b, half) = (rule("a/**", "@../../x.md"), rule("b/**", "@../../y.md"), filler("a", 400));
    let files = [
        policy,
        (".claude/rules/a.md", &a),
        (".claude/rules/b.md", &b),
        ("x.md", &half),
        ("y.md", &filler("i", 400)),
        ("a/c.ts", ""),
        ("b/c.ts", ""),
    ];
    regresses(&files, &[("x.md", &filler("a", 700))], &["error budget x.md:1"]);
    let root = |tokens| rule("a/**", &filler("a", tokens));
    let repo = repo(&[policy, ("CLAUDE.md", &root(400))]);
    repo.write("CLAUDE.md", root(1100)).stage().run("check --staged").exits(1).says("error[budget]");
}
