//! What every command starts from: the repository, its policy, and the view to take of it.

use std::sync::Mutex;

use ctxgate_checks::infos;
use ctxgate_compare::Memo;
use ctxgate_context::{
    AgentsMode, Files, Library, Person, View,
    claude::MANAGED_DIR,
    document::decode,
    lock,
    snapshot::{Faults, Kind},
};
use ctxgate_source::{Disk, Project, absolute};
use jiff::{Timestamp, civil::Date, tz::TimeZone};
use rayon::prelude::*;

use crate::prelude::*;

/// What a workspace takes from outside its repository.
#[derive(Default)]
pub struct Options {
    /// A policy file that replaces that of every snapshot.
    pub config: Option<PathBuf>,
    /// Where managed files are. The team view has none without it.
    pub managed_dir: Option<PathBuf>,
}

/// Which snapshot to look at, and in which view.
#[derive(PartialEq)]
pub enum Which {
    WorkingTree,
    /// The working tree, with all that loads on this machine.
    Personal,
    Index,
    Commit(String),
}

pub struct Workspace {
    pub project: Project,
    pub library: Arc<Library>,
    pub memo: Memo,
    /// The policy of `--config`, which replaces that of every snapshot.
    config: Option<Arc<Policy>>,
    managed: Option<AbsPath>,
    defaults: Arc<Policy>,
    parsed: Mutex<BTreeMap<String, Arc<Policy>>>,
}

/// Freeing half a million entries would take longer than the rest of a quick run, so the exit does it.
pub fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub fn date_of(time: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(time).date()
}

/// Where a path from the root leads, if that is a file inside the repository.
pub(crate) fn real_file(view: &View, snapshot: &Snapshot, path: &str) -> Option<String> {
    let Resolved::File(real, _) = view.resolve(snapshot, &view.root.join(path)) else { return None };
    view.root.relative(&real).map(String::from)
}

