//! Groups directories by the file that is to blame for their cost, and says how it comes to be.

use ctxgate_compare::costs::{Measure, rows};
use ctxgate_context::document::Section;
use ctxgate_policy::Masked;

use super::advice;
use crate::prelude::*;

/// The contexts that one file puts over a limit.
pub(crate) struct Cause<'a> {
    pub file: FileId,
    pub measures: Vec<Measure<'a>>,
}

/// Groups measures by the file that `blame` names, which is asked once for each pair of contexts.
pub(crate) fn group_by<'a>(
    measures: Vec<Measure<'a>>,
    blame: impl Fn(&Measure) -> Option<FileId>,
) -> Vec<Cause<'a>> {
    let (mut blamed, mut causes) = (FxHashMap::default(), BTreeMap::<FileId, Vec<Measure>>::new());
    for measure in measures {
        if let Some(file) = *blamed.entry(measure.key()).or_insert_with(|| blame(&measure)) {
            causes.entry(file).or_default().push(measure);
        }
    }
    causes.into_iter().map(|(file, measures)| Cause { file, measures }).collect()
}

/// Groups measures by the file that added the most to each. The directories that an exception for `check`
/// covers get a cause of their own, so that it takes no others along.
pub(crate) fn by_cause<'a>(check: &dyn Declared, side: &Side, measures: Vec<Measure<'a>>) -> Vec<Cause<'a>> {
    let most = |measure: &Measure| {
        let added = measure.contributions(side).first().map(|(id, _)| *id);
        // A package that only moves has added nothing.
        added.or_else(|| Measure { before: None, ..*measure }.contributions(side).first().map(|(id, _)| *id))
    };
    let split = |cause: Cause<'a>| {
        let (finding, waivers) = (cause.places(check, side, String::new()), side.waivers());
        let is_covered = waivers.cover_of_cost(&finding);
        let parts: (Vec<_>, Vec<_>) =
            cause.measures.iter().partition(|measure| is_covered(measure.area.path()));
        [parts.0, parts.1].map(|measures| Cause { file: cause.file, measures })
    };
    group_by(measures, most).into_iter().flat_map(split).filter(|cause| !cause.measures.is_empty()).collect()
}

/// The older version of a file, if the context had that.
pub(super) fn loaded_before<'a>(measure: &Measure<'a>, file: FileId) -> Option<&'a Document> {
    let before = measure.before?;
    let old = before.change.older_file(file).filter(|&old| before.context.contains(old))?;
    Some(before.change.older.world.document(old))
}

impl<'a> Cause<'a> {
    pub fn directories(&self) -> usize {
        self.measures.chunk_by(|a, b| std::ptr::eq(a.area, b.area)).count()
    }

