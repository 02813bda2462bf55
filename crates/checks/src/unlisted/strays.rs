//! Files that the client never finds, because of where they are or what they are called.

use ctxgate_context::{
    claude::SKILL,
    listing::{Kind, Stray, StrayReason},
};

use super::intent::{Intent, has_description_line, is_about_its_folder};
use crate::{broken_link::leads_to_ignored, prelude::*};

pub(super) fn finding(check: &dyn Declared, intent: &Intent, stray: &Stray) -> Option<Finding> {
    let (side, noun) = (intent.side, stray.kind.noun());
    let path = side.show(&stray.path);
    let message = format!("the {noun} {path} never loads: {}", stray.describe(side.world.view()));
    let Some(real) = &stray.real else {
        let is_fault = stray.reason == StrayReason::BrokenLink && !is_made_later(side, &stray.path);
        return is_fault
            .then(|| Finding::new(check, Spot::path(path), message).help("mend the link, or delete it"));
    };
    // It may load under another name, or as an import.
    if side.world.folders().file(real).is_some() || side.world.layout().find(real).is_some() {
        return None;
    }
    let document = side.world.read(real);
    let has_keys = has_description_line(&document) && !is_about_its_folder(&stray.path);
    let is_skill_file = stray.path.name().eq_ignore_ascii_case(SKILL);
    let finding = Finding::new(check, Spot::file(side.show(real), &document), message);
    match &stray.reason {
        StrayReason::Misplaced { proper: Some(proper) } => {
            let is_free = side.world.resolve(proper) == Resolved::Missing;
            let is_left_over = has_listed_namesake(side, stray, proper);
            let is_meant = is_skill_file
                || has_keys
                || is_free && !is_left_over && intent.is_meant_without_keys(&stray.path);
            let fix = (is_free && !is_left_over).then(|| move_to(intent, stray, &document, proper)).flatten();
            is_meant.then(|| finding.help(help(side, stray, proper, is_free)).fix(fix))
        }
        StrayReason::Misplaced { proper: None } if is_skill_file => {
            Some(finding.help("move it into a folder that has the skill's name"))
        }
        StrayReason::Misplaced { proper: None } if has_keys && !intent.is_pointed_to(&stray.path) => {
            Some(finding.help(format!("give each skill a folder of its own, and name its file {SKILL}")))
        }
        StrayReason::BesideSkill if has_keys && !intent.is_pointed_to(&stray.path) => {
            Some(finding.help("move it out of that folder"))
        }
        StrayReason::BadName => Some(finding.help("rename it")),
        _ => None,
    }
}

/// Whether a command in the same `.claude` already answers to the name that a skill at `proper` would have.
fn has_listed_namesake(side: &Side, stray: &Stray, proper: &AbsPath) -> bool {
    let folder = proper.parent();
    let holder = side.world.folders().folder(&folder.join("../../..")).filter(|_| stray.kind == Kind::Skill);
    holder.is_some_and(|holder| holder.of(Kind::Command).any(|command| command.name() == folder.name()))
}

fn help(side: &Side, stray: &Stray, proper: &AbsPath, is_free: bool) -> String {
    let (to, folder) = (side.show(proper), side.show(&proper.parent()));
    match stray.path.name() {
        _ if !is_free => {
            format!("{to} exists already, so merge the two, or move this one under another name")
        }
        SKILL => format!("move its folder to {folder}, or put a link to it there"),
        _ => format!("move it to {to}"),
    }
}

/// The move, unless it could break a path: one that leads to the file, or one that starts from it.
fn move_to(intent: &Intent, stray: &Stray, document: &Arc<Document>, proper: &AbsPath) -> Option<Fix> {
    let side = intent.side;
    let (from, to) = (side.inside(&stray.path)?, side.inside(proper)?);
    let dir = side.world.snapshot().dir(parent(from)).filter(|_| stray.real.as_ref() == Some(&stray.path))?;
    let stays_in_folder = parent(from) == parent(to);
    let owns_folder = stray.kind == Kind::Skill && stray.path.name().eq_ignore_ascii_case(SKILL);
    let leaves_files = owns_folder && side.world.snapshot().list(dir).iter().nth(1).is_some();
    let leads_somewhere = |target: &str| {
        let path = target.split([')', '#', ' ']).next().filter(|path| !path.is_empty());
        path.and_then(|path| join(parent(from), path))
            .is_some_and(|path| side.world.snapshot().node(&path).is_some())
    };
    let has_links =
        document.source.contains("../") || document.source.split("](").skip(1).any(leads_somewhere);
    let is_safe = !intent.is_pointed_to(&stray.path) && (stays_in_folder || !leaves_files && !has_links);
    is_safe.then(|| Fix::rename(from, to))
}

/// Whether a link leads to something that git ignores, and that an install or a build therefore brings.
fn is_made_later(side: &Side, link: &AbsPath) -> bool {
    let Resolved::Dir(dir) = side.world.resolve(&link.parent()) else { return false };
    side.is_left_out(link) || leads_to_ignored(side, &dir.join(link.name()))
}
