//! The parts that a run spends its time in, on a generated repository of 50,000 files.

#![allow(clippy::unwrap_used, reason = "a benchmark fails as a test does")]

use std::sync::Arc;

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use ctxgate_checks::{Comments, infos};
use ctxgate_context::{Library, World};
use ctxgate_engine::{Comparison, Options, Version, Workspace};
use ctxgate_policy::Policy;
use ctxgate_testkit::monorepo::{self, Checkout, Shape};

fn only(id: &str) -> Policy {
    let others = infos().iter().filter(|check| check.id != id);
    let levels: String = others.map(|check| format!("{} = \"off\"\n", check.id)).collect();
    Policy::parse("ctxgate.toml", &format!("[checks]\n{levels}"), infos()).unwrap()
}

fn core(criterion: &mut Criterion) {
    let dir = tempfile::tempdir().unwrap();
    monorepo::generate(&Shape::LARGE.scaled(10), dir.path(), Checkout::IndexOnly);
    let workspace = Workspace::open_at(&Options::default(), dir.path()).unwrap();
    let repository = workspace.project.repository().unwrap();
    let snapshot = |name| repository.snapshot(&repository.commit(name).unwrap());
    let (policy, conflicts, head, library) =
        (Arc::<Policy>::default(), only("conflict"), snapshot("HEAD"), Arc::<Library>::default());
    let world = |library| World::new(head.clone(), &policy.team_view(), library);

    criterion.bench_function("loader: parse and link every instruction file", |b| {
        b.iter(|| world(Arc::default()))
    });
    criterion.bench_function("patterns: every directory's contexts", |b| {
        b.iter_batched_ref(
            || world(library.clone()),
            |world| world.atlas().groups().len(),
            BatchSize::LargeInput,
        );
    });
    criterion.bench_function("conflicts: read and compare every statement", |b| {
        let inspect = |world: &mut World| workspace.gate(&conflicts).inspect(world, &[], Vec::new());
        b.iter_batched_ref(|| world(Arc::default()), inspect, BatchSize::LargeInput);
    });
    let newer = Arc::new(world(library.clone()));
    for (name, older) in [("one commit", snapshot("HEAD~1")), ("100 commits", snapshot("HEAD~100"))] {
        criterion.bench_function(&format!("comparison: {name}"), |b| {
            b.iter(|| {
                let (newer, older) = (Version::World(newer.clone()), Version::Snapshot(older.clone()));
                Comparison::new(workspace, policy.clone(), newer, vec![older])
                    .outcome(Comments::All, Vec::new())
            });
        });
    }
}

criterion_group!(benches, core);
criterion_main!(benches);
