//! Seeded property tests on random repositories and histories. `CTXGATE_SEEDS=N` runs N times as many.

#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod comparison;
mod contexts;
mod fuzz;
mod parts;
mod random;
mod slim;
mod sources;

fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("CTXGATE_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}
