//! Annotations, as the workflow commands of GitHub Actions.

use std::fmt::Write;

use crate::{model::Check, prelude::*, text::full_message};

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&plain(text)).replace(':', "%3A").replace(',', "%2C")
}

pub(crate) fn render(check: &Check) -> String {
    let mut commands = String::new();
    for note in &check.notes {
        let _ = writeln!(commands, "::notice title=ctxgate::{}", data(&plain(note)));
    }
    if let Some(comparison) = &check.comparison {
        let savings = comparison.savings().into_iter().take(3).map(|row| {
            let before = row.before.unwrap_or_default();
            plain(&format!("{} ({}): {before} → {:#}", row.directory, row.context, row.after)).into_owned()
        });
        let lines: Vec<String> = savings.chain(comparison.whereabouts()).collect();
        if !lines.is_empty() {
            let _ = writeln!(commands, "::notice title=ctxgate saved::{}", data(&lines.join("\n")));
        }
    }
    // A runner keeps the first ten annotations of each level, so those that reach furthest go first.
    let mut findings: Vec<_> = check.findings.iter().collect();
    findings.sort_by_key(|it| (it.level != Level::Error, it.level == Level::Note, Reverse(it.directories)));
    for finding in findings {
        let command = if finding.level == Level::Note { "notice" } else { finding.level.name() };
        let (file, line, check) = (property(&finding.spot.path), finding.spot.line, finding.check);
        let message = data(&full_message(finding));
        let _ = writeln!(commands, "::{command} file={file},line={line},title=ctxgate {check}::{message}");
    }
    commands
}
