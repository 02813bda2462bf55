//! The user's directory and what they have approved, in the personal view.

use serde_json::Value;

use super::place::Finder;
use crate::{
    Person, memory,
    prelude::*,
    settings::{Layer, SettingsFile},
};

#[derive(Clone)]
pub(crate) struct Account {
    pub dir: AbsPath,
    /// Whether `CLAUDE_CONFIG_DIR` chose the directory.
    pub is_moved: bool,
    pub remote_memory: Option<AbsPath>,
    /// The folder under `projects` that `CLAUDE_CODE_PROJECT_DIR_NAME` names in place of the usual one.
    project_name: Option<String>,
    pub settings: Option<Arc<SettingsFile>>,
    /// The `projects` of `.claude.json`.
    projects: Arc<Value>,
}

impl Account {
    pub(super) fn find(person: &Person, finder: &Finder) -> Self {
        let dir_in = |settings: Option<&SettingsFile>, name: &str| {
            let settings = settings.filter(|file| !file.is_dropped());
            let from_settings = settings.and_then(|file| file.get(&["env", name])?.as_str());
            let written = from_settings.or(person.env.get(name).map(String::as_str));
            written.filter(|dir| !dir.is_empty()).map(|dir| finder.files.view.root.join(dir))
        };
        let usual = person.home.join(claude::DIR);
        let start = dir_in(None, "CLAUDE_CONFIG_DIR");
        let settings = finder.settings(start.as_ref().unwrap_or(&usual).join(claude::SETTINGS), Layer::User);
        let moved = dir_in(settings.as_deref(), "CLAUDE_CONFIG_DIR");
        let state_file = start.as_ref().unwrap_or(&person.home).join(claude::STATE);
        let state = finder.files.view.disk.as_ref().and_then(|disk| disk.read_state(&state_file));
        let state = state.and_then(|bytes| serde_json::from_str::<Value>(&decode(&bytes)).ok());
        let projects = state.and_then(|mut state| state.get_mut("projects").map(Value::take));
        let is_name = |name: &&String| {
            (1..=64).contains(&name.len())
                && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b))
        };
        // It counts only beside `CLAUDE_CONFIG_DIR`, and neither may come from a settings file.
        let project_name =
            person.env.get("CLAUDE_CODE_PROJECT_DIR_NAME").filter(|_| start.is_some()).filter(is_name);
        Self {
            project_name: project_name.cloned(),
            is_moved: moved.is_some(),
            dir: moved.unwrap_or(usual),
            remote_memory: dir_in(settings.as_deref(), "CLAUDE_CODE_REMOTE_MEMORY_DIR"),
            settings,
            projects: Arc::new(projects.unwrap_or_default()),
        }
    }

    pub fn has_approved_imports(&self, main: &AbsPath) -> bool {
        self.projects[&**main]["hasClaudeMdExternalIncludesApproved"] == true
    }

    pub fn trusts(&self, main: &AbsPath) -> bool {
        self.projects[&**main]["hasTrustDialogAccepted"] == true
    }

    pub fn default_memory_dir(&self, main: &AbsPath) -> AbsPath {
        let name = self.project_name.clone().unwrap_or_else(|| memory::slug(main));
        self.remote_memory.as_ref().unwrap_or(&self.dir).join(&format!("projects/{name}/memory"))
    }
}
