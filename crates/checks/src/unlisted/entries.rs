//! Files that the client finds, and then drops or misreads.

use ctxgate_context::listing::{Kind, ListedFile, Omission, Refusal};
use ctxgate_policy::text::line_end;

use super::intent::{Intent, has_description_line, is_about_its_folder};
use crate::{
    listed::{Affected, listing, spot_of_key},
    prelude::*,
};

const QUOTE: &str = "write a value that spans lines or holds `: ` as a block: `description: |`, with its lines indented below";
const MOVE_UP: &str = "start the file with the `---` line, and close the keys with another";

pub(super) fn malformed(check: &dyn Declared, intent: &Intent, file: &Arc<ListedFile>) -> Option<Finding> {
    let (side, document, noun) = (intent.side, file.document(), file.kind.noun());
    let (path, spot) = (side.show(&file.path), spot_of_key(side, file, "description"));
    let error = document.frontmatter.as_ref().and_then(|frontmatter| frontmatter.keys.as_ref().err());
    let is_misplaced = document.frontmatter.is_none() && has_description_line(document);
    let note = error.map(|error| format!("in the frontmatter: {}", error.lines().next().unwrap_or_default()));
    let with_error = |finding: Finding| Finding { notes: Vec::from_iter(note), ..finding };
    let Some(refusal) = &file.header().refusal else {
        let (fault, help) =
            if is_misplaced { ("not at the top, or not closed", MOVE_UP) } else { ("not valid YAML", QUOTE) };
        let message = format!(
            "the {noun} {path} is listed without its description or any other key: its frontmatter is {fault}"
        );
        let is_lost = is_misplaced && !is_about_its_folder_only(file)
            || error.is_some() && has_description_line(document);
        return is_lost
            .then(|| with_error(Finding::new(check, spot, message).subject("frontmatter").help(help)));
    };
    let has_key =
        |key| document.frontmatter.as_ref().is_some_and(|frontmatter| frontmatter.get(key).is_some());
    let is_in_subfolder = file.path.parent().name() != file.kind.folder();
    let is_meant = match refusal {
        _ if is_about_its_folder_only(file) => false,
        Refusal::NoFrontmatter if is_misplaced => true,
        Refusal::MissingKey(_) if has_key("name") || has_key("description") => true,
        Refusal::NoFrontmatter | Refusal::MissingKey(_) => {
            !is_in_subfolder && intent.is_meant_without_keys(&file.path)
        }
        _ => true,
    };
    let finding = Finding::new(check, spot, format!("the {noun} {path} never loads: {}", refusal.describe()));
    is_meant.then(|| match refusal {
        Refusal::TooLarge(_) => finding.help("move most of its text into files that it points to"),
        Refusal::InvalidYaml(_) => with_error(finding).help(QUOTE),
        Refusal::NoFrontmatter if is_misplaced => finding.help(MOVE_UP),
        Refusal::BadName => Finding { spot: spot_of_key(side, file, "name"), ..finding.help("rename it") },
        Refusal::MissingKey("name") if !has_key("name") && has_key("description") => {
            finding.help("add `name:` to its frontmatter").fix(named_for_its_file(side, file))
        }
        _ => finding.help("start it with `---`, `name: …`, `description: …` and `---`, each on a line, or move it out of this folder"),
    })
}

fn is_about_its_folder_only(file: &ListedFile) -> bool {
    file.kind != Kind::Skill && is_about_its_folder(&file.path)
}

fn named_for_its_file(side: &Side, file: &ListedFile) -> Option<Fix> {
    let (document, stem) = (file.document(), file.path.name().strip_suffix(".md")?);
    let is_plain = stem.starts_with(|c: char| c.is_ascii_alphabetic())
        && stem.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let is_taken =
        side.world.folders().files().any(|other| other.kind == Kind::Agent && other.name() == stem);
    let start = document.frontmatter.as_ref().filter(|_| is_plain && !is_taken)?.span.start;
    Some(Fix::replace(
        side.inside(&file.real)?,
        start..start,
        format!("name: {stem}{}", line_end(&document.source)),
    ))
}

/// The files that lose to another of the same name even on a launch in their own directory. A package's file
/// that takes the place of the root's is meant to.
pub(super) fn shadowed(check: &dyn Declared, side: &Side, affected: &Affected) -> Vec<Finding> {
    let (world, mut found) = (side.world, Vec::new());
    for dir in affected.launches(side) {
        let folder = side.absolute(&dir).join(claude::DIR);
        let is_own = |file: &ListedFile| file.scope == Scope::Project && folder.contains(&file.path);
        for (file, omission) in listing(side, &dir).omitted.iter().filter(|(file, _)| is_own(file)) {
            let winner = match omission {
                Omission::Shadowed(winner)
                    if is_own(winner) || winner.scope != Scope::Project || file.kind == Kind::Command =>
                {
                    Some(winner)
                }
                Omission::BuiltInName => None,
                _ => continue,
            };
            let why = omission.describe(file, world.view());
            let message =
                format!("the {} {} is never listed: {why}", file.kind.noun(), side.show(&file.path));
            let mut finding = Finding::new(check, spot_of_key(side, file, "name"), message).subject("name");
            let winner =
                winner.map(|winner| Spot::path(side.show(&winner.real)).label("listed in its place"));
            finding.related.extend(winner);
            found.push(finding.help("rename it, or delete it if it is left over").home(&dir));
        }
    }
    found
}
