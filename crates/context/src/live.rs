//! Which files the team means to load. Checks leave the others alone, since their faults reach nobody.

use crate::{
    Explain, FileId, History, Layout, Options, Place, Reason, Reference, Session, pattern::Name, prelude::*,
};

/// A file is live unless the root's settings drop it, it is a hidden `AGENTS.md`, or only such files import it.
pub struct Live {
    files: Vec<bool>,
    /// Why each `AGENTS.md` loads neither on a launch in its directory nor on a read there from the root.
    hidden: FxHashMap<AbsPath, Reason>,
}

impl Live {
    pub(crate) fn find(layout: &Layout) -> Self {
        let root = Session::start(layout, layout.view.root.clone(), &Options::default());
        let is_always_live = |id| matches!(layout.file(id).scope, Scope::Managed | Scope::Memory);
        let mut files: Vec<bool> = layout.file_ids().map(is_always_live).collect();
        let mut hidden = FxHashMap::default();
        let [_, user] = layout.global_places();
        let mut offered = root.offer(Scope::User, &user.claude, user).files;
        for (dir, place) in layout.places() {
            hidden.extend(hidden_agents(layout, &root, dir, place));
            let agents = place.agents.iter().filter(|agents| !hidden.contains_key(&agents.path));
            let offer = match layout.view.is_outer_checkout(dir) {
                true => root.offer(Scope::Local, &place.local, &Place::default()),
                false => {
                    root.offer(Scope::Project, place.claude.iter().chain(&place.local).chain(agents), place)
                }
            };
            offered.extend(offer.files);
        }
        offered.into_iter().for_each(|id| files[id.index()] = true);
        Self { files, hidden }
    }

    pub fn contains(&self, id: FileId) -> bool {
        self.files[id.index()]
    }

    /// Why an `AGENTS.md` never loads by its name, if it does not.
    pub fn why_hidden(&self, agents: &Reference) -> Option<&Reason> {
        self.hidden.get(&agents.path)
    }
}

fn hidden_agents(layout: &Layout, root: &Session, dir: &AbsPath, place: &Place) -> Vec<(AbsPath, Reason)> {
    if place.agents.is_empty() {
        return Vec::new();
    }
    let options = Options { explain: Explain::Briefly, ..Options::default() };
    let launch = Session::start(layout, dir.clone(), &options).into_launch();
    let read = root.read(&dir.join(Name::IMAGINARY), &mut History::default());
    let hidden = place.agents.iter().filter_map(|agents| {
        let skip = launch.skips.iter().find(|skip| {
            skip.path == agents.path
                && matches!(skip.reason, Reason::HiddenBy(_) | Reason::Mode(_) | Reason::OuterCheckout)
        })?;
        let mut loads = launch.loads.iter().chain(&root.at_launch().loads).chain(&read.loads);
        (!loads.any(|load| Some(load.file) == agents.file()))
            .then(|| (agents.path.clone(), skip.reason.clone()))
    });
    hidden.collect()
}
