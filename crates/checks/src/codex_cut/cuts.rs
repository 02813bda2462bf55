//! Starts Codex wherever a person would, and gathers the launches that lose text by the file where that begins.

use ctxgate_context::codex::{self, Codex, Launch, Load, Stop};

use crate::prelude::*;

/// Folders that hold someone else's instructions, or examples of them.
const NOT_WORKED_IN: &str =
    "node_modules vendor third_party third-party fixtures __fixtures__ testdata test-data templates template";

/// The launches that reach their limit in one file.
pub(super) struct Cut {
    /// The shallowest of them.
    pub dir: String,
    pub launch: Launch,
    /// By the files' paths, how many bytes each loses.
    pub lost: BTreeMap<AbsPath, usize>,
    /// By how many bytes the worst of them passes its limit.
    pub excess: usize,
}

#[derive(Default)]
pub(super) struct Cuts {
    /// By the first file that does not load whole.
    pub by_file: BTreeMap<AbsPath, Cut>,
    /// The launches whose settings keep Codex from starting, with their directories.
    pub refused: Vec<(String, Stop)>,
}

impl Cut {
    pub fn project_files(&self) -> impl DoubleEndedIterator<Item = &Load> {
        self.launch.chain.iter().filter(|load| load.scope == Scope::Project)
    }

    pub fn first_loss(&self) -> Option<&Load> {
        self.project_files().find(|load| loses_text(load))
    }

    /// The file that takes most of the room.
    pub fn largest(&self) -> Option<&AbsPath> {
        self.project_files().rev().max_by_key(|load| load.file.bytes.len()).map(|load| &load.path)
    }
}

impl Cuts {
    pub fn find(side: &Side) -> Self {
        let view = side.world.view();
        let (codex, mut cuts) = (Codex::new(side.world.snapshot(), view), Self::default());
        let is_plain = codex.reads_only_agents_md(side.world);
        for dir in codex.launch_dirs(side.world) {
            if !is_worked_in(side, &dir) || is_plain && surely_fits(side, &dir) {
                continue;
            }
            let mut launch = codex.launch(&view.root.join(&dir));
            // A limit of 0 is how the project's files are turned off.
            let lost = launch.chain.iter().filter(|load| launch.limit > 0 && loses_text(load));
            let lost: Vec<_> =
                lost.map(|load| (load.path.clone(), load.file.bytes.len() - load.kept)).collect();
            if let Some(stop) = launch.stop.take_if(|stop| matches!(stop, Stop::BadConfig(_))) {
                cuts.refused.push((dir, stop));
            } else if let Some((first, _)) = lost.first() {
                let excess = launch.wanted_bytes().saturating_sub(launch.limit);
                let new = Cut { dir, launch, lost: BTreeMap::new(), excess };
                let cut = cuts.by_file.entry(first.clone()).or_insert(new);
                cut.excess = cut.excess.max(excess);
                cut.lost.extend(lost);
            }
        }
        cuts
    }

    /// For each file that loses text, the most bytes that it loses.
    pub fn losses(&self) -> BTreeMap<&AbsPath, usize> {
        let mut losses = BTreeMap::new();
        for (path, &bytes) in self.by_file.values().flat_map(|cut| &cut.lost) {
            losses.entry(path).and_modify(|most: &mut usize| *most = bytes.max(*most)).or_insert(bytes);
        }
        losses
    }
}

fn loses_text(load: &Load) -> bool {
    !load.file.bytes[load.kept..].trim_ascii().is_empty()
}

fn is_worked_in(side: &Side, dir: &str) -> bool {
    let is_foreign = |name: &str| name.starts_with('.') || NOT_WORKED_IN.split(' ').any(|own| own == name);
    !side.ignores_directory(dir) && !dir.split('/').any(is_foreign)
}

/// Whether the `AGENTS.md` files down to `dir` fit the default limit, going by the texts that are read already.
fn surely_fits(side: &Side, dir: &str) -> bool {
    const BOM: usize = 3;
    let places = upwards(dir).filter_map(|dir| side.world.layout().place(&side.absolute(dir)));
    let size = |file: &Reference| {
        let document = side.world.document(file.file()?);
        (!document.too_large).then(|| document.source.len() + BOM)
    };
    let bytes: Option<usize> = places.flat_map(|place| &place.agents).map(size).sum();
    bytes.is_some_and(|bytes| bytes <= codex::DEFAULT_LIMIT)
}
