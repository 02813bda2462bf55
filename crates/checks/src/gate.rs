//! Runs the checks, and applies the policy to what they find.

use std::cmp::Reverse;

use ctxgate_compare::{Baseline, Memo, costs};
use ctxgate_context::{limits, memory::Store};
use ctxgate_policy::{Identity, Row, Waivers, digest, text::exceptions};
use jiff::civil::Date;

use crate::{
    check::Check,
    prelude::*,
    registry::ALL,
    worktrees::{Peers, WorktreeFiles},
};

#[derive(Clone, Copy)]
pub struct Gate<'a> {
    pub policy: &'a Policy,
    pub memo: &'a Memo,
    /// The day by which exceptions expire.
    pub today: Date,
}

/// Which exception comments count in a comparison.
#[derive(Clone, Copy)]
pub enum Comments<'a> {
    All,
    /// For finding out when a finding arose, whatever covered it then.
    None,
    /// Those on the first older side or in this world, so that a branch cannot lift its own gate.
    AlreadyIn(&'a dyn Fn() -> Arc<World>),
}

#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub fixed: Vec<Finding>,
    /// How many findings an exception covers.
    pub allowed: usize,
    /// Whether a finding stands only because its exception comment is new.
    pub disregarded_comments: bool,
}

impl Outcome {
    pub fn fails(&self, strict: bool) -> bool {
        let lowest = if strict { Level::Warning } else { Level::Error };
        self.findings.iter().any(|finding| finding.level >= lowest)
    }
}

