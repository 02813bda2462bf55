//! `tighten`.

use crate::common::*;

#[test]
fn each_budget_falls_to_its_own_directories_cost_and_comments_stay() {
    let policy = "# Ours\n[budget]  # tokens\nlaunch = 9_000  # agreed in May\nread = 1500\n\n\
                  [[budget.override]]\npaths = [\"/web\"]\n# The large one\nlaunch = 20000\n\n# The end\n";
    let (root, web) = (filler("one", 1000), filler("two", 2000));
    for end in ["\n", "\r\n"] {
        let saved = policy.replace('\n', end);
        let repo = repo(&[("ctxgate.toml", &saved), ("CLAUDE.md", &root), ("web/CLAUDE.md", &web)]);
        repo.run("tighten --dry-run").exits(0).says("+launch = 1100  # agreed in May");
        assert_eq!(repo.read("ctxgate.toml"), saved);
        repo.run("tighten").exits(0).says("Lowered 2 budgets");
        // The read budget is already too low, and is not raised.
        assert_eq!(repo.read("ctxgate.toml"), saved.replace("9_000", "1100").replace("20000", "3300"));
        repo.run("tighten").exits(0).says("Nothing to tighten");
        assert_eq!(repo.stage().findings("check --staged"), [""; 0]);
    }
}

#[test]
fn exceptions_that_match_nothing_go() {
    let allow = |check: &str| {
        format!("[[allow]]\ncheck = \"{check}\"\npaths = [\"/CLAUDE.md\"]\nreason = \"Later\"\n")
    };
    let (used, unused) = (allow("broken-import"), allow("duplicate"));
    let policy = format!("# Known\n{used}\n# Gone since\n{unused}\n# Levels\n[checks]\ngrowth = \"off\"\n");
    let repo = repo(&[("ctxgate.toml", &policy), ("CLAUDE.md", "See @docs/gone.md\n")]);
    assert_eq!(each(&repo.json("tighten")["exceptions"], "check"), ["duplicate"]);
    let expected = format!(
        "# Known\n{used}\n# Levels\n[checks]\ngrowth = \"off\"\n\n[budget]\nlaunch = 500\nread = 500\n"
    );
    assert_eq!(repo.read("ctxgate.toml"), expected);
    assert_eq!(repo.findings("check"), [""; 0]);
}

#[test]
fn without_a_policy_it_names_init() {
    repo(&[("CLAUDE.md", "Hello.\n")]).run("tighten").refuses("`ctxgate init` writes one");
}
