//! The report of `audit`.

use std::collections::HashMap;

use ctxgate_context::memory::Inventory;
use ctxgate_engine::{FileChange, audit::LaunchCosts};
use ctxgate_policy::{Finding, Level};
use serde::Serialize;

#[derive(Serialize)]
pub struct Audit {
    pub root: String,
    /// The main worktree first.
    pub worktrees: Vec<Worktree>,
    /// Those that several worktrees share, and those about memory.
    pub findings: Vec<Finding>,
    pub memory: Vec<Inventory>,
    #[serde(skip)]
    pub all: bool,
}

#[derive(Serialize)]
pub struct Worktree {
    pub path: String,
    pub branch: Option<String>,
    pub head: Option<String>,
    /// `ok`, `locked`, `missing` or `unreadable`.
    pub state: &'static str,
    /// A rebase, merge or the like that has stopped half way.
    pub operation: Option<&'static str>,
    /// Why it is unreadable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(flatten)]
    pub costs: Option<LaunchCosts>,
    /// Its own findings. The counts also take in those that it shares.
    pub findings: Vec<Finding>,
    /// Those whose cost differs from the main worktree's.
    #[serde(skip)]
    pub files: Vec<FileChange>,
    pub errors: usize,
    pub warnings: usize,
}

impl Audit {
    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().chain(self.worktrees.iter().flat_map(|worktree| &worktree.findings))
    }

    /// Every finding once, gravest first, each with its worktrees.
    pub fn listed_findings(&self) -> Vec<Finding> {
        let own = self.worktrees.iter().flat_map(|worktree| {
            worktree.findings.iter().cloned().map(|mut finding| {
                finding.worktrees = vec![worktree.path.clone()];
                finding
            })
        });
        let mut findings: Vec<Finding> = self.findings.iter().cloned().chain(own).collect();
        findings.sort_by_key(|finding| (std::cmp::Reverse(finding.level), finding.check));
        findings
    }

    /// The same for people, who know a worktree by its branch.
    pub(crate) fn findings_by_branch(&self) -> Vec<Finding> {
        let branches: HashMap<_, _> = self
            .worktrees
            .iter()
            .filter_map(|worktree| Some((&worktree.path, worktree.branch.as_ref()?)))
            .collect();
        let mut findings = self.listed_findings();
        for name in findings.iter_mut().flat_map(|finding| &mut finding.worktrees) {
            if let Some(branch) = branches.get(name) {
                name.clone_from(branch);
            }
        }
        findings
    }

    /// What the others are measured against: the main worktree, or in a bare repository the first.
    pub fn baseline(&self) -> Option<&LaunchCosts> {
        self.worktrees.iter().find(|worktree| worktree.state != "missing")?.costs.as_ref()
    }

    /// Fills in each worktree's numbers of errors and warnings.
    pub fn count(&mut self) {
        for worktree in &mut self.worktrees {
            let shared = self.findings.iter().filter(|finding| finding.worktrees.contains(&worktree.path));
            let levels: Vec<Level> = shared.chain(&worktree.findings).map(|finding| finding.level).collect();
            [worktree.errors, worktree.warnings] = [Level::Error, Level::Warning]
                .map(|level| levels.iter().filter(|own| **own == level).count());
        }
    }
}

impl Worktree {
    /// The branch, with all that is unusual about the worktree.
    pub fn status(&self) -> String {
        let detached = || {
            self.head
                .as_ref()
                .map_or("no HEAD".into(), |id| format!("detached at {}", crate::text::short(id)))
        };
        let remarks: Vec<&str> =
            self.operation.into_iter().chain((self.state != "ok").then_some(self.state)).collect();
        let branch = self.branch.clone().unwrap_or_else(detached);
        if remarks.is_empty() { branch } else { format!("{branch} ({})", remarks.join(", ")) }
    }

    /// The change in launch tokens against `baseline`: at the root, or if none there, in the costliest directory.
    pub fn change_from(&self, baseline: Option<&LaunchCosts>) -> String {
        match self.costs.as_ref().zip(baseline) {
            Some((own, main)) if own.root_launch_tokens != main.root_launch_tokens => {
                own.root_launch_tokens.change_from(main.root_launch_tokens)
            }
            Some((own, main)) => own.max_launch_tokens.change_from(main.max_launch_tokens),
            None => String::new(),
        }
    }
}
