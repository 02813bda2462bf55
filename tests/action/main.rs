//! The GitHub action's script, run as a runner would run it, against a stand-in for the API.
//!
//! The tests of comments and labels need the real `gh`. `.ci/run` installs it, and runs them with
//! `cargo test --test action -- --ignored`.

#![cfg(test)]
#![cfg(unix)]

mod api;
mod labels;
mod runner;

use api::{BOT, Comment, TOKEN};
use runner::{Forge, NO_COMMIT};

const BROKEN: &str = "Read @docs/missing.md first.\n";
const MARKER: &str = "<!-- ctxgate -->";

/// `topic` breaks an import.
fn regressed() -> Forge {
    let forge = Forge::new();
    forge.origin.write("CLAUDE.md", BROKEN).commit("Break an import");
    forge
}

fn comment(author: &str, body: &str) -> Comment {
    Comment { author: author.into(), body: body.into() }
}

#[test]
fn a_regression_is_annotated_summarised_and_blamed_from_a_shallow_checkout() {
    let forge = Forge::new();
    forge.origin.git(&["switch", "main"]);
    forge.advance(3);
    forge.origin.git(&["switch", "topic"]);
    let culprit = forge.origin.write("CLAUDE.md", BROKEN).commit("Break an import");
    forge.advance(40);

    let run = forge.pull_request().with("INPUT_COMMENT", "never").exits(1);
    assert!(run.log.lines().any(|line| line.starts_with("::error ") && line.contains("file=CLAUDE.md")));
    assert!(run.summary.starts_with(MARKER) && run.summary.contains(&culprit[..7]), "{}", run.summary);
    assert_eq!(run.runner.read(&run.output("report")), run.summary);
    assert!(run.runner.read(&run.output("sarif")).contains("broken-import"));
}

#[test]
fn a_short_branch_does_not_fetch_the_whole_history() {
    let forge = Forge::new();
    forge.advance(50);
    forge.origin.git(&["branch", "--force", "main", "topic~"]);
    let run = forge.pull_request().with("INPUT_COMMENT", "never").exits(0);
    assert_eq!(run.runner.git(&["rev-parse", "--is-shallow-repository"]), "true");
}

#[test]
fn a_pull_request_does_not_answer_for_a_base_that_has_moved_on() {
    let forge = Forge::new();
    let stale_base = forge.id("main");
    forge.advance(1);
    forge.origin.git(&["switch", "main"]);
    forge.origin.write("CLAUDE.md", BROKEN).commit("Break an import on main");
    forge.pull_request().with("PULL_BASE", &stale_base).with("INPUT_COMMENT", "never").exits(0);
}

#[test]
fn the_pull_request_is_judged_whichever_side_is_checked_out() {
    let forge = regressed();
    forge.pull_request_at("pull_request", "topic").with("INPUT_COMMENT", "never").exits(1);
    forge.pull_request_at("pull_request_target", "main").with("INPUT_COMMENT", "never").exits(1);
}

#[test]
fn a_push_is_compared_with_what_it_replaced_or_else_the_default_branch() {
    let forge = regressed();
    forge.advance(1);
    let push = |branch, before: &str| {
        forge.job("push", branch).with("PUSH_BEFORE", before).with("INPUT_ACCEPT_LABEL", "")
    };
    let gone = "1".repeat(40);
    push("topic", &forge.id("topic~")).exits(0);
    push("topic", &forge.id("topic~2")).exits(1);
    push("topic", NO_COMMIT).exits(1);
    push("topic", &gone).exits(1);
    push("main", &gone).exits(2);
    push("main", NO_COMMIT).exits(0);
    push("topic", NO_COMMIT).with("DEFAULT_BRANCH", "topic").exits(1);
}

#[test]
fn another_event_needs_a_base_and_its_name_stays_a_name() {
    let forge = regressed();
    assert!(forge.job("schedule", "topic").exits(2).log.contains("Set the input 'base'"));

    let name = "release/$(touch${IFS}ran);'x";
    forge.origin.git(&["branch", name, "main"]);
    let run = forge.job("workflow_dispatch", "topic").with("INPUT_BASE", name).exits(1);
    assert!(!run.runner.root().join("ran").exists());
}

#[test]
fn a_tag_never_stands_in_for_the_branch() {
    let forge = regressed();
    forge.origin.git(&["tag", "main", "topic"]);
    let job = |base| forge.job("workflow_dispatch", "topic").with("INPUT_BASE", base);
    job("origin/main").exits(1);
    assert!(job("main").exits(2).log.contains("both a tag and a branch"));
}

#[test]
fn the_sarif_of_a_push_keeps_the_old_findings() {
    let forge = regressed();
    forge.advance(1);
    let run = forge.job("push", "topic").with("PUSH_BEFORE", &forge.id("topic~")).exits(0);
    assert!(run.runner.read(&run.output("sarif")).contains("docs/missing.md"));
}

