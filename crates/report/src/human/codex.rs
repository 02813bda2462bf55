//! `scan --client codex`.

use ctxgate_policy::count;

use super::{BOLD, DIM, NONE, Page, RED, YELLOW, scan::by_file, shown, table::Table};
use crate::{model::CodexScan, text::number};

const ROWS: usize = 15;

pub(crate) fn codex_scan(scan: &CodexScan) -> String {
    let (mut page, rows) = (Page::default(), scan.rows());
    let directories = count(scan.directories.len(), "directory");
    if scan.contexts.iter().all(|context| context.files.is_empty()) {
        page.line(0, &[(NONE, &format!("Codex loads no instruction file in the {directories} here."))]);
    } else if let Some(files) = &scan.files {
        by_file(&mut page, files, scan.all);
    } else {
        let mut table = Table::headed(
            "<>>>>><",
            &["directory", "dirs", "tokens", "bytes", "limit", "files", "cut or dropped"],
        );
        for (path, directories, context) in rows.iter().take(shown(scan.all, ROWS)) {
            table.row([
                (BOLD, path.to_string()),
                (NONE, number(*directories)),
                (NONE, context.tokens.to_string()),
                (NONE, number(context.size.bytes)),
                (if context.lost.is_empty() { DIM } else { RED }, context.size.headroom()),
                (DIM, number(context.files.len())),
                (YELLOW, first_of(&context.lost)),
            ]);
        }
        table.write(&mut page, 0);
        page.more(0, rows.len().saturating_sub(shown(scan.all, ROWS)), "row");
        page.gap();
        let over: usize = rows
            .iter()
            .filter(|(.., context)| !context.lost.is_empty())
            .map(|(_, directories, _)| directories)
            .sum();
        let verdict = match over {
            0 => (NONE, "Codex loads every file whole.".into()),
            _ => (RED, format!("Codex loses text on a launch in {}.", number(over))),
        };
        page.line(0, &[(NONE, &format!("{directories}: ")), (verdict.0, &verdict.1)]);
        page.line(0, &[(DIM, "`ctxgate explain --client codex DIR` shows what loads.")]);
    }
    page.notes(&scan.notes);
    page.0
}

fn first_of(paths: &[String]) -> String {
    match paths {
        [first, _, ..] => format!("{first} and {} more", paths.len() - 1),
        _ => paths.concat(),
    }
}
