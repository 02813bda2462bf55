//! Stores each distinct value once, so that the page's data can name it by a number.

use std::hash::Hash;

use serde::Serializer;

use crate::prelude::*;

/// Values are numbered in the order of their first use, and serialize as an array in that order.
pub(super) struct Pool<T>(HashMap<T, usize>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Eq + Hash> Pool<T> {
    pub fn add(&mut self, value: T) -> usize {
        let next = self.0.len();
        *self.0.entry(value).or_insert(next)
    }

    pub fn in_order(&self) -> Vec<&T> {
        let mut values: Vec<_> = self.0.iter().collect();
        values.sort_unstable_by_key(|(_, index)| **index);
        values.into_iter().map(|(value, _)| value).collect()
    }
}

impl<T: Eq + Hash + Serialize> Serialize for Pool<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.in_order().serialize(serializer)
    }
}
