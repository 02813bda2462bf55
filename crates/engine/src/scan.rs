//! `scan`: the world to survey, and the directory in it to start from.

use crate::{bench::Bench, memory, prelude::*};

pub struct Survey {
    pub workspace: &'static Workspace,
    pub world: &'static Arc<World>,
    pub policy: Arc<Policy>,
    /// From the root, with links resolved.
    pub dir: String,
}

impl Survey {
    /// Of `path`, as it was typed, or else of the whole repository.
    pub fn open(options: &Options, path: Option<&Path>, which: &Which) -> Result<Self> {
        let workspace = Workspace::open_for(options, path)?;
        let written = path.map(|path| workspace.inside(path)).transpose()?.unwrap_or_default();
        let (world, policy) = workspace.load(which)?;
        let root = &world.view().root;
        let real = match world.resolve(&root.join(&written)) {
            Resolved::Dir(real) => root.relative(&real).map(String::from),
            _ => Some(written.clone()),
        };
        let dir = real.filter(|real| world.snapshot().dir(real).is_some());
        let dir = dir.with_context(|| format!("{written} is not a directory of the repository"))?;
        Ok(Self { workspace, world, policy, dir })
    }

    /// The units for which `slim` suggests a move. It works on the team view alone.
    pub fn suggestions(&self) -> Vec<crate::slim::Unit> {
        let bench =
            Bench { workspace: self.workspace, world: self.world.clone(), policy: self.policy.clone() };
        if self.world.view().person.is_some() { Vec::new() } else { bench.suggestions() }
    }

    /// Those of a plain check.
    pub fn findings(&self) -> Vec<Finding> {
        let stores = memory::all_stores(self.world);
        self.workspace.gate(&self.policy).inspect(self.world, &stores, Vec::new()).findings
    }
}
