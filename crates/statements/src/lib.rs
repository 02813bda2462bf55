//! Reads orders and bans from Markdown, and tells which cannot both be followed.
//!
//! A text goes through four stages, none of which does any I/O:
//!
//! 1. `text` splits it into blocks and tokens, looking each word up once in the `vocabulary`.
//! 2. `grammar` groups the tokens into statements, which are sentences and command lines. Each has a
//!    `Frame`: what the headings and lines above it say about it. It is then parsed into `Directive`s, one
//!    for each thing that a clause orders, bans or describes.
//! 3. `claims` turns directives into [`Claim`]s, whose subject is a hash of what they are about. The
//!    caller groups claims by subject.
//! 4. `clash` compares two claims on one subject.
//!
//! `drift` compares two versions of a text with a third, and uses only the statements of stage 2.
//!
//! Every stage prefers silence to a guess: a word that it does not know is taken to limit the claim to some
//! case, so that the claim meets fewer others.
//!
//! ```
//! use ctxgate_statements::{Extensions, Relation, Vocabulary};
//!
//! let vocabulary = Vocabulary::new(&Extensions::default());
//! let root = vocabulary.claims("Always use pnpm.");
//! let package = vocabulary.claims("Install dependencies with `yarn`.");
//! let clash = vocabulary.clash(&root[0], &package[0], Relation::Nested).unwrap();
//! assert_eq!(clash.summary, "pnpm against yarn as the package manager");
//! assert!(!clash.absolute);
//! ```

mod claim;
mod claims;
mod clash;
mod drift;
mod grammar;
mod key;
mod prelude;
mod text;
mod vocabulary;

pub use claim::Claim;
pub use claims::Reading;
pub use clash::{Clash, Relation};
pub use drift::Drift;
pub use grammar::Surroundings;
pub use vocabulary::Vocabulary;
pub use vocabulary::extensions::{Extensions, Family, Slot, SlotValue};
