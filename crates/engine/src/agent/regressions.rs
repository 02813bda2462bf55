//! What uncommitted work makes worse, in a way that the same work cannot excuse.

use ctxgate_context::snapshot::Edits;

use crate::{prelude::*, slim};

pub(super) struct Regressions {
    pub world: &'static World,
    /// Gravest first.
    pub findings: Vec<Finding>,
    /// Why the working tree's policy is invalid, if the committed one is not.
    pub policy_error: Option<String>,
}

impl Regressions {
    /// Those under the committed policy or the working tree's, with no regard to uncommitted exception
    /// comments. With `undo`, which takes one edit back, only those that this edit brought.
    pub fn find(workspace: &'static Workspace, undo: Option<Edits>) -> Result<Self> {
        let repository = workspace.project.repository()?;
        let newer = repository.uncommitted()?;
        let mut olders: Vec<Snapshot> =
            repository.pending_parents()?.iter().map(|parent| repository.snapshot(parent)).collect();
        olders.extend(olders.is_empty().then(|| Snapshot::empty(workspace.project.faults.clone())));
        let (policy, other, policy_error) = match (workspace.policy(&olders[0]), workspace.policy(&newer)) {
            (Ok(committed), Ok(own)) => {
                (committed.clone(), Some(own).filter(|own| !Arc::ptr_eq(own, &committed)), None)
            }
            (Ok(committed), Err(error)) => (committed, None, Some(Secrets::mask(&format!("{error:#}")))),
            (Err(_), own) => (own?, None, None),
        };
        // As in a merge, only what is new against every older side counts. So an edit is blamed neither for
        // earlier work, nor for putting back what is committed.
        olders.extend(undo.map(|undo| newer.edited(&undo).0));

        let under = |policy: Arc<Policy>| {
            let olders = olders.iter().cloned().map(Version::Snapshot).collect();
            let comparison = Comparison::new(workspace, policy, Version::Snapshot(newer.clone()), olders);
            let comparison = keep(comparison.with_first_policy());
            let committed = || comparison.baselines[0].world.clone();
            let mut findings = comparison.outcome(Comments::AlreadyIn(&committed), Vec::new()).findings;
            slim::advise(workspace, &comparison.world, &comparison.policy, &mut findings);
            (&*comparison.world, findings)
        };
        let (world, mut findings) = under(policy);
        findings.extend(other.into_iter().flat_map(|policy| under(policy).1));
        workspace.verify()?;
        findings.sort_by_key(|finding| Reverse(finding.level));
        let mut seen = FxHashSet::default();
        findings.retain(|finding| seen.insert(finding.fingerprint.clone()));
        Ok(Self { world, findings, policy_error })
    }
}
