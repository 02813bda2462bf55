//! The names under which Claude Code looks for its files.

/// The release of Claude Code that the recorded cases come from.
pub const VERSION: &str = "2.1.358";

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
    crate::file_name(path) == name && crate::file_name(crate::parent(path)) == DIR
}

/// Whether the file at `path` is meant for one person only.
pub fn is_local(path: &str) -> bool {
    crate::file_name(path) == LOCAL_INSTRUCTIONS || is_in_dir(path, LOCAL_SETTINGS)
}

/// The directory for which a file is instructions: the one that holds its [`DIR`], or else its own.
pub fn home(path: &str) -> &str {
    homes(path).next().unwrap_or_default()
}

/// Every directory for which the file at `path` can be an instruction or settings file, nearest first.
pub(crate) fn homes(path: &str) -> impl Iterator<Item = &str> {
    let holders = crate::ancestors(path).filter(|dir| crate::file_name(dir) == DIR).map(crate::parent);
    holders.chain([crate::parent(path)])
}
