//! Tries moves on a bench, and takes back the suggestions that fail there.

use ctxgate_context::Task;
use ctxgate_slim::{Applied, Move, Refusal, Unit};

use crate::{bench::Bench, prelude::*, rewrite::Rewrite};

/// What came of moves that the loader and the gate accept.
pub(super) struct Trial<'a> {
    pub applied: Applied,
    pub rewrites: Vec<Rewrite>,
    pub comparison: Comparison<'a>,
    pub findings: Vec<Finding>,
}

impl<'a> Bench<'a> {
    /// Of the files that load on a launch in `dir`, and are the repository's own.
    pub(super) fn units(&self, dir: &str, tasks: &[Task]) -> Vec<Unit> {
        let world = &self.world;
        let mut files: BTreeSet<FileId> = world.launch_context(dir).files().collect();
        files.retain(|&id| world.view().root.contains(&world.layout().file(id).real));
        ctxgate_slim::units(world, &Vec::from_iter(files), tasks)
    }

    /// The units with a suggestion in any snapshot, whether or not its files could be written.
    pub fn suggestions(&self) -> Vec<Unit> {
        let mut units = self.units("", &[]);
        settle(&mut units, |moves| self.try_moves(moves, &[]));
        units.retain(|unit| unit.suggestion.is_some());
        units
    }

    /// Links to the moved text are mended in `documents` too.
    pub(super) fn try_moves(&self, moves: &[Move], documents: &[String]) -> Result<Trial<'a>, Refusal> {
        let (applied, snapshot) =
            (ctxgate_slim::apply(&self.world, moves, documents)?, self.world.snapshot());
        let rewrites: Vec<_> =
            applied.texts.iter().map(|(path, text)| Rewrite::new(snapshot, path, text.clone())).collect();
        let comparison = self.after(&rewrites);
        ctxgate_slim::prove(&self.world, &comparison.world, &applied)?;
        let findings = comparison.outcome(Comments::All, Vec::new()).findings;
        if let Some(error) = findings.iter().find(|finding| finding.level == Level::Error) {
            let index = error.spots().find_map(|spot| applied.move_of(&spot.path)).unwrap_or_default();
            let why = format!("it would bring a new `{}` error: {}", error.check, error.message);
            return Err(Refusal { index, why });
        }
        Ok(Trial { applied, rewrites, comparison, findings })
    }

    /// Also refuses moves whose files would not be committed.
    pub(super) fn try_on_disk(&self, moves: &[Move], documents: &[String]) -> Result<Trial<'a>, Refusal> {
        let (trial, repository) = (self.try_moves(moves, documents)?, self.workspace.project.repository());
        let new: Vec<&str> =
            trial.rewrites.iter().filter(|it| it.before.is_none()).map(|it| &*it.path).collect();
        if let Some(path) = repository.ok().and_then(|repository| repository.ignored_among(&new).pop()) {
            return Err(trial
                .applied
                .refusal(&path, format!("git ignores {path}, so the team would not get it")));
        }
        Ok(trial)
    }
}

/// The indexes of the units that have a suggestion, in the order of their text.
pub(super) fn suggested(units: &[Unit]) -> Vec<usize> {
    let mut indexes: Vec<usize> = (0..units.len()).filter(|&at| units[at].suggestion.is_some()).collect();
    indexes.sort_by_key(|&at| (&units[at].path, units[at].line));
    indexes
}

/// Takes back each suggestion that `attempt` refuses, and gives what came of the rest, if any are left.
pub(super) fn settle<T>(units: &mut [Unit], attempt: impl Fn(&[Move]) -> Result<T, Refusal>) -> Option<T> {
    loop {
        let indexes = Some(suggested(units)).filter(|indexes| !indexes.is_empty())?;
        let moves: Vec<Move> = indexes.iter().filter_map(|&at| units[at].suggestion.clone()).collect();
        match attempt(&moves) {
            Ok(result) => return Some(result),
            Err(Refusal { index, why }) => units[indexes[index]].block(why),
        }
    }
}
