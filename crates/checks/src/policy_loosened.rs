use ctxgate_compare::PolicyChange;
use ctxgate_context::AgentsMode;
use ctxgate_policy::{
    CheckInfo,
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
        Difference::against_each(changes, |change| {
            let mut new = self.new_comments(change);
            if let Some(PolicyChange { older, newer }) = change.policy_change {
                let found = with_moves(older, change).into_iter().map(|moved| Loosenings::of(&moved, newer));
                let fewest = found.chain([Loosenings::of(older, newer)]).min_by_key(Vec::len);
                new.extend(fewest.unwrap_or_default());
            }
            let older = change.policy_change.map_or(change.newer.policy, |policies| &policies.older);
            let level = older.level_of(self.info().id).unwrap_or(self.info().level);
            let help = "if that is meant, have whoever owns the policy review it";
            Difference::only_new(new.into_iter().map(|finding| finding.level(level).help(help)).collect())
        })
    }
}

impl PolicyLoosened {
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
                if let Some(at) =
                    known.iter().position(|was| comment.continues(&document.source, was, old_text))
                {
                    known.swap_remove(at);
                    continue;
                }
                let spot = Spot::file(side.show(path), document).at(comment.span.clone());
                let message = format!("this change adds an exception for `{check}` in {}", spot.path);
                found.push(Finding::new(self, spot, message).subject(format!("{check}: {}", comment.reason)));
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

/// The ways in which one policy is more lenient than an older one.
struct Loosenings<'a> {
    old: &'a Policy,
    new: &'a Policy,
    found: Vec<Finding>,
}

impl<'a> Loosenings<'a> {
    fn of(old: &'a Policy, new: &'a Policy) -> Vec<Finding> {
        let mut all = Self { old, new, found: Vec::new() };
        all.in_limits();
        all.in_levels();
        all.in_scope();
        all.in_exceptions();
        all.in_demands("require", &old.require, &new.require);
        all.in_demands("forbid", &old.forbid, &new.forbid);
        all.found
    }

    /// Points at `text` in the newer policy, and says `what` the change does.
    fn add(&mut self, text: &str, subject: &str, what: &str) {
        let source = &self.new.document.source;
        let is_comment = |at: usize| source[..at].rsplit('\n').next().is_some_and(|line| line.contains('#'));
        let at = source.match_indices(text).map(|(at, _)| at).find(|&at| !is_comment(at));
        let spot = at.map_or(Spot::path(&self.new.path), |at| self.new.spot(at..at + text.len()));
        self.found.push(Finding::new(&PolicyLoosened, spot, format!("this change {what}")).subject(subject));
    }

    fn in_limits(&mut self) {
        let (old, new, mut raised) = (self.old, self.new, Vec::new());
        // Each pattern of either side stands for the directories that it matches.
        let written = old.overrides.iter().chain(&new.overrides).flat_map(|one| &one.paths.written);
        let patterns: BTreeSet<&str> = written.map(|pattern| pattern.trim()).collect();
        for pattern in std::iter::once("").chain(patterns) {
            let place = if pattern.is_empty() { String::new() } else { format!(" for `{pattern}`") };
            for ((key, before), (_, after)) in
                limits_for(old, pattern).into_iter().zip(limits_for(new, pattern))
            {
                if after > before && !raised.contains(&(key, before, after)) {
                    raised.extend(pattern.is_empty().then_some((key, before, after)));
                    let what = match after {
                        UNLIMITED => format!("removes `{key}`{place}, which was {before}"),
                        _ => format!("raises `{key}`{place} from {before} to {after}"),
                    };
                    self.add(if pattern.is_empty() { key } else { pattern }, &format!("{key}{place}"), &what);
                }
            }
        }
        for kind in [ContextKind::Launch, ContextKind::Read] {
            let is_unset = old.limits.is_chosen(kind) && !new.limits.is_chosen(kind);
            if is_unset && new.limits.budget(kind) <= old.limits.budget(kind) {
                let key = &kind.to_string();
                self.add(
                    key,
                    key,
                    &format!("removes `{key}`, whose default lets a context that is over it grow"),
                );
            }
        }
    }

