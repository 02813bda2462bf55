use ctxgate_context::memory::{Note, Store, TYPES};

use crate::{prelude::*, text::mentions};

declare! {
    /// A dead link in a memory index, a topic file that it does not list, or a topic of an unknown type.
    ///
    /// Topic files never load by themselves: Claude finds them through `MEMORY.md`. The types are `user`,
    /// `feedback`, `project` and `reference`.
    ///
    /// Add or remove the line in the index, or correct `type`. Only the personal view and `audit` report it.
    MemoryIndex = "memory-index", Warning, is_about_memory
}

pub(super) fn links(index: &Document) -> Vec<(String, Range<usize>)> {
    let all = mentions::of(index);
    let links = all.paths.iter().filter(|mention| mention.markup == mentions::Markup::Link);
    let mut links: Vec<_> = links.map(|mention| (mention.path.to_string(), mention.span.clone())).collect();
    links.sort_by_key(|(_, span)| span.start);
    links
}

impl StateCheck for MemoryIndex {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let mut found = Vec::new();
        for store in side.stores.iter().filter(|store| store.disabled_by.is_none()) {
            for note in &store.files {
                if note.is_index() {
                    found.extend(self.dead_links(side, note));
                } else {
                    found.extend(self.unlisted(side, store, note));
                    found.extend(self.unknown_type(side, note));
                }
            }
        }
        found
    }
}

impl MemoryIndex {
    fn dead_links(&self, side: &Side, index: &Note) -> Vec<Finding> {
        let is_missing = |path: &str| {
            [&index.path.parent(), &side.world.view().root]
                .iter()
                .all(|dir| side.world.resolve(&dir.join(path)) == Resolved::Missing)
        };
        let finding = |(path, span): (String, Range<usize>)| {
            let spot = Spot::file(side.show(&index.path), &index.document).at(span);
            let finding = Finding::about(self, spot, format!("links to `{path}`, which does not exist"));
            finding.subject(path).help("remove the entry, or correct its link")
        };
        links(&index.document).into_iter().filter(|(path, _)| is_missing(path)).map(finding).collect()
    }

    fn unlisted(&self, side: &Side, store: &Store, topic: &Note) -> Option<Finding> {
        let lists = |index: &Note| {
            let Some(path) = index.path.parent().relative(&topic.path) else { return false };
            let text = index.document.text();
            let is_whole = |(at, _): (usize, &str)| {
                !text[..at].ends_with(|c: char| c.is_alphanumeric() || "_-".contains(c))
            };
            text.match_indices(path).any(is_whole)
                || text.contains(&path.replace(' ', "%20")) && path.contains(' ')
        };
        let name = side.show(&topic.path);
        let message = format!("no memory index lists {name}, so Claude does not learn of it");
        let finding = Finding::new(self, Spot::path(name), message);
        (!store.files.iter().filter(|note| note.is_index()).any(lists))
            .then(|| finding.subject("unlisted").help("add a line that links it to MEMORY.md, or delete it"))
    }

    fn unknown_type(&self, side: &Side, topic: &Note) -> Option<Finding> {
        let kind = topic.kind().filter(|kind| !TYPES.contains(kind))?;
        let at = topic.document.source.find("type:").unwrap_or(0);
        let spot = Spot::file(side.show(&topic.path), &topic.document).at(at..at);
        let fault = format!("has the type `{kind}`, which the client does not know");
        let help = "write `user`, `feedback`, `project` or `reference`";
        Some(Finding::about(self, spot, fault).subject("type").help(help))
    }
}
