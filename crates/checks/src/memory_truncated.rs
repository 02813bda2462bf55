use ctxgate_context::memory;
use ctxgate_policy::first_few;

use crate::prelude::*;

declare! {
    /// A `MEMORY.md` past 200 lines or 25,000 characters, whose last entries never load.
    ///
    /// The client loads only the start of a memory index. New entries go at its end, so it is the latest
    /// that Claude forgets.
    ///
    /// Keep each entry to one line that links a topic file, and delete those that no longer hold. Only the
    /// personal view and `audit` report it.
    MemoryTruncated = "memory-truncated", Warning, is_about_memory
}

impl StateCheck for MemoryTruncated {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let indexes =
            side.stores.iter().filter(|store| store.disabled_by.is_none()).filter_map(|store| store.index());
        let finding = |index: &memory::Note| {
            let (document, name) = (&index.document, side.show(&index.path));
            let cut = memory::cut_offset(document)?;
            let lost = document.visible()[cut..].lines().filter(|line| !line.trim().is_empty()).count();
            let limit = if memory::loaded_part(document.text()).lines().count() < memory::MAX_LINES {
                "25,000 characters"
            } else {
                "200 lines"
            };
            let message = format!("{name} is cut after {limit}, which leaves out {}", count(lost, "entry"));
            let spot =
                Spot::file(name, document).at(cut..document.source.len()).label("the first that never loads");
            let mut finding = Finding::new(self, spot, message).help(
                "keep each entry to one line that links a topic file, and delete those that no longer hold",
            );
            let links = super::memory_index::links(document);
            let mut seen = BTreeSet::new();
            let firsts = links.iter().filter(|(path, span)| seen.insert(path) && span.start >= cut);
            let topics: Vec<String> = firsts.map(|(path, _)| path.clone()).collect();
            if !topics.is_empty() {
                finding.notes.push(format!("Claude does not learn of {}", first_few(&topics, 8)));
            }
            Some(finding)
        };
        indexes.filter_map(finding).collect()
    }
}