impl<'a> Gate<'a> {
    /// A world as checks see it under this policy.
    pub fn side(&self, world: &'a World) -> Side<'a> {
        Side::new(world, self.policy, self.memo, self.today)
    }

    /// The checks that are on.
    fn checks(&self) -> Vec<Check> {
        let is_on = |check: &Check| !self.policy.is_off(check.info().id) || check.info().guards_policy;
        ALL.iter().copied().filter(is_on).collect()
    }

    /// What is wrong in one world. `extra` findings, such as a model's, get the same treatment.
    pub fn inspect(&self, world: &World, stores: &[Store], extra: Vec<Finding>) -> Outcome {
        let side = self.side(world).with_stores(stores);
        self.inspect_side(&side, extra, &side.waivers())
    }

    /// The same with other exceptions than the policy's.
    pub fn inspect_side(&self, side: &Side, mut found: Vec<Finding>, waivers: &Waivers) -> Outcome {
        let (checks, faults) = (self.checks(), side.world.snapshot().faults());
        // After a fault the outcome counts for nothing anyway.
        for check in checks.iter().take_while(|_| faults.is_clear()) {
            if let Check::State(check) = check {
                found.extend(capped(side.world, check.inspect(side, &Focus::Everything)));
            }
        }
        for check in checks.iter().take_while(|_| faults.is_clear()) {
            if let Check::Exceptions(check) = check {
                found.extend(check.inspect(side, ALL, &found));
            }
        }
        self.conclude(side, found, waivers)
    }

    /// What is new or worse in `newer` against all of `baselines`, and what is mended.
    pub fn compare(
        &self,
        newer: &World,
        baselines: &[Baseline],
        comments: Comments,
        extra: Vec<Finding>,
    ) -> Outcome {
        let side = self.side(newer);
        let changes: Vec<Change> = baselines.iter().map(|older| Change::new(&side, older)).collect();
        let (checks, mut all) = (self.checks(), Difference::only_new(extra));
        // Exception checks come last in the registry.
        for check in checks.iter().take_while(|_| newer.snapshot().faults().is_clear()) {
            let difference = match check {
                Check::State(check) => check.compare(&changes),
                Check::Change(check) => check.compare(&changes),
                Check::Exceptions(check) => {
                    Difference::against_each(&changes, |change| check.compare(change, ALL, &all))
                }
                Check::Worktrees(_) => continue,
            };
            all.new.extend(capped(newer, difference.new));
            all.fixed.extend(capped(newer, difference.fixed));
        }

        let every = side.waivers();
        let established = match comments {
            Comments::AlreadyIn(base) if all.new.iter().any(|finding| every.has_comment_for(finding)) => {
                let older = changes.iter().take(1).flat_map(|change| {
                    let texts = commented(change.older.world);
                    texts.map(|(path, text)| (change.renames.newer_path(&path).to_owned(), text))
                });
                Some(side.waivers().only_comments_in(older.chain(commented(&base()))))
            }
            Comments::None => Some(side.waivers().only_comments_in([])),
            _ => None,
        };
        let mut outcome = self.conclude(&side, all.new, established.as_ref().unwrap_or(&every));
        outcome.disregarded_comments =
            established.is_some() && outcome.findings.iter().any(|finding| every.has_comment_for(finding));
        if let Some(first) = changes.first() {
            // What is mended together with the removal of its exception is credited.
            let own = first.policy_change.map_or(self.policy, |policies| &policies.newer);
            outcome.fixed = self.conclude(&first.older, all.fixed, &Waivers::new(own, self.today)).findings;
        }
        outcome
    }

    /// The contexts that cost more or less than under the older instructions.
    pub fn changed_costs(&self, newer: &World, baselines: &[Baseline]) -> Vec<Row> {
        let side = self.side(newer);
        let changes: Vec<Change> = baselines.iter().map(|older| Change::new(&side, older)).collect();
        costs::changed(&side, &changes)
    }

    /// What an audit finds in one worktree by holding it against the others.
    pub fn inspect_worktree(&self, own: &WorktreeFiles, peers: &Peers) -> Vec<Finding> {
        let found = self.checks().into_iter().flat_map(|check| match check {
            Check::Worktrees(check) => check.inspect(own, peers),
            _ => Vec::new(),
        });
        let found = found.filter(|finding| !self.policy.ignore.contains(&finding.spot.path, false));
        seal(self.apply_policy(found.collect(), &Waivers::new(self.policy, self.today)).findings)
    }

    /// From what the checks found to what is reported.
    fn conclude(&self, side: &Side, mut findings: Vec<Finding>, waivers: &Waivers) -> Outcome {
        if findings.is_empty() || !side.world.snapshot().faults().is_clear() {
            return Outcome::default();
        }
        if findings.iter().any(|finding| finding.by_model) {
            // Where a rule and a model find the same, the rule's finding stands.
            let places = |finding: &Finding| (finding.check, finding.places());
            let by_rule: BTreeSet<_> =
                findings.iter().filter(|finding| !finding.by_model).map(places).collect();
            findings.retain(|finding| !finding.by_model || !by_rule.contains(&places(finding)));
        }
        findings.retain(|finding| !side.is_ignored(finding));
        let mut outcome = self.apply_policy(findings, waivers);
        for finding in &mut outcome.findings {
            finding.directories = finding.file.map_or(finding.directories, |file| side.reach(file));
        }
        Outcome { findings: seal(outcome.findings), ..outcome }
    }

    /// Sets the policy's levels, and takes out and counts what an exception covers.
    fn apply_policy(&self, mut findings: Vec<Finding>, waivers: &Waivers) -> Outcome {
        findings.iter_mut().for_each(|finding| finding.level = self.policy.level_for(finding));
        findings.retain(|finding| finding.level != Level::Off);
        let allowed = findings.extract_if(.., |one| !one.info.guards_policy && waivers.cover(one)).count();
        Outcome { findings, allowed, ..Outcome::default() }
    }
}

/// The files of a world that have exception comments, by their paths.
fn commented(world: &World) -> impl Iterator<Item = (String, Arc<Document>)> {
    let files = world.layout().file_ids().filter(|&id| !exceptions::of(world.document(id)).is_empty());
    files.map(|id| (world.show(id), world.document(id).clone()))
}

/// Puts findings in the order of a report: gravest first, then by check and place.
pub fn sort(findings: &mut [Finding]) {
    let rank = |finding: &Finding| ALL.iter().position(|check| check.info().id == finding.check);
    findings.sort_by_cached_key(|f| {
        (Reverse(f.level), rank(f), f.spot.path.clone(), f.spot.line, f.identity.clone())
    });
}

/// Sorts findings, joins those with one identity, and makes each fit to be shown.
fn seal(mut findings: Vec<Finding>) -> Vec<Finding> {
    sort(&mut findings);
    let mut places: FxHashMap<Identity, usize> = FxHashMap::default();
    for finding in std::mem::take(&mut findings) {
        match *places.entry(finding.identity.clone()).or_insert(findings.len()) {
            at if at < findings.len() => findings[at].absorb(&finding),
            _ => findings.push(finding),
        }
    }
    let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
    for finding in &mut findings {
        finding.seal();
        // Two credentials in one file differ only in what a fingerprint must not hash.
        let repeat =
            repeats.entry(finding.fingerprint.clone()).and_modify(|repeat| *repeat += 1).or_default();
        if *repeat > 0 {
            finding.fingerprint = digest([&*finding.fingerprint, &repeat.to_string()]);
        }
    }
    findings
}

/// Too many findings stop the run, since dropping some could drop an error.
fn capped(world: &World, findings: Vec<Finding>) -> Vec<Finding> {
    let Some(finding) = findings.get(limits::FINDINGS) else { return findings };
    world.snapshot().faults().past_limit(limits::FINDINGS, &format!("findings of `{}`", finding.check));
    Vec::new()
}
