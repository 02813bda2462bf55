//! Finds a verdict's quotations in the files, and makes a finding of it if the two places load together.

use std::cell::LazyCell;

use ctxgate_checks::Conflict;
use ctxgate_compare::{Focus, pairs};
use ctxgate_context::Document;
use ctxgate_policy::{Masked, letters};

use super::{
    answer::{Answer, Citation, Verdict},
    inquest::Inquest,
};
use crate::prelude::*;

/// Without its line, a quotation of fewer letters could stand anywhere.
const MIN_QUOTE: usize = 8;
/// How many of the places where one quotation stands are tried.
const MAX_PLACES: usize = 200;
const MAX_REASON: usize = 300;
const APART: &str = "its two files never load together";

type Passage = (FileId, Range<usize>);

#[derive(Default)]
pub struct Verdicts {
    pub findings: Vec<Finding>,
    /// Why each of the others does not count.
    pub dropped: Vec<String>,
}

/// A document's [`letters`], in which a quotation is found whatever its markup.
struct Letters {
    text: String,
    /// For each byte of the text, its offset in the source.
    offsets: Vec<usize>,
}

impl Letters {
    fn of(document: &Document) -> Self {
        let visible = document.visible();
        let kept = visible.char_indices().filter(|(_, c)| c.is_alphanumeric());
        Self { text: letters(&visible), offsets: kept.flat_map(|(at, c)| at..at + c.len_utf8()).collect() }
    }

    fn find<'s>(&'s self, quote: &'s str) -> impl Iterator<Item = Range<usize>> + 's {
        let starts = self.text.match_indices(quote).take_while(|_| !quote.is_empty());
        starts.map(|(at, _)| self.offsets[at]..self.offsets[at + quote.len() - 1] + 1)
    }
}

impl Inquest<'_> {
    /// The verdicts that hold up, as findings. Two on the same pair of lines are one.
    pub fn verdicts(&self, answers: &[Answer]) -> Verdicts {
        let world = self.side.world;
        let texts =
            LazyCell::new(|| self.homes.keys().map(|&id| (id, Letters::of(world.document(id)))).collect());
        // An agent that answers may have read more than it was sent.
        let masks = LazyCell::new(|| Vec::from_iter(world.layout().file_ids().map(|id| self.masked(id))));
        let (mut verdicts, mut told) = (Verdicts::default(), BTreeSet::new());
        for (answer, nth) in answers.iter().zip(1..) {
            for (verdict, number) in answer.conflicts.iter().zip(1..) {
                match self.finding(verdict, &texts, &masks) {
                    Ok(finding) => verdicts.findings.extend(told.insert(finding.places()).then_some(finding)),
                    Err(why) => verdicts.dropped.push(format!("verdict {number} of answer {nth}: {why}")),
                }
            }
        }
        verdicts
    }

    fn finding(
        &self,
        verdict: &Verdict,
        texts: &BTreeMap<FileId, Letters>,
        masks: &[Masked],
    ) -> Result<Finding, &'static str> {
        let mut quotes = [&verdict.a, &verdict.b].map(|citation| letters(&citation.quote));
        quotes.sort();
        let places = [self.locate(&verdict.a, texts), self.locate(&verdict.b, texts)];
        let mut places = match &places {
            [first, _] if first.is_empty() => Err("no file that was asked about has the quotation `a`"),
            [_, second] if second.is_empty() => Err("no file that was asked about has the quotation `b`"),
            _ if quotes[0] == quotes[1] => Err("its two quotations are the same"),
            [first, second] => self.meeting(first, second),
        }?;
        let files = [places[0].0.min(places[1].0), places[0].0.max(places[1].0)];
        let wanted: Vec<bool> = self.side.world.layout().file_ids().map(|id| files.contains(&id)).collect();
        let pair =
            pairs::together(&self.side, &wanted, &Focus::Everything, |pair| (pair == files).then_some(()));
        let (pair, ()) = pair.first().ok_or(APART)?;
        places.sort_by_key(|(id, span)| (*id != pair.files[0], span.start));

        let reason = masks.iter().fold(verdict.reason.clone(), |reason, masked| masked.quotation(&reason));
        let reason: String =
            reason.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_REASON).collect();
        let summary = format!("{reason} (a model's judgement)");
        let finding = Conflict.finding(&self.side, pair, places.map(|(_, span)| span.clone()), &summary);
        Ok(Finding { by_model: true, ..finding.subject(quotes.join(" / ")).at_most(Level::Warning) })
    }

    /// The first two places that are distinct and load together, and in a comparison are not both old.
    fn meeting<'p>(
        &self,
        first: &'p [Passage],
        second: &'p [Passage],
    ) -> Result<[&'p Passage; 2], &'static str> {
        let mut why = "its two quotations overlap";
        for a in first {
            let contexts: Vec<_> = self.contexts.iter().filter(|files| files.contains(&a.0)).collect();
            for b in second.iter().filter(|b| a.0 != b.0 || a.1.end <= b.1.start || b.1.end <= a.1.start) {
                why = if !self.is_new(a.0, &a.1) && !self.is_new(b.0, &b.1) {
                    "neither of its lines is new"
                } else if !contexts.iter().any(|files| files.contains(&b.0)) {
                    APART
                } else {
                    return Ok([a, b]);
                };
            }
        }
        Err(why)
    }

    /// Where a quotation stands: at the nearest place in the file that is cited, or else anywhere.
    fn locate(&self, citation: &Citation, texts: &BTreeMap<FileId, Letters>) -> Vec<Passage> {
        // The judge saw stars where the file has a credential.
        let quote = citation.quote.split("********").map(letters).max_by_key(String::len).unwrap_or_default();
        let world = self.side.world;
        let cited = citation.path.as_ref().and_then(|path| world.file_at(path));
        let nearest = cited.and_then(|id| {
            let distance = |span: &Range<usize>| {
                citation.line.map_or(usize::MAX, |line| line.abs_diff(world.document(id).line_of(span.start)))
            };
            let span = texts.get(&id)?.find(&quote).min_by_key(distance)?;
            (quote.len() >= MIN_QUOTE || distance(&span) == 0).then_some(vec![(id, span)])
        });
        nearest.unwrap_or_else(|| {
            let files = texts.iter().filter(|_| quote.len() >= MIN_QUOTE);
            let places = files.flat_map(|(&id, text)| text.find(&quote).map(move |span| (id, span)));
            places.take(MAX_PLACES).collect()
        })
    }
}
