use ctxgate_context::{
    AbsPath, Explain, Options, Place, Reason, Session, Skip, Step, Why, parent, pattern::Name,
};
use rustc_hash::FxHashSet;

use crate::prelude::*;

declare! {
    /// An import or linked rule that needs approval, or an exclude that stops applying, on a launch below the root.
    ///
    /// To the client, a file outside the launch directory is external even inside the repository. From
    /// `packages/api`, the root file's `@AGENTS.md` loads only for those who approved external imports, and
    /// a headless run never asks. `.claude/settings.json` is read from the launch directory alone, so the
    /// root's excludes do not hold below it.
    ///
    /// Nothing needs doing if everyone launches at the root. Otherwise make the imported file a rule, or
    /// make `CLAUDE.md` a link to it.
    LaunchDependent = "launch-dependent", Note
}

impl StateCheck for LaunchDependent {
    fn affected(&self, change: &Change) -> Focus {
        let (layout, root) = (change.newer.world.layout(), &change.newer.world.view().root);
        let is_under_importer = |path: &str| {
            layout.place(&root.join(parent(path))).is_some_and(|place| reaches_out(change.newer, place))
        };
        Focus::everything_if(
            change
                .delta
                .comings_and_goings()
                .any(|changed| changed.involves_dir() && is_under_importer(&changed.path)),
        )
    }

    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let (layout, mut found) = (side.world.layout(), Vec::new());
        for (dir, place) in layout.places().into_iter().filter(|(dir, _)| side.inside(dir).is_some()) {
            if reaches_out(side, place) {
                let options =
                    Options { explain: Explain::Briefly, approved: Some(false), ..Options::default() };
                let Step { loads, skips, .. } =
                    Session::start(layout, dir.join(Name::IMAGINARY), &options).into_launch();
                let loaded: FxHashSet<_> = loads.iter().map(|load| Some(load.file)).collect();
                let external = skips.iter().filter(|skip| {
                    matches!(skip.reason, Reason::NeedsApproval) && !loaded.contains(&skip.file)
                });
                found.extend(external.filter_map(|skip| self.external(side, dir, place, skip)));
            }
            found.extend(self.unexcluded(side, dir, place));
        }
        found
    }
}

fn reaches_out(side: &Side, place: &Place) -> bool {
    let imports = |id| side.world.layout().file(id).imports.iter().any(|import| import.file().is_some());
    place.references().filter_map(|file| file.file()).any(imports)
        || place.rules.iter().any(|rule| !rule.via.is_empty())
}

impl LaunchDependent {
    fn external(&self, side: &Side, dir: &AbsPath, place: &Place, skip: &Skip) -> Option<Finding> {
        // A file outside the repository needs approval at the root too, and one that is too large never loads.
        let id = skip
            .file
            .filter(|&id| side.inside(side.real(id)).is_some() && !side.world.document(id).too_large)?;
        let snapshot = side.world.snapshot();
        let is_example = |below: &&std::sync::Arc<ctxgate_context::snapshot::Dir>| {
            !ctxgate_context::file_name(&below.path).starts_with('.')
                && !side.world.view().root.join(&below.path).contains(&skip.path)
        };
        let example = &snapshot.list(snapshot.dir(side.inside(dir)?)?).dirs().find(is_example)?.path;
        let (spot, subject) = match skip.why {
            Why::Import(by, index) => {
                place.references().find(|file| file.file() == Some(by))?;
                let import = &side.world.document(by).imports[index as usize];
                (side.spot_at(by, import.span.clone()), import.target.clone())
            }
            _ => (
                Spot::path(
                    side.show(&place.rules.iter().find(|rule| rule.reference.path == skip.path)?.entry),
                ),
                String::new(),
            ),
        };
        let (name, tokens) = (side.world.show(id), side.world.document(id).tokens());
        let message = format!(
            "{name} ({tokens:#}) needs each person's approval on a launch in a subdirectory such as {example}"
        );
        let help = "approve external imports once, or keep the text in a rule or in CLAUDE.md itself: a headless run never asks";
        Some(Finding::new(self, spot, message).subject(subject).help(help).reach_of(id))
    }

    /// The root's excludes that drop a file of this place, which a launch here loads.
    fn unexcluded(&self, side: &Side, dir: &AbsPath, place: &Place) -> Vec<Finding> {
        let excluded = place.references().filter_map(|file| match side.root_session().objection(file)? {
            Reason::Excluded { settings, pattern } => Some((file, settings, pattern)),
            _ => None,
        });
        let excluded = excluded.filter_map(|(file, settings, pattern)| {
            let launch = if *dir == side.world.view().root { dir.join(Name::IMAGINARY) } else { dir.clone() };
            if side.world.explain(launch, Explain::Nothing).objection(file).is_some() {
                return None;
            }
            let place = if *dir == side.world.view().root { "any subdirectory".into() } else { side.show(dir) };
            let message = format!("the exclude `{pattern}` holds only on a launch at the root: one in {place} loads {}", side.show(&file.path));
            let help = "repeat the exclude in that directory's own .claude/settings.json, or put it in managed settings";
            Some(Finding::new(self, side.settings_spot(&settings, &["claudeMdExcludes", &pattern]), message).subject(pattern).help(help).reach_of(file.file()?))
        });
        excluded.collect()
    }
}
