//! Looks through one `.claude` directory for skills, commands and subagents, and for near misses.

use super::{Kind, ListedFile, Stray, StrayReason, file::Shelf, order};
use crate::{claude::SKILL, prelude::*};

/// Folders in `skills` that the client keeps for what it downloads.
const RESERVED: [&str; 2] = ["synced", "anthropic-skills"];
/// How many folders deep a misplaced skill is looked for.
const STRAY_DEPTH: usize = 3;

/// What one `.claude` directory offers.
#[derive(Default)]
pub struct Folder {
    /// Skills and commands sorted by name, and subagents by path.
    pub files: Vec<Arc<ListedFile>>,
    pub strays: Vec<Stray>,
    /// The kinds for which it has a folder, even an empty one.
    pub(super) kinds: Vec<Kind>,
}

impl Folder {
    /// Whether it makes no difference to any listing which of the two is there.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let is_same =
            |(own, other): (&Stray, &Stray)| own == other && (own.blob.is_some() || own.real.is_none());
        (self.files.len(), self.strays.len()) == (other.files.len(), other.strays.len())
            && self.strays.iter().zip(&other.strays).all(is_same)
            && self.files.iter().zip(&other.files).all(|(own, other)| own.is_listed_like(other))
    }

    pub fn of(&self, kind: Kind) -> impl DoubleEndedIterator<Item = &Arc<ListedFile>> {
        self.files.iter().filter(move |file| file.kind == kind)
    }
}

pub(super) struct Search<'a> {
    pub files: Mounted<'a>,
    pub shelf: &'a Arc<Shelf>,
    pub looked_at: Tally,
}

/// An entry of a directory.
struct Found {
    /// By the way that led to it, links included.
    path: AbsPath,
    target: Resolved,
}

/// The search of one kind's folder.
struct Collector<'a> {
    search: &'a Search<'a>,
    kind: Kind,
    scope: Scope,
    dir: AbsPath,
    files: Vec<ListedFile>,
    strays: Vec<Stray>,
    visited: FxHashSet<AbsPath>,
}

impl Search<'_> {
    pub fn folder(&self, dir: &AbsPath, scope: Scope) -> Folder {
        let mut folder = Folder::default();
        let Resolved::Dir(real) = self.files.resolve(dir) else { return folder };
        for name in self.files.names(&real) {
            let Some(kind) = Kind::meant_by(name.as_bytes()) else { continue };
            let (files, strays, visited) = Default::default();
            let mut collector =
                Collector { search: self, kind, scope, dir: dir.join(&name), files, strays, visited };
            let found = Found { path: dir.join(&name), target: self.files.resolve(&real.join(&name)) };
            collector.collect(&found);
            let Collector { mut files, mut strays, .. } = collector;
            if name == kind.folder() {
                folder.kinds.extend(matches!(found.target, Resolved::Dir(_)).then_some(kind));
                match kind {
                    Kind::Agent => files.sort_by(|a, b| a.path.cmp(&b.path)),
                    _ => files.sort_by(|a, b| order::compare(&a.path_name, &b.path_name)),
                }
                folder.files.extend(files.into_iter().map(Arc::new));
                folder.strays.append(&mut strays);
            } else {
                folder.strays.extend(files.into_iter().map(|file| {
                    let proper =
                        found.path.relative(&file.path).map(|rest| dir.join(kind.folder()).join(rest));
                    let reason = StrayReason::Misplaced { proper };
                    Stray { kind, path: file.path, real: Some(file.real), blob: file.blob, reason }
                }));
            }
        }
        folder
    }

    /// What is in `dir`, if that is a directory.
    fn entries(&self, dir: &Found) -> Vec<Found> {
        let Resolved::Dir(real) = &dir.target else { return Vec::new() };
        let faults = self.files.snapshot.faults();
        let names = if faults.is_clear() { self.files.names(real) } else { Vec::new() };
        let of = "files in folders of skills, commands and subagents";
        if !faults.allows(self.looked_at.add(names.len()), limits::REFERENCES, of) {
            return Vec::new();
        }
        let found =
            |name: &String| Found { path: dir.path.join(name), target: self.files.resolve(&real.join(name)) };
        names.iter().map(found).collect()
    }
}

impl Found {
    fn is_file(&self) -> bool {
        matches!(self.target, Resolved::File(..))
    }

    /// Its name without `.md`, in whatever case that is written.
    fn markdown_stem(&self) -> Option<&str> {
        let (stem, extension) = self.path.name().rsplit_once('.')?;
        (self.is_file() && extension.eq_ignore_ascii_case("md")).then_some(stem)
    }

