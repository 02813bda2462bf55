use ctxgate_context::{
    AbsPath,
    settings::{Layer, Problem, SettingsFile},
};

use crate::prelude::*;

declare! {
    /// A settings file that the client drops, or a key about memory that it ignores.
    ///
    /// Settings are strict JSON. One comment, one trailing comma, or one known key with the wrong type
    /// makes the client drop the whole file, with its excludes, permissions and hooks.
    ///
    /// It is a warning for keys that look as if they worked: `autoMemory` (the key is `autoMemoryEnabled`),
    /// `claudeMd` outside managed settings, an `AGENTS.md` mode in project settings, and an
    /// `autoMemoryDirectory` that is neither absolute nor under `~/`.
    InvalidSettings = "invalid-settings", Error
}

impl StateCheck for InvalidSettings {
    fn affected(&self, _: &Change) -> Focus {
        Focus::NOTHING
    }

    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let files = side.world.layout().settings_files();
        files
            .into_iter()
            .flat_map(|file| self.dropped(side, file).into_iter().chain(self.ignored_keys(side, file)))
            .collect()
    }
}

impl InvalidSettings {
    fn dropped(&self, side: &Side, file: &SettingsFile) -> Option<Finding> {
        let (name, source) = (side.show(&file.path), &file.source);
        let (spot, subject, fault, help) = match file.problem.as_ref()? {
            Problem::Syntax { .. } if source.trim().is_empty() => {
                let finding = Finding::new(
                    self,
                    Spot::path(&name),
                    format!("{name} is empty, which the client takes for invalid settings"),
                );
                return Some(
                    finding.subject("empty").at_most(Level::Warning).help("write `{}` in it, or delete it"),
                );
            }
            Problem::Syntax { .. } if source.contains('\0') => (
                Spot::path(&name),
                "syntax".into(),
                "it is saved as UTF-16".into(),
                "save it as UTF-8".into(),
            ),
            Problem::Syntax { message, offset } => {
                let fault = if source[*offset..].starts_with('/') {
                    "JSON has no comments".into()
                } else {
                    format!("it is not valid JSON ({message})")
                };
                let spot =
                    Spot::file(&name, &file.document).at(*offset..source.ceil_char_boundary(offset + 1));
                (
                    spot,
                    "syntax".into(),
                    fault,
                    "write strict JSON, with no comments and no trailing commas".into(),
                )
            }
            Problem::NotAnObject => (
                Spot::path(&name),
                "syntax".into(),
                "it holds no JSON object".into(),
                "put the settings between `{` and `}`".into(),
            ),
            Problem::WrongType { keys, expected } => {
                let (spot, key) = (
                    side.settings_spot(file, &keys.iter().map(String::as_str).collect::<Vec<_>>()),
                    keys.join("."),
                );
                (
                    spot,
                    key.clone(),
                    format!("`{key}` must be {expected}"),
                    format!("correct `{key}`, or remove it"),
                )
            }
        };
        let loss = if file.layer == Layer::Managed && subject != "syntax" { "a key of" } else { "all of" };
        Some(
            Finding::new(self, spot, format!("the client ignores {loss} {name}: {fault}"))
                .subject(subject)
                .help(help),
        )
    }

    fn ignored_keys(&self, side: &Side, file: &SettingsFile) -> Vec<Finding> {
        let is_shared = matches!(file.layer, Layer::Project | Layer::Local);
        let sets_mode =
            |plugin: &str| file.get(&["pluginConfigs", plugin, "options", "instructionFiles"]).is_some();
        let has_mode =
            is_shared && (sets_mode("agents-md@builtin") || sets_mode("cc-plugin-agents-md@builtin"));
        let keys = [
            ("autoMemory", true, "write `autoMemoryEnabled`"),
            ("claudeMdExclude", true, "write `claudeMdExcludes`"),
            (
                "claudeMd",
                file.layer != Layer::Managed,
                "put the text in a CLAUDE.md: the key works only in managed settings",
            ),
            (
                "pluginConfigs",
                has_mode,
                "set the AGENTS.md mode in user or managed settings, or import AGENTS.md from a CLAUDE.md",
            ),
            (
                "autoMemoryDirectory",
                file.memory_dir(&AbsPath::new("/home")).is_none(),
                "write an absolute path, or one that starts with `~/`",
            ),
        ];
        let ignored = keys.into_iter().filter(|(key, is_ignored, _)| {
            *is_ignored && file.problem.is_none() && file.get(&[key]).is_some()
        });
        ignored
            .map(|(key, _, help)| {
                let what =
                    if key == "pluginConfigs" { "the AGENTS.md mode".into() } else { format!("`{key}`") };
                let message = format!("the client ignores {what} in {}", side.show(&file.path));
                Finding::new(self, side.settings_spot(file, &[key]), message)
                    .subject(key)
                    .at_most(Level::Warning)
                    .help(help)
            })
            .collect()
    }
}
