//! The comparison, with every shortcut, against checking both sides in full.

use std::{collections::BTreeSet, sync::Arc};

use ctxgate_checks::{ALL, Check, Comments, Gate, Outcome};
use ctxgate_compare::{Baseline, Memo};
use ctxgate_context::World;
use ctxgate_policy::{Finding, Policy};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    random::{self, Tree},
    seeds,
};

fn gate<'a>(policy: &'a Policy, memo: &'a Memo) -> Gate<'a> {
    Gate { policy, memo, today: jiff::civil::date(2026, 1, 1) }
}

fn shown(outcome: &Outcome) -> Value {
    json!({ "findings": outcome.findings, "fixed": outcome.fixed })
}

/// Two worlds that share no layout are compared without any shortcut.
fn in_full(policy: &Policy, before: &Tree, after: &Tree) -> Outcome {
    let (older, newer) = (random::world(before, policy), random::world(after, policy));
    let delta = random::snapshot(after).since(&random::snapshot(before));
    gate(policy, &Memo::default()).compare(
        &newer,
        &[Baseline { world: Arc::new(older), delta, policy_change: None }],
        Comments::All,
        Vec::new(),
    )
}

#[test]
fn every_shortcut_gives_the_answer_of_a_full_comparison() {
    let (mut by_shortcut, mut all) = (BTreeSet::new(), BTreeSet::new());
    for seed in seeds(70) {
        let mut rng = Rng::with_seed(seed);
        let (mut tree, policy, memo) = (random::tree(&mut rng), random::policy(&mut rng), Memo::default());
        let mut world = Arc::new(random::world(&tree, &policy));
        for step in 0..12 {
            let before = tree.clone();
            random::edit(&mut rng, &mut tree);
            let context = || {
                let only = |a: &Tree, b: &Tree| {
                    a.clone().into_iter().filter(|(path, text)| b.get(path) != Some(text)).collect::<Tree>()
                };
                format!(
                    "seed {seed}, step {step}: {:#?} became {:#?} in {tree:#?}",
                    only(&before, &tree),
                    only(&tree, &before)
                )
            };
            let expected = in_full(&policy, &before, &tree);

            // Forwards, as `log` goes.
            let snapshot = random::snapshot(&tree);
            let delta = snapshot.since(world.snapshot());
            let next = Arc::new(world.across(snapshot, &delta));
            let is_shortcut = next.shares_layout_with(&world);
            let outcome = gate(&policy, &memo).compare(
                &next,
                &[Baseline { world, delta, policy_change: None }],
                Comments::All,
                Vec::new(),
            );
            assert_eq!(shown(&outcome), shown(&expected), "{}", context());

            // Backwards, as `check --staged` goes.
            let fresh = random::world(&tree, &policy);
            let older = random::baseline(&fresh, random::snapshot(&before));
            let outcome =
                gate(&policy, &Memo::default()).compare(&fresh, &[older], Comments::All, Vec::new());
            assert_eq!(shown(&outcome), shown(&expected), "{}", context());
            assert_eq!(next.max_launch_tokens(), fresh.max_launch_tokens(), "{}", context());

            all.extend(outcome.findings.iter().map(|finding| finding.check));
            by_shortcut.extend(outcome.findings.iter().map(|finding| finding.check).filter(|_| is_shortcut));
            world = next;
        }
    }
    let is_compared = |check: &&Check| !matches!(check, Check::Worktrees(_)) && !check.info().is_about_memory;
    let silent: Vec<_> =
        ALL.iter().filter(is_compared).map(|check| check.info().id).filter(|id| !all.contains(id)).collect();
    assert!(silent.is_empty(), "no history makes these fire: {silent:?}");
    assert!(by_shortcut.len() >= 15, "the histories are too tame: {by_shortcut:?}");
}

#[test]
fn regressions_are_the_difference_of_two_plain_checks() {
    // These can get worse, or know more in a comparison than in a plain check. The last four still report
    // all that a plain check newly does.
    const SPECIAL: [&str; 15] = [
        "stale-symbol",
        "budget",
        "codex-cut",
        "listing-overflow",
        "twin-drift",
        "growth",
        "long-file",
        "lost-instructions",
        "policy-loosened",
        "stale-path",
        "stale-allow",
        "broken-import",
        "conflict",
        "required",
        "forbidden",
    ];
    let mut found = 0;
    for seed in seeds(400) {
        let mut rng = Rng::with_seed(seed);
        let (before, policy, memo) = (random::tree(&mut rng), random::policy(&mut rng), Memo::default());
        let mut after = before.clone();
        random::edit(&mut rng, &mut after);
        let has_rename = before.keys().any(|path| !after.contains_key(path))
            && after.keys().any(|path| !before.contains_key(path));
        // A text that gives way to an import of its twin counts as moved too.
        let gains_stub =
            after.iter().any(|(path, text)| text.contains("@AGENTS.md") && before.get(path) != Some(text));
        if has_rename || gains_stub {
            continue;
        }
        let prints = |findings: &[Finding], skipped: &[&str]| -> BTreeSet<String> {
            findings
                .iter()
                .filter(|finding| !skipped.contains(&finding.check))
                .map(|finding| format!("{} {}", finding.check, finding.fingerprint))
                .collect()
        };
        let [old, new] = [&before, &after].map(|tree| {
            gate(&policy, &memo).inspect(&random::world(tree, &policy), &[], Vec::new()).findings
        });
        let outcome = in_full(&policy, &before, &after);
        assert_eq!(
            prints(&outcome.findings, &SPECIAL),
            &prints(&new, &SPECIAL) - &prints(&old, &[]),
            "seed {seed}: {before:#?} became {after:#?}: {:#}",
            shown(&outcome)
        );
        assert_eq!(
            prints(&outcome.fixed, &SPECIAL),
            &prints(&old, &SPECIAL) - &prints(&new, &[]),
            "seed {seed}"
        );
        if before.values().all(|text| !text.contains("ctxgate")) {
            assert!(
                (&prints(&new, &SPECIAL[..11]) - &prints(&old, &[]))
                    .is_subset(&prints(&outcome.findings, &[])),
                "seed {seed}"
            );
        }
        found += outcome.findings.len();
    }
    assert!(found > 100, "only {found} regressions");
}

#[test]
fn a_snapshot_against_itself_has_no_regression() {
    for seed in seeds(200) {
        let mut rng = Rng::with_seed(seed);
        let (tree, policy) = (random::tree(&mut rng), random::policy(&mut rng));
        assert_eq!(
            shown(&in_full(&policy, &tree, &tree)),
            json!({ "findings": [], "fixed": [] }),
            "seed {seed}"
        );
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let pools = [1, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for seed in seeds(100) {
        let mut rng = Rng::with_seed(seed);
        let (tree, policy) = (random::tree(&mut rng), random::policy(&mut rng));
        let report = |world: World| {
            let scan = ctxgate_report::model::Scan::new(String::new(), &world, &policy, "");
            (json!(scan), shown(&gate(&policy, &Memo::default()).inspect(&world, &[], Vec::new())))
        };
        let [one, many] = pools.each_ref().map(|pool| pool.install(|| report(random::world(&tree, &policy))));
        assert_eq!(one, many, "seed {seed}");
    }
}
