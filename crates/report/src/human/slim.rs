//! `slim`.

use ctxgate_context::claude;
use ctxgate_engine::slim::{Figures, Saving, Unit};

use super::{findings::in_brief, fix::diff, prelude::*};
use crate::{
    model::{Slim, Slimmed},
    text::whereabouts,
};

/// How many units with a suggestion are shown, and how many without.
const MOVING: usize = 12;
const STAYING: usize = 6;

pub(crate) fn render(slim: &Slim) -> String {
    let mut page = Page::default();
    if slim.survey.units.is_empty() {
        page.say(BOLD, "No instructions of this repository load at launch.");
    } else {
        units(&mut page, slim);
    }
    if let Some((dir, cost)) = &slim.survey.costlier {
        page.say(NONE, &format!("A launch in {dir} costs {cost:#}, which `ctxgate slim {dir}` shows."));
    }
    page.0
}

fn units(page: &mut Page, slim: &Slim) {
    if slim.survey.saved_by_fix.0 > 0 {
        let saved = slim.survey.saved_by_fix;
        page.say(BOLD, &format!("Run `ctxgate fix` first: its repairs alone take {saved:#} off the launch."));
        page.gap();
    }
    let (mut moving, mut staying, mut hidden) = (0, 0, 0);
    page.say(DIM, "tokens  what loads at launch");
    let all = &slim.survey.units;
    for one in if slim.all { all.iter().collect() } else { outermost_unsplit(all) } {
        let (seen, room) =
            if one.suggestion.is_some() { (&mut moving, MOVING) } else { (&mut staying, STAYING) };
        *seen += 1;
        if *seen <= shown(slim.all, room) { unit(page, one, slim.all) } else { hidden += 1 }
    }
    page.more(8, hidden, "unit");
    page.gap();
    let command = match &*slim.survey.figures.directory {
        "." => "ctxgate slim".into(),
        dir => format!("ctxgate slim {dir}"),
    };
    let next = match (moving, &slim.plan_file) {
        (0, _) => {
            let Figures { launch, launch_budget, .. } = slim.survey.figures;
            let state =
                format!("A launch costs {:#}, {}.", launch.before, headroom(launch.before, launch_budget));
            page.line(0, &[(BOLD, &state), (BOLD, " The evidence is not good enough to suggest a move.")]);
            let next = match &slim.plan_file {
                Some(file) => format!(
                    "Add your own to {file}, as `ctxgate slim --help` shows. Then run `{command} --apply {file}`."
                ),
                None => format!(
                    "`{command} --plan plan.toml` starts a plan, with the largest sections that nothing holds back."
                ),
            };
            return page.say(NONE, &next);
        }
        (_, None) => {
            format!("`{command} --plan plan.toml` writes them as a plan, for you to read and edit.")
        }
        (_, Some(file)) => format!("Read and edit {file}, then run `{command} --apply {file}`."),
    };
    page.say(BOLD, &format!("With {}:", count(moving, "suggested move")));
    figures(page, &slim.survey.figures);
    page.say(NONE, &next);
}

/// The units to show, as against those that they are in or that are in them. They do not overlap.
fn outermost_unsplit(all: &[Unit]) -> Vec<&Unit> {
    let unsplit: Vec<&Unit> = all.iter().filter(|unit| !is_split(unit, all)).collect();
    let is_outermost =
        |unit: &&Unit| !unsplit.iter().any(|above| above.level < unit.level && above.contains(unit));
    unsplit.iter().copied().filter(is_outermost).collect()
}

/// Whether a unit's parts are shown in its place.
fn is_split(unit: &Unit, all: &[Unit]) -> bool {
    let mut parts = all.iter().filter(|part| part.level > unit.level && unit.contains(part));
    let is_general = unit.level == 0 && claude::is_directory_file(file_name(&unit.path));
    // One line that has to stay should not hide a large part that could go.
    let is_free =
        |part: &Unit| !unit.blockers.is_empty() && part.blockers.is_empty() && part.tokens.0 >= 1000;
    unit.suggestion.is_none() && parts.any(|part| is_general || part.suggestion.is_some() || is_free(part))
}

fn unit(page: &mut Page, unit: &Unit, all: bool) {
    let place = if unit.level == 0 { unit.path.clone() } else { format!("{}:{}  ", unit.path, unit.line) };
    let tokens = format!("{:>6}  ", unit.tokens);
    page.line(0, &[(BOLD, &tokens), (NONE, &place), (BOLD, &clip(&unit.heading, 70))]);
    if let Some(suggestion) = &unit.suggestion {
        let share = unit.task_share.map(|it| format!(", which {} of recent tasks would load", percent(it)));
        let to = format!("to {}", clip(&suggestion.summary(), 120));
        page.line(8, &[(GREEN, "move: "), (NONE, &to), (NONE, &share.unwrap_or_default())]);
    }
    for evidence in unit.evidence.iter().take(shown(all, 1)) {
        page.line(8, &[(CYAN, "evidence: "), (NONE, &clip(evidence, 200))]);
    }
    for blocker in unit.blockers.iter().take(shown(all, 1)) {
        page.line(8, &[(YELLOW, "stays: "), (NONE, &clip(blocker, 200))]);
    }
}

fn figures(page: &mut Page, figures: &Figures) {
    let mut table = Table::new("<>>><");
    let mut row = |name: &str, Saving { before, after }: Saving, remark| {
        let percent = (before.0.abs_diff(after.0) * 100 + before.0 / 2).checked_div(before.0);
        let change = match percent {
            Some(percent @ 1..) if after < before => format!("(-{percent}%)"),
            _ => format!("({})", after.change_from(before)),
        };
        let (before, after) = (format!("{before} →"), after.to_string());
        table.row([(NONE, name.into()), (NONE, before), (BOLD, after), (NONE, change), remark]);
    };
    let (launch, budget) = (figures.launch, figures.launch_budget);
    let state = format!("budget {budget}: {}", headroom(launch.after, budget));
    row("launch", launch, (if launch.after > budget { RED } else { DIM }, state));
    if figures.tasks > 0 {
        row("task", figures.task, (DIM, format!("the mean of {}", count(figures.tasks, "recent commit"))));
    }
    if figures.listing.before != figures.listing.after {
        row("listing", figures.listing, (DIM, "of skills and subagents".into()));
    }
    table.write(page, 2);
}

pub(crate) fn slimmed(Slimmed { written, moves, proven, .. }: &Slimmed) -> String {
    let mut page = Page::default();
    if *moves == 0 {
        page.say(BOLD, "The plan has no moves.");
        return page.0;
    }
    for file in &proven.rewrites {
        match written {
            true => page.line(2, &[(DIM, file.status()), (NONE, "  "), (NONE, &file.path)]),
            false => diff(&mut page, &file.diff()),
        }
    }
    page.gap();
    for note in &proven.notes {
        page.line(0, &[(CYAN, "note"), (NONE, &format!(": {}:{}: {}", note.path, note.line, note.text))]);
    }
    proven.warnings.iter().for_each(|finding| in_brief(&mut page, 0, finding));
    page.gap();
    let (moves, files) = (count(*moves, "move"), count(proven.rewrites.len(), "file"));
    let summary = match written {
        true => format!("Made {moves} in {files}, which you still have to `git add`."),
        false => format!("This would make {moves} in {files}. Nothing was written."),
    };
    page.say(BOLD, &summary);
    figures(&mut page, &proven.figures);
    page.say(NONE, &whereabouts(&proven.account));
    page.0
}
