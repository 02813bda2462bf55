//! `--format html`: one file that holds its data, its style and its script, and asks the network for nothing.
//!
//! Rust writes no markup from a repository's text. That text travels as JSON, and the scripts in `page/`
//! put it into text nodes. `page/data.d.ts` describes the JSON, and changes together with this module.

mod contexts;
mod files;
mod map;
mod pool;

use std::hash::{DefaultHasher, Hash, Hasher};

use ctxgate_engine::log::{Entry, Growth};
use serde_json::json;

use crate::{
    model::{Audit, Log, Scan, status},
    prelude::*,
    text::index_state,
};

/// The scripts are plain ones that share a scope, so joining them is all the build that they need.
macro_rules! join {
    ($($name:literal),+) => { concat!($(include_str!(concat!("page/", $name))),+) };
}

/// A kind of page. Its script ends with the file that starts it.
struct Page {
    style: &'static str,
    script: &'static str,
}

/// What comes before the style and the script of every page.
const SHARED: Page = Page { style: join!("base.css"), script: join!("dom.js", "address.js", "findings.js") };
const SCAN: Page = Page {
    style: join!("scan.css"),
    script: join!(
        "scan/atlas.js",
        "scan/state.js",
        "scan/layout.js",
        "scan/paint.js",
        "scan/treemap.js",
        "scan/search.js",
        "scan/directory.js",
        "scan/file.js",
        "scan/rankings.js",
        "scan/main.js"
    ),
};
const LOG: Page = Page { style: join!("log.css"), script: join!("log/chart.js", "log/main.js") };
const AUDIT: Page =
    Page { style: join!("audit.css"), script: join!("audit/memory.js", "audit/table.js", "audit/main.js") };

pub(crate) fn scan(scan: &Scan) -> String {
    SCAN.render(&map::Map::of(scan))
}

pub(crate) fn log(log: &Log) -> String {
    #[derive(Serialize)]
    struct Data<'a> {
        name: &'a str,
        commits: Vec<Point<'a>>,
    }
    #[derive(Serialize)]
    struct Point<'a> {
        #[serde(flatten)]
        commit: &'a Entry,
        before: Tokens,
        #[serde(flatten)]
        growth: &'a Growth,
    }
    let oldest_first = log.commits.iter().rev();
    let commits = oldest_first.map(|commit| Point { commit, before: commit.before, growth: &commit.growth });
    LOG.render(&Data { name: file_name(&log.root), commits: commits.collect() })
}

pub(crate) fn audit(audit: &Audit) -> String {
    let worktrees = audit.worktrees.iter().map(|worktree| {
        json!({
            "path": worktree.path,
            "status": Secrets::mask(&status(worktree)),
            "state": worktree.state,
            "error": worktree.error.as_deref().map(Secrets::mask),
            "costs": worktree.costs,
            "files": worktree.files,
            "errors": worktree.errors,
            "warnings": worktree.warnings,
        })
    });
    let memory = audit.memory.iter().map(|inventory| {
        let mut store = json!(inventory);
        store["state"] = index_state(inventory).into();
        store
    });
    AUDIT.render(&json!({
        "name": file_name(&audit.root),
        "worktrees": worktrees.collect::<Vec<_>>(),
        "findings": audit.listed_findings(),
        "memory": memory.collect::<Vec<_>>(),
    }))
}

impl Page {
    fn render(&self, data: &impl Serialize) -> String {
        // Only `<` can end a script element or open a comment in one, and in JSON it occurs only in strings.
        let data = serde_json::to_string(data).expect("reports have only strings for keys");
        let data = data.replace('<', "\\u003c");
        // The data goes in last, so that nothing in it is taken for a slot.
        include_str!("page/page.html")
            .replace("{nonce}", &nonce(&data))
            .replace("{style}", &[SHARED.style, self.style].concat())
            .replace("{script}", &[SHARED.script, self.script].concat())
            .replacen("{data}", &data, 1)
    }
}

/// A random one would make equal reports differ, and a constant could be written into a repository.
fn nonce(data: &str) -> String {
    let mut hasher = DefaultHasher::new();
    data.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
