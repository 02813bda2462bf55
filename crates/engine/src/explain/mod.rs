//! `explain`: turns paths from the command line into a launch and its reads, in a world that reaches them.

mod whereabouts;

use ctxgate_context::{
    Files, History, Options as Start, Reason, Session, Step, Uncounted,
    memory::{Inventory, Store},
    snapshot::Faults,
};
use ctxgate_source::{Disk, absolute, os_path};
pub use whereabouts::{Whereabouts, import_place};

use crate::{memory, prelude::*, tasks};

/// What is asked, with paths as they were typed.
pub struct Question {
    /// A directory to launch in, or a file to read from the root.
    pub path: Option<PathBuf>,
    pub launch: Option<PathBuf>,
    pub reads: Vec<PathBuf>,
    pub add_dirs: Vec<PathBuf>,
    /// Also read all that has changed since the merge base with this revision.
    pub changed: Option<String>,
    pub which: Which,
}

/// A start of the client and its reads, as paths in the world's view.
pub struct Request {
    pub launch: AbsPath,
    pub reads: Vec<AbsPath>,
    pub add_dirs: Vec<AbsPath>,
    /// The file that was named in place of a directory. It is the first of the reads.
    pub subject: Option<AbsPath>,
}

/// A request with all that it takes to answer it.
pub struct Inquiry {
    pub workspace: &'static Workspace,
    pub world: &'static World,
    pub policy: Arc<Policy>,
    pub request: Request,
}

/// What the personal view adds to an answer.
#[derive(Serialize)]
pub struct Personal {
    /// What the team view counts for the same launch and reads.
    pub team_tokens: Option<Tokens>,
    /// What approving external imports would add.
    pub unapproved_tokens: Tokens,
    pub memory: Vec<Inventory>,
}

impl Request {
    /// The directories whose instruction files the request can reach.
    fn dirs(&self) -> Vec<AbsPath> {
        let reads = self.reads.iter().map(AbsPath::parent);
        reads.chain(self.add_dirs.iter().cloned()).chain([self.launch.clone()]).collect()
    }

    /// The launch, then each read.
    pub fn replay(&self, world: &World, start: Start) -> Vec<Step> {
        let start = Start { add_dirs: self.add_dirs.clone(), ..start };
        let session = Session::start(world.layout(), self.launch.clone(), &start);
        let mut history = History::default();
        let reads = self.reads.iter().map(|file| match world.resolve(file) {
            Resolved::Dir(_) => Step { refusal: Some(Reason::Directory), ..Step::default() },
            _ => session.read(file, &mut history),
        });
        std::iter::once(session.at_launch().clone()).chain(reads).collect()
    }

    /// What it costs, with external imports approved or as they really are.
    fn tokens(&self, world: &World, approved: Option<bool>) -> Tokens {
        tokens_of(world, &self.replay(world, Start { approved, ..Start::default() }))
    }
}

/// What some steps load in all.
pub fn tokens_of(world: &World, steps: &[Step]) -> Tokens {
    steps.iter().flat_map(|step| &step.loads).map(|load| world.document(load.file).tokens()).sum()
}

impl Question {
    pub fn open(&self, options: &Options) -> Result<Inquiry> {
        match self.which {
            Which::Personal => self.in_personal_view(options),
            _ => self.in_team_view(options),
        }
    }

    fn start(&self) -> Option<&Path> {
        self.launch.as_deref().or(self.path.as_deref())
    }

    fn in_team_view(&self, options: &Options) -> Result<Inquiry> {
        let workspace = Workspace::open_for(options, self.start())?;
        let snapshot = workspace.snapshot(&self.which)?;
        let policy = workspace.policy(&snapshot)?;
        let view = workspace.team_view(&policy);
        let place = |path: &Path| Ok(view.root.join(&workspace.inside(path)?));
        let request = self.request(workspace, &view.root, &place, &|path| view.resolve(&snapshot, path));
        workspace.verify()?;
        let request = request?;
        let world = keep(World::reaching(snapshot, &view, workspace.library.clone(), &request.dirs()));
        Ok(Inquiry { workspace, world, policy, request })
    }

