use ctxgate_context::Uncounted;

use crate::prelude::*;

declare! {
    /// An instruction file that git stores through a filter, and that is therefore not counted or checked.
    ///
    /// With `filter=` in `.gitattributes`, as for LFS or git-crypt, what git stores need not be what the
    /// client loads, and ctxgate runs no filter program. The file counts towards no budget. Only `secret`
    /// looks at it, and only where it is plain text.
    ///
    /// Exempt the file with `-filter` in `.gitattributes`. `ctxgate check --personal` checks it as it is on disk.
    FilteredFile = "filtered-file", Warning, is_about_whole_file, is_about_layout
}

// Any change to such a file or to `.gitattributes` alters the graph of instruction files.
impl StateCheck for FilteredFile {
    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let finding = |(real, home): (AbsPath, String)| {
            let fault = "is not counted or checked, since git stores it through a filter";
            let help = "if it can do without, give it `-filter` on a later line of .gitattributes";
            Finding::about(self, Spot::path(side.show(&real)), fault).help(help).home(home)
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
    let places = layout.places().into_iter();
    let named = places.flat_map(|(dir, place)| place.references().map(|file| (side.inside(dir), file)));
    let imported = layout.file_ids().filter(|&id| side.is_live(id)).flat_map(|id| {
        let home = side.inside(side.real(id)).map(claude::home);
        layout.file(id).imports.iter().map(move |reference| (home, reference))
    });
    for (home, reference) in named.chain(imported).filter(|(_, reference)| is_filtered(reference)) {
        if let Some(real) = side.world.real_file(&reference.path) {
            files.entry(real).or_insert_with(|| home.unwrap_or_default().to_owned());
        }
    }
    files
}
