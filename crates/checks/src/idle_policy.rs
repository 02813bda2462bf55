use ctxgate_context::snapshot::Dir;
use ctxgate_policy::config::Paths;

use crate::prelude::*;

declare! {
    /// A `[[require]]`, `[[forbid]]` or `[[budget.override]]` that matches nothing.
    ///
    /// Such an entry looks like a guard, and guards nothing. Each pattern of its `paths` counts on its own, and
    /// so does the `file` of a `[[forbid]]`.
    ///
    /// It is an error in the change that moves or removes the last file of a `[[require]]` or `[[forbid]]`,
    /// or moves a forbidden `file`, and leaves the entry as it was.
    /// Correct the entry, or delete it.
    IdlePolicy = "idle-policy", Warning, has_errors_too
}

/// One pattern of an entry.
struct Pattern<'a> {
    table: &'static str,
    written: &'a str,
    paths: Paths,
    span: Range<usize>,
    /// Whether it says which files have to get, or must not get, some instructions.
    is_demand: bool,
}

impl Pattern<'_> {
    fn of(policy: &Policy) -> Vec<Pattern<'_>> {
        let overrides = policy.overrides.iter().map(|one| ("budget.override", &one.paths, false));
        let demands = [("require", &policy.require), ("forbid", &policy.forbid)];
        let demands =
            demands.into_iter().flat_map(|(table, all)| all.iter().map(move |one| (table, &one.paths, true)));
        let mut patterns = Vec::new();
        let mut add = |table, written, pattern: String, span: &Range<usize>, is_demand| {
            let paths = Paths::new(vec![pattern]).ok();
            patterns.extend(paths.map(|paths| Pattern {
                table,
                written,
                paths,
                span: span.clone(),
                is_demand,
            }));
        };
        for (table, all, is_demand) in overrides.chain(demands) {
            for written in all.written.iter().filter(|written| !written.starts_with('!')) {
                add(table, written, written.clone(), &all.span, is_demand);
            }
        }
        // A forbidden file that is gone cannot load, so that is an error only if it has moved.
        for one in &policy.forbid {
            add("forbid", &one.file, Paths::literal(&one.file), &one.span, false);
        }
        patterns
    }

    fn subject(&self) -> String {
        format!("{} {}", self.table, self.written)
    }

    fn is_idle(&self, snapshot: &Snapshot) -> bool {
        self.paths.verdict("", true) != Some(true) && !self.matches_under(snapshot, snapshot.root())
    }

    fn matches_under(&self, snapshot: &Snapshot, dir: &Dir) -> bool {
        snapshot.list(dir).iter().any(|(name, node)| {
            let path = dir.path_of(name);
            self.paths.verdict(&path, node.as_dir().is_some()) == Some(true)
                || node.as_dir().is_some_and(|below| {
                    self.paths.may_match_under(&path) && self.matches_under(snapshot, below)
                })
        })
    }
}

impl StateCheck for IdlePolicy {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let idle =
            Pattern::of(side.policy).into_iter().filter(|pattern| pattern.is_idle(side.world.snapshot()));
        idle.map(|pattern| self.finding(side.policy, &pattern, "matches no file")).collect()
    }

    /// Each side is held against its own policy, so that a change can bring its entries up to date.
    fn compare_one(&self, change: &Change) -> Difference {
        let mut difference = Difference::default();
        if change.policy_change.is_none() && change.delta.comings_and_goings().next().is_none() {
            return difference;
        }
        let (older, newer) = change
            .policy_change
            .map_or((change.newer.policy, change.newer.policy), |own| (&own.older, &own.newer));
        let known: Vec<String> = Pattern::of(older).iter().map(Pattern::subject).collect();
        for pattern in Pattern::of(newer) {
            let is_known = known.contains(&pattern.subject());
            let mut changed = change.delta.comings_and_goings();
            if is_known
                && !changed.any(|changed| pattern.paths.contains(&changed.path, changed.involves_dir()))
            {
                continue;
            }
            let was_idle = is_known && pattern.is_idle(change.older.world.snapshot());
            match (was_idle, pattern.is_idle(change.newer.world.snapshot())) {
                (true, false) => difference.fixed.push(self.finding(newer, &pattern, "matches no file")),
                (false, true) if is_known => {
                    let mut finding = self.finding(newer, &pattern, "matches no file after this change");
                    let moved = change.destination(pattern.written.trim_matches(['/', '*']));
                    let is_voided = pattern.is_demand || pattern.table == "forbid" && moved.is_some();
                    if let Some(moved) = moved {
                        finding.help = format!("its files are now in {moved}: correct the entry");
                    }
                    difference.new.push(if is_voided { finding.level(Level::Error) } else { finding });
                }
                (false, true) => difference.new.push(self.finding(newer, &pattern, "matches no file")),
                _ => {}
            }
        }
        difference
    }
}

impl IdlePolicy {
    fn finding(&self, policy: &Policy, pattern: &Pattern, fault: &str) -> Finding {
        let message =
            format!("`{}` in a `[[{}]]` of {} {fault}", pattern.written, pattern.table, policy.path);
        let finding = Finding::new(self, policy.spot(pattern.span.clone()), message);
        finding.subject(pattern.subject()).help("correct the entry, or delete it")
    }
}
