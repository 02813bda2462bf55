//! Puts the quickest cure first in each finding's help.

use crate::{prelude::*, slim};

/// `findings` are those of `world`.
pub(crate) fn advise(
    workspace: &Workspace,
    world: &Arc<World>,
    policy: &Arc<Policy>,
    findings: &mut [Finding],
) {
    slim::advise(workspace, world, policy, findings);
    lead_with_fix(findings);
}

pub(crate) fn lead_with_fix(findings: &mut [Finding]) {
    for finding in findings {
        if let Some(command) = finding.repair_command() {
            finding.help = format!("`{command}` repairs this. By hand: {}", finding.help);
        }
    }
}
