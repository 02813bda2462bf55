//! The label that lets a pull request bring its own policy.

use crate::{
    BROKEN,
    runner::{Forge, LABEL},
};

/// `topic` breaks an import, and switches off the check for that.
fn self_approved() -> Forge {
    let forge = Forge::new();
    forge.origin.git(&["switch", "main"]);
    forge.origin.write("ctxgate.toml", "").commit("Add a policy");
    forge.origin.git(&["switch", "--force-create", "topic"]);
    forge.origin.write_all(&[("CLAUDE.md", BROKEN), ("ctxgate.toml", "[checks]\nbroken-import = \"off\"\n")]);
    forge.origin.commit("Lift the gate");
    forge
}

#[test]
fn only_the_label_lets_a_pull_request_bring_its_own_policy() {
    let forge = self_approved();
    let job = || forge.pull_request().with("INPUT_COMMENT", "never");
    job().exits(1);
    job().with("PULL_ACCEPTED", "true").exits(0);
    // Loosening the policy is still a warning.
    job().with("PULL_ACCEPTED", "true").with("INPUT_STRICT", "true").exits(1);
}

#[test]
#[ignore = "needs gh"]
fn the_label_also_counts_in_the_merge_queue_and_for_the_push() {
    let forge = self_approved();
    let base = forge.id("main");
    let queue = format!("gh-readonly-queue/main/pr-7-{base}");
    forge.origin.git(&["branch", &queue]);

    for (labels, code) in [(vec!["documentation"], 1), (vec!["documentation", LABEL], 0)] {
        forge.api.state().labels = labels;
        forge.job("merge_group", &queue).with("QUEUE_BASE", &base).exits(code);
        forge.job("push", "topic").with("PUSH_BEFORE", &base).exits(code);
    }
}

#[test]
#[ignore = "needs gh"]
fn the_label_of_any_pull_request_in_a_push_counts_and_an_outage_is_no_answer() {
    let forge = self_approved();
    forge.api.state().labels = vec![LABEL];
    forge.api.state().landed_as = Some(forge.id("topic"));
    forge.advance(2);
    let push = |before| forge.job("push", "topic").with("PUSH_BEFORE", &forge.id(before));
    push("main").exits(0);

    forge.api.state().is_down = true;
    assert!(push("main").exits(2).log.contains("Cannot read whether a label"));
    push("topic~").exits(0);
}

#[test]
#[ignore = "needs gh"]
fn the_label_does_not_cover_a_later_push() {
    let forge = self_approved();
    forge.api.state().labels = vec!["documentation", LABEL];
    let job = |action| forge.pull_request().with("PULL_ACCEPTED", "true").with("PULL_ACTION", action);
    job("edited").exits(0);
    job("edited").with("PULL_FROM_FORK", "true").exits(1);
    job("labeled").with("PULL_FROM_FORK", "true").with("PULL_NEW_LABEL", "true").exits(0);
    assert!(job("synchronize").exits(1).log.contains("add it again"));
    assert_eq!(forge.api.state().labels, ["documentation"]);
}
