//! Findings, and `check`.

use ctxgate_policy::Spot;
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, MietteError, MietteSpanContents,
    SourceCode, SourceSpan, SpanContents,
};

use super::prelude::*;
use crate::{condense, model::Check};

/// How many findings of one check are shown in full, and how many more in one line each.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub full: usize,
    pub brief: usize,
}

const ROWS: usize = 4;
const FIXED: usize = 5;

pub(crate) fn check(check: &Check) -> String {
    let mut page = Page::default();
    if check.quiet && check.findings.iter().all(|finding| finding.level < Level::Warning) {
        return page.0;
    }
    list(&mut page, &check.findings, Room { full: 3, brief: 12 }, check.all);
    fixed(&mut page, 0, &check.fixed, shown(check.all, FIXED));
    page.gap();
    if let Some(comparison) = &check.comparison {
        let savings = comparison.savings();
        if !savings.is_empty() {
            page.line(0, &[(GREEN, "saved"), (NONE, ": these now load fewer tokens")]);
            rows(&mut page, &savings, check.all);
        }
        comparison.whereabouts().into_iter().for_each(|text| page.line(2, &[(NONE, &text)]));
        page.gap();
    }
    let mut summary = match (tally(check.findings.iter()), &check.comparison) {
        (counts, None) if counts.is_empty() => format!("No findings in {}.", check.subject),
        (counts, Some(_)) if counts.is_empty() => format!("No regressions in {}.", check.subject),
        (counts, _) => format!("{counts} in {}.", check.subject),
    };
    if check.allowed > 0 {
        summary += &format!(" Exceptions cover {}.", count(check.allowed, "finding"));
    }
    page.say(if check.fails { RED } else { BOLD }, &summary);
    let repairs: Vec<_> = check.findings.iter().filter_map(Finding::repair_command).collect();
    // The longer command does all that the shorter one does.
    if let Some(command) = repairs.iter().max_by_key(|command| command.len()) {
        page.say(NONE, &format!("`{command}` can repair {}.", number(repairs.len())));
    }
    remarks(&mut page, 0, &check.notes);
    check.hint.iter().for_each(|hint| page.say(DIM, hint));
    page.0
}

/// `findings` are sorted, so that those of one check and level stand together.
pub(super) fn list(page: &mut Page, findings: &[Finding], room: Room, all: bool) {
    let mut explained = HashSet::new();
    for group in condense::by_cause(findings, all).chunk_by(|a, b| (a.level, a.check) == (b.level, b.check)) {
        let room = match group[0].level {
            Level::Error => room,
            Level::Warning => Room { full: room.full.min(2), brief: room.brief / 2 },
            Level::Note | Level::Off => Room { full: room.full.min(1), brief: room.brief / 4 },
        };
        let (full, rest) = group.split_at(group.len().min(shown(all, room.full)));
        for finding in full {
            // Two findings about the cost of one file have the same cause and cure.
            if all || finding.rows.is_empty() || explained.insert(&finding.spot.path) {
                in_full(page, finding, all);
            } else {
                in_brief(page, 0, finding);
            }
        }
        rest.iter().take(room.brief).for_each(|finding| in_brief(page, 0, finding));
        page.more(0, rest.len().saturating_sub(room.brief), &format!("{} finding", group[0].check));
        page.gap();
    }
}

pub(super) fn fixed(page: &mut Page, indent: usize, findings: &[Finding], limit: usize) {
    for finding in findings.iter().take(limit) {
        let title = format!("fixed[{}]", finding.check);
        page.line(indent, &[(GREEN, &title), (NONE, ": "), (NONE, &clip(&finding.message, 300))]);
    }
    page.more(indent, findings.len().saturating_sub(limit), "fixed finding");
}

pub(super) fn remarks(page: &mut Page, indent: usize, notes: &[String]) {
    notes.iter().for_each(|note| page.line(indent, &[(CYAN, "note"), (NONE, ": "), (NONE, note)]));
}

pub(super) fn in_brief(page: &mut Page, indent: usize, finding: &Finding) {
    let title = format!("{}[{}]", finding.level.name(), finding.check);
    let (path, line) = (&finding.spot.path, finding.spot.line);
    let mut message = match finding.message.contains(&format!("{path}:")) || line == 1 {
        true => finding.message.clone(),
        false => finding.message.replacen(path, &format!("{path}:{line}"), 1),
    };
    if !message.contains(path) {
        message += &format!(" ({path}:{line})");
    }
    let worktrees =
        if finding.worktrees.is_empty() { String::new() } else { format!("  in {}", worktrees(finding)) };
    let style = level_style(finding.level);
    page.line(indent, &[(style, &title), (NONE, ": "), (NONE, &clip(&message, 400)), (DIM, &worktrees)]);
}

