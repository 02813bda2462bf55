//! `check --base`: the merge base, the commit to blame, and whose policy holds.

use crate::common::*;

const POLICY: (&str, &str) = ("ctxgate.toml", "[budget]\nlaunch = 100\n");

fn branch(files: Files) -> Repo {
    let repo = repo(files);
    repo.git(&["checkout", "-qb", "topic"]);
    repo
}

#[test]
fn each_regression_names_its_commit() {
    let repo = branch(&[POLICY, ("CLAUDE.md", &filler("a", 50))]);
    repo.write("CLAUDE.md", filler("a", 150)).commit("Too early");
    repo.write("CLAUDE.md", filler("a", 90)).commit("Back under");
    let import = repo.write("a/CLAUDE.md", "@gone.md\n").commit("Import");
    let budget = repo.write("CLAUDE.md", filler("a", 150)).commit("Over");
    repo.write("CLAUDE.md", filler("a", 190)).commit("Further over");
    repo.git(&["mv", "a", "b"]);
    repo.commit("Move");
    let report = repo.run("check --base main --format json").exits(1).json();
    assert_eq!(brief(&report["findings"]), ["error budget CLAUDE.md:1", "error broken-import b/CLAUDE.md:1"]);
    assert_eq!(each(&report["findings"], "commit"), [budget, import]);
}

#[test]
fn what_the_base_did_since_the_fork_is_not_the_branchs() {
    let repo = branch(&[("CLAUDE.md", "@gone.md\n")]);
    repo.write("x.ts", "").commit("Code");
    repo.git(&["checkout", "-q", "main"]);
    repo.write("CLAUDE.md", "Mended.\n").commit("Mend");
    repo.run("check --base main --head topic").exits(0);
}

#[test]
fn a_trial_merge_is_judged_and_the_branch_is_blamed() {
    let repo = branch(&[("x.ts", "")]);
    let yarn = repo.write("a/CLAUDE.md", "Always use yarn.\n").commit("Yarn");
    repo.write("y.ts", "").commit("Code");
    repo.git(&["checkout", "-q", "main"]);
    repo.write("CLAUDE.md", "Always use pnpm.\n").commit("Pnpm");
    repo.git(&["checkout", "-q", "--detach"]);
    repo.git(&["merge", "-q", "--no-edit", "topic"]);
    assert_eq!(each(&repo.json("check --base main")["findings"], "commit"), [yarn]);
}

#[test]
fn a_branch_cannot_raise_its_own_budget() {
    let repo = branch(&[POLICY]);
    repo.write("CLAUDE.md", filler("a", 150))
        .write("ctxgate.toml", "[budget]\nlaunch = 200\n")
        .commit("Raise");
    repo.run("check --base main").exits(1).says("--policy-from head").says("raises `launch` from 100 to 200");
    assert_eq!(
        repo.findings("check --base main --policy-from head"),
        ["warning policy-loosened ctxgate.toml:2"]
    );
}

#[test]
fn a_branch_cannot_excuse_itself_in_a_comment() {
    let excused = "<!-- ctxgate: allow broken-import: generated later -->\n@gone.md\n";
    let repo = branch(&[("x.ts", "")]);
    repo.write("CLAUDE.md", excused).stage().run("check --staged").exits(0);
    repo.commit("Excuse");
    repo.run("check --base main").exits(1).says("--policy-from head");
    repo.run("check --base main --policy-from head").exits(0);

    let repo = branch(&[("CLAUDE.md", excused), ("gone.md", "Here.\n")]);
    repo.remove("gone.md").commit("Delete");
    repo.run("check --base main").exits(0);
}

#[test]
fn a_base_without_a_policy_has_the_defaults() {
    let repo = branch(&[("x.ts", "")]);
    repo.write_all(&[("ctxgate.toml", "[budget]\nlaunch = 20000\n"), ("CLAUDE.md", &filler("a", 16_000))])
        .commit("Both");
    assert_eq!(
        repo.findings("check --base main"),
        ["error budget CLAUDE.md:1", "warning policy-loosened ctxgate.toml:2"]
    );
    repo.run("check --base main --policy-from head").exits(0);
}

#[test]
fn a_first_policy_is_held_against_the_defaults() {
    let repo = branch(&[("x.ts", "")]);
    repo.write("ctxgate.toml", "[checks]\nsecret = \"off\"\n").commit("Adopt");
    assert_eq!(repo.findings("check --base main"), ["warning policy-loosened ctxgate.toml:2"]);
}

