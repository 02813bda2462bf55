use ctxgate_compare::costs::is_in_skill;
use ctxgate_policy::text::{line_end, with_lf};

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
        let files = places.flat_map(|(dir, place)| place.agents.iter().map(move |file| (dir, place, file)));
        files.filter_map(|(dir, place, agents)| self.finding(side, dir, place, agents)).collect()
    }
}

impl ShadowedAgents {
    fn finding(&self, side: &Side, dir: &AbsPath, place: &Place, agents: &Reference) -> Option<Finding> {
        let (id, world) = (agents.file()?, side.world);
        let document = world.document(id);
        let Reason::HiddenBy(hider) = world.live().why_hidden(agents)? else { return None };
        let beside = || place.claude.iter().filter_map(Reference::file);
        let has_copy =
            beside().any(|own| with_lf(world.document(own).text()).contains(&*with_lf(document.text())));
        // Such as `See CLAUDE.md`, for the tools that read only this name.
        let is_signpost = document.text().len() < 600 && document.text().contains(claude::INSTRUCTIONS);
        // A skill's folder holds what that skill reads, under any name.
        let is_in_skill = side.inside(&agents.path).is_some_and(|path| is_in_skill(world, parent(path)));
        if has_copy
            || is_signpost
            || is_in_skill
            || side.is_live(id)
            || side.root_session().objection(agents).is_some()
        {
            return None;
        }
        let import = format!("@{}", dir.relative(&agents.path)?);
        let (bridge, hiding) = (dir.join(claude::INSTRUCTIONS), side.show(hider));
        let (own, shown) = (place.claude.iter().find(|own| own.path == bridge), side.show(&bridge));
        let mut fix = None;
        let help = match own.and_then(Reference::file) {
            _ if hider.name() == claude::LOCAL_INSTRUCTIONS => {
                format!(
                    "add `{import}` to a CLAUDE.md beside it, or move {hiding} to a rule in ~/.claude/rules"
                )
            }
            _ if let Some(own) = beside().find(|&own| is_near_copy(document, world.document(own))) => {
                format!(
                    "it is a copy of {} that has drifted. Keep one text, and leave only `{import}` in the other file",
                    world.show(own)
                )
            }
            None if own.is_some() => format!("mend {shown}, which leads nowhere"),
            Some(own) if *side.real(own) != bridge => format!("import it from {}", world.show(own)),
            Some(own) => {
                let source = &world.document(own).source;
                let end = line_end(source);
                let text = [if source.ends_with('\n') { "" } else { end }, end, &import, end].concat();
                fix = Some(Fix::replace(side.inside(&bridge)?, source.len()..source.len(), text));
                format!("add the line `{import}` to {shown}")
            }
            None if side.is_git_ignored(&bridge) => {
                format!("git ignores {shown}: stop that, then give it the line `{import}`")
            }
            None => {
                fix = Some(Fix::replace(side.inside(&bridge)?, 0..0, format!("{import}\n")));
                format!("create {shown} with the line `{import}`")
            }
        };
        let fault = format!("({:#}) never loads: {hiding} hides it", document.tokens());
        let mut finding = Finding::about(self, Spot::file(side.show(&agents.path), document), fault)
            .related(Spot::path(hiding).label("hides it"));
        if let Some(own) = beside().find(|&own| world.document(own).text().contains(claude::AGENTS)) {
            finding.level = Level::Note;
            finding.notes.push(format!("{} points to it, so Claude may open it", world.show(own)));
        }
        Some(finding.help(help).fix(fix.map(Fix::on_request)).directories(side.directories_under(dir)))
    }
}

/// Whether most of a file's lines stand in the other too, so that loading both would be waste.
fn is_near_copy(file: &Document, other: &Document) -> bool {
    let others: FxHashSet<&str> = other.text().lines().map(str::trim).collect();
    file.text().lines().map(str::trim).filter(|line| others.contains(line)).map(str::len).sum::<usize>() * 2
        > file.text().len()
}
