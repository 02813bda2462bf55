//! What the settings of one launch say about the listings of skills and subagents.

use super::{Layer, Settings};

/// What `skillOverrides` leaves of an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visibility {
    Whole,
    NameOnly,
    Hidden,
}

impl Settings<'_> {
    pub fn number(&self, key: &str) -> Option<f64> {
        self.last(&[key])?.1.as_f64().filter(|number| *number > 0.0)
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.last(&[key]).is_some_and(|(_, value)| *value == true)
    }

    /// In lower case.
    pub fn model(&self) -> Option<String> {
        self.env("ANTHROPIC_MODEL").or_else(|| Some(self.last(&["model"])?.1.as_str()?.to_lowercase()))
    }

    /// The size of the skill listing, if a variable sets it outright.
    pub fn listing_width(&self) -> Option<f64> {
        self.env("SLASH_COMMAND_TOOL_CHAR_BUDGET")?.trim().parse().ok().filter(|width| *width > 0.0)
    }

    pub fn skill_override(&self, name: &str) -> Option<Visibility> {
        Some(match self.last(&["skillOverrides", name])?.1.as_str()? {
            "name-only" => Visibility::NameOnly,
            "off" | "user-invocable-only" => Visibility::Hidden,
            _ => Visibility::Whole,
        })
    }

    pub fn visibility(&self, name: &str) -> Visibility {
        self.skill_override(name).unwrap_or(Visibility::Whole)
    }

    /// The switch or key that keeps a skill or command out of the listing.
    pub fn skills_disabled_by(&self, is_managed: bool) -> Option<&'static str> {
        let is_denied = self.denied_tools().any(|rule| matches!(rule, "Skill" | "Skill(*)"));
        (self.customizing_disabled_by("skills", is_managed))
            .or_else(|| self.first_on(&["CLAUDE_CODE_DISABLE_ATTACHMENTS"]))
            .or_else(|| self.first_on(&["CLAUDE_CODE_DISABLE_POLICY_SKILLS"]).filter(|_| is_managed))
            .or(is_denied.then_some("permissions.deny"))
    }

    /// The switch or key that keeps the subagent `name` out of the listing.
    pub fn agent_disabled_by(&self, name: &str, is_managed: bool) -> Option<&'static str> {
        let mut arguments =
            self.denied_tools().filter_map(|rule| rule.strip_prefix("Agent").or(rule.strip_prefix("Task")));
        let names_it =
            |rest: &str| rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) == Some(name);
        let is_denied = arguments.any(|rest| matches!(rest, "" | "(*)") || names_it(rest));
        self.customizing_disabled_by("agents", is_managed).or(is_denied.then_some("permissions.deny"))
    }

    fn customizing_disabled_by(&self, part: &str, is_managed: bool) -> Option<&'static str> {
        const KEY: &str = "strictPluginOnlyCustomization";
        let managed = self.layers.iter().rev().filter(|file| file.layer == Layer::Managed);
        let is_locked = managed.filter_map(|file| file.get(&[KEY])).next().is_some_and(|value| {
            *value == true || value.as_array().is_some_and(|parts| parts.iter().any(|own| own == part))
        });
        let switch = self.first_on(&["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"]);
        switch.or((is_locked && !is_managed).then_some(KEY))
    }

    fn denied_tools(&self) -> impl Iterator<Item = &str> {
        self.permission_layers().flat_map(|file| file.strings(&["permissions", "deny"]))
    }
}
