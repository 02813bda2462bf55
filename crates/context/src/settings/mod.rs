//! Settings files, and what their layers add up to for one launch.

mod file;
mod listing;
mod schema;

pub use file::{DenyRule, SettingsFile};
pub(crate) use listing::Visibility;
pub use schema::Problem;
use serde_json::Value;

use crate::{
    AgentsMode,
    pattern::{Exclude, Meter, deciding_match},
    prelude::*,
};

/// Where a settings file stands among the others. Later layers win.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    User,
    Project,
    Local,
    Managed,
}

const AGENTS_PLUGINS: [&str; 2] = ["agents-md@builtin", "cc-plugin-agents-md@builtin"];

/// The layers in force for one launch, earliest first.
pub(crate) struct Settings<'a> {
    view: &'a View,
    meter: &'a Meter,
    layers: Vec<&'a Arc<SettingsFile>>,
    has_managed_rules_only: bool,
}

impl<'a> Settings<'a> {
    pub fn new(
        view: &'a View,
        meter: &'a Meter,
        layers: impl Iterator<Item = &'a Arc<SettingsFile>>,
    ) -> Self {
        let layers = layers.filter(|file| !file.is_dropped()).collect();
        let mut settings = Self { view, meter, layers, has_managed_rules_only: false };
        let managed_only = settings.last(&["allowManagedPermissionRulesOnly"]);
        settings.has_managed_rules_only =
            managed_only.is_some_and(|(file, on)| file.layer == Layer::Managed && *on == true);
        settings
    }

    /// The files whose `permissions.deny` counts.
    fn permission_layers(&self) -> impl Iterator<Item = &'a Arc<SettingsFile>> + Clone {
        let counts = |file: &&Arc<SettingsFile>| !self.has_managed_rules_only || file.layer == Layer::Managed;
        self.layers.iter().copied().filter(counts)
    }

    fn last(&self, keys: &[&str]) -> Option<(&'a Arc<SettingsFile>, &'a Value)> {
        self.layers.iter().rev().find_map(|file| Some((*file, file.get(keys)?)))
    }

    /// A variable from the `env` blocks, or else from the person's environment.
    fn env(&self, name: &str) -> Option<String> {
        match self.last(&["env", name]) {
            Some((_, Value::String(text))) => Some(text.to_lowercase()),
            Some((_, other)) => Some(other.to_string()),
            None => self.view.person.as_ref()?.env.get(name).map(|text| text.to_lowercase()),
        }
    }

    pub fn is_on(&self, switch: &str) -> bool {
        self.env(switch).is_some_and(|value| matches!(value.trim(), "1" | "true" | "yes" | "on"))
    }

    fn is_false(&self, keys: &[&str]) -> bool {
        self.last(keys).is_some_and(|(_, value)| *value == false)
    }

    pub fn first_on(&self, switches: &[&'static str]) -> Option<&'static str> {
        switches.iter().copied().find(|switch| self.is_on(switch))
    }

    /// The switch that turns every instruction file off.
    pub fn disabled_by(&self) -> Option<&'static str> {
        self.first_on(&["CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"])
    }

    /// The switch or key that turns auto memory off.
    pub fn memory_disabled_by(&self, has_remote_dir: bool) -> Option<&'static str> {
        const SWITCH: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
        if let Some(switch) = self.disabled_by().or(self.first_on(&[SWITCH])) {
            Some(switch)
        } else if self.env(SWITCH).is_some_and(|value| matches!(value.trim(), "0" | "false" | "no" | "off")) {
            None
        } else if self.is_on("CLAUDE_CODE_REMOTE") && !has_remote_dir {
            Some("CLAUDE_CODE_REMOTE")
        } else {
            self.is_false(&["autoMemoryEnabled"]).then_some("autoMemoryEnabled")
        }
    }

    /// The directory that settings name for auto memory, and the file that names it.
    pub fn memory_dir(&self) -> Option<(AbsPath, &'a Arc<SettingsFile>)> {
        let (file, _) = self.last(&["autoMemoryDirectory"])?;
        Some((file.memory_dir(&self.view.person.as_ref()?.home)?, file))
    }

    pub fn agents_mode(&self) -> AgentsMode {
        if AGENTS_PLUGINS.iter().any(|name| self.is_false(&["enabledPlugins", name])) {
            return AgentsMode::ClaudeMd;
        }
        let mut trusted =
            self.layers.iter().rev().filter(|file| matches!(file.layer, Layer::User | Layer::Managed));
        let keys = AGENTS_PLUGINS.map(|name| ["pluginConfigs", name, "options", "instructionFiles"]);
        let mode = trusted.find_map(|file| keys.iter().find_map(|keys| file.get(keys)));
        mode.map_or(self.view.agents_mode, |mode| serde_json::from_value(mode.clone()).unwrap_or_default())
    }

    pub fn exclusion(&self, path: &str) -> Option<(&'a Arc<SettingsFile>, &'a Exclude)> {
        let mut excludes =
            self.layers.iter().flat_map(|file| file.excludes.iter().map(move |exclude| (*file, exclude)));
        excludes.find(|(_, exclude)| exclude.matches(path))
    }

    pub fn has_denials(&self) -> bool {
        self.permission_layers().any(|file| !file.denies.is_empty())
    }

    /// The `Read` rule that denies `path`. Rules with one base are the lines of one `.gitignore`.
    pub fn denial(&self, path: &AbsPath, launch: &AbsPath) -> Option<(&'a Arc<SettingsFile>, &'a DenyRule)> {
        let count: usize = self.permission_layers().map(|file| file.denies.len()).sum();
        if count == 0 || !self.meter.allows(count / 2) {
            return None;
        }
        let rules =
            self.permission_layers().flat_map(|file| file.denies.iter().map(move |rule| (file, rule)));
        let mut seen = FxHashSet::default();
        rules.clone().map(|(_, rule)| &rule.base).filter(|base| seen.insert(*base)).find_map(|base| {
            let globs =
                rules.clone().filter(|(_, rule)| rule.base == *base).map(|found| (&found.1.glob, found));
            deciding_match(globs, base.as_ref().unwrap_or(launch).relative(path)?)
        })
    }

    /// The directories of `permissions.additionalDirectories`. A project's count only once it is trusted.
    pub fn additional_dirs(&self, launch: &AbsPath, trusted: bool) -> Vec<AbsPath> {
        let files = self.layers.iter().filter(|file| trusted || file.layer != Layer::Project);
        let dirs = files.flat_map(|file| file.strings(&["permissions", "additionalDirectories"]));
        dirs.map(|dir| match (dir.strip_prefix("~/"), &self.view.person) {
            (Some(rest), Some(person)) => person.home.join(rest),
            _ => launch.join(dir),
        })
        .collect()
    }
}
