use crate::prelude::*;

declare! {
    /// A tracked `CLAUDE.local.md` or `.claude/settings.local.json`.
    ///
    /// These files hold one person's preferences and permissions. Once committed they apply to everyone,
    /// override the shared settings, and change in each person's working tree.
    ///
    /// Untrack the file and add it to `.gitignore`. Move what the team needs into `CLAUDE.md` or
    /// `.claude/settings.json`.
    CommittedLocal = "committed-local", Warning
}

impl StateCheck for CommittedLocal {
    fn affected(&self, _: &Change) -> Focus {
        Focus::NOTHING
    }

    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let tracked = side
            .world
            .catalog()
            .iter()
            .filter(|path| claude::is_local(path))
            .filter(|path| side.world.snapshot().is_tracked(path));
        let finding = |path: &String| {
            let id = side.world.file_at(path);
            let finding = Finding::new(
                self,
                id.map_or(Spot::path(path), |id| side.spot(id)),
                format!("{path} is one person's file, but git tracks it"),
            );
            Finding {
                file: id,
                ..finding.help("untrack it with `git rm --cached`, and add it to .gitignore")
            }
        };
        tracked.map(finding).collect()
    }
}
