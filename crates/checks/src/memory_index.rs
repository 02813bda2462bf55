use std::ops::Range;

use ctxgate_context::{
    Document, Resolved,
    memory::{Note, Store, TYPES},
};

use crate::prelude::*;
use crate::text::mentions;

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
    let mut links: Vec<_> = links.map(|mention| (mention.path.clone(), mention.span.clone())).collect();
    links.sort_by_key(|(_, span)| span.start);
    links
}

impl StateCheck for MemoryIndex {
    fn affected(&self, _: &Change) -> Focus {
        Focus::NOTHING
    }

    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let mut found = Vec::new();
        for store in side.stores.iter().filter(|store| store.disabled_by.is_none()) {
            for note in &store.files {
                if note.is_index() {
                    found.extend(self.dead_links(side, note));
                } else {
                    found.extend(
                        self.unlisted(side, store, note).into_iter().chain(self.unknown_type(side, note)),
                    );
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
        let dead = links(&index.document).into_iter().filter(|(path, _)| is_missing(path));
        dead.map(|(path, span)| {
            let name = side.show(&index.path);
            let message = format!("{name} links to `{path}`, which does not exist");
            Finding::new(self, Spot::file(name, &index.document).at(span), message)
                .subject(path)
                .help("remove the entry, or correct its link")
        })
        .collect()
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
        let finding = Finding::new(
            self,
            Spot::path(&name),
            format!("no memory index lists {name}, so Claude does not learn of it"),
        );
        (!store.files.iter().filter(|note| note.is_index()).any(lists))
            .then(|| finding.subject("unlisted").help("add a line that links it to MEMORY.md, or delete it"))
    }

    fn unknown_type(&self, side: &Side, topic: &Note) -> Option<Finding> {
        let (kind, name) = (topic.kind().filter(|kind| !TYPES.contains(kind))?, side.show(&topic.path));
        let at = topic.document.source.find("type:").unwrap_or(0);
        let message = format!("{name} has the type `{kind}`, which the client does not know");
        let spot = Spot::file(name, &topic.document).at(at..at);
        Some(
            Finding::new(self, spot, message)
                .subject("type")
                .help("write `user`, `feedback`, `project` or `reference`"),
        )
    }
}