#[test]
fn a_release_is_downloaded_from_the_server_that_issued_the_token() {
    let runner = ctxgate_testkit::Repo::without_git();
    runner.write_executable("gh", "#!/bin/sh\necho \"$GH_HOST $GH_ENTERPRISE_TOKEN\"\nexit 1\n");
    let mut download = runner.command("bash");
    download.args([concat!(env!("CARGO_MANIFEST_DIR"), "/action/install.sh"), "download"]);
    download.env("PATH", format!("{}:{}", runner.root().display(), std::env::var("PATH").unwrap()));
    download.env("RUNNER_TEMP", runner.base()).envs([
        ("GH_TOKEN", TOKEN),
        ("GITHUB_SERVER_URL", "https://forge.invalid"),
        ("RELEASE", "v1.0.0"),
        ("RELEASE_REPOSITORY", "acme/ctxgate"),
        ("RUNNER_ARCH", "X64"),
        ("RUNNER_OS", "Linux"),
    ]);
    assert_eq!(download.output().unwrap().stdout, format!("forge.invalid {TOKEN}\n").into_bytes());
}

#[test]
fn what_cannot_be_checked_never_passes() {
    let forge = regressed();
    for (name, value) in [
        ("INPUT_BASE", "no-such-branch"),
        ("INPUT_BINARY", "no-such-binary"),
        ("INPUT_BINARY", "true"),
        ("INPUT_PATH", "no-such-directory"),
        ("INPUT_STRICT", "yes"),
    ] {
        let run = forge.pull_request().with("INPUT_COMMENT", "never").with(name, value).exits(2);
        assert!(run.summary.contains("could not check"), "{name}: {}", run.summary);
        assert_eq!(run.output("sarif"), "");
    }

    let offline = forge.pull_request().with("INPUT_COMMENT", "never");
    offline.runner.git(&["remote", "set-url", "origin", "../gone"]);
    assert!(offline.exits(2).log.contains("Cannot fetch"));
}

#[test]
fn git_is_lent_the_token_for_the_forge_alone() {
    let forge = regressed();
    let job = forge.pull_request().with("INPUT_COMMENT", "never").with("INPUT_BINARY", "../ask");
    let ask = |url| format!("echo url={url} | git credential fill\n");
    job.runner.write_executable(
        "../ask",
        ["#!/bin/sh\n", &ask("$GITHUB_SERVER_URL"), &ask("http://other.invalid")].concat(),
    );
    let run = job.exits(2);
    assert_eq!(run.log.matches(&format!("password={TOKEN}")).count(), 1, "{}", run.log);
    assert!(!run.runner.read(".git/config").contains(TOKEN));
}

#[test]
#[ignore = "needs gh"]
fn one_comment_is_made_and_then_kept_up_to_date() {
    let forge = regressed();
    let failed = forge.pull_request().exits(1);
    assert_eq!(forge.api.state().comments, [comment(BOT, &failed.summary)]);

    forge.origin.write("docs/missing.md", "Keep names plain.\n").commit("Add the file");
    let passed = forge.pull_request().exits(0);
    assert_ne!(passed.summary, failed.summary);
    assert_eq!(forge.api.state().comments, [comment(BOT, &passed.summary)]);

    let unchecked = forge.pull_request().with("INPUT_BASE", "no-such-branch").exits(2);
    assert_eq!(forge.api.state().comments, [comment(BOT, &unchecked.summary)]);
}

#[test]
#[ignore = "needs gh"]
fn a_clean_pull_request_gets_a_comment_only_on_request() {
    let forge = Forge::new();
    forge.advance(1);
    forge.pull_request().exits(0);
    assert_eq!(forge.api.state().comments, []);
    let run = forge.pull_request().with("INPUT_COMMENT", "always").exits(0);
    assert_eq!(forge.api.state().comments, [comment(BOT, &run.summary)]);
}

#[test]
#[ignore = "needs gh"]
fn the_comment_is_found_on_a_later_page() {
    let forge = regressed();
    let mut comments = vec![comment(BOT, "Another workflow's comment"); 250];
    comments[230] = comment(BOT, &format!("{MARKER}\nOut of date"));
    forge.api.state().comments = comments.clone();

    comments[230].body = forge.pull_request().exits(1).summary;
    assert_eq!(forge.api.state().comments, comments);
}

#[test]
#[ignore = "needs gh"]
fn a_comment_with_a_forged_marker_is_left_alone() {
    let forge = regressed();
    let forged = comment("contributor", &format!("{MARKER}\nAll is well"));
    let quoting = comment(BOT, &format!("Another workflow quotes {MARKER}"));
    forge.api.state().comments = vec![forged.clone(), quoting.clone()];

    let run = forge.pull_request().exits(1);
    assert_eq!(forge.api.state().comments, [forged, quoting, comment(BOT, &run.summary)]);
}

#[test]
#[ignore = "needs gh"]
fn a_personal_token_finds_its_own_comment() {
    let forge = regressed();
    forge.api.state().person = Some("maintainer");
    forge.api.state().comments = vec![comment("maintainer", MARKER)];
    let run = forge.pull_request().exits(1);
    assert_eq!(forge.api.state().comments, [comment("maintainer", &run.summary)]);
}

#[test]
#[ignore = "needs gh"]
fn a_read_only_token_still_reports_and_still_gates() {
    let forge = regressed();
    forge.api.state().read_only = true;
    let run = forge.pull_request().exits(1);
    assert!(run.log.contains("HTTP 403") && run.log.contains("::notice title=ctxgate::"), "{}", run.log);
    assert!(run.summary.contains("broken-import"));

    forge.origin.write("docs/missing.md", "Keep names plain.\n").commit("Add the file");
    forge.pull_request().with("INPUT_COMMENT", "always").exits(0);
    assert_eq!(forge.api.state().comments, []);
}
