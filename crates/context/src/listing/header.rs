//! What the client takes from a skill's, command's or subagent's file for its entry.

use std::borrow::Cow;

use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{ExtendedPictographic, GeneralCategory},
};

use super::Kind;
use crate::{
    document::{Yaml, is_space},
    prelude::*,
};

const SKILL_BYTES: usize = 1_000_000;
const OTHER_BYTES: usize = 1024 * 1024;
/// Of an alias or a subagent's name, in UTF-16 units.
const NAME_LENGTH: usize = 256;
/// Of a description that is taken from the body.
const FIRST_LINE_LENGTH: usize = 100;

#[derive(Default)]
pub struct Header {
    pub refusal: Option<Refusal>,
    /// The key `name`: a subagent's name, or a skill's alias if it can be one.
    pub name: Option<String>,
    /// As written.
    pub description: String,
    when_to_use: Option<String>,
    /// What [`Header::line`] gives without a note, which every launch asks for.
    plain_line: OnceLock<String>,
    /// Whether only a person can call it, so that it is not listed.
    pub is_user_only: bool,
}

/// Why the client drops a file without a word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It has more bytes than this.
    TooLarge(usize),
    NoFrontmatter,
    InvalidYaml(String),
    /// A subagent lacks this key, or its value is no text.
    MissingKey(&'static str),
    BadName,
}

impl Refusal {
    pub fn describe(&self) -> String {
        match self {
            Self::TooLarge(limit) => format!("it is larger than {} bytes", Tokens(*limit as u64)),
            Self::NoFrontmatter => {
                "it does not start with frontmatter that gives its `name` and `description`".into()
            }
            Self::InvalidYaml(_) => "its frontmatter is not valid YAML".into(),
            Self::MissingKey(key) => format!("its frontmatter has no `{key}` that is text"),
            Self::BadName => {
                format!("its `name` starts with `-`, holds `:` or passes {NAME_LENGTH} characters")
            }
        }
    }
}

impl Header {
    pub fn new(kind: Kind, document: &Document) -> Self {
        let limit = if kind == Kind::Skill { SKILL_BYTES } else { OTHER_BYTES };
        let header = match kind {
            _ if document.too_large || document.source.len() > limit => Err(Refusal::TooLarge(limit)),
            Kind::Agent => Self::of_agent(document),
            _ => Ok(Self::of_skill(kind, document)),
        };
        header.unwrap_or_else(|refusal| Self { refusal: Some(refusal), ..Self::default() })
    }

    fn of_skill(kind: Kind, document: &Document) -> Self {
        let get = |key| document.frontmatter.as_ref()?.get(key);
        let written = get("description").and_then(scalar).map(|text| text.trim_matches(is_space).to_owned());
        let written = written.filter(|text| !text.is_empty());
        let is_alias = |name: &String| {
            (1..=NAME_LENGTH).contains(&length(name))
                && name.chars().all(|c| c.is_alphanumeric() || "_-.:".contains(c))
        };
        let switch =
            get("disable-model-invocation").and_then(scalar).map(|value| value.trim().to_lowercase());
        Self {
            name: get("name").and_then(scalar).filter(|name| kind == Kind::Skill && is_alias(name)),
            description: written
                .or_else(|| first_line(document))
                .unwrap_or_else(|| if kind == Kind::Skill { "Skill" } else { "Custom command" }.into()),
            when_to_use: get("when_to_use").map(to_text).filter(|text| !text.is_empty()),
            is_user_only: matches!(switch.as_deref(), Some("true" | "yes" | "on" | "1")),
            ..Self::default()
        }
    }

    fn of_agent(document: &Document) -> Result<Self, Refusal> {
        let frontmatter = document.frontmatter.as_ref().ok_or(Refusal::NoFrontmatter)?;
        frontmatter.keys.as_ref().map_err(|error| Refusal::InvalidYaml(error.clone()))?;
        let text = |key| match frontmatter.get(key) {
            Some(Yaml::Text(text)) if !text.is_empty() => Ok(text),
            _ => Err(Refusal::MissingKey(key)),
        };
        let name = text("name")?;
        if name.starts_with('-') || name.contains(':') || length(name) > NAME_LENGTH {
            return Err(Refusal::BadName);
        }
        let description = text("description")?.replace("\\n", "\n");
        Ok(Self { name: Some(name.clone()), description, ..Self::default() })
    }

