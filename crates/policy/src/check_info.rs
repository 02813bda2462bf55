//! What a check says about itself. Code that treats checks differently asks this, and never tests an id.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::words::nearest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// What every kind of check has.
pub trait Declared: Sync {
    fn info(&self) -> &'static CheckInfo;
}

pub struct CheckInfo {
    pub id: &'static str,
    /// The level of its findings, unless one of them or the policy says otherwise.
    pub level: Level,
    /// The lines of its manual page.
    pub doc: &'static [&'static str],
    /// Some of its findings are errors, though its usual level is lower.
    pub has_errors_too: bool,
    /// It watches the policy itself, so no exception covers it, and the older policy gives its level.
    pub guards_policy: bool,
    /// Its findings are about a whole file, so a comment anywhere in that file covers them.
    pub is_about_whole_file: bool,
    /// Its findings follow from the graph of instruction files and the settings. No change to code or to
    /// wording alters them.
    pub is_about_layout: bool,
    /// It looks at memory, which only the personal view has, and which all worktrees share.
    pub is_about_memory: bool,
    /// Its findings are costs, for which `init` sets limits and writes no exception.
    pub is_about_cost: bool,
    /// What it finds does harm wherever the file loads. `init` never excuses it, and `ignore` hides it only
    /// if the file loads in ignored directories alone.
    pub is_about_leak: bool,
    /// Some of its findings need `--history`, so without that no exception counts as unused.
    pub finds_more_in_history: bool,
    /// A model's verdicts are its findings too. No run can prove that an exception for it is unused.
    pub is_judged: bool,
}

impl CheckInfo {
    /// A check with none of the special properties.
    pub const ORDINARY: Self = Self {
        id: "",
        level: Level::Warning,
        doc: &[],
        has_errors_too: false,
        guards_policy: false,
        is_about_whole_file: false,
        is_about_layout: false,
        is_about_memory: false,
        is_about_cost: false,
        is_about_leak: false,
        finds_more_in_history: false,
        is_judged: false,
    };

    /// The check with this id, or a message that suggests one.
    pub fn find(checks: &[&'static Self], id: &str) -> Result<&'static Self, String> {
        checks.iter().copied().find(|check| check.id == id).ok_or_else(|| {
            match nearest(id, checks.iter().map(|check| check.id)) {
                Some(near) => format!("unknown check `{id}`. Did you mean `{near}`?"),
                None => format!("unknown check `{id}`. `ctxgate checks` lists them"),
            }
        })
    }

    /// Whether an exception with this reason is for a model's verdict.
    pub fn is_for_the_judge(&self, reason: &str) -> bool {
        self.is_judged && reason.to_lowercase().contains("judge")
    }

    /// Its manual page, in Markdown.
    pub fn manual(&self) -> String {
        self.doc.iter().flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect()
    }

    /// The page's first paragraph.
    pub fn summary(&self) -> String {
        let lines = self.doc.iter().map(|line| line.trim());
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }
}
