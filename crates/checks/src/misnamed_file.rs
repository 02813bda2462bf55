use std::cell::LazyCell;

use ctxgate_context::{ancestors, file_name, parent, snapshot::is_notable_name};
use rustc_hash::FxHashSet;

use crate::prelude::*;

declare! {
    /// A file that looks like instructions, under a name that the client does not load.
    ///
    /// The client loads `CLAUDE.md`, `.claude/CLAUDE.md`, `CLAUDE.local.md`, `AGENTS.md` and
    /// `.claude/rules/**/*.md`. `claude.md` loads only where the file system ignores case, so it works on a
    /// Mac and not in CI. `.claude/rules/x.mdc` and `.claude/CLAUDE.local.md` load nowhere.
    ///
    /// Rename it. A file that something imports, and a page among other documentation, are left alone.
    MisnamedFile = "misnamed-file", Warning
}

impl StateCheck for MisnamedFile {
    fn affected(&self, change: &Change) -> Focus {
        Focus::everything_if(change.delta.comings_and_goings().any(|changed| changed.path.ends_with(".md")))
    }

    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        // What an import or a link leads to loads whatever its name is.
        let used = LazyCell::new(|| {
            let layout = side.world.layout();
            let links =
                layout.references().filter(|file| file.file().is_some_and(|id| *side.real(id) != file.path));
            let files =
                layout.imports().chain(links).filter_map(|file| Some([&file.path, side.real(file.file()?)]));
            let rules = layout
                .places()
                .into_iter()
                .flat_map(|(_, place)| &place.rules)
                .filter(|rule| !rule.via.is_empty() && rule.reference.file().is_some());
            files.flatten().chain(rules.map(|rule| &rule.reference.path)).collect::<FxHashSet<_>>()
        });
        let finding = |path: &String| {
            let right = right_name(path).filter(|right| right != path)?;
            let absolute = side.world.view().root.join(path);
            let is_used = used.contains(&absolute);
            let is_alias = || {
                let targets =
                    [&absolute, &side.world.view().root.join(&right)].map(|path| side.world.resolve(path));
                side.world.view().person.is_none() && targets[0] == targets[1]
            };
            if is_used || is_alias() || is_documentation(side, path) {
                return None;
            }
            let fault =
                if right.eq_ignore_ascii_case(path) && right.ends_with(".md") && !path.contains("/rules/") {
                    "loads only where the file system ignores case"
                } else {
                    "never loads"
                };
            let help = if side.world.snapshot().node(&right).is_some() {
                format!("merge it into {right}")
            } else {
                format!("rename it to {right}")
            };
            Some(Finding::new(self, Spot::path(path), format!("{path} {fault}")).help(help))
        };
        side.world.catalog().iter().filter_map(finding).collect()
    }
}

/// The path under which this file would load.
fn right_name(path: &str) -> Option<String> {
    let (dir, name) = (parent(path), file_name(path));
    let within = |dir: &str, name: &str| ctxgate_context::join(dir, name);
    let rules = ancestors(path).find(|dir| {
        file_name(parent(dir)) == claude::DIR && file_name(dir).to_lowercase().starts_with("rule")
    });
    if let Some(rules) = rules {
        let (stem, extension) = path[rules.len() + 1..].rsplit_once('.')?;
        let is_markdown = ["md", "mdc", "mdx", "markdown", "txt"].contains(&&*extension.to_lowercase());
        return within(parent(rules), &format!("rules/{stem}.md")).filter(|_| is_markdown);
    }
    let lower = name.to_lowercase();
    match &*lower {
        _ if !is_notable_name(name.as_bytes()) || lower == claude::DIR => None,
        _ if lower.contains("local") => {
            within(if file_name(dir) == claude::DIR { parent(dir) } else { dir }, claude::LOCAL_INSTRUCTIONS)
        }
        "agents.md" => within(dir, claude::AGENTS),
        _ => within(dir, claude::INSTRUCTIONS),
    }
}

/// Whether this is a page about Claude or about agents, and not one for them.
fn is_documentation(side: &Side, path: &str) -> bool {
    const DIRS: [&str; 16] = [
        "docs",
        "doc",
        "documentation",
        "website",
        "site",
        "content",
        "wiki",
        "pages",
        "guides",
        "commands",
        "skills",
        "prompts",
        "templates",
        "references",
        "examples",
        "fixtures",
    ];
    let (dir, snapshot) = (parent(path), side.world.snapshot());
    if dir.is_empty() || file_name(dir) == claude::DIR || path.contains(".claude/rule") {
        return false;
    }
    let is_page = |name: &&str| {
        *name != file_name(path) && name.ends_with(".md") && name.starts_with(char::is_lowercase)
    };
    let has_pages =
        snapshot.dir(dir).is_some_and(|dir| snapshot.list(dir).files().any(|name| is_page(&name)));
    has_pages || dir.split('/').any(|name| DIRS.contains(&name) || name.starts_with('.'))
}
