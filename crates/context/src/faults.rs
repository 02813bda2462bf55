//! What keeps a run from answering: input that cannot be read, or that passes one of the [`crate::limits`].

use std::{
    fmt::Display,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

/// Ignores poisoning: the panic that caused it is the one to report.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Why a run's answer cannot be trusted.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

#[derive(Clone, Debug, Default)]
pub struct Faults(Arc<Mutex<Option<Fault>>>);

impl Faults {
    pub fn note(&self, message: String) {
        let mut kept = lock(&self.0);
        // The least message is kept, not the first, so that threads do not decide which one is shown.
        *kept = kept.take().into_iter().chain([Fault(message)]).min();
    }

    pub fn past_limit(&self, limit: usize, of: &str) {
        self.note(format!("refusing a repository with more than {} {of}", crate::Tokens(limit as u64)));
    }

    /// Whether `size` is within `limit`. If it is not, that is noted.
    pub fn allows(&self, size: usize, limit: usize, of: impl Display) -> bool {
        if size > limit {
            self.past_limit(limit, &of.to_string());
        }
        size <= limit
    }

    pub fn is_clear(&self) -> bool {
        lock(&self.0).is_none()
    }

    pub fn check(&self) -> Result<(), Fault> {
        lock(&self.0).clone().map_or(Ok(()), Err)
    }
}

/// A running total that threads share.
#[derive(Debug, Default)]
pub(crate) struct Tally(AtomicUsize);

impl Tally {
    pub fn total(&self) -> usize {
        self.0.load(Relaxed)
    }

    /// Returns the new total.
    pub fn add(&self, more: usize) -> usize {
        if more == 0 { self.total() } else { self.0.fetch_add(more, Relaxed) + more }
    }
}
