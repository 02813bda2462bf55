//! Output for a terminal. It is short by default, and `--all` lifts every cut.

mod audit;
mod codex;
mod explain;
mod findings;
mod fix;
mod log;
mod scan;
mod slim;
mod table;
mod tighten;

use anstyle::{AnsiColor, Style};
pub(crate) use audit::audit;
pub(crate) use codex::codex_scan;
use ctxgate_policy::Level;
pub(crate) use explain::explain;
pub(crate) use findings::check;
pub use fix::{checks, fix};
pub(crate) use log::log;
pub(crate) use scan::scan;
pub(crate) use slim::{slim, slimmed};
pub(crate) use tighten::tighten;

use crate::text::plain;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();
const NONE: Style = Style::new();

/// Every piece of text goes through here, so that the only escapes in the output are these styles.
fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", plain(text))
}

fn level_style(level: Level) -> Style {
    match level {
        Level::Error => RED,
        Level::Warning => YELLOW,
        Level::Note | Level::Off => CYAN,
    }
}

/// Lines under construction.
#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, indent: usize, parts: &[(Style, &str)]) {
        self.0.extend(std::iter::repeat_n(' ', indent));
        self.0.extend(parts.iter().map(|(style, text)| paint(*style, text)));
        self.0.push('\n');
    }

    /// An empty line, unless one is already there.
    fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    fn notes(&mut self, notes: &[String]) {
        for note in notes {
            self.gap();
            self.line(0, &[(YELLOW, "note: "), (NONE, &format!("{note}."))]);
        }
    }

    fn more(&mut self, indent: usize, hidden: usize, noun: &str) {
        if hidden > 0 {
            let more = ctxgate_policy::count(hidden, &format!("more {noun}"));
            self.line(indent, &[(DIM, &format!("… and {more} (--all shows them)"))]);
        }
    }
}

/// How many of a list to show.
fn shown(all: bool, limit: usize) -> usize {
    if all { usize::MAX } else { limit }
}
