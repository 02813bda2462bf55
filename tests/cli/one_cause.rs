//! Reports for people tell each cause once, and give the quickest cure first.

use crate::common::*;

const FOR_PEOPLE: [&str; 2] = ["human", "markdown"];

fn with_packages(repo: &Repo, text: impl Fn(usize) -> String) -> &Repo {
    (1..=9).fold(repo, |repo, n| repo.write(&format!("p{n}/CLAUDE.md"), text(n)))
}

#[test]
fn one_statement_against_nine_packages_is_one_entry() {
    let repo = repo(&[("CLAUDE.md", "Always use pnpm.\n")]);
    with_packages(&repo, |_| "Always use yarn.\n".into());
    for format in FOR_PEOPLE {
        let run = repo
            .run(&format!("check --format {format}"))
            .exits(1)
            .says("8 more places")
            .says("p9/CLAUDE.md:1");
        assert_eq!(run.stdout.matches("disagree").count(), 1, "{}", run.stdout);
    }
    assert_eq!(repo.findings("check").len(), 9);

    let outer = [("CLAUDE.md", "Always use pnpm.\n"), ("a/CLAUDE.md", "Never use yarn.\n")];
    let run = crate::common::repo(&outer).write("a/b/CLAUDE.md", "Always use yarn.\n").run("check");
    assert_eq!(run.says("between a/b/CLAUDE.md:1 and 1 more place").stdout.matches("disagree").count(), 1);
}

#[test]
fn a_root_that_is_over_is_one_problem() {
    let policy = ("ctxgate.toml", "[budget]\nlaunch = 100\nread = 100\n");
    let repo = repo(&[
        policy,
        ("CLAUDE.md", &filler("a", 60)),
        (".claude/rules/r.md", &filler("i", 55)),
        ("src/a.ts", ""),
    ]);
    with_packages(&repo, |n| filler("a", if n == 9 { 300 } else { 70 + n }));
    for format in FOR_PEOPLE {
        let run = repo
            .run(&format!("check --format {format}"))
            .says("the root is over")
            .says("p8/CLAUDE.md add to that");
        // The package that would be over by itself keeps its entry.
        assert_eq!(run.stdout.matches("the launch budget of 100").count(), 2, "{}", run.stdout);
    }
}

#[test]
fn a_read_that_costs_what_the_launch_does_has_no_row() {
    let repo = repo(&[
        ("CLAUDE.md", &filler("a", 60)),
        (".claude/rules/r.md", &rule("\"*.ts\"", "Be brief.")),
        ("src/a.ts", ""),
    ]);
    let report = repo.write("CLAUDE.md", filler("a", 90)).stage().run("check --staged --format markdown");
    let rows: Vec<_> = report.stdout.lines().filter(|line| line.contains("| read |")).collect();
    assert!(matches!(rows[..], [only] if only.contains("`src`")), "{}", report.stdout);
}

#[test]
fn fix_comes_first_where_it_ends_a_finding() {
    let unscoped = format!("---\nglobs: src/**\n---\n{}", filler("a", 200));
    let repo = repo(&[
        ("ctxgate.toml", "[budget]\nlaunch = 100\n"),
        (".claude/rules/r.md", &unscoped),
        ("src/a.ts", ""),
    ]);
    let report = repo.json("check");
    assert_eq!(each(&report["findings"], "check"), ["budget", "unscoped-rule"]);
    assert!(
        each(&report["findings"], "help").iter().all(|help| help.starts_with("`ctxgate fix`")),
        "{report:#}"
    );

    let report = repo.write("CLAUDE.md", filler("i", 150)).json("check");
    assert!(text(&report["findings"][0]["help"]).starts_with("cut "), "{report:#}");
}

#[test]
fn each_help_has_an_example_and_only_options_that_apply() {
    let repo = Repo::new();
    let help = |command: &str| repo.run(&format!("{command} --help")).exits(0).stdout;
    let listed = |parent: &str| -> Vec<String> {
        let text = help(parent);
        let lines =
            text.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        let names =
            lines.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
        names.filter(|name| *name != "help").map(|name| format!("{parent} {name}").trim().into()).collect()
    };
    let commands = [listed(""), listed("hook")].concat();
    assert!(commands.len() > 12, "{commands:?}");
    for command in commands {
        let text = help(&command);
        let examples = text.split_once("Example:").unwrap_or_else(|| panic!("{text}")).1;
        assert!(examples.contains(&format!("ctxgate {command}")), "{text}");
    }
    assert!(help("check").contains("sarif") && help("check").contains("--managed-dir"));
    assert!(!help("scan").contains("sarif") && !help("hook install").contains("--config"));
    repo.run("hook install --all").exits(0);
}
