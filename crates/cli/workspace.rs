//! What every command starts from: the repository, its policy, and the view to take of it.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, anyhow, bail};
use ctxgate_context::{
    AbsPath, AgentsMode, Files, Library, Person, Resolved, Snapshot, View, World,
    document::decode,
    snapshot::{Faults, Kind},
};
use ctxgate_policy::{FILE_NAME, Gate, Memo, Policy};
use ctxgate_source::{Disk, Project, absolute};
use jiff::{Timestamp, civil::Date, tz::TimeZone};

use crate::args::{Global, Which};

const MANAGED_DIR: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    "C:/Program Files/ClaudeCode"
} else {
    "/etc/claude-code"
};

pub struct Workspace {
    pub project: Project,
    pub library: Arc<Library>,
    pub memo: Memo,
    /// The policy of `--config`, which replaces that of every snapshot.
    config: Option<Arc<Policy>>,
    managed: Option<AbsPath>,
    parsed: Mutex<BTreeMap<String, Arc<Policy>>>,
}

/// Freeing half a million entries would take longer than the rest of a quick run, so the exit does it.
pub fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub fn date_of(time: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(time).date()
}

impl Workspace {
    pub fn open(global: &Global) -> Result<&'static Self> {
        Self::open_at(global, Path::new("."))
    }

    /// The workspace that a path from the command line is in, which is usually that of the current directory.
    pub fn open_for(global: &Global, path: Option<&Path>) -> Result<&'static Self> {
        let here = Self::open(global)?;
        let dir = path.map(|path| if path.is_file() { path.with_file_name(".") } else { path.into() });
        match dir.filter(|dir| dir.is_dir()) {
            Some(dir) if here.inside(&dir).is_err() => Self::open_at(global, &dir),
            Some(dir) if here.project.repository().is_err() => {
                let there = Self::open_at(global, &dir)?;
                Ok(if there.project.repository().is_ok() { there } else { here })
            }
            _ => Ok(here),
        }
    }

    pub fn open_at(global: &Global, dir: &Path) -> Result<&'static Self> {
        let project = Project::discover(dir)?;
        let config = global.config.as_deref().map(|file| -> Result<_> {
            let bytes = std::fs::read(file)
                .with_context(|| format!("cannot read the policy file {}", file.display()))?;
            let path = absolute(file)?;
            Ok(Arc::new(Policy::parse(project.root.relative(&path).unwrap_or(&path), &decode(&bytes))?))
        });
        let managed =
            global.managed_dir.as_deref().map(|dir| match Disk(Faults::default()).resolve(&absolute(dir)?) {
                Resolved::Dir(real) => Ok(real),
                _ => Err(anyhow!("--managed-dir: {} is not a directory", dir.display())),
            });
        let (library, memo, parsed) = Default::default();
        Ok(keep(Self {
            config: config.transpose()?,
            managed: managed.transpose()?,
            project,
            library,
            memo,
            parsed,
        }))
    }

    pub fn root(&self) -> String {
        self.project.root.to_string()
    }

    /// Fails if something that the answer rests on could not be read.
    pub fn verify(&self) -> Result<()> {
        Ok(self.project.faults.check()?)
    }

    pub fn snapshot(&self, which: &Which) -> Result<Snapshot> {
        Ok(match &which.rev {
            Some(rev) => self.project.repository()?.snapshot(&self.project.repository()?.commit(rev)?),
            None if which.staged => self.project.repository()?.index()?,
            None => self.project.working_tree(which.personal)?,
        })
    }

    /// The policy in force for a snapshot, unless it has no file and `--config` names none.
    pub fn own_policy(&self, snapshot: &Snapshot) -> Result<Option<Arc<Policy>>> {
        if self.config.is_some() {
            return Ok(self.config.clone());
        }
        let target = match snapshot.node(FILE_NAME).map(|node| node.kind()) {
            None => return Ok(None),
            Some(Kind::Link) => {
                snapshot.text(FILE_NAME).and_then(|target| ctxgate_context::join("", &target))
            }
            Some(_) => Some(FILE_NAME.into()),
        };
        let text = target
            .filter(|path| snapshot.node(path).is_some_and(|node| node.kind() == Kind::File))
            .and_then(|path| snapshot.text(&path));
        snapshot.faults().check()?;
        let text = text.with_context(|| {
            format!("{FILE_NAME} must be a file of at most 256 KiB inside the repository")
        })?;
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if !parsed.contains_key(&text) {
            parsed.insert(text.clone(), Arc::new(Policy::parse(FILE_NAME, &text)?));
        }
        Ok(parsed.get(&text).cloned())
    }

    pub fn policy(&self, snapshot: &Snapshot) -> Result<Arc<Policy>> {
        Ok(self.own_policy(snapshot)?.unwrap_or_default())
    }

    /// The policies of two snapshots, if the older has a valid one and the newer's differs.
    pub fn policy_change(&self, older: &Snapshot, newer: &Arc<Policy>) -> Option<[Arc<Policy>; 2]> {
        let older = self.own_policy(older).ok()??;
        (!Arc::ptr_eq(&older, newer)).then(|| [older, newer.clone()])
    }

    pub fn gate<'a>(&'a self, policy: &'a Policy) -> Gate<'a> {
        Gate { policy, memo: &self.memo, today: date_of(Timestamp::now()) }
    }

    pub fn team_view(&self, policy: &Policy) -> View {
        let disk = self.managed.as_ref().map(|_| Arc::new(Disk(self.project.faults.clone())) as _);
        View { managed: self.managed.clone(), disk, ..policy.team_view() }
    }

    /// Of the worktree at `root`.
    pub fn personal_view(&self, root: &AbsPath, faults: &Faults) -> Result<View> {
        let disk = Disk(faults.clone());
        let home = absolute(&std::env::home_dir().context("cannot tell your home directory. Set HOME")?)?;
        let home = if let Resolved::Dir(real) = disk.resolve(&home) { real } else { home };
        let env = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let person = Person {
            home,
            env: env.filter(|(name, _)| Person::is_read(name)).collect(),
            main: self.project.repository().ok().map(|repository| repository.main.clone()),
        };
        Ok(View {
            root: root.clone(),
            agents_mode: AgentsMode::default(),
            context_window: ctxgate_context::listing::DEFAULT_WINDOW,
            managed: Some(self.managed.clone().unwrap_or_else(|| AbsPath::new(MANAGED_DIR))),
            disk: Some(Arc::new(disk)),
            person: Some(person),
        })
    }

    pub fn team_world(&self, snapshot: Snapshot, policy: &Policy) -> World {
        World::new(snapshot, &self.team_view(policy), self.library.clone())
    }

    /// The snapshot that the flags choose, with its policy and in the view that they choose.
    pub fn load(&self, which: &Which) -> Result<(&'static World, Arc<Policy>)> {
        let snapshot = self.snapshot(which)?;
        let policy = self.policy(&snapshot)?;
        let view = if which.personal {
            self.personal_view(&self.project.root, &self.project.faults)?
        } else {
            self.team_view(&policy)
        };
        let world = keep(World::new(snapshot, &view, self.library.clone()));
        self.verify()?;
        Ok((world, policy))
    }

    /// A path from the command line, as a path from the root.
    pub fn inside(&self, path: &Path) -> Result<String> {
        let (written, disk) = (absolute(path)?, Disk(Faults::default()));
        // The way to the repository may lead through links. Those inside it stay as they are written.
        let through_links = || {
            written.lineage().find_map(|dir| match disk.resolve(&AbsPath::new(&format!("{dir}/"))) {
                Resolved::Dir(real) if self.project.root.contains(&real) => {
                    Some(real.join(written[dir.len()..].trim_start_matches('/')))
                }
                _ => None,
            })
        };
        let found =
            Some(written.clone()).filter(|path| self.project.root.contains(path)).or_else(through_links);
        match found.as_ref().and_then(|path| self.project.root.relative(path)) {
            Some(inside) => Ok(inside.into()),
            None => bail!(
                "{} is outside {}. Use -C to work in another repository",
                path.display(),
                self.project.root
            ),
        }
    }
}
