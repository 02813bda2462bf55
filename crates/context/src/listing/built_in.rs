//! The skills and commands that come with the client. They take room in the listing, and their names are
//! taken. All of this belongs to the recorded release.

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
    (ALWAYS_BUNDLED, 275),
];

/// The one that `disableBundledSkills` leaves.
pub(super) const ALWAYS_BUNDLED: &str = "plugin-authoring";

/// The listed commands, which get their descriptions only from the room that is left at the end.
pub(super) const SERVED_LAST: [&str; 2] = ["init", "security-review"];

const UNLISTED_SKILLS: &str = "batch debug deep-research doctor verify";
const COMMANDS: &str = "add-dir agents branch btw bug clear color compact config context copy diff effort exit \
    export fast feedback focus fork goal help hooks ide init insights keybindings login logout mcp memory model \
    permissions plan plugin recap release-notes rename resume rewind sandbox security-review skills status \
    statusline tasks terminal-setup theme usage workflows";
const ALIASES: &str = "checkpoint continue cost new plugins quit reset review settings share stats undo";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|own| own == name)
}

pub(super) fn is_command(name: &str) -> bool {
    is_among(COMMANDS, name)
}

/// Whether one of the client's skills or commands has this name.
pub(super) fn is_name(name: &str) -> bool {
    is_command(name) || is_among(UNLISTED_SKILLS, name) || DESCRIBED.iter().any(|(own, _)| *own == name)
}

/// Whether one of them can be called by this name.
pub(super) fn answers_to(name: &str) -> bool {
    is_name(name) || is_among(ALIASES, name)
}
