//! The help of a finding about cost.

use ctxgate_compare::{Side, costs::Measure};
use ctxgate_context::{Load, Scope, Why};
use ctxgate_policy::ContextKind;

/// What to do about `load`, the file that is to blame in `measure`. `part` names its costliest part.
pub(super) fn help(side: &Side, measure: &Measure, load: &Load, part: &str, is_newly_loaded: bool) -> String {
    // A rule for a directory's own files loads on a read there just as its CLAUDE.md does.
    let loads_on_read =
        measure.kind == ContextKind::Read && !side.world.launch_context("").contains(load.file);
    let help = match load.why {
        _ if load.scope == Scope::Memory => {
            "move details from the index into topic files, which load only when Claude opens them".into()
        }
        Why::MatchedRule => format!("shorten {part}, or narrow the rule's `paths:`"),
        _ if !side.is_prose(load.file) => {
            "name the file in backticks instead of importing it, so that Claude reads it only when needed"
                .into()
        }
        _ if loads_on_read => format!(
            "shorten {part}, or move it into a skill or a linked document, which Claude opens only when needed"
        ),
        Why::Import(..) if is_newly_loaded => {
            "name the file in backticks instead of importing it, or make it a rule with `paths:`".into()
        }
        Why::Rule => format!(
            "shorten {part}, or give the rule `paths:`, so that it loads only with the files that it is about"
        ),
        _ => {
            format!("move {part} into a rule with `paths:`, which loads only with the files that it is about")
        }
    };
    let moves_text = load.scope != Scope::Memory
        && (loads_on_read || !is_newly_loaded || !matches!(load.why, Why::Import(..)));
    if moves_text { crate::other_readers::with_caveat(side, load.file, help) } else { help }
}