    /// A skill's or command's text on one line, with `note` after its description.
    pub(super) fn line(&self, note: &str) -> Cow<'_, str> {
        let line = || {
            let when = self.when_to_use.as_ref().map(|when| format!(" - {when}")).unwrap_or_default();
            escape(format!("{}{note}{when}", self.description))
        };
        if note.is_empty() { self.plain_line.get_or_init(line).into() } else { line().into() }
    }
}

/// In UTF-16 units, as JavaScript counts.
pub(super) fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// The first `units` UTF-16 units. Half of a pair becomes U+FFFD.
pub(super) fn cut(text: &str, units: usize) -> String {
    String::from_utf16_lossy(&text.encode_utf16().take(units).collect::<Vec<_>>())
}

fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::Text(text) => Some(text.clone()),
        Yaml::Bool(value) => Some(value.to_string()),
        Yaml::Number(value) => Some(value.to_string()),
        _ => None,
    }
}

/// As JavaScript's `String` does.
fn to_text(value: &Yaml) -> String {
    match value {
        Yaml::List(items) => items.iter().map(to_text).collect::<Vec<_>>().join(","),
        Yaml::Map(_) => "[object Object]".into(),
        _ => scalar(value).unwrap_or_default(),
    }
}

fn first_line(document: &Document) -> Option<String> {
    let mut lines =
        document.source[document.body_start()..].split('\n').map(|line| line.trim_matches(is_space));
    let line = lines.find(|line| !line.is_empty())?;
    let title = line.trim_start_matches('#');
    let line = if title.starts_with(is_space) { title.trim_start_matches(is_space) } else { line };
    Some(if length(line) > FIRST_LINE_LENGTH {
        cut(line, FIRST_LINE_LENGTH - 3) + "..."
    } else {
        line.into()
    })
}

/// Drops ANSI escapes, turns each run of invisible characters into a space, and escapes `<` and `>`.
fn escape(text: String) -> String {
    if !text.contains(|c| matches!(c, '<' | '>') || is_invisible(c)) {
        return text;
    }
    let chars: Vec<char> = without_ansi(&text).chars().collect();
    let mut escaped = String::with_capacity(text.len());
    let mut is_in_run = false;
    for (at, &c) in chars.iter().enumerate() {
        let is_invisible = is_invisible(c) && !joins_emoji(&chars, at);
        match c {
            _ if is_invisible && is_in_run => {}
            _ if is_invisible => escaped.push(' '),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            _ => escaped.push(c),
        }
        is_in_run = is_invisible;
    }
    escaped
}

fn without_ansi(text: &str) -> Cow<'_, str> {
    static ANSI: LazyLock<fancy_regex::Regex> = LazyLock::new(|| {
        fancy_regex::Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
            .expect("a valid pattern")
    });
    if text.contains('\x1b') { ANSI.replace_all(text, "") } else { text.into() }
}

fn is_invisible(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_control();
    }
    matches!(
        CodePointMapData::<GeneralCategory>::new().get(c),
        GeneralCategory::Control
            | GeneralCategory::Format
            | GeneralCategory::LineSeparator
            | GeneralCategory::ParagraphSeparator
    )
}

/// Whether the character at `at` is a joiner between two pictures.
fn joins_emoji(chars: &[char], at: usize) -> bool {
    let is_picture = |c: &char| CodePointSetData::new::<ExtendedPictographic>().contains(*c);
    // A skin tone or a variation selector can stand between a picture and the joiner.
    chars[at] == '\u{200d}'
        && chars[..at].iter().rev().take(2).any(is_picture)
        && chars.get(at + 1).is_some_and(is_picture)
}
