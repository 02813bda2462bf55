//! The skills and commands that come with the client. They take room in the listing, and their names are
//! taken. All of this belongs to the recorded release.

use crate::settings::Settings;

/// The listed skills that always keep their descriptions, with the widths of their entries.
pub(super) const DESCRIBED: [(&str, usize); 11] = [
    ("dataviz", 1447),
    ("update-config", 707),
    ("keybindings-help", 248),
    ("code-review", 1075),
    ("simplify", 188),
    ("fewer-permission-prompts", 191),
    ("loop", 344),
    ("claude-api", 1184),
    ("workflow-authoring", 252),
    ("run", 368),
    ("plugin-authoring", 275),
];

/// The listed commands, which get their descriptions only from the room that is left at the end.
pub(super) const SERVED_LAST: [&str; 2] = ["init", "security-review"];

/// `disableBundledSkills` takes these away, with their aliases and most of [`DESCRIBED`].
const UNLISTED_SKILLS: &str = "batch debug deep-research verify";
const SKILL_ALIASES: &str = "review";
/// The skills that it leaves.
const LASTING_SKILLS: &str = "doctor plugin-authoring";
const COMMANDS: &str = "add-dir agents branch btw bug clear color compact config context copy diff effort exit \
    export fast feedback focus fork goal help hooks ide init insights keybindings login logout mcp memory model \
    permissions plan plugin recap release-notes rename resume rewind sandbox security-review skills status \
    statusline tasks terminal-setup theme usage workflows";
const COMMAND_ALIASES: &str = "checkpoint continue cost new plugins quit reset settings share stats undo";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|own| own == name)
}

pub(super) fn is_command(name: &str) -> bool {
    is_among(COMMANDS, name)
}

/// The client's own skills and commands under one launch's settings.
#[derive(Clone, Copy)]
pub(super) struct BuiltIn {
    has_bundled_skills: bool,
}

impl BuiltIn {
    pub fn new(settings: &Settings) -> Self {
        Self { has_bundled_skills: !settings.is_true("disableBundledSkills") }
    }

    pub fn has(self, name: &str) -> bool {
        let is_bundled = || is_among(UNLISTED_SKILLS, name) || DESCRIBED.iter().any(|(own, _)| *own == name);
        is_command(name) || is_among(LASTING_SKILLS, name) || self.has_bundled_skills && is_bundled()
    }

    /// Whether this is the name of one of them, or an alias.
    pub fn answers_to(self, name: &str) -> bool {
        self.has(name)
            || is_among(COMMAND_ALIASES, name)
            || self.has_bundled_skills && is_among(SKILL_ALIASES, name)
    }

    /// Whether one of [`DESCRIBED`] or [`SERVED_LAST`] is listed.
    pub fn lists(self, name: &str) -> bool {
        self.has_bundled_skills || is_among(LASTING_SKILLS, name)
    }
}
