use std::collections::BTreeMap;

use ctxgate_context::{AbsPath, Reference, Resolved, Target, Uncounted};

use crate::prelude::*;

declare! {
    /// An instruction file that git stores through a filter, and that is therefore not counted or checked.
    ///
    /// With `filter=` in `.gitattributes`, as for LFS or git-crypt, what git stores need not be what the
    /// client loads, and ctxgate runs no filter program. The file counts towards no budget. Only `secret`
    /// looks at it, and only where it is plain text.
    ///
    /// Exempt the file with `-filter` in `.gitattributes`. `ctxgate check --personal` checks it as it is on disk.
    FilteredFile = "filtered-file", Warning, is_about_whole_file
}

impl StateCheck for FilteredFile {
    /// Any change to such a file or to `.gitattributes` alters the graph of instruction files.
    fn affected(&self, _: &Change) -> Focus {
        Focus::NOTHING
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let finding = |(real, home): (AbsPath, String)| {
            let path = side.show(&real);
            let message = format!("{path} is not counted or checked, since git stores it through a filter");
            let help = "if it can do without, give it `-filter` on a later line of .gitattributes";
            Finding { home, ..Finding::new(self, Spot::path(path), message).help(help) }
        };
        crate::listed::with_reach(side, files(side, focus).into_iter().map(finding).collect())
    }
}

/// The real path of each filtered file, with the first directory whose instructions lead to it.
pub(crate) fn files(side: &Side, focus: &Focus) -> BTreeMap<AbsPath, String> {
    let (layout, mut files) = (side.world.layout(), BTreeMap::new());
    let is_filtered = |reference: &Reference| reference.target == Target::Uncounted(Uncounted::Filtered);
    if !matches!(focus, Focus::Everything) || !layout.references().any(is_filtered) {
        return files;
    }
    let named = layout
        .places()
        .into_iter()
        .flat_map(|(dir, place)| place.references().map(move |reference| (side.inside(dir), reference)));
    let imported = layout.file_ids().filter(|&id| side.is_live(id)).flat_map(|id| {
        let home = side.inside(side.real(id)).map(claude::home);
        layout.file(id).imports.iter().map(move |reference| (home, reference))
    });
    for (home, reference) in named.chain(imported).filter(|(_, reference)| is_filtered(reference)) {
        if let Resolved::File(real, _) = side.world.resolve(&reference.path) {
            files.entry(real).or_insert_with(|| home.unwrap_or_default().to_owned());
        }
    }
    files
}
