//! What a launch or a read did: the files that loaded and why, and those that did not and why not.

use crate::{AgentsMode, FileId, layout::MAX_HOPS, prelude::*, settings::SettingsFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Why {
    /// A `CLAUDE.md` or `CLAUDE.local.md`, or the like.
    Named,
    /// The same, from an `--add-dir`.
    Added,
    Rule,
    MatchedRule,
    Agents,
    /// The import with this index in that file.
    Import(FileId, u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Load {
    /// The path by which the client knows it, which may be a link.
    pub path: AbsPath,
    pub file: FileId,
    pub scope: Scope,
    pub why: Why,
}

impl Load {
    /// The imports through which this loads among `loads`, outermost first: each an importer, with the
    /// index of the import in it.
    pub fn chain<'a>(&'a self, loads: impl Iterator<Item = &'a Load> + Clone) -> Vec<(&'a Load, usize)> {
        let importer = |load: &Load| match load.why {
            Why::Import(by, index) => Some((loads.clone().find(|load| load.file == by)?, index as usize)),
            _ => None,
        };
        let mut chain: Vec<_> =
            std::iter::successors(importer(self), |(load, _)| importer(load)).take(MAX_HOPS).collect();
        chain.reverse();
        chain
    }
}

#[derive(Clone, Debug)]
pub struct Skip {
    pub path: AbsPath,
    pub file: Option<FileId>,
    pub why: Why,
    pub reason: Reason,
}

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub loads: Vec<Load>,
    /// Empty unless the session explains itself.
    pub skips: Vec<Skip>,
    /// Why a read loads nothing at all.
    pub refusal: Option<Reason>,
}

#[derive(Clone, Debug)]
pub enum Reason {
    Excluded {
        settings: Arc<SettingsFile>,
        pattern: String,
    },
    Denied {
        settings: Arc<SettingsFile>,
        rule: String,
    },
    NeedsApproval,
    ExternalOnRead,
    /// It has `paths`, and no file that matches has been read.
    Unmatched,
    HiddenBy(AbsPath),
    Mode(AgentsMode),
    SameTextAs(AbsPath),
    AlreadyVisited,
    ItselfRead,
    OuterCheckout,
    /// The user's usual directory, while another is in use.
    UnusedUserDir,
    NotAdded,
    Disabled(&'static str),
    Blank,
    TooLarge,
    TooDeep,
    Missing,
    Directory,
    BrokenLink,
    Special,
    RefusedType,
    Uncounted(Uncounted),
    Binary,
    OutsideLaunch,
}

impl Reason {
    pub fn describe(&self, view: &View) -> String {
        let text = match self {
            Self::Excluded { settings, pattern } => {
                return format!("excluded by `{pattern}` in {}", view.show(&settings.path));
            }
            Self::Denied { settings, rule } => {
                return format!("denied by `{rule}` in {}", view.show(&settings.path));
            }
            Self::HiddenBy(path) => return format!("hidden by {}", view.show(path)),
            Self::SameTextAs(path) => return format!("has the same text as {}", view.show(path)),
            Self::Disabled(switch) => return format!("turned off by {switch}"),
            Self::NeedsApproval => "outside the launch directory, and external imports are not approved",
            Self::ExternalOnRead => "outside the launch directory, so a read never loads it",
            Self::Unmatched => "scoped: loads when a file that matches its `paths` is read",
            Self::Mode(AgentsMode::ManagedOnly) => "the client is set to load only managed instructions",
            Self::Mode(_) => "the client is set not to read AGENTS.md",
            Self::AlreadyVisited => "already reached another way",
            Self::ItselfRead => "it is the file that was read",
            Self::OuterCheckout => "belongs to the main worktree around this one",
            Self::UnusedUserDir => "CLAUDE_CONFIG_DIR names another user directory",
            Self::NotAdded => {
                "added directories give instructions only with CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1"
            }
            Self::Blank => "empty once frontmatter and comments are dropped",
            Self::TooLarge => "larger than 4 MiB",
            Self::TooDeep => "more than 4 imports away",
            Self::Missing => "no such file",
            Self::Directory => "a directory, not a file",
            Self::BrokenLink => "a link that leads nowhere",
            Self::Special => "not a regular file",
            Self::RefusedType => "the client does not import files of this type",
            Self::Uncounted(Uncounted::Outside) => "uncounted: outside the repository",
            Self::Uncounted(Uncounted::Submodule) => "uncounted: inside a submodule",
            Self::Uncounted(Uncounted::Filtered) => "uncounted: git stores it through a filter, such as LFS",
            Self::Binary => "the client refuses to read files of this type",
            Self::OutsideLaunch => "outside the launch directory",
        };
        text.into()
    }
}
