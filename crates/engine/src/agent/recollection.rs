//! What the hook remembers of a session from one run to the next.

use std::io::{Read, Seek, Write};

use ctxgate_policy::digest;

use super::event::Event;
use crate::{cache::Cache, prelude::*};

const MAX_SESSIONS: usize = 200;
const MAX_SAID: usize = 20_000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Recollection {
    /// A digest of each thing that has been said, oldest first.
    said: Vec<String>,
    /// The imported files that no name marks as instructions, as of the last check.
    pub imports: Option<Vec<String>>,
}

impl Recollection {
    /// Notes a thing as said, and tells whether it is new.
    pub fn learn(&mut self, parts: &[&str]) -> bool {
        let digest = digest(parts.iter().copied());
        let is_new = !self.said.contains(&digest);
        self.said.extend(is_new.then_some(digest));
        is_new
    }
}

/// One session's work in one checkout.
pub(super) struct RecollectionFile {
    /// The first that can be written to holds its file.
    caches: Vec<Cache>,
    key: Option<String>,
}

impl RecollectionFile {
    pub fn new(event: &Event, root: &Path, workspace: Option<&Workspace>) -> Self {
        let of_plugin =
            std::env::var_os("CLAUDE_PLUGIN_DATA").map(PathBuf::from).filter(|dir| dir.is_absolute());
        let repository = workspace.and_then(|workspace| workspace.project.repository().ok());
        let dirs = of_plugin.into_iter().chain(repository.map(|found| found.common_dir.clone()));
        let cache = |dir: PathBuf| Cache { dir: dir.join("ctxgate/sessions"), max_files: MAX_SESSIONS };
        Self {
            caches: dirs.map(cache).collect(),
            key: event.session.as_ref().map(|id| digest([&**id, &root.to_string_lossy()])),
        }
    }

    /// Lets `change` have the recollection while other runs wait. One that is lost or damaged starts empty.
    pub fn update<T>(&self, change: impl FnOnce(&mut Recollection) -> T) -> T {
        let lock = |key: &String| self.caches.iter().find_map(|cache| Some((cache, cache.lock(key)?)));
        let Some((cache, mut file)) = self.key.as_ref().and_then(lock) else {
            return change(&mut Recollection::default());
        };
        let mut before = Vec::new();
        let _ = file.read_to_end(&mut before);
        let mut known: Recollection = serde_json::from_slice(&before).unwrap_or_default();
        let result = change(&mut known);
        known.said.drain(..known.said.len().saturating_sub(MAX_SAID));
        let after = serde_json::to_vec(&known).unwrap_or_default();
        if after != before {
            let _ = file
                .rewind()
                .and_then(|()| file.write_all(&after))
                .and_then(|()| file.set_len(after.len() as u64));
        }
        if before.is_empty() {
            cache.prune();
        }
        result
    }
}
