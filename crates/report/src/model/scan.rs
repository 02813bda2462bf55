//! The report of `scan`.

use std::collections::BTreeSet;

use ctxgate_compare::costs::is_launched_in;
use ctxgate_context::{Area, Target, TaskCosts, TaskLoads, Uncounted, is_within};
use ctxgate_policy::{Limits, Policy};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::prelude::*;

#[derive(Serialize)]
pub struct Scan<'a> {
    pub root: String,
    pub contexts: Vec<Context>,
    pub directories: Vec<Directory<'a>>,
    /// With `--by-file`: costliest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<FileUse>>,
    /// With `--tasks`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<TaskCosts>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What the recent commits load, if there are any and the output ranks files.
    #[serde(skip)]
    pub task_loads: Option<TaskLoads>,
    /// The units that `slim` would move, for formats that show them.
    #[serde(skip)]
    pub suggestions: Vec<ctxgate_engine::slim::Unit>,
    #[serde(skip)]
    pub world: &'a World,
    /// Those of a plain check. They are worked out only for formats that show them.
    #[serde(skip)]
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub all: bool,
}

#[derive(Serialize)]
pub struct Context {
    pub tokens: Tokens,
    pub files: Vec<Arc<str>>,
}

#[derive(Serialize)]
pub struct Directory<'a> {
    pub path: &'a str,
    /// Indexes into the contexts.
    pub launch: usize,
    pub read: usize,
    /// Of the skills and subagents that a launch here lists.
    pub listing_tokens: Tokens,
    #[serde(skip)]
    pub limits: Limits,
    #[serde(skip)]
    area: &'a Area,
}

#[derive(Serialize)]
pub struct FileUse {
    pub path: String,
    pub tokens: Tokens,
    /// The directories that load it at launch or on some read, and those that do at launch.
    pub directories: usize,
    pub at_launch: usize,
    /// Tokens times directories.
    pub weight: u64,
    /// The part of the recent tasks that load it, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_share: Option<f64>,
}

/// Directories with one launch context, one read context, one cost of listings and one budget.
pub struct ScanRow<'a> {
    pub first: &'a Directory<'a>,
    pub directories: usize,
    pub launch: Tokens,
    pub read: Tokens,
}

impl FileUse {
    pub(super) fn new(path: String, tokens: Tokens, directories: usize, at_launch: usize) -> Self {
        Self { path, tokens, directories, at_launch, weight: tokens.0 * directories as u64, task_share: None }
    }

    /// What it adds to the mean task.
    pub fn per_task(&self) -> f64 {
        self.tokens.0 as f64 * self.task_share.unwrap_or_default()
    }
}

/// `why` completes "files that".
fn left_out_note(paths: &[&str], why: &str) -> Option<String> {
    let (first, files) = (paths.first()?, count(paths.len(), "instruction file"));
    let (example, them) =
        if paths.len() == 1 { (format!(" ({first})"), "it") } else { (format!(", such as {first}"), "them") };
    Some(format!("This leaves out {files} that {why}{example}. `--personal` counts {them}"))
}

impl<'a> Scan<'a> {
    /// Of `dir` and the directories under it.
    pub fn new(root: String, world: &'a World, policy: &'a Policy, dir: &str) -> Self {
        let (costs, listing_costs) = (world.costs(), world.listing_costs());
        let names: Vec<Arc<str>> = world.layout().file_ids().map(|id| world.show(id).into()).collect();
        let (mut contexts, mut by_files) = (Vec::new(), FxHashMap::<Vec<FileId>, usize>::default());
        let mut by_id = vec![None; costs.all().len()];
        let mut index = |id: usize| {
            *by_id[id].get_or_insert_with(|| {
                *by_files.entry(world.files_of_context(id)).or_insert_with_key(|files| {
                    let files = files.iter().map(|id| names[id.index()].clone()).collect();
                    contexts.push(Context { tokens: costs.all()[id], files });
                    contexts.len() - 1
                })
            })
        };
        let areas = Vec::from_iter(
            policy.survey(world.atlas(), "").filter(|it| dir.is_empty() || is_within(it.0.path(), dir)),
        );
        // Each first gets the ids of its contexts, which then give way to their places in the report.
        let mut directories = Vec::from_par_iter(areas.into_par_iter().map(|(area, limits, _)| Directory {
            path: if area.path().is_empty() { "." } else { area.path() },
            launch: area.launch.id(),
            read: area.costliest_read(costs).0.id(),
            listing_tokens: listing_costs.at(area.path()),
            limits,
            area,
        }));
        directories.iter_mut().for_each(|it| (it.launch, it.read) = (index(it.launch), index(it.read)));
        let ignored = world.snapshot().ignored_instructions().iter().map(String::as_str).collect();
        let filtered =
            world.layout().references().filter(|it| it.target == Target::Uncounted(Uncounted::Filtered));
        let filtered: BTreeSet<&str> =
            filtered.filter_map(|it| world.view().root.relative(&it.path)).collect();
        let notes =
            [(ignored, "git ignores"), (filtered, "git stores through a filter")].map(|(paths, why)| {
                left_out_note(&paths.into_iter().filter(|path| is_within(path, dir)).collect::<Vec<_>>(), why)
            });
        let notes = notes.into_iter().flatten().collect();
        let (files, tasks, task_loads, suggestions, findings, all) = Default::default();
        Self {
            root,
            contexts,
            directories,
            files,
            tasks,
            notes,
            task_loads,
            suggestions,
            world,
            findings,
            all,
        }
    }

