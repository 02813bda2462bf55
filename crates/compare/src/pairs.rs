//! Which files load together, for the checks that compare two of them.

use std::{collections::BTreeMap, sync::Arc};

use ctxgate_context::{Atlas, Context, FileId, Load, Why, file_name, home, limits, parent, pattern::Name};
use ctxgate_policy::count;
use rustc_hash::FxHashMap;

use crate::{change::Change, focus::Focus, side::Side};

/// Pairs of related files in all contexts together, and distinct ones. Past either a repository is refused.
const MAX_PAIRS: usize = 40_000_000;
const MAX_DISTINCT: usize = 2_500_000;

/// Two files, or one and itself, that some launch or some single read loads.
pub struct Pair {
    /// The wider one first, if one is.
    pub files: [FileId; 2],
    /// Whether the second belongs to a deeper directory, or to a narrower set of files.
    pub is_nested: bool,
    /// Where both load, as in "on a launch in apps/web".
    pub witness: String,
    pub directories: usize,
}

impl Pair {
    /// `files` are in the order in which `context` loads them.
    fn new(side: &Side, context: &Context, files: [FileId; 2], witness: String) -> Option<Self> {
        let [first, second] = files.map(|id| context.loads().find(|load| load.file == id));
        let [first, second] = [first?, second?].map(|load| narrowness(side, load, context));
        let files = if first <= second { files } else { [files[1], files[0]] };
        Some(Self { files, is_nested: first != second, witness, directories: 0 })
    }

    pub fn where_both_load(&self) -> String {
        match self.directories {
            0 | 1 => format!("both load {}", self.witness),
            all => format!("both load {}, and in {} in all", self.witness, count(all, "directory")),
        }
    }
}

/// How narrow the place is that a load serves.
fn narrowness(side: &Side, load: &Load, context: &Context) -> (usize, bool) {
    let top = load.chain(context.loads()).first().map_or(load, |(by, _)| by);
    let depth = side.inside(&top.path).map_or(0, |path| ctxgate_context::ancestors(home(path)).count());
    (depth, top.why == Why::MatchedRule)
}

/// The pairs among `wanted` files that have a file in `focus`, and in which `find` finds something.
pub fn together<T>(
    side: &Side,
    wanted: &[bool],
    focus: &Focus,
    mut find: impl FnMut([FileId; 2]) -> Option<T>,
) -> Vec<(Pair, T)> {
    let (layout, faults) = (side.world.layout(), side.world.snapshot().faults());
    let bounds = side.files(focus).into_iter().filter(|id| wanted[id.index()]).map(|id| layout.bounds(id));
    let Some(bounds) = bounds.reduce(|a, b| if a == b { a } else { "" }) else { return Vec::new() };
    // The edit of one package's own file needs no survey of the rest.
    let package = (!bounds.is_empty()).then(|| Atlas::under(side.world, bounds)).flatten();
    let atlas = package.as_ref().unwrap_or_else(|| side.world.atlas());
    let (mut found, mut work) = (Vec::<(Pair, T, usize)>::new(), 0);
    // For each pair that has been looked at, its place in `found`.
    let mut seen: FxHashMap<[FileId; 2], Option<usize>> = FxHashMap::default();
    let mut by_files: FxHashMap<Vec<FileId>, Vec<usize>> = FxHashMap::default();
    let mut files = Vec::new();
    for (at, group) in atlas.groups().iter().enumerate() {
        let area = &group.first;
        let reads = area.reads().map(|(context, name)| (context, Occasion::read(name)));
        for (context, occasion) in std::iter::once((&area.launch, Occasion::Launch)).chain(reads) {
            files.clear();
            files.extend(context.files().filter(|id| wanted[id.index()]));
            if !by_files.contains_key(&files) {
                let mut hits = Vec::new();
                let in_focus: Vec<usize> = (0..files.len()).filter(|&at| focus.has(files[at])).collect();
                work += in_focus.len() * files.len();
                if work > MAX_PAIRS || seen.len().max(in_focus.len() * files.len() / 2) > MAX_DISTINCT {
                    let limit = if work > MAX_PAIRS { MAX_PAIRS } else { MAX_DISTINCT };
                    faults.past_limit(limit, "pairs of related files that load together");
                    return Vec::new();
                }
                let candidates = in_focus.iter().flat_map(|&a| (0..files.len()).map(move |b| (a, b)));
                for (a, b) in candidates.filter(|&(a, b)| a <= b || !focus.has(files[b])) {
                    let key = [files[a].min(files[b]), files[a].max(files[b])];
                    hits.extend(*seen.entry(key).or_insert_with(|| {
                        let value = (found.len() <= limits::FINDINGS).then(|| find(key))??;
                        let ordered = [files[a.min(b)], files[a.max(b)]];
                        let pair = Pair::new(side, context, ordered, occasion.describe(area.path()))?;
                        found.push((pair, value, usize::MAX));
                        Some(found.len() - 1)
                    }));
                }
                by_files.insert(files.clone(), hits);
            }
            for &hit in &by_files[&files] {
                let (pair, _, last_group) = &mut found[hit];
                pair.directories +=
                    if std::mem::replace(last_group, at) == at { 0 } else { group.directories };
            }
        }
    }
    if found.len() > limits::FINDINGS {
        faults.past_limit(limits::FINDINGS, "pairs of files that clash or overlap");
        return Vec::new();
    }
    found.retain(|(pair, ..)| pair.files.iter().all(|&id| side.is_live(id)));
    found.into_iter().map(|(pair, value, _)| (pair, value)).collect()
}

