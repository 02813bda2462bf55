//! A file's frontmatter, and the `paths` that the client makes of it.

use std::{fmt, ops::Range};

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::DuplicateKeyPolicy;

use super::is_space;
use crate::pattern::{self, RulePattern};

pub struct Frontmatter {
    /// The YAML between the two `---`.
    pub span: Range<usize>,
    /// Where the body starts.
    pub end: usize,
    /// The top-level keys, or why the YAML does not parse even on the client's second try.
    pub keys: Result<Vec<(String, Yaml)>, String>,
    /// Whether it took the second try, which reads some values as strings.
    pub retried: bool,
    pub paths: Vec<RulePattern>,
}

/// As much of a YAML value as the loader looks at.
#[derive(Debug)]
pub enum Yaml {
    Text(String),
    List(Vec<Yaml>),
    Map(Vec<(String, Yaml)>),
    Bool(bool),
    Number(f64),
    Other,
}

impl Yaml {
    /// A string, or the strings in lists nested to any depth.
    pub fn strings(&self) -> Vec<&str> {
        match self {
            Self::Text(text) => vec![text],
            Self::List(items) => items.iter().flat_map(Self::strings).collect(),
            _ => Vec::new(),
        }
    }
}

impl Frontmatter {
    /// The frontmatter at the very start of `source`.
    pub fn parse(source: &str) -> Option<Self> {
        let rest = source.strip_prefix("---")?;
        let gap = &rest[..rest.len() - rest.trim_start_matches(is_space).len()];
        let start = 3 + gap.rfind('\n')? + 1;
        let span = start..start + source[start..].find("---")?;
        let end = source.len() - source[span.end + 3..].trim_start_matches(is_space).len();
        let yaml = &source[span.clone()];
        let first = parse_yaml(yaml);
        let retried = first.is_err();
        let value = first.or_else(|error| parse_yaml(&quote_values(yaml)).map_err(|_| error));
        let keys = value.map(|value| if let Yaml::Map(keys) = value { keys } else { Vec::new() });
        let mut frontmatter = Self { span, end, keys, retried, paths: Vec::new() };
        frontmatter.paths =
            pattern::rule_patterns(&frontmatter.get("paths").map(Yaml::strings).unwrap_or_default());
        Some(frontmatter)
    }

    pub fn get(&self, key: &str) -> Option<&Yaml> {
        self.keys.iter().flatten().rfind(|(name, _)| name == key).map(|(_, value)| value)
    }
}

fn parse_yaml(yaml: &str) -> Result<Yaml, String> {
    // This parser lets a tab after a space indent an item, and the client's does not.
    let has_tab = |line: &str| {
        line.split_once("- ").is_some_and(|(indent, _)| indent.contains('\t') && indent.trim().is_empty())
    };
    if yaml.lines().any(has_tab) {
        return Err("a tab in the indentation".into());
    }
    let options = serde_saphyr::options! {
        strict_booleans: true,
        allow_numeric_underscores: false,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(yaml, options).map_err(|error| error.to_string())
}

/// The client's second try.
fn quote_values(yaml: &str) -> String {
    let lines = yaml.lines().map(|line| {
        let unindented = line.trim_start_matches('\t');
        if unindented.len() < line.len() {
            return "  ".repeat(line.len() - unindented.len()) + unindented;
        }
        match line.split_once(':') {
            Some((key, value))
                if is_plain_key(key) && value.starts_with(is_space) && needs_quotes(value.trim()) =>
            {
                format!("{key}: \"{}\"", value.trim().replace('\\', "\\\\").replace('"', "\\\""))
            }
            _ => line.into(),
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn is_plain_key(key: &str) -> bool {
    !key.is_empty() && key.bytes().all(|b| b.is_ascii_alphabetic() || b"_-".contains(&b))
}

fn needs_quotes(value: &str) -> bool {
    let is_quoted = ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote));
    let is_valid = || value.starts_with(['"', '\'', '[']) && parse_yaml(value).is_ok();
    (value.contains(": ") || value.contains(|c| "{}[]*&#!|>%@`".contains(c))) && !is_quoted && !is_valid()
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Yaml;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Yaml, E> {
        Ok(Yaml::Text(text.into()))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Yaml, E> {
        Ok(Yaml::Bool(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Yaml, E> {
        Ok(Yaml::Number(value as f64))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Yaml, E> {
        Ok(Yaml::Number(value as f64))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Yaml, E> {
        Ok(Yaml::Number(value))
    }

    fn visit_unit<E: de::Error>(self) -> Result<Yaml, E> {
        Ok(Yaml::Other)
    }

    fn visit_none<E: de::Error>(self) -> Result<Yaml, E> {
        Ok(Yaml::Other)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| seq.next_element().transpose()).collect::<Result<_, _>>().map(Yaml::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Yaml, A::Error> {
        let mut keys = Vec::new();
        while let Some((key, value)) = map.next_entry()? {
            if let Yaml::Text(key) = key {
                keys.push((key, value));
            }
        }
        Ok(Yaml::Map(keys))
    }
}
