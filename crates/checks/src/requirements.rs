use std::cell::LazyCell;

use ctxgate_context::{Reader, snapshot::Dir};
use ctxgate_policy::config::Requirement;

use crate::prelude::*;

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

/// The check of one of the policy's two tables of demands.
trait DemandCheck: Declared {
    const MUST_LOAD: bool;

    fn demands<'a, 's>(side: &'a Side<'s>) -> impl Iterator<Item = Demand<'a, 's>> {
        let table = if Self::MUST_LOAD { &side.policy.require } else { &side.policy.forbid };
        table.iter().map(|demand| Demand {
            side,
            demand,
            must_load: Self::MUST_LOAD,
            file: find(side, &demand.file),
        })
    }
}

impl DemandCheck for Required {
    const MUST_LOAD: bool = true;
}

impl DemandCheck for Forbidden {
    const MUST_LOAD: bool = false;
}

impl<T: DemandCheck> StateCheck for T {
    /// With one layout, only a file that breaks a demand can make a difference by coming or going.
    fn affected(&self, change: &Change) -> Focus {
        Focus::everything_if(T::demands(change.newer).any(|one| {
            let files = change.delta.comings_and_goings().filter(|changed| !changed.is_dir());
            let mut files =
                files.map(|changed| &changed.path).filter(|path| one.demand.paths.contains(path, false));
            let reading = LazyCell::new(|| change.newer.world.reading());
            files.any(|path| one.is_broken_by(&reading.at(parent(path)), parent(path), file_name(path)))
        }))
    }

    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        T::demands(side).filter_map(|demand| demand.finding(self, &demand.broken_files())).collect()
    }

    /// A demand regresses by the files that did not break it before, and is mended once none does.
    fn compare_one(&self, change: &Change) -> Difference {
        let mut difference = Difference::default();
        if T::demands(change.newer).next().is_none() || focus(self, change).is_nothing() {
            return difference;
        }
        for newer in T::demands(change.newer) {
            // The older side has a renamed file under its older name.
            let path = change.renames.older_path(&newer.demand.file).unwrap_or(&newer.demand.file);
            let older = Demand { side: &change.older, file: find(&change.older, path), ..newer };
            let (before, mut after) = (older.broken_files(), newer.broken_files());
            if after.is_empty() {
                difference.fixed.extend(older.finding(self, &before));
            }
            let moved = before.iter().filter_map(|path| change.destination(path));
            let known: FxHashSet<String> = moved.chain(before.iter().cloned()).collect();
            if older.file.is_none() || newer.file.is_some() {
                after.retain(|path| !known.contains(path));
            }
            difference.new.extend(newer.finding(self, &after));
        }
        difference
    }
}

/// The instruction file that a path leads to, perhaps through links.
fn find(side: &Side, path: &str) -> Option<FileId> {
    side.world.layout().find(&side.world.real_file(&side.absolute(path))?)
}

struct Demand<'a, 's> {
    side: &'a Side<'s>,
    demand: &'a Requirement,
    must_load: bool,
    file: Option<FileId>,
}

impl Demand<'_, '_> {
    fn is_broken_by(&self, reader: &Reader, dir: &str, name: &str) -> bool {
        let is_loaded = reader.read(dir, name).map(|read| self.file.is_some_and(|file| read.contains(file)));
        let path = join(dir, name).unwrap_or_default();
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
        let broken = covered.filter(|name| self.is_broken_by(reader, &dir.path, name));
        found.extend(broken.map(|name| dir.path_of(name)));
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

    fn finding(&self, check: &dyn Declared, found: &[String]) -> Option<Finding> {
        let (world, name, example, files) = (self.side.world, &self.demand.file, found.first()?, found.len());
        let others =
            if files > 1 { format!(" and {}", count(files - 1, "other file")) } else { String::new() };
        let verb = if self.must_load { "must load, but does not" } else { "must not load, but does" };
        let help = match self.file {
            _ if !self.must_load => "narrow its `paths:`, or remove the import that brings it there",
            Some(_) => "widen its `paths:`, or import it from a CLAUDE.md above those files",
            None => "restore it as a rule or an import, or correct `file` in the policy",
        };
        let message = format!("{name} {verb}, on reading {example}{others}");
        let mut finding = Finding::new(check, self.side.policy.spot(self.demand.span.clone()), message)
            .related(Spot::path(example).label("one such file"));
        finding.identity.paths = Vec::new();
        let skips = self.side.replay(self.side.absolute(""), Some(self.side.absolute(example))).skips;
        let skip = skips.iter().find(|skip| self.must_load && skip.file.is_some() && skip.file == self.file);
        finding.notes.extend(match skip {
            Some(skip) => Some(format!("{name} is {}", skip.reason.describe(world.view()))),
            None => world.snapshot().node(name).is_none().then(|| format!("{name} does not exist")),
        });
        let subject = format!("{name} for {}", self.demand.paths.written.join(", "));
        let directories = found.chunk_by(|a, b| parent(a) == parent(b)).count();
        Some(finding.subject(subject).help(help).directories(directories))
    }
}
