//! Output. Each command builds one [`Report`] from `model`, and each format renders it. Nothing here knows
//! a particular check.

pub mod agent;
mod condense;
mod github;
mod html;
pub mod human;
mod markdown;
pub mod model;
mod sarif;
mod text;

use std::str::FromStr;

use model::{Audit, Check, CodexScan, Explanation, Log, Scan};
use serde::Serialize;
pub use text::{plain, plain_lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Human,
    Json,
    Markdown,
    Sarif,
    Github,
    Html,
}

impl Format {
    pub const ALL: [Self; 6] =
        [Self::Human, Self::Json, Self::Markdown, Self::Sarif, Self::Github, Self::Html];

    pub fn name(self) -> &'static str {
        ["human", "json", "markdown", "sarif", "github", "html"][self as usize]
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let unknown =
            || format!("unknown format `{name}`. The formats are {}", Self::ALL.map(Self::name).join(", "));
        Self::ALL.into_iter().find(|format| format.name() == name).ok_or_else(unknown)
    }
}

pub trait Report {
    const FORMATS: &[Format];

    /// `format` is one of [`Report::FORMATS`]. Human output has colours, which the caller strips as needed.
    fn render(&self, format: Format) -> String;
}

/// A JSON document, with the version of its schema.
pub fn json(body: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        schema: u8,
        #[serde(flatten)]
        body: T,
    }
    serde_json::to_string(&Versioned { schema: 1, body }).expect("reports have only strings for keys") + "\n"
}

impl Report for Scan<'_> {
    const FORMATS: &'static [Format] = &[Format::Human, Format::Json, Format::Markdown, Format::Html];

    fn render(&self, format: Format) -> String {
        match format {
            Format::Json => json(self),
            Format::Markdown => markdown::scan(self),
            Format::Html => html::scan(self),
            _ => human::scan(self),
        }
    }
}

impl Report for CodexScan {
    const FORMATS: &[Format] = &[Format::Human, Format::Json, Format::Markdown];

    fn render(&self, format: Format) -> String {
        match format {
            Format::Json => json(self),
            Format::Markdown => markdown::codex_scan(self),
            _ => human::codex_scan(self),
        }
    }
}

impl Report for Explanation {
    const FORMATS: &[Format] = &[Format::Human, Format::Json];

    fn render(&self, format: Format) -> String {
        if format == Format::Json { json(self) } else { human::explain(self) }
    }
}

impl Report for Check {
    const FORMATS: &[Format] =
        &[Format::Human, Format::Json, Format::Markdown, Format::Sarif, Format::Github];

    fn render(&self, format: Format) -> String {
        match format {
            Format::Json => json(self),
            Format::Markdown => markdown::check(self),
            Format::Sarif => sarif::render(self),
            Format::Github => github::render(self),
            _ => human::check(self),
        }
    }
}

impl Report for Log {
    const FORMATS: &[Format] = &[Format::Human, Format::Json, Format::Markdown, Format::Html];

    fn render(&self, format: Format) -> String {
        match format {
            Format::Json => json(self),
            Format::Markdown => markdown::log(self),
            Format::Html => html::log(self),
            _ => human::log(self),
        }
    }
}

impl Report for Audit {
    const FORMATS: &[Format] = &[Format::Human, Format::Json, Format::Markdown, Format::Html];

    fn render(&self, format: Format) -> String {
        match format {
            Format::Json => json(self),
            Format::Markdown => markdown::audit(self),
            Format::Html => html::audit(self),
            _ => human::audit(self),
        }
    }
}

impl Report for model::Slim {
    const FORMATS: &[Format] = &[Format::Human, Format::Json];

    fn render(&self, format: Format) -> String {
        if format == Format::Json { json(self) } else { human::slim(self) }
    }
}

impl Report for model::Slimmed {
    const FORMATS: &[Format] = model::Slim::FORMATS;

    fn render(&self, format: Format) -> String {
        if format == Format::Json { json(self) } else { human::slimmed(self) }
    }
}

impl Report for model::Tighten {
    const FORMATS: &[Format] = model::Slim::FORMATS;

    fn render(&self, format: Format) -> String {
        if format == Format::Json { json(self) } else { human::tighten(self) }
    }
}
