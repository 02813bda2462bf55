//! The one way to make a comparison, whether of the index, a branch, a commit or some edits.

use ctxgate_compare::{Baseline, PolicyChange};
use ctxgate_context::snapshot::{Delta, Edits};

use crate::prelude::*;

/// One side of a comparison.
#[derive(Clone)]
pub enum Version {
    Snapshot(Snapshot),
    /// One that is known already, in the team view of the comparison's policy.
    World(Arc<World>),
    /// As the newer side: the first older one after these edits.
    Edited(Edits),
}

/// A newer world and the older ones that it is held against, all in the team view of one policy.
pub struct Comparison<'a> {
    pub world: Arc<World>,
    /// One for each parent.
    pub baselines: Vec<Baseline>,
    pub policy: Arc<Policy>,
    workspace: &'a Workspace,
}

impl<'a> Comparison<'a> {
    /// At most one world is built from nothing, and only if none is given. The others are derived from it,
    /// at the cost of what differs. Without `olders`, the older side is empty.
    pub fn new(
        workspace: &'a Workspace,
        policy: Arc<Policy>,
        newer: Version,
        mut olders: Vec<Version>,
    ) -> Self {
        let empty = || Snapshot::empty(workspace.project.faults.clone());
        olders.extend(olders.is_empty().then(|| Version::Snapshot(empty())));
        let snapshot_of = |version: &Version| match version {
            Version::Snapshot(snapshot) => snapshot.clone(),
            Version::World(world) => world.snapshot().clone(),
            Version::Edited(_) => empty(),
        };
        let (snapshot, mut of_edits) = match &newer {
            Version::Edited(edits) => {
                let (snapshot, delta) = snapshot_of(&olders[0]).edited(edits);
                (snapshot, Some(delta))
            }
            _ => (snapshot_of(&newer), None),
        };
        // A snapshot that is asked for its changes borrows the directories that the other has listed.
        let delta = |older: &Version| match older {
            Version::World(known) => snapshot.since(known.snapshot()),
            _ => snapshot_of(older).since(&snapshot).reversed(),
        };
        let deltas: Vec<Delta> =
            olders.iter().map(|older| of_edits.take().unwrap_or_else(|| delta(older))).collect();
        let world = match (newer, &olders[0]) {
            (Version::World(world), _) => world,
            (_, Version::World(known)) => Arc::new(known.across(snapshot, &deltas[0])),
            _ => {
                if deltas.iter().any(|delta| delta.touches_name(|name| name.ends_with(".md"))) {
                    Tokens::warm_up();
                }
                Arc::new(workspace.team_world(snapshot, &policy))
            }
        };
        let baseline = |(older, delta): (Version, Delta)| {
            let older = match older {
                Version::World(known) => known,
                _ => Arc::new(world.across(snapshot_of(&older), &delta)),
            };
            let policy_change =
                policy_change(workspace, &older, &world).filter(|change| !change.older.is_default());
            Baseline { world: older, delta, policy_change }
        };
        let baselines = olders.into_iter().zip(deltas).map(baseline).collect();
        Self { world, baselines, policy, workspace }
    }

    /// Also holds a repository's first policy against the defaults, for when someone else has to accept it.
    pub fn with_first_policy(mut self) -> Self {
        for baseline in &mut self.baselines {
            baseline.policy_change = policy_change(self.workspace, &baseline.world, &self.world);
        }
        self
    }

    /// Another comparison under the same policy.
    pub(crate) fn another(&self, newer: Version, olders: Vec<Version>) -> Self {
        Self::new(self.workspace, self.policy.clone(), newer, olders)
    }

    pub fn gate(&self) -> Gate<'_> {
        self.workspace.gate(&self.policy)
    }

    /// What the newer side makes worse, and what it mends. `extra` findings get the same treatment.
    pub fn outcome(&self, comments: Comments, extra: Vec<Finding>) -> Outcome {
        self.gate().compare(&self.world, &self.baselines, comments, extra)
    }

    /// The contexts that cost more or less than under the older instructions.
    pub fn changed_costs(&self) -> Vec<Row> {
        self.gate().changed_costs(&self.world, &self.baselines)
    }
}

fn policy_change(workspace: &Workspace, older: &World, newer: &World) -> Option<PolicyChange> {
    let (older, newer) = (workspace.policy(older.snapshot()).ok()?, workspace.policy(newer.snapshot()).ok()?);
    (!Arc::ptr_eq(&older, &newer)).then_some(PolicyChange { older, newer })
}
