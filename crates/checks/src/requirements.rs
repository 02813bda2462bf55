use ctxgate_context::{Explain, FileId, History, Reader, Resolved, file_name, parent, snapshot::Dir};

use crate::prelude::*;
use ctxgate_policy::config::Requirement;
use rustc_hash::FxHashSet;

declare! {
    /// A `[[require]]` of the policy that does not hold for some real file.
    ///
    /// ```toml
    /// [[require]]
    /// paths = ["/services/payments"]
    /// file = ".claude/rules/pci.md"
    /// ```
    ///
    /// After a launch at the root and a read of any file under `paths`, `file` must be loaded. It fails
    /// when the rule's patterns are narrowed, when the file is excluded or deleted, and when code is added
    /// that the patterns miss. Files that the client refuses to read do not count. In a comparison, each
    /// file that newly lacks it is a regression, whatever others lacked it before.
    Required = "required", Error
}

declare! {
    /// A `[[forbid]]` of the policy that does not hold for some real file.
    ///
    /// ```toml
    /// [[forbid]]
    /// paths = ["/apps/web"]
    /// file = "services/payments/CLAUDE.md"
    /// ```
    ///
    /// After a launch at the root and a read of any file under `paths`, `file` must not be loaded.
    Forbidden = "forbidden", Error
}

impl StateCheck for Required {
    fn affected(&self, change: &Change) -> Focus {
        affected(change, &change.newer.policy.require, true)
    }

    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        side.policy
            .require
            .iter()
            .filter_map(|demand| Demand::new(side, demand, true).inspect(self))
            .collect()
    }

    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        Difference::against_each(changes, |change| compare(self, change, &change.newer.policy.require, true))
    }
}

impl StateCheck for Forbidden {
    fn affected(&self, change: &Change) -> Focus {
        affected(change, &change.newer.policy.forbid, false)
    }

    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        side.policy
            .forbid
            .iter()
            .filter_map(|demand| Demand::new(side, demand, false).inspect(self))
            .collect()
    }

    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        Difference::against_each(changes, |change| compare(self, change, &change.newer.policy.forbid, false))
    }
}

fn subject(demand: &Requirement) -> String {
    format!("{} for {}", demand.file, demand.paths.written.join(", "))
}

/// A demand regresses by the files that did not break it before, and is mended once none does.
fn compare(check: &dyn StateCheck, change: &Change, demands: &[Requirement], must_load: bool) -> Difference {
    let mut difference = Difference::default();
    if demands.is_empty() || focus(check, change).is_nothing() {
        return difference;
    }
    for demand in demands {
        // The older side has a renamed file under its older name.
        let file = change.renames.older_path(&demand.file).unwrap_or(&demand.file);
        let older = Demand {
            file: Demand::find(&change.older, file),
            ..Demand::new(&change.older, demand, must_load)
        };
        let newer = Demand::new(change.newer, demand, must_load);
        let (before, mut after) = (older.broken_files(), newer.broken_files());
        if after.is_empty() {
            difference.fixed.extend(older.finding(check, &before));
        }
        let known: FxHashSet<String> = before
            .iter()
            .flat_map(|path| change.destination(path).into_iter().chain([path.clone()]))
            .collect();
        if older.file.is_none() || newer.file.is_some() {
            after.retain(|path| !known.contains(path));
        }
        difference.new.extend(newer.finding(check, &after));
    }
    difference
}

/// With one layout, only a file that breaks a demand can make a difference by coming or going.
fn affected(change: &Change, demands: &[Requirement], must_load: bool) -> Focus {
    Focus::everything_if(demands.iter().any(|demand| {
        let files = change.delta.comings_and_goings().filter(|changed| !changed.is_dir());
        let mut files =
            files.map(|changed| &changed.path).filter(|path| demand.paths.contains(path, false)).peekable();
        files.peek().is_some() && {
            let (audit, reading) =
                (Demand::new(change.newer, demand, must_load), change.newer.world.reading());
            files.any(|path| audit.is_broken_by(&reading.at(parent(path)), parent(path), file_name(path)))
        }
    }))
}

