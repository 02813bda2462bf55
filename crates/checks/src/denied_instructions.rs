use ctxgate_context::pattern::Name;

use crate::prelude::*;

declare! {
    /// An instruction file or import that a `Read(…)` rule in `permissions.deny` drops.
    ///
    /// A deny rule keeps Claude from reading a file, and also keeps the client from loading it as
    /// instructions. `Read(**/*secret*)` silently drops `.claude/rules/secrets.md`, the very rule that says
    /// how to handle secrets.
    ///
    /// Rename the file, or narrow the rule. A directory that is denied as a whole is taken to be meant.
    DeniedInstructions = "denied-instructions", Warning, is_about_layout
}

impl StateCheck for DeniedInstructions {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let (layout, root) = (side.world.layout(), &side.world.view().root);
        if layout.settings_files().iter().all(|file| file.denies.is_empty()) {
            return Vec::new();
        }
        let (places, mut found) = (layout.places(), Vec::new());
        let with_settings = places.iter().filter(|(dir, place)| {
            *dir != root
                && root.contains(dir)
                && place.settings.iter().chain(&place.local_settings).any(|file| !file.denies.is_empty())
        });
        for launch in std::iter::once(root).chain(with_settings.map(|(dir, _)| *dir)) {
            let session = side.world.explain(launch.clone(), Explain::Briefly);
            let in_reach = places.iter().filter(|(dir, _)| {
                dir.contains(launch)
                    || launch.contains(dir) && session.denial(&dir.join(Name::IMAGINARY)).is_none()
            });
            for (_, place) in in_reach {
                let files = place.claude.iter().chain(&place.local).chain(&place.agents);
                for skip in session.offer(Scope::Project, files, place).skips {
                    let (Some(id), Reason::Denied { settings, rule }) = (skip.file, skip.reason) else {
                        continue;
                    };
                    let spot = Spot::file(side.show(&skip.path), side.world.document(id));
                    let fault = format!("does not load: `{rule}` in {} denies it", side.show(&settings.path));
                    let finding = Finding::about(self, spot, fault)
                        .related(side.settings_spot(&settings, &["deny", &rule]).label("denies it"))
                        .help("rename the file, or narrow the rule to the files that it is meant for");
                    found.push(finding.subject(rule));
                }
            }
        }
        found
    }
}
