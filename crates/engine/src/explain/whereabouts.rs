//! Where and when one file loads, or why it never does.

use ctxgate_context::{
    Area, Context, Explain, History, Reason, Why, claude,
    listing::{Item, Kind, ListedFile, Listing, Loss, Omission},
    parent,
    pattern::Name,
    snapshot::is_notable,
};

use crate::prelude::*;

/// How many directories, or importers, are named.
const NAMED: usize = 4;

#[derive(Serialize)]
pub struct Whereabouts {
    pub path: String,
    /// `instructions`, `rule`, `skill`, `command` or `subagent`.
    pub kind: &'static str,
    /// Each occasion on which it loads, in words.
    pub loads: Vec<String>,
    /// Why there is none.
    pub never: Option<String>,
}

impl Whereabouts {
    /// `None` for a file that is not, and does not look like, one that Claude Code loads.
    pub fn of(world: &World, path: &AbsPath) -> Option<Self> {
        let real = world.real_file(path)?;
        let folders = world.folders();
        let listed = folders.files().find(|file| file.path == *path).or(folders.file(&real));
        let mut strays = folders.all().flat_map(|folder| &folder.strays);
        let (kind, answer) = if let Some(file) = listed {
            (file.kind.noun(), of_listed(world, file))
        } else if let Some(id) = world.layout().find(&real) {
            (if world.is_rule(id) { "rule" } else { "instructions" }, of_instructions(world, id))
        } else if let Some(stray) = strays.find(|stray| stray.real.as_ref() == Some(&real)) {
            (stray.kind.noun(), Err(stray.describe(world.view())))
        } else if path.ends_with(".json") || !is_notable(world.view().show(path).as_bytes()) {
            return None;
        } else {
            let why = "the client looks for no file of this name here, and nothing imports it";
            ("instructions", Err(why.into()))
        };
        let loads = answer.iter().flatten().map(|line| Secrets::mask(line)).collect();
        let never = answer.err().map(|why| Secrets::mask(&why));
        Some(Self { path: world.view().show(path), kind, loads, never })
    }
}

fn of_instructions(world: &World, id: FileId) -> Result<Vec<String>, String> {
    let mut known = FxHashMap::default();
    let mut holds =
        |context: &Arc<Context>| *known.entry(context.id()).or_insert_with(|| context.contains(id));
    let areas = || world.atlas().areas();
    let launches: Vec<_> = areas().filter(|area| holds(&area.launch)).collect();
    let is_at_root = world.launch_context("").contains(id);
    let reads: Vec<_> =
        areas().filter(|area| !is_at_root && area.reads().any(|(read, _)| holds(read))).collect();
    let mut lines = Vec::new();
    if !launches.is_empty() {
        lines.push(format!("at launch in {}", directories(world, &launches)));
    }
    if !reads.is_empty() {
        let patterns: Vec<&str> =
            world.document(id).paths().iter().map(|pattern| &*pattern.written).collect();
        let mut loads = reads[0].reads().flat_map(|(read, _)| read.loads());
        let file = match loads.any(|load| load.file == id && load.why == Why::MatchedRule) {
            true => format!("a file that matches `{}`", patterns.join("`, `")),
            false => "a file".into(),
        };
        lines
            .push(format!("after a launch at the root, on reading {file} in {}", directories(world, &reads)));
    }
    let importers = world.layout().file_ids().filter_map(|by| {
        let at = world.layout().file(by).imports.iter().position(|import| import.file() == Some(id))?;
        Some(import_place(world, by, at))
    });
    let importers: Vec<String> = importers.collect();
    if lines.is_empty() {
        return Err(why_never(world, id, &importers));
    }
    lines.extend((!importers.is_empty()).then(|| format!("imported by {}", some_of(&importers))));
    lines.push(format!("{:#} each time", world.document(id).tokens()));
    Ok(lines)
}

/// The path and line of the import with this index in the file `by`.
pub fn import_place(world: &World, by: FileId, index: usize) -> String {
    let document = world.document(by);
    format!("{}:{}", world.show(by), document.line_of(document.imports[index].span.start))
}

