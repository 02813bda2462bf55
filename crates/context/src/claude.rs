//! The names under which Claude Code looks for its files.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::path::{ancestors, file_name, parent};

/// The release of Claude Code that the recorded cases come from.
pub const VERSION: &str = "2.1.358";
/// The context window of its default model, in tokens.
pub const DEFAULT_WINDOW: u64 = 1_000_000;

pub const INSTRUCTIONS: &str = "CLAUDE.md";
/// One person's instructions, which git is meant to ignore.
pub const LOCAL_INSTRUCTIONS: &str = "CLAUDE.local.md";
/// The instructions that other tools read too.
pub const AGENTS: &str = "AGENTS.md";
/// What makes a folder a skill.
pub const SKILL: &str = "SKILL.md";
/// The folder that holds a directory's rules and settings.
pub const DIR: &str = ".claude";

/// The way from a directory to its rules.
pub const RULES_PATH: &str = ".claude/rules/";

// These are inside `DIR`.
pub const RULES: &str = "rules";
pub const SETTINGS: &str = "settings.json";
pub const LOCAL_SETTINGS: &str = "settings.local.json";
pub const AGENT_MEMORY: &str = "agent-memory";
pub const LOCAL_AGENT_MEMORY: &str = "agent-memory-local";

/// The client's own state, in the home directory.
pub(crate) const STATE: &str = ".claude.json";

// These are inside `MANAGED_DIR`.
pub(crate) const MANAGED_SETTINGS: &str = "managed-settings.json";
pub(crate) const MANAGED_DROP_INS: &str = "managed-settings.d";

/// In lower case, every path that the client looks for holds one of these, and so does every near miss.
pub(crate) const WORDS: [&str; 2] = ["claude", "agents"];

/// Where an organisation's managed files are on this platform.
pub const MANAGED_DIR: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    "C:/Program Files/ClaudeCode"
} else {
    "/etc/claude-code"
};

/// Whether a file of this name is the instructions of the directory that it stands in.
pub fn is_directory_file(name: &str) -> bool {
    matches!(name, INSTRUCTIONS | LOCAL_INSTRUCTIONS | AGENTS)
}

/// Whether `path` is the entry `name` of some directory's [`DIR`].
pub fn is_in_dir(path: &str, name: &str) -> bool {
    file_name(path) == name && file_name(parent(path)) == DIR
}

/// Whether the file at `path` is meant for one person only.
pub fn is_local(path: &str) -> bool {
    file_name(path) == LOCAL_INSTRUCTIONS || is_in_dir(path, LOCAL_SETTINGS)
}

/// The directory for which a file is instructions: the one that holds its [`DIR`], or else its own.
pub fn home(path: &str) -> &str {
    homes(path).next().unwrap_or_default()
}

/// Every directory for which the file at `path` can be an instruction or settings file, nearest first.
pub(crate) fn homes(path: &str) -> impl Iterator<Item = &str> {
    let holders = ancestors(path).filter(|dir| file_name(dir) == DIR).map(parent);
    holders.chain([parent(path)])
}

/// Whether a name is, but for its case and small slips, one that the client looks for.
pub fn is_notable_name(name: &[u8]) -> bool {
    const NAMES: [&str; 13] = [
        "claude.md",
        "agents.md",
        "claude.local.md",
        "agents.local.md",
        "claude-local.md",
        "claude_local.md",
        "claude.md.local",
        "claude.markdown",
        "claude.mdx",
        "claude.mdc",
        "claude.md.txt",
        ".claude.md",
        ".claude",
    ];
    matches!(name, [b'a' | b'A', b'g' | b'G', ..] | [b'c' | b'C', b'l' | b'L', ..] | [b'.', b'c' | b'C', ..])
        && NAMES.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(name))
}

/// What follows each [`DIR`] in `path`.
fn inside_dirs(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(".claude/"));
    let starts = FINDER.find_iter(path).filter(|&at| at == 0 || path[at - 1] == b'/');
    starts.map(|at| &path[at + FINDER.needle().len()..])
}

/// Directly in a `.claude` directory, or anywhere in its rules. Skills and the like are not.
pub(crate) fn is_client_file(path: &[u8]) -> bool {
    let is_rules = |name: &[u8]| name.eq_ignore_ascii_case(b"rules") || name.eq_ignore_ascii_case(b"rule");
    inside_dirs(path).any(|rest| memchr::memchr(b'/', rest).is_none_or(|slash| is_rules(&rest[..slash])))
}

/// Whether `path` lies in a `.claude` folder of skills, commands or subagents, or one that is meant as such.
pub(crate) fn is_listing_path(path: &[u8]) -> bool {
    inside_dirs(path).any(|rest| rest.split(|byte| *byte == b'/').next().and_then(Kind::meant_by).is_some())
}

/// What the client lists by name and description. Each kind has its folder in [`DIR`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Skill,
    Command,
    Agent,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Skill, Self::Command, Self::Agent];

    /// The name of its folder in `.claude`.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Skill => "skills",
            Self::Command => "commands",
            Self::Agent => "agents",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Command => "command",
            Self::Agent => "subagent",
        }
    }

    /// The kind whose folder has this name, but for its case or a missing `s`.
    pub(crate) fn meant_by(name: &[u8]) -> Option<Self> {
        let singular = name.strip_suffix(b"s").or(name.strip_suffix(b"S")).unwrap_or(name);
        Self::ALL
            .into_iter()
            .find(|kind| kind.folder().trim_end_matches('s').as_bytes().eq_ignore_ascii_case(singular))
    }
}
