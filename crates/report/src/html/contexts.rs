//! Asks the loader to explain each distinct context once, and keeps its answers in compact tables.

use ctxgate_context::{Area, Context, Explain, History, Load, Reason, Session, Skip, Step, pattern::Name};
use ctxgate_policy::is_credential_file;

use super::{files::File, pool::Pool};
use crate::{
    model::{Scan, importer, is_prose, reason},
    prelude::*,
};

#[derive(Default, Serialize)]
pub(super) struct Tables {
    /// The first is the launch at the root, which every read adds to.
    contexts: Pool<Explained>,
    loads: Pool<Loaded>,
    skips: Pool<Skipped>,
    /// Sets of scoped rules, as indexes of files.
    rules: Pool<Vec<usize>>,
    reasons: Pool<String>,
    /// The path of each link that loads, with the file that it leads to.
    links: Pool<(String, usize)>,
}

/// A context's tokens, and what its own step loads and skips. Then the scoped rules on its way, or why the
/// read is refused.
#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
enum Explained {
    Step(Tokens, Vec<usize>, Vec<usize>, usize),
    Refused(Tokens, [usize; 0], [usize; 0], String),
}

/// What a step comes across besides what it loads: its skips, and its set of scoped rules.
type Around = (Vec<usize>, usize);

/// The file, the reason, and how many imports away it is.
#[derive(PartialEq, Eq, Hash, Serialize)]
struct Loaded(usize, usize, usize);

/// The path and the reason.
#[derive(PartialEq, Eq, Hash, Serialize)]
struct Skipped(String, usize);

/// Context ids serve only as keys here. What is written is numbered in the order of the directories.
pub(super) struct Contexts<'a> {
    scan: &'a Scan<'a>,
    world: &'a World,
    from_root: Session<'a>,
    root_launch: Arc<Context>,
    tables: Tables,
    files: Pool<FileId>,
    secretly_named: HashSet<FileId>,
    launches: HashMap<(usize, bool), usize>,
    reads: HashMap<usize, usize>,
    /// By launch context, and whether it is for a read. A replay looks at every rule, which is too slow to
    /// do for each of a directory's reads, and what lies on the way does not depend on the file.
    around: HashMap<(usize, bool), Around>,
}

impl<'a> Contexts<'a> {
    pub fn new(scan: &'a Scan<'a>) -> Self {
        let world = scan.world;
        let mut contexts = Self {
            scan,
            world,
            from_root: world.explain(world.view().root.clone(), Explain::Everything),
            root_launch: world.launch_context(""),
            tables: Tables::default(),
            files: Pool::default(),
            secretly_named: HashSet::new(),
            launches: HashMap::new(),
            reads: HashMap::new(),
            around: HashMap::new(),
        };
        if let Some(area) = world.atlas().areas().next() {
            contexts.launch(area);
        }
        contexts
    }

    pub fn launch(&mut self, area: &Area) -> usize {
        let (world, dir) = (self.world, self.world.view().root.join(area.path()));
        // A directory shares its context with those below, but only it has the files "in" it.
        let key = (area.launch.id(), world.layout().place(&dir).is_some());
        if let Some(&known) = self.launches.get(&key) {
            return known;
        }
        let loads = self.loads(area.launch.loads(), &dir, false);
        let (skips, rules) =
            self.around(area, false, |_| world.explain(dir, Explain::Everything).into_launch());
        let explained = Explained::Step(world.costs().of(&area.launch), loads, skips, rules);
        let index = self.tables.contexts.add(explained);
        self.launches.insert(key, index);
        index
    }

