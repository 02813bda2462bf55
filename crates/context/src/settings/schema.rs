//! The keys whose wrong type makes the client drop a settings file. Its schema is larger: this is the part
//! that the `settings-*` cases record, so that every file refused here is one that the client refuses.

use serde_json::Value;

/// Why the client does not accept a settings file.
#[derive(Debug)]
pub enum Problem {
    Syntax { message: String, offset: usize },
    NotAnObject,
    WrongType { keys: Vec<String>, expected: &'static str },
}

type Type = (&'static str, fn(&Value) -> bool);

const TEXT: Type = ("a string", Value::is_string);
const SWITCH: Type = ("true or false", Value::is_boolean);
const OBJECT: Type = ("an object", Value::is_object);
const LIST: Type = ("a list", Value::is_array);
const TEXTS: Type =
    ("a list of strings", |value| value.as_array().is_some_and(|all| all.iter().all(Value::is_string)));
const COUNT: Type =
    ("a whole number above 0", |value| value.as_f64().is_some_and(|n| n >= 1.0 && n.fract() == 0.0));
const PLUGINS: Type = ("an object whose values are true or false", |value| {
    let is_switch = |on: &Value| on.is_boolean() || on.is_array() || on.is_object();
    value.as_object().is_some_and(|all| all.values().all(is_switch))
});
const STATUS_LINE: Type = ("an object with a `command`", |value| {
    value.is_object() && (value["type"] != "command" || value["command"].is_string())
});
const MODE: Type = ("default, manual, acceptEdits, plan, auto, dontAsk or bypassPermissions", |value| {
    let modes = ["default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"];
    modes.iter().any(|mode| value == mode)
});

const FRACTION: Type =
    ("a number above 0 and up to 1", |value| value.as_f64().is_some_and(|n| n > 0.0 && n <= 1.0));
const OVERRIDES: Type = ("an object whose values are on, name-only, user-invocable-only or off", |value| {
    let is_level =
        |value: &Value| ["on", "name-only", "user-invocable-only", "off"].iter().any(|level| value == level);
    value.as_object().is_some_and(|all| all.values().all(is_level))
});

const KEYS: [(&[&str], Type); 29] = [
    (&["$schema"], TEXT),
    (&["alwaysThinkingEnabled"], SWITCH),
    (&["apiKeyHelper"], TEXT),
    (&["autoMemoryDirectory"], TEXT),
    (&["autoMemoryEnabled"], SWITCH),
    (&["claudeMd"], TEXT),
    (&["claudeMdExcludes"], TEXTS),
    (&["cleanupPeriodDays"], COUNT),
    (&["disableAllHooks"], SWITCH),
    (&["enableAllProjectMcpServers"], SWITCH),
    (&["enabledPlugins"], PLUGINS),
    (&["env"], OBJECT),
    (&["includeCoAuthoredBy"], SWITCH),
    (&["language"], TEXT),
    (&["model"], TEXT),
    (&["outputStyle"], TEXT),
    (&["permissions"], OBJECT),
    (&["permissions", "additionalDirectories"], LIST),
    (&["permissions", "allow"], LIST),
    (&["permissions", "ask"], LIST),
    (&["permissions", "defaultMode"], MODE),
    (&["permissions", "deny"], LIST),
    (&["pluginConfigs"], OBJECT),
    (&["respectGitignore"], SWITCH),
    (&["sandbox"], OBJECT),
    (&["skillListingBudgetFraction"], FRACTION),
    (&["skillListingMaxDescChars"], COUNT),
    (&["skillOverrides"], OVERRIDES),
    (&["statusLine"], STATUS_LINE),
];

/// The value is null if the text is no JSON.
pub(super) fn parse(source: &str) -> (Value, Option<Problem>) {
    match serde_json::from_str::<Value>(source) {
        Ok(json) => {
            let problem = violation(&json);
            (json, problem)
        }
        Err(error) => {
            let line: usize =
                source.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let offset = source.floor_char_boundary(line + error.column().saturating_sub(1));
            let message = error.to_string().split(" at line ").next().unwrap_or_default().to_owned();
            (Value::Null, Some(Problem::Syntax { message, offset }))
        }
    }
}

fn violation(json: &Value) -> Option<Problem> {
    if !json.is_object() {
        return Some(Problem::NotAnObject);
    }
    KEYS.iter().find_map(|(keys, (expected, accepts))| {
        let value = keys.iter().try_fold(json, |value, key| value.get(key))?;
        (!accepts(value))
            .then(|| Problem::WrongType { keys: keys.iter().map(|key| key.to_string()).collect(), expected })
    })
}
