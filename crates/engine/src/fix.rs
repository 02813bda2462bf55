//! `fix`: repairs that have one right answer. They are tried as edits of the snapshot first, and kept only if
//! their findings go and the hook would accept them.

use ctxgate_compare::timeline::Timeline;
use ctxgate_policy::{Fix, Identity, config::without_fingerprints};

use crate::{
    bench::Bench,
    prelude::*,
    rewrite::{self, Rewrite},
};

/// One repair can uncover the next: `globs` becomes `paths`, and then `./src` turns out dead.
const ROUNDS: usize = 6;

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
/// Why each of some files cannot be repaired.
type Refusals = BTreeMap<String, String>;

struct Planner<'a> {
    bench: &'a Bench<'a>,
    request: &'a Request<'a>,
    before: Vec<Finding>,
}

/// What came of repairing some files.
struct Trial<'a> {
    files: Files,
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
    let (bench, mut refusals) = (Bench { workspace, world, policy }, BTreeMap::new());
    let planner = Planner::new(&bench, request);
    let Trial { rewrites, comparison, findings, .. } = planner.best_trial(&mut refusals);

    let mended = planner.mended(&findings);
    let why = |fix: &Fix| refusals.get(&fix.path).cloned().unwrap_or_else(|| NOT_ENOUGH.into());
    let declined = planner.fixes(&findings).map(|(finding, fix)| (finding.clone(), why(fix))).collect();
    let (mut rewrites, mut policy) = (Vec::from_iter(rewrites.into_values()), bench.policy.clone());
    if let Some(rewrite) = planner.without_exceptions_for(&mended) {
        policy = workspace.policy(&bench.world.snapshot().edited(&rewrite::edits([&rewrite])).0)?;
        rewrites.push(rewrite);
    }
    let remaining =
        workspace.gate(&policy).inspect(&comparison.world, &[], planner.more(&comparison.world)).findings;
    workspace.verify()?;
    Ok(Plan { rewrites, mended, declined, remaining, rows: comparison.changed_costs() })
}

/// The world that a plain `fix` would leave.
pub(crate) fn repaired(bench: &Bench) -> Arc<World> {
    let request = Request { on_request: false, more: Vec::new(), obstacle: &|_| None };
    let planner = Planner::new(bench, &request);
    let trial = planner.best_trial(&mut BTreeMap::new());
    match planner.without_exceptions_for(&planner.mended(&trial.findings)) {
        Some(policy) => bench.after(trial.rewrites.values().chain([&policy])).world,
        None => trial.comparison.world,
    }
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
            let parents = repository.pending_parents()?;
            let parents =
                parents.iter().map(|parent| Version::Snapshot(repository.snapshot(parent))).collect();
            let work = Version::Snapshot(repository.uncommitted()?);
            let comparison = Comparison::new(workspace, policy.clone(), work, parents);
            comparison.outcome(Comments::All, Vec::new()).findings
        }
        (None, Err(_)) => Vec::new(),
    };
    findings.retain(|finding| finding.removal.renamed_to.is_some() && finding.fix.is_some());
    // Their ids of files are another world's.
    let detached = |finding| Finding { file: None, notes: Vec::new(), related: Vec::new(), ..finding };
    Ok(findings.into_iter().map(detached).collect())
}

const NOT_ENOUGH: &str = "the repair would not be enough";
const NO_MATCH: &str = "its patterns match no file, so the rule would never load. Correct them first";

impl<'a> Planner<'a> {
    fn new(bench: &'a Bench, request: &'a Request) -> Self {
        let planner = Self { bench, request, before: Vec::new() };
        Self { before: planner.findings(&bench.world), ..planner }
    }

