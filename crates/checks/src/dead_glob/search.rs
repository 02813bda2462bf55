//! Looks for a file that each pattern matches.

use std::sync::Mutex;

use ctxgate_context::{
    pattern::{Cursor, RulePattern, SetId},
    snapshot::{Dir, Node},
};

use crate::prelude::*;

/// For a base directory and a pattern, a file that it was seen to match, which is worth trying first next time.
#[derive(Default)]
struct Witnesses(Mutex<FxHashMap<(String, String), String>>);

/// For each pattern, whether it matches no file under `base`. Without a base, whether it never can.
pub(super) fn unmatched(side: &Side, base: Option<&str>, patterns: &[(FileId, &RulePattern)]) -> Vec<bool> {
    let snapshot = side.world.snapshot();
    let Some((base, dir)) = base.and_then(|base| Some((base, snapshot.dir(base)?))) else {
        return patterns.iter().map(|(_, pattern)| pattern.globs.is_empty()).collect();
    };
    let witnesses = side.memo.get::<Witnesses>();
    let witnesses = || lock(&witnesses.0);
    let key = |pattern: &RulePattern| (base.to_owned(), pattern.lines.join("\n"));
    let still_matches = |pattern| {
        let known = witnesses().get(&key(pattern)).cloned();
        known.is_some_and(|path| snapshot.node(&path).is_some_and(|node| node.as_dir().is_none()))
    };
    let mut dead: Vec<bool> = patterns.iter().map(|(_, pattern)| !still_matches(pattern)).collect();
    let open = patterns.iter().enumerate().filter(|(at, _)| dead[*at]);
    let cursor = Cursor::default()
        .with(open.flat_map(|(at, (_, pattern))| pattern.globs.iter().map(move |glob| (at as SetId, glob))));
    let mut search = Search { snapshot, dead: &mut dead, found: Vec::new() };
    search.dir(dir, cursor);
    for (at, path) in search.found {
        witnesses().insert(key(patterns[at].1), path);
    }
    dead
}

struct Search<'a> {
    snapshot: &'a Snapshot,
    dead: &'a mut [bool],
    found: Vec<(usize, String)>,
}

impl Search<'_> {
    /// Walks on only while a pattern that is still unmatched can match below.
    fn dir(&mut self, dir: &Dir, mut cursor: Cursor) {
        let (mut matched, mut known) = (Vec::new(), self.found.len());
        for (name, node) in self.snapshot.list(dir).iter() {
            if cursor.is_spent() && cursor.covered().is_empty() {
                return;
            }
            match node {
                Node::Dir(below) => {
                    let inner = cursor.enter(name);
                    if !inner.is_spent() || !inner.covered().is_empty() {
                        self.dir(below, inner);
                    }
                }
                Node::File(_) => drop(cursor.match_file(name, &mut matched)),
                // What lies behind these is unknown, so a pattern that leads there may well match.
                Node::Submodule | Node::Link(_) => {
                    let inner = cursor.enter(name);
                    let sets = inner.under_way().chain(inner.covered().iter().copied());
                    sets.for_each(|set| self.dead[set as usize] = false);
                    continue;
                }
            }
            let covered = cursor.covered().iter().copied().filter(|_| node.as_dir().is_none());
            for at in matched.drain(..).chain(covered).map(|set| set as usize) {
                if std::mem::take(&mut self.dead[at]) {
                    self.found.push((at, dir.path_of(name)));
                }
            }
            if std::mem::replace(&mut known, self.found.len()) < known {
                cursor = cursor.retain(|set| self.dead[set as usize]);
            }
        }
    }
}

/// Whether a pattern is for files that git ignores, which a snapshot does not hold.
pub(super) fn is_for_ignored_files(side: &Side, base: &str, pattern: &RulePattern) -> bool {
    pattern.lines.iter().any(|line| side.ignored.contains(&example(base, line)))
        || takes_ignored(side, base, pattern)
}

/// A path that a line would match, to ask whether git ignores such files.
fn example(base: &str, line: &str) -> String {
    join(base, &line.replace("**/", "").replace(['*', '?'], "x")).unwrap_or_default()
}

/// Whether a pattern matches a file or directory that the `.gitignore` in `base` names outright.
fn takes_ignored(side: &Side, base: &str, pattern: &RulePattern) -> bool {
    let text = join(base, ".gitignore").and_then(|path| side.world.snapshot().text(&path));
    let lines = text.iter().flat_map(|text| text.lines()).map(|line| line.trim().trim_matches('/'));
    let named = lines.filter(|line| !line.is_empty() && !line.starts_with(['#', '!']) && !line.contains('*'));
    named.take(200).any(|path| {
        [path, &format!("{path}/x")].iter().any(|path| pattern.takes(&ctxgate_context::pattern::names(path)))
    })
}
