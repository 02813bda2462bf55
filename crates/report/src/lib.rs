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

macro_rules! reports {
    ($($report:ty { $($format:ident: $render:path),+ })+) => {
        $(impl Report for $report {
            const RENDERERS: &[Renderer<Self>] = &[$((Format::$format, $render)),+];
        })+
    };
}

reports! {
    model::Scan<'static> {
        Human: human::scan::render, Json: json::of, Markdown: markdown::scan, Html: html::scan
    }
    model::CodexScan { Human: human::codex::render, Json: json::of, Markdown: markdown::codex_scan }
    model::Explanation { Human: human::explain::render, Json: json::of }
    model::Check {
        Human: human::findings::check, Json: json::of, Markdown: markdown::check,
        Sarif: sarif::render, Github: github::render
    }
    model::Log { Human: human::log::render, Json: json::of, Markdown: markdown::log, Html: html::log }
    model::Audit { Human: human::audit::render, Json: json::of, Markdown: markdown::audit, Html: html::audit }
    model::Slim { Human: human::slim::render, Json: json::of }
    model::Slimmed { Human: human::slim::slimmed, Json: json::of }
    model::Tighten { Human: human::tighten::render, Json: json::of }
    model::Repairs { Human: human::fix::render, Json: json::fix }
    model::Manual { Human: human::message::manual, Json: json::manual }
    model::Message { Human: human::message::render, Json: json::of }
}
