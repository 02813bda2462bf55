//! `scan --client codex`.

use super::{prelude::*, scan::by_file};
use crate::model::CodexScan;

const ROWS: usize = 15;

pub(crate) fn render(scan: &CodexScan) -> String {
    let (mut page, rows) = (Page::default(), scan.rows());
    let directories = count(scan.directories.len(), "directory");
    if scan.contexts.iter().all(|context| context.files.is_empty()) {
        page.say(NONE, &format!("Codex loads no instruction file in the {directories} here."));
    } else if let Some(files) = &scan.files {
        by_file(&mut page, files, scan.all);
    } else {
        let headings = ["directory", "dirs", "tokens", "bytes", "limit", "files", "cut or dropped"];
        let mut table = Table::headed("<>>>>><", &headings);
        for (path, directories, context) in rows.iter().take(shown(scan.all, ROWS)) {
            table.row([
                (BOLD, path.to_string()),
                (NONE, number(*directories)),
                (NONE, context.tokens.to_string()),
                (NONE, number(context.size.bytes)),
                (if context.lost.is_empty() { DIM } else { RED }, context.size.headroom()),
                (DIM, number(context.files.len())),
                (YELLOW, first_few(&context.lost, 1)),
            ]);
        }
        table.write(&mut page, 0);
        page.more(0, rows.len().saturating_sub(shown(scan.all, ROWS)), "row");
        page.gap();
        let losing = rows.iter().filter(|(.., context)| !context.lost.is_empty());
        let (style, verdict) = match losing.map(|(_, directories, _)| directories).sum() {
            0 => (NONE, "Codex loads every file whole.".into()),
            over => (RED, format!("Codex loses text on a launch in {}.", number(over))),
        };
        page.line(0, &[(NONE, &format!("{directories}: ")), (style, &verdict)]);
        page.say(DIM, "`ctxgate explain --client codex DIR` shows what loads.");
    }
    page.notes(&scan.notes);
    page.0
}
