//! `ctxgate.toml`, checked and ready to be asked.

mod edit;
mod file;
mod limits;
mod mistake;
mod paths;
mod starter;

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use ctxgate_context::{AgentsMode, Area, Atlas, Document, View, pattern::Name};
use ctxgate_statements::Extensions;
pub use edit::{with_budgets, without_exceptions, without_fingerprints};
pub use file::PolicyError;
use jiff::civil::Date;
pub use limits::{BudgetKey, Limits};
pub use paths::Paths;
pub use starter::starter;

use crate::{CheckInfo, Finding, Level, Spot};

pub const FILE_NAME: &str = "ctxgate.toml";

pub struct Override {
    pub paths: Paths,
    limits: limits::SomeLimits,
}

/// A `[[require]]` or a `[[forbid]]`.
pub struct Requirement {
    pub paths: Paths,
    /// From the root.
    pub file: String,
    pub span: Range<usize>,
}

pub struct Allow {
    pub check: &'static str,
    pub paths: Paths,
    /// If there are any, it covers no other findings.
    pub fingerprints: Vec<String>,
    pub reason: String,
    pub until: Option<Date>,
    pub span: Range<usize>,
}

pub struct Policy {
    /// As output shows it.
    pub path: String,
    /// Empty for the defaults.
    pub document: Arc<Document>,
    has_file: bool,
    pub limits: Limits,
    pub name: String,
    pub agents_md: AgentsMode,
    pub context_window: u64,
    pub ignore: Paths,
    pub overrides: Vec<Override>,
    /// The checks that it was read against.
    pub checks: Vec<&'static CheckInfo>,
    levels: BTreeMap<&'static str, Level>,
    pub require: Vec<Requirement>,
    pub forbid: Vec<Requirement>,
    pub allow: Vec<Allow>,
    pub conflict: Extensions,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            path: FILE_NAME.into(),
            document: Arc::new(Document::plain("".into())),
            has_file: false,
            limits: Limits::default(),
            name: "repo".into(),
            agents_md: AgentsMode::default(),
            context_window: ctxgate_context::claude::DEFAULT_WINDOW,
            ignore: Paths::default(),
            overrides: Vec::new(),
            checks: Vec::new(),
            levels: BTreeMap::new(),
            require: Vec::new(),
            forbid: Vec::new(),
            allow: Vec::new(),
            conflict: Extensions::default(),
        }
    }
}

impl Policy {
    pub fn team_view(&self) -> View {
        View { context_window: self.context_window, ..View::team(&self.name, self.agents_md) }
    }

    /// The defaults, for a checkout in a folder of this name.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn is_folder_name(name: &str) -> bool {
        !matches!(name, "" | "." | "..") && !name.contains(['/', '\\']) && name == name.trim()
    }

    /// Whether the same files load under both.
    pub fn has_view_of(&self, other: &Self) -> bool {
        (&self.name, self.agents_md, self.context_window)
            == (&other.name, other.agents_md, other.context_window)
    }

    /// The level that the policy gives a check, if it gives one.
    pub fn level_of(&self, check: &str) -> Option<Level> {
        self.levels.get(check).copied()
    }

    /// A finding's level under this policy.
    pub fn level_for(&self, finding: &Finding) -> Level {
        match self.level_of(finding.check).filter(|_| !finding.info.guards_policy) {
            Some(level) if finding.is_capped => finding.level.min(level),
            Some(level) => level,
            None => finding.level,
        }
    }

    /// Whether these are the defaults, for want of a file.
    pub fn is_default(&self) -> bool {
        !self.has_file
    }

    pub fn is_off(&self, check: &str) -> bool {
        self.level_of(check) == Some(Level::Off)
    }

    pub fn spot(&self, span: Range<usize>) -> Spot {
        Spot::file(&self.path, &self.document).at(span)
    }

    pub fn limits_with(&self, matches: impl Fn(usize) -> bool) -> Limits {
        let matching = self.overrides.iter().enumerate().filter(|(at, _)| matches(*at));
        matching.fold(self.limits, |limits, (_, matched)| matched.limits.over(limits))
    }

    /// The limits for a file or directory, by its path from the root.
    pub fn limits_at(&self, path: &str, is_dir: bool) -> Limits {
        let holds = |at: usize| self.overrides[at].paths.contains(path, is_dir);
        if is_dir { self.limits_in(path, holds) } else { self.limits_with(holds) }
    }

    /// `holds` tells which overrides match the directory. A read there is of one of its files, which `dir/*` matches.
    fn limits_in(&self, dir: &str, holds: impl Fn(usize) -> bool) -> Limits {
        let limits = self.limits_with(&holds);
        if !self.overrides.iter().flat_map(|one| &one.paths.written).any(|pattern| pattern.ends_with("/*")) {
            return limits;
        }
        let file = ctxgate_context::join(dir, Name::IMAGINARY).unwrap_or_default();
        let holds_for_file = |at: usize| self.overrides[at].paths.verdict(&file, false).unwrap_or(holds(at));
        limits.with_read_of(self.limits_with(holds_for_file))
    }

    /// The key that gives a directory the budget of this name.
    pub fn budget_key(&self, dir: &str, name: &'static str) -> BudgetKey {
        let sets_it = |own: &limits::SomeLimits| {
            let budgets = [("launch", own.launch), ("read", own.read), ("listing", own.listing)];
            budgets.iter().any(|(key, set)| *key == name && set.is_some())
        };
        let table =
            self.overrides.iter().rposition(|one| sets_it(&one.limits) && one.paths.contains(dir, true));
        BudgetKey { table, name }
    }

    /// Each limit at its lowest anywhere.
    pub fn tightest(&self) -> Limits {
        self.overrides.iter().map(|one| one.limits.over(self.limits)).fold(self.limits, Limits::min)
    }

    /// The directories at, above and under `dir` in the atlas's order, each with its limits and whether it
    /// is ignored.
    pub fn survey<'a>(
        &'a self,
        atlas: &'a Atlas,
        dir: &'a str,
    ) -> impl Iterator<Item = (&'a Arc<Area>, Limits, bool)> {
        // For each directory down to the current one, whether each override, and last `ignore`, holds there.
        let mut stack: Vec<Vec<bool>> = vec![vec![false; self.overrides.len() + 1]];
        atlas.areas_around(dir).map(move |area| {
            if self.overrides.is_empty() && self.ignore.written.is_empty() {
                return (area, self.limits, false);
            }
            stack.truncate(1 + ctxgate_context::ancestors(area.path()).count());
            let sets = self.overrides.iter().map(|one| &one.paths).chain([&self.ignore]);
            let holds = sets
                .zip(&stack[stack.len() - 1])
                .map(|(paths, &above)| paths.verdict(area.path(), true).unwrap_or(above));
            let holds = stack.push_mut(holds.collect());
            (area, self.limits_in(area.path(), |at| holds[at]), holds[self.overrides.len()])
        })
    }
}
