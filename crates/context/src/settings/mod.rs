//! Settings files, and what their layers add up to for one launch.

mod file;
mod listing;
mod schema;

use std::sync::Arc;

pub use file::{DenyRule, Problem, SettingsFile};
pub(crate) use listing::Visibility;
use serde_json::Value;

use crate::{
    AbsPath, AgentsMode, Layout, View,
    pattern::{Exclude, Meter, deciding_match},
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
    layers: Vec<&'a Arc<SettingsFile>>,
    has_managed_rules_only: bool,
}

impl<'a> Settings<'a> {
    /// The user's, the launch directory's own, the main worktree's local ones, and the managed ones.
    pub fn at(layout: &'a Layout, launch: &AbsPath) -> Self {
        let here = layout.place(launch);
        let project = here.and_then(|place| place.settings.as_ref());
        let local = here
            .filter(|_| layout.view.main(launch) != launch || layout.main_settings.is_none())
            .and_then(|place| place.local_settings.as_ref());
        let local = local.into_iter().chain(&layout.main_settings);
        let layers = layout.user.settings.iter().chain(project).chain(local).chain(&layout.managed_settings);
        let mut settings = Self { view: &layout.view, layers: Vec::new(), has_managed_rules_only: false };
        settings.layers.extend(layers.filter(|file| !file.is_dropped()));
        let managed_only = settings.last(&["allowManagedPermissionRulesOnly"]);
        settings.has_managed_rules_only =
            managed_only.is_some_and(|(file, on)| file.layer == Layer::Managed && *on == true);
        settings
    }

    /// The files whose `permissions.deny` counts.
    fn permission_layers(&self) -> impl Iterator<Item = &'a Arc<SettingsFile>> + Clone {
        self.layers
            .iter()
            .copied()
            .filter(|file| !self.has_managed_rules_only || file.layer == Layer::Managed)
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

    /// The switch that turns every instruction file off.
    pub fn disabled_by(&self) -> Option<&'static str> {
        let switches = ["CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];
        switches.into_iter().find(|switch| self.is_on(switch))
    }

    /// The switch or key that turns auto memory off.
    pub fn memory_disabled_by(&self, has_remote_dir: bool) -> Option<&'static str> {
        const SWITCH: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
        if let Some(switch) = self.disabled_by().or(self.is_on(SWITCH).then_some(SWITCH)) {
            Some(switch)
        } else if self.env(SWITCH).is_some_and(|value| matches!(value.trim(), "0" | "false" | "no" | "off")) {
            None
        } else if self.is_on("CLAUDE_CODE_REMOTE") && !has_remote_dir {
            Some("CLAUDE_CODE_REMOTE")
        } else {
            self.last(&["autoMemoryEnabled"]).filter(|(_, on)| **on == false).map(|_| "autoMemoryEnabled")
        }
    }

    /// The directory that settings name for auto memory, and the file that names it.
    pub fn memory_dir(&self) -> Option<(AbsPath, &'a Arc<SettingsFile>)> {
        let (file, _) = self.last(&["autoMemoryDirectory"])?;
        Some((file.memory_dir(&self.view.person.as_ref()?.home)?, file))
    }

    pub fn agents_mode(&self) -> AgentsMode {
        if AGENTS_PLUGINS
            .iter()
            .any(|name| self.last(&["enabledPlugins", name]).is_some_and(|(_, on)| *on == false))
        {
            return AgentsMode::ClaudeMd;
        }
        let trusted =
            self.layers.iter().rev().filter(|file| matches!(file.layer, Layer::User | Layer::Managed));
        let mut modes = trusted.flat_map(|file| {
            AGENTS_PLUGINS
                .iter()
                .filter_map(|name| file.get(&["pluginConfigs", name, "options", "instructionFiles"]))
        });
        modes
            .next()
            .map_or(self.view.agents_mode, |mode| serde_json::from_value(mode.clone()).unwrap_or_default())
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
    pub fn denial(
        &self,
        path: &AbsPath,
        launch: &AbsPath,
        meter: &Meter,
    ) -> Option<(&'a Arc<SettingsFile>, &'a DenyRule)> {
        let count: usize = self.permission_layers().map(|file| file.denies.len()).sum();
        if count == 0 || !meter.allows(count / 2) {
            return None;
        }
        let rules =
            self.permission_layers().flat_map(|file| file.denies.iter().map(move |rule| (file, rule)));
        let mut bases: Vec<&Option<AbsPath>> = Vec::new();
        for (_, rule) in rules.clone() {
            if !bases.contains(&&rule.base) {
                bases.push(&rule.base);
            }
        }
        bases.into_iter().find_map(|base| {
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
