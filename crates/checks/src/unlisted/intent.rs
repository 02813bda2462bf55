//! Tells a file that is meant to be listed from one that is there to be read.

use std::cell::OnceCell;

use ctxgate_context::{
    claude::SKILL,
    listing::{Kind, StrayReason},
};

use crate::{listed, prelude::*};

pub(super) struct Intent<'s, 'a> {
    pub side: &'s Side<'a>,
    /// For each name that a file which loads spells out, up to two such files.
    speakers: OnceCell<FxHashMap<String, Vec<&'a AbsPath>>>,
}

/// The Markdown files that a text names, each in the form of [`name_of`].
struct Names(FxHashSet<String>);

impl Names {
    fn of(document: &Document) -> Arc<Self> {
        document.derived(|document| {
            let words = document.source.split(|c: char| !c.is_alphanumeric() && !"/._-".contains(c));
            let paths = words
                .map(|word| word.trim_end_matches('.'))
                .filter(|word| word.ends_with(".md") || word.ends_with(".MD"));
            Self(paths.map(|path| name_of(path).into()).collect())
        })
    }
}

/// The end of a path by which a text would name its file. Every skill has a `SKILL.md`, so that takes its folder.
fn name_of(path: &str) -> &str {
    let names = if file_name(path).eq_ignore_ascii_case(SKILL) { 1 } else { 0 };
    let name = path.rmatch_indices('/').nth(names).map_or(path, |(at, _)| &path[at + 1..]);
    name.rsplit(' ').next().unwrap_or(name)
}

impl<'s, 'a> Intent<'s, 'a> {
    pub fn new(side: &'s Side<'a>) -> Self {
        Self { side, speakers: OnceCell::new() }
    }

    /// Whether another file, which loads, spells out this one's name.
    pub fn is_pointed_to(&self, path: &AbsPath) -> bool {
        let speakers = self.speakers.get_or_init(|| {
            let world = self.side.world;
            world.folders().read_all();
            let instructions = world.layout().file_ids().map(|id| (self.side.real(id), world.document(id)));
            let listed = listed::only_listed(self.side).filter(|file| file.header().refusal.is_none());
            let mut speakers = FxHashMap::<String, Vec<&AbsPath>>::default();
            for (path, document) in instructions.chain(listed.map(|file| (&file.real, file.document()))) {
                for name in &Names::of(document).0 {
                    let known = speakers.entry(name.clone()).or_default();
                    known.extend((known.len() < 2).then_some(path));
                }
            }
            speakers
        });
        speakers.get(name_of(path)).is_some_and(|speakers| speakers.iter().any(|speaker| *speaker != path))
    }

    /// Whether a file without any frontmatter is still meant to be listed.
    pub fn is_meant_without_keys(&self, path: &AbsPath) -> bool {
        !is_about_its_folder(path) && !self.is_pointed_to(path)
    }
}

/// Whether the change can alter the answer for a file that it leaves as it is. It reads only the files that changed.
pub(super) fn may_differ(change: &Change) -> bool {
    let (older, newer) = (change.older.world, change.newer.world);
    let strays = || newer.folders().all().flat_map(|folder| &folder.strays);
    let agents = newer.folders().files().filter(|file| file.kind == Kind::Agent).map(|file| &file.path);
    let mut in_doubt = strays().map(|stray| &stray.path).chain(agents).peekable();
    if in_doubt.peek().is_none() {
        return false;
    }
    let mut spoken = FxHashSet::default();
    for (side, other) in [(&change.older, newer), (change.newer, older)] {
        let listed = listed::rewritten(change, side, other).into_iter().map(|file| file.document());
        let documents = rewritten(change, side, other).into_iter().chain(listed);
        spoken.extend(documents.flat_map(|document| Names::of(document).0.clone()));
    }
    let loads_otherwise = |world: &World, real: &AbsPath| {
        world.layout().find(real).is_some() || world.folders().file(real).is_some()
    };
    let has_broken_link = || strays().any(|stray| stray.reason == StrayReason::BrokenLink);
    in_doubt.any(|path| spoken.contains(name_of(path)))
        || strays()
            .filter_map(|stray| stray.real.as_ref())
            .any(|real| loads_otherwise(older, real) != loads_otherwise(newer, real))
        || change.delta.touches_name(|name| name == ".gitignore") && has_broken_link()
}

/// The instruction files of `side` that the `other` world lacks or has with another text.
fn rewritten<'a>(change: &Change, side: &Side<'a>, other: &World) -> Vec<&'a Arc<Document>> {
    let focus = if change.keeps_layout() { change.edited_files() } else { Focus::Everything };
    let is_kept = |id| {
        let theirs = other.layout().find(side.real(id));
        theirs.is_some_and(|theirs| other.document(theirs).source == side.world.document(id).source)
    };
    side.files(&focus).into_iter().filter(|&id| !is_kept(id)).map(|id| side.world.document(id)).collect()
}

/// By convention a README, an index or a template is named in capitals, or starts with `_` or `.`.
pub(super) fn is_about_its_folder(path: &str) -> bool {
    let stem = file_name(path).split('.').next().unwrap_or_default();
    stem.starts_with('_')
        || !stem.contains(char::is_lowercase) && stem.is_ascii()
        || ["readme", "index", "template", "claude", "agents"].contains(&&*stem.to_ascii_lowercase())
}

/// Whether a line gives a `description` between the first two `---`, wherever those stand near the top.
pub(super) fn has_description_line(document: &Document) -> bool {
    let lines =
        document.source.lines().take(40).map(str::trim_end).take_while(|line| !line.starts_with("```"));
    let mut keys = lines.skip_while(|line| *line != "---").skip(1).take_while(|line| *line != "---");
    keys.any(|line| line.starts_with("description:"))
}
