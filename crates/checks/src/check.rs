//! What a check is. It is of one of four kinds, each a trait.

use ctxgate_compare::{Change, Difference, Focus, Side};
use ctxgate_context::snapshot::Kind;
use ctxgate_policy::{CheckInfo, Declared, Finding};

use crate::worktrees::{Peers, WorktreeFiles};

#[derive(Clone, Copy)]
pub enum Check {
    State(&'static dyn StateCheck),
    Change(&'static dyn ChangeCheck),
    Exceptions(&'static dyn ExceptionCheck),
    Worktrees(&'static dyn WorktreeCheck),
}

impl Check {
    pub fn info(self) -> &'static CheckInfo {
        match self {
            Self::State(check) => check.info(),
            Self::Change(check) => check.info(),
            Self::Exceptions(check) => check.info(),
            Self::Worktrees(check) => check.info(),
        }
    }
}

/// Finds faults in one snapshot. A comparison runs it on both sides, and reports what is new.
pub trait StateCheck: Declared {
    /// It may leave out the findings that involve no file in `focus`.
    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding>;

    /// A shortcut, which only speed calls for: the files whose findings can differ after a change to code or
    /// to the wording of instructions. After any other change it is not asked: see [`focus`].
    fn affected(&self, _change: &Change) -> Focus {
        Focus::everything_if(!self.info().is_about_layout && !self.info().is_about_memory)
    }

    /// For a check that knows more in a comparison than on either side.
    fn compare_one(&self, change: &Change) -> Difference {
        compare_findings(self, change)
    }

    /// For one that has to see all of a merge's parents at once. There is one change for each.
    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        Difference::against_each(changes, |change| self.compare_one(change))
    }
}

/// Finds faults that only a comparison shows.
pub trait ChangeCheck: Declared {
    /// There is one change for each parent. [`Difference::against_each`] serves a check that takes them singly.
    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference;
}

/// Finds faults in the exceptions, and so runs after the checks that they name.
pub trait ExceptionCheck: Declared {
    /// `found` has all that the other `checks` find on this side.
    fn inspect(&self, side: &Side, checks: &[Check], found: &[Finding]) -> Vec<Finding>;

    /// `others` is what the other `checks` make of the change.
    fn compare(&self, change: &Change, checks: &[Check], others: &Difference) -> Difference;
}

/// Finds faults in an audit, by holding one worktree against the others.
pub trait WorktreeCheck: Declared {
    fn inspect(&self, own: &WorktreeFiles, peers: &Peers) -> Vec<Finding>;
}

/// Whether a change alters what git ignores, or a link or submodule, behind which anything may lie.
pub fn alters_any_path(change: &Change) -> bool {
    let is_opaque = |side: Option<(Kind, _)>| matches!(side, Some((Kind::Link | Kind::Submodule, _)));

    change.delta.touches_name(|name| matches!(name, ".gitignore" | ".gitmodules"))
        || change.delta.iter().any(|changed| is_opaque(changed.before) || is_opaque(changed.after))
}

/// The files that a check has to look at on both sides. These are all, if the change alters the graph of
/// instruction files or [any path](alters_any_path).
pub fn focus(check: &(impl StateCheck + ?Sized), change: &Change) -> Focus {
    if !change.keeps_layout() || alters_any_path(change) {
        return Focus::Everything;
    }
    match check.affected(change) {
        Focus::Files(files) => files.into_iter().chain(change.edited_with_comments()).collect(),
        Focus::Everything => Focus::Everything,
    }
}

/// Inspects what the change can affect on both sides, and pairs the findings.
pub fn compare_findings(check: &(impl StateCheck + ?Sized), change: &Change) -> Difference {
    match focus(check, change) {
        focus if focus.is_nothing() => Difference::default(),
        focus => change.difference(check.inspect(&change.older, &focus), check.inspect(change.newer, &focus)),
    }
}

/// Declares a check's type, id, level and any properties of [`CheckInfo`]. Its doc comment is its manual page.
macro_rules! declare {
    ($(#[doc = $doc:literal])+ $name:ident = $id:literal, $level:ident $(, $property:ident)*) => {
        $(#[doc = $doc])+
        pub struct $name;

        impl ctxgate_policy::Declared for $name {
            fn info(&self) -> &'static ctxgate_policy::CheckInfo {
                &ctxgate_policy::CheckInfo {
                    id: $id,
                    level: ctxgate_policy::Level::$level,
                    doc: &[$($doc),+],
                    $($property: true,)*
                    ..ctxgate_policy::CheckInfo::ORDINARY
                }
            }
        }
    };
}
pub(crate) use declare;
