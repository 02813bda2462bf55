mod entries;
mod intent;
mod strays;

use ctxgate_context::listing::Folder;
use intent::Intent;

use crate::{
    listed::{Affected, with_reach},
    prelude::*,
};

declare! {
    /// A skill, command or subagent that is meant to load, and silently does not.
    ///
    /// | fault | what the client does |
    /// |---|---|
    /// | A skill is anywhere but at `.claude/skills/<name>/SKILL.md` | Never finds it |
    /// | A subagent has no `name` or no `description` in its frontmatter | Drops it |
    /// | Frontmatter is not valid YAML, or not on the first line | Drops a subagent, and lists a skill or command without its keys |
    /// | Two in one `.claude` folder have the same name | Lists only one |
    /// | A link leads nowhere | Passes over it |
    ///
    /// A README, a skill's own reference files, and a file without frontmatter that other instructions point
    /// to are no fault. `ctxgate fix` moves a skill to its place if nothing depends on where it is, and gives
    /// a subagent its file's name.
    Unlisted = "unlisted", Warning, is_about_whole_file
}

impl StateCheck for Unlisted {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        with_reach(side, self.find(side, &Affected::everywhere()))
    }

    fn compare_one(&self, change: &Change) -> Difference {
        let affected =
            if intent::may_differ(change) { Some(Affected::everywhere()) } else { Affected::by(change) };
        let Some(affected) = affected else { return Difference::default() };
        let difference =
            change.difference(self.find(&change.older, &affected), self.find(change.newer, &affected));
        Difference { new: with_reach(change.newer, difference.new), ..difference }
    }
}

impl Unlisted {
    fn find(&self, side: &Side, affected: &Affected) -> Vec<Finding> {
        let (folders, intent) = (side.world.folders(), Intent::new(side));
        let mut found = entries::shadowed(self, side, affected);
        for (home, folder) in folders.all().filter_map(|folder| Some((home_of(side, folder)?, folder))) {
            if affected.has(home) {
                let strays = folder.strays.iter().filter_map(|stray| strays::finding(self, &intent, stray));
                let files = folder.files.iter().filter_map(|file| entries::malformed(self, &intent, file));
                found.extend(strays.chain(files).map(|finding| finding.home(home)));
            }
        }
        found
    }
}

/// The directory in and under which a folder counts, unless the folder is empty.
fn home_of<'f>(side: &Side, folder: &'f Folder) -> Option<&'f str> {
    let path =
        folder.files.first().map(|file| &file.path).or(folder.strays.first().map(|stray| &stray.path))?;
    Some(side.inside(path).map(claude::home).unwrap_or_default())
}