    fn is_skill_file_in_any_case(&self) -> bool {
        self.markdown_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("skill"))
    }
}

impl Collector<'_> {
    fn collect(&mut self, folder: &Found) {
        self.note_if_unreachable(folder);
        match self.kind {
            Kind::Skill => self.search.entries(folder).iter().for_each(|entry| self.skill(entry)),
            _ => self.markdown(folder, 0),
        }
    }

    fn skill(&mut self, entry: &Found) {
        self.note_if_unreachable(entry);
        if let Some(stem) = entry.markdown_stem() {
            let proper = (!entry.is_skill_file_in_any_case()).then(|| self.dir.join(stem).join(SKILL));
            return self.stray(entry, StrayReason::Misplaced { proper });
        }
        let (name, inside) = (entry.path.name(), self.search.entries(entry));
        match inside.iter().find(|file| file.path.name() == SKILL) {
            Some(file) if !file.is_file() => self.note_if_unreachable(file),
            Some(file) if RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(name)) => {
                self.stray(file, StrayReason::BadName);
            }
            Some(file) => self.add(file, name.into()),
            // What the client has downloaded is nobody's mistake.
            None if RESERVED.contains(&name) => {}
            None => self.misplaced_skills(&inside, 1),
        }
    }

    /// Looks in a folder that is no skill for what was meant to be one.
    fn misplaced_skills(&mut self, inside: &[Found], depth: usize) {
        if let Some(file) = inside.iter().find(|file| file.is_skill_file_in_any_case()) {
            let proper = self.dir.join(file.path.parent().name()).join(SKILL);
            return self.stray(file, StrayReason::Misplaced { proper: Some(proper) });
        }
        for entry in inside {
            if entry.markdown_stem().is_some() && depth == 1 {
                self.stray(entry, StrayReason::Misplaced { proper: None });
            } else if depth < STRAY_DEPTH {
                self.misplaced_skills(&self.search.entries(entry), depth + 1);
            }
        }
    }

    /// Commands and subagents are the Markdown files at any depth.
    fn markdown(&mut self, dir: &Found, depth: usize) {
        let Resolved::Dir(real) = &dir.target else { return };
        if depth > limits::DEPTH || !self.visited.insert(real.clone()) {
            return;
        }
        let entries = self.search.entries(dir);
        let is_folder_command =
            |entry: &Found| entry.is_skill_file_in_any_case() && entry.path.ends_with(".md");
        let is_one_command = self.kind == Kind::Command && entries.iter().any(is_folder_command);
        for entry in &entries {
            match entry.markdown_stem() {
                Some(stem) if !entry.path.ends_with(".md") => {
                    let proper = Some(dir.path.join(&format!("{stem}.md")));
                    self.stray(entry, StrayReason::Misplaced { proper });
                }
                Some(_) if is_one_command && !is_folder_command(entry) => {
                    self.stray(entry, StrayReason::BesideSkill)
                }
                Some(_) => {
                    let named =
                        if is_one_command { &dir.path } else { entry.path.strip_suffix(".md").unwrap_or("") };
                    let inside = self.dir.relative(named).filter(|rest| !rest.is_empty());
                    self.add(entry, inside.unwrap_or(self.dir.name()).replace('/', ":"));
                }
                None => {
                    self.note_if_unreachable(entry);
                    self.markdown(entry, depth + 1);
                }
            }
        }
    }

    fn add(&mut self, file: &Found, path_name: String) {
        let Resolved::File(real, blob) = file.target.clone() else { return };
        let is_unlistable = path_name.contains(['<', '>']) || path_name.contains(char::is_control);
        if self.kind != Kind::Agent && (is_unlistable || path_name.trim() != path_name) {
            return self.stray(file, StrayReason::BadName);
        }
        let (kind, scope, path, shelf) =
            (self.kind, self.scope, file.path.clone(), self.search.shelf.clone());
        let (content, counted) = Default::default();
        self.files.push(ListedFile { kind, scope, path, real, path_name, blob, shelf, content, counted });
    }

    fn note_if_unreachable(&mut self, entry: &Found) {
        match entry.target {
            Resolved::BrokenLink => self.stray(entry, StrayReason::BrokenLink),
            Resolved::Uncounted(why) => self.stray(entry, StrayReason::Uncounted(why)),
            _ => {}
        }
    }

    fn stray(&mut self, entry: &Found, reason: StrayReason) {
        let (real, blob) = entry.target.clone().into_file().unzip();
        let path = entry.path.clone();
        self.strays.push(Stray { kind: self.kind, path, real, blob: blob.flatten(), reason });
    }
}
