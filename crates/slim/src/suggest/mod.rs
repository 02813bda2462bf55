//! Lists the units of some instruction files, and suggests a move for each where the evidence is good.
//!
//! `evidence` says what a unit is about, `guards` what must stay whatever the evidence, and `adviser` weighs
//! the two. When in doubt there is no suggestion.

mod adviser;
mod evidence;
mod guards;
mod inventory;
mod languages;
mod reading;
mod unit;

use std::cmp::Reverse;

use adviser::Adviser;
use ctxgate_context::Task;
use inventory::Inventory;
use rayon::prelude::*;
pub use unit::Unit;

use crate::prelude::*;

/// The units of `files`, costliest first.
pub fn units(world: &World, files: &[FileId], tasks: &[Task]) -> Vec<Unit> {
    let by_file: Vec<_> = files.par_iter().map(|&file| unit::candidates(world, file)).collect();
    let names = by_file.iter().filter_map(|all| all.first()).flat_map(|whole| whole.reading.names());
    let inventory = Inventory::new(world.snapshot(), names);
    let adviser = Adviser::new(world, &inventory, tasks);
    let mut units: Vec<Unit> =
        by_file.into_iter().flat_map(|candidates| adviser.advise(candidates)).collect();
    units.sort_by_cached_key(|unit| (Reverse(unit.tokens), unit.path.clone(), unit.level, unit.line));
    units
}
