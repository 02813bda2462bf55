//! The report of `audit`.

use ctxgate_context::memory::Inventory;
use ctxgate_engine::audit::{Audited, LaunchCosts, State};

use crate::prelude::*;

#[derive(Serialize)]
pub struct Audit {
    pub root: String,
    /// The main worktree first.
    pub worktrees: Vec<Audited>,
    /// Those that several worktrees share, and those about memory.
    pub findings: Vec<Finding>,
    pub memory: Vec<Inventory>,
    #[serde(skip)]
    pub all: bool,
}

impl Audit {
    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().chain(self.worktrees.iter().flat_map(|worktree| &worktree.findings))
    }

    /// Every finding once, gravest first, each with its worktrees.
    pub fn listed_findings(&self) -> Vec<Finding> {
        let own = self.worktrees.iter().flat_map(|worktree| {
            let placed = |it: &Finding| Finding { worktrees: vec![worktree.path.clone()], ..it.clone() };
            worktree.findings.iter().map(placed)
        });
        let mut findings: Vec<Finding> = self.findings.iter().cloned().chain(own).collect();
        findings.sort_by_key(|finding| (std::cmp::Reverse(finding.level), finding.check));
        findings
    }

    /// The same for people, who know a worktree by its branch.
    pub(crate) fn findings_by_branch(&self) -> Vec<Finding> {
        let branches = self.worktrees.iter().filter_map(|it| Some((&it.path, it.branch.as_ref()?)));
        let branches: HashMap<_, _> = branches.collect();
        let mut findings = self.listed_findings();
        for name in findings.iter_mut().flat_map(|finding| &mut finding.worktrees) {
            if let Some(branch) = branches.get(name) {
                name.clone_from(branch);
            }
        }
        findings
    }

    /// What the others are measured against: the main worktree, or in a bare repository the first.
    pub(crate) fn baseline(&self) -> Option<&LaunchCosts> {
        self.worktrees.iter().find(|worktree| worktree.state != State::Missing)?.costs.as_ref()
    }

    /// The change in launch tokens against the baseline: at the root, or if none there, in the costliest directory.
    pub(crate) fn change_to(&self, own: &LaunchCosts) -> String {
        match self.baseline() {
            Some(main) if own.root_launch_tokens != main.root_launch_tokens => {
                own.root_launch_tokens.change_from(main.root_launch_tokens)
            }
            Some(main) => own.max_launch_tokens.change_from(main.max_launch_tokens),
            None => String::new(),
        }
    }
}

/// The branch, with all that is unusual about the worktree.
pub(crate) fn status(Audited { branch, head, state, operation, .. }: &Audited) -> String {
    let detached = || head.as_ref().map_or("no HEAD".into(), |id| format!("detached at {}", short(id)));
    let remarks: Vec<&str> =
        operation.iter().copied().chain((*state != State::Ok).then(|| state.name())).collect();
    let branch = branch.clone().unwrap_or_else(detached);
    if remarks.is_empty() { branch } else { format!("{branch} ({})", remarks.join(", ")) }
}
