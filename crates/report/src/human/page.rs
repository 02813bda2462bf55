//! Styled lines under construction, and the cuts that `--all` lifts.

use anstyle::{AnsiColor, Style};

use crate::prelude::*;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default().bold();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();
pub(super) const CYAN: Style = AnsiColor::Cyan.on_default();
pub(super) const NONE: Style = Style::new();

/// Every piece of text goes through here, so that the only escapes in the output are these styles.
pub(super) fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", plain(text))
}

pub(super) fn level_style(level: Level) -> Style {
    match level {
        Level::Error => RED,
        Level::Warning => YELLOW,
        Level::Note | Level::Off => CYAN,
    }
}

/// Lines under construction.
#[derive(Default)]
pub(super) struct Page(pub String);

impl Page {
    pub fn line(&mut self, indent: usize, parts: &[(Style, &str)]) {
        self.0.extend(std::iter::repeat_n(' ', indent));
        self.0.extend(parts.iter().map(|(style, text)| paint(*style, text)));
        self.0.push('\n');
    }

    /// A line in one style, at the margin.
    pub fn say(&mut self, style: Style, text: &str) {
        self.line(0, &[(style, text)]);
    }

    /// An empty line, unless one is already there.
    pub fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn notes(&mut self, notes: &[String]) {
        for note in notes {
            self.gap();
            self.line(0, &[(YELLOW, "note: "), (NONE, &format!("{note}."))]);
        }
    }

    pub fn more(&mut self, indent: usize, hidden: usize, noun: &str) {
        if hidden > 0 {
            let more = count(hidden, &format!("more {noun}"));
            self.line(indent, &[(DIM, &format!("… and {more} (--all shows them)"))]);
        }
    }
}

/// How many of a list to show.
pub(super) fn shown(all: bool, limit: usize) -> usize {
    if all { usize::MAX } else { limit }
}
