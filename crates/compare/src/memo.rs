//! What checks keep across the sides of a comparison, the commits of a log and the worktrees of an audit.
//!
//! What follows from one document alone is kept with that document instead: see `Document::derived`.

use std::{
    any::{Any, TypeId},
    sync::{Arc, Mutex},
};

use ctxgate_context::lock;
use rustc_hash::FxHashMap;

/// One value of each type. A check declares a type of its own for what it wants to keep.
#[derive(Default)]
pub struct Memo(Mutex<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Memo {
    pub fn get<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut values = lock(&self.0);
        let value = values.entry(TypeId::of::<T>()).or_insert_with(|| Arc::<T>::default());
        value.clone().downcast().expect("each value is kept under its own type")
    }
}

/// Stands for a value in a set that is kept for a whole run.
pub fn hash(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, value)
}
