//! The data of `scan`'s page: the directory tree, with each directory's contexts and budgets.
//!
//! Tens of thousands of directories share few contexts, so everything is stored once and named by index.

use ctxgate_context::{TaskCosts, TaskLoads};

use super::{
    contexts::{Contexts, Tables},
    files::File,
    pool::Pool,
};
use crate::{model::Scan, prelude::*};

#[derive(Serialize)]
pub(super) struct Map<'a> {
    /// The checkout's folder. Its whole path would say more about the machine than about the repository.
    name: &'a str,
    /// The directory that was scanned.
    top: &'a str,
    personal: bool,
    directories: Directories,
    names: Pool<&'a str>,
    profiles: Pool<Profile>,
    #[serde(flatten)]
    tables: Tables,
    files: Vec<File>,
    tasks: Option<TaskCosts>,
    findings: &'a [Finding],
}

/// One column for each property. Every directory comes before those in it.
#[derive(Default, Serialize)]
struct Directories {
    name: Vec<usize>,
    depth: Vec<usize>,
    profile: Vec<usize>,
    /// For each read of each directory's profile in turn, the name of a file that causes it. The empty name
    /// stands for any file.
    causes: Vec<usize>,
}

/// The launch and read budgets, the launch, the reads (costliest first), and the listings with their budget.
#[derive(PartialEq, Eq, Hash, Serialize)]
struct Profile(Tokens, Tokens, usize, Vec<usize>, Tokens, Option<Tokens>);

impl<'a> Map<'a> {
    pub fn of(scan: &'a Scan) -> Self {
        let (world, costs) = (scan.world, scan.world.costs());
        let top = scan.directories.first().map_or(".", |directory| directory.path);
        let areas = world.atlas().areas().skip_while(|area| top != "." && area.path() != top);
        let (mut directories, mut names, mut profiles) =
            (Directories::default(), Pool::default(), Pool::default());
        let mut contexts = Contexts::new(scan);
        for (area, directory) in areas.zip(&scan.directories) {
            let mut reads: Vec<_> = area.reads().collect();
            // The sort is stable, so the first is the one that `Area::costliest_read` picks.
            reads.sort_by_key(|(read, _)| std::cmp::Reverse(costs.of(read)));
            directories.name.push(names.add(file_name(area.path())));
            directories.depth.push(ctxgate_context::ancestors(area.path()).count());
            directories.causes.extend(reads.iter().map(|(_, cause)| names.add(cause.unwrap_or_default())));
            directories.profile.push(profiles.add(Profile(
                directory.limits.launch,
                directory.limits.read,
                contexts.launch(area),
                reads.iter().map(|(read, cause)| contexts.read(area, read, *cause)).collect(),
                directory.listing_tokens,
                directory.limits.listing,
            )));
        }
        let (tables, files) = contexts.finish();
        Self {
            name: file_name(&scan.root),
            top,
            personal: world.view().person.is_some(),
            directories,
            names,
            profiles,
            tables,
            files,
            tasks: scan.task_loads.as_ref().map(TaskLoads::summary),
            findings: &scan.findings,
        }
    }
}
