//! The change from an older snapshot to a newer one, as a check sees it.

use std::{cell::OnceCell, sync::Arc};

use ctxgate_context::{Area, Context, FileId, World, document::decode, snapshot::Delta, upwards};
use ctxgate_policy::{
    Policy, letters,
    text::{exceptions, is_prose},
};
use rustc_hash::FxHashSet;

use crate::{focus::Focus, memo::hash, renames::Renames, side::Side, successor::Successors};

/// An older world, and how the newer one differs from it.
pub struct Baseline {
    pub world: Arc<World>,
    pub delta: Delta,
    pub policy_change: Option<PolicyChange>,
}

/// The two snapshots' own policies, where both are valid and they differ. Neither need be the one in force.
#[derive(Clone)]
pub struct PolicyChange {
    pub older: Arc<Policy>,
    pub newer: Arc<Policy>,
}

/// Both sides are under one policy.
pub struct Change<'a> {
    pub older: Side<'a>,
    pub newer: &'a Side<'a>,
    pub delta: &'a Delta,
    pub policy_change: Option<&'a PolicyChange>,
    pub renames: Renames,
    /// The files whose text changed. Empty unless [`Change::keeps_layout`].
    pub edited: Vec<FileId>,
    pub successors: Successors<'a>,
    older_instructions: OnceCell<World>,
    former_lines: OnceCell<FxHashSet<u64>>,
    pub(crate) reads: OnceCell<Vec<Arc<Context>>>,
}

impl<'a> Change<'a> {
    pub fn new(newer: &'a Side<'a>, older: &'a Baseline) -> Self {
        let keeps_layout = newer.world.shares_layout_with(&older.world);
        let successors = Successors::new(older.world.snapshot(), newer.world.snapshot(), &older.delta);
        let renames = match keeps_layout {
            true => Renames::default(),
            false => Renames::find(&older.world, newer.world, &older.delta, successors.exact()),
        };
        Self {
            older: Side::new(&older.world, newer.policy, newer.memo, newer.today),
            newer,
            delta: &older.delta,
            policy_change: older.policy_change.as_ref(),
            renames,
            successors,
            edited: if keeps_layout { newer.world.edited_in(&older.world) } else { Vec::new() },
            older_instructions: OnceCell::new(),
            former_lines: OnceCell::new(),
            reads: OnceCell::new(),
        }
    }

    /// Whether both sides have the same graph of instruction files, and so the same file ids.
    pub fn keeps_layout(&self) -> bool {
        self.newer.world.shares_layout_with(self.older.world)
    }

    /// For a check whose findings about a file depend only on the layout and on that file's text.
    pub fn edited_files(&self) -> Focus {
        Focus::Files(self.edited.clone())
    }

    pub fn touches_instructions(&self) -> bool {
        !self.keeps_layout() || !self.edited.is_empty()
    }

    /// The older instructions over the newer directories and file names. Costs are compared with this, so
    /// that adding code never makes one worse.
    pub fn older_instructions(&self) -> &World {
        self.older_instructions
            .get_or_init(|| self.older.world.over(self.newer.world.snapshot(), &self.renames.moves))
    }

    /// What a directory that this change moves was before.
    pub fn origin(&self, dir: &str) -> Option<&Arc<Area>> {
        let root = &self.newer.world.view().root;
        let with_instructions = || {
            let dir = (!self.renames.moves.is_empty()).then(|| root.join(dir))?;
            let moves = self.renames.moves.iter();
            let (from, rest) = moves
                .filter_map(|(from, to)| Some((from, to.relative(&dir)?)))
                .min_by_key(|(_, rest)| rest.len())?;
            root.relative(&from.join(rest)).map(String::from)
        };
        let origin = self.successors.exact().origin(dir).or_else(with_instructions)?;
        // A directory that is new inside one that moves would have had its parent's contexts.
        upwards(&origin).find_map(|dir| self.older.world.atlas().area(dir))
    }

    /// Where this change moves any file or directory to.
    pub fn destination(&self, path: &str) -> Option<String> {
        let renamed = Some(self.renames.newer_path(path)).filter(|newer| *newer != path).map(String::from);
        renamed.or_else(|| self.successors.exact().destination(path))
    }

    /// The edited files that have an exception comment on either side.
    pub fn edited_with_comments(&self) -> impl Iterator<Item = FileId> {
        let has_any = |&id: &FileId| {
            [&self.older, self.newer].iter().any(|side| !exceptions::of(side.world.document(id)).is_empty())
        };
        self.edited.iter().copied().filter(has_any)
    }

    /// The older file that a newer one continues.
    pub fn older_file(&self, id: FileId) -> Option<FileId> {
        if self.keeps_layout() {
            return Some(id);
        }
        let real = self.newer.real(id);
        match self.newer.inside(real) {
            Some(path) => self.older.world.file_at(self.renames.older_path(path)?),
            None => self.older.world.layout().find(real),
        }
    }

    /// Whether some text that the change edits or removes had a line with these letters.
    pub fn had_line(&self, line: &str) -> bool {
        let lines = self.former_lines.get_or_init(|| {
            let touched =
                self.delta.iter().filter(|changed| changed.before.is_some() && is_prose(&changed.path));
            let texts =
                touched.filter_map(|changed| self.older.world.snapshot().bytes_at_hand(&changed.path));
            texts
                .flat_map(|bytes| decode(&bytes).lines().map(|line| hash(letters(line))).collect::<Vec<_>>())
                .collect()
        });
        lines.contains(&hash(letters(line)))
    }

    pub fn is_rewritten(&self, id: FileId) -> bool {
        let text = &self.newer.world.document(id).source;
        self.older_file(id).is_none_or(|old| self.older.world.document(old).source != *text)
    }

    /// The newer files whose text is new or changed, each with its older self.
    pub fn rewritten(&self) -> Vec<(FileId, Option<FileId>)> {
        if self.keeps_layout() {
            return self.edited.iter().map(|&id| (id, Some(id))).collect();
        }
        let rewritten = self.newer.world.layout().file_ids().filter(|&id| self.is_rewritten(id));
        rewritten.map(|id| (id, self.older_file(id))).collect()
    }
}
