//! `tighten`: lowers the policy's budgets to today's costs, and drops the exceptions that match nothing.

use ctxgate_compare::{Side, costs};
use ctxgate_policy::{
    ContextKind, Waivers,
    config::{Allow, BudgetKey, with_budgets, without_exceptions, without_fingerprints},
};

use crate::{
    prelude::*,
    rewrite::{self, Rewrite},
    workspace::real_file,
};

#[derive(Serialize)]
pub struct Lowered {
    pub key: &'static str,
    /// Those of its override. Empty for `[budget]` itself.
    pub paths: Vec<String>,
    pub before: Tokens,
    pub after: Tokens,
    /// Of the costliest directory that it holds for.
    pub cost: Tokens,
}

#[derive(Serialize)]
pub struct Dropped {
    pub check: &'static str,
    pub paths: Vec<String>,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Tightened {
    pub budgets: Vec<Lowered>,
    pub exceptions: Vec<Dropped>,
    /// How many fingerprints went from exceptions that stay.
    pub fingerprints: usize,
    /// Empty if nothing changes.
    pub diff: String,
}

pub fn tighten(workspace: &Workspace, is_dry_run: bool) -> Result<Tightened> {
    let _lock = if is_dry_run { None } else { workspace.project.lock()? };
    let (world, policy) = workspace.load(&Which::WorkingTree)?;
    ensure!(!policy.is_default(), "there is no {FILE_NAME} to tighten. `ctxgate init` writes one");
    let (source, path) = (&*policy.document.source, real_file(world.view(), world.snapshot(), &policy.path));
    let path = path.with_context(|| format!("{} is not a file of this repository", policy.path))?;
    let gate = workspace.gate(&policy);
    let side = gate.side(world);
    let findings = gate.inspect_side(&side, Vec::new(), &side.waivers()).findings;

    let (keys, budgets): (Vec<_>, Vec<_>) = lower_budgets(&side, &findings).into_iter().unzip();
    let is_unused = |allow: &Allow| {
        let is_about_it =
            |it: &Finding| it.spot.path == policy.path && it.spot.span.as_ref() == Some(&allow.span);
        findings.iter().any(is_about_it)
    };
    let none = Policy::default();
    let unexcused =
        gate.inspect_side(&side, Vec::new(), &Waivers::new(&none, side.today).only_comments_in([])).findings;
    // One that has expired over a fault that stands is a reminder, and stays.
    let matches = |allow: &Allow| unexcused.iter().any(|finding| allow.covers(finding));
    let unused: Vec<usize> = (0..policy.allow.len())
        .filter(|&at| is_unused(&policy.allow[at]) && !matches(&policy.allow[at]))
        .collect();
    let mended = mended_fingerprints(&policy, &unexcused);

    let values: Vec<_> = keys.into_iter().zip(budgets.iter().map(|lowered| lowered.after)).collect();
    let text = without_exceptions(source, &unused).and_then(|text| with_budgets(&text, &values));
    let text = text
        .and_then(|text| if mended.is_empty() { Some(text) } else { without_fingerprints(&text, &mended) });
    let text = text.with_context(|| format!("cannot edit {path}"))?;
    Policy::parse(&policy.path, &text, ctxgate_checks::infos())?;
    workspace.verify()?;
    let rewrite = Some(Rewrite::new(world.snapshot(), &path, Some(text))).filter(|it| it.after != it.before);
    if let Some(rewrite) = &rewrite {
        rewrite.bytes(&workspace.project.root).map_err(|why| anyhow!("{path} cannot be changed: {why}"))?;
        if !is_dry_run {
            rewrite::write(workspace, std::slice::from_ref(rewrite))?;
        }
    }
    let exceptions = unused.iter().map(|&at| &policy.allow[at]).map(|allow| Dropped {
        check: allow.check,
        paths: allow.paths.written.clone(),
        reason: Secrets::mask(&allow.reason),
    });
    let diff = rewrite.map(|rewrite| rewrite.diff()).unwrap_or_default();
    Ok(Tightened { budgets, exceptions: exceptions.collect(), fingerprints: mended.len(), diff })
}

/// A tenth more, rounded up to a hundred. That keeps clear of the warning at 95%.
fn with_headroom(cost: Tokens) -> Tokens {
    Tokens((cost.0 + cost.0 / 10).next_multiple_of(100).max(500))
}

/// Each budget is held against the directories for which it is the one in force.
fn lower_budgets(side: &Side, findings: &[Finding]) -> Vec<(BudgetKey, Lowered)> {
    let (policy, mut costliest) = (side.policy, BTreeMap::<BudgetKey, (Tokens, Tokens)>::new());
    let is_all_excused = !findings.iter().any(|finding| finding.info.is_about_cost);
    let mut note = |dir: &str, name, budget: Tokens, cost: Tokens| {
        if cost <= budget || !is_all_excused {
            let (_, most) = costliest.entry(policy.budget_key(dir, name)).or_insert((budget, cost));
            *most = cost.max(*most);
        }
    };
    costs::measure(side, &[], |measure| {
        let (dir, is_launch) = (measure.area.path(), measure.kind == ContextKind::Launch);
        note(dir, if is_launch { "launch" } else { "read" }, measure.budget, measure.after);
        if let Some(budget) = measure.limits.listing.filter(|_| is_launch) {
            note(dir, "listing", budget, side.world.listing_costs().at(dir));
        }
    });
    let lowered = costliest.into_iter().map(|(key, (before, cost))| {
        let paths = key.table.map(|at| policy.overrides[at].paths.written.clone()).unwrap_or_default();
        (key, Lowered { key: key.name, paths, before, after: with_headroom(cost), cost })
    });
    lowered.filter(|(_, lowered)| lowered.after < lowered.before).collect()
}

/// The fingerprints that match nothing, of exceptions whose other fingerprints show that their check has run.
fn mended_fingerprints<'a>(policy: &'a Policy, unexcused: &[Finding]) -> Vec<&'a str> {
    let is_complete = |it: &Finding| it.rows.is_empty() && !it.info.finds_more_in_history;
    let in_use = policy.allow.iter().filter(|allow| {
        unexcused
            .iter()
            .any(|it| is_complete(it) && !it.info.is_for_the_judge(&allow.reason) && allow.covers(it))
    });
    let fingerprints = in_use.flat_map(|allow| &allow.fingerprints).map(String::as_str);
    fingerprints.filter(|own| unexcused.iter().all(|finding| finding.identity.digest() != *own)).collect()
}
