//! What Claude Code loads, computed without I/O.
//!
//! A [`Snapshot`] is a tree of files. A [`Layout`] is the graph of instruction files in it, a [`Session`]
//! replays the client on that graph, and an [`Atlas`] does so for every directory. A [`World`] ties them
//! together, and carries them from one commit to the next.

mod atlas;
mod ceiling;
pub mod claude;
pub mod codex;
mod codex_names;
pub mod document;
mod faults;
mod files;
mod layout;
pub mod limits;
pub mod listing;
mod live;
pub mod memory;
mod mounted;
mod outside_layout;
mod path;
pub mod pattern;
mod prelude;
mod reader;
mod session;
pub mod settings;
pub mod snapshot;
mod task;
mod text;
mod tokens;
mod view;
mod world;

pub use atlas::{Area, Atlas, Costs, Group};
pub use claude::{VERSION as CLIENT_VERSION, home};
pub use document::{Document, Library};
pub use faults::lock;
pub use files::{Files, Resolved, Uncounted};
pub use layout::{File, FileId, Layout, Place, Reference, Rule, Target, is_importable};
pub use live::Live;
pub use outside_layout::Instructions;
pub use path::{AbsPath, ancestors, extension, file_name, is_within, join, parent, upwards};
pub use reader::{Context, Reader, Reading};
pub use session::{Explain, History, Load, Options, Reason, Session, Skip, Step, Why};
pub use snapshot::Snapshot;
pub use task::{Task, TaskCosts, TaskLoads};
pub use tokens::Tokens;
pub use view::{AgentsMode, Person, Scope, View};
pub use world::World;
