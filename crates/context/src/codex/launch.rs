//! What one start of Codex loads, and what it does not.

use super::ConfigFile;
use crate::{document::lossy, prelude::*};

/// A file that Codex chooses, as it is on disk.
pub struct File {
    pub real: AbsPath,
    pub bytes: Vec<u8>,
    pub(super) tokens: OnceLock<Tokens>,
}

pub struct Load {
    /// The path by which Codex finds it, which may be a link.
    pub path: AbsPath,
    pub file: Arc<File>,
    pub scope: Scope,
    /// How many of its bytes Codex takes: all, some where it cuts the file, or none where it drops it.
    pub kept: usize,
}

impl Load {
    pub fn is_whole(&self) -> bool {
        self.kept == self.file.bytes.len()
    }

    /// What the model receives, without the white space around it.
    pub fn text(&self) -> String {
        lossy(&self.file.bytes[..self.kept]).trim().into()
    }

    /// By Claude's tokenizer, like every other figure.
    pub fn tokens(&self) -> Tokens {
        let count = || Tokens::count(&self.text());
        if self.is_whole() { *self.file.tokens.get_or_init(count) } else { count() }
    }
}

/// Why a file that is on the way does not load, other than for lack of room.
#[derive(Clone)]
pub enum Skip {
    /// Codex takes one file from a directory, and this is the one.
    HiddenBy(AbsPath),
    Blank,
}

/// Why no file of the project loads.
pub enum Stop {
    /// Codex does not start, since it cannot read these settings.
    BadConfig(Arc<ConfigFile>),
    /// The user has marked the project as untrusted.
    Untrusted,
    LinkLoop(AbsPath),
}

/// One start of Codex.
#[derive(Default)]
pub struct Launch {
    /// The user's file and then the project's, root first. Those past the limit keep nothing.
    pub chain: Vec<Load>,
    pub skips: Vec<(AbsPath, Skip)>,
    pub stop: Option<Stop>,
    /// The bytes that the project's files may have together.
    pub limit: usize,
    /// The project's own settings that are in force and change what loads. They hold only for a person
    /// who has marked the project as trusted, as the team view takes everyone to have.
    pub trusted: Vec<Arc<ConfigFile>>,
}

impl Launch {
    pub fn loads(&self) -> impl Iterator<Item = &Load> {
        self.chain.iter().filter(|load| load.kept > 0)
    }

    pub fn tokens(&self) -> Tokens {
        self.loads().map(Load::tokens).sum()
    }

    /// The size of the project's files together, were none cut.
    pub fn wanted_bytes(&self) -> usize {
        self.chain.iter().filter(|load| load.scope == Scope::Project).map(|load| load.file.bytes.len()).sum()
    }
}

impl Skip {
    pub fn describe(&self, view: &View) -> String {
        match self {
            Self::HiddenBy(path) => format!("hidden by {}", view.show(path)),
            Self::Blank => "empty".into(),
        }
    }
}

impl Stop {
    pub fn describe(&self, view: &View) -> String {
        match self {
            Self::BadConfig(config) => {
                let problem = config.keys.as_ref().err().map_or("", |problem| &problem.message);
                format!("Codex does not start, since it cannot read {}: {problem}", view.show(&config.path))
            }
            Self::Untrusted => "Codex loads no file of a project that is marked as untrusted".into(),
            Self::LinkLoop(path) => {
                format!("Codex loads no file of the project, since the link {} loops", view.show(path))
            }
        }
    }
}
