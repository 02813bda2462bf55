//! What a missing path stood for in earlier commits, and what became of it.

use ctxgate_compare::{
    Successors,
    timeline::{Age, Timeline},
};

use super::resolve::Named;
use crate::prelude::*;

/// Those of the `dated` paths, newest first, that were there at their age. Each comes with [`Named::former`].
pub(super) fn former_paths<'n, 'a>(
    timeline: &Timeline,
    dated: Vec<(Age, &'n Named<'a>)>,
) -> Vec<(Age, &'n Named<'a>, (&'a str, String))> {
    // Going back from one such age to the next, these are the paths that were there and no longer are.
    let mut gone: FxHashMap<&str, BTreeSet<String>> =
        dated.iter().map(|(_, named)| (named.name(), BTreeSet::new())).collect();
    let (mut stale, mut reached) = (Vec::new(), 0);
    for (age, named) in dated {
        let then = timeline.snapshot(age);
        if reached < age {
            let delta = then.since(timeline.snapshot(std::mem::replace(&mut reached, age)));
            for changed in delta.comings_and_goings() {
                if let Some(paths) = gone.get_mut(file_name(&changed.path)) {
                    paths.remove(&changed.path);
                    paths.extend(changed.after.map(|_| changed.path.clone()));
                }
            }
        }
        let former = named.former(then, gone[named.name()].iter().map(String::as_str));
        stale.extend(former.map(|former| (age, named, former)));
    }
    stale
}

/// Today's path of what the change at `age` removes, if that was a rename, and so was each later removal.
pub(super) fn latest_name(timeline: &Timeline, age: Age, path: &str) -> Option<String> {
    let new =
        Successors::new(timeline.snapshot(age + 1), timeline.snapshot(age), timeline.delta(age)).of(path)?;
    if timeline.snapshot(0).node(&new).is_some() {
        return Some(new);
    }
    latest_name(timeline, timeline.removal(age, |snapshot| snapshot.node(&new).is_some()), &new)
}

/// Says which change, at `age`, did something to a name, as in "which 1a2b3c4d5 moved". With that commit's id.
pub(super) fn removed_in_commit(timeline: &Timeline, age: Age, verb: &str) -> (String, Option<String>) {
    match timeline.commit(age) {
        Some(commit) => (format!("which commit {} {verb}", &commit.id[..9]), Some(commit.id.clone())),
        None => (format!("which uncommitted work {verb}"), None),
    }
}