/// As in `12 directories: apps/web and below`.
fn directories(world: &World, areas: &[&Arc<Area>]) -> String {
    if areas.len() == world.atlas().areas().count() {
        return "every directory".into();
    }
    let paths: FxHashSet<&str> = areas.iter().map(|area| area.path()).collect();
    let parents: FxHashSet<&str> =
        paths.iter().filter(|path| !path.is_empty()).map(|path| parent(path)).collect();
    let tops =
        areas.iter().map(|area| area.path()).filter(|path| path.is_empty() || !paths.contains(parent(path)));
    let name = |path: &str| {
        let below = if parents.contains(path) { " and below" } else { "" };
        format!("{}{below}", if path.is_empty() { "the root" } else { path })
    };
    format!("{}: {}", count(areas.len(), "directory"), some_of(&tops.map(name).collect::<Vec<_>>()))
}

fn some_of(all: &[String]) -> String {
    let more = all.len().checked_sub(NAMED).filter(|more| *more > 0).map(|more| format!(", and {more} more"));
    all[..all.len().min(NAMED)].join(", ") + &more.unwrap_or_default()
}

/// What the client says where the file has its best chance: on a launch in its directory, or at the root.
fn why_never(world: &World, id: FileId, importers: &[String]) -> String {
    let root = &world.view().root;
    let home = root.join(root.relative(&world.layout().file(id).real).map(claude::home).unwrap_or_default());
    let [at_home, at_root] = [&home, root].map(|dir| world.explain(dir.clone(), Explain::Everything));
    let read = at_root.read(&home.join(Name::IMAGINARY), &mut History::default());
    let mut skips =
        [at_home.at_launch(), at_root.at_launch(), &read].into_iter().flat_map(|step| &step.skips);
    match skips.find(|skip| skip.file == Some(id)).map(|skip| &skip.reason) {
        Some(Reason::Unmatched) => "no file that the client would read matches its `paths`".into(),
        Some(reason) => reason.describe(world.view()),
        None if importers.is_empty() => "no launch or read in the repository reaches it".into(),
        None => format!("it is imported only where nothing loads: {}", some_of(importers)),
    }
}

fn of_listed(world: &World, file: &Arc<ListedFile>) -> Result<Vec<String>, String> {
    let (view, root) = (world.view(), &world.view().root);
    let holder = root.relative(&file.path).map(claude::home).unwrap_or_default();
    let place = if holder.is_empty() { "any directory".into() } else { format!("{holder} and below") };
    let listing = Listing::start(world, root.join(holder), &[]);
    let own = |item: &&Item| item.file.real == file.real;
    let omission =
        listing.omitted.iter().find(|(own, _)| Arc::ptr_eq(own, file)).map(|(_, omission)| omission);
    let mut lines = vec![match (listing.items().find(own), omission) {
        (Some(item), _) => format!("listed at launch in {place}, {}", entry(item)),
        (None, Some(omission @ (Omission::Scoped | Omission::UserOnly))) => omission.describe(file, view),
        (None, Some(omission)) => return Err(omission.describe(file, view)),
        (None, None) => return Err("no launch in the repository looks in its folder".into()),
    }];
    if !holder.is_empty() {
        let read = Listing::start(world, root.clone(), &[]).read(&root.join(holder).join(Name::IMAGINARY));
        lines.push(match read.iter().find(own) {
            Some(item) => {
                format!("after a launch at the root, listed on reading a file in {holder}, {}", entry(item))
            }
            None => "never listed after a launch at the root".into(),
        });
    }
    let body: Tokens = file.document().tokens();
    lines.push(match file.kind {
        Kind::Agent => format!("its body, {body:#}, goes only to the subagent itself"),
        _ => format!("its body, {body:#}, loads when it is used"),
    });
    Ok(lines)
}

fn entry(item: &Item) -> String {
    let loss = item.loss.as_ref().map(Loss::describe).map(|loss| format!(": {loss}"));
    format!("as `{}`, for {:#}{}", item.name, item.tokens, loss.unwrap_or_default())
}
