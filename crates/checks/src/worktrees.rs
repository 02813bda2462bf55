//! What an audit keeps of each worktree, and the findings that come from holding them side by side.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use ctxgate_context::{
    AbsPath, Snapshot, View, World, claude,
    document::decode,
    snapshot::{Edit, Edits, Ignored, Kind},
};
use ctxgate_policy::{Finding, text::with_lf};

/// The other worktrees of an audit, as one of them sees them.
pub struct Peers<'a> {
    /// All that could be read, itself included.
    pub all: &'a [&'a WorktreeFiles],
    /// The main one, or in a bare repository the first, unless it could not be read.
    pub main: Option<&'a WorktreeFiles>,
    /// Asks git, so it is called only if needed.
    pub commits: &'a dyn Fn() -> Option<Commits>,
}

/// The commits that tell why a worktree differs from the main one.
pub struct Commits {
    pub head: Snapshot,
    /// Where it forked from the main worktree's HEAD.
    pub fork: Snapshot,
    pub main_head: Snapshot,
}

/// A worktree's instruction files, without its tree, so that hundreds fit in memory.
pub struct WorktreeFiles {
    /// As output shows it.
    pub name: String,
    /// The texts of the files that the team shares, and the targets of its links, by their paths in the worktree.
    pub(crate) shared: BTreeMap<String, Arc<str>>,
    /// The untracked `CLAUDE.local.md` files that load, by where they would be in any worktree.
    pub(crate) locals: BTreeSet<String>,
    links: BTreeSet<String>,
    /// Those of `shared` that git ignores.
    pub(crate) ignored: BTreeSet<String>,
    /// Whether a tracked file can be absent without having been deleted.
    pub(crate) is_sparse: bool,
    view: View,
}

impl WorktreeFiles {
    pub fn new(name: String, world: &World, is_sparse: bool) -> Self {
        let (layout, view, snapshot) = (world.layout(), world.view(), world.snapshot());
        let files = layout.file_ids().map(|id| (&layout.file(id).real, &world.document(id).source));
        let files =
            files.chain(layout.settings_files().into_iter().map(|file| (&file.path, &file.document.source)));

        let shared = files.filter_map(|(path, text)| Some((view.root.relative(path)?, text)));
        let shared = shared.filter(|(path, _)| !claude::is_local(path) && snapshot.node(path).is_some());
        let main = view.main(&view.root);
        let locals = layout.places().into_iter().filter_map(|(_, place)| place.local.as_ref());
        let locals = locals.filter(|local| local.file().is_some_and(|id| !world.document(id).is_blank()));
        let locals = locals.filter_map(|local| {
            let own = view.root.relative(&local.path).filter(|path| !snapshot.is_tracked(path));
            let mains = main.relative(&local.path).filter(|path| *path == claude::LOCAL_INSTRUCTIONS);
            own.or(mains.filter(|_| *main != view.root)).map(String::from)
        });
        let is_link = |path: &&String| snapshot.node(path).is_some_and(|node| node.kind() == Kind::Link);
        let links: BTreeSet<String> =
            world.catalog().iter().filter(is_link).filter(|path| !claude::is_local(path)).cloned().collect();
        let targets = links.iter().filter_map(|link| Some((link.clone(), snapshot.text(link)?.into())));
        let shared: BTreeMap<String, _> =
            shared.map(|(path, text)| (path.into(), text.clone())).chain(targets).collect();
        let by_git = Ignored::new(snapshot);
        let ignored = shared.keys().filter(|path| !snapshot.is_tracked(path) && by_git.contains(path));
        let ignored = ignored.cloned().collect();
        Self { name, ignored, shared, links, is_sparse, locals: locals.collect(), view: view.clone() }
    }

    /// Whether any instruction file differs from those of `other`.
    pub fn differs_from(&self, other: &Self) -> bool {
        self.shared != other.shared
    }

    /// What committing the instruction files as they are on disk would do to `head`.
    pub fn edits_to(&self, head: &Snapshot) -> Edits {
        let is_plain = |path: &String| !self.links.contains(path) && !self.ignored.contains(path);
        let texts =
            self.shared.iter().filter(|(path, _)| is_plain(path)).map(|(path, text)| (path, with_lf(text)));
        let edited = texts.filter(|(path, text)| head.text(path).is_none_or(|own| with_lf(&own) != *text));
        edited.map(|(path, text)| (path.clone(), Edit::Write(text.into_bytes().into()))).collect()
    }

    /// What git would take from the disk for `path`.
    pub(crate) fn on_disk(&self, path: &str) -> Option<String> {
        if self.links.contains(path) {
            return self.shared.get(path).map(ToString::to_string);
        }
        let disk = self.view.disk.as_ref()?;
        let (real, _) = disk.resolve(&self.view.root.join(path)).into_file()?;
        Some(decode(&disk.read(&real)?.into_bytes()?).into_owned())
    }
}

/// Takes out of each worktree's findings those that several have, and those about files outside it, such as
/// memory, and returns each of them once.
pub fn pool(main: Option<&AbsPath>, worktrees: &mut [(String, &mut Vec<Finding>)]) -> Vec<Finding> {
    // Other worktrees load some of the main one's files, and know them by their absolute paths.
    let key = |finding: &Finding| {
        let identity =
            finding.identity.with_paths(|path| main.and_then(|main| main.relative(path)).unwrap_or(path));
        // A worktree with other figures has a finding of its own.
        let own = |text: &String| main.map_or(text.clone(), |main| text.replace(&format!("{main}/"), ""));
        let words: Vec<String> = std::iter::once(&finding.message).chain(&finding.notes).map(own).collect();
        (identity, finding.level, words, finding.rows.clone())
    };
    let mut holders: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (name, findings) in worktrees.iter() {
        for own in findings.iter().map(key).collect::<BTreeSet<_>>() {
            holders.entry(own).or_default().push(name.clone());
        }
    }
    let mut pooled: Vec<Finding> = Vec::new();
    for (_, findings) in worktrees {
        let is_common = |finding: &mut Finding| {
            holders[&key(finding)].len() > 1
                || AbsPath::is_absolute(&finding.spot.path)
                || finding.info.is_about_memory
                || !finding.worktrees.is_empty()
        };
        pooled.extend(findings.extract_if(.., is_common));
    }
    pooled.sort_by_key(|finding| std::cmp::Reverse(finding.level));
    pooled
        .retain_mut(|finding| holders.remove(&key(finding)).map(|names| finding.worktrees = names).is_some());
    pooled
}