    /// `cause` is the file that is read, unless any file will do.
    pub fn read(&mut self, area: &Area, read: &Arc<Context>, cause: Option<&str>) -> usize {
        if let Some(&known) = self.reads.get(&read.id()) {
            return known;
        }
        let (world, view, tokens) = (self.world, self.world.view(), self.world.costs().of(read));
        let file = view.root.join(area.path()).join(cause.unwrap_or(Name::IMAGINARY));
        let replay = |session: &Session| session.read(&file, &mut History::default());
        // All refused reads have the root's launch for their context, whatever refuses them.
        if Arc::ptr_eq(read, &self.root_launch) {
            let refusal = replay(&self.from_root).refusal.map(|reason| reason.describe(view));
            let refusal = Secrets::mask(&refusal.unwrap_or_default());
            return self.tables.contexts.add(Explained::Refused(tokens, [], [], refusal));
        }
        let loads = self.loads(read.loads().skip(self.root_launch.loads().count()), &view.root, true);
        // A read of an instruction file skips that file, which no other read here does.
        let is_instructions = cause.is_some()
            && world.real_file(&file).is_some_and(|real| world.layout().find(&real).is_some());
        let (skips, rules) = if is_instructions {
            let step = replay(&self.from_root);
            (self.skips(&step), self.rules(&step))
        } else {
            self.around(area, true, replay)
        };
        let index = self.tables.contexts.add(Explained::Step(tokens, loads, skips, rules));
        self.reads.insert(read.id(), index);
        index
    }

    pub fn finish(self) -> (Tables, Vec<File>) {
        let file = |&id| File::new(self.scan, id, self.secretly_named.contains(&id));
        let files = self.files.in_order().into_iter().map(file).collect();
        (self.tables, files)
    }

    fn around(&mut self, area: &Area, is_read: bool, replay: impl FnOnce(&Session) -> Step) -> Around {
        let key = (area.launch.id(), is_read);
        if let Some(known) = self.around.get(&key) {
            return known.clone();
        }
        let step = replay(&self.from_root);
        let around = (self.skips(&step), self.rules(&step));
        self.around.insert(key, around.clone());
        around
    }

    fn loads<'l>(
        &mut self,
        all: impl Iterator<Item = &'l Load> + Clone,
        launch: &AbsPath,
        is_read: bool,
    ) -> Vec<usize> {
        let mut loads = Vec::new();
        for load in all.clone() {
            let mut reason = reason(self.world, load, launch, is_read.then_some(""));
            if load.path != self.world.layout().file(load.file).real {
                let link = Secrets::mask(&self.world.view().show(&load.path));
                reason += &format!(", through the link {link}");
                self.tables.links.add((link, self.files.add(load.file)));
                self.secretly_named.extend(is_credential_file(&load.path).then_some(load.file));
            }
            let depth = load.chain(all.clone()).len();
            let loaded = Loaded(self.files.add(load.file), self.tables.reasons.add(reason), depth);
            loads.push(self.tables.loads.add(loaded));
        }
        loads
    }

    /// What is kept from loading, as against waiting for a read or having loaded another way.
    fn skips(&mut self, step: &Step) -> Vec<usize> {
        let (world, mut skips, mut seen) = (self.world, Vec::new(), HashSet::new());
        let is_loaded = |skip: &Skip| {
            step.loads
                .iter()
                .any(|load| [&load.path, &world.layout().file(load.file).real].contains(&&skip.path))
        };
        for skip in &step.skips {
            if matches!(skip.reason, Reason::Unmatched | Reason::AlreadyVisited)
                || is_prose(world, skip)
                || is_loaded(skip)
                || !seen.insert(&skip.path)
            {
                continue;
            }
            let reason = skip.reason.describe(world.view()) + &importer(world, skip);
            let reason = self.tables.reasons.add(Secrets::mask(&reason));
            skips.push(self.tables.skips.add(Skipped(Secrets::mask(&world.view().show(&skip.path)), reason)));
        }
        skips
    }

    /// The scoped rules that a step came across, whether they matched or not.
    fn rules(&mut self, step: &Step) -> usize {
        let unmatched = step.skips.iter().filter(|skip| matches!(skip.reason, Reason::Unmatched));
        let ids = unmatched.filter_map(|skip| skip.file).chain(step.loads.iter().map(|load| load.file));
        let scoped = ids.filter(|&id| !self.world.document(id).paths().is_empty());
        let mut rules: Vec<usize> = scoped.map(|id| self.files.add(id)).collect();
        rules.sort_unstable();
        rules.dedup();
        self.tables.rules.add(rules)
    }
}
