//! `fix`: repairs that have one right answer. They are tried as edits of the snapshot first, and kept only if
//! their findings go and the hook would accept them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use anyhow::Result;
use ctxgate_checks::Comments;
use ctxgate_compare::timeline::Timeline;
use ctxgate_context::{FileId, World};
use ctxgate_policy::{FILE_NAME, Finding, Fix, Identity, Level, Policy, Row, config::without_fingerprints};
use rustc_hash::FxHashSet;

use crate::{
    comparison::{Comparison, Version},
    rewrite::{self, Rewrite},
    workspace::Workspace,
};

/// One repair can uncover the next: `globs` becomes `paths`, and then `./src` turns out dead.
const ROUNDS: usize = 6;

#[derive(Default)]
pub struct Plan {
    pub rewrites: Vec<Rewrite>,
    pub mended: Vec<Finding>,
    /// Findings whose repair was tried and dropped, each with the reason.
    pub declined: Vec<(Finding, String)>,
    /// The findings that remain.
    pub remaining: Vec<Finding>,
    /// The contexts whose cost changes.
    pub rows: Vec<Row>,
}

pub struct Request<'a> {
    /// Whether to make the repairs whose fault may be meant, too.
    pub on_request: bool,
    /// Findings that a plain check does not have, whose repairs are wanted too. Each holds until its file is changed.
    pub more: Vec<Finding>,
    /// Says why a file cannot be written, if it cannot.
    pub obstacle: &'a dyn Fn(&Rewrite) -> Option<String>,
}

/// The paths of the files to repair. A file's repairs stand or fall together.
type Files = BTreeSet<String>;

struct Planner<'a> {
    workspace: &'a Workspace,
    world: Arc<World>,
    policy: Arc<Policy>,
    request: &'a Request<'a>,
    before: Vec<Finding>,
}

/// What came of repairing some files.
struct Trial<'a> {
    rewrites: BTreeMap<String, Rewrite>,
    comparison: Comparison<'a>,
    findings: Vec<Finding>,
}

/// Plans the repairs of a working tree in the team view.
pub fn plan(
    workspace: &Workspace,
    world: Arc<World>,
    policy: Arc<Policy>,
    request: &Request,
) -> Result<Plan> {
    let mut planner = Planner { workspace, world, policy, request, before: Vec::new() };
    planner.before = planner.findings(&planner.world);
    let wanted: Files = planner.fixes(&planner.before).map(|(_, fix)| fix.path.clone()).collect();
    let mut refusals = BTreeMap::new();
    let kept = planner.settle(Files::new(), wanted, &mut refusals);
    let Trial { rewrites, comparison, findings } = planner.repair(&kept);

    let left: FxHashSet<&Identity> = findings.iter().map(|finding| &finding.identity).collect();
    let mended = planner.before.iter().filter(|old| old.fix.is_some() && !left.contains(&old.identity));
    let mended: Vec<Finding> = mended.cloned().collect();
    let why = |fix: &Fix| refusals.get(&fix.path).cloned().unwrap_or_else(|| NOT_ENOUGH.into());
    let declined = planner.fixes(&findings).map(|(finding, fix)| (finding.clone(), why(fix))).collect();
    let (mut rewrites, mut policy): (Vec<Rewrite>, _) =
        (rewrites.into_values().collect(), planner.policy.clone());
    if let Some(rewrite) = planner.without_exceptions_for(&mended) {
        policy = workspace.policy(&planner.world.snapshot().edited(&rewrite::edits([&rewrite])).0)?;
        rewrites.push(rewrite);
    }
    let remaining =
        workspace.gate(&policy).inspect(&comparison.world, &[], planner.more(&comparison.world)).findings;
    workspace.verify()?;
    Ok(Plan { rewrites, mended, declined, remaining, rows: comparison.changed_costs() })
}

