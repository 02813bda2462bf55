//! Statements that load together and cannot both be followed. `finding.rs` has the manual page.

mod claims;
mod drift;
mod finding;

pub(crate) use claims::Claims;
use claims::{clashes, gist, may_clash, refuse_too_many};
use ctxgate_compare::pairs;
use ctxgate_context::{home, limits};
use ctxgate_statements::{Claim, Relation};
pub use finding::Conflict;
use finding::subject;

use crate::prelude::*;

impl StateCheck for Conflict {
    fn affected(&self, change: &Change) -> Focus {
        let (side, claims) = (change.newer, Claims::of(change.newer));
        // An edit matters only if a claim came or went that clashes with one in a file beside it.
        let matters = |side: &Side, other: &Side, id: FileId| {
            let (own, kept) = (claims.in_file(side, id), claims.in_file(other, id));
            let kept = FxHashSet::from_iter(kept.iter().map(gist));
            let changed: Vec<Claim> =
                own.iter().filter(|claim| !kept.contains(&gist(claim))).cloned().collect();
            let others = || claims.in_each(side, &pairs::companions(side, id));
            may_clash(&claims, &own, &own)
                || !changed.is_empty() && others().iter().any(|other| may_clash(&claims, &changed, other))
        };
        let edited = change
            .edited
            .iter()
            .copied()
            .filter(|&id| matters(side, &change.older, id) || matters(&change.older, side, id));
        let met = pairs::brought_together(
            change,
            |id| claims.in_file(side, id),
            |[a, b]| may_clash(&claims, &a.1, &b.1),
        );
        edited.chain(met).collect()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let claims = Claims::of(side);
        let all = claims.in_each(side, &Vec::from_iter(side.world.layout().file_ids()));
        let wanted = pairs::sharing(side, focus, |id| {
            all[id.index()].iter().map(|claim| (claim.subject, Some(claim.stance)))
        });
        for id in side.world.layout().file_ids().filter(|id| wanted[id.index()]) {
            refuse_too_many(side, id, &all[id.index()]);
        }
        let mut found = Vec::new();
        for (pair, ()) in pairs::together(side, &wanted, focus, |[a, b]| {
            may_clash(&claims, &all[a.index()], &all[b.index()]).then_some(())
        }) {
            let [outer, inner] = pair.files;
            let relation = match pair.is_nested {
                _ if outer == inner => Relation::SameFile,
                true => Relation::Nested,
                false => Relation::Peers,
            };
            let room = (limits::FINDINGS + 1).saturating_sub(found.len()) * 4;
            let mut clashes: Vec<_> =
                clashes(&claims, &all[outer.index()], &all[inner.index()], relation).take(room).collect();
            // Of clashes between the same two statements, the first stands.
            clashes.sort_by_key(|(clash, [a, b])| (!clash.absolute, b.span.start, a.span.start, a.subject));
            let mut places = BTreeSet::new();
            clashes.retain(|(_, [a, b])| places.insert([a.span.start, b.span.start]));
            // "Use pnpm" and "never use yarn" have one quarrel with "use yarn".
            let picks = clashes.iter().rev().filter(|(clash, _)| !clash.is_ban());
            let picks = picks
                .flat_map(|(clash, _)| clash.values.each_ref().map(|value| ((&clash.subject, value), clash)));
            let picks: BTreeMap<_, _> = picks.collect();
            for (clash, [a, b]) in &clashes {
                let pick = clash.values.iter().find_map(|value| picks.get(&(&clash.subject, value)));
                let named = pick.filter(|_| clash.is_ban()).map_or(clash, |pick| pick);
                let finding = self
                    .finding(side, &pair, [a.span.clone(), b.span.clone()], &clash.summary)
                    .subject(subject(&named.subject, &named.values));
                found.push(if clash.absolute { finding.level(Level::Error) } else { finding });
            }
        }
        found
    }

    fn compare_one(&self, change: &Change) -> Difference {
        let mut difference = compare_findings(self, change);
        if difference.new.is_empty() && !change.touches_instructions() {
            return difference;
        }
        for finding in &mut difference.new {
            if is_due_to_code(change, finding) {
                *finding = finding.clone().at_most(Level::Warning).note("a new file brings the two together");
            }
        }
        let drifts = drift::find(change);

        let known: BTreeSet<_> = difference.new.iter().map(Finding::places).collect();
        difference.new.extend(drifts.into_iter().filter(|drift| !known.contains(&drift.places())));
        difference
    }
}

/// Whether both statements were there already, and it takes the newer files to make them load together.
fn is_due_to_code(change: &Change, finding: &Finding) -> bool {
    let (older, newer) = (change.older.world, change.newer.world);
    let older_self = |spot: &Spot| {
        let id = newer.file_at(&spot.path)?;
        let old = change.older_file(id).filter(|&old| change.older.is_live(old))?;
        let stood = older.document(old).source.contains(&newer.document(id).source[spot.span.clone()?]);
        stood.then(|| (old, change.is_rewritten(id) || older.show(old) != spot.path))
    };
    let Some(files) = finding.spots().map(older_self).collect::<Option<Vec<_>>>() else { return false };
    let has_both = |world: &World| {
        let mut contexts = world.atlas().groups().iter().flat_map(|group| group.first.contexts());
        contexts.any(|context| files.iter().all(|&(id, _)| context.contains(id)))
    };
    // The older instructions are moved along with their directory, which would make a move look like new code.
    let has_moved = finding
        .spots()
        .any(|spot| change.renames.older_path(&spot.path).is_none_or(|old| home(old) != home(&spot.path)));
    !has_moved
        && has_both(change.older_instructions())
        && (files.iter().all(|(_, is_changed)| !is_changed) || !has_both(older))
}
