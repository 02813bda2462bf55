//! The `[conflict]` table of the policy file: families and slots that a project adds.

use schemars::JsonSchema;
use serde::Deserialize;

use super::catalog::FAMILIES;

/// The members of one family are a 64-bit set, and built-in members take up to 16 places.
const MOST_MEMBERS: usize = 48;

/// Teaches the `conflict` check this project's own tools and settings.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Extensions {
    /// Sets of rivals, of which a project uses one.
    pub family: Vec<Family>,
    /// Settings that hold one value.
    pub slot: Vec<Slot>,
}

/// Rival tools or conventions for one role.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Family {
    /// The role, as findings name it. The name of a built-in family adds to that family.
    pub name: String,
    /// The rivals. Other spellings of one follow it after `|`, as in `"launchdarkly|launch darkly"`.
    pub members: Vec<String>,
    /// Words that may stand beside a member without narrowing the statement, besides those of `name`.
    #[serde(default)]
    pub about: Vec<String>,
}

/// A setting that holds one value.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Slot {
    /// The setting, as findings name it.
    pub name: String,
    /// A statement sets the slot if it has every word of one cue, in any order. The default is `name`.
    #[serde(default)]
    pub cues: Vec<String>,
    /// What the value looks like.
    #[serde(default)]
    pub value: SlotValue,
    /// Words that may stand beside a cue without narrowing the statement.
    #[serde(default)]
    pub about: Vec<String>,
}

/// What the value of a slot looks like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SlotValue {
    /// A number. Two different numbers conflict.
    #[default]
    Number,
    /// A version or a range of them, right after a cue. Ranges that overlap do not conflict.
    Version,
    /// A code span. Two different spans conflict.
    Code,
}

impl Extensions {
    /// Checks what the types cannot.
    ///
    /// # Errors
    /// A message that names the first family or slot that could never match.
    pub fn validate(&self) -> Result<(), String> {
        for family in &self.family {
            let fail = |fault: &str| Err(format!("conflict family `{}` {fault}", family.name));
            if is_blank(&family.name) {
                return Err("a conflict family needs a name".to_owned());
            }
            let namesakes = self.family.iter().filter(|other| other.name.eq_ignore_ascii_case(&family.name));
            if namesakes.count() > 1 {
                return fail("is defined twice");
            }
            let is_built_in = FAMILIES.iter().any(|row| row.name.eq_ignore_ascii_case(&family.name));
            if family.members.len() < if is_built_in { 1 } else { 2 } {
                return fail("needs at least two members, or one if it adds to a built-in family");
            }
            if family.members.len() > MOST_MEMBERS {
                return fail(&format!("has more than {MOST_MEMBERS} members"));
            }
            let spellings: Vec<&str> = family.members.iter().flat_map(|member| member.split('|')).collect();
            for (at, spelling) in spellings.iter().enumerate() {
                if is_blank(spelling) {
                    return fail("has an empty member");
                }
                if spellings[..at].iter().any(|earlier| earlier.eq_ignore_ascii_case(spelling)) {
                    return fail(&format!("lists `{spelling}` twice"));
                }
            }
        }
        for (at, slot) in self.slot.iter().enumerate() {
            if is_blank(&slot.name) {
                return Err("a conflict slot needs a name".to_owned());
            }
            if self.slot[..at].iter().any(|earlier| earlier.name.eq_ignore_ascii_case(&slot.name)) {
                return Err(format!("conflict slot `{}` is defined twice", slot.name));
            }
            if slot.cues.iter().any(|cue| is_blank(cue)) {
                return Err(format!("conflict slot `{}` has an empty cue", slot.name));
            }
        }
        Ok(())
    }
}

fn is_blank(text: &str) -> bool {
    !text.chars().any(char::is_alphanumeric)
}
