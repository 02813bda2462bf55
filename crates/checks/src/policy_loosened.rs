use std::collections::BTreeSet;

use ctxgate_context::{AgentsMode, Tokens};

use ctxgate_compare::PolicyChange;
use ctxgate_policy::{
    CheckInfo, ContextKind, Limits, Policy,
    config::{Override, Paths, Requirement},
    text::exceptions,
};

use crate::prelude::*;

declare! {
    /// A change that makes the gate itself more lenient.
    ///
    /// It reports a budget raised, a level lowered, an exception or an `ignore` added, and a requirement
    /// removed, so that a reviewer sees what the diff of `ctxgate.toml` means. Exceptions in comments count.
    ///
    /// Only a comparison reports it. Its level comes from the older policy and no exception covers it, so
    /// with `policy-loosened = "error"` no commit can lift the gate that judges it.
    PolicyLoosened = "policy-loosened", Warning, guards_policy
}

impl ChangeCheck for PolicyLoosened {
    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        Difference::against_each(changes, |change| self.regressions(change))
    }
}

impl PolicyLoosened {
    fn regressions(&self, change: &Change) -> Difference {
        let mut new = self.new_comments(change);
        if let Some(PolicyChange { older: old, newer: policy }) = change.policy_change {
            let found = with_moves(old, change).into_iter().map(|moved| loosenings(&moved, policy));
            let fewest = found.chain([loosenings(old, policy)]).min_by_key(Vec::len).unwrap_or_default();
            new.extend(fewest.into_iter().map(|(key, subject, what)| {
                let at = policy.document.source.match_indices(&key).map(|(at, _)| at).find(|&at| {
                    !policy.document.source[..at].rsplit('\n').next().is_some_and(|line| line.contains('#'))
                });
                let spot = at.map_or(Spot::path(&policy.path), |at| policy.spot(at..at + key.len()));
                Finding::new(self, spot, format!("this change {what}")).subject(subject)
            }));
        }
        let older = change.policy_change.map_or(change.newer.policy, |policies| &policies.older);
        let level = older.level_of(self.info().id).unwrap_or(self.info().level);
        let help = "if that is meant, have whoever owns the policy review it";
        Difference {
            new: new.into_iter().map(|finding| finding.level(level).help(help)).collect(),
            fixed: Vec::new(),
        }
    }

    fn new_comments(&self, change: &Change) -> Vec<Finding> {
        let mut found = Vec::new();
        let (side, older) = (change.newer, change.older.world);
        let instructions = change.rewritten().into_iter().filter(|(id, _)| side.is_prose(*id));
        let instructions = instructions
            .map(|(id, old)| (side.real(id), old.map(|old| older.document(old)), side.world.document(id)));
        let listed = crate::listed::rewritten(change, side, older).into_iter();
        let listed = listed.map(|file| {
            (&file.real, older.folders().file(&file.real).map(|old| old.document()), file.document())
        });
        for (path, old, document) in instructions.chain(listed) {
            let mut known = old.map(|old| exceptions::of(old).to_vec()).unwrap_or_default();
            let mut comments = exceptions::of(document).to_vec();
            let old_text = old.map_or("", |old| &old.source);
            // Those that kept their reason pair up first. Any other that has a partner is only reworded.
            comments.sort_by_key(|comment| known.iter().all(|known| known.reason != comment.reason));
            for comment in comments {
                let Some(check) = &comment.check else { continue };
                match known.iter().position(|known| comment.continues(&document.source, known, old_text)) {
                    Some(at) => drop(known.swap_remove(at)),
                    None => {
                        let message =
                            format!("this change adds an exception for `{check}` in {}", side.show(path));
                        found.push(
                            Finding::new(
                                self,
                                Spot::file(side.show(path), document).at(comment.span.clone()),
                                message,
                            )
                            .subject(format!("{check}: {}", comment.reason)),
                        );
                    }
                }
            }
        }
        found
    }
}

/// The older policy, had its paths followed what the change moves.
fn with_moves(old: &Policy, change: &Change) -> Option<Policy> {
    let moved = old.document.source.split_inclusive(['"', '\'']).map(|text| {
        let path = text.trim_start_matches(['!', '/']).trim_end_matches(['"', '\'', '/', '*']);
        change.destination(path).map_or(text.into(), |newer| text.replacen(path, &newer, 1))
    });
    Policy::parse(&old.path, &moved.collect::<String>(), &old.checks).ok()
}