#[test]
fn unknown_and_unrelated_revisions_are_refused() {
    let repo = repo(&[("x.ts", "")]);
    repo.run("check --base nowhere").refuses("unknown revision `nowhere`");
    repo.run("check --base=--all").refuses("unknown revision `--all`");
    repo.run("log nowhere..HEAD").refuses("nowhere..HEAD");
    repo.run("scan --rev HEAD:x.ts").refuses("HEAD:x.ts");
    repo.git(&["checkout", "-q", "--orphan", "alone"]);
    repo.commit("Alone");
    repo.run("check --base main").refuses("no history in common");
}

#[test]
fn a_comment_that_moves_to_another_block_is_a_new_one() {
    let comment = "<!-- ctxgate: allow broken-import: generated -->";
    let repo = repo(&[("CLAUDE.md", &format!("{comment}\n@gen.md\n\nText.\n"))]);
    repo.write("CLAUDE.md", format!("@gen.md\n\nText.\n\n{comment}\n@gone.md\n")).commit("Move it");
    let expected = [
        "error broken-import CLAUDE.md:1",
        "error broken-import CLAUDE.md:6",
        "warning policy-loosened CLAUDE.md:5",
    ];
    assert_eq!(repo.findings("check --base HEAD~"), expected);
    repo.write("CLAUDE.md", format!("@gen.md\n\nText.\n\n{comment}\n@built.md\n")).commit("Edit its block");
    assert_eq!(repo.findings("check --base HEAD~"), [""; 0]);
}

#[test]
fn mending_a_finding_and_deleting_its_exception_is_only_credited() {
    let policy = "[[allow]]\ncheck = \"broken-import\"\nreason = \"old\"\n";
    let repo = repo(&[("ctxgate.toml", policy), ("CLAUDE.md", "@gone.md\n")]);
    repo.write("CLAUDE.md", "Hi.\n").commit("Mend");
    assert_eq!(repo.findings("check --base HEAD~"), ["warning stale-allow ctxgate.toml:2"]);
    let report = repo.write("ctxgate.toml", "").stage().json("check --staged");
    repo.commit("Tidy");
    assert_eq!(brief(&report["findings"]), [""; 0]);
    let report = repo.json("check --base HEAD~2");
    assert_eq!(brief(&report["findings"]), [""; 0]);
    assert_eq!(brief(&report["fixed"]), ["error broken-import CLAUDE.md:1"]);
}

#[test]
fn an_edit_merges_with_a_rename_on_the_other_side() {
    for [editor, mover] in [["topic", "main"], ["main", "topic"]] {
        let own = filler("a", 40);
        let repo = branch(&[POLICY, ("a/CLAUDE.md", &own)]);
        repo.git(&["checkout", "-q", editor]);
        repo.write("a/CLAUDE.md", own + &filler("i", 40)).commit("Grow");
        repo.git(&["checkout", "-q", mover]);
        repo.git(&["mv", "a", "b"]);
        repo.write("CLAUDE.md", filler("one", 40)).commit("Move");
        repo.run("check --base main --head topic").exits(1).says("once the branch is merged");
    }
}

#[test]
fn a_comparison_is_not_taken_for_a_whole_check() {
    let repo = repo(&[("CLAUDE.md", "@gone.md\n")]);
    let category = |line| repo.run(line).json()["runs"][0]["automationDetails"].clone();
    assert_ne!(category("check --format sarif"), category("check --base main --format sarif"));
    repo.run("check --staged").exits(0).says("nothing is staged");
    assert!(!repo.write("x.ts", "").stage().run("check --staged").stdout.contains("nothing is staged"));
}

#[test]
fn what_git_would_not_commit_is_no_uncommitted_instruction() {
    let repo = repo(&[
        (".gitattributes", "*.md text\n"),
        ("CLAUDE.md", "One.\n"),
        ("AGENTS.md", "-> CLAUDE.md"),
        ("sparse/CLAUDE.md", "Two.\n"),
    ]);
    let is_told = || repo.run("check --base main").stdout.contains("`--uncommitted` adds them");
    repo.git(&["sparse-checkout", "set", "--sparse-index", "other"]);
    repo.write("CLAUDE.md", "One.\r\n");
    assert!(!is_told());
    repo.remove("AGENTS.md");
    assert!(is_told());
}

#[test]
fn a_plain_base_says_when_it_left_out_uncommitted_instructions() {
    let skill = ".claude/skills/s/SKILL.md";
    for (path, is_told) in [("CLAUDE.md", true), ("new/CLAUDE.md", true), (skill, true), ("notes.md", false)]
    {
        let repo = repo(&[("CLAUDE.md", "Hello.\n"), (skill, "Deploy.\n")]);
        let run = repo.write(path, "Changed.\n").run("check --base main");
        assert_eq!(run.stdout.contains("`--uncommitted` adds them"), is_told, "{path}: {run:?}");
    }
}
