use ctxgate_compare::timeline::{Age, Timeline};
use ctxgate_context::snapshot::Kind;
use ctxgate_policy::Removal;
use rayon::prelude::*;

use super::{
    code_words::{self, Sightings, has_word, is_code},
    past::removed_in_commit,
    texts::{NameKind, Text, naming, with_mentions},
};
use crate::{conflict::Claims, prelude::*};

declare! {
    /// A name in a code span that the code had, and no longer has.
    ///
    /// Claude calls the functions and sets the variables that instructions name. When one has been renamed,
    /// it looks for it in vain, or writes it anew.
    ///
    /// A symbol is a compound identifier of six or more characters, such as `parseOrder` or `MAX_RETRIES`. It
    /// is stale if it was a whole word in some file when its line was last written, and now is in none.
    /// Markdown and pictures do not count. A comparison reports those that the change removes, and
    /// `check --history` those that went earlier. Both read skills and subagents too, except those most of
    /// whose symbols the code lacks.
    ///
    /// Name what took its place, or remove the mention. A line that is written in the same change is taken to
    /// be about the removal, and a sentence that forbids a symbol is left alone.
    StaleSymbol = "stale-symbol", Warning, finds_more_in_history
}

/// A symbol in a text.
struct Use<'a> {
    text: Text<'a>,
    span: Range<usize>,
    name: &'a str,
}

fn uses<'a>(texts: Vec<Text<'a>>) -> impl Iterator<Item = Use<'a>> {
    with_mentions(texts).into_iter().flat_map(|(text, mentions)| {
        let spans = mentions.symbols.clone().into_iter();
        spans.map(move |span| Use { text, name: &text.document.source[span.clone()], span })
    })
}

/// Keeps the uses of the symbols that the code lacks, and should have.
fn keep_absent(side: &Side, uses: &mut Vec<Use>, likely: &[&str]) {
    let names: BTreeSet<&str> = uses.iter().map(|one| one.name).collect();
    let absent = side.memo.get::<Sightings>().absent(side.world.snapshot(), &Vec::from_iter(names), likely);
    uses.retain(|one| absent.contains(one.name) && !is_banned(side, one));
}

/// Whether a skill or a subagent teaches a library, and not this repository: the code lacks most of its symbols.
fn teaches_a_library(side: &Side, text: Text) -> bool {
    const MIN_SYMBOLS: usize = 8;
    if text.id.is_some() {
        return false;
    }
    let names: BTreeSet<&str> = uses(vec![text]).map(|one| one.name).collect();
    let absent =
        || side.memo.get::<Sightings>().absent(side.world.snapshot(), &Vec::from_iter(names.clone()), &[]);
    names.len() >= MIN_SYMBOLS && absent().len() * 2 > names.len()
}

/// Drops the items whose texts teach a library, and judges each text once.
fn drop_libraries<'a, T>(side: &Side, items: &mut Vec<T>, text_of: impl Fn(&T) -> Text<'a>) {
    let mut libraries = FxHashMap::default();
    items.retain(|item| {
        let text = text_of(item);
        !*libraries.entry(text.real).or_insert_with(|| teaches_a_library(side, text))
    });
}

/// A symbol in a sentence that only forbids is meant to be absent.
fn is_banned(side: &Side, one: &Use) -> bool {
    let claims = Claims::of(side).in_document(one.text.document);
    let mut own = claims.iter().filter(|claim| claim.span.contains(&one.span.start)).peekable();
    // "Call `a`, and never `b`" orders something too, which may be this symbol.
    own.peek().is_some() && own.all(|claim| claim.is_ban())
}

