//! Builds a [`Layout`]: first every place, then the imports, one hop at a time and each hop in parallel.

use std::sync::{Arc, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Account, File, FileId, Layout, Place, Reference, Rule, Target, is_importable,
    place::{Finder, Found, Probe},
};
use crate::{
    AbsPath, Document, Files, Library, Resolved, Scope, Snapshot, Uncounted, View, claude, files::Mounted,
    limits, memory, path, pattern::Meter, settings::Layer, snapshot::ObjectId,
};

pub(crate) const MAX_HOPS: usize = 4;

struct Builder<'a> {
    finder: Finder<'a>,
    snapshot: &'a Snapshot,
    library: &'a Library,
    files: Vec<File>,
    by_real: FxHashMap<AbsPath, FileId>,
    /// The blob ids of the last files, which have not been read yet.
    unread: Vec<Option<ObjectId>>,
    blank: Arc<Document>,
    references: usize,
}

impl Layout {
    /// The layout that launches and reads in `dirs` need. Their ancestors must be among them.
    pub(crate) fn build(snapshot: &Snapshot, view: &View, library: &Library, dirs: &[AbsPath]) -> Self {
        let mounted = Mounted::new(snapshot, view);
        let files: &dyn Files = view.disk.as_deref().filter(|_| view.person.is_some()).unwrap_or(&mounted);
        let meter = &Meter::new(snapshot.faults().clone());
        let finder =
            Finder { view, files, faults: snapshot.faults(), meter, settings_bytes: &Default::default() };
        let blank = Arc::new(Document::plain("".into()));
        let (files, by_real, unread) = Default::default();
        let mut builder = Builder { finder, snapshot, library, files, by_real, unread, blank, references: 0 };

        let account = view.person.as_ref().map(|person| Account::find(person, &finder));
        let managed = view.managed.as_ref().map(|dir| finder.global(dir, &dir.join(claude::DIR)));
        let mut managed = builder.place(managed.unwrap_or_default(), Scope::Managed);
        let user = account.as_ref().map(|account| Found {
            settings: account.settings.clone(),
            ..finder.global(&account.dir, &account.dir)
        });
        let mut user = builder.place(user.unwrap_or_default(), Scope::User);
        if dirs.len() > limits::REFERENCES {
            finder.faults.past_limit(limits::REFERENCES, "instruction files and imports");
        }
        let dirs = if finder.faults.is_clear() { dirs } else { &[] };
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
        let managed_text =
            managed_settings.iter().rev().find_map(|file| file.get(&["claudeMd"])?.as_str()).map(|text| {
                builder.push(
                    AbsPath::label("<managed-settings>"),
                    Scope::Managed,
                    Arc::new(Document::plain(text.into())),
                )
            });
        let mut memories = FxHashMap::default();
        if let (Some(account), Some(person)) = (&account, &view.person) {
            let settings =
                places.iter().flat_map(|(_, place)| place.settings.iter().chain(&place.local_settings));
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
        Self {
            view: view.clone(),
            files: builder.files.into(),
            by_real: Arc::new(builder.by_real),
            scoped_dirs: places
                .iter()
                .filter(|(_, place)| !place.scoped.is_empty())
                .map(|(dir, _)| dir.clone())
                .collect(),
            places: places.into_iter().map(|(dir, place)| (dir, Arc::new(place))).collect(),
            managed: Arc::new(managed),
            managed_settings,
            managed_text,
            user: Arc::new(user),
            main_settings,
            meter: meter.clone(),
            account,
            memories,
            probed: Arc::new(
                mounted.probed.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect(),
            ),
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
        self.references += 1;
        let view = self.finder.view;
        let is_filtered = |real| view.root.relative(real).is_some_and(|path| self.snapshot.is_filtered(path));
        let target = match resolved {
            Resolved::File(ref real, _) if view.person.is_none() && is_filtered(real) => {
                Target::Uncounted(Uncounted::Filtered)
            }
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

    fn place(&mut self, found: Found, scope: Scope) -> Place {
        let claude = found.claude.into_iter().map(|probe| self.refer(probe, scope, true)).collect();
        let rules = found.rules.into_iter().map(|rule| {
            let entry = rule.probe.0.clone();
            let reference = match (rule.is_refused(), rule.probe) {
                (true, (path, _)) => Reference { path, target: Target::RefusedType },
                (_, (_, Resolved::File(real, blob))) => {
                    self.refer((real.clone(), Resolved::File(real, blob)), scope, true)
                }
                (_, probe) => self.refer(probe, scope, true),
            };
            Rule { reference, entry, via: rule.via, inert: false }
        });
        Place {
            claude,
            rules: rules.collect(),
            local: found.local.map(|probe| self.refer(probe, Scope::Local, true)),
            agents: found.agents.into_iter().map(|probe| self.refer(probe, scope, true)).collect(),
            scoped: Vec::new(),
            settings: found.settings,
            local_settings: found.local_settings,
        }
    }

    fn follow_imports(&mut self) {
        let (finder, library) = (self.finder, self.library);
        let tally = Tally::default();
        for hops in 0..=MAX_HOPS {
            let blobs = std::mem::take(&mut self.unread);
            let first = self.files.len() - blobs.len();
            tally.add(0, std::mem::take(&mut self.references), 0);
            self.snapshot.prefetch(blobs.iter().flatten().copied().filter(|id| !library.has(id)));
            let read = self.files[first..].par_iter().zip(blobs).map(|(file, blob)| {
                let within_limits = || tally.is_within_limits(finder.faults);
                if !within_limits() {
                    return (file.shape.clone(), Vec::new());
                }
                let document = library.get(blob, || finder.files.read(&file.real));
                let patterns = document
                    .paths()
                    .iter()
                    .flat_map(|pattern| &pattern.lines)
                    .map(|line| 1 + line.len() / 128)
                    .sum();
                tally.add(document.source.len(), document.imports.len(), patterns);
                if patterns > 0 && document.body_start() > limits::SETTINGS_BYTES {
                    finder.faults.past_limit(
                        limits::SETTINGS_BYTES,
                        &format!("bytes of frontmatter in {}", finder.view.show(&file.real)),
                    );
                }
                if !within_limits() {
                    return (file.shape.clone(), Vec::new());
                }
                let probes = document
                    .imports
                    .iter()
                    .map(|import| locate(&finder, &file.real, &import.target))
                    .collect();
                (document, probes)
            });
            for (at, (document, probes)) in (first..).zip(read.collect::<Vec<(_, Vec<Probe>)>>()) {
                let scope = self.files[at].scope;
                let imports = probes.into_iter().map(|probe| match probe {
                    (path, Resolved::File(..)) if !is_importable(&path) => {
                        Reference { path, target: Target::RefusedType }
                    }
                    probe => self.refer(probe, scope, hops < MAX_HOPS),
                });
                self.files[at].imports = imports.collect();
                self.files[at].shape = document;
            }
            self.references = 0;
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
fn locate(finder: &Finder, importer: &AbsPath, target: &str) -> Probe {
    let (view, dir) = (finder.view, importer.parent());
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
    let resolved = finder.files.resolve(&path);
    (path, resolved)
}

/// How much has been read, for the limits.
#[derive(Default)]
struct Tally(std::sync::Mutex<[usize; 3]>);

impl Tally {
    fn add(&self, bytes: usize, references: usize, patterns: usize) {
        let mut sums = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *sums = [sums[0] + bytes, sums[1] + references, sums[2] + patterns];
    }

    fn is_within_limits(&self, faults: &crate::snapshot::Faults) -> bool {
        let limits = [
            (limits::INSTRUCTION_BYTES, "bytes of instructions"),
            (limits::REFERENCES, "instruction files and imports"),
            (limits::PATTERNS, "`paths` patterns"),
        ];
        let sums = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let passed = sums.iter().zip(limits).find(|(sum, (limit, _))| *sum > limit);
        passed.inspect(|(_, (limit, of))| faults.past_limit(*limit, of)).is_none()
    }
}
