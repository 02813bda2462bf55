//! Works out which files a unit is about, or that it is reference material which no file calls for.
//!
//! A title that merely matches a directory's name is no evidence, and neither are identifiers alone.

use ctxgate_context::{document::Yaml, pattern::rule_patterns};
use ctxgate_policy::count;

use super::{
    guards,
    inventory::{Inventory, as_path},
    languages,
    reading::{Reading, has_any, is_among, words},
};
use crate::prelude::*;

/// More areas than this are the whole repository.
const MAX_AREAS: usize = 4;
/// The author says what a text is for within its first sentences, if at all.
const OPENING: usize = 8;
/// A title with one of these words may be about how code is written. With one of the first it usually is.
const ON_WRITING_CODE: &str =
    "code coding programming style naming handling macro macros logging typing ddd driven";
const ON_DESIGN: &str = "conventions principles patterns pattern design architecture";
const PARTS_OF_CODE: &str = "function functions method methods class classes variable variables type types struct structs \
    interface interfaces import imports exception exceptions parameter parameters object objects macro macros";

/// The files that a unit is about.
#[derive(Clone)]
pub(super) struct Scope {
    pub patterns: Vec<String>,
    pub why: String,
    /// Whether the author said so, which then holds for each subsection too.
    pub is_stated: bool,
}

impl Scope {
    fn stated(patterns: Vec<String>, why: impl Into<String>) -> Self {
        Self { patterns, why: why.into(), is_stated: true }
    }

    pub fn covers(&self, other: &Self) -> bool {
        other.patterns.iter().all(|pattern| self.patterns.contains(pattern))
    }

    /// This one, widened by the files of another.
    pub fn with(&self, other: Self) -> Self {
        let more = other.patterns.into_iter().filter(|pattern| !self.patterns.contains(pattern));
        Self { patterns: self.patterns.iter().cloned().chain(more).collect(), ..self.clone() }
    }
}

pub(super) struct Subject<'a> {
    pub title: &'a str,
    pub reading: &'a Reading,
    /// The directory of its file.
    pub dir: &'a str,
    pub inventory: &'a Inventory<'a>,
}

/// The patterns that a rule has under another tool's key, which Claude Code does not read.
pub(super) fn declared(document: &Document) -> Option<Scope> {
    let frontmatter = document.frontmatter.as_ref()?;
    ["globs", "applyTo"].iter().find_map(|key| {
        let patterns = rule_patterns(&frontmatter.get(key).map(Yaml::strings)?);
        let patterns: Vec<String> =
            patterns.iter().map(|it| it.written.trim_start_matches("./").into()).collect();
        let is_always = matches!(frontmatter.get("alwaysApply"), Some(Yaml::Bool(true)));
        let why = format!("its frontmatter names files under `{key}`, which Claude Code ignores");
        let is_narrow = !patterns.is_empty() && !patterns.iter().any(|it| matches!(&**it, "*" | "**/*"));
        (is_narrow && !is_always).then_some(Scope::stated(patterns, why))
    })
}