    /// That of all the files that can be repaired. `refusals` gets the others.
    fn best_trial(&self, refusals: &mut Refusals) -> Trial<'a> {
        let wanted = self.fixes(&self.before).map(|(_, fix)| fix.path.clone()).collect();
        self.settle(self.repair(Files::new()), wanted, refusals)
    }

    /// The findings with a repair that are not among those `left`.
    fn mended(&self, left: &[Finding]) -> Vec<Finding> {
        let left: FxHashSet<&Identity> = left.iter().map(|finding| &finding.identity).collect();
        self.before.iter().filter(|old| old.fix.is_some() && !left.contains(&old.identity)).cloned().collect()
    }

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
        let gate = self.bench.gate();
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
    fn settle(&self, mut kept: Trial<'a>, mut files: Files, refusals: &mut Refusals) -> Trial<'a> {
        while !files.is_empty() {
            let trial = self.repair(&kept.files | &files);
            let faults = self.faults(&trial);
            let Some((_, first)) = faults.first() else { return trial };
            let blame = |(paths, why): &(Vec<String>, String)| {
                Some((paths.iter().find(|path| files.contains(*path))?.clone(), why.clone()))
            };
            let mut blamed: Refusals = faults.iter().filter_map(blame).collect();
            if blamed.is_empty() && files.len() > 1 {
                let half: Files = files.iter().take(files.len() / 2).cloned().collect();
                files = &files - &half;
                kept = self.settle(kept, half, refusals);
                continue;
            }
            if blamed.is_empty() {
                blamed.extend(files.first().map(|only| (only.clone(), first.clone())));
            }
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
        let is_useless = |path: &&String| !useful.contains(path) && trial.rewrites.contains_key(*path);
        let useless = stay.iter().map(|(_, fix)| &fix.path).filter(is_useless);
        let mut faults: Vec<_> = useless.map(|path| (vec![path.clone()], NOT_ENOUGH.to_owned())).collect();
        for rewrite in trial.rewrites.values() {
            faults.extend((self.request.obstacle)(rewrite).map(|why| (vec![rewrite.path.clone()], why)));
        }
        let gate = self.bench.gate();
        let (older, newer) = (gate.side(&self.bench.world), gate.side(&trial.comparison.world));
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
    fn repair(&self, files: Files) -> Trial<'a> {
        let (comparison, findings) = (self.bench.after([]), self.before.clone());
        let mut trial = Trial { files, rewrites: BTreeMap::new(), comparison, findings };
        for _ in 0..ROUNDS {
            // A repair that touches the text of an earlier one waits for the next round.
            let mut by_file: BTreeMap<&str, Fix> = BTreeMap::new();
            for (_, fix) in self.fixes(&trial.findings).filter(|(_, fix)| trial.files.contains(&fix.path)) {
                by_file.entry(&fix.path).and_modify(|all| all.join(fix)).or_insert_with(|| fix.clone());
            }
            if by_file.is_empty() {
                break;
            }
            let (original, current) = (self.bench.world.snapshot(), trial.comparison.world.snapshot());
            for (path, fix) in by_file {
                let text = fix.applied_to(current.text(path).unwrap_or_default());
                let target = fix.moves_to.as_deref().unwrap_or(path);
                if target == path || current.node(target).is_none() && !trial.rewrites.contains_key(target) {
                    trial.rewrites.insert(path.into(), Rewrite::new(original, path, None));
                    trial.rewrites.insert(target.into(), Rewrite::new(original, target, Some(text)));
                }
            }
            trial.comparison = self.bench.after(trial.rewrites.values());
            trial.findings = self.findings(&trial.comparison.world);
        }
        trial
    }

    /// The policy file without the fingerprints of `mended`, if it has any and can be written.
    fn without_exceptions_for(&self, mended: &[Finding]) -> Option<Rewrite> {
        let gone: Vec<&str> = mended.iter().map(|finding| &*finding.fingerprint).collect();
        let policy = &self.bench.policy;
        policy.allow.iter().flat_map(|allow| &allow.fingerprints).find(|own| gone.contains(&own.as_str()))?;
        let snapshot = self.bench.world.snapshot();
        let before = snapshot.text(FILE_NAME).filter(|text| **text == *policy.document.source)?;
        let rewrite = Rewrite::new(snapshot, FILE_NAME, Some(without_fingerprints(&before, &gone)?));
        (self.request.obstacle)(&rewrite).is_none().then_some(rewrite)
    }
}
