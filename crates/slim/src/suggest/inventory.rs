//! What a repository has of the things that its instructions name, found in one pass over its file names.

use ctxgate_context::{extension, snapshot::Kind, upwards};

use super::{
    languages::{self, Language},
    reading::is_among,
};
use crate::prelude::*;

const MANIFESTS: &str = "package.json Cargo.toml go.mod pyproject.toml setup.py pom.xml build.gradle build.gradle.kts \
    Gemfile composer.json pubspec.yaml Package.swift mix.exs";
const TEST_DIRS: &str = "test tests __tests__ spec e2e testFixtures";
const TEST_MARKS: [&str; 4] = [".test.", ".spec.", "_test.", "_spec."];

enum Found {
    Extension(String, usize),
    Named(String, String),
    TestPattern(String),
}

pub(super) struct Inventory<'a> {
    snapshot: &'a Snapshot,
    extensions: FxHashMap<String, usize>,
    /// For each name that was asked about, the paths that end in it, with or without an extension.
    named: FxHashMap<String, Vec<String>>,
    /// Patterns that between them match the tests.
    pub tests: BTreeSet<String>,
}

/// The path that a code span or a link may be, without what follows a file's name.
pub(super) fn as_path(name: &str) -> Option<&str> {
    let path = name.split(['#', ':', '(']).next()?.trim_start_matches("./").trim_matches('/');
    let path = path.split("/*").next()?;
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
    (is_plain && path.len() > 2 && !name.contains("://")).then_some(path)
}

impl<'a> Inventory<'a> {
    pub fn new<'n>(snapshot: &'a Snapshot, names: impl Iterator<Item = &'n str>) -> Self {
        let wanted: FxHashSet<&str> = names.filter_map(as_path).map(file_name).collect();
        let found = snapshot.collect(snapshot.root(), &|dir, listing| {
            let (mut found, mut extensions) = (Vec::new(), BTreeMap::<&str, usize>::new());
            // A tool's own folder, such as a skill's, says nothing about the project.
            let is_hidden = dir.path.starts_with('.') || dir.path.contains("/.");
            let mut marks = BTreeSet::new();
            for (name, node) in listing.iter() {
                let stem = name.rsplit_once('.').map(|(stem, _)| stem);
                let keys = [Some(name), stem].into_iter().flatten().filter(|key| wanted.contains(key));
                found.extend(keys.map(|key| Found::Named(key.into(), dir.path_of(name))));
                match node.kind() {
                    _ if is_hidden => {}
                    Kind::Dir if name.starts_with(['t', '_', 's', 'e']) && is_among(TEST_DIRS, name) => {
                        found.push(Found::TestPattern(format!("**/{name}/**")))
                    }
                    Kind::Dir if name.ends_with("Tests") => {
                        found.push(Found::TestPattern("**/*Tests/**".into()))
                    }
                    Kind::File => {
                        *extensions.entry(extension(name).unwrap_or_default()).or_default() += 1;
                        let stem = &name[..stem.map_or(0, |stem| stem.len() + 1)];
                        marks.extend(TEST_MARKS.iter().filter(|mark| stem.ends_with(*mark)));
                    }
                    _ => {}
                }
            }
            found.extend(marks.into_iter().map(|mark: &&str| Found::TestPattern(format!("**/*{mark}*"))));
            found.extend(extensions.into_iter().map(|(name, files)| Found::Extension(name.into(), files)));
            found
        });
        let (extensions, named, tests) = Default::default();
        let mut inventory = Self { snapshot, extensions, named, tests };
        for one in found {
            match one {
                Found::Extension(name, files) => *inventory.extensions.entry(name).or_default() += files,
                Found::Named(name, path) => inventory.named.entry(name).or_default().push(path),
                Found::TestPattern(pattern) => drop(inventory.tests.insert(pattern)),
            }
        }
        inventory
    }

    fn files_in(&self, language: &Language) -> usize {
        language.extensions.split(' ').filter_map(|extension| self.extensions.get(extension)).sum()
    }

    /// The pattern for a language's files, if there are any.
    pub fn pattern_for(&self, language: &Language) -> Option<String> {
        let present: Vec<&str> =
            language.extensions.split(' ').filter(|it| self.extensions.contains_key(*it)).collect();
        match present[..] {
            [] => None,
            [only] => Some(format!("**/*.{only}")),
            _ => Some(format!("**/*.{{{}}}", present.join(","))),
        }
    }

    /// The patterns for the languages that the programs here are written in, stray scripts aside.
    pub fn source_patterns(&self) -> Vec<String> {
        let total: usize = languages::for_programs().iter().map(|language| self.files_in(language)).sum();
        let used = languages::for_programs().iter().filter(|language| self.files_in(language) * 50 >= total);
        used.filter_map(|language| self.pattern_for(language)).collect()
    }

    pub fn is_dir(&self, path: &str) -> bool {
        self.snapshot.dir(path).is_some()
    }

    /// The path from the root that a name spells out in full, there or in the directory `from`.
    pub fn exact(&self, name: &str, from: &str) -> Option<String> {
        let mut paths = ["", from].into_iter().filter_map(|dir| join(dir, as_path(name)?));
        paths.find(|path| self.snapshot.node(path).is_some())
    }

    /// The paths that a name may stand for: its own, or else those that end in it.
    pub fn paths_of(&self, name: &str, from: &str) -> Vec<String> {
        let Some(path) = as_path(name) else { return Vec::new() };
        let is_particular =
            name.contains(['/', '.']) || path.chars().skip(1).any(|c| c.is_uppercase() || c == '_');
        if let Some(exact) = self.exact(name, from).filter(|_| is_particular) {
            return vec![exact];
        }
        let ends_in_it = |own: &&String| {
            let bare = own.rsplit_once('.').map_or(&***own, |(stem, _)| stem);
            [own, bare]
                .iter()
                .any(|own| own.strip_suffix(path).is_some_and(|rest| rest.is_empty() || rest.ends_with('/')))
        };
        let paths = self.named.get(file_name(path)).filter(|_| is_particular);
        paths.into_iter().flatten().filter(ends_in_it).cloned().collect()
    }

    /// The outermost package that a path is in, or else the entry of the root that it is under.
    pub fn area_of<'p>(&self, path: &'p str) -> &'p str {
        let mut lineage: Vec<&str> = upwards(path).filter(|dir| !dir.is_empty()).collect();
        lineage.reverse();
        let is_package = |dir: &&&str| {
            let mut files =
                self.snapshot.dir(dir).into_iter().flat_map(|dir| self.snapshot.list(dir).files());
            files.any(|name| is_among(MANIFESTS, name) || name.ends_with(".csproj"))
        };
        lineage.iter().take(3).find(is_package).or(lineage.first()).copied().unwrap_or(path)
    }
}
