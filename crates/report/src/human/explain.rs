//! `explain`.

use ctxgate_engine::explain::Whereabouts;

use super::{audit::memory, prelude::*, scan::cost_style};
use crate::model::{Entry, Explanation, Item};

const WAITING: usize = 8;
const KEPT_OUT: usize = 15;
const ITEMS: usize = 6;
const SECTIONS: usize = 8;

pub(crate) fn render(explanation: &Explanation) -> String {
    let (mut page, all) = (Page::default(), explanation.detail.all);
    if let Some(file) = &explanation.file {
        whereabouts(&mut page, file);
    }
    launch(&mut page, explanation);
    reads(&mut page, explanation);
    for (title, is_waiting, limit) in
        [("Does not load", false, KEPT_OUT), ("Loads only on other reads", true, WAITING)]
    {
        let files: Vec<_> =
            explanation.not_loaded.iter().filter(|file| file.is_waiting == is_waiting).collect();
        if files.is_empty() {
            continue;
        }
        page.gap();
        page.say(BOLD, title);
        let mut table = Table::new("<<");
        for file in files.iter().take(shown(all, limit)) {
            table.row([
                (if is_waiting { NONE } else { YELLOW }, file.path.clone()),
                (DIM, clip(&file.reason, 200).into()),
            ]);
        }
        table.write(&mut page, 2);
        page.more(2, files.len().saturating_sub(shown(all, limit)), "file");
    }
    if let Some(personal) = &explanation.personal {
        page.gap();
        if let Some(team) = personal.team_tokens {
            let (own, change) = (explanation.tokens, explanation.tokens.change_from(team));
            page.say(BOLD, &format!("Team view: {team:#}. Yours: {own} ({change})."));
        }
        if personal.unapproved_tokens.0 > 0 {
            page.say(
                NONE,
                &format!("Approving external imports would add {:#}.", personal.unapproved_tokens),
            );
        }
        memory(&mut page, &personal.memory, all);
    }
    page.notes(&explanation.notes);
    let loaded = explanation.at_launch.iter().chain(explanation.on_read.iter().flat_map(|read| &read.loads));
    for (entry, text) in loaded.filter_map(|entry| Some((entry, entry.text.as_ref()?))) {
        page.gap();
        page.say(CYAN, &format!("──── {} ({}) ────", entry.path, count(entry.tokens.0 as usize, "token")));
        text.lines().for_each(|line| page.say(NONE, line));
    }
    let on_read = explanation.on_read.iter().flat_map(|read| &read.skills);
    let listed = explanation.skills.iter().chain(&explanation.agents).chain(on_read);
    let mut listed = listed.filter_map(|item| item.text.as_ref()).peekable();
    if listed.peek().is_some() {
        page.gap();
        page.say(CYAN, "──── listed ────");
        listed.flat_map(|text| text.lines()).for_each(|line| page.say(NONE, line));
    }
    page.0.trim_end().to_owned() + "\n"
}

fn whereabouts(page: &mut Page, file: &Whereabouts) {
    match &file.never {
        Some(why) => page.line(0, &[(BOLD, &format!("{} never loads: ", file.path)), (YELLOW, why)]),
        None => page.say(BOLD, &format!("Where and when {} loads", file.path)),
    }
    file.loads.iter().for_each(|line| page.line(2, &[(NONE, &clip(line, 400))]));
    page.gap();
}

fn cost_of_files(entries: &[Entry]) -> Tokens {
    entries.iter().map(|entry| entry.tokens).sum()
}

fn cost_of_items(items: &[Item]) -> Tokens {
    items.iter().map(|item| item.tokens).sum()
}

/// `200 left in` or `50 over`.
fn room_in(cost: Tokens, budget: Tokens) -> String {
    headroom(cost, budget).replace("left", "left in")
}

/// A title with a cost, and how that stands to the budget of this `kind`, if there is one.
fn total(page: &mut Page, title: &str, cost: Tokens, kind: &str, budget: Option<Tokens>) {
    let title = format!("{title}: {cost:#}");
    let Some(budget) = budget else { return page.say(BOLD, &title) };
    let room = format!(" ({} the {kind} budget of {budget})", room_in(cost, budget));
    page.line(0, &[(BOLD, &title), (cost_style(cost, budget), &room)]);
}

