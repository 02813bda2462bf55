//! Output. Each command builds one [`Report`] from `model`, and each format renders it. Nothing here knows
//! a particular check.

pub mod agent;
mod condense;
mod github;
mod html;
mod human;
mod json;
mod markdown;
pub mod model;
mod prelude;
mod sarif;
mod text;

use std::str::FromStr;

use Format::{Github, Html, Human, Json, Markdown, Sarif};

pub use text::plain;

#[derive(Clone, Copy, PartialEq)]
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

/// A format, with the function that writes a report in it.
type Renderer<R> = (Format, fn(&R) -> String);

pub trait Report: Sized + 'static {
    const RENDERERS: &[Renderer<Self>];

    fn formats() -> Vec<Format> {
        Self::RENDERERS.iter().map(|(format, _)| *format).collect()
    }

    /// `format` is one of [`Report::formats`]. Human output has colours, which the caller strips as needed.
    fn render(&self, format: Format) -> String {
        let (_, render) =
            Self::RENDERERS.iter().find(|(own, _)| *own == format).unwrap_or(&Self::RENDERERS[0]);
        render(self)
    }
}

impl Report for model::Scan<'static> {
    const RENDERERS: &[Renderer<Self>] =
        &[(Human, human::scan::render), (Json, json::of), (Markdown, markdown::scan), (Html, html::scan)];
}

impl Report for model::CodexScan {
    const RENDERERS: &[Renderer<Self>] =
        &[(Human, human::codex::render), (Json, json::of), (Markdown, markdown::codex_scan)];
}

impl Report for model::Explanation {
    const RENDERERS: &[Renderer<Self>] = &[(Human, human::explain::render), (Json, json::of)];
}

impl Report for model::Check {
    const RENDERERS: &[Renderer<Self>] = &[
        (Human, human::findings::check),
        (Json, json::of),
        (Markdown, markdown::check),
        (Sarif, sarif::render),
        (Github, github::render),
    ];
}

impl Report for model::Log {
    const RENDERERS: &[Renderer<Self>] =
        &[(Human, human::log::render), (Json, json::of), (Markdown, markdown::log), (Html, html::log)];
}

impl Report for model::Audit {
    const RENDERERS: &[Renderer<Self>] =
        &[(Human, human::audit::render), (Json, json::of), (Markdown, markdown::audit), (Html, html::audit)];
}

impl Report for model::Slim {
    const RENDERERS: &[Renderer<Self>] = &[(Human, human::slim::render), (Json, json::of)];
}

impl Report for model::Slimmed {
    const RENDERERS: &[Renderer<Self>] = &[(Human, human::slim::slimmed), (Json, json::of)];
}

impl Report for model::Tighten {
    const RENDERERS: &[Renderer<Self>] = &[(Human, human::tighten::render), (Json, json::of)];
}

impl Report for model::Repairs {
    const RENDERERS: &[Renderer<Self>] = &[(Human, human::fix::render), (Json, json::fix)];
}

impl Report for model::Manual {
    const RENDERERS: &[Renderer<Self>] = &[(Human, human::message::manual), (Json, json::manual)];
}

impl Report for model::Message {
    const RENDERERS: &[Renderer<Self>] = &[(Human, human::message::render), (Json, json::of)];
}
