//! Finds the memory directories that serve a launch, and reads what is in them.

use ctxgate_context::{
    Explain, claude,
    memory::{Location, Store},
};
use ctxgate_source::stored_notes;

use crate::prelude::*;

/// The memory of a launch at the root, and that of the subagents of every package.
pub fn all_stores(world: &World) -> Vec<Store> {
    let (view, snapshot) = (world.view(), world.snapshot());
    if view.person.is_none() {
        return Vec::new();
    }
    let packages = snapshot.collect(snapshot.root(), &|dir, listing| {
        let is_package = !dir.path.is_empty() && listing.get(claude::DIR).is_some();
        is_package.then(|| view.root.join(&dir.path)).into_iter().collect()
    });
    stores(world, &view.root, &packages)
}

/// Auto memory, then each subagent's own, also in `packages`. The team view has none.
pub fn stores(world: &World, launch: &AbsPath, packages: &[AbsPath]) -> Vec<Store> {
    let location = world.explain(launch.clone(), Explain::Nothing).memory();
    let (Some(location), Some(disk), Some(user)) = (location, &world.view().disk, world.layout().user_dir())
    else {
        return Vec::new();
    };
    let read = |file: &AbsPath| world.library().get(None, || disk.read(file));
    let notes = |dir: &AbsPath| stored_notes(dir, world.snapshot().faults(), read);
    let Location { dir, why, disabled_by } = location;
    let mut stores = vec![Store { files: notes(&dir), dir, agent: None, why, disabled_by }];
    let mut scopes = vec![(user.join(claude::AGENT_MEMORY), "user scope".to_owned())];
    for dir in std::iter::once(launch).chain(packages) {
        let place = if dir == launch { String::new() } else { format!(" in {}", world.view().show(dir)) };
        scopes.push((dir.join(claude::DIR).join(claude::AGENT_MEMORY), format!("project scope{place}")));
        scopes.push((dir.join(claude::DIR).join(claude::LOCAL_AGENT_MEMORY), format!("local scope{place}")));
    }
    for (parent, why) in scopes {
        let Resolved::Dir(parent) = disk.resolve(&parent) else { continue };
        for (dir, name) in disk.names(&parent).into_iter().map(|name| (parent.join(&name), name)) {
            if matches!(disk.resolve(&dir), Resolved::Dir(_)) && stores.iter().all(|store| store.dir != dir) {
                let (files, why) = (notes(&dir), why.clone());
                stores.push(Store { files, dir, agent: Some(name), why, disabled_by: None });
            }
        }
    }
    stores
}
