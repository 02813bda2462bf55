//! Why a file is not listed, or not in full, and the words for it.

use super::{Kind, ListedFile, Refusal};
use crate::{Reason, claude::SKILL, prelude::*};

/// What the model does not get of a description.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// Its end, because it has `length` characters and the client takes `limit`.
    Cut { length: usize, limit: usize },
    /// All of it, because the listing is out of room.
    Dropped,
}

/// Why a file in one of a launch's folders has no entry.
#[derive(Clone)]
pub enum Omission {
    Refused(Refusal),
    /// Its own `disable-model-invocation`.
    UserOnly,
    /// It has `paths`, and waits for a read that matches.
    Scoped,
    /// This setting or variable hides it.
    TurnedOff(&'static str),
    /// This file has the same name, and wins.
    Shadowed(Arc<ListedFile>),
    /// It has `paths`, and the name of one of the client's own skills.
    BuiltInName,
    /// Links lead to one file twice, and this is its other name.
    SameFile(Arc<ListedFile>),
}

/// Something in a `.claude` folder that looks like a skill, command or subagent, and that the client passes over.
#[derive(PartialEq)]
pub struct Stray {
    pub kind: Kind,
    pub path: AbsPath,
    /// Where it really is, if it is a file.
    pub real: Option<AbsPath>,
    pub(super) blob: Option<ObjectId>,
    pub reason: StrayReason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StrayReason {
    /// It is not where the client looks. It would be found at `proper`, if its name tells where that is.
    Misplaced {
        proper: Option<AbsPath>,
    },
    /// The client keeps this name for itself, or cannot list it.
    BadName,
    /// A `SKILL.md` beside it makes its folder one command.
    BesideSkill,
    BrokenLink,
    Uncounted(Uncounted),
}

impl Loss {
    pub fn describe(&self) -> String {
        match *self {
            Self::Cut { length, limit } => {
                let [limit, length] = [limit, length].map(|count| Tokens(count as u64));
                format!("its description is cut at {limit} of {length} characters")
            }
            Self::Dropped => "its description is dropped for lack of room".into(),
        }
    }
}

impl Omission {
    pub fn describe(&self, file: &ListedFile, view: &View) -> String {
        match self {
            Self::Refused(refusal) => refusal.describe(),
            Self::UserOnly => {
                "not listed, and loaded only when a person calls it: it has `disable-model-invocation`".into()
            }
            Self::Scoped => {
                let patterns: Vec<&str> =
                    file.document().paths().iter().map(|pattern| &*pattern.written).collect();
                format!("listed after a read that matches its paths: `{}`", patterns.join("`, `"))
            }
            Self::TurnedOff(switch) => format!("turned off by {switch}"),
            Self::Shadowed(winner) => {
                format!("{} has the same name, `{}`", view.show(&winner.path), file.name())
            }
            Self::BuiltInName => {
                format!("it has `paths`, and one of the client's own is named `{}`", file.name())
            }
            Self::SameFile(first) => format!("the same file is listed as `{}`", first.name()),
        }
    }
}

impl Stray {
    pub fn describe(&self, view: &View) -> String {
        match (&self.reason, self.kind) {
            (StrayReason::Misplaced { .. }, Kind::Skill) => {
                format!("the client looks only at .claude/skills/<name>/{SKILL}")
            }
            (StrayReason::Misplaced { .. }, kind) => {
                format!("the client looks only in .claude/{}, for names that end in .md", kind.folder())
            }
            (StrayReason::BadName, _) => {
                "its name is reserved, holds `<` or `>`, or has a space at one end".into()
            }
            (StrayReason::BesideSkill, _) => {
                format!("the {SKILL} beside it makes its folder one command")
            }
            (StrayReason::BrokenLink, _) => Reason::BrokenLink.describe(view),
            (StrayReason::Uncounted(why), _) => Reason::Uncounted(*why).describe(view),
        }
    }
}
