//! The names under which Codex looks for its files. A snapshot has to know them, and [`crate::codex`] builds on that.

pub const INSTRUCTIONS: &str = "AGENTS.md";
/// Takes the place of the [`INSTRUCTIONS`] beside it.
pub const OVERRIDE: &str = "AGENTS.override.md";
pub const DIR: &str = ".codex";
pub const CONFIG: &str = ".codex/config.toml";

/// Whether only Codex reads the file at `path`.
pub fn is_own_path(path: &[u8]) -> bool {
    [OVERRIDE, CONFIG].iter().any(|name| matches!(path.strip_suffix(name.as_bytes()), Some([] | [.., b'/'])))
}