struct Demand<'a, 's> {
    side: &'a Side<'s>,
    demand: &'a Requirement,
    must_load: bool,
    file: Option<FileId>,
}

impl<'a, 's> Demand<'a, 's> {
    fn new(side: &'a Side<'s>, demand: &'a Requirement, must_load: bool) -> Self {
        Self { side, demand, must_load, file: Self::find(side, &demand.file) }
    }

    fn find(side: &Side, path: &str) -> Option<FileId> {
        let Resolved::File(real, _) = side.world.resolve(&side.world.view().root.join(path)) else {
            return None;
        };
        side.world.layout().find(&real)
    }

    fn is_broken_by(&self, reader: &Reader, dir: &str, name: &str) -> bool {
        let is_loaded = reader.read(dir, name).map(|read| self.file.is_some_and(|file| read.contains(file)));
        let path = ctxgate_context::join(dir, name).unwrap_or_default();
        // Whoever reads the file itself has it.
        is_loaded == Some(!self.must_load)
            && path != self.demand.file
            && !self.side.policy.ignore.contains(&path, false)
    }

    /// Adds the files that break the demand, from `dir` down.
    fn walk(&self, dir: &Dir, reader: &Reader, is_inside: bool, found: &mut Vec<String>) {
        let (paths, listing) = (&self.demand.paths, self.side.world.snapshot().list(dir));
        let is_inside = paths.verdict(&dir.path, true).unwrap_or(is_inside);
        let covered =
            listing.files().filter(|name| paths.verdict(&dir.path_of(name), false).unwrap_or(is_inside));
        found.extend(
            covered.filter(|name| self.is_broken_by(reader, &dir.path, name)).map(|name| dir.path_of(name)),
        );
        for below in listing.dirs().filter(|below| is_inside || paths.may_match_under(&below.path)) {
            self.walk(below, &reader.enter(&below.path), is_inside, found);
        }
    }

    fn broken_files(&self) -> Vec<String> {
        let (world, mut found) = (self.side.world, Vec::new());
        if self.must_load || self.file.is_some() {
            self.walk(world.snapshot().root(), &world.reading().at(""), false, &mut found);
        }
        found
    }

    fn inspect(&self, check: &dyn Declared) -> Option<Finding> {
        self.finding(check, &self.broken_files())
    }

    fn finding(&self, check: &dyn Declared, found: &[String]) -> Option<Finding> {
        let (world, name, example, files) = (self.side.world, &self.demand.file, found.first()?, found.len());
        let others =
            if files > 1 { format!(" and {}", count(files - 1, "other file")) } else { String::new() };
        let (verb, help) = match self.file {
            _ if !self.must_load => {
                ("must not load, but does", "narrow its `paths:`, or remove the import that brings it there")
            }
            Some(_) => (
                "must load, but does not",
                "widen its `paths:`, or import it from a CLAUDE.md above those files",
            ),
            None => (
                "must load, but does not",
                "restore it as a rule or an import, or correct `file` in the policy",
            ),
        };
        let message = format!("{name} {verb}, on reading {example}{others}");
        let mut finding = Finding::new(check, self.side.policy.spot(self.demand.span.clone()), message)
            .related(Spot::path(example).label("one such file"));
        finding.identity.paths = Vec::new();
        let session = world.explain(world.view().root.clone(), Explain::Everything);
        let read = session.read(&world.view().root.join(example), &mut History::default());
        let skip = read
            .skips
            .iter()
            .chain(&session.at_launch().skips)
            .find(|skip| self.must_load && skip.file.is_some() && skip.file == self.file);
        finding.notes.extend(match skip {
            Some(skip) => Some(format!("{name} is {}", skip.reason.describe(world.view()))),
            None => world.snapshot().node(name).is_none().then(|| format!("{name} does not exist")),
        });
        Some(
            finding
                .subject(subject(self.demand))
                .help(help)
                .directories(found.chunk_by(|a, b| parent(a) == parent(b)).count()),
        )
    }
}
