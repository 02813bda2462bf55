//! A repository's worktrees.

use crate::{
    Repository, absolute, checkout::Purpose, disk::real, git, index::IndexDir, os_path, prelude::*,
    working_tree,
};

#[derive(Clone, Debug)]
pub struct Worktree {
    pub path: AbsPath,
    /// The commit checked out, unless the branch has none yet.
    pub head: Option<String>,
    /// Also while a rebase has detached HEAD from it.
    pub branch: Option<String>,
    pub is_main: bool,
    pub is_locked: bool,
    pub is_missing: bool,
    /// `rebase`, `merge` or the like, if one has stopped half way.
    pub operation: Option<&'static str>,
    /// Its own directory in git's, or why it has none.
    git_dir: Result<PathBuf, String>,
}

const OPERATIONS: [(&str, &str); 6] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("BISECT_LOG", "bisect"),
];

impl Repository {
    /// The main worktree first, unless the repository is bare, then the others by path.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        let listed =
            git::run(&self.git_dir, &["worktree", "list", "--porcelain", "-z"], "").map_err(Error)?;
        let records = listed.split("\0\0").map(|record| record.split('\0').collect::<Vec<_>>());
        let mut worktrees: Vec<Worktree> =
            records.enumerate().filter_map(|(at, record)| self.worktree(&record, at == 0)).collect();
        worktrees.sort_by_key(|worktree| (!worktree.is_main, worktree.path.clone()));
        Ok(worktrees)
    }

    fn worktree(&self, record: &[&str], is_main: bool) -> Option<Worktree> {
        let field = |name: &str| {
            let value = record.iter().find_map(|line| line.strip_prefix(name))?;
            Some(value.strip_prefix(' ').unwrap_or(value))
        };
        let listed =
            os_path(&absolute(field("worktree").filter(|_| field("bare").is_none())?.as_ref()).ok()?);
        // Git lists a main worktree by its git directory if that lies elsewhere, and one that was moved by its
        // old path.
        let own_link = fs::read_to_string(self.git_dir.join("gitdir")).unwrap_or_default();
        let is_own = !is_main && Path::new(own_link.trim_end()) == listed.join(".git");
        let known = if is_main { &self.main_checkout } else { &self.workdir };
        let (path, git_dir) = match known.clone().filter(|_| is_main || is_own) {
            Some(path) => (path, Some(Ok(if is_main { &self.common_dir } else { &self.git_dir }.clone()))),
            None => (real(&listed).or_else(|_| absolute(&listed)).ok()?, self.git_dir_of(&listed)),
        };
        let marks =
            |file: &str| Some(git_dir.as_ref()?.as_ref().ok()?.join(file)).filter(|file| file.exists());
        let operation = OPERATIONS.into_iter().find(|(file, _)| marks(file).is_some());
        let rebased = || fs::read_to_string(marks(operation?.0)?.join("head-name")).ok();
        let branch = field("branch").map(String::from).or_else(rebased);
        let branch: Option<String> =
            branch.and_then(|name| Some(name.trim_end().strip_prefix("refs/heads/")?.into()));
        let head: Option<String> =
            field("HEAD").filter(|id| id.bytes().any(|digit| digit != b'0')).map(Into::into);
        let has_head = head.is_some() || branch.is_some();
        Some(Worktree {
            is_main,
            is_locked: field("locked").is_some(),
            is_missing: git_dir.is_none(),
            operation: operation.map(|(_, name)| name),
            git_dir: git_dir
                .filter(|dir| has_head || dir.is_err())
                .unwrap_or(Err("its HEAD is corrupt".into())),
            head,
            branch,
            path,
        })
    }

    /// The git directory of the linked worktree at `dir`, unless there is none.
    fn git_dir_of(&self, dir: &Path) -> Option<Result<PathBuf, String>> {
        let link = dir.join(".git");
        if matches!(link.try_exists(), Ok(false)) {
            return None;
        }
        let found =
            if link.is_dir() { Ok(link.clone()) } else { gix::discover::path::from_gitdir_file(&link) };
        let found = found.map_err(|error| format!("cannot read {}: {}", link.display(), describe(&error)));
        let taken = "another repository has taken its place. Move that away, then run `git worktree prune`";
        Some(found.and_then(|found| match real(&found).map(|found| os_path(&found)) {
            Ok(found) if found.starts_with(&self.common_dir) => Ok(found),
            Ok(_) => Err(taken.into()),
            Err(_) => Err(format!("{} leads nowhere. Try `git worktree repair`", link.display())),
        }))
    }

    /// What the client takes for the main worktree, seen from `worktree`.
    pub fn main_from(&self, worktree: &Worktree) -> AbsPath {
        if worktree.is_main { &worktree.path } else { &self.shared }.clone()
    }

    /// A worktree's files in the personal view. What cannot be read there is noted in `faults` alone.
    pub fn worktree_snapshot(&self, worktree: &Worktree, faults: &Faults) -> Result<Snapshot> {
        let index = IndexDir::open(&worktree.git_dir.clone().map_err(Error)?.join("index"), &self.objects)?;
        Ok(working_tree::snapshot(
            &worktree.path,
            self.settings.clone(),
            Purpose::Personal,
            Some(&index),
            faults,
        ))
    }
}

impl Worktree {
    /// Whether a sparse checkout may leave tracked files out of it.
    pub fn may_be_sparse(&self) -> bool {
        self.git_dir.as_ref().is_ok_and(|dir| dir.join("info/sparse-checkout").exists())
    }
}
