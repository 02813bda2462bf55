use crate::prelude::*;

declare! {
    /// A tracked `CLAUDE.local.md` or `.claude/settings.local.json`.
    ///
    /// These files hold one person's preferences and permissions. Once committed they apply to everyone,
    /// override the shared settings, and change in each person's working tree.
    ///
    /// Untrack the file and add it to `.gitignore`. Move what the team needs into `CLAUDE.md` or
    /// `.claude/settings.json`.
    CommittedLocal = "committed-local", Warning, is_about_layout
}

impl StateCheck for CommittedLocal {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let local = side.world.catalog().iter().filter(|path| claude::is_local(path));
        let finding = |path: &String| {
            let file = side.world.file_at(path);
            let spot = file.map_or(Spot::path(path), |id| side.spot(id));
            let finding = Finding::about(self, spot, "is one person's file, but git tracks it");
            Finding { file, ..finding.help("untrack it with `git rm --cached`, and add it to .gitignore") }
        };
        local.filter(|path| side.world.snapshot().is_tracked(path)).map(finding).collect()
    }
}
