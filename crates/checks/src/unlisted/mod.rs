mod entries;
mod strays;

use std::cell::OnceCell;

use ctxgate_context::{AbsPath, Document, file_name};

use crate::{
    listed::{listings_differ, with_reach},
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
        with_reach(side, self.find(side))
    }

    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        Difference::against_each(changes, |change| {
            // Instructions and `.gitignore` tell whether a file is meant to load.
            let has_any = || change.newer.world.folders().holders().next().is_some();
            let changes_intent =
                || change.touches_instructions() || change.delta.touches_name(|name| name == ".gitignore");
            if !(listings_differ(change) || changes_intent() && has_any()) {
                return Difference::default();
            }
            let difference = change.difference(self.find(&change.older), self.find(change.newer));
            Difference { new: with_reach(change.newer, difference.new), ..difference }
        })
    }
}

impl Unlisted {
    fn find(&self, side: &Side) -> Vec<Finding> {
        let folders = side.world.folders();
        folders.read_all();
        let intent = Intent { side, texts: OnceCell::new() };
        let strays = folders.all().flat_map(|folder| &folder.strays);
        let strays = strays.filter_map(|stray| Some((&stray.path, strays::finding(&intent, stray)?)));
        let files = folders
            .distinct_files()
            .filter_map(|file| Some((&file.path, entries::malformed(&intent, file)?)));
        let at_home = |(path, finding): (&AbsPath, Finding)| Finding {
            home: side.inside(path).map(claude::home).unwrap_or_default().into(),
            ..finding
        };
        strays.chain(files).map(at_home).chain(entries::shadowed(side)).collect()
    }
}

/// Tells a file that is meant to be listed from one that is there to be read.
struct Intent<'s, 'a> {
    side: &'s Side<'a>,
    /// The instruction files, and the skills, commands and subagents that load.
    texts: OnceCell<Vec<(&'a AbsPath, &'a Document)>>,
}

impl Intent<'_, '_> {
    /// Whether a file that loads spells out this one's name.
    fn is_pointed_to(&self, path: &AbsPath) -> bool {
        let texts = self.texts.get_or_init(|| {
            let world = self.side.world;
            let instructions =
                world.layout().file_ids().map(|id| (self.side.real(id), &**world.document(id)));
            let listed = world.folders().distinct_files().filter(|file| file.header().refusal.is_none());
            instructions.chain(listed.map(|file| (&file.real, &**file.document()))).collect()
        });
        // Every skill has a file of this name.
        let is_common = path.name().eq_ignore_ascii_case(ctxgate_context::listing::SKILL_FILE);
        let name =
            if is_common { format!("{}/{}", path.parent().name(), path.name()) } else { path.name().into() };
        texts.iter().any(|(own, document)| *own != path && document.source.contains(&name))
    }

    /// Whether a file without any frontmatter is still meant to be listed.
    fn is_meant_without_keys(&self, path: &AbsPath) -> bool {
        !is_about_its_folder(path) && !self.is_pointed_to(path)
    }
}

/// By convention a README, an index or a template is named in capitals, or starts with `_` or `.`.
fn is_about_its_folder(path: &str) -> bool {
    let stem = file_name(path).split('.').next().unwrap_or_default();
    stem.starts_with('_')
        || !stem.contains(char::is_lowercase) && stem.is_ascii()
        || ["readme", "index", "template", "claude", "agents"]
            .iter()
            .any(|name| stem.eq_ignore_ascii_case(name))
}

/// Whether there is a line that gives a `description` between the first two `---`, wherever those stand near the top.
fn has_description_line(document: &Document) -> bool {
    let lines =
        document.source.lines().take(40).map(str::trim_end).take_while(|line| !line.starts_with("```"));
    let mut keys = lines.skip_while(|line| *line != "---").skip(1).take_while(|line| *line != "---");
    keys.any(|line| line.starts_with("description:"))
}