impl Workspace {
    pub fn open(options: &Options) -> Result<&'static Self> {
        Self::open_at(options, Path::new("."))
    }

    /// The workspace that a path from the command line is in, which is usually that of the current directory.
    pub fn open_for(options: &Options, path: Option<&Path>) -> Result<&'static Self> {
        let here = Self::open(options)?;
        let dir = path.map(|path| if path.is_file() { path.with_file_name(".") } else { path.into() });
        match dir.filter(|dir| dir.is_dir()) {
            Some(dir) if here.inside(&dir).is_err() => Self::open_at(options, &dir),
            Some(dir) if here.project.repository().is_err() => {
                let there = Self::open_at(options, &dir)?;
                Ok(if there.project.repository().is_ok() { there } else { here })
            }
            _ => Ok(here),
        }
    }

    pub fn open_at(options: &Options, dir: &Path) -> Result<&'static Self> {
        let project = Project::discover(dir)?;
        let config = options.config.as_deref().map(|file| -> Result<_> {
            let bytes = std::fs::read(file)
                .with_context(|| format!("cannot read the policy file {}", file.display()))?;
            let path = absolute(file)?;
            let name = project.root.relative(&path).unwrap_or(&path);
            Ok(Arc::new(Policy::parse(name, &decode(&bytes), infos())?))
        });
        let managed = options.managed_dir.as_deref().map(|dir| {
            let real = Disk(Faults::default()).resolve(&absolute(dir)?).into_dir();
            real.with_context(|| format!("--managed-dir: {} is not a directory", dir.display()))
        });
        let (config, managed) = (config.transpose()?, managed.transpose()?);
        let (library, memo, parsed, defaults) = Default::default();
        Ok(keep(Self { project, library, memo, config, managed, defaults, parsed }))
    }

    pub fn root(&self) -> String {
        self.project.root.to_string()
    }

    /// Fails if something that the answer rests on could not be read.
    pub fn verify(&self) -> Result<()> {
        Ok(self.project.faults.check()?)
    }

    pub(crate) fn is_checkout(&self) -> bool {
        self.project.repository().is_ok_and(|repository| !repository.is_bare)
    }

    pub fn snapshot(&self, which: &Which) -> Result<Snapshot> {
        Ok(match which {
            Which::Commit(rev) => {
                self.project.repository()?.snapshot(&self.project.repository()?.commit(rev)?)
            }
            Which::Index => self.project.repository()?.index()?,
            _ => self.project.working_tree(*which == Which::Personal)?,
        })
    }

    /// Whether the instruction files, skills, commands and subagents on disk differ from those of `head`.
    pub fn has_uncommitted_instructions(&self, head: &World) -> bool {
        let Ok(on_disk) = self.project.working_tree(false) else { return false };
        let (commit, present) = (head.snapshot(), on_disk.catalog());
        let imported = head.layout().files().iter().filter_map(|file| head.view().root.relative(&file.real));
        let named = head.catalog().iter().chain(head.paths_outside_layout());
        let named = named.chain(present.iter().filter(|path| path.ends_with(".md"))).map(String::as_str);
        let differs = |path| on_disk.blob_id(path) != commit.blob_id(path) && !commit.is_filtered(path);
        BTreeSet::from_iter(named.chain(imported)).into_par_iter().any(differs)
    }

    /// The policy in force for a snapshot. Equal files give the same `Arc`.
    pub fn policy(&self, snapshot: &Snapshot) -> Result<Arc<Policy>> {
        if let Some(config) = &self.config {
            return Ok(config.clone());
        }
        let target = match snapshot.node(FILE_NAME).map(|node| node.kind()) {
            None => return Ok(self.defaults.clone()),
            Some(Kind::Link) => real_file(&self.defaults.team_view(), snapshot, FILE_NAME),
            Some(_) => Some(FILE_NAME.into()),
        };
        let text = target
            .filter(|path| snapshot.node(path).is_some_and(|node| node.kind() == Kind::File))
            .and_then(|path| snapshot.text(&path));
        snapshot.faults().check()?;
        let text = text.with_context(|| {
            format!("{FILE_NAME} must be a file of at most 256 KiB inside the repository")
        })?;
        let mut parsed = lock(&self.parsed);
        if !parsed.contains_key(&text) {
            parsed.insert(text.clone(), Arc::new(Policy::parse(FILE_NAME, &text, infos())?));
        }
        Ok(parsed[&text].clone())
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
        let home = disk.resolve(&home).into_dir().unwrap_or(home);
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
            context_window: ctxgate_context::claude::DEFAULT_WINDOW,
            managed: Some(self.managed.clone().unwrap_or_else(|| AbsPath::new(MANAGED_DIR))),
            disk: Some(Arc::new(disk)),
            person: Some(person),
        })
    }

    /// The view of `world`, with Codex's system directory in place of Claude Code's managed one.
    pub fn codex_view(&self, world: &World) -> View {
        let system = world.view().person.as_ref().map(|_| AbsPath::new(ctxgate_context::codex::SYSTEM_DIR));
        View { managed: self.managed.clone().or(system), ..world.view().clone() }
    }

    pub fn team_world(&self, snapshot: Snapshot, policy: &Policy) -> World {
        World::new(snapshot, &self.team_view(policy), self.library.clone())
    }

    /// The snapshot that is asked for, with its policy.
    pub fn load(&self, which: &Which) -> Result<(&'static Arc<World>, Arc<Policy>)> {
        let snapshot = self.snapshot(which)?;
        let policy = self.policy(&snapshot)?;
        let view = if *which == Which::Personal {
            self.personal_view(&self.project.root, &self.project.faults)?
        } else {
            self.team_view(&policy)
        };
        let world = keep(Arc::new(World::new(snapshot, &view, self.library.clone())));
        self.verify()?;
        Ok((world, policy))
    }

    /// A path from the command line, as a path from the root.
    pub fn inside(&self, path: &Path) -> Result<String> {
        let (root, written, disk) = (&self.project.root, absolute(path)?, Disk(Faults::default()));
        // The way to the repository may lead through links. Those inside it stay as they are written.
        let through_links = || {
            written.lineage().find_map(|dir| {
                let real = disk.resolve(&AbsPath::new(&format!("{dir}/"))).into_dir()?;
                root.contains(&real).then(|| real.join(written[dir.len()..].trim_start_matches('/')))
            })
        };
        let found = Some(written.clone()).filter(|path| root.contains(path)).or_else(through_links);
        let inside = found.as_ref().and_then(|path| root.relative(path)).map(String::from);
        inside.with_context(|| {
            format!("{} is outside {root}. Use -C to work in another repository", path.display())
        })
    }
}
