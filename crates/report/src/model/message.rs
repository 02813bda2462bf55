//! The reports of `init` and `hook`, whose whole answer is a few sentences.

use ctxgate_engine::init::Initialised;
use ctxgate_policy::{FILE_NAME, Limits};

use crate::prelude::*;

#[derive(Serialize)]
pub struct Message {
    pub message: String,
}

impl Message {
    pub fn new(text: &str) -> Self {
        Self { message: text.trim_end().into() }
    }

    pub fn of_init(Initialised { policy, outcome, findings }: &Initialised) -> Self {
        let Limits { launch, read, listing, .. } = policy.limits;
        let mut text = format!(
            "Wrote {FILE_NAME}, with budgets of {launch:#} at launch, {read} on a read and {} for skills and subagents.\n",
            listing.unwrap_or_default()
        );
        if findings.iter().any(|finding| finding.info.is_about_cost) {
            text +=
                &format!("That is more than the default, which is {} at launch. ", Limits::default().launch);
            text += "`ctxgate slim` shows how to load less.\n";
        }
        if outcome.allowed > 0 {
            text +=
                &format!("It has exceptions for {} that already stood. ", count(outcome.allowed, "finding"));
            text += "Delete each once it is mended.\n";
        }
        if outcome.fails(false) {
            text += "`ctxgate check` still fails: a credential gets no exception.\n";
        }
        text += "\nNext:\n";
        text += "  ctxgate check          see what is wrong now. With --history, also what has gone stale\n";
        let repairable = findings.iter().filter(|finding| finding.is_repairable()).count();
        if repairable > 0 {
            text += &format!("  ctxgate fix            repair {}\n", count(repairable, "finding"));
        }
        text += "  ctxgate hook install   check each commit\n";
        text += "  git add ctxgate.toml   share the policy with your team";
        Self::new(&text)
    }
}
