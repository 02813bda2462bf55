use crate::common::*;

const POLICY: (&str, &str) =
    ("ctxgate.toml", "[budget]\nlaunch = 99000\nread = 99000\ngrowth = 99000\nfile-lines = 9000\n");
const PACKAGE: (&str, &str) =
    ("web/AGENTS.md", "# Web\n\nIt is a shop.\n\n## Styles\n\nThey are in one file.\n");
const GUIDE: &str =
    "# Guide\n\nThe server is written in Go.\n\nThe tests need a database.\n\nReleases go out on Mondays.\n";

fn of_size(bytes: usize) -> String {
    "a ".repeat(bytes / 2 - 1) + "a\n"
}

#[test]
fn growth_at_the_root_costs_a_package_its_end() {
    let files = [POLICY, PACKAGE, ("AGENTS.md", &of_size(32_000))];
    let report =
        regresses(&files, &[("AGENTS.md", &of_size(32_750))], &["warning codex-cut web/AGENTS.md:3"]);
    let finding = report["findings"][0].to_string();
    assert!(finding.contains("`## Styles`") && finding.contains("adds 750 bytes to AGENTS.md"), "{finding}");
}

#[test]
fn one_large_file_is_one_finding_until_more_is_lost() {
    let files = [POLICY, PACKAGE, ("api/AGENTS.md", "Go.\n"), ("AGENTS.md", &of_size(33_000))];
    finds(&files, &["warning codex-cut AGENTS.md:1"]);
    regresses(&files, &[("AGENTS.md", &of_size(32_900))], &[]);
    regresses(&files, &[("AGENTS.md", &of_size(34_000))], &["warning codex-cut AGENTS.md:1"]);
}

#[test]
fn an_exact_fit_a_raised_limit_and_a_fixture_are_fine() {
    let full = of_size(32_768);
    finds(&[POLICY, ("AGENTS.md", &full), ("tests/fixtures/app/AGENTS.md", "Theirs.\n")], &[]);
    let raised =
        [POLICY, ("AGENTS.md", &full), PACKAGE, (".codex/config.toml", "project_doc_max_bytes = 65536\n")];
    finds(&raised, &[]);
    regresses(&raised, &[(".codex/config.toml", GONE)], &["warning codex-cut web/AGENTS.md:1"]);
    repo(&raised).run("scan --client codex").exits(0).says("taken as trusted");
}

#[test]
fn settings_that_stop_codex_are_reported() {
    let files = [("AGENTS.md", "Hello.\n"), (".codex/config.toml", "\nproject_doc_max_bytes = \"big\"\n")];
    finds(&files, &["warning codex-cut .codex/config.toml:2"]);
    repo(&files).run("explain --client codex").exits(0).says("Codex does not start");
}

#[test]
fn an_edit_of_one_twin_is_drift() {
    let (claude, agents) = (format!("# CLAUDE.md\n{GUIDE}"), format!("# AGENTS.md\n{GUIDE}"));
    let twins = [("CLAUDE.md", &*claude), ("AGENTS.md", &*agents)];
    let edited = |text: &str| text.replace("Mondays", "Fridays");
    regresses(&twins, &[("CLAUDE.md", &edited(&claude))], &["warning twin-drift CLAUDE.md:8"]);
    regresses(&twins, &[("CLAUDE.md", &edited(&claude)), ("AGENTS.md", &edited(&agents))], &[]);
    regresses(&twins, &[("CLAUDE.md", &claude.replace("Go.", "**Go**."))], &[]);
    regresses(&twins, &[("CLAUDE.md", "@AGENTS.md\n")], &[]);
    regresses(&[("CLAUDE.md", "-> AGENTS.md"), twins[1]], &[("AGENTS.md", &edited(&agents))], &[]);
    regresses(&[("CLAUDE.md", "Other words.\n"), twins[1]], &[("CLAUDE.md", "Other words again.\n")], &[]);
}

#[test]
fn advice_about_agents_md_names_its_other_readers() {
    let help = |name| {
        let files = [("ctxgate.toml", "[budget]\nlaunch = 10\n"), (name, GUIDE)];
        text(&repo(&files).json("check")["findings"][0]["help"]).to_owned()
    };
    assert!(help("AGENTS.md").contains("Codex") && !help("CLAUDE.md").contains("Codex"));
}

#[test]
fn the_cure_is_enough_for_the_deepest_launch() {
    let (root, half) = (of_size(32_000), of_size(1000));
    let repo = repo(&[POLICY, ("AGENTS.md", &root), ("a/AGENTS.md", &half)]);
    let run = repo.write("a/b/AGENTS.md", of_size(4000)).run("check --uncommitted");
    run.says("take 4,232 bytes out of AGENTS.md").says("this change writes a/b/AGENTS.md");
}
