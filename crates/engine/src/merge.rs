//! Merges a branch onto a base that has moved on, in memory and only as exactly as the checks need.
//!
//! `git merge-tree` would write objects into the repository, and run the merge drivers that it names.

use ctxgate_compare::Successors;
use ctxgate_context::snapshot::{Changed, Edit, Edits, Kind, is_notable};
use similar::TextMerge;

use crate::prelude::*;

/// An instruction file that both sides changed in ways that do not merge by themselves.
pub(crate) struct Conflict {
    pub path: String,
}

/// The edits that bring a branch's changes onto `base`. `None` if the base has not moved on since the fork.
pub(crate) fn edits(base: &Snapshot, branch: &Comparison) -> Result<Option<Edits>, Conflict> {
    // After merges in both directions there are several forks, and no one answer.
    let [fork] = &branch.baselines[..] else { return Ok(None) };
    let (original, tip) = (fork.world.snapshot(), branch.world.snapshot());
    let moved_on = base.since(original);
    let theirs: FxHashMap<&str, &Changed> =
        moved_on.iter().map(|changed| (&*changed.path, changed)).collect();
    if theirs.is_empty() {
        return Ok(None);
    }
    let is_instructions = |path: &str| {
        let loads = |world: &ctxgate_context::World| world.file_at(path).is_some();
        is_notable(path.as_bytes()) || loads(&branch.world) || loads(&fork.world)
    };
    let (our_moves, their_moves) =
        (Successors::new(original, tip, &fork.delta), Successors::new(original, base, &moved_on));
    // `None` if the texts conflict. Each side has the file at a path of its own.
    let merged = |path: &str, ours: &str, theirs: &str| {
        let (original, ours, theirs) = (original.text(path)?, tip.text(ours)?, base.text(theirs)?);
        let merge = TextMerge::from_lines(&original, &ours, &theirs);
        (!merge.is_conflicted()).then(|| Edit::Write(merge.to_string().into_bytes().into()))
    };
    // The edits for a file that both sides changed. An edit on one side follows a rename on the other.
    let reconciled = |ours: &Changed, theirs: &Changed| {
        let path = &*ours.path;
        Some(match (ours.is_edit(), theirs.is_edit()) {
            (true, true) => vec![(path.to_owned(), merged(path, path, path)?)],
            (true, false) if theirs.after.is_none() && is_instructions(path) => {
                let moved = their_moves.of(path)?;
                vec![(moved.clone(), merged(path, path, &moved)?)]
            }
            (false, true) if ours.after.is_none() && is_instructions(path) => {
                let moved = our_moves.of(path)?;
                vec![(moved.clone(), merged(path, &moved, path)?), (path.to_owned(), Edit::Delete)]
            }
            _ => return None,
        })
    };
    let mut edits = Edits::new();
    for ours in fork.delta.iter().filter(|changed| !changed.is_dir()) {
        let path = &ours.path;
        let is_there = ours.after.is_some_and(|(kind, _)| kind != Kind::Dir);
        let own = if is_there { Edit::CopyFrom(tip.clone()) } else { Edit::Delete };
        match theirs.get(&**path) {
            // A renamed file may have its merged text already.
            None => _ = edits.entry(path.clone()).or_insert(own),
            Some(theirs) if theirs.after == ours.after => {}
            Some(theirs) => match reconciled(ours, theirs) {
                Some(both) => edits.extend(both),
                None if is_instructions(path) => return Err(Conflict { path: path.clone() }),
                // A conflict in code is for git to report. Until then the base's side stands.
                None => {}
            },
        }
    }
    Ok(Some(edits))
}
