use ctxgate_context::{Options, Session, Skip, Step, pattern::Name, snapshot::Dir};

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
        let side = change.newer;
        let dirs = change.delta.comings_and_goings().filter(|changed| changed.involves_dir());
        let mut above = dirs.filter_map(|dir| side.world.layout().place(&side.absolute(parent(&dir.path))));
        Focus::everything_if(above.any(|place| reaches_out(side, place)))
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
    place.references().filter_map(Reference::file).any(|id| side.imported_by(id).next().is_some())
        || place.rules.iter().any(|rule| !rule.via.is_empty())
}

impl LaunchDependent {
    fn external(&self, side: &Side, dir: &AbsPath, place: &Place, skip: &Skip) -> Option<Finding> {
        // A file outside the repository needs approval at the root too, and one that is too large never loads.
        let id = skip
            .file
            .filter(|&id| side.inside(side.real(id)).is_some() && !side.world.document(id).too_large)?;
        let snapshot = side.world.snapshot();
        let is_example = |below: &&Arc<Dir>| {
            !file_name(&below.path).starts_with('.') && !side.absolute(&below.path).contains(&skip.path)
        };
        let example = &snapshot.list(snapshot.dir(side.inside(dir)?)?).dirs().find(is_example)?.path;
        let (spot, subject) = match skip.why {
            Why::Import(by, index) => {
                place.references().find(|file| file.file() == Some(by))?;
                let import = &side.world.document(by).imports[index as usize];
                (side.spot_at(by, import.span.clone()), import.target.clone())
            }
            _ => {
                let rule = place.rules.iter().find(|rule| rule.reference.path == skip.path)?;
                (Spot::path(side.show(&rule.entry)), String::new())
            }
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
        let is_root = *dir == side.world.view().root;
        let finding = |file: &Reference| {
            let Reason::Excluded { settings, pattern } = side.root_session().objection(file)? else {
                return None;
            };
            let launch = if is_root { dir.join(Name::IMAGINARY) } else { dir.clone() };
            if side.world.explain(launch, Explain::Nothing).objection(file).is_some() {
                return None;
            }
            let place = if is_root { "any subdirectory".into() } else { side.show(dir) };
            let name = side.show(&file.path);
            let message = format!(
                "the exclude `{pattern}` holds only on a launch at the root: one in {place} loads {name}"
            );
            let help = "repeat the exclude in that directory's own .claude/settings.json, or put it in managed settings";
            let spot = side.settings_spot(&settings, &["claudeMdExcludes", &pattern]);
            Some(Finding::new(self, spot, message).subject(pattern).help(help).reach_of(file.file()?))
        };
        place.references().filter_map(finding).collect()
    }
}
