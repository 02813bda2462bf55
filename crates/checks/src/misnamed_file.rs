use std::cell::LazyCell;

use ctxgate_policy::text::is_prose_extension;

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
            let rules = side.rules().filter(|rule| !rule.via.is_empty() && rule.reference.file().is_some());
            files.flatten().chain(rules.map(|rule| &rule.reference.path)).collect::<FxHashSet<_>>()
        });
        let finding = |path: &String| {
            let right = right_name(path).filter(|right| right != path)?;
            let absolute = side.absolute(path);
            let is_alias = || {
                side.world.view().person.is_none()
                    && side.world.resolve(&absolute) == side.world.resolve(&side.absolute(&right))
            };
            if used.contains(&absolute) || is_alias() || is_documentation(side, path) {
                return None;
            }
            let fault =
                if right.eq_ignore_ascii_case(path) && right.ends_with(".md") && !path.contains("/rules/") {
                    "loads only where the file system ignores case"
                } else {
                    "never loads"
                };
            let verb =
                if side.world.snapshot().node(&right).is_some() { "merge it into" } else { "rename it to" };
            Some(Finding::about(self, Spot::path(path), fault).help(format!("{verb} {right}")))
        };
        side.world.catalog().iter().filter_map(finding).collect()
    }
}

/// The path under which this file would load.
fn right_name(path: &str) -> Option<String> {
    let (dir, name) = (parent(path), file_name(path));

    let rules = ancestors(path).find(|dir| {
        file_name(parent(dir)) == claude::DIR && file_name(dir).to_lowercase().starts_with("rule")
    });
    if let Some(rules) = rules {
        let (stem, extension) = path[rules.len() + 1..].rsplit_once('.')?;

        return join(parent(rules), &format!("rules/{stem}.md")).filter(|_| is_prose_extension(extension));
    }
    let lower = name.to_lowercase();
    match &*lower {
        _ if !claude::is_notable_name(name.as_bytes()) || lower == claude::DIR => None,
        _ if lower.contains("local") => {
            join(if file_name(dir) == claude::DIR { parent(dir) } else { dir }, claude::LOCAL_INSTRUCTIONS)
        }
        "agents.md" => join(dir, claude::AGENTS),
        _ => join(dir, claude::INSTRUCTIONS),
    }
}

/// Whether this is a page about Claude or about agents, and not one for them.
fn is_documentation(side: &Side, path: &str) -> bool {
    const DIRS: &str = "docs doc documentation website site content wiki pages guides commands skills \
                        prompts templates references examples fixtures";
    let (dir, snapshot) = (parent(path), side.world.snapshot());
    if dir.is_empty() || file_name(dir) == claude::DIR || path.contains(".claude/rule") {
        return false;
    }
    let is_page =
        |name: &str| name != file_name(path) && name.ends_with(".md") && name.starts_with(char::is_lowercase);
    let has_pages = snapshot.dir(dir).is_some_and(|dir| snapshot.list(dir).files().any(is_page));
    has_pages
        || dir.split('/').any(|name| DIRS.split(' ').any(|known| known == name) || name.starts_with('.'))
}