fn launch(page: &mut Page, explanation: &Explanation) {
    let (limits, all, cost) =
        (explanation.limits[0], explanation.detail.all, cost_of_files(&explanation.at_launch));
    let place =
        if explanation.launch == "." { "at the root".into() } else { format!("in {}", explanation.launch) };
    match explanation.size {
        Some(size) => {
            let [bytes, limit] = [size.bytes, size.limit].map(|bytes| Tokens(bytes as u64));
            let room = format!("({bytes} bytes, {} its limit of {limit})", room_in(bytes, limit));
            page.line(0, &[(BOLD, &format!("Codex {place}: {cost:#} ")), (cost_style(bytes, limit), &room)]);
        }
        None => total(page, &format!("Launch {place}"), cost, "launch", Some(limits.launch)),
    }
    entries(page, &explanation.at_launch, "nothing loads", all);
    if explanation.listing_tokens.0 > 0 {
        page.gap();
        let kinds = counts(&[(explanation.skills.len(), "skill"), (explanation.agents.len(), "subagent")]);
        let title = format!("Listed, {}", kinds.join(" and "));
        total(page, &title, explanation.listing_tokens, "listing", limits.listing);
        items(page, explanation.skills.iter().chain(&explanation.agents), all);
        page.gap();
        total(page, "Total at launch", cost + explanation.listing_tokens, "", None);
    }
}

fn reads(page: &mut Page, explanation: &Explanation) {
    let (detail, reads) = (explanation.detail, &explanation.on_read);
    let mut idle = 0;
    for read in reads {
        if detail.is_task && !detail.all && read.loads.is_empty() && read.skills.is_empty() {
            idle += 1;
            continue;
        }
        page.gap();
        let listed = cost_of_items(&read.skills);
        let listed = if listed.0 > 0 { format!(", and +{listed} listed") } else { String::new() };
        page.say(BOLD, &format!("Reading {}: +{:#}{listed}", read.file, cost_of_files(&read.loads)));
        let nothing =
            read.refused.as_ref().map_or("nothing more loads".into(), |why| format!("nothing loads: {why}"));
        if !read.loads.is_empty() || read.skills.is_empty() {
            entries(page, &read.loads, &nothing, detail.all);
        }
        items(page, read.skills.iter(), detail.all);
    }
    page.gap();
    if idle > 0 || detail.is_task && reads.is_empty() {
        let line = format!("Of {}, {idle} load nothing more.", count(reads.len(), "changed file"));
        page.say(DIM, if reads.is_empty() { "No file has changed." } else { &line });
    }
    if !reads.is_empty() && explanation.size.is_none() {
        // The read budget is for one read, and says nothing of a whole task.
        let budget = Some(explanation.limits[1].read).filter(|_| !detail.is_task);
        total(page, "In all", explanation.tokens, "read", budget);
        let listed = explanation.listing_tokens + reads.iter().map(|read| cost_of_items(&read.skills)).sum();
        if listed.0 > 0 {
            total(page, "With what is listed", explanation.tokens + listed, "", None);
        }
    }
}

/// In the client's order if all are shown. Otherwise those that lose text come first, and then the largest.
fn items<'a>(page: &mut Page, items: impl Iterator<Item = &'a Item>, all: bool) {
    let mut items: Vec<&Item> = items.collect();
    let hidden = items.len().saturating_sub(shown(all, ITEMS));
    if hidden > 0 {
        items.sort_by_key(|item| (item.lost.is_none(), std::cmp::Reverse(item.tokens)));
    }
    let mut table = Table::new("><<<");
    for item in &items[..items.len() - hidden] {
        let lost = item.lost.clone().unwrap_or_default();
        table.row([
            (NONE, item.tokens.to_string()),
            (CYAN, clip(&item.name, 60).into()),
            (DIM, item.path.clone()),
            (YELLOW, lost),
        ]);
    }
    table.write(page, 2);
    page.more(2, hidden, "entry");
}

fn entries(page: &mut Page, entries: &[Entry], nothing: &str, all: bool) {
    if entries.is_empty() {
        return page.line(2, &[(DIM, nothing)]);
    }
    let mut table = Table::new("><<<");
    for entry in entries {
        let indent = "  ".repeat(entry.depth);
        let name = entry.via.as_ref().map_or(entry.path.clone(), |via| format!("{via} → {}", entry.path));
        table.row([
            (NONE, entry.tokens.to_string()),
            (CYAN, indent.clone() + &name),
            (DIM, entry.scope.name().into()),
            (DIM, clip(&entry.reason, 200).into()),
        ]);
        let mut sections: Vec<_> = entry.sections.iter().flatten().collect();
        sections.sort_by_key(|section| std::cmp::Reverse(section.tokens));
        let hidden = sections.split_off(sections.len().min(shown(all, SECTIONS)));
        for section in sections {
            let heading = if section.heading.is_empty() { "(before any heading)" } else { &section.heading };
            let (name, line) = (format!("{indent}  {}", clip(heading, 50)), format!("line {}", section.line));
            table.row([section.tokens.to_string(), name, String::new(), line].map(|text| (DIM, text)));
        }
        if !hidden.is_empty() {
            let tokens: Tokens = hidden.iter().map(|section| section.tokens).sum();
            let name = format!("{indent}  … {}", count(hidden.len(), "more section"));
            table.row([(DIM, tokens.to_string()), (DIM, name)]);
        }
    }
    table.write(page, 2);
}
