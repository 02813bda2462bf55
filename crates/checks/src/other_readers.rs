//! An `AGENTS.md` also serves tools that read no rule, skill or import. Advice must not take text from them unsaid.

use crate::prelude::*;

/// Whether the file is some directory's `AGENTS.md`, perhaps through a link.
pub(crate) fn is_shared(side: &Side, id: FileId) -> bool {
    side.real(id).name() == claude::AGENTS || side.world.layout().is_agents_file(id)
}

/// `help`, which takes text out of the file, with what that would mean for its other readers.
pub(crate) fn with_caveat(side: &Side, id: FileId, help: String) -> String {
    if !is_shared(side, id) {
        return help;
    }
    format!(
        "{help}. Codex and other tools read this file but no rules, so leave a link to what you move, or move it \
         to a package's AGENTS.md"
    )
}
