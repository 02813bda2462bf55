//! Builds a [`Layout`]: first every place, then the imports, one hop at a time and each hop in parallel.

use super::{
    Account, File, FileId, Layout, Place, Reference, Rule, Target, is_importable,
    place::{Finder, Found, FoundRule, Probe},
};
use crate::{memory, prelude::*, settings::Layer};

pub(crate) const MAX_HOPS: usize = 4;

struct Builder<'a> {
    finder: &'a Finder<'a>,
    library: &'a Library,
    files: Vec<File>,
    by_real: FxHashMap<AbsPath, FileId>,
    /// The blob ids of the last files, which have not been read yet.
    unread: Vec<Option<ObjectId>>,
    blank: Arc<Document>,
    /// How much has been read, for the limits.
    bytes: Tally,
    references: Tally,
    patterns: Tally,
}

impl Layout {
    /// The layout that launches and reads in `dirs` need. Their ancestors must be among them.
    pub(crate) fn build(snapshot: &Snapshot, view: &View, library: &Library, dirs: &[AbsPath]) -> Self {
        let finder = &Finder::new(snapshot, view);
        let blank = Arc::new(Document::plain("".into()));
        let (files, by_real, unread, bytes, references, patterns) = Default::default();
        let mut builder =
            Builder { finder, library, files, by_real, unread, blank, bytes, references, patterns };

        let account = view.person.as_ref().map(|person| Account::find(person, finder));
        let managed = view.managed.as_ref().map(|dir| finder.global(dir, &dir.join(claude::DIR)));
        let mut managed = builder.place(managed.unwrap_or_default(), Scope::Managed);
        let user = account.as_ref().map(|account| Found {
            settings: account.settings.clone(),
            ..finder.global(&account.dir, &account.dir)
        });
        let mut user = builder.place(user.unwrap_or_default(), Scope::User);
        let is_allowed =
            finder.faults.allows(dirs.len(), limits::REFERENCES, "instruction files and imports");
        let dirs = if is_allowed && finder.faults.is_clear() { dirs } else { &[] };
        let found: Vec<Found> = dirs.par_iter().map(|dir| finder.project(dir)).collect();
        let places =
            dirs.iter().cloned().zip(found.into_iter().map(|found| builder.place(found, Scope::Project)));
        let mut places: Vec<(AbsPath, Place)> = places.filter(|(_, place)| !place.is_empty()).collect();
        builder.follow_imports();
        builder.sort_rules(places.iter_mut().map(|(_, place)| place).chain([&mut managed, &mut user]));

        let main = view.person.as_ref().map_or(Some(&view.root), |person| person.main.as_ref());
        let main_settings = main.and_then(|main| {
            finder.settings(main.join(claude::DIR).join(claude::LOCAL_SETTINGS), Layer::Local)
        });
        let managed_settings =
            view.managed.as_ref().map(|dir| finder.managed_settings(dir)).unwrap_or_default();
        let managed_text = managed_settings.iter().rev().find_map(|file| file.get(&["claudeMd"])?.as_str());
        let managed_text = managed_text.map(|text| {
            let document = Arc::new(Document::plain(text.into()));
            builder.push(AbsPath::label("<managed-settings>"), Scope::Managed, document)
        });
        let mut memories = FxHashMap::default();
        if let (Some(account), Some(person)) = (&account, &view.person) {
            let settings = places.iter().flat_map(|(_, place)| place.settings_files());
            let named = settings
                .chain(&user.settings)
                .chain(&main_settings)
                .chain(&managed_settings)
                .filter_map(|file| file.memory_dir(&person.home));
            let mains = if person.main.is_some() { person.main.as_slice() } else { dirs };
            for dir in named.chain(mains.iter().map(|main| account.default_memory_dir(main))) {
                if !memories.contains_key(&dir)
                    && let Some(index) = builder.memory(&dir)
                {
                    memories.insert(dir, index);
                }
            }
        }
        let scoped = places.iter().filter(|(_, place)| !place.scoped.is_empty());
        Self {
            view: view.clone(),
            files: builder.files.into(),
            by_real: Arc::new(builder.by_real),
            scoped_dirs: scoped.map(|(dir, _)| dir.clone()).collect(),
            places: places.into_iter().map(|(dir, place)| (dir, Arc::new(place))).collect(),
            managed: Arc::new(managed),
            managed_settings,
            managed_text,
            user: Arc::new(user),
            main_settings,
            meter: finder.meter.clone(),
            account,
            memories,
            probed: Arc::new(finder.files.take_probed()),
        }
    }
}