/// The renames that the texts of a working tree have yet to follow: those since HEAD, or all in a `timeline`.
pub fn stale_names(
    workspace: &Workspace,
    world: &World,
    policy: &Arc<Policy>,
    timeline: Option<&Timeline>,
) -> Result<Vec<Finding>> {
    let gate = workspace.gate(policy);
    let mut findings = match (timeline, workspace.project.repository()) {
        (Some(_), _) => {
            let side = gate.side(world).with_timeline(timeline);
            gate.inspect_side(&side, Vec::new(), &side.waivers()).findings
        }
        (None, Ok(repository)) => {
            let parents = repository
                .pending_parents()?
                .iter()
                .map(|parent| Version::Snapshot(repository.snapshot(parent)))
                .collect();
            let work = Comparison::new(
                workspace,
                policy.clone(),
                Version::Snapshot(repository.uncommitted()?),
                parents,
            );
            work.outcome(Comments::All, Vec::new()).findings
        }
        (None, Err(_)) => Vec::new(),
    };
    findings.retain(|finding| finding.removal.renamed_to.is_some() && finding.fix.is_some());
    // Their ids of files are another world's.
    Ok(findings
        .into_iter()
        .map(|finding| Finding { file: None, notes: Vec::new(), related: Vec::new(), ..finding })
        .collect())
}

const NOT_ENOUGH: &str = "the repair would not be enough";
const NO_MATCH: &str = "its patterns match no file, so the rule would never load. Correct them first";

impl<'a> Planner<'a> {
    fn more(&self, world: &World) -> Vec<Finding> {
        let is_unchanged = |finding: &&Finding| {
            finding.spot.document.as_ref().is_some_and(|old| {
                world.snapshot().text(&finding.spot.path).is_some_and(|text| *text == *old.source)
            })
        };
        self.request.more.iter().filter(is_unchanged).cloned().collect()
    }

    /// The exceptions that `init` wrote do not count, since theirs are known faults and not meant.
    fn findings(&self, world: &World) -> Vec<Finding> {
        let gate = self.workspace.gate(&self.policy);
        let side = gate.side(world);
        gate.inspect_side(&side, self.more(world), &side.waivers().without_backlog()).findings
    }

