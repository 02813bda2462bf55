//! `init`: a policy that the repository passes as it is.

use ctxgate_policy::starter;
use ctxgate_source::{os_path, write};

use crate::prelude::*;

pub struct Initialised {
    pub policy: Policy,
    /// A plain check under the new policy.
    pub outcome: Outcome,
    /// The findings before it, with those that it now excuses.
    pub findings: Vec<Finding>,
}

/// Writes the policy, unless there is one.
pub fn init(workspace: &Workspace) -> Result<Initialised> {
    let project = &workspace.project;
    let path = os_path(&project.root.join(FILE_NAME));
    ensure!(path.symlink_metadata().is_err(), "{FILE_NAME} already exists, and is left as it is");
    let main = project.repository().map_or(&project.root, |repository| &repository.main);
    let name = Some(main.name().trim_end_matches(".git"))
        .filter(|name| Policy::is_folder_name(name))
        .unwrap_or("repo");
    let named = Policy::named(name);
    let world = workspace.team_world(project.working_tree(false)?, &named);
    let findings = workspace.gate(&named).inspect(&world, &[], Vec::new()).findings;
    let text = starter(&world, name, &findings);
    let policy = Policy::parse(FILE_NAME, &text, ctxgate_checks::infos())?;
    let outcome = workspace.gate(&policy).inspect(&world, &[], Vec::new());
    workspace.verify()?;
    write::create(&path, text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Initialised { policy, outcome, findings })
}
