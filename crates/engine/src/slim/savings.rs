//! What a comparison's change does to costs, and to the text that loaded at launch.

use ctxgate_compare::{Change, costs};
use ctxgate_slim::Account;

use crate::comparison::Comparison;

impl Comparison<'_> {
    /// Whether some context could be cheaper. It usually tells without a walk over the directories.
    pub fn may_save(&self) -> bool {
        let side = self.gate().side(&self.world);
        let changes: Vec<Change> = self.baselines.iter().map(|older| Change::new(&side, older)).collect();
        costs::may_differ(&changes, costs::Shift::Fall)
    }

    /// For a merge it is about the first parent's text.
    pub fn account(&self) -> Account {
        let of =
            |older: &ctxgate_compare::Baseline| Account::new(&older.world, &self.world, "", &older.delta);
        self.baselines.first().map(of).unwrap_or_default()
    }
}