    fn in_personal_view(&self, options: &Options) -> Result<Inquiry> {
        let disk = Disk(Faults::default());
        // Approvals and memory belong to the repository of the launch directory, which need not be this one.
        let start = self.start().map(absolute).transpose()?;
        let start = start.and_then(|path| disk.resolve(&path).into_dir()).map(|real| os_path(&real));
        let mut workspace = Workspace::open_at(options, start.as_deref().unwrap_or(Path::new(".")))?;
        if workspace.project.repository().is_err() {
            workspace = Workspace::open_for(options, start.as_deref())?;
        }
        let project = &workspace.project;
        let request =
            self.request(workspace, &project.root, &|path| Ok(absolute(path)?), &|path| disk.resolve(path))?;
        // Outside git the root can be a whole home, which is too much to walk for what lies nearby.
        let snapshot = if workspace.is_checkout() {
            project.working_tree(true)?
        } else {
            Snapshot::empty(project.faults.clone())
        };
        let policy = workspace.policy(&snapshot)?;
        let view = workspace.personal_view(&project.root, &project.faults)?;
        let world = keep(World::reaching(snapshot, &view, workspace.library.clone(), &request.dirs()));
        Ok(Inquiry { workspace, world, policy, request })
    }

    /// `place` gives a path's place in the view, and `resolve` where that leads.
    fn request(
        &self,
        workspace: &Workspace,
        root: &AbsPath,
        place: &dyn Fn(&Path) -> Result<AbsPath>,
        resolve: &dyn Fn(&AbsPath) -> Resolved,
    ) -> Result<Request> {
        let dir = |path: &Path| match resolve(&place(path)?) {
            Resolved::Dir(real) => Ok(real),
            other => Err(self.no_directory(path, &other)),
        };
        let mut reads = self.reads.iter().map(|path| place(path)).collect::<Result<Vec<_>>>()?;
        let subject = self.path.as_deref().map(place).transpose()?;
        let subject = subject.filter(|path| matches!(resolve(path), Resolved::File(..)));
        reads.splice(..0, subject.clone());
        if let Some(rev) = &self.changed {
            reads.extend(tasks::since(workspace, &self.which, rev)?.files.iter().map(|file| root.join(file)));
        }
        let launch = match self.start().filter(|_| subject.is_none()) {
            Some(path) => dir(path)?,
            None if reads.is_empty() && self.changed.is_none() => dir(Path::new("."))?,
            None => root.clone(),
        };
        let add_dirs = self.add_dirs.iter().map(|path| dir(path)).collect::<Result<_>>()?;
        Ok(Request { launch, reads, add_dirs, subject })
    }

    fn no_directory(&self, path: &Path, resolved: &Resolved) -> anyhow::Error {
        let shown = path.display();
        match (resolved, &self.which) {
            (Resolved::File(..), _) => anyhow!("{shown} is not a directory"),
            (Resolved::Uncounted(Uncounted::Submodule), _) => {
                anyhow!("{shown} is in another repository. Use -C to work there")
            }
            (Resolved::Uncounted(Uncounted::Outside), _) => {
                anyhow!("{shown} leads out of the repository, which only --personal follows")
            }
            (_, Which::Commit(rev)) if path.exists() => anyhow!("{shown} is not in {rev}"),
            (_, Which::Index) if path.exists() => anyhow!("{shown} is not in the index"),
            (_, Which::WorkingTree) if path.exists() => {
                anyhow!("{shown} is not in this snapshot: git ignores it, or has no file in it")
            }
            _ => anyhow!("{shown}: no such file or directory"),
        }
    }
}

impl Inquiry {
    /// `None` in the team view.
    pub fn personal(&self) -> Result<Option<Personal>> {
        let Self { world, request, .. } = self;
        if world.view().person.is_none() {
            return Ok(None);
        }
        Ok(Some(Personal {
            team_tokens: self.team_tokens()?,
            unapproved_tokens: request.tokens(world, Some(true)).over(request.tokens(world, None)),
            memory: memory::stores(world, &request.launch, &[]).iter().map(Store::inventory).collect(),
        }))
    }

    fn team_tokens(&self) -> Result<Option<Tokens>> {
        let Self { workspace, request, policy, .. } = self;
        let (project, view) = (&workspace.project, workspace.team_view(policy));
        let mounted = |path: &AbsPath| Some(view.root.join(project.root.relative(path)?));
        let Some(launch) = mounted(&request.launch).filter(|_| workspace.is_checkout()) else {
            return Ok(None);
        };
        let [reads, add_dirs] =
            [&request.reads, &request.add_dirs].map(|paths| paths.iter().filter_map(mounted).collect());
        let shared = Request { launch, reads, add_dirs, subject: None };
        let world =
            World::reaching(project.working_tree(false)?, &view, workspace.library.clone(), &shared.dirs());
        Ok(Some(shared.tokens(keep(world), None)))
    }
}
