//! Output for a terminal. It is short by default, and `--all` lifts every cut.

pub(crate) mod audit;
pub(crate) mod codex;
pub(crate) mod explain;
pub(crate) mod findings;
pub(crate) mod fix;
pub(crate) mod log;
pub(crate) mod message;
mod page;
mod prelude;
pub(crate) mod scan;
pub(crate) mod slim;
mod table;
pub(crate) mod tighten;
