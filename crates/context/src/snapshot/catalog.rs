//! Finds the paths that are, or look as if they were meant to be, instruction and settings files.

use super::{ATTRIBUTES_FILE, Dir, Entries, Node};
use crate::{codex_names, prelude::*};

/// Whether the file at `path` is one that the loader or a check has to know about.
pub fn is_notable(path: &[u8]) -> bool {
    let name = path.iter().rposition(|&byte| byte == b'/').map_or(path, |slash| &path[slash + 1..]);
    claude::is_notable_name(name) || claude::is_client_file(path)
}

/// Whether a snapshot's catalog has the file at this path.
pub fn is_catalogued(path: &[u8]) -> bool {
    is_notable(path) || is_outside_layout(path)
}

/// Whether the loader looks for this name in many directories.
fn is_sought(name: &[u8]) -> bool {
    claude::is_notable_name(name) || name == ATTRIBUTES_FILE.as_bytes()
}

/// Whether a source's one pass over its paths has to pick out this one.
pub fn is_spotted(path: &[u8]) -> bool {
    path.rsplit(|&byte| byte == b'/').any(is_sought) || is_catalogued(path)
}

/// In lower case, every path that [`is_spotted`] holds one of these words. Nearly no other does.
pub fn spotted_words() -> impl Iterator<Item = &'static str> {
    claude::WORDS.into_iter().chain([codex_names::DIR, ATTRIBUTES_FILE])
}

/// Whether `path` has the name of an instruction file that is meant for the whole team.
pub fn is_shared_instruction_file(path: &str) -> bool {
    let name = path::file_name(path);
    let starts_rules = |(at, _): (usize, &str)| at == 0 || path[..at].ends_with('/');
    let is_rule = || {
        name.ends_with(".md")
            && path.contains(claude::RULES_PATH)
            && path.match_indices(claude::RULES_PATH).any(starts_rules)
    };
    matches!(name, claude::INSTRUCTIONS | claude::AGENTS) || is_rule() && !name.contains(".local.")
}

/// Whether the file at `path` is a skill, a command or a subagent, or one that only Codex reads.
pub(crate) fn is_outside_layout(path: &[u8]) -> bool {
    claude::is_listing_path(path) || codex_names::is_own_path(path)
}

impl Snapshot {
    /// The sorted paths of all files and links that are [`is_catalogued`].
    pub fn catalog(&self) -> Vec<String> {
        let in_dir = |dir: &Dir, listing: &Entries| {
            let inside = dir.path.contains(claude::DIR) || dir.path.ends_with(codex_names::DIR);
            let may_be = |name: &&str| {
                inside || claude::is_notable_name(name.as_bytes()) || *name == codex_names::OVERRIDE
            };
            let paths = listing.files().filter(may_be).map(|name| dir.path_of(name));
            paths.filter(|path| is_catalogued(path.as_bytes())).collect()
        };
        // A path that is too deep is left to the listing, which refuses it.
        let is_shallow =
            |(path, _): &(String, Node)| path.bytes().filter(|&it| it == b'/').count() < limits::DEPTH;
        let Some(mut spotted) = self.root.source.spot().filter(|all| all.iter().all(is_shallow)) else {
            let mut paths = self.collect(&self.root, &in_dir);
            paths.sort();
            return paths;
        };
        spotted.sort_by(|a, b| a.0.cmp(&b.0));
        let files = self.spotted.get_or_init(|| spotted).iter().filter(|(_, node)| node.is_file_or_link());
        files.map(|(path, _)| path).filter(|path| is_catalogued(path.as_bytes())).cloned().collect()
    }

    /// What is at `path`, or `None` if the spotted paths do not tell. `Some(None)` means that it is absent from a
    /// directory that exists.
    pub(crate) fn glance(&self, path: &str) -> Option<Option<&Node>> {
        let (spotted, name) = (self.spotted.get()?, path::file_name(path));
        let at = spotted.partition_point(|(own, _)| **own < *path);
        if let Some((own, node)) = spotted.get(at).filter(|(own, _)| own.starts_with(path)) {
            return (own == path).then_some(Some(node));
        }
        let mut neighbours = spotted[at.saturating_sub(1)..].iter().take(2);
        let has_parent = neighbours.any(|(own, _)| own.starts_with(&path[..path.len() - name.len()]));
        (has_parent && is_sought(name.as_bytes())).then_some(None)
    }

    /// The sorted `paths` of another snapshot, brought up to date with this one where they have `changed`.
    pub(crate) fn update_catalog<'a>(
        &self,
        paths: &Arc<[String]>,
        changed: impl Iterator<Item = &'a String>,
    ) -> Arc<[String]> {
        let changed: FxHashSet<&String> = changed.collect();
        if changed.is_empty() {
            return paths.clone();
        }
        let kept = paths.iter().filter(|path| !changed.contains(path));
        let present =
            changed.iter().copied().filter(|path| self.node(path).is_some_and(Node::is_file_or_link));
        let mut paths: Vec<String> = kept.chain(present).cloned().collect();
        paths.sort();
        paths.into()
    }
}
