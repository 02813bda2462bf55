//! Takes instructions out of the launch without losing any, and without I/O.
//!
//! [`units`] lists what loads at launch, and suggests a [`Move`] where the evidence is good. A [`Plan`] holds
//! the moves that a person or an agent has decided on. [`apply`] turns them into new texts, and [`prove`]
//! asks the loader whether those do what the plan says.

mod account;
mod apply;
mod generated;
mod links;
mod marks;
mod outline;
mod paragraphs;
mod plan;
mod prelude;
mod proof;
mod suggest;
mod tree;

pub use account::Account;
pub use apply::{Applied, Note, apply};
pub use plan::{Destination, Move, Plan, PlanError, Refusal};
pub use proof::{launch_cost, prove};
pub use suggest::{Unit, units};
pub use tree::markdown_files;
