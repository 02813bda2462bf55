//! `tighten`.

use super::{fix::diff, prelude::*};
use crate::model::Tighten;

pub(crate) fn render(Tighten { written, changes, .. }: &Tighten) -> String {
    let (mut page, mut table) = (Page::default(), Table::new("<<>><"));
    if changes.diff.is_empty() {
        page.say(BOLD, "Nothing to tighten: no budget has room to spare, and every exception is in use.");
        return page.0;
    }
    if !written {
        diff(&mut page, &changes.diff);
    }
    for budget in &changes.budgets {
        table.row([
            (NONE, budget.key.into()),
            (NONE, clip(&budget.paths.join(", "), 60).into()),
            (NONE, format!("{} →", budget.before)),
            (BOLD, budget.after.to_string()),
            (DIM, format!("the costliest has {}", budget.cost)),
        ]);
    }
    table.write(&mut page, 2);
    for exception in &changes.exceptions {
        let (check, reason) = (exception.check, clip(&exception.reason, 100));
        page.line(2, &[(NONE, &format!("the exception for `{check}` (\"{reason}\") matches nothing"))]);
    }
    if changes.fingerprints > 0 {
        let fingerprints = count(changes.fingerprints, "fingerprint");
        page.line(2, &[(NONE, &format!("exceptions have {fingerprints} of mended findings"))]);
    }
    page.gap();
    let budgets = count(changes.budgets.len(), "budget");
    let exceptions = count(changes.exceptions.len() + changes.fingerprints, "exception");
    let summary = match written {
        true => {
            format!("Lowered {budgets} and dropped {exceptions}. You still have to `git add` the policy.")
        }
        false => format!("This would lower {budgets} and drop {exceptions}. Nothing was written."),
    };
    page.say(BOLD, &summary);
    page.0
}
