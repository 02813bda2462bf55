//! From whose seat a snapshot is looked at.

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AbsPath, Files, claude};

/// When the client reads `AGENTS.md`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AgentsMode {
    /// Only where no `CLAUDE.md` loads at launch. This is the client's default.
    #[default]
    ClaudeMdOrAgentsMd,
    /// Always.
    ClaudeMdAndAgentsMd,
    /// Never.
    ClaudeMd,
    /// Never, and only managed files load at launch.
    ManagedOnly,
}

/// Whose a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Managed,
    User,
    Project,
    Local,
    Memory,
}

impl Scope {
    pub fn name(self) -> &'static str {
        match self {
            Self::Managed => "managed",
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
            Self::Memory => "memory",
        }
    }
}

#[derive(Clone)]
pub struct View {
    /// Where the snapshot lies: its real place in the personal view, `/<name>` in the team view.
    pub root: AbsPath,
    /// The mode that holds unless user or managed settings name one.
    pub agents_mode: AgentsMode,
    /// Of the team's model, in tokens. It sets the size of the skill listing.
    pub context_window: u64,
    pub managed: Option<AbsPath>,
    /// The real disk. The team view reads only the managed directory from it.
    pub disk: Option<Arc<dyn Files>>,
    /// Present in the personal view.
    pub person: Option<Person>,
}

#[derive(Clone)]
pub struct Person {
    pub home: AbsPath,
    pub env: BTreeMap<String, String>,
    /// The repository's main worktree, or its directory if it is bare. Outside git there is none.
    pub main: Option<AbsPath>,
}

impl Person {
    /// Whether a variable of this name can change what a client loads.
    pub fn is_read(variable: &str) -> bool {
        variable.starts_with("CLAUDE_")
            || ["ANTHROPIC_MODEL", "SLASH_COMMAND_TOOL_CHAR_BUDGET", "CODEX_HOME"].contains(&variable)
    }
}

impl View {
    pub fn team(name: &str, agents_mode: AgentsMode) -> Self {
        Self {
            root: AbsPath::new("/").join(name),
            agents_mode,
            context_window: claude::DEFAULT_WINDOW,
            managed: None,
            disk: None,
            person: None,
        }
    }

    /// In the personal view of a repository.
    pub(crate) fn main_worktree(&self) -> Option<&AbsPath> {
        self.person.as_ref()?.main.as_ref()
    }

    /// The directory that worktrees share approvals, local settings and memory through.
    pub fn main<'a>(&'a self, launch: &'a AbsPath) -> &'a AbsPath {
        self.person.as_ref().map_or(&self.root, |person| person.main.as_ref().unwrap_or(launch))
    }

    /// A path as output shows it: relative to the root (itself `.`) when inside it, else absolute.
    pub fn show(&self, path: &AbsPath) -> String {
        match self.root.relative(path) {
            Some("") => ".".into(),
            Some(inside) => inside.into(),
            None => path.to_string(),
        }
    }

    /// Whether `dir` belongs to the main worktree around this nested one, and so gives only local files.
    pub fn is_outer_checkout(&self, dir: &str) -> bool {
        // A bare repository in `.git` is inside its "main worktree" without being a worktree.
        let main = self.main_worktree().filter(|_| self.root.name() != ".git");
        main.is_some_and(|main| main.contains(&self.root) && main.contains(dir)) && !self.root.contains(dir)
    }
}