fn worktrees(finding: &Finding) -> String {
    first_few(&finding.worktrees, if finding.worktrees.len() > 3 { 2 } else { 3 })
}

fn in_full(page: &mut Page, finding: &Finding, all: bool) {
    let title = format!("{}[{}]", finding.level.name(), finding.check);
    page.line(0, &[(level_style(finding.level), &title), (BOLD, ": "), (BOLD, &clip(&finding.message, 600))]);
    rows(page, &finding.rows, all);
    finding.spots().filter_map(snippet).for_each(|snippet| page.0 += &snippet);
    for (at, note) in finding.notes.iter().enumerate() {
        let name = match at {
            _ if finding.rows.is_empty() => "note: ",
            0 => "cause: ",
            _ => "       ",
        };
        page.line(2, &[(CYAN, name), (NONE, &clip(note, shown(all, 600)))]);
    }
    let mut field = |name: &str, text: &str| page.line(2, &[(CYAN, name), (NONE, &clip(text, 600))]);
    if finding.directories > 1 && finding.notes.is_empty() && !finding.message.contains(" directories") {
        field("reach: ", &count(finding.directories, "directory"));
    }
    if let Some(commit) = &finding.blame {
        field("commit: ", &format!("{} {}", short(&commit.id), commit.subject));
    }
    if !finding.worktrees.is_empty() {
        field("in: ", &if all { finding.worktrees.join(", ") } else { worktrees(finding) });
    }
    field("help: ", &finding.help);
    page.gap();
}

pub(super) fn rows(page: &mut Page, rows: &[Row], all: bool) {
    let has_reads = rows.iter().any(|row| row.context == ContextKind::Read);
    let (mut table, mut hidden) = (Table::new("<<>>><"), 0);
    for kind in rows.chunk_by(|a, b| a.context == b.context) {
        let limit = shown(all, if kind.len() < rows.len() { ROWS / 2 + 1 } else { ROWS });
        hidden += kind.len().saturating_sub(limit);
        for row in kind.iter().take(limit) {
            let over = format!("{} over", row.after.over(row.budget));
            let change = row.before.map_or(over, |before| row.after.change_from(before));
            let below =
                if row.below > 0 { format!("and {} below it", number(row.below)) } else { String::new() };
            table.row([
                (NONE, row.directory.clone()),
                (DIM, if has_reads { row.context.to_string() } else { String::new() }),
                (NONE, row.before.map(|before| format!("{before} →")).unwrap_or_default()),
                (if row.after > row.budget { RED } else { BOLD }, row.after.to_string()),
                (NONE, format!("({change})")),
                (DIM, below),
            ]);
        }
    }
    table.write(page, 2);
    page.more(2, hidden, "row");
}

/// One line of a file, which miette would otherwise number as the first.
struct Line {
    path: String,
    number: usize,
    text: String,
}

impl SourceCode for Line {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let whole = SourceSpan::from(0..self.text.len());
        let column = self.text.get(..span.offset()).map_or(0, |before| before.chars().count());
        let (name, bytes) = (self.path.clone(), self.text.as_bytes());
        Ok(Box::new(MietteSpanContents::new_named(name, bytes, whole, self.number - 1, column, 1)))
    }
}

fn snippet(spot: &Spot) -> Option<String> {
    let excerpt = spot.excerpt.as_ref()?;
    let (text, marked) = (&excerpt.text, &excerpt.highlight);
    let [before, inside, after] =
        [&text[..marked.start], &text[marked.clone()], &text[marked.end..]].map(plain);
    let words = (!spot.label.is_empty()).then(|| plain(&spot.label).into());
    let label = LabeledSpan::new(words, before.len(), inside.len());
    let line =
        Line { path: plain(&spot.path).into(), number: spot.line, text: [before, inside, after].concat() };
    let report = miette::Report::new(MietteDiagnostic::new("").with_label(label)).with_source_code(line);
    let mut drawn = String::new();
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode()).with_context_lines(0);
    handler.render_report(&mut drawn, report.as_ref()).ok()?;
    // The heading is ours, so only the frame is kept.
    Some(drawn.lines().skip_while(|line| !line.contains('╭')).flat_map(|line| [" ", line, "\n"]).collect())
}
