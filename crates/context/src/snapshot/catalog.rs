//! Finds the paths that are, or look as if they were meant to be, instruction and settings files.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{Node, Snapshot};
use crate::claude;
use crate::{codex, outside_layout::is_outside_layout, path};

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

/// Whether the file at `path` is one that the loader or a check has to know about.
pub fn is_notable(path: &[u8]) -> bool {
    let name = path.iter().rposition(|&byte| byte == b'/').map_or(path, |slash| &path[slash + 1..]);
    is_notable_name(name) || is_client_file(path)
}

/// Whether a snapshot's one pass over its paths picks out this one.
pub fn is_catalogued(path: &[u8]) -> bool {
    is_notable(path) || is_outside_layout(path)
}

/// False if no path in `text`, which is several joined and in lower case, [`is_catalogued`]. Nearly none is.
pub fn may_hold_catalogued(text: &[u8]) -> bool {
    static WORDS: LazyLock<[Finder; 3]> = LazyLock::new(|| ["claude", "agents", ".codex"].map(Finder::new));
    WORDS.iter().any(|word| word.find(text).is_some())
}

/// Whether `path` has the name of an instruction file that is meant for the whole team.
pub fn is_shared_instruction_file(path: &str) -> bool {
    let name = path::file_name(path);
    let is_rule =
        || name.ends_with(".md") && format!("/{path}").contains(&format!("/{}", claude::RULES_PATH));
    matches!(name, claude::INSTRUCTIONS | claude::AGENTS) || is_rule() && !name.contains(".local.")
}

/// Directly in a `.claude` directory, or anywhere in its rules. Skills and the like are not.
fn is_client_file(path: &[u8]) -> bool {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(".claude/"));
    FINDER.find_iter(path).any(|at| {
        let rest = &path[at + FINDER.needle().len()..];
        (at == 0 || path[at - 1] == b'/')
            && memchr::memchr(b'/', rest).is_none_or(|slash| {
                rest[..slash].eq_ignore_ascii_case(b"rules") || rest[..slash].eq_ignore_ascii_case(b"rule")
            })
    })
}

impl Snapshot {
    /// The sorted paths of all files and links that are [`is_catalogued`].
    pub fn catalog(&self) -> Vec<String> {
        let mut paths = self.root.source.notable_paths().unwrap_or_else(|| {
            self.collect(&self.root, &|dir, listing| {
                let inside = dir.path.contains(claude::DIR) || dir.path.ends_with(".codex");
                listing
                    .iter()
                    .filter(|(name, node)| {
                        (inside || is_notable_name(name.as_bytes()) || *name == codex::OVERRIDE)
                            && matches!(node, Node::File(_) | Node::Link(_))
                    })
                    .map(|(name, _)| dir.path_of(name))
                    .filter(|path| is_catalogued(path.as_bytes()))
                    .collect()
            })
        });
        paths.sort();
        paths
    }
}
