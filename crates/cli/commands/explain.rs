//! `ctxgate explain`.

use std::path::Path;

use anyhow::{Result, bail};
use ctxgate_context::memory::Store;
use ctxgate_context::{AbsPath, Files, Resolved, Snapshot, Tokens, Uncounted, World, snapshot::Faults};
use ctxgate_engine::{Workspace, keep, memory};
use ctxgate_policy::Policy;
use ctxgate_report::{
    Report,
    model::{Explanation, Personal, Request},
};
use ctxgate_source::{Disk, absolute, os_path};

use crate::args::{Explain, Global};

pub fn run(args: &Explain, global: &Global) -> Result<()> {
    global.require("explain", Explanation::FORMATS)?;
    Tokens::warm_up();
    let (workspace, explanation) =
        if args.which.personal { personal(args, global)? } else { team(args, global)? };
    workspace.verify()?;
    global.emit(&Explanation { all: global.all, ..explanation })
}

/// Turns the arguments into a launch and its reads. `place` gives a path's place in the view, and `resolve`
/// where that leads.
fn request(
    args: &Explain,
    root: &AbsPath,
    place: &dyn Fn(&Path) -> Result<AbsPath>,
    resolve: &dyn Fn(&AbsPath) -> Resolved,
) -> Result<Request> {
    let dir = |path: &Path| match resolve(&place(path)?) {
        Resolved::Dir(real) => Ok(real),
        Resolved::File(..) => bail!("{} is not a directory", path.display()),
        Resolved::Uncounted(Uncounted::Submodule) => {
            bail!("{} is in another repository. Use -C to work there", path.display())
        }
        Resolved::Uncounted(Uncounted::Outside) => {
            bail!("{} leads out of the repository, which only --personal follows", path.display())
        }
        _ if path.exists() && (args.which.rev.is_some() || args.which.staged) => {
            bail!("{} is not in {}", path.display(), args.which.rev.as_deref().unwrap_or("the index"))
        }
        _ if path.exists() && !args.which.personal => {
            bail!("{} is not in this snapshot: git ignores it, or has no file in it", path.display())
        }
        _ => bail!("{}: no such file or directory", path.display()),
    };
    let mut reads = args.read.iter().map(|path| place(path)).collect::<Result<Vec<_>>>()?;
    let launch = match (args.launch.as_deref(), args.path.as_deref()) {
        (Some(launch), _) => dir(launch)?,
        (None, Some(path)) if matches!(resolve(&place(path)?), Resolved::File(..)) => {
            reads.insert(0, place(path)?);
            root.clone()
        }
        (None, Some(path)) => dir(path)?,
        (None, None) if reads.is_empty() => dir(Path::new("."))?,
        (None, None) => root.clone(),
    };
    let add_dirs = args.add_dir.iter().map(|path| dir(path)).collect::<Result<_>>()?;
    Ok(Request { launch, reads, add_dirs, text: args.text, sections: args.sections })
}

fn explain(workspace: &Workspace, world: &World, policy: &Policy, request: &Request) -> Explanation {
    let read_dir = request.reads.last().map_or(request.launch.clone(), AbsPath::parent);
    let limits = [&request.launch, &read_dir]
        .map(|dir| policy.limits_at(world.view().root.relative(dir).unwrap_or_default(), true));
    Explanation::new(workspace.root(), world, request, limits)
}

fn team(args: &Explain, global: &Global) -> Result<(&'static Workspace, Explanation)> {
    let workspace = Workspace::open_for(&global.options(), args.launch.as_deref().or(args.path.as_deref()))?;
    let snapshot = workspace.snapshot(&args.which.chosen())?;
    let policy = workspace.policy(&snapshot)?;
    let view = workspace.team_view(&policy);
    let place = |path: &Path| Ok(view.root.join(&workspace.inside(path)?));
    let request = request(args, &view.root, &place, &|path| view.resolve(&snapshot, path));
    workspace.verify()?;
    let request = request?;
    let world = keep(World::reaching(snapshot, &view, workspace.library.clone(), &request.dirs()));
    Ok((workspace, explain(workspace, world, &policy, &request)))
}

fn personal(args: &Explain, global: &Global) -> Result<(&'static Workspace, Explanation)> {
    let disk = Disk(Faults::default());
    // Approvals and memory belong to the repository of the launch directory, which need not be this one.
    let start = args.launch.as_deref().or(args.path.as_deref()).map(absolute).transpose()?;
    let start = start.and_then(|path| {
        if let Resolved::Dir(real) = disk.resolve(&path) { Some(os_path(&real)) } else { None }
    });
    let mut workspace = Workspace::open_at(&global.options(), start.as_deref().unwrap_or(Path::new(".")))?;
    if workspace.project.repository().is_err() {
        workspace = Workspace::open_for(&global.options(), start.as_deref())?;
    }
    let (project, library) = (&workspace.project, || workspace.library.clone());
    let request = request(args, &project.root, &|path| Ok(absolute(path)?), &|path| disk.resolve(path))?;
    // Outside git the root can be a whole home, which is too much to walk for what lies nearby.
    let is_checkout = project.repository().is_ok_and(|repository| !repository.is_bare);
    let snapshot =
        if is_checkout { project.working_tree(true)? } else { Snapshot::empty(project.faults.clone()) };
    let policy = workspace.policy(&snapshot)?;
    let world = keep(World::reaching(
        snapshot,
        &workspace.personal_view(&project.root, &project.faults)?,
        library(),
        &request.dirs(),
    ));
    let mut explanation = explain(workspace, world, &policy, &request);

    let view = workspace.team_view(&policy);
    let mounted = |path: &AbsPath| Some(view.root.join(project.root.relative(path)?));
    let team_tokens = match mounted(&request.launch).filter(|_| is_checkout) {
        Some(launch) => {
            let [reads, add_dirs] =
                [&request.reads, &request.add_dirs].map(|paths| paths.iter().filter_map(mounted).collect());
            let shared = Request { launch, reads, add_dirs, ..request.clone() };
            Some(shared.tokens(
                keep(World::reaching(project.working_tree(false)?, &view, library(), &shared.dirs())),
                None,
            ))
        }
        None => None,
    };
    explanation.personal = Some(Personal {
        team_tokens,
        unapproved_tokens: request.tokens(world, Some(true)).over(explanation.tokens),
        memory: memory::stores(world, &request.launch).iter().map(Store::inventory).collect(),
    });
    Ok((workspace, explanation))
}
