//! Every write is whole or absent.

#![cfg(unix)]

use std::{fs, os::unix::fs::PermissionsExt};

use crate::common::*;

const RULE: &str = ".claude/rules/code.md";
const FILES: Files = &[("src/a.ts", ""), (RULE, "---\nglobs: \"src/**\"\n---\nKeep functions short.\n")];

fn shell(repo: &Repo, script: &str) -> std::process::Output {
    repo.command("sh").args(["-c", script, CTXGATE]).output().unwrap()
}

#[test]
fn a_write_that_fails_or_is_killed_changes_nothing() {
    let repo = repo(FILES);
    repo.write("map.html", "The last report").commit("Report");
    for command in ["init", "fix", "scan --output html=map.html"] {
        // A write past the limit kills the process, unless the signal is ignored.
        for (trap, code) in [("trap '' XFSZ;", Some(2)), ("", None)] {
            let output = shell(&repo, &format!("{trap} ulimit -c 0; ulimit -f 0; exec \"$0\" {command}"));
            assert_eq!(output.status.code(), code, "{command}");
            assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "", "{command}");
        }
    }
}

#[test]
fn a_read_only_file_is_left_with_a_message_and_any_other_keeps_its_mode() {
    let repo = repo(FILES);
    let rule = repo.root().join(RULE);
    fs::set_permissions(&rule, PermissionsExt::from_mode(0o444)).unwrap();
    repo.run("fix").says("read-only");
    repo.run(&format!("scan --output json={RULE}")).refuses("read-only");
    assert_eq!(repo.read(RULE), FILES[1].1);

    fs::set_permissions(&rule, PermissionsExt::from_mode(0o640)).unwrap();
    repo.run("fix").exits(0);
    assert!(repo.read(RULE).contains("paths:"));
    assert_eq!(rule.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_report_goes_through_links_and_into_what_the_shell_opened() {
    let repo = repo(FILES);
    repo.link("latest.json", "../report.json").run("scan --output json=latest.json").exits(0);
    assert!(repo.root().join("latest.json").is_symlink() && repo.read("../report.json").contains("contexts"));

    repo.run("scan --output json=/dev/stdout --output html=/dev/null").exits(0).says("\"contexts\"");
    shell(&repo, "{ echo first; \"$0\" scan --output json=/dev/stdout; echo last; } >>../log");
    let log = repo.read("../log");
    assert!(log.starts_with("first\n{") && log.ends_with("last\n"), "{log}");
}
