//! Finds the repository around a directory, and gives its snapshots.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::{
    Commit,
    checkout::{Purpose, Settings},
    commit::TreeDir,
    disk::real,
    index::IndexDir,
    objects::Objects,
    open, os_path,
    prelude::*,
    working_tree,
    write::Lock,
};

/// A working tree, a bare repository, or a directory outside git.
pub struct Project {
    /// With links resolved.
    pub root: AbsPath,
    pub faults: Faults,
    repository: Option<Repository>,
}

pub struct Repository {
    pub(crate) gix: gix::ThreadSafeRepository,
    /// gix cannot read references that are kept in this form.
    pub(crate) has_reftable: bool,
    /// The commits whose parents a shallow clone lacks.
    pub(crate) shallow_ends: OnceLock<FxHashSet<String>>,
    pub(crate) git_dir: PathBuf,
    /// The directory that all worktrees share.
    pub common_dir: PathBuf,
    /// What the client takes for the main worktree, seen from here.
    pub main: AbsPath,
    /// The same from a linked worktree: the holder of a `.git` directory, or else git's directory itself.
    pub(crate) shared: AbsPath,
    /// Where the main worktree really is, if that is known, and where this one is.
    pub(crate) main_checkout: Option<AbsPath>,
    pub(crate) workdir: Option<AbsPath>,
    pub is_bare: bool,
    pub(crate) index_path: PathBuf,
    pub(crate) objects: Arc<Objects>,
    pub(crate) settings: Settings,
    faults: Faults,
}

impl Project {
    pub fn discover(dir: &Path) -> Result<Self> {
        let (start, faults) = (real(dir)?, Faults::default());
        let Some(gix) = open::around(&os_path(&start))? else {
            return Ok(Self { root: start, faults, repository: None });
        };
        let repo = gix.to_thread_local();
        let (git_dir, common_dir) = (real(repo.git_dir())?, real(repo.common_dir())?);
        let config = repo.config_snapshot();
        // Given only GIT_DIR, as in a hook, git takes the current directory for the working tree.
        let is_here = std::env::var_os("GIT_DIR").is_some() && config.boolean("core.bare") == Some(false);
        let workdir = repo.workdir().map(real).transpose()?.or(is_here.then_some(start));
        let root = workdir.clone().unwrap_or(git_dir.clone());
        let shared = if common_dir.name() == ".git" { common_dir.parent() } else { common_dir.clone() };
        let repository = Repository {
            main: workdir.clone().filter(|_| common_dir == git_dir).unwrap_or(shared.clone()),
            shared,
            main_checkout: match common_dir == git_dir {
                true => workdir.clone(),
                false => repo.main_repo().ok().and_then(|main| real(main.workdir()?).ok()),
            },
            git_dir: os_path(&git_dir),
            common_dir: os_path(&common_dir),
            is_bare: workdir.is_none(),
            workdir,
            index_path: open::index_path(&os_path(&root), &os_path(&git_dir)),
            objects: Arc::new(Objects::new(&repo)),
            settings: Settings::of(&repo),
            has_reftable: config.string("extensions.refStorage").is_some_and(|format| format != "files"),
            gix,
            shallow_ends: OnceLock::new(),
            faults: faults.clone(),
        };
        Ok(Self { root, faults, repository: Some(repository) })
    }

    pub fn repository(&self) -> Result<&Repository> {
        self.repository.as_ref().ok_or_else(|| Error(format!("{} is not in a git repository", self.root)))
    }

    /// Waits until no other run is changing this repository's files. Outside git there is nothing to lock.
    pub fn lock(&self) -> Result<Option<Lock>> {
        let lock = |repository: &Repository| {
            let dir = &repository.common_dir;
            Lock::acquire(dir)
                .map_err(|error| Error(format!("cannot take the lock in {}: {error}", dir.display())))
        };
        self.repository.as_ref().map(lock).transpose()
    }

    /// The files on disk. The personal view also has the ignored and personal ones that the client would load.
    pub fn working_tree(&self, is_personal: bool) -> Result<Snapshot> {
        let purpose = if is_personal { Purpose::Personal } else { Purpose::Team };
        match &self.repository {
            Some(repository) => repository.own_checkout(purpose),
            None => Ok(working_tree::snapshot(&self.root, Settings::default(), purpose, None, &self.faults)),
        }
    }
}

impl Repository {
    /// What a commit made now would hold.
    pub fn index(&self) -> Result<Snapshot> {
        if self.is_bare {
            return Err(Error("a bare repository has no index".into()));
        }
        let root = self.own_index()?;
        Ok(Snapshot::new(Box::new(root.clone()), root.id(), self.faults.clone()))
    }

    /// Whether `git replace` has put some objects in the place of others.
    pub fn replaces_objects(&self) -> bool {
        self.gix.objects.replacements().next().is_some()
    }

    pub fn snapshot(&self, commit: &Commit) -> Snapshot {
        let root = TreeDir { objects: self.objects.clone(), id: commit.tree };
        Snapshot::new(Box::new(root), Some(commit.tree), self.faults.clone())
    }

    /// The team's files on disk with the ids that `git add --all` would give them, so that a comparison with
    /// a commit skips every directory that is untouched.
    pub fn uncommitted(&self) -> Result<Snapshot> {
        self.own_checkout(Purpose::Comparison)
    }

    fn own_index(&self) -> Result<IndexDir> {
        // A clone may have no index yet. One that the environment names in vain would pass any commit.
        if self.index_path != self.git_dir.join("index")
            && let Err(error) = self.index_path.metadata()
        {
            return Err(Error(format!("cannot read the index {}: {error}", self.index_path.display())));
        }
        IndexDir::open(&self.index_path, &self.objects)
    }

    fn own_checkout(&self, purpose: Purpose) -> Result<Snapshot> {
        let bare = || Error("a bare repository has no working tree. Name a commit with --rev".into());
        let (root, settings) = (self.workdir.as_ref().ok_or_else(bare)?, self.settings.clone());
        Ok(working_tree::snapshot(root, settings, purpose, Some(&self.own_index()?), &self.faults))
    }
}