    fn fixes<'f>(&self, findings: &'f [Finding]) -> impl Iterator<Item = (&'f Finding, &'f Fix)> + use<'f> {
        let on_request = self.request.on_request;
        let fixes = findings.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?)));
        fixes.filter(move |(_, fix)| on_request || !fix.is_on_request)
    }

    /// Adds to `kept` as many of `files` as can be repaired with them, and notes why the others cannot. Most
    /// faults name their file. Where one does not, halving finds it.
    fn settle(&self, mut kept: Files, mut files: Files, refusals: &mut BTreeMap<String, String>) -> Files {
        while !files.is_empty() {
            let faults = self.faults(&self.repair(&(&kept | &files)));
            let Some((_, first)) = faults.first() else { return &kept | &files };
            let mut blamed = BTreeMap::new();
            for (paths, why) in &faults {
                blamed.extend(
                    paths.iter().find(|path| files.contains(*path)).map(|path| (path.clone(), why.clone())),
                );
            }
            if blamed.is_empty() && files.len() > 1 {
                let half: Files = files.iter().take(files.len() / 2).cloned().collect();
                files = &files - &half;
                kept = self.settle(kept, half, refusals);
                continue;
            }
            blamed.extend(
                files.first().filter(|_| blamed.is_empty()).map(|only| (only.clone(), first.clone())),
            );
            files.retain(|path| !blamed.contains_key(path));
            refusals.extend(blamed);
        }
        kept
    }

    /// What speaks against a trial, each with the files that it may be due to.
    fn faults(&self, trial: &Trial) -> Vec<(Vec<String>, String)> {
        let left: FxHashSet<&Identity> = trial.findings.iter().map(|finding| &finding.identity).collect();
        let (gone, stay): (Vec<_>, Vec<_>) =
            self.fixes(&self.before).partition(|(old, _)| !left.contains(&old.identity));
        let useful: FxHashSet<&String> = gone.iter().map(|(_, fix)| &fix.path).collect();
        let useless = stay
            .iter()
            .map(|(_, fix)| &fix.path)
            .filter(|path| !useful.contains(path) && trial.rewrites.contains_key(*path));
        let mut faults: Vec<_> = useless.map(|path| (vec![path.clone()], NOT_ENOUGH.to_owned())).collect();
        for rewrite in trial.rewrites.values() {
            faults.extend((self.request.obstacle)(rewrite).map(|why| (vec![rewrite.path.clone()], why)));
        }
        let gate = self.workspace.gate(&self.policy);
        let (older, newer) = (gate.side(&self.world), gate.side(&trial.comparison.world));
        for path in trial.rewrites.keys() {
            let [old, new] = [&older, &newer].map(|side| side.world.file_at(path));
            let is_scoped = |&id: &FileId| !newer.world.document(id).paths().is_empty();
            if new.filter(is_scoped).is_some_and(|id| newer.reach(id) == 0)
                && old.is_some_and(|id| older.reach(id) > 0)
            {
                faults.push((vec![path.clone()], NO_MATCH.to_owned()));
            }
        }
        if faults.is_empty() {
            let regressions = trial.comparison.outcome(Comments::All, Vec::new()).findings.into_iter();
            faults.extend(regressions.filter(|new| new.level == Level::Error).map(|error| {
                let paths = error.spots().map(|spot| spot.path.clone()).collect();
                (paths, format!("it would bring a new error: {}", error.message))
            }));
        }
        faults
    }

    /// Applies the fixes of `files` until none is left.
    fn repair(&self, files: &Files) -> Trial<'a> {
        let compare = |rewrites: &BTreeMap<String, Rewrite>| {
            let (edited, original) =
                (Version::Edited(rewrite::edits(rewrites.values())), Version::World(self.world.clone()));
            Comparison::new(self.workspace, self.policy.clone(), edited, vec![original])
        };
        let rewrites = BTreeMap::new();
        let mut trial = Trial { comparison: compare(&rewrites), rewrites, findings: self.before.clone() };
        for _ in 0..ROUNDS {
            // A repair that touches the text of an earlier one waits for the next round.
            let mut by_file: BTreeMap<&str, Fix> = BTreeMap::new();
            for (_, fix) in self.fixes(&trial.findings).filter(|(_, fix)| files.contains(&fix.path)) {
                by_file.entry(&fix.path).and_modify(|all| all.join(fix)).or_insert_with(|| fix.clone());
            }
            if by_file.is_empty() {
                break;
            }
            let (original, current) = (self.world.snapshot(), trial.comparison.world.snapshot());
            for (path, fix) in by_file {
                let text = fix.applied_to(current.text(path).unwrap_or_default());
                let target = fix.moves_to.as_deref().unwrap_or(path);
                if target == path || current.node(target).is_none() && !trial.rewrites.contains_key(target) {
                    trial.rewrites.insert(path.into(), Rewrite::new(original, path, None));
                    trial.rewrites.insert(target.into(), Rewrite::new(original, target, Some(text)));
                }
            }
            trial.comparison = compare(&trial.rewrites);
            trial.findings = self.findings(&trial.comparison.world);
        }
        trial
    }

    /// The policy file without the fingerprints of `mended`, if it has any and can be written.
    fn without_exceptions_for(&self, mended: &[Finding]) -> Option<Rewrite> {
        let gone: Vec<&str> = mended.iter().map(|finding| &*finding.fingerprint).collect();
        self.policy
            .allow
            .iter()
            .flat_map(|allow| &allow.fingerprints)
            .find(|own| gone.contains(&own.as_str()))?;
        let snapshot = self.world.snapshot();
        let before = snapshot.text(FILE_NAME).filter(|text| **text == *self.policy.document.source)?;
        let rewrite = Rewrite::new(snapshot, FILE_NAME, Some(without_fingerprints(&before, &gone)?));
        (self.request.obstacle)(&rewrite).is_none().then_some(rewrite)
    }
}
