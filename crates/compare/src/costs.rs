//! Holds each directory's costs against its budgets, and against its costs under the older instructions.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use ctxgate_context::{Area, Context, FileId, Tokens, World, ancestors, claude, file_name, upwards};
use ctxgate_policy::{ContextKind, Limits, Row};
use rustc_hash::FxHashMap;

use crate::{change::Change, side::Side};

/// One context of one directory.
#[derive(Clone, Copy)]
pub struct Measure<'a> {
    pub area: &'a Area,
    pub kind: ContextKind,
    pub context: &'a Arc<Context>,
    pub limits: Limits,
    pub budget: Tokens,
    pub after: Tokens,
    pub before: Option<Before<'a>>,
}

/// The same context under the older instructions. Of a merge's parents it is the costliest.
#[derive(Clone, Copy)]
pub struct Before<'a> {
    pub change: &'a Change<'a>,
    pub context: &'a Arc<Context>,
    pub cost: Tokens,
}

fn context_of<'a>(world: &'a World, area: &'a Area, kind: ContextKind) -> (&'a Arc<Context>, Tokens) {
    let context = match kind {
        ContextKind::Launch => &area.launch,
        ContextKind::Read => area.costliest_read(world.costs()).0,
    };
    (context, world.costs().of(context))
}

/// Whether a person would start the client there. Nobody does in a tool's own folder, such as `.claude` or
/// `.github`, unless it has been given instructions of its own, and nobody does in a skill there.
pub fn is_launched_in(world: &World, dir: &str) -> bool {
    if !dir.starts_with('.') && !dir.contains("/.") {
        return true;
    }
    let mut lineage = upwards(dir);
    let has_place = |dir: &str| world.layout().place(&world.view().root.join(dir)).is_some();
    !dir.split('/').any(|name| name == claude::DIR)
        && lineage.find(|dir| has_place(dir) || file_name(dir).starts_with('.')).is_none_or(has_place)
        && !is_in_skill(world, dir)
}

/// Whether `dir` is a skill's folder, or lies in one.
pub fn is_in_skill(world: &World, dir: &str) -> bool {
    upwards(dir)
        .any(|dir| !dir.is_empty() && world.snapshot().node(&format!("{dir}/{}", claude::SKILL)).is_some())
}

/// Hands `visit` the launch and the read of every directory that is not ignored. It may pass over those whose
/// costs the changes leave as they are.
pub fn measure<'a>(side: &Side<'a>, changes: &'a [Change<'a>], mut visit: impl FnMut(Measure<'a>)) {
    // An edit of one package's own file changes no cost outside that package.
    let bounds = match changes {
        [Change { edited, .. }] if edited.len() == 1 => side.world.layout().bounds(edited[0]),
        _ => "",
    };
    let mut olders: Vec<_> = changes
        .iter()
        .map(|change| (change, change.older_instructions().atlas().areas_around(bounds)))
        .collect();
    let mut areas = Vec::new();
    for (area, limits, is_ignored) in side.policy.survey(side.world.atlas(), bounds) {
        areas.clear();
        areas.extend(olders.iter_mut().filter_map(|(change, areas)| Some((*change, areas.next()?))));
        let launch = is_launched_in(side.world, area.path()).then_some(ContextKind::Launch);
        for kind in launch.into_iter().chain([ContextKind::Read]).filter(|_| !is_ignored) {
            let (context, after) = context_of(side.world, area, kind);
            let before = areas.iter().map(|&(change, area)| {
                let (context, cost) = context_of(change.older_instructions(), area, kind);
                // A directory that moves with its imports and rules adjusted may cost what it did in its old place.
                let origin = (cost < after).then(|| change.origin(area.path())).flatten();
                let (context, cost) = origin
                    .map(|origin| context_of(change.older.world, origin, kind))
                    .filter(|(_, was)| *was > cost)
                    .map_or((context, cost), |(context, was)| (context, was.min(after)));
                Before { change, context, cost }
            });
            let before = before.max_by_key(|before| before.cost);
            visit(Measure { area, kind, context, limits, budget: limits.budget(kind), after, before });
        }
    }
}

/// A way in which a change can alter the cost of a context.
#[derive(Clone, Copy)]
pub enum Shift {
    Any,
    /// In either direction, with more than its kind's limit on one side.
    Above {
        launch: Tokens,
        read: Tokens,
    },
    RiseOfMoreThan(Tokens),
    Fall,
}

impl Shift {
    fn is(self, before: Tokens, after: Tokens) -> bool {
        match self {
            Self::Any => before != after,
            Self::Above { launch, read } => before != after && before.max(after) > launch.min(read),
            Self::RiseOfMoreThan(limit) => after.over(before) > limit,
            Self::Fall => after < before,
        }
    }

