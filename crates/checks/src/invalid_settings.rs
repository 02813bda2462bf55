use ctxgate_context::settings::{Layer, Problem, SettingsFile};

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
    InvalidSettings = "invalid-settings", Error, is_about_layout
}

impl StateCheck for InvalidSettings {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let files = side.world.layout().settings_files().into_iter();
        files
            .flat_map(|file| self.dropped(side, file).into_iter().chain(self.ignored_keys(side, file)))
            .collect()
    }
}

impl InvalidSettings {
    fn dropped(&self, side: &Side, file: &SettingsFile) -> Option<Finding> {
        let (name, source) = (side.show(&file.path), &file.document.source);
        let finding = |spot, subject: &str, fault: &str| {
            let loss =
                if file.layer == Layer::Managed && subject != "syntax" { "a key of" } else { "all of" };
            Finding::new(self, spot, format!("the client ignores {loss} {name}: {fault}")).subject(subject)
        };
        let whole = Spot::path(&name);
        Some(match file.problem.as_ref()? {
            Problem::Syntax { .. } if source.trim().is_empty() => {
                let finding =
                    Finding::about(self, whole, "is empty, which the client takes for invalid settings");
                finding.subject("empty").at_most(Level::Warning).help("write `{}` in it, or delete it")
            }
            Problem::Syntax { .. } if source.contains('\0') => {
                finding(whole, "syntax", "it is saved as UTF-16").help("save it as UTF-8")
            }
            Problem::Syntax { message, offset } => {
                let fault = match source[*offset..].starts_with('/') {
                    true => "JSON has no comments",
                    false => &format!("it is not valid JSON ({message})"),
                };
                let spot =
                    Spot::file(&name, &file.document).at(*offset..source.ceil_char_boundary(offset + 1));
                finding(spot, "syntax", fault)
                    .help("write strict JSON, with no comments and no trailing commas")
            }
            Problem::NotAnObject => finding(whole, "syntax", "it holds no JSON object")
                .help("put the settings between `{` and `}`"),
            Problem::WrongType { keys, expected } => {
                let spot = side.settings_spot(file, &keys.iter().map(String::as_str).collect::<Vec<_>>());
                let key = keys.join(".");
                finding(spot, &key, &format!("`{key}` must be {expected}"))
                    .help(format!("correct `{key}`, or remove it"))
            }
        })
    }

    fn ignored_keys(&self, side: &Side, file: &SettingsFile) -> Vec<Finding> {
        let is_shared = matches!(file.layer, Layer::Project | Layer::Local);
        let sets_mode =
            |plugin: &str| file.get(&["pluginConfigs", plugin, "options", "instructionFiles"]).is_some();

        let mut found = Vec::new();
        let mut ignored = |key: &str, help: &str| {
            if file.problem.is_none() && file.get(&[key]).is_some() {
                let what = if key == "pluginConfigs" { "the AGENTS.md mode" } else { &format!("`{key}`") };
                let message = format!("the client ignores {what} in {}", side.show(&file.path));
                let finding = Finding::new(self, side.settings_spot(file, &[key]), message);
                found.push(finding.subject(key).at_most(Level::Warning).help(help));
            }
        };
        ignored("autoMemory", "write `autoMemoryEnabled`");
        ignored("claudeMdExclude", "write `claudeMdExcludes`");
        if file.layer != Layer::Managed {
            ignored("claudeMd", "put the text in a CLAUDE.md: the key works only in managed settings");
        }
        if is_shared && (sets_mode("agents-md@builtin") || sets_mode("cc-plugin-agents-md@builtin")) {
            let help =
                "set the AGENTS.md mode in user or managed settings, or import AGENTS.md from a CLAUDE.md";
            ignored("pluginConfigs", help);
        }
        if file.memory_dir(&AbsPath::new("/home")).is_none() {
            ignored("autoMemoryDirectory", "write an absolute path, or one that starts with `~/`");
        }
        found
    }
}
