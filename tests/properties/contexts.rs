//! The atlas, with all its sharing, against one session for each directory and file.

use ctxgate_context::{Explain, History, Load, Tokens, World, pattern::Name};
use fastrand::Rng;

use crate::{random, seeds};

fn tokens(world: &World, loads: &[Load]) -> Tokens {
    loads.iter().map(|load| world.document(load.file).tokens()).sum()
}

#[test]
fn scan_equals_explain_for_every_directory() {
    let mut reads_that_differ = 0;
    for seed in seeds(400) {
        let mut rng = Rng::with_seed(seed);
        let (tree, policy) = (random::tree(&mut rng), random::policy(&mut rng));
        let world = random::world(&tree, &policy);
        let (root, snapshot) = (&world.view().root, world.snapshot());
        let from_root = world.explain(root.clone(), Explain::Everything);
        for area in world.atlas().areas() {
            let dir = root.join(area.path());
            let launch = world.explain(dir.clone(), Explain::Everything).into_launch().loads;
            assert_eq!(
                area.launch.loads().cloned().collect::<Vec<_>>(),
                launch,
                "seed {seed}, {dir}: {tree:#?}"
            );

            let read = |name: &str| {
                [
                    from_root.at_launch().loads.clone(),
                    from_root.read(&dir.join(name), &mut History::default()).loads,
                ]
                .concat()
            };
            let names = snapshot.list(snapshot.dir(area.path()).unwrap()).files().chain([Name::IMAGINARY]);
            let (costliest, name) = area.costliest_read(world.costs());
            assert_eq!(
                names.map(|name| tokens(&world, &read(name))).max(),
                Some(world.costs().of(costliest)),
                "seed {seed}, {dir}: {tree:#?}"
            );
            assert_eq!(
                costliest.loads().cloned().collect::<Vec<_>>(),
                read(name.unwrap_or(Name::IMAGINARY)),
                "seed {seed}, {dir}"
            );
            reads_that_differ += usize::from(name.is_some());
        }
        let launches = world.atlas().areas().map(|area| world.costs().of(&area.launch));
        assert_eq!(launches.max(), Some(world.max_launch_tokens()), "seed {seed}: {tree:#?}");
    }
    assert!(reads_that_differ > 50, "only {reads_that_differ} reads depended on the file");
}

#[test]
fn no_context_passes_the_upper_bounds() {
    let (ample, mut tight) = (Tokens(1_000_000), 0);
    for seed in seeds(1500) {
        let mut rng = Rng::with_seed(seed);
        let (tree, policy) = (random::tree(&mut rng), random::policy(&mut rng));
        let world = random::world(&tree, &policy);
        let (costs, areas) = (world.costs(), || world.atlas().areas());
        let launch = areas().map(|area| costs.of(&area.launch)).max().unwrap();
        let read = areas().map(|area| costs.of(area.costliest_read(costs).0)).max().unwrap();
        let less = |cost: Tokens| cost.over(Tokens(1));
        assert!(launch.0 == 0 || world.may_cost_more_than(less(launch), ample), "seed {seed}: {tree:#?}");
        assert!(read.0 == 0 || world.may_cost_more_than(ample, less(read)), "seed {seed}: {tree:#?}");
        tight += usize::from(!world.may_cost_more_than(launch + launch, read + read));
    }
    assert!(tight > 500, "the bounds ruled out twice the cost only {tight} times");
}
