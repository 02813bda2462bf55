use ctxgate_context::{AbsPath, Document, Place, Reason, Reference};
use rustc_hash::FxHashSet;

use crate::prelude::*;

declare! {
    /// An `AGENTS.md` that nothing loads, because a CLAUDE file hides it.
    ///
    /// By default the client reads `AGENTS.md` only if no `CLAUDE.md` or `CLAUDE.local.md` loads at launch.
    /// One such file at the root hides every `AGENTS.md` in the repository, those of packages too, even if
    /// it imports the root's own.
    ///
    /// Put a `CLAUDE.md` that holds `@AGENTS.md` beside each hidden file. `ctxgate fix --bridge-agents`
    /// does that. If the file is for other tools only, allow the finding. If the team's clients are set to
    /// read both kinds, say so with `agents-md` in `ctxgate.toml`.
    ///
    /// It is a note where the `CLAUDE.md` beside it names it, and silent inside a skill's folder.
    ShadowedAgents = "shadowed-agents", Warning
}

impl StateCheck for ShadowedAgents {
    fn affected(&self, change: &Change) -> Focus {
        Focus::everything_if(!change.edited.is_empty() && change.newer.world.layout().has_agents())
    }

    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let places = side.world.layout().places().into_iter().filter(|(dir, _)| side.inside(dir).is_some());
        places
            .flat_map(|(dir, place)| {
                place.agents.iter().filter_map(move |agents| self.finding(side, dir, place, agents))
            })
            .collect()
    }
}

impl ShadowedAgents {
    fn finding(&self, side: &Side, dir: &AbsPath, place: &Place, agents: &Reference) -> Option<Finding> {
        let (id, world) = (agents.file()?, side.world);
        let document = world.document(id);
        let Reason::HiddenBy(hider) = world.live().why_hidden(agents)? else { return None };
        let has_copy = place
            .claude
            .iter()
            .filter_map(Reference::file)
            .any(|own| with_lf(world.document(own)).contains(&with_lf(document)));
        // Such as `See CLAUDE.md`, for the tools that read only this name.
        let is_signpost = document.text().len() < 600 && document.text().contains(claude::INSTRUCTIONS);
        // A skill's folder holds what that skill reads, under any name.
        let is_in_skill = side
            .inside(&agents.path)
            .is_some_and(|path| ctxgate_compare::costs::is_in_skill(world, ctxgate_context::parent(path)));
        if has_copy
            || is_signpost
            || is_in_skill
            || side.is_live(id)
            || side.root_session().objection(agents).is_some()
        {
            return None;
        }
        let (name, import) = (side.show(&agents.path), format!("@{}", dir.relative(&agents.path)?));
        let bridge = dir.join(claude::INSTRUCTIONS);
        let own = place.claude.iter().find(|own| own.path == bridge);
        let (help, fix) = match own.and_then(Reference::file) {
            _ if hider.name() == claude::LOCAL_INSTRUCTIONS => (
                format!(
                    "add `{import}` to a CLAUDE.md beside it, or move {} to a rule in ~/.claude/rules",
                    side.show(hider)
                ),
                None,
            ),
            _ if let Some(own) = place
                .claude
                .iter()
                .filter_map(Reference::file)
                .find(|&own| is_near_copy(document, world.document(own))) =>
            {
                (
                    format!(
                        "it is a copy of {} that has drifted. Keep one text, and leave only `{import}` in the other file",
                        world.show(own)
                    ),
                    None,
                )
            }
            None if own.is_some() => (format!("mend {}, which leads nowhere", side.show(&bridge)), None),
            Some(own) if *side.real(own) != bridge => (format!("import it from {}", world.show(own)), None),
            Some(own) => {
                let source = &world.document(own).source;
                let end = if source.contains("\r\n") { "\r\n" } else { "\n" };
                let text = [if source.ends_with('\n') { "" } else { end }, end, &import, end].concat();
                (
                    format!("add the line `{import}` to {}", side.show(&bridge)),
                    Some(Fix::replace(side.inside(&bridge)?, source.len()..source.len(), text)),
                )
            }
            None if side.ignored.contains(side.inside(&bridge)?) => (
                format!("git ignores {}: stop that, then give it the line `{import}`", side.show(&bridge)),
                None,
            ),
            None => (
                format!("create {} with the line `{import}`", side.show(&bridge)),
                Some(Fix::replace(side.inside(&bridge)?, 0..0, import + "\n")),
            ),
        };
        let message = format!("{name} ({:#}) never loads: {} hides it", document.tokens(), side.show(hider));
        let finding = Finding::new(self, Spot::file(name, document), message)
            .related(Spot::path(side.show(hider)).label("hides it"));
        let mut beside = place.claude.iter().filter_map(Reference::file);
        let finding = match beside.find(|&own| world.document(own).text().contains(claude::AGENTS)) {
            Some(own) => finding
                .level(Level::Note)
                .note(format!("{} points to it, so Claude may open it", world.show(own))),
            None => finding,
        };
        Some(finding.help(help).fix(fix.map(Fix::on_request)).directories(side.directories_under(dir)))
    }
}

fn with_lf(document: &Document) -> String {
    document.text().replace("\r\n", "\n")
}

/// Whether most of a file's lines stand in the other too, so that loading both would be waste.
fn is_near_copy(file: &Document, other: &Document) -> bool {
    let others: FxHashSet<&str> = other.text().lines().map(str::trim).collect();
    file.text().lines().map(str::trim).filter(|line| others.contains(line)).map(str::len).sum::<usize>() * 2
        > file.text().len()
}
