//! One snapshot as a check sees it.

use std::{
    ops::Range,
    sync::{Arc, LazyLock, OnceLock},
};

use ctxgate_context::{
    AbsPath, Document, Explain, FileId, History, Reference, Resolved, Rule, Session, Step, View, World,
    document::Import, memory::Store, settings::SettingsFile, snapshot::Ignored,
};
use ctxgate_policy::{Finding, Fix, Policy, Spot, Waivers, text::is_prose};
use jiff::civil::Date;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{focus::Focus, memo::Memo, timeline::Timeline};

pub struct Side<'a> {
    pub world: &'a World,
    pub policy: &'a Policy,
    pub memo: &'a Memo,
    /// The day by which exceptions expire.
    pub today: Date,
    /// The commits before it, with `--history`.
    pub timeline: Option<&'a Timeline>,
    /// The memory directories, in the personal view.
    pub stores: &'a [Store],
    /// What the snapshot's `.gitignore` files say.
    pub ignored: Ignored,
    root_session: OnceLock<Session<'a>>,
    loaded_unignored: OnceLock<Vec<bool>>,
    reach: OnceLock<Vec<usize>>,
}

impl<'a> Side<'a> {
    pub fn new(world: &'a World, policy: &'a Policy, memo: &'a Memo, today: Date) -> Self {
        Self {
            world,
            policy,
            memo,
            today,
            stores: &[],
            timeline: None,
            ignored: Ignored::new(world.snapshot()),
            root_session: OnceLock::new(),
            loaded_unignored: OnceLock::new(),
            reach: OnceLock::new(),
        }
    }

    /// With the memory directories of the personal view.
    pub fn with_stores(self, stores: &'a [Store]) -> Self {
        Self { stores, ..self }
    }

    pub fn with_timeline(self, timeline: Option<&'a Timeline>) -> Self {
        Self { timeline, ..self }
    }

