//! `[[allow]]`, and exceptions in comments.

use crate::common::*;

const ROOT: (&str, &str) = ("CLAUDE.md", "Always use pnpm.\n");
const LEGACY: (&str, &str) = ("legacy/CLAUDE.md", "Always use yarn.\n");

fn allow(rest: &str) -> String {
    format!(
        "[[allow]]\ncheck = \"conflict\"\npaths = [\"/legacy/CLAUDE.md\"]\nreason = \"Migrating\"\n{rest}"
    )
}

#[test]
fn an_exception_covers_its_check_and_paths_until_its_day() {
    finds(&[ROOT, LEGACY, ("ctxgate.toml", &allow("until = 2999-01-01"))], &[]);
    finds(
        &[ROOT, LEGACY, ("new/CLAUDE.md", LEGACY.1), ("ctxgate.toml", &allow(""))],
        &["error conflict new/CLAUDE.md:1"],
    );
    finds(
        &[ROOT, LEGACY, ("ctxgate.toml", &allow("until = \"2020-01-01\""))],
        &["error conflict legacy/CLAUDE.md:1", "warning stale-allow ctxgate.toml:2"],
    );
}

#[test]
fn an_exception_that_matches_nothing_is_stale() {
    finds(&[ROOT, ("ctxgate.toml", &allow(""))], &["warning stale-allow ctxgate.toml:2"]);
    regresses(
        &[ROOT, LEGACY, ("ctxgate.toml", &allow(""))],
        &[(LEGACY.0, "Mended.\n")],
        &["warning stale-allow ctxgate.toml:2"],
    );
    finds(
        &[("CLAUDE.md", "<!-- ctxgate: allow duplicate: old -->\nHello.\n")],
        &["warning stale-allow CLAUDE.md:1"],
    );
}

#[test]
fn an_exception_for_a_models_verdict_fails_nothing_and_stays() {
    let commented = ("CLAUDE.md", "<!-- ctxgate: allow conflict: the judge is wrong -->\nHello.\n");
    let policy = "[[allow]]\ncheck = \"conflict\"\nreason = \"Judge: they differ on purpose\"\n";
    let repo = repo(&[commented, ("ctxgate.toml", policy)]);
    repo.run("check --strict").exits(0);
    repo.run("tighten").exits(0);
    assert!(repo.read("ctxgate.toml").contains("[[allow]]"));
}

#[test]
fn a_comment_covers_the_next_block_and_costs_nothing() {
    let excused = "<!-- ctxgate: allow broken-import: built later -->\r\n\r\n@one.md\r\n\r\n@two.md\r\n";
    finds(&[("CLAUDE.md", excused)], &["error broken-import CLAUDE.md:5"]);
    let tokens = |text| repo(&[("CLAUDE.md", text)]).json("explain")["tokens"].clone();
    assert_eq!(tokens(excused), tokens("@one.md\n\n@two.md\n"));
    finds(
        &[("CLAUDE.md", "- @one.md <!-- ctxgate: allow broken-import: built later -->\n- @two.md\n")],
        &["error broken-import CLAUDE.md:2"],
    );
    finds(&[ROOT, (LEGACY.0, "<!--ctxgate:allow conflict : Migrating-->\nAlways use yarn.\n")], &[]);
}

#[test]
fn a_comment_covers_its_files_frontmatter() {
    finds(
        &[(".claude/rules/r.md", &rule("later/**", "<!-- ctxgate: allow dead-glob: planned -->\nBody."))],
        &[],
    );
}

#[test]
fn a_malformed_comment_covers_nothing_and_says_so() {
    for comment in ["allow broken-import", "allow broken-imports: why", "ignore broken-import: why"] {
        finds(
            &[("CLAUDE.md", &format!("<!-- ctxgate: {comment} -->\n@gone.md\n"))],
            &["error broken-import CLAUDE.md:2", "warning stale-allow CLAUDE.md:1"],
        );
    }
    finds(
        &[("CLAUDE.md", "```\n<!-- ctxgate: allow broken-import: shown -->\n```\n@gone.md\n")],
        &["error broken-import CLAUDE.md:4"],
    );
}

#[test]
fn a_dead_link_is_new_once_its_comment_goes_however_often_it_stands() {
    let link = "See [guide](docs/gone.md).\n";
    let excused = format!("<!-- ctxgate: allow stale-path: later -->\n{link}");
    for times in 1..4 {
        let after = vec![link; times].join("\n");
        regresses(&[("CLAUDE.md", &excused)], &[("CLAUDE.md", &after)], &["warning stale-path CLAUDE.md:1"]);
    }
}

#[test]
fn a_place_that_no_comment_covers_is_new_though_an_excused_one_stood() {
    let excused = "<!-- ctxgate: allow conflict: for now -->\nAlways use yarn.\n";
    let files = [("CLAUDE.md", "Always use pnpm.\n"), ("old/CLAUDE.md", excused)];
    let again = format!("{excused}\nYou must use yarn.\n");
    regresses(&files, &[("old/CLAUDE.md", &again)], &["error conflict old/CLAUDE.md:4"]);
    regresses(&files, &[("old/CLAUDE.md", "Always use yarn.\n")], &["error conflict old/CLAUDE.md:1"]);
    regresses(&files, &[("old/CLAUDE.md", &format!("{excused}\nBe kind.\n"))], &[]);
}
