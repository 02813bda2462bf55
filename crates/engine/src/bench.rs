//! A world in the team view, on which `fix` and `slim` try their edits before any file is written.

use crate::{
    prelude::*,
    rewrite::{self, Rewrite},
};

pub(crate) struct Bench<'a> {
    pub workspace: &'a Workspace,
    pub world: Arc<World>,
    pub policy: Arc<Policy>,
}

impl<'a> Bench<'a> {
    /// Of the working tree.
    pub fn open(workspace: &'a Workspace) -> Result<Self> {
        Tokens::warm_up();
        let (world, policy) = workspace.load(&Which::WorkingTree)?;
        Ok(Self { workspace, world: world.clone(), policy })
    }

    pub fn gate(&self) -> Gate<'_> {
        self.workspace.gate(&self.policy)
    }

    /// The world after `rewrites`, against this one.
    pub fn after<'r>(&self, rewrites: impl IntoIterator<Item = &'r Rewrite>) -> Comparison<'a> {
        let (edited, original) =
            (Version::Edited(rewrite::edits(rewrites)), Version::World(self.world.clone()));
        Comparison::new(self.workspace, self.policy.clone(), edited, vec![original])
    }
}