/// For each: some text to point at in the newer policy, a subject, and what the change does.
fn loosenings(old: &Policy, new: &Policy) -> Vec<(String, String, String)> {
    const UNLIMITED: Tokens = Tokens(u64::MAX);
    let mut found = Vec::new();
    let limits = |limits: Limits| {
        [
            ("launch", limits.launch),
            ("read", limits.read),
            ("listing", limits.listing.unwrap_or(UNLIMITED)),
            ("growth", limits.growth),
            ("tolerance", limits.tolerance),
            ("file-lines", Tokens(limits.file_lines)),
        ]
    };
    // Each pattern of either side stands for the directories that it matches.
    let patterns: BTreeSet<&str> = [old, new]
        .iter()
        .flat_map(|policy| &policy.overrides)
        .flat_map(|one| &one.paths.written)
        .map(|pattern| pattern.trim())
        .collect();
    let mut raised = Vec::new();
    for pattern in std::iter::once("").chain(patterns) {
        let example = example(pattern);
        let at = |policy: &Policy| {
            let names = |one: &Override| {
                one.paths.written.iter().any(|own| own.trim() == pattern && !pattern.starts_with('!'))
                    || one.paths.contains(&example, true)
            };
            limits(policy.limits_with(|at| !pattern.is_empty() && names(&policy.overrides[at])))
        };
        for ((key, before), (_, after)) in
            at(old).into_iter().zip(at(new)).filter(|((_, before), (_, after))| after > before)
        {
            if !raised.contains(&(key, before, after)) {
                raised.extend(pattern.is_empty().then_some((key, before, after)));
                let (text, place) = if pattern.is_empty() {
                    (key, String::new())
                } else {
                    (pattern, format!(" for `{pattern}`"))
                };
                found.push((
                    text.into(),
                    format!("{key}{place}"),
                    match after {
                        UNLIMITED => format!("removes `{key}`{place}, which was {before}"),
                        _ => format!("raises `{key}`{place} from {before} to {after}"),
                    },
                ));
            }
        }
    }
    for kind in [ContextKind::Launch, ContextKind::Read] {
        if old.limits.is_chosen(kind)
            && !new.limits.is_chosen(kind)
            && new.limits.budget(kind) <= old.limits.budget(kind)
        {
            let what = format!("removes `{kind}`, whose default lets a context that is over it grow");
            found.push((kind.to_string(), kind.to_string(), what));
        }
    }
    for CheckInfo { id, level: usual, has_errors_too, .. } in
        if new.is_default() { &old.checks } else { &new.checks }
    {
        let level = |policy: &Policy| policy.level_of(id);
        // Any level in the policy replaces those of all the check's findings.
        let highest = if *has_errors_too { Level::Error } else { *usual };
        let (before, after) = (level(old).unwrap_or(highest), level(new).unwrap_or(highest));
        if after < before || level(old) == Some(Level::Error) && level(new).is_none() && *usual < Level::Error
        {
            let to = level(new).map_or("its default", Level::name);
            found.push((
                id.to_string(),
                id.to_string(),
                format!("lowers `{id}` from {} to {to}", before.name()),
            ));
        }
    }
    if new.context_window > old.context_window {
        let [before, after] = [old, new].map(|policy| Tokens(policy.context_window));
        let what = format!("raises `context-window` from {before} to {after}");
        found.push(("context-window".into(), "context-window".into(), what));
    }
    let reads_agents = |policy: &Policy| {
        matches!(policy.agents_md, AgentsMode::ClaudeMdOrAgentsMd | AgentsMode::ClaudeMdAndAgentsMd)
    };
    if new.agents_md != old.agents_md
        && (!reads_agents(new) && reads_agents(old) || new.agents_md == AgentsMode::ManagedOnly)
    {
        found.push((
            "agents-md".into(),
            "agents-md".into(),
            "sets `agents-md` so that fewer files are counted".into(),
        ));
    }
    for pattern in widened(&old.ignore.written, &new.ignore.written) {
        found.push((
            pattern.clone(),
            format!("ignore {pattern}"),
            format!("makes `ignore` cover `{}`", pattern.trim_start_matches('!')),
        ));
    }
    for allow in &new.allow {
        let lasting = || {
            old.allow.iter().filter(|known| {
                known.check == allow.check
                    && (known.fingerprints.is_empty()
                        || !allow.fingerprints.is_empty()
                            && allow.fingerprints.iter().all(|own| known.fingerprints.contains(own)))
                    && known.until.is_none_or(|until| allow.until.is_some_and(|own| own <= until))
            })
        };
        let known: Vec<String> = lasting().flat_map(|known| known.paths.written.clone()).collect();
        let added = if allow.paths.written.is_empty() {
            vec!["/".into()]
        } else {
            widened(&known, &allow.paths.written)
        };
        if !added.is_empty() && !lasting().any(|known| known.paths.written.is_empty()) {
            let paths = added.join("`, `");
            found.push((
                allow.reason.clone(),
                format!("allow {} {paths}", allow.check),
                format!("adds or extends an exception for `{}` in `{paths}`", allow.check),
            ));
        }
    }
    for (table, before, after) in
        [("require", &old.require, &new.require), ("forbid", &old.forbid, &new.forbid)]
    {
        for Requirement { paths, file, .. } in before {
            let kept: Vec<String> = after
                .iter()
                .filter(|demand| demand.file == *file)
                .flat_map(|demand| demand.paths.written.clone())
                .collect();
            for pattern in widened(&kept, &paths.written) {
                found.push((
                    file.clone(),
                    format!("{table} {file} {pattern}"),
                    format!("removes the `[[{table}]]` of {file} for `{pattern}`"),
                ));
            }
        }
    }
    found
}

/// A path that a pattern matches.
fn example(pattern: &str) -> String {
    let path = pattern.trim().trim_start_matches('!').replace("**", "x").replace(['*', '?'], "x");
    ctxgate_context::join("", &path).unwrap_or_default()
}

/// The patterns by which `wide` can match more than `narrow`: those it adds, and negations that it drops.
fn widened(narrow: &[String], wide: &[String]) -> Vec<String> {
    let known = Paths::new(narrow.to_vec()).unwrap_or_default();
    // One that is not anchored also matches further down.
    let floats =
        |pattern: &str| !pattern.trim().trim_end_matches('/').contains('/') || pattern.contains("**/");
    let is_covered = |pattern: &str| {
        known.contains(&example(pattern), true)
            && (!floats(pattern) || known.contains(&format!("x/{}", example(pattern)), true))
    };
    let added = wide
        .iter()
        .filter(|pattern| !pattern.starts_with('!') && !narrow.contains(pattern) && !is_covered(pattern));
    added
        .chain(
            narrow
                .iter()
                .filter(|pattern| pattern.starts_with('!') && !wide.is_empty() && !wide.contains(pattern)),
        )
        .cloned()
        .collect()
}
