//! `AGENTS.md`, which the client loads after its own files and by rules of its own.

use super::{Load, Reason, Session, Walk, Why};
use crate::{AgentsMode, Place, prelude::*};

impl Session<'_> {
    /// Why no `AGENTS.md` loads, given what the launch has loaded from the directories above it.
    pub(super) fn agents_off(&self, loads: &[Load]) -> Option<Reason> {
        match self.mode {
            AgentsMode::ClaudeMdAndAgentsMd => None,
            AgentsMode::ClaudeMd | AgentsMode::ManagedOnly => Some(Reason::Mode(self.mode)),
            AgentsMode::ClaudeMdOrAgentsMd => {
                let here = self.layout.place(&self.launch);
                let hides = |load: &&Load| match load.why {
                    Why::Import(..) => here.is_some_and(|place| is_claude_file_of(place, load)),
                    _ => {
                        is_project(load)
                            && matches!(load.path.name(), claude::INSTRUCTIONS | claude::LOCAL_INSTRUCTIONS)
                    }
                };
                loads.iter().find(hides).map(|load| Reason::HiddenBy(load.path.clone()))
            }
        }
    }

    pub(super) fn agents_at_launch(&self, walk: &mut Walk, off: Option<&Reason>) {
        let rivals = walk.step.loads.clone();
        for (dir, place) in &self.chain {
            match off.or(self.layout.view.is_outer_checkout(dir).then_some(&Reason::OuterCheckout)) {
                Some(reason) => walk.skip_all(&place.agents, reason),
                None => self.agents(walk, place, &rivals),
            }
        }
    }

    /// The `AGENTS.md` files of the places on the way to a read. `claude` are that read's CLAUDE files with
    /// their imports. Its rules play no part, so a file that both kinds import can load twice.
    pub(super) fn agents_on_read(&self, walk: &mut Walk, nested: &[(&AbsPath, &Place)], claude: &[Load]) {
        for (_, place) in nested.iter().filter(|(_, place)| !place.agents.is_empty()) {
            let own = claude.iter().find(|load| is_claude_file_of(place, load));
            let own = own.filter(|_| self.mode == AgentsMode::ClaudeMdOrAgentsMd);
            match self.agents_off.clone().or(own.map(|load| Reason::HiddenBy(load.path.clone()))) {
                Some(reason) => walk.skip_all(&place.agents, &reason),
                None => self.agents(walk, place, &[&self.at_launch.loads, claude].concat()),
            }
        }
    }

    /// Loads a place's `AGENTS.md` files and their imports, less those that the walk already has, and those
    /// with the text of a project's file among `rivals`.
    fn agents(&self, walk: &mut Walk, place: &Place, rivals: &[Load]) {
        let shape = |load: &Load| &self.layout.file(load.file).shape;
        let rivals = rivals.iter().rev().filter(|load| is_project(load) && !place.agents.is_empty());
        let by_text: FxHashMap<u64, &Load> = rivals.map(|load| (shape(load).text_hash(), load)).collect();
        for reference in &place.agents {
            let first = walk.step.loads.len();
            let earlier: FxHashSet<AbsPath> = walk.step.loads.iter().map(|load| load.path.clone()).collect();
            walk.visited.clear();
            walk.files([reference], self.at_launch_from(Scope::Project), Why::Agents);
            walk.retract(first, |load| {
                if earlier.contains(&load.path) {
                    return Some(Reason::AlreadyVisited);
                }
                let twin = by_text.get(&shape(load).text_hash())?;
                let is_twin = twin.path != load.path && shape(twin).has_same_text(shape(load));
                is_twin.then(|| Reason::SameTextAs(twin.path.clone()))
            });
        }
    }
}

fn is_project(load: &Load) -> bool {
    matches!(load.scope, Scope::Project | Scope::Local)
}

fn is_claude_file_of(place: &Place, load: &Load) -> bool {
    place.claude.iter().chain(&place.local).any(|reference| reference.path == load.path)
}
