use ctxgate_compare::pairs::{self, Occasion, Pair};

use crate::prelude::*;
use crate::text::passages::{self, Passage};

declare! {
    /// The same file or passage, loaded twice into one context.
    ///
    /// A copy is paid for twice, and is where most conflicts start: one day only one of the two is changed.
    /// Paragraphs, list items, and long tables and code blocks are compared by their words, so wrapping and
    /// emphasis do not matter. A short sentence that two files share is not reported, and neither are
    /// siblings, which never load together, or a link and its target.
    ///
    /// Keep the text in the wider file only. A copy of under 70 tokens is a note.
    Duplicate = "duplicate", Warning
}

/// Two files must share this many letters, about twenty words, or be equal.
const MIN_SHARED: usize = 90;
/// Less is not worth an edit, and is only noted.
const MIN_WASTE: Tokens = Tokens(70);

fn passages_of(side: &Side, id: FileId) -> Arc<Vec<Passage>> {
    if side.is_prose(id) { side.world.document(id).derived(passages::find) } else { Arc::default() }
}

/// Each of `inner`'s passages that `outer` has too, with where it has it. Both are sorted by hash.
fn shared<'p>(outer: &'p [Passage], inner: &'p [Passage]) -> Vec<[&'p Passage; 2]> {
    if std::ptr::eq(outer, inner) {
        // One file repeats short lines on purpose, under each of its headings.
        let is_repeat =
            |[first, next]: &[&Passage; 2]| first.hash == next.hash && first.letters >= MIN_SHARED;
        return inner.array_windows().map(<[_; 2]>::each_ref).filter(is_repeat).collect();
    }
    let mut rest = outer.iter().peekable();
    let twins = inner.iter().filter_map(|own| {
        while rest.next_if(|other| other.hash < own.hash).is_some() {}
        Some([rest.next_if(|other| other.hash == own.hash)?, own])
    });
    twins.collect()
}

/// The hash of a file's text, unless that is too short to be worth a finding. The files that bridge to an
/// `AGENTS.md` beside them are all alike, and each does its own job.
fn whole_text(side: &Side, id: FileId) -> Option<u64> {
    let document = side.world.document(id);
    let shortest = if document.imports.is_empty() { 24 } else { MIN_SHARED * 2 };
    (document.text().len() >= shortest).then(|| document.text_hash())
}

fn is_copy(side: &Side, [a, b]: [FileId; 2]) -> bool {
    a != b && whole_text(side, a).is_some() && side.world.document(a).has_same_text(side.world.document(b))
}

fn overlaps(side: &Side, files: [FileId; 2], passages: [&[Passage]; 2]) -> bool {
    is_copy(side, files)
        || shared(passages[0], passages[1]).iter().map(|[_, own]| own.letters).sum::<usize>() >= MIN_SHARED
}

impl StateCheck for Duplicate {
    fn affected(&self, change: &Change) -> Focus {
        let side = change.newer;
        let met = pairs::brought_together(
            change,
            |id| passages_of(side, id),
            |[a, b]| overlaps(side, [a.0, b.0], [&a.1, &b.1]),
        );
        // An edit matters only if the file, before or after it, shares enough with one beside it.
        let matters = |side: &Side, id: FileId| {
            let (own, others) = (passages_of(side, id), pairs::companions(side, id));
            let all = Document::derive_all(&side.prose_of(&others), 0, passages::find);
            others.iter().zip(&all).any(|(&other, theirs)| overlaps(side, [other, id], [theirs, &own]))
        };
        let edited =
            change.edited.iter().copied().filter(|&id| matters(side, id) || matters(&change.older, id));
        edited.chain(met).collect()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let all = Document::derive_all(&side.prose_documents(), 0, passages::find);
        let keys = |id: FileId| {
            let passages = all[id.index()].iter().map(|passage| passage.hash);
            passages.chain(whole_text(side, id)).map(|hash| (hash, None))
        };
        let wanted = pairs::sharing(side, focus, keys);
        let pairs = pairs::together(side, &wanted, focus, |[a, b]| {
            overlaps(side, [a, b], [&all[a.index()], &all[b.index()]]).then_some(())
        });
        let found = pairs.into_iter().filter_map(|(pair, ())| self.finding(side, &pair, &all));
        found.chain(self.loaded_twice(side, focus)).collect()
    }
}

impl Duplicate {
    /// The client loads `AGENTS.md` files apart from rules, so a read can bring one file by both ways.
    fn loaded_twice(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let mut twice = BTreeMap::new();
        if matches!(focus, Focus::Everything) && side.world.layout().has_agents() {
            for area in side.world.atlas().groups().iter().map(|group| &group.first) {
                for (read, name) in area.reads() {
                    let mut seen = FxHashSet::default();
                    for load in read.loads().filter(|load| !seen.insert(&load.path)) {
                        twice.entry(load.file).or_insert_with(|| Occasion::read(name).describe(area.path()));
                    }
                }
            }
        }
        let finding = |(id, witness): (FileId, String)| {
            let fault = format!("loads twice {witness}, which wastes {:#}", side.world.document(id).tokens());
            let help =
                "it comes both through a rule and through an AGENTS.md, so remove one of the two imports";
            Finding::about(self, side.spot(id), fault).subject("twice").help(help).reach_of(id)
        };
        twice.into_iter().map(finding).collect()
    }

    fn finding(&self, side: &Side, pair: &Pair, all: &[Arc<Vec<Passage>>]) -> Option<Finding> {
        let [outer, inner] = pair.files;
        let (document, name, other) =
            (side.world.document(inner), side.world.show(inner), side.world.show(outer));
        let (finding, wasted) = if is_copy(side, pair.files) {
            let fault = format!("is a copy of {other}, which wastes {:#}", document.tokens());
            let finding = Finding::about(self, side.spot(inner), fault).against(side.spot(outer));
            (finding.help("delete one of the two"), document.tokens())
        } else {
            let twins = shared(&all[outer.index()], &all[inner.index()]);
            let text = |span: &Range<usize>| &document.source[span.clone()];
            let wasted: Tokens = twins.iter().map(|[_, own]| Tokens::count(text(&own.span))).sum();
            let [first, own] = twins.iter().min_by_key(|[_, own]| own.span.start)?;
            let source = if outer == inner { "its own" } else { &other };
            let fault =
                format!("repeats {} of {source}, which wastes {wasted:#}", count(twins.len(), "passage"));
            let finding = Finding::about(self, side.spot_at(inner, own.span.clone()), fault)
                .against(side.spot_at(outer, first.span.clone()));
            let help = if pair.is_nested {
                format!("keep the text in {source} only")
            } else {
                "keep one copy".into()
            };
            (finding.help(help), wasted)
        };
        let finding = match pair.files.map(|id| crate::other_readers::is_shared(side, id)) {
            [true, false] => {
                finding.help(format!("keep the text in {other} only, which Codex and other tools read too"))
            }
            [false, true] => finding.help(format!(
                "Codex and other tools read only {name}, so keep the text there unless they can do without it"
            )),
            _ => finding,
        };
        let finding = if wasted < MIN_WASTE { finding.level(Level::Note) } else { finding };
        Some(finding.note(pair.where_both_load()).directories(pair.directories))
    }
}