    pub fn waivers(&self) -> Waivers<'a> {
        Waivers::new(self.policy, self.today)
    }

    /// The instruction file at a path as output shows it.
    pub fn document_at(&self, path: &str) -> Option<&'a Arc<Document>> {
        Some(self.world.document(self.world.file_at(path)?))
    }

    pub fn files(&self, focus: &Focus) -> Vec<FileId> {
        match focus {
            Focus::Files(files) => files.clone(),
            Focus::Everything => self.world.layout().file_ids().collect(),
        }
    }

    /// Runs `inspect` on each file in parallel, and keeps what it finds in files that can load. It must not
    /// ask for the atlas.
    pub fn each_file(
        &self,
        focus: &Focus,
        inspect: impl Fn(FileId) -> Option<Finding> + Sync,
    ) -> Vec<Finding> {
        let files = self.files(focus).into_par_iter().with_min_len(8);
        let mut found: Vec<_> = files.filter_map(|id| Some(inspect(id)?.reach_of(id))).collect();
        found.retain(|finding| finding.file.is_some_and(|id| self.is_live(id)));
        found
    }

    /// Each import of a file as it is written, with where it leads.
    pub fn imports(&self, id: FileId) -> impl Iterator<Item = (&'a Import, &'a Reference)> + use<'a> {
        self.world.document(id).imports.iter().zip(&self.world.layout().file(id).imports)
    }

    /// The files that a file's own imports lead to.
    pub fn imported_by(&self, id: FileId) -> impl Iterator<Item = FileId> + use<'a> {
        self.world.layout().file(id).imports.iter().filter_map(Reference::file)
    }

    /// The rules of all directories, in the order of those.
    pub fn rules(&self) -> impl Iterator<Item = &'a Rule> + use<'a> {
        self.world.layout().places().into_iter().flat_map(|(_, place)| &place.rules)
    }

    pub fn real(&self, id: FileId) -> &'a AbsPath {
        &self.world.layout().file(id).real
    }

    /// A path from the root, if it is inside the repository.
    pub fn inside<'p>(&self, path: &'p AbsPath) -> Option<&'p str> {
        self.world.view().root.relative(path)
    }

    /// The reverse of [`Side::inside`].
    pub fn absolute(&self, path: &str) -> AbsPath {
        self.world.view().root.join(path)
    }

    pub fn is_git_ignored(&self, path: &AbsPath) -> bool {
        self.inside(path).is_some_and(|path| self.ignored.contains(path))
    }

    pub fn show(&self, path: &AbsPath) -> String {
        self.world.view().show(path)
    }

    /// Whether a path that leads nowhere on disk leads to a file in git's objects, as in a sparse checkout.
    pub fn is_left_out(&self, path: &AbsPath) -> bool {
        let view = self.world.view();
        view.person.is_some() && {
            let tracked = View { root: view.root.clone(), ..View::team("", view.agents_mode) };
            matches!(tracked.resolve(self.world.snapshot(), path), Resolved::File(_, Some(_)))
        }
    }

    pub fn is_prose(&self, id: FileId) -> bool {
        is_prose(self.real(id))
    }

    /// Each file's document, or a blank one if it holds no prose.
    pub fn prose_of(&self, files: &[FileId]) -> Vec<&'a Arc<Document>> {
        static BLANK: LazyLock<Arc<Document>> = LazyLock::new(|| Arc::new(Document::plain("".into())));
        files.iter().map(|&id| if self.is_prose(id) { self.world.document(id) } else { &*BLANK }).collect()
    }

    /// The same for all files, by their ids.
    pub fn prose_documents(&self) -> Vec<&'a Arc<Document>> {
        self.prose_of(&self.files(&Focus::Everything))
    }

    pub fn spot(&self, id: FileId) -> Spot {
        Spot::file(self.world.show(id), self.world.document(id))
    }

    pub fn spot_at(&self, id: FileId, span: Range<usize>) -> Spot {
        self.spot(id).at(span)
    }

    /// The repair that makes these edits in a file, unless there are none or it is outside the repository.
    pub fn fix(&self, id: FileId, edits: Vec<(Range<usize>, String)>) -> Option<Fix> {
        self.inside(self.real(id)).filter(|_| !edits.is_empty()).map(|path| Fix::edit(path, edits))
    }

    /// At the last of `strings`, each of which is looked for after the one before.
    pub fn settings_spot(&self, file: &SettingsFile, strings: &[&str]) -> Spot {
        Spot::file(self.show(&file.path), &file.document).at(file.span(strings))
    }

    /// The client, started at the root.
    pub fn root_session(&self) -> &Session<'a> {
        self.root_session.get_or_init(|| self.world.explain(self.world.view().root.clone(), Explain::Nothing))
    }

    /// All that loads and is skipped on a launch, and perhaps one read. What the read does comes first.
    pub fn replay(&self, launch: AbsPath, read: Option<AbsPath>) -> Step {
        let session = self.world.explain(launch, Explain::Everything);
        let mut step = read.map(|file| session.read(&file, &mut History::default())).unwrap_or_default();
        let Step { loads, skips, .. } = session.into_launch();
        step.loads.extend(loads);
        step.skips.extend(skips);
        step
    }

    /// How many directories `dir` and those under it are.
    pub fn directories_under(&self, dir: &AbsPath) -> usize {
        let snapshot = self.world.snapshot();
        self.inside(dir).and_then(|dir| snapshot.dir(dir)).map_or(0, |dir| snapshot.count_dirs(dir))
    }

    /// Whether the team means a file to load: the root's settings do not drop it, it is no hidden
    /// `AGENTS.md`, and it is not imported only by files like that.
    pub fn is_live(&self, id: FileId) -> bool {
        self.world.live().contains(id)
    }

    /// Whether the policy's `ignore` hides a finding. A cost's directories have been sifted already.
    pub fn is_ignored(&self, finding: &Finding) -> bool {
        let leaks = || match finding.file {
            _ if !finding.info.is_about_leak => false,
            Some(id) => self.loads_unignored(id),
            None => !self.ignores_directory(&finding.home),
        };
        !finding.info.guards_policy
            && finding.rows.is_empty()
            && self.policy.ignore.contains(&finding.spot.path, false)
            && !leaks()
    }

    pub fn ignores_directory(&self, dir: &str) -> bool {
        !dir.is_empty() && self.policy.ignore.contains(dir, true)
    }

    /// Whether a file loads in some directory that the policy does not ignore.
    fn loads_unignored(&self, id: FileId) -> bool {
        let find = || {
            let (mut files, mut seen) =
                (vec![false; self.world.layout().file_ids().len()], FxHashSet::default());
            let areas = self.policy.survey(self.world.atlas(), "").filter(|(.., is_ignored)| !is_ignored);
            let contexts = areas.flat_map(|(area, ..)| area.contexts());
            for context in contexts.filter(|context| seen.insert(context.id())) {
                context.files().for_each(|id| files[id.index()] = true);
            }
            files
        };
        self.loaded_unignored.get_or_init(find)[id.index()]
    }

    /// In how many directories a launch or a read loads the file.
    pub fn reach(&self, id: FileId) -> usize {
        self.reach.get_or_init(|| self.world.atlas().reach(self.world.layout()))[id.index()]
    }
}
