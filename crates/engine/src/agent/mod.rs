//! `hook agent`: what to tell an agent after its edit and when it stops, and what to show its person.

mod event;
mod recollection;
mod regressions;

use ctxgate_checks::names_commands;
use ctxgate_context::snapshot::{Edits, is_catalogued};
use ctxgate_policy::text::is_prose;
pub use event::{Event, Trigger};
use recollection::RecollectionFile;
use regressions::Regressions;

use crate::prelude::*;

/// What has not been said in this session yet.
#[derive(Default)]
pub struct Reply {
    pub trigger: Trigger,
    /// For the agent.
    pub findings: Vec<Finding>,
    /// For the person: how the gate itself has been made more lenient.
    pub loosenings: Vec<Finding>,
    /// For both: why the policy on disk cannot be used.
    pub policy_error: Option<String>,
    /// For the person: why there was no check.
    pub failure: Option<String>,
}

impl Reply {
    pub fn failed(why: &str) -> Self {
        Self { failure: Some(Secrets::mask(why)), ..Self::default() }
    }

    /// Takes out what `is_news` has been asked about before. It gets the hearer, and what makes a thing the same.
    fn keep_news(&mut self, agent: &str, mut is_news: impl FnMut(&[&str]) -> bool) {
        // A budget that is raised again is news again, though its finding is the same one.
        let mut tells = |hearer: &str, finding: &Finding| {
            let words = if finding.info.guards_policy { &finding.message } else { "" };
            is_news(&[hearer, &finding.fingerprint, finding.level.name(), words])
        };
        self.findings.retain(|finding| tells(agent, finding));
        self.loosenings.retain(|finding| tells("the person", finding));
        for text in [&mut self.policy_error, &mut self.failure] {
            text.take_if(|text| !is_news(&[text]));
        }
    }
}

pub fn reply(options: &Options, event: &Event) -> Reply {
    let Some(root) = event.places().iter().find_map(|place| checkout_around(place)) else {
        return Reply::default();
    };
    let workspace = Workspace::open_at(options, &root);
    let session = RecollectionFile::new(event, &root, workspace.as_ref().ok().copied());
    let checked = workspace.and_then(|workspace| check(workspace, event, &session));
    let mut reply = checked.unwrap_or_else(|error| Reply::failed(&format!("{error:#}")));
    reply.trigger = event.trigger;
    if !reply.findings.is_empty()
        || !reply.loosenings.is_empty()
        || reply.policy_error.is_some()
        || reply.failure.is_some()
    {
        session.update(|known| reply.keep_news(&event.agent, |parts| known.learn(parts)));
    }
    reply
}

/// Git would also take a committed directory that looks like a repository for one, and obey its
/// configuration. It never checks out a `.git`, so only that is trusted here.
fn checkout_around(place: &Path) -> Option<PathBuf> {
    let real = place.canonicalize().ok()?;
    let root = real.ancestors().find(|dir| dir.join(".git").exists())?;
    (!real.starts_with(root.join(".git"))).then(|| root.into())
}

fn check(workspace: &'static Workspace, event: &Event, session: &RecollectionFile) -> Result<Reply> {
    if !workspace.is_checkout() {
        return Ok(Reply::default());
    }
    let mut undo = None;
    if let Some(file) = &event.file {
        let path = workspace.inside(&file.canonicalize()?)?;
        if !is_read_as_instructions(workspace, session, &path)? {
            return Ok(Reply::default());
        }
        undo = event.undoing().map(|edit| Edits::from([(path, edit)]));
    }
    let Regressions { world, mut findings, policy_error } = Regressions::find(workspace, undo)?;
    session.update(|known| known.imports = Some(imports(world)));
    let loosenings = findings.iter().filter(|finding| finding.info.guards_policy).cloned().collect();
    findings.retain(|finding| finding.level >= Level::Warning && event.trigger != Trigger::StopAgain);
    Ok(Reply { findings, loosenings, policy_error, ..Reply::default() })
}

/// Whether an edit of this file is checked at once. Most edits are of code, and wait until the agent stops.
fn is_read_as_instructions(workspace: &Workspace, session: &RecollectionFile, path: &str) -> Result<bool> {
    if is_known_by_name(path) {
        return Ok(true);
    }
    let is_among = |imports: &[String]| imports.iter().any(|import| import == path);
    if let Some(answer) = session.update(|known| known.imports.as_deref().map(is_among)) {
        return Ok(answer);
    }
    // The index gives the imports without a walk over the working tree.
    let index = workspace.project.repository()?.index()?;
    let policy = workspace.policy(&index).unwrap_or_default();
    let imports = imports(keep(workspace.team_world(index, &policy)));
    workspace.verify()?;
    let answer = is_among(&imports);
    session.update(|known| known.imports = Some(imports));
    Ok(answer)
}

fn is_known_by_name(path: &str) -> bool {
    is_catalogued(path.as_bytes()) || is_prose(path) || path == FILE_NAME || names_commands(path)
}

/// The other paths that instructions import or link to, whether they exist or not.
fn imports(world: &World) -> Vec<String> {
    let layout = world.layout();
    let paths =
        layout.files().iter().map(|file| &file.real).chain(layout.imports().map(|import| &import.path));
    let inside = paths.filter_map(|path| world.view().root.relative(path));
    let paths: BTreeSet<&str> = inside.filter(|path| !is_known_by_name(path)).collect();
    paths.into_iter().map(String::from).collect()
}
