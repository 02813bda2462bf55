//! What some moves, or a comparison's change, do to costs and to the text that loaded at launch.

use ctxgate_compare::{Change, costs};
use ctxgate_context::{Task, TaskLoads, listing::Listing};
use ctxgate_slim::{Account, launch_cost};

use crate::{bench::Bench, prelude::*};

#[derive(Clone, Copy, Serialize)]
pub struct Saving {
    pub before: Tokens,
    pub after: Tokens,
}

/// What some moves do to the costs, by the loader's count.
#[derive(Serialize)]
pub struct Figures {
    /// Where the launch is.
    pub directory: String,
    pub launch: Saving,
    /// The mean of the recent tasks. Without any, a task is a launch.
    pub task: Saving,
    /// How many tasks that is.
    pub tasks: usize,
    /// The listing of skills and subagents, which each new skill adds to.
    pub listing: Saving,
    pub launch_budget: Tokens,
}

impl Bench<'_> {
    pub(super) fn figures(&self, after: &World, dir: &str, tasks: &[Task]) -> Figures {
        let saving =
            |cost: &dyn Fn(&World) -> Tokens| Saving { before: cost(&self.world), after: cost(after) };
        Figures {
            directory: if dir.is_empty() { "." } else { dir }.into(),
            launch: saving(&|world| launch_cost(world, dir)),
            task: match tasks {
                [] => saving(&|world| launch_cost(world, "")),
                _ => saving(&|world| TaskLoads::new(world, tasks).summary().mean),
            },
            tasks: tasks.len(),
            listing: saving(&|world| Listing::start(world, world.view().root.join(dir), &[]).tokens()),
            launch_budget: self.policy.limits_at(dir, true).launch,
        }
    }
}

impl Comparison<'_> {
    /// Whether some context could be cheaper. It usually tells without a walk over the directories.
    pub fn may_save(&self) -> bool {
        let side = self.gate().side(&self.world);
        let changes: Vec<Change> = self.baselines.iter().map(|older| Change::new(&side, older)).collect();
        costs::may_differ(&changes, costs::Shift::Fall)
    }

    /// For a merge it is about the first parent's text.
    pub fn account(&self) -> Account {
        let older = &self.baselines[0];
        Account::new(&older.world, &self.world, "", &older.delta)
    }
}