impl Builder<'_> {
    fn push(&mut self, real: AbsPath, scope: Scope, shape: Arc<Document>) -> Reference {
        let id = FileId(self.files.len() as u32);
        self.files.push(File { real: real.clone(), scope, imports: Vec::new(), shape, references: 0 });
        Reference { path: real, target: Target::File(id) }
    }

    fn refer(&mut self, (path, resolved): Probe, scope: Scope, may_open: bool) -> Reference {
        let target = match resolved {
            Resolved::File(real, blob) => {
                if may_open && !self.by_real.contains_key(&real) {
                    self.by_real.insert(real.clone(), FileId(self.files.len() as u32));
                    self.unread.push(blob);
                    self.push(real.clone(), scope, self.blank.clone());
                }
                self.by_real.get(&real).map_or(Target::TooDeep, |&id| {
                    self.files[id.index()].references += 1;
                    Target::File(id)
                })
            }
            Resolved::Dir(_) => Target::Directory,
            Resolved::Missing => Target::Missing,
            Resolved::BrokenLink => Target::BrokenLink,
            Resolved::Special => Target::Special,
            Resolved::Uncounted(why) => Target::Uncounted(why),
        };
        Reference { path, target }
    }

    /// A file that a place offers by its name. Imports are counted with the document that holds them.
    fn offered(&mut self, probe: Probe, scope: Scope) -> Reference {
        self.references.add(1);
        self.refer(probe, scope, true)
    }

    fn place(&mut self, found: Found, scope: Scope) -> Place {
        let claude = found.claude.into_iter().map(|probe| self.offered(probe, scope)).collect();
        let rules = found.rules.into_iter().map(|FoundRule { probe: (entry, resolved), via }| {
            let reference = match &resolved {
                Resolved::File(real, _) if !is_importable(real) => {
                    Reference { path: entry.clone(), target: Target::RefusedType }
                }
                Resolved::File(real, _) => {
                    self.offered(self.finder.unless_filtered((real.clone(), resolved)), scope)
                }
                _ => self.offered((entry.clone(), resolved), scope),
            };
            Rule { reference, entry, via, inert: false }
        });
        Place {
            claude,
            rules: rules.collect(),
            local: found.local.map(|probe| self.offered(probe, Scope::Local)),
            agents: found.agents.into_iter().map(|probe| self.offered(probe, scope)).collect(),
            scoped: Vec::new(),
            settings: found.settings,
            local_settings: found.local_settings,
        }
    }

    fn is_within_limits(&self) -> bool {
        let faults = self.finder.faults;
        faults.allows(self.bytes.total(), limits::INSTRUCTION_BYTES, "bytes of instructions")
            && faults.allows(self.references.total(), limits::REFERENCES, "instruction files and imports")
            && faults.allows(self.patterns.total(), limits::PATTERNS, "`paths` patterns")
    }

    /// A file's document and where its imports lead, unless a limit has been passed.
    fn read(&self, real: &AbsPath, blob: Option<ObjectId>) -> Option<(Arc<Document>, Vec<Probe>)> {
        let Finder { files, faults, .. } = self.finder;
        let document = self.is_within_limits().then(|| self.library.get(blob, || files.read(real)))?;
        let lines = document.paths().iter().flat_map(|pattern| &pattern.lines);
        let patterns = lines.map(|line| 1 + line.len() / 128).sum();
        self.bytes.add(document.source.len());
        self.references.add(document.imports.len());
        self.patterns.add(patterns);
        if patterns > 0 && document.body_start() > limits::SETTINGS_BYTES {
            let of = format!("bytes of frontmatter in {}", files.view.show(real));
            faults.past_limit(limits::SETTINGS_BYTES, &of);
        }
        let probes = document.imports.iter().map(|import| locate(files, real, &import.target));
        self.is_within_limits().then(|| (document.clone(), probes.collect()))
    }

    fn follow_imports(&mut self) {
        for hops in 0..=MAX_HOPS {
            let blobs = std::mem::take(&mut self.unread);
            let first = self.files.len() - blobs.len();
            let unknown = blobs.iter().flatten().copied().filter(|id| self.library.known(id).is_none());
            self.finder.files.snapshot.prefetch(unknown);
            let read =
                self.files[first..].par_iter().zip(blobs).map(|(file, blob)| self.read(&file.real, blob));
            for (at, read) in (first..).zip(read.collect::<Vec<_>>()) {
                let Some((document, probes)) = read else { continue };
                let scope = self.files[at].scope;
                let imports = probes.into_iter().map(|probe| match probe {
                    (path, Resolved::File(..)) if !is_importable(&path) => {
                        Reference { path, target: Target::RefusedType }
                    }
                    probe => self.refer(self.finder.unless_filtered(probe), scope, hops < MAX_HOPS),
                });
                self.files[at].imports = imports.collect();
                self.files[at].shape = document;
            }
        }
    }

    /// Notes which rules a session can pass over, and which files have patterns to match.
    fn sort_rules<'p>(&self, places: impl Iterator<Item = &'p mut Place>) {
        for place in places {
            let mut seen = FxHashSet::default();
            let mut pending: Vec<FileId> =
                place.rules.iter().rev().filter_map(|rule| rule.reference.file()).collect();
            while let Some(id) = pending.pop() {
                let file = &self.files[id.index()];
                if seen.insert(id) {
                    place.scoped.extend((!file.shape.paths().is_empty()).then_some(id));
                    pending.extend(file.imports.iter().filter_map(Reference::file));
                }
            }
            for rule in &mut place.rules {
                rule.inert = rule.reference.file().map(|id| &self.files[id.index()]).is_some_and(|file| {
                    file.references == 1
                        && !file.shape.paths().is_empty()
                        && file.imports.iter().all(|i| i.file().is_none())
                });
            }
        }
    }

    fn memory(&mut self, dir: &AbsPath) -> Option<Reference> {
        let (path, Resolved::File(real, blob)) = self.finder.probe(dir, memory::INDEX)? else { return None };
        let index = self.library.get(blob, || self.finder.files.read(&real));
        Some(Reference { path, ..self.push(real, Scope::Memory, Arc::new(memory::as_loaded(&index))) })
    }
}

/// Where an import in the file at `importer` leads.
fn locate(files: &Mounted, importer: &AbsPath, target: &str) -> Probe {
    let (view, dir) = (files.view, importer.parent());
    let path = match (target.strip_prefix("~/"), &view.person) {
        (Some(rest), Some(person)) => person.home.join(rest),
        (None, Some(_)) => dir.join(target),
        (from_home, None) => {
            let base = view.managed.as_ref().filter(|managed| managed.contains(&dir)).unwrap_or(&view.root);
            let inside = base.relative(&dir).and_then(|dir| path::join(dir, target));
            match inside.filter(|_| from_home.is_none() && !AbsPath::is_absolute(target)) {
                Some(inside) => base.join(&inside),
                None => return (AbsPath::label(target), Resolved::Uncounted(Uncounted::Outside)),
            }
        }
    };
    let resolved = files.resolve(&path);
    (path, resolved)
}
