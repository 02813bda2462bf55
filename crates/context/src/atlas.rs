//! Every directory's contexts, as a tree that shares its unchanged parts with the previous commit's.

use crate::{
    Context, Reader, World,
    pattern::{Cursor, Name, SetId},
    prelude::*,
    session::rule_of,
    snapshot::{Dir, Entries},
};

/// One directory.
pub struct Area {
    dir: Arc<Dir>,
    pub launch: Arc<Context>,
    /// The read of an imaginary file that matches only the rules for the whole directory.
    any_file: Arc<Context>,
    /// The other reads here, each with the first file that causes it.
    by_file: Vec<(Arc<Context>, Box<str>)>,
    children: Vec<Arc<Area>>,
}

impl Area {
    /// From the root, which is the empty string.
    pub fn path(&self) -> &str {
        &self.dir.path
    }

    fn child(&self, path: &str) -> Option<&Arc<Self>> {
        self.children.binary_search_by(|child| child.path().cmp(path)).ok().map(|at| &self.children[at])
    }

    /// The distinct reads here, each with the name of a file that causes it, or none if any file does.
    pub fn reads(&self) -> impl Iterator<Item = (&Arc<Context>, Option<&str>)> {
        std::iter::once((&self.any_file, None))
            .chain(self.by_file.iter().map(|(read, name)| (read, Some(&**name))))
    }

    /// The directory's read context. Of equally costly reads it is the first.
    pub fn costliest_read(&self, costs: &Costs) -> (&Arc<Context>, Option<&str>) {
        self.reads().fold((&self.any_file, None), |best, read| {
            if costs.of(read.0) > costs.of(best.0) { read } else { best }
        })
    }

    pub fn contexts(&self) -> impl Iterator<Item = &Arc<Context>> {
        std::iter::once(&self.launch).chain(self.reads().map(|(read, _)| read))
    }
}

/// Directories with the same launch and the same reads.
pub struct Group {
    pub first: Arc<Area>,
    pub directories: usize,
}

pub struct Atlas {
    pub(crate) root: Arc<Area>,
    groups: OnceLock<Vec<Group>>,
}

impl Atlas {
    /// `previous` is an earlier survey of the same directory.
    pub(crate) fn survey(world: &World, dir: &Arc<Dir>, previous: Option<&Arc<Area>>) -> Self {
        let survey = Survey { world, matches: Tally::default() };
        let root = survey.area(dir, &world.reading().at(&dir.path), previous, None);
        Self { root, groups: OnceLock::new() }
    }

    /// Only `dir` and what is under it, surveyed afresh. Its contexts have no [`Costs`].
    pub fn under(world: &World, dir: &str) -> Option<Self> {
        Some(Self::survey(world, world.snapshot().dir(dir)?, None))
    }

    /// Every directory, each before those in it, in the order of their names.
    pub fn areas(&self) -> impl Iterator<Item = &Arc<Area>> {
        self.areas_around("")
    }

    /// The same, but only `dir` with the directories above and under it.
    pub fn areas_around<'a>(&'a self, dir: &'a str) -> impl Iterator<Item = &'a Arc<Area>> {
        let mut pending = vec![&self.root];
        std::iter::from_fn(move || {
            let area = pending.pop()?;
            match path::downwards(dir).find(|next| next.len() > area.path().len()) {
                Some(next) => pending.extend(area.child(next)),
                None => pending.extend(area.children.iter().rev()),
            }
            Some(area)
        })
    }

    pub fn area(&self, path: &str) -> Option<&Arc<Area>> {
        path::downwards(path).try_fold(&self.root, |area, dir| area.child(dir))
    }

    /// For each file, in how many directories a launch or a read loads it.
    pub fn reach(&self, layout: &crate::Layout) -> Vec<usize> {
        let mut reach = vec![(0, usize::MAX); layout.files.len()];
        for (at, group) in self.groups().iter().enumerate() {
            for id in group.first.contexts().flat_map(|context| context.files()) {
                let (directories, last_group) = &mut reach[id.index()];
                *directories += if std::mem::replace(last_group, at) == at { 0 } else { group.directories };
            }
        }
        reach.into_iter().map(|(directories, _)| directories).collect()
    }

    /// In the order of their first directories.
    pub fn groups(&self) -> &[Group] {
        self.groups.get_or_init(|| {
            let (mut groups, mut index) = (Vec::<Group>::new(), FxHashMap::<Vec<usize>, usize>::default());
            let mut key = Vec::new();
            for area in self.areas() {
                key.clear();
                key.extend(area.contexts().map(|context| context.id));
                if let Some(&at) = index.get(&key) {
                    groups[at].directories += 1;
                } else {
                    index.insert(key.clone(), groups.len());
                    groups.push(Group { first: area.clone(), directories: 1 });
                }
            }
            groups
        })
    }
}