    /// The launch that grew the most, or else such a read.
    fn worst(&self) -> &Measure<'a> {
        let worst =
            self.measures.iter().rev().max_by_key(|one| (one.kind == ContextKind::Launch, one.growth()));
        worst.expect("a cause has at least one measure")
    }

    /// A finding that names the file on `side`, with the directories and nothing about why.
    pub fn bare_finding(&self, check: &dyn Declared, side: &Side, message: String) -> Finding {
        let finding = Finding::new(check, side.spot(self.file), message).directories(self.directories());
        Finding { rows: rows(&self.measures), home: self.home(side), ..finding }
    }

    /// The directory whose own instructions the file is. Any other file is at home wherever it is imported.
    fn home(&self, side: &Side) -> String {
        side.world.layout().own_directory(self.file).unwrap_or_default().into()
    }

    /// A finding at the file, and at the imports through which it loads.
    pub fn places(&self, check: &dyn Declared, side: &Side, message: String) -> Finding {
        let loads = self.worst().context.loads();
        let chain = loads.clone().find(|load| load.file == self.file).map(|load| load.chain(loads));
        let importers = chain.iter().flatten().map(|(by, index)| {
            let spot = side.spot_at(by.file, side.world.document(by.file).imports[*index].span.clone());
            Spot { span: None, ..spot.label("imported here") }
        });
        let finding = Finding::new(check, side.spot(self.file), message);
        Finding { related: importers.collect(), home: self.home(side), ..finding }
    }

    /// The finding in full, with the section that is to blame, the way by which the file loads, and what to do.
    pub fn finding(&self, check: &dyn Declared, side: &Side, message: String) -> Finding {
        let mut finding = Finding { rows: rows(&self.measures), ..self.places(check, side, message) };
        let worst = Some(*self.worst()).filter(|worst| worst.growth().0 > 0);
        let worst = worst.unwrap_or(Measure { before: None, ..*self.worst() });
        let (world, file, contributions) = (side.world, self.file, worst.contributions(side));
        let (name, added) = (world.show(file), contributions.first().map_or(Tokens(0), |(_, added)| *added));
        let older = loaded_before(&worst, file);
        let mut cause = match (worst.before, older) {
            (None, _) => format!("{name} is the largest file, at {added:#}"),
            (Some(_), Some(_)) => format!("{name} grew by {added:#}"),
            (Some(_), None) => format!("{name} now loads here, and costs {added:#}"),
        };
        let mut part = "what is not always needed".to_owned();
        let may_be_quoted = side.is_prose(file) && !world.is_personal(file);
        if let Some((gain, section)) =
            may_be_quoted.then(|| costliest_section(world.document(file), older, added)).flatten()
        {
            let heading: String = section.heading.chars().take(200).collect();
            finding.spot.line = section.line;
            if gain.0 * 2 > added.0 {
                cause += &format!(", most in \"{heading}\"");
                part = format!("\"{heading}\"");
            } else {
                cause += &format!(", {gain} of them in \"{heading}\"");
                part = format!("sections such as \"{heading}\"");
            }
        }
        finding.notes.push(cause);
        if !finding.related.is_empty() {
            let steps: Vec<String> =
                finding.related.iter().map(|spot| format!("{}:{}", spot.path, spot.line)).collect();
            finding.notes.push(format!("loaded by {} → {name}", steps.join(" → ")));
        }
        if contributions.len() > 1 {
            let sign = if worst.before.is_some() { "+" } else { "" };
            let named = contributions[1..].iter().take(3);
            let others: Vec<_> =
                named.map(|(id, tokens)| format!("{} ({sign}{tokens})", world.show(*id))).collect();
            let more = match contributions.len() - 1 - others.len() {
                0 => String::new(),
                more => format!(" and {}", count(more, "more file")),
            };
            finding.notes.push(format!("then {}{more}", others.join(", ")));
        }
        if let Some(load) = worst.context.loads().find(|load| load.file == file) {
            let needed = self.measures.iter().map(advice::excess).max().unwrap_or_default();
            finding.help =
                advice::help(side, &worst, load, &part, needed, worst.before.is_some() && older.is_none());
        }
        finding.directories(self.directories())
    }
}

/// The narrowest section that has most of the `added` tokens, or else the one that has gained the most, with its gain.
fn costliest_section(
    document: &Document,
    older: Option<&Document>,
    added: Tokens,
) -> Option<(Tokens, Section)> {
    let mut was: FxHashMap<String, Tokens> = FxHashMap::default();
    for section in older.map(|old| Masked::new(&[], old).sections()).unwrap_or_default() {
        let tokens = was.entry(section.heading).or_default();
        *tokens = *tokens + section.tokens;
    }
    let sections = Masked::new(&[], document).sections();
    // A title over all the other headings stands for the file.
    let title = sections.iter().position(|section| section.depth > 0).filter(|&at| {
        at + 1 < sections.len() && sections.last().is_some_and(|last| last.span.end <= sections[at].span.end)
    });
    let gains = sections.into_iter().enumerate().filter(|(at, _)| Some(*at) != title).map(|(_, section)| {
        (section.tokens.over(was.get(&section.heading).copied().unwrap_or_default()), section)
    });
    let rank = |(gain, section): &(Tokens, Section)| {
        (if gain.0 * 2 > added.0 { section.depth + 1 } else { 0 }, *gain)
    };
    gains.rev().max_by_key(rank).filter(|(gain, section)| gain.0 > 0 && !section.heading.is_empty())
}