/// The files that may load together with `id`, itself included. For a package's own file these are few.
pub fn companions(side: &Side, id: FileId) -> Vec<FileId> {
    let bounds = side.world.layout().bounds(id);
    let Some(package) = (!bounds.is_empty()).then(|| Atlas::under(side.world, bounds)).flatten() else {
        return side.world.layout().file_ids().collect();
    };
    let contexts = package.groups().iter().flat_map(|group| group.first.contexts());
    let mut files: Vec<FileId> = contexts.flat_map(|context| context.files()).chain([id]).collect();
    files.sort_unstable();
    files.dedup();
    files
}

/// What makes a context load in a directory.
#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    Launch,
    ReadOfAnyFile,
    ReadOf(&'a str),
}

impl<'a> Occasion<'a> {
    /// One of [`ctxgate_context::Area::reads`].
    pub fn read(name: Option<&'a str>) -> Self {
        name.map_or(Self::ReadOfAnyFile, Self::ReadOf)
    }

    pub fn describe(self, dir: &str) -> String {
        match (dir, self) {
            ("", Self::Launch) => "on a launch at the root".into(),
            (_, Self::Launch) => format!("on a launch in {dir}"),
            ("", Self::ReadOfAnyFile) => "on reading any file at the root".into(),
            (_, Self::ReadOfAnyFile) => format!("on reading any file in {dir}"),
            ("", Self::ReadOf(name)) => format!("on reading {name}"),
            (_, Self::ReadOf(name)) => format!("on reading {dir}/{name}"),
        }
    }
}

/// The reads that files which came or went bring about, where a scoped rule makes them differ from the
/// reads that their directories have anyway. Only these can bring two files together, or part them.
fn changed_reads<'c>(change: &'c Change) -> &'c [Arc<Context>] {
    change.reads.get_or_init(|| {
        let world = change.newer.world;
        if world.layout().scoped_places().next().is_none()
            && world.layout().global_places().iter().all(|place| place.scoped.is_empty())
        {
            return Vec::new();
        }
        let (reading, mut reads) = (world.reading(), BTreeMap::new());
        let mut last = None;
        for changed in change.delta.comings_and_goings() {
            let as_dir = changed.involves_dir().then_some((&*changed.path, Name::IMAGINARY));
            let as_file = (!changed.is_dir()).then(|| (parent(&changed.path), file_name(&changed.path)));
            for (dir, name) in as_dir.into_iter().chain(as_file) {
                let (_, reader) = match last.take().filter(|(known, _)| *known == dir) {
                    Some(known) => last.insert(known),
                    None => last.insert((dir, reading.at(dir))),
                };
                let is_new = match name {
                    Name::IMAGINARY => reader.has_rule_for_all(),
                    _ => reader.singles_out(name),
                };
                let read = is_new.then(|| reader.read(dir, name)).flatten();
                reads.extend(read.map(|read| (read.id(), read)));
            }
        }
        reads.into_values().collect()
    })
}

/// The scoped files in `changed_reads` for which `find` finds something with a file beside them. `find`
/// gets each file with what `read` makes of it.
pub fn brought_together<T>(
    change: &Change,
    read: impl Fn(FileId) -> T,
    find: impl Fn([&(FileId, T); 2]) -> bool,
) -> Vec<FileId> {
    let mut found = Vec::new();
    for context in changed_reads(change) {
        let files: Vec<(FileId, T)> = context.files().map(|id| (id, read(id))).collect();
        let scoped = files.iter().filter(|(id, _)| !change.newer.world.document(*id).paths().is_empty());
        found.extend(scoped.filter(|own| files.iter().any(|other| find([own, other]))).map(|(id, _)| *id));
    }
    found
}

/// For each file, whether it has a key that another file has too, or that it has twice. `keys` are each
/// file's, with a variant: only different variants of a key count, unless there is none.
pub fn sharing<K: Iterator<Item = (u64, Option<u64>)>>(
    side: &Side,
    focus: &Focus,
    keys: impl Fn(FileId) -> K,
) -> Vec<bool> {
    let all = side.world.layout().file_ids();
    // For each key of the files in focus, its first variant and whether it is shared.
    let mut table: FxHashMap<u64, (Option<u64>, bool)> = FxHashMap::default();
    let note = |(first, is_shared): &mut (Option<u64>, bool), variant: Option<u64>| {
        *is_shared |= variant.is_none() || variant != *first
    };
    for (key, variant) in side.files(focus).into_iter().flat_map(&keys) {
        table.entry(key).and_modify(|entry| note(entry, variant)).or_insert((variant, false));
    }
    for (key, variant) in side.world.layout().file_ids().filter(|&id| !focus.has(id)).flat_map(&keys) {
        table.entry(key).and_modify(|entry| note(entry, variant));
    }
    table.retain(|_, (_, is_shared)| *is_shared);
    all.map(|id| !table.is_empty() && keys(id).any(|(key, _)| table.contains_key(&key))).collect()
}
