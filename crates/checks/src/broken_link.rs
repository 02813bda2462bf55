use ctxgate_context::is_importable;
use ctxgate_policy::text::is_prose;

use crate::prelude::*;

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

        let has_markdown = names.iter().any(|name| is_prose(name));
        let names_one = |&id: &FileId| {
            has_markdown && link_text(change.newer, id).is_some_and(|text| names.contains(file_name(text)))
        };
        world.layout().file_ids().filter(names_one).chain(change.edited.iter().copied()).collect()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let mut found = side.each_file(focus, |id| self.as_text(side, id));
        if !matches!(focus, Focus::Everything) {
            return found;
        }
        let (layout, catalog) = (side.world.layout(), side.world.catalog());
        let places =
            layout.global_places().into_iter().chain(layout.places().into_iter().map(|(_, place)| place));
        let files = places.flat_map(Place::references).filter(|file| file.target == Target::BrokenLink);
        let dirs =
            catalog.iter().filter(|path| file_name(path) == claude::DIR).map(|path| side.absolute(path));
        let dirs = dirs.filter(|dir| side.world.resolve(dir) == Resolved::BrokenLink);
        let links = files.map(|file| file.path.clone()).chain(dirs);
        found.extend(links.filter_map(|link| self.leads_nowhere(side, &link)));
        found.extend(catalog.iter().filter_map(|path| self.directory_as_text(side, path)));
        found
    }
}

impl BrokenLink {
    fn leads_nowhere(&self, side: &Side, link: &AbsPath) -> Option<Finding> {
        if leads_to_ignored(side, link) || side.world.view().is_outer_checkout(link) {
            return None;
        }
        let spot = Spot::path(side.show(link));
        if side.is_left_out(link) {
            let finding = Finding::about(self, spot, "is a link to a file outside this sparse checkout");
            return Some(finding.level(Level::Warning).help(SPARSE_HELP));
        }
        let to = target(side, link).map(|target| format!(" to `{target}`")).unwrap_or_default();
        let fault = format!("is a link{to} that leads nowhere, so nothing loads from it");
        let help = "point it at a file that exists, relative to its own directory, or delete it";
        Some(Finding::about(self, spot, fault).help(help))
    }

    fn directory_as_text(&self, side: &Side, path: &str) -> Option<Finding> {
        let is_for_rules = claude::is_in_dir(path, claude::RULES) || file_name(path) == claude::DIR;
        let fault = "is a file, most likely a link that was saved as text, so nothing loads from it";
        (is_for_rules && side.world.real_file(&side.absolute(path)).is_some()).then(|| {
            Finding::about(self, Spot::path(path), fault).help("make it a link again, or a directory")
        })
    }

    fn as_text(&self, side: &Side, id: FileId) -> Option<Finding> {
        let (text, real) = (link_text(side, id)?, side.real(id));
        let target = side.world.real_file(&real.parent().join(text))?;
        let fault = format!("holds only the path `{text}`: it is a link that was saved as a text file");
        let finding = Finding::about(self, side.spot_at(id, 0..text.len()), fault)
            .note(format!("Claude gets that path, and none of {}", side.show(&target)))
            .help(format!("write `@{text}`, which imports it on every platform"))
            .fix(side.fix(id, vec![(0..0, "@".into())]).filter(|_| is_importable(text)));
        (target != *real).then_some(finding)
    }
}

fn link_text<'a>(side: &Side<'a>, id: FileId) -> Option<&'a str> {
    let text = Some(side.world.document(id).source.trim_end()).filter(|text| text.len() < 300)?;
    (is_prose(text) && !text.contains(char::is_whitespace) && !text.starts_with(['@', '/', '~']))
        .then_some(text)
}

fn target(side: &Side, link: &AbsPath) -> Option<String> {
    side.world.snapshot().text(side.inside(link)?)
}

/// Whether a link leads to something that a build or an install may well put there.
pub(super) fn leads_to_ignored(side: &Side, link: &AbsPath) -> bool {
    let path = side.inside(link).and_then(|own| join(parent(own), &target(side, link)?));
    path.is_some_and(|path| side.ignored.contains(&path))
}