impl Subject<'_> {
    /// By the best evidence that there is.
    pub fn scope(&self) -> Option<Scope> {
        let by_title =
            self.path_in_title().or_else(|| self.tests_in_title()).or_else(|| self.language_in_title());
        let stated = by_title.or_else(|| self.opening_words()).or_else(|| self.code_in_title());
        let scope = stated.or_else(|| self.named_paths()).or_else(|| self.fences());
        scope.filter(|scope| !scope.patterns.is_empty())
    }

    fn pattern_of(&self, path: &str) -> String {
        if self.inventory.is_dir(path) { format!("/{path}/**") } else { format!("/{path}") }
    }

    /// For the files that a code span stands for, by their extension or their name.
    fn patterns_for(&self, name: &str) -> Vec<String> {
        if let Some(extension) = name.strip_prefix("*.").or(name.strip_prefix("**/*.")) {
            return vec![format!("**/*.{extension}")];
        }
        self.inventory.paths_of(name, self.dir).iter().take(5).map(|path| self.pattern_of(path)).collect()
    }

    fn path_in_title(&self) -> Option<Scope> {
        let names = self.title.split([' ', '(', ')', ',']).filter(|name| name.contains('/'));
        let paths: Vec<String> = names.filter_map(|name| self.inventory.exact(name, self.dir)).collect();
        let first = paths.first().filter(|path| !is_prose(path) && !path.starts_with(claude::DIR))?;
        // The code at the root that it speaks of, such as a `main` file, belongs to it.
        let named = self.reading.names().filter_map(|name| self.inventory.exact(name, ""));
        let at_root: BTreeSet<String> = named.filter(|path| !path.contains('/') && is_source(path)).collect();
        let patterns = paths.iter().chain(&at_root).map(|path| self.pattern_of(path));
        Some(Scope::stated(patterns.collect(), format!("its heading names {first}")))
    }

    fn tests_in_title(&self) -> Option<Scope> {
        has_any(self.title, "test tests testing e2e pytest jest vitest playwright").then_some(())?;
        let mut patterns: Vec<String> = self.inventory.tests.iter().cloned().collect();
        let sources = self.inventory.source_patterns();
        // Rust keeps its unit tests in the source files.
        if guards::asks_for_tests(self.reading) || sources.iter().any(|pattern| pattern == "**/*.rs") {
            patterns.retain(|pattern| pattern.ends_with("/**"));
            patterns.extend(sources);
            let why = "its title is about tests, which changes to source files need too";
            return Some(Scope::stated(patterns, why));
        }
        Some(Scope::stated(patterns, "its title is about tests"))
    }

    fn language_in_title(&self) -> Option<Scope> {
        let named = languages::in_title(&words(self.title));
        let why = format!("its title is about {}", named.first()?.name);
        Some(Scope::stated(named.iter().filter_map(|it| self.inventory.pattern_for(it)).collect(), why))
    }

    /// "Read this before editing X", or "Applies to: X". "Read X before editing" says nothing about this text.
    fn opening_words(&self) -> Option<Scope> {
        let opening = self.reading.sentences.iter().skip_while(|it| it.is_heading).take(OPENING);
        opening.filter(|sentence| !sentence.is_heading).find_map(|sentence| {
            let is_label =
                sentence.words.starts_with(&["applies".into(), "to".into()]) || sentence.opens_with("scope");
            let is_of_itself = sentence.has_phrase(&[
                "read this ",
                "this applies ",
                "rules apply ",
                "rule applies ",
                "section applies ",
            ]);
            let has_files =
                sentence.has_any("editing changing modifying touching working edit change touch to");
            let patterns: Vec<String> =
                sentence.code.iter().flat_map(|name| self.patterns_for(name)).collect();
            let why = format!("it says that it is for {}", patterns.first()?.trim_start_matches('/'));
            (is_label || is_of_itself && has_files).then_some(Scope::stated(patterns, why))
        })
    }

    /// The title alone could also be about prose or people, so the text has to speak of code too.
    fn code_in_title(&self) -> Option<Scope> {
        has_any(self.title, ON_WRITING_CODE).then_some(())?;
        let sentences = &self.reading.sentences;
        let on_code = sentences.iter().filter(|sentence| sentence.has_any(PARTS_OF_CODE)).count();
        let sources = self.inventory.source_patterns();
        // It may also govern files that are no source, such as a style sheet or a query.
        let others =
            languages::in_title(&sentences.iter().flat_map(|it| it.words.clone()).collect::<Vec<_>>());
        let others = others.iter().filter_map(|language| self.inventory.pattern_for(language));
        let patterns = sources.iter().cloned().chain(others.filter(|it| !sources.contains(it))).collect();
        let is_on_code = on_code >= 3 && on_code * 10 >= sentences.len();
        is_on_code.then(|| Scope::stated(patterns, "it is about how code is written"))
    }

    /// Documents are left out: a text refers to them, and is not about them.
    fn named_paths(&self) -> Option<Scope> {
        let names: BTreeSet<&str> =
            self.reading.names().filter(|name| as_path(name).is_some_and(is_code)).collect();
        let (mut votes, mut ambiguous, mut paths) = (BTreeMap::<String, usize>::new(), Vec::new(), 0);
        for name in names {
            let found = self.inventory.paths_of(name, self.dir);
            let areas =
                found.iter().filter(|path| is_code(path)).map(|path| self.inventory.area_of(path).to_owned());
            let mut areas: BTreeSet<String> = areas.collect();
            if areas.len() > 1 {
                ambiguous.push(areas);
            } else if let Some(area) = areas.pop_first() {
                *votes.entry(area).or_default() += 1;
                paths += usize::from(name.contains(['/', '.']));
            }
        }
        let total: usize = votes.values().sum();
        // An area that comes up once or twice in a long text is an aside.
        votes.retain(|area, votes| *votes * 16 >= total && (self.inventory.is_dir(area) || is_source(area)));
        let (inside, most) = (votes.values().sum::<usize>(), *votes.values().max()?);
        let agreeing =
            ambiguous.iter().filter(|areas| areas.iter().any(|area| votes.contains_key(area))).count();
        let (inside, most, total) = (inside + agreeing, most + agreeing, total + ambiguous.len());
        let agrees = paths >= 2
            && (total >= 4 || most == 3)
            && (most * 3 >= total * 2 || total >= 12 && inside * 5 >= total * 4);
        // A long text that names a few files in passing is not about them.
        let is_dense = total * 700 >= self.reading.bytes;
        // Names that all stand in one paragraph say nothing about the others.
        let is_inside = |name: &String| {
            let paths = self.inventory.paths_of(name, self.dir);
            paths.iter().any(|path| votes.contains_key(self.inventory.area_of(path)))
        };
        let body = || self.reading.sentences.iter().filter(|sentence| !sentence.is_heading);
        let paragraphs: BTreeSet<usize> = body().map(|sentence| sentence.at).collect();
        let mut naming = body().filter(|it| it.code.iter().any(is_inside)).map(|sentence| sentence.at);
        let is_spread =
            paragraphs.len() <= 2 || naming.next().is_some_and(|first| naming.any(|at| at != first));
        let patterns: Vec<String> = votes.keys().map(|area| self.pattern_of(area)).collect();
        let areas: Vec<&str> =
            patterns.iter().map(|it| it.trim_start_matches('/').trim_end_matches('*')).collect();
        // A subsection about a directory has to load there, though it may be one of documents.
        let headings = self.reading.sentences.iter().filter(|sentence| sentence.is_heading);
        let titled = headings.flat_map(|it| &it.code).filter_map(|name| self.inventory.exact(name, self.dir));
        let others: BTreeSet<String> =
            titled.filter(|path| !votes.contains_key(self.inventory.area_of(path))).collect();
        let areas = areas.join(", ");
        let why = format!("{inside} of the {total} files and directories that it names are in {areas}");
        let is_good = agrees && is_dense && is_spread && patterns.len() <= MAX_AREAS;
        let others = others.iter().map(|path| self.pattern_of(path));
        is_good.then(|| Scope {
            patterns: patterns.into_iter().chain(others).collect(),
            why,
            is_stated: false,
        })
    }

    fn fences(&self) -> Option<Scope> {
        let fences = self.reading.fences.iter();
        let code: Vec<_> =
            fences.filter_map(|it| Some((languages::of_fence(&it.language)?, it.text.len()))).collect();
        let (language, _) = code.first()?;
        let bytes: usize = code.iter().map(|(_, bytes)| bytes).sum();
        let is_about_code = has_any(self.title, ON_WRITING_CODE) || has_any(self.title, ON_DESIGN);
        let is_enough = is_about_code || code.len() >= 2 && bytes * 4 >= self.reading.bytes;
        let mut patterns = vec![self.inventory.pattern_for(language)?];
        let mut why = format!("its examples are all in {}", language.name);
        // Examples in one language do not confine a rule about design to that language.
        let sources = self.inventory.source_patterns();
        if is_about_code && sources.contains(&patterns[0]) {
            (patterns, why) = (sources, format!("it is about how code is written, and {why}"));
        }
        let is_one_language = code.iter().all(|(other, _)| other.name == language.name);
        (is_enough && is_one_language).then_some(Scope { patterns, why, is_stated: false })
    }

    /// Why it is something to look up, if it is.
    pub fn reference(&self) -> Option<String> {
        let reading = self.reading;
        let is_branch = |line: &&str| {
            line.contains("├") || line.contains("└") || line.contains("|--") || line.trim_end().ends_with('/')
        };
        let trees = reading.fences.iter().filter(|fence| fence.text.lines().filter(is_branch).count() >= 8);
        let (tree_bytes, tree_lines) =
            trees.fold((0, 0), |sum, it| (sum.0 + it.text.len(), sum.1 + it.text.lines().count()));
        let is_most = |bytes: usize| bytes * 10 >= reading.bytes * 7;
        let is_procedure = has_any(self.title, "adding creating how steps procedure migrating upgrading");
        if is_procedure && reading.steps.0 >= 6 && is_most(reading.steps.1) {
            return Some(format!("it is a procedure of {} steps", reading.steps.0));
        }
        let kind = match () {
            () if is_most(tree_bytes) => format!("a drawn tree of {}", count(tree_lines, "line")),
            () if reading.table_rows >= 12 && is_most(reading.table_bytes) => {
                format!("a table of {}", count(reading.table_rows, "row"))
            }
            () if reading.entries >= 10 && is_most(reading.entry_bytes) => {
                format!("a list of {}", count(reading.entries, "name"))
            }
            () => return None,
        };
        (reading.orders() * 12 <= reading.sentences.len().max(tree_lines))
            .then(|| format!("it is mostly {kind}"))
    }
}

/// Whether a path is something to work on, as against a document or an agent's own file.
fn is_code(path: &str) -> bool {
    let top = path.split('/').next().unwrap_or_default().to_lowercase();
    !is_prose(path)
        && !path.contains(claude::DIR)
        && !is_among(".agents .cursor doc docs documentation", &top)
}

fn is_source(path: &str) -> bool {
    let extension = ctxgate_context::extension(path).unwrap_or_default();
    languages::for_programs().iter().any(|language| is_among(language.extensions, extension))
}
