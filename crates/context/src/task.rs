//! What real work loads. A task is a launch at the root, and a read of each file that one change touches.

use serde::Serialize;

use crate::{Explain, FileId, History, Session, World, prelude::*};

/// The files that one change touches, by their paths from the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Task {
    pub files: Vec<String>,
}

/// What each of some tasks loads in one world.
pub struct TaskLoads {
    costs: Vec<Tokens>,
    /// For each instruction file by its id, how many of the tasks load it.
    loaded_by: Vec<usize>,
}

/// The cost of some tasks, in instruction files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct TaskCosts {
    pub commits: usize,
    pub mean: Tokens,
    pub median: Tokens,
    /// Nine tasks in ten cost no more than this.
    pub p90: Tokens,
}

impl Task {
    /// The instruction files that load, in order. One that loads under two names comes twice.
    fn loads(&self, world: &World, session: &Session) -> Vec<FileId> {
        let mut history = History::default();
        let read = |file: &String| session.read(&world.view().root.join(file), &mut history).loads;
        let reads = self.files.iter().flat_map(read);
        session.at_launch().loads.iter().cloned().chain(reads).map(|load| load.file).collect()
    }

    pub fn cost(&self, world: &World) -> Tokens {
        TaskLoads::new(world, std::slice::from_ref(self)).costs[0]
    }
}

impl TaskLoads {
    /// Replays `tasks` under the instructions of `world`, whenever they were done.
    pub fn new(world: &World, tasks: &[Task]) -> Self {
        let session = world.explain(world.view().root.clone(), Explain::Nothing);
        let loads: Vec<Vec<FileId>> = tasks.par_iter().map(|task| task.loads(world, &session)).collect();
        let costs =
            loads.iter().map(|files| files.iter().map(|&id| world.document(id).tokens()).sum()).collect();
        let mut loaded_by = vec![0; world.layout().file_ids().len()];
        for mut files in loads {
            files.sort_unstable();
            files.dedup();
            files.iter().for_each(|id| loaded_by[id.index()] += 1);
        }
        Self { costs, loaded_by }
    }

    /// The cost of each task, in their order.
    pub fn costs(&self) -> &[Tokens] {
        &self.costs
    }

    /// The part of the tasks that load a file, from 0 to 1.
    pub fn share(&self, file: FileId) -> f64 {
        self.loaded_by[file.index()] as f64 / self.costs.len().max(1) as f64
    }

    pub fn summary(&self) -> TaskCosts {
        let mut sorted = self.costs.clone();
        sorted.sort_unstable();
        let commits = sorted.len();
        if commits == 0 {
            return TaskCosts::default();
        }
        let mean = |costs: &[Tokens]| {
            let count = costs.len() as u64;
            Tokens((costs.iter().copied().sum::<Tokens>().0 + count / 2) / count)
        };
        TaskCosts {
            commits,
            mean: mean(&sorted),
            median: mean(&sorted[(commits - 1) / 2..=commits / 2]),
            p90: sorted[(commits * 9).div_ceil(10) - 1],
        }
    }
}