impl StateCheck for StaleSymbol {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let Some(timeline) = side.timeline else { return Vec::new() };
        let texts = Text::all(side)
            .into_iter()
            .filter(|text| text.scope != Scope::Memory && side.inside(text.real).is_some());
        let mut uses: Vec<Use> = uses(texts.collect()).collect();
        keep_absent(side, &mut uses, &[]);
        let prove = |branch: &Timeline, dated| {
            let finding = |(age, one, holder): (Age, _, String)| {
                let (age, holder) = last_holder(branch, one, age, holder);
                let (fault, removed_in) = removed_in_commit(branch, age, "removed from");
                let finding = self.finding(side, one, &format!("{fault} {holder}"));
                (one, (one.text, Finding { removal: Removal { removed_in, renamed_to: None }, ..finding }))
            };
            former_holders(branch, dated).into_par_iter().map(finding).collect()
        };
        let mut proven =
            timeline.trace(uses.iter().collect(), &|one| one.text.place_of(side, &one.span), &prove);
        drop_libraries(side, &mut proven, |(text, _)| *text);
        proven.into_iter().map(|(_, finding)| finding).collect()
    }

    fn compare_one(&self, change: &Change) -> Difference {
        let (side, older) = (change.newer, change.older.world.snapshot());
        if side.world.catalog().is_empty() && side.world.paths_outside_layout().is_empty() {
            return Difference::default();
        }
        let removed = code_words::removed(older, side.world.snapshot(), change.delta);
        if removed.is_empty() {
            return Difference::default();
        }
        let texts = naming(side, NameKind::Symbol, removed.keys().map(String::as_str).collect());
        let is_concerned = |one: &Use| removed.contains_key(one.name) && one.text.had_line(change, &one.span);
        let mut uses: Vec<Use> = uses(texts).filter(is_concerned).collect();
        // A symbol that leaves one file has most often gone to another of the same change.
        let written = change.delta.iter().filter(|changed| matches!(changed.after, Some((Kind::File, _))));
        keep_absent(side, &mut uses, &written.map(|changed| &*changed.path).collect::<Vec<_>>());
        drop_libraries(side, &mut uses, |one| one.text);
        let finding = |one: &Use| {
            self.finding(side, one, &format!("which this change removes from {}", removed[one.name]))
        };
        Difference::only_new(uses.iter().map(finding).collect())
    }
}

impl StaleSymbol {
    fn finding(&self, side: &Side, one: &Use, fault: &str) -> Finding {
        let spot = one.text.spot(side, one.span.clone());
        let fault = format!("names `{}`, {fault}", one.name);
        let help = "no other file has it. Name what took its place, or remove the mention";
        Finding { file: one.text.id, ..Finding::about(self, spot, fault).subject(one.name).help(help) }
    }
}

/// Those of the `dated` uses, newest first, whose symbols some file had when their lines were written, each with such a file.
/// No file has them today, so only those that differ from today's need reading.
fn former_holders<'u, 'a>(
    timeline: &Timeline,
    dated: Vec<(Age, &'u Use<'a>)>,
) -> Vec<(Age, &'u Use<'a>, String)> {
    let mut holders: FxHashMap<&[u8], BTreeSet<String>> =
        dated.iter().map(|(_, one)| (one.name.as_bytes(), BTreeSet::new())).collect();
    let wanted: FxHashSet<&[u8]> = holders.keys().copied().collect();
    let (mut held, mut proven, mut reached) = (BTreeMap::<String, Vec<&[u8]>>::new(), Vec::new(), 0);
    for (age, one) in dated {
        if reached < age {
            let then = timeline.snapshot(age);
            let delta = then.since(timeline.snapshot(std::mem::replace(&mut reached, age)));
            let symbols_in = |path: &str| {
                let bytes = then.bytes_at_hand(path).unwrap_or_default();
                code_words::words(&bytes).filter_map(|word| wanted.get(word).copied()).collect::<Vec<_>>()
            };
            let files = delta.0.into_par_iter().filter(|changed| !changed.is_dir() && is_code(&changed.path));
            for (symbols, path) in
                files.map(|changed| (symbols_in(&changed.path), changed.path)).collect::<Vec<_>>()
            {
                for symbol in held.remove(&path).unwrap_or_default() {
                    holders.entry(symbol).or_default().remove(&path);
                }
                symbols.iter().for_each(|symbol| _ = holders.entry(symbol).or_default().insert(path.clone()));
                held.insert(path, symbols);
            }
        }
        proven.extend(holders[one.name.as_bytes()].first().map(|holder| (age, one, holder.clone())));
    }
    proven
}

/// The age of the change that took a symbol out of the last file, and that file. At `age`, `holder` has it.
fn last_holder(timeline: &Timeline, one: &Use, mut age: Age, mut holder: String) -> (Age, String) {
    let has = |snapshot: &Snapshot, path: &str| {
        is_code(path)
            && snapshot.bytes_at_hand(path).is_some_and(|bytes| has_word(&bytes, one.name.as_bytes()))
    };
    loop {
        age = timeline.removal(age, |snapshot| has(snapshot, &holder));
        // Whatever file still had it then has changed since.
        let then = timeline.snapshot(age);
        let since = then.since(timeline.snapshot(0));
        match since.0.into_par_iter().find_first(|changed| has(then, &changed.path)).filter(|_| age > 0) {
            Some(other) => holder = other.path,
            None => return (age, holder),
        }
    }
}