struct Survey<'a> {
    world: &'a World,
    matches: Tally,
}

impl Survey<'_> {
    /// Names the patterns that take the most work in one directory.
    fn costliest(&self, cursor: &Cursor, listing: &Entries) -> String {
        let name = |(set, glob)| {
            let rule = rule_of(set);
            let mut patterns = self.world.layout().file(rule).shape.paths().iter();
            let pattern =
                patterns.find(|pattern| pattern.globs.as_ptr_range().contains(&std::ptr::from_ref(glob)))?;
            Some(format!("`{}` in {}", pattern.written, self.world.show(rule)))
        };
        let mut names: Vec<String> = Vec::new();
        for name in cursor.by_cost(listing.files().take(1000)).into_iter().take(1000).filter_map(name) {
            if names.len() < 3 && !names.contains(&name) {
                names.push(name);
            }
        }
        names.join(", ")
    }

    fn area(
        &self,
        dir: &Arc<Dir>,
        reader: &Reader,
        previous: Option<&Arc<Area>>,
        inherited: Option<&Arc<Context>>,
    ) -> Arc<Area> {
        let snapshot = self.world.snapshot();
        let listing = snapshot.list(dir);
        let (cursor, path) = (&reader.cursor, &*dir.path);
        let (mut any, mut matched) = (Vec::new(), Vec::new());
        // Entering a directory costs about as much as matching a few names in it.
        let mut work = 4 * cursor.match_file(Name::IMAGINARY, &mut any);
        let room = limits::MATCHES.saturating_sub(self.matches.total());
        let read_any = || {
            reader.read_taken(path, Name::IMAGINARY, &any).unwrap_or_else(|| self.world.launch_context(""))
        };
        let any_file = inherited.filter(|_| any.is_empty()).cloned().unwrap_or_else(read_any);
        let (mut by_file, mut seen) = (Vec::<(Arc<Context>, Box<str>)>::new(), Vec::<Vec<SetId>>::new());
        for name in listing.files().take_while(|_| !cursor.is_spent()) {
            work += cursor.match_file(name, &mut matched) + seen.len();
            if work > room {
                break;
            }
            if matched.is_empty() && any.is_empty() || matched == any || seen.contains(&matched) {
                continue;
            }
            if let Some(read) = reader.read_taken(path, name, &matched) {
                seen.extend((!reader.is_special(path, name)).then(|| matched.clone()));
                by_file.push((read, name.into()));
            }
        }

        let is_refused = work > 0 && self.matches.add(work) > limits::MATCHES;
        if is_refused {
            let costliest = self.costliest(cursor, listing);
            let steps = format!(
                "steps of matching `paths` patterns. Start these with a directory, or give them an ending: {costliest}"
            );
            snapshot.faults().past_limit(limits::MATCHES, &steps);
        }
        let child = |below: &Arc<Dir>| {
            let known = previous.and_then(|area| area.child(&below.path));
            if let Some(known) = known.filter(|known| Arc::ptr_eq(&known.dir, below)) {
                return known.clone();
            }
            let inner = reader.enter(&below.path);
            self.area(below, &inner, known, (any.is_empty() && inner.is_like(reader)).then_some(&any_file))
        };
        let dirs: Vec<_> = listing.dirs().filter(|_| !is_refused).collect();
        // After a commit nearly every child is known, and handing those to other threads costs more than it saves.
        let children = if previous.is_some() {
            dirs.into_iter().map(child).collect()
        } else {
            dirs.into_par_iter().map(child).collect()
        };
        Arc::new(Area { dir: dir.clone(), launch: reader.launch(), any_file, by_file, children })
    }
}

/// What each context of a world's atlas costs.
pub struct Costs(Vec<Tokens>);

impl Costs {
    pub(crate) fn new(world: &World) -> Self {
        world.atlas();
        let tokens = world.file_tokens();
        let members = lock(&world.contexts().members);
        let (mut costs, mut start) = (Vec::<Tokens>::with_capacity(members.contexts.len()), 0);
        for &(launch, end) in &members.contexts {
            let own =
                members.files[std::mem::replace(&mut start, end)..end].iter().map(|id| tokens[id.index()]);
            costs.push(launch.map_or(Tokens(0), |launch| costs[launch]) + own.sum());
        }
        Self(costs)
    }

    pub fn of(&self, context: &Context) -> Tokens {
        self.0[context.id]
    }

    /// By the contexts' ids.
    pub fn all(&self) -> &[Tokens] {
        &self.0
    }
}
