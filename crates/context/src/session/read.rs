//! What the client adds when it reads a file.

use super::{External, Origin, Reason, Session, Step, Walk, Why};
use crate::{
    FileId,
    pattern::{SetId, rule_matches},
    prelude::*,
};

/// What earlier reads of a session have loaded or read.
#[derive(Default)]
pub struct History {
    loaded: FxHashSet<AbsPath>,
    /// `AGENTS.md` files and their imports, of which the client keeps a list of their own.
    agents: FxHashSet<AbsPath>,
    read: FxHashSet<AbsPath>,
}

/// Names a scoped file's patterns under one base. All bases of a read are above its file, so their
/// lengths tell them apart.
pub(crate) fn set_id(base: &str, file: FileId) -> SetId {
    (base.len() as u64) << 32 | u64::from(file.0)
}

/// The rule of a [`set_id`].
pub(crate) fn rule_of(set: SetId) -> FileId {
    FileId(set as u32)
}

/// Whether the client refuses to read a file of this name, as recorded in `read-refused-extensions`.
pub(crate) fn is_binary(name: &str) -> bool {
    const EXTENSIONS: &str = "7z a app avif bin bmp bz2 class dat data db dll doc docx dylib eot exe gz ico iso \
        jar lib lockb mov mp3 mp4 node o obj ogg otf parquet pptx psd pyc rar rlib so sqlite tar tgz tiff ttf war \
        wasm wav webm woff woff2 xlsx xz zip";
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| EXTENSIONS.split(' ').collect());
    path::extension(name).is_some_and(|extension| SET.contains(&*extension.to_ascii_lowercase()))
}

impl Session<'_> {
    /// Reads `file`, whose links are not resolved, after the reads in `history`.
    pub fn read(&self, file: &AbsPath, history: &mut History) -> Step {
        if let Some(refusal) = self.refusal(file) {
            return Step { refusal: Some(refusal), ..Step::default() };
        }
        let matches = |base: &AbsPath, id| {
            base.relative(file).is_some_and(|path| rule_matches(self.layout.file(id).shape.paths(), path))
        };
        let step = self.read_matching(file, history, &matches);
        history.read.insert(file.clone());
        step
    }

    /// Why reading `file` loads nothing.
    pub(crate) fn refusal(&self, file: &AbsPath) -> Option<Reason> {
        let is_added = || {
            let main = self.layout.view.main(&self.launch);
            let trusted = self.layout.account.as_ref().is_none_or(|account| account.trusts(main));
            let named = self.settings.additional_dirs(&self.launch, trusted);
            self.add_dirs.iter().chain(&named).any(|dir| dir.contains(file))
        };
        (self.reads_off.clone())
            .or_else(|| is_binary(file).then_some(Reason::Binary))
            .or_else(|| self.denial(file))
            .or_else(|| (!self.launch.contains(file) && !is_added()).then_some(Reason::OutsideLaunch))
    }

    pub(crate) fn read_matching(
        &self,
        file: &AbsPath,
        history: &mut History,
        matches: &impl Fn(&AbsPath, FileId) -> bool,
    ) -> Step {
        let from = |scope| Origin {
            scope,
            external: if scope == Scope::User { External::Loads } else { External::Never },
        };
        let (layout, mut walk) = (self.layout, Walk::new(self));
        for (place, scope) in [(&layout.managed, Scope::Managed), (&layout.user, Scope::User)] {
            walk.scoped_rules(place, from(scope), |id| matches(&self.launch, id));
        }
        let nested = layout.places_among(self.launch.dirs_down_to(file));
        let mut claude = Vec::new();
        for (dir, place) in &nested {
            let first = walk.step.loads.len();
            walk.files(&place.claude, from(Scope::Project), Why::Named);
            walk.files(&place.local, from(Scope::Local), Why::Named);
            claude.extend_from_slice(&walk.step.loads[first..]);
            if !place.rules.is_empty() {
                // Both passes start from the same visits, so a file can be looked at by each.
                let before = walk.visited.clone();
                walk.unscoped_rules(place, from(Scope::Project));
                let by_unscoped = std::mem::replace(&mut walk.visited, before);
                walk.scoped_rules(place, from(Scope::Project), |id| matches(dir, id));
                walk.visited.extend(by_unscoped);
            }
        }
        for (dir, place) in &self.chain {
            if !self.is_unused_user_dir(dir) && !layout.view.is_outer_checkout(dir) {
                walk.scoped_rules(place, from(Scope::Project), |id| matches(dir, id));
            }
        }
        let mut agents = Walk::new(self);
        self.agents_on_read(&mut agents, &nested, &claude);
        for (walk, loaded) in [(&mut walk, &mut history.loaded), (&mut agents, &mut history.agents)] {
            walk.retract(0, |load| {
                if load.path == *file || history.read.contains(&load.path) {
                    return Some(Reason::ItselfRead);
                }
                (self.loaded.contains(&load.path) || !loaded.insert(load.path.clone()))
                    .then_some(Reason::AlreadyVisited)
            });
        }
        walk.step.loads.append(&mut agents.step.loads);
        walk.step.skips.append(&mut agents.step.skips);
        walk.step
    }
}
