//! What other crates work out from a document, kept with it so that each distinct text is read once.

use std::any::{Any, TypeId};

use crate::prelude::*;

type Slot = Arc<dyn Any + Send + Sync>;

/// One slot for each type and variant. There are few, so a list will do.
#[derive(Default)]
pub(super) struct Derived(Mutex<Vec<(TypeId, usize, Slot)>>);

impl Document {
    fn slot<T: Send + Sync + 'static>(&self, variant: usize) -> Arc<OnceLock<Arc<T>>> {
        let mut slots = lock(&self.derived.0);
        let known = slots.iter().find(|(kind, own, _)| (*kind, *own) == (TypeId::of::<T>(), variant));
        known.and_then(|(.., slot)| slot.clone().downcast().ok()).unwrap_or_else(|| {
            let slot = Arc::<OnceLock<Arc<T>>>::default();
            slots.push((TypeId::of::<T>(), variant, slot.clone()));
            slot
        })
    }

    /// Frees what has been put together from its parts, for a version that is unlikely to be looked at again.
    pub fn forget(&self) {
        if self.parts.get().is_some_and(|parts| !parts.is_empty()) {
            lock(&self.derived.0).clear();
        }
    }

    /// This document's `T`, which `compute` makes the first time that it is asked for.
    pub fn derived<T: Send + Sync + 'static>(&self, compute: impl FnOnce(&Self) -> T) -> Arc<T> {
        self.derived_as(0, compute)
    }

    /// The same where there are several ways to make a `T`, which `variant` tells apart.
    pub fn derived_as<T: Send + Sync + 'static>(
        &self,
        variant: usize,
        compute: impl FnOnce(&Self) -> T,
    ) -> Arc<T> {
        self.slot(variant).get_or_init(|| Arc::new(compute(self))).clone()
    }

    /// [`Document::derived_as`] for many documents, in parallel if more than a few are unknown.
    pub fn derive_all<T: Send + Sync + 'static>(
        documents: &[&Arc<Self>],
        variant: usize,
        compute: impl Fn(&Self) -> T + Sync,
    ) -> Vec<Arc<T>> {
        let slots: Vec<_> = documents.iter().map(|document| document.slot::<T>(variant)).collect();
        let fill = |(slot, document): (&Arc<OnceLock<Arc<T>>>, &&Arc<Self>)| {
            slot.get_or_init(|| Arc::new(compute(document))).clone()
        };
        if slots.iter().filter(|slot| slot.get().is_none()).nth(8).is_none() {
            return slots.iter().zip(documents).map(fill).collect();
        }
        slots.par_iter().zip(documents).map(fill).collect()
    }
}
