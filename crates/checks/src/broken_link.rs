use ctxgate_context::{AbsPath, FileId, Resolved, Target, file_name, parent};

use crate::prelude::*;
use ctxgate_compare::search;

declare! {
    /// An instruction file that is a dangling or looping link, or a link checked in as a text file.
    ///
    /// The client passes over a broken link in silence. And where git cannot make links, as on Windows by
    /// default, a link becomes a file that holds its target's name. Committed like that, Claude gets the
    /// one word `AGENTS.md` and none of its instructions.
    ///
    /// Mend the link, or replace it with a file that holds `@AGENTS.md`, which works on every platform. A
    /// link to a file that git ignores is fine.
    BrokenLink = "broken-link", Error
}

pub(super) const SPARSE_HELP: &str = "add its directory with `git sparse-checkout add`";

impl StateCheck for BrokenLink {
    fn affected(&self, change: &Change) -> Focus {
        let (world, names) = (change.newer.world, search::changed_names(change.delta));

        let has_markdown = names.iter().any(|name| ctxgate_policy::text::is_prose(name));
        let names_one = |&id: &FileId| {
            has_markdown && link_text(change.newer, id).is_some_and(|text| names.contains(file_name(text)))
        };
        world.layout().file_ids().filter(names_one).chain(change.edited.iter().copied()).collect()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let mut found = side.each_file(focus, |id| self.as_text(side, id).into_iter().collect());
        if !matches!(focus, Focus::Everything) {
            return found;
        }
        let (layout, root) = (side.world.layout(), &side.world.view().root);
        let places =
            layout.global_places().into_iter().chain(layout.places().into_iter().map(|(_, place)| place));
        let files = places
            .flat_map(|place| place.references())
            .filter(|file| file.target == Target::BrokenLink)
            .map(|file| file.path.clone());
        let dirs = side
            .world
            .catalog()
            .iter()
            .filter(|path| file_name(path) == claude::DIR)
            .map(|path| root.join(path));
        for path in files
            .chain(dirs.filter(|dir| side.world.resolve(dir) == Resolved::BrokenLink))
            .filter(|path| !leads_to_ignored(side, path) && !layout.view.is_outer_checkout(path))
        {
            if side.is_left_out(&path) {
                let message =
                    format!("{} is a link to a file outside this sparse checkout", side.show(&path));
                found.push(
                    Finding::new(self, Spot::path(side.show(&path)), message)
                        .level(Level::Warning)
                        .help(SPARSE_HELP),
                );
                continue;
            }
            let to = target(side, &path).map(|target| format!(" to `{target}`")).unwrap_or_default();
            let message =
                format!("{} is a link{to} that leads nowhere, so nothing loads from it", side.show(&path));
            found.push(
                Finding::new(self, Spot::path(side.show(&path)), message)
                    .help("point it at a file that exists, relative to its own directory, or delete it"),
            );
        }
        let is_rules =
            |path: &&String| claude::is_in_dir(path, claude::RULES) || file_name(path) == claude::DIR;
        for path in side
            .world
            .catalog()
            .iter()
            .filter(is_rules)
            .filter(|path| matches!(side.world.resolve(&root.join(path)), Resolved::File(..)))
        {
            let message = format!(
                "{path} is a file, most likely a link that was saved as text, so nothing loads from it"
            );
            found.push(
                Finding::new(self, Spot::path(path), message).help("make it a link again, or a directory"),
            );
        }
        found
    }
}

impl BrokenLink {
    fn as_text(&self, side: &Side, id: FileId) -> Option<Finding> {
        let (text, real) = (link_text(side, id)?, side.real(id));
        let Resolved::File(target, _) = side.world.resolve(&real.parent().join(text)) else { return None };
        let message = format!(
            "{} holds only the path `{text}`: it is a link that was saved as a text file",
            side.show(real)
        );
        let finding = Finding::new(self, side.spot_at(id, 0..text.len()), message)
            .note(format!("Claude gets that path, and none of {}", side.show(&target)))
            .help(format!("write `@{text}`, which imports it on every platform"))
            .fix(
                side.inside(real)
                    .filter(|_| ctxgate_context::is_importable(text))
                    .map(|path| Fix::replace(path, 0..0, "@")),
            );
        (target != *real).then_some(finding)
    }
}

fn link_text<'a>(side: &Side<'a>, id: FileId) -> Option<&'a str> {
    let text = Some(side.world.document(id).source.trim_end()).filter(|text| text.len() < 300)?;
    (ctxgate_policy::text::is_prose(text)
        && !text.contains(char::is_whitespace)
        && !text.starts_with(['@', '/', '~']))
    .then_some(text)
}

fn target(side: &Side, link: &AbsPath) -> Option<String> {
    side.world.snapshot().text(side.inside(link)?)
}

/// Whether a link leads to something that a build or an install may well put there.
pub(super) fn leads_to_ignored(side: &Side, link: &AbsPath) -> bool {
    let path = side
        .inside(link)
        .zip(target(side, link))
        .and_then(|(link, target)| ctxgate_context::join(parent(link), &target));
    path.is_some_and(|path| side.ignored.contains(&path))
}