    /// As `check` counts them, so without launches in a tool's own folder.
    pub fn directories_over_budget(&self) -> usize {
        let is_over = |directory: &&Directory| {
            let (limits, [launch, read]) =
                (directory.limits, [directory.launch, directory.read].map(|at| self.contexts[at].tokens));
            let at_launch = launch > limits.launch
                || limits.listing.is_some_and(|budget| directory.listing_tokens > budget);
            read > limits.read || at_launch && is_launched_in(self.world, directory.area.path())
        };
        self.directories.iter().filter(is_over).count()
    }

    /// Costliest first. Each is named after its shallowest directory.
    pub fn rows(&self) -> Vec<ScanRow<'_>> {
        let mut rows: HashMap<_, ScanRow> = HashMap::new();
        let depth = |directory: &Directory| {
            (directory.path != ".", directory.path.starts_with('.'), directory.path.matches('/').count())
        };
        for directory in &self.directories {
            let [launch, read] = [directory.launch, directory.read].map(|index| self.contexts[index].tokens);
            let budgets = (directory.limits.launch, directory.limits.read, directory.limits.listing);
            let key = (directory.launch, directory.read, directory.listing_tokens, budgets);
            let row = rows.entry(key).or_insert(ScanRow { first: directory, directories: 0, launch, read });
            row.directories += 1;
            if depth(directory) < depth(row.first) {
                row.first = directory;
            }
        }
        let mut rows: Vec<_> = rows.into_values().collect();
        rows.sort_by_key(|row| (Reverse(row.launch + row.read + row.first.listing_tokens), row.first.path));
        rows
    }

    /// Ranks the files by what shortening each would save: in the recent tasks, or else in all directories.
    pub fn rank_files(&self) -> Vec<FileUse> {
        let mut counts = vec![[0, 0]; self.world.layout().file_ids().len()];
        let mut by_contexts: HashMap<Vec<usize>, (&Area, usize)> = HashMap::new();
        for area in self.directories.iter().map(|directory| directory.area) {
            let ids = area.contexts().map(|context| context.id()).collect();
            by_contexts.entry(ids).or_insert((area, 0)).1 += 1;
        }
        for (area, directories) in by_contexts.into_values() {
            let launched: HashSet<FileId> = area.launch.files().collect();
            for id in area.contexts().flat_map(|context| context.files()).collect::<HashSet<_>>() {
                counts[id.index()][0] += directories;
                counts[id.index()][1] += if launched.contains(&id) { directories } else { 0 };
            }
        }
        let used =
            self.world.layout().file_ids().zip(counts).filter(|(_, [directories, _])| *directories > 0);
        let file = |(id, [directories, at_launch]): (FileId, [usize; 2])| FileUse {
            task_share: self.task_loads.as_ref().map(|loads| loads.share(id)),
            ..FileUse::new(self.world.show(id), self.world.document(id).tokens(), directories, at_launch)
        };
        let mut files: Vec<FileUse> = used.map(file).collect();
        files.sort_by(|a, b| (b.weight, &a.path).cmp(&(a.weight, &b.path)));
        files.sort_by(|a, b| b.per_task().total_cmp(&a.per_task()));
        files
    }
}