    fn in_levels(&mut self) {
        let checks = if self.new.is_default() { &self.old.checks } else { &self.new.checks };
        for CheckInfo { id, level: usual, has_errors_too, .. } in checks {
            let (old, new) = (self.old.level_of(id), self.new.level_of(id));
            // Any level in the policy replaces those of all the check's findings.
            let highest = if *has_errors_too { Level::Error } else { *usual };
            let (before, after) = (old.unwrap_or(highest), new.unwrap_or(highest));
            if after < before || old == Some(Level::Error) && new.is_none() && *usual < Level::Error {
                let to = new.map_or("its default", Level::name);
                self.add(id, id, &format!("lowers `{id}` from {} to {to}", before.name()));
            }
        }
    }

    /// In what is counted, and where.
    fn in_scope(&mut self) {
        let (old, new) = (self.old, self.new);
        if new.context_window > old.context_window {
            let [before, after] = [old, new].map(|policy| Tokens(policy.context_window));
            let what = format!("raises `context-window` from {before} to {after}");
            self.add("context-window", "context-window", &what);
        }
        let (was, is) = (old.agents_md, new.agents_md);
        let reads_agents =
            |mode| matches!(mode, AgentsMode::ClaudeMdOrAgentsMd | AgentsMode::ClaudeMdAndAgentsMd);
        if is != was && (!reads_agents(is) && reads_agents(was) || is == AgentsMode::ManagedOnly) {
            self.add("agents-md", "agents-md", "sets `agents-md` so that fewer files are counted");
        }
        for pattern in widened(&old.ignore.written, &new.ignore.written) {
            let what = format!("makes `ignore` cover `{}`", pattern.trim_start_matches('!'));
            self.add(&pattern, &format!("ignore {pattern}"), &what);
        }
    }

    fn in_exceptions(&mut self) {
        for allow in &self.new.allow {
            let mut lasting = self.old.allow.iter().filter(|known| {
                known.check == allow.check
                    && (known.fingerprints.is_empty()
                        || !allow.fingerprints.is_empty()
                            && allow.fingerprints.iter().all(|own| known.fingerprints.contains(own)))
                    && known.until.is_none_or(|until| allow.until.is_some_and(|own| own <= until))
            });
            let known: Vec<String> = lasting.clone().flat_map(|known| known.paths.written.clone()).collect();
            let own = &allow.paths.written;
            let added = if own.is_empty() { vec!["/".into()] } else { widened(&known, own) };
            if !added.is_empty() && !lasting.any(|known| known.paths.written.is_empty()) {
                let (check, paths) = (allow.check, added.join("`, `"));
                let what = format!("adds or extends an exception for `{check}` in `{paths}`");
                self.add(&allow.reason, &format!("allow {check} {paths}"), &what);
            }
        }
    }

    fn in_demands(&mut self, table: &str, before: &[Requirement], after: &[Requirement]) {
        for Requirement { paths, file, .. } in before {
            let kept = after.iter().filter(|demand| demand.file == *file);
            let kept: Vec<String> = kept.flat_map(|demand| demand.paths.written.clone()).collect();
            for pattern in widened(&kept, &paths.written) {
                let what = format!("removes the `[[{table}]]` of {file} for `{pattern}`");
                self.add(file, &format!("{table} {file} {pattern}"), &what);
            }
        }
    }
}

const UNLIMITED: Tokens = Tokens(u64::MAX);

/// Each limit by its key, where `pattern` matches. The empty one stands for `[budget]` itself.
fn limits_for(policy: &Policy, pattern: &str) -> [(&'static str, Tokens); 6] {
    let example = example(pattern);
    let names = |one: &Override| {
        one.paths.written.iter().any(|own| own.trim() == pattern && !pattern.starts_with('!'))
            || one.paths.contains(&example, true)
    };
    let limits = policy.limits_with(|at| !pattern.is_empty() && names(&policy.overrides[at]));
    [
        ("launch", limits.launch),
        ("read", limits.read),
        ("listing", limits.listing.unwrap_or(UNLIMITED)),
        ("growth", limits.growth),
        ("tolerance", limits.tolerance),
        ("file-lines", Tokens(limits.file_lines)),
    ]
}

/// A path that a pattern matches.
fn example(pattern: &str) -> String {
    let path = pattern.trim().trim_start_matches('!').replace("**", "x").replace(['*', '?'], "x");
    join("", &path).unwrap_or_default()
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
    let added = wide.iter().filter(|own| !own.starts_with('!') && !narrow.contains(own) && !is_covered(own));
    let dropped = narrow.iter().filter(|own| own.starts_with('!') && !wide.is_empty() && !wide.contains(own));
    added.chain(dropped).cloned().collect()
}