    /// Goes by bounds alone. The two worlds share their layout.
    fn is_possible(self, older: &World, newer: &World) -> bool {
        match self {
            Self::Any => true,
            Self::Above { launch, read } => {
                [newer, older].iter().any(|world| world.may_cost_more_than(launch, read))
            }
            Self::RiseOfMoreThan(limit) => newer.most_growth_since(older) > limit,
            Self::Fall => older.most_growth_since(newer).0 > 0,
        }
    }
}

/// Whether some context could show `shift`. It spares a walk over all directories.
pub fn may_differ(changes: &[Change], shift: Shift) -> bool {
    changes.iter().all(|change| {
        change.touches_instructions()
            && (!change.keeps_layout()
                || shift.is_possible(change.older_instructions(), change.newer.world) && {
                    let (after, before) =
                        (change.newer.world.costs().all(), change.older_instructions().costs().all());
                    before.iter().zip(after).any(|(&before, &after)| shift.is(before, after))
                })
    })
}

/// The tokens that each file adds to a context, counting a file that loads twice twice.
pub fn shares(world: &World, context: &Context) -> BTreeMap<FileId, Tokens> {
    let mut shares = BTreeMap::new();
    for id in context.files() {
        let share = shares.entry(id).or_default();
        *share = *share + world.document(id).tokens();
    }
    shares
}

impl<'a> Measure<'a> {
    pub fn growth(&self) -> Tokens {
        self.after.over(self.before.map_or(Tokens(0), |before| before.cost))
    }

    /// What each file has added, or costs in a plain check, most first.
    pub fn contributions(&self, side: &Side) -> Vec<(FileId, Tokens)> {
        let older = self
            .before
            .map(|before| (before.change, shares(before.change.older_instructions(), before.context)));
        let was =
            |id| older.as_ref().and_then(|(change, shares)| shares.get(&change.older_file(id)?).copied());
        let added = shares(side.world, self.context)
            .into_iter()
            .map(|(id, share)| (id, share.over(was(id).unwrap_or_default())));
        let mut added: Vec<_> = added.filter(|(_, added)| added.0 > 0).collect();
        added.sort_by_key(|&(id, added)| (Reverse(added), side.real(id)));
        added
    }

    /// The older file that lost the most, by its id on the older side.
    pub fn relieved_by(&self, side: &Side) -> Option<FileId> {
        let before = self.before?;
        let now: FxHashMap<_, _> = shares(side.world, self.context)
            .into_iter()
            .filter_map(|(id, share)| Some((before.change.older_file(id)?, share)))
            .collect();
        let lost = shares(before.change.older_instructions(), before.context)
            .into_iter()
            .map(|(id, share)| (share.over(now.get(&id).copied().unwrap_or_default()), id));
        lost.max_by_key(|&(lost, id)| (lost, Reverse(before.change.older.real(id)))).map(|(_, id)| id)
    }

    /// Measures with the same key have the same files on both sides.
    pub fn key(&self) -> (*const Context, Option<*const Context>) {
        (Arc::as_ptr(self.context), self.before.map(|before| Arc::as_ptr(before.context)))
    }
}

/// Each directory that differs from those above it, with the least headroom first.
pub fn rows(measures: &[Measure]) -> Vec<Row> {
    let (mut rows, mut open) = (Vec::<Row>::new(), [Vec::<(&str, usize)>::new(), Vec::new()]);
    for &Measure { area, kind, budget, after, before, .. } in measures {
        let (path, open) = (area.path(), &mut open[usize::from(kind == ContextKind::Read)]);
        while open.pop_if(|(above, _)| !ancestors(path).any(|dir| dir == *above)).is_some() {}
        let before = before.map(|before| before.cost);
        let is_alike = |row: &Row| (row.before, row.after, row.budget) == (before, after, budget);
        if let Some(&(_, at)) = open.iter().rfind(|(_, at)| is_alike(&rows[*at])) {
            rows[at].below += 1;
            continue;
        }
        open.push((path, rows.len()));
        let directory = if path.is_empty() { "." } else { path }.into();
        rows.push(Row { directory, context: kind, before, after, budget, below: 0 });
    }
    rows.sort_by_key(|row| (row.context, row.budget.0 as i128 - row.after.0 as i128, Reverse(row.below)));
    rows
}

/// The contexts that cost more or less than under the older instructions.
pub fn changed<'a>(side: &Side<'a>, changes: &'a [Change<'a>]) -> Vec<Row> {
    let mut changed = Vec::new();
    if may_differ(changes, Shift::Any) {
        measure(side, changes, |measure| {
            changed.extend(measure.before.filter(|before| before.cost != measure.after).map(|_| measure))
        });
    }
    rows(&changed)
}
