use ctxgate_context::Load;

use crate::prelude::*;

declare! {
    /// A scoped rule's import, which loads whether or not the rule matches.
    ///
    /// The client sorts a rule and each file that it imports by their own `paths`. So the rule waits for a
    /// matching file, while its imports load at once, into every session.
    ///
    /// Give the imported file the same `paths`, move its text into the rule, or name it in backticks. A
    /// file that loads there anyway is left alone.
    EagerImport = "eager-import", Warning, is_about_layout
}

impl StateCheck for EagerImport {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let (world, layout, mut found) = (side.world, side.world.layout(), Vec::new());
        let has_imports = |&id: &FileId| side.imported_by(id).next().is_some();
        let places =
            layout.scoped_places().chain(layout.global_places().map(|place| (&world.view().root, place)));
        for (dir, place) in places.filter(|(_, place)| place.scoped.iter().any(has_imports)) {
            let loads = world.explain(dir.clone(), Explain::Nothing).into_launch().loads;
            // What loads there anyway: by its name, or as an import of something that does load.
            let imports = loads.iter().flat_map(|load| side.imported_by(load.file));
            let named = dir.lineage().filter_map(|above| layout.place(above)).flat_map(Place::references);
            let wanted: FxHashSet<_> = imports.chain(named.filter_map(Reference::file)).collect();
            let scoped: FxHashSet<_> = place.scoped.iter().collect();
            for (at, load) in loads.iter().enumerate().filter(|(_, load)| !wanted.contains(&load.file)) {
                let (rule, index) = match load.why {
                    Why::Import(rule, index) if scoped.contains(&rule) => (rule, index),
                    _ => continue,
                };
                // A file's imports follow it at once.
                let mut family = FxHashSet::from_iter([load.file]);
                let is_imported = |later: &&Load| {
                    matches!(later.why, Why::Import(by, _) if family.contains(&by))
                        && family.insert(later.file)
                };
                let through = loads[at + 1..].iter().take_while(is_imported);
                let tokens: Tokens =
                    through.chain([load]).map(|load| world.document(load.file).tokens()).sum();
                let import = &world.document(rule).imports[index as usize];
                let (name, importer) = (world.show(load.file), world.show(rule));
                let message = format!(
                    "{name} ({tokens:#}) always loads, though only the scoped rule {importer} imports it"
                );
                let finding = Finding::new(self, side.spot_at(rule, import.span.clone()), message)
                    .help("give it the rule's `paths:` in frontmatter of its own, or name it in backticks for Claude to open when needed");
                found.push(finding.subject(&import.target).reach_of(load.file));
            }
        }
        found
    }
}
