//! The help of a finding about cost. It says how much has to go, and names only ways that can save that much.

use ctxgate_compare::costs::Measure;
use ctxgate_context::Load;

use crate::{other_readers::with_caveat, prelude::*};

/// How many tokens a context has to lose: what it has gained past its budget, or else past its `growth`.
pub(super) fn excess(measure: &Measure) -> Tokens {
    let before = measure.before.map_or(Tokens(0), |before| before.cost);
    // One that has not grown has moved to a place with a lower budget.
    let allowed = if before < measure.after { measure.budget.max(before) } else { measure.budget };
    match measure.after.over(allowed) {
        Tokens(0) => measure.growth().over(measure.limits.growth),
        excess => excess,
    }
}

/// What to do about `load`, the file that is to blame in `measure`. `part` names its costliest part.
pub(super) fn help(
    side: &Side,
    measure: &Measure,
    load: &Load,
    part: &str,
    needed: Tokens,
    is_newly_loaded: bool,
) -> String {
    let is_at_root_launch = side.world.launch_context("").contains(load.file);
    let is_enough = side.world.document(load.file).tokens() >= needed;
    let is_plain_import = matches!(load.why, Why::Import(..)) && is_newly_loaded || !side.is_prose(load.file);
    let way = match load.why {
        _ if load.scope == Scope::Memory => {
            "move details from the index into topic files, which load only when Claude opens them".into()
        }
        _ if is_plain_import && is_enough => {
            "name the file in backticks instead of importing it, so that Claude reads it only when needed"
                .into()
        }
        Why::MatchedRule => format!("shorten {part}, or narrow the rule's `paths:`"),
        // A rule for a directory's own files loads on a read there just as its CLAUDE.md does.
        _ if measure.kind == ContextKind::Read || !is_at_root_launch => format!(
            "shorten {part}, or move text into a skill or a linked document, which Claude opens only when needed"
        ),
        _ => format!("shorten {part}, or cut as much from older text. `ctxgate slim` shows what could move"),
    };
    let help = format!("cut {needed:#}: {way}");
    // Dropping an import leaves the file as it is.
    if is_plain_import && is_enough { help } else { with_caveat(side, load.file, help) }
}
