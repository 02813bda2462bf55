use std::{
    ops::Range,
    sync::{Mutex, PoisonError},
};

use ctxgate_context::{
    Document, FileId, Snapshot,
    pattern::{Cursor, RulePattern, SetId, rule_patterns},
    snapshot::{Dir, Node},
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prelude::*;

declare! {
    /// A `paths` pattern that matches no file. An error if it never can.
    ///
    /// A rule whose patterns match nothing never loads. Patterns are read as lines of a `.gitignore` in the
    /// directory that holds the rule's `.claude`, so `./src/**` and `../lib/**` match nothing whatever
    /// files exist. Neither does `paths: [**/*.ts]`, which is no valid YAML and is taken as one string.
    ///
    /// Negations are exempt, and so are patterns for files that git ignores. A pattern with braces is dead
    /// only if every expansion is. `ctxgate fix` turns `./src` into `/src`, and quotes such a list.
    DeadGlob = "dead-glob", Warning, has_errors_too
}

impl StateCheck for DeadGlob {
    fn affected(&self, change: &Change) -> Focus {
        let (layout, root) = (change.newer.world.layout(), &change.newer.world.view().root);
        let mut files = Vec::new();
        for changed in change.delta.comings_and_goings().filter(|changed| !changed.is_dir()) {
            for (base, place) in ctxgate_context::ancestors(&changed.path)
                .filter_map(|dir| Some((dir, layout.place(&root.join(dir))?)))
            {
                let path = changed.path[base.len()..].trim_start_matches('/');
                let names = ctxgate_context::pattern::names(path);
                let matches = |id: &FileId| {
                    change.newer.world.document(*id).paths().iter().any(|pattern| pattern.takes(&names))
                };
                files.extend(place.scoped.iter().copied().filter(matches));
            }
        }
        files.into_iter().collect()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let mut patterns: Vec<(Option<&str>, Vec<_>)> = Vec::new();
        let layout = side.world.layout();
        let places = layout.scoped_places().map(|(dir, place)| (side.inside(dir), place));
        // The user's rules serve other repositories too, so only what never matches is reported there.
        for (base, place) in places.chain(layout.global_places().map(|place| (None, place))) {
            let files = place.scoped.iter().filter(|&&id| focus.has(id));
            let own = files
                .flat_map(|&id| side.world.document(id).paths().iter().map(move |pattern| (id, pattern)));
            patterns.push((base, own.filter(|(_, pattern)| !pattern.is_negation()).collect()));
        }
        patterns.retain(|(_, own)| !own.is_empty());
        let dead: Vec<Vec<bool>> =
            patterns.par_iter().with_min_len(4).map(|(base, own)| unmatched(side, *base, own)).collect();
        let all = patterns.iter().zip(&dead).flat_map(|((base, own), dead)| {
            own.iter().zip(dead).map(move |(one, dead)| (*base, *one, *dead))
        });
        // A rule that is linked into several directories is alive if it matches in any of them.
        let alive: FxHashSet<_> = all
            .clone()
            .filter(|(.., dead)| !dead)
            .map(|(_, (id, pattern), _)| (id, &pattern.written))
            .collect();
        let dead = all.filter(|(_, (id, pattern), dead)| *dead && !alive.contains(&(*id, &pattern.written)));
        dead.filter_map(|(base, (id, pattern), _)| {
            self.finding(side, base, id, pattern).filter(|_| side.is_live(id))
        })
        .collect()
    }
}

impl DeadGlob {
    fn finding(&self, side: &Side, base: Option<&str>, id: FileId, pattern: &RulePattern) -> Option<Finding> {
        let (document, written) = (side.world.document(id), pattern.written.as_str());
        let span = span_of(document, written);
        let fix = |span, text: String| side.inside(side.real(id)).map(|path| Fix::replace(path, span, text));
        let (mut subject, mut level, mut repair) = (written, Level::Error, None);
        let (fault, help) = if let Some(list) =
            flow_list(document).filter(|list| document.source[list.clone()].contains(written))
        {
            let items = document.source[list.start + 1..list.end - 1].replace(['"', '\''], "");
            let quoted: Vec<_> =
                rule_patterns(&[&items]).iter().map(|item| format!("\"{}\"", item.written)).collect();
            let quoted = format!("[{}]", quoted.join(", "));
            if !written.starts_with('[') && !written.ends_with(']') && !written.starts_with(['"', '\'']) {
                return None;
            }
            (subject, repair) = (&document.source[list.clone()], fix(list, quoted.clone()));
            (
                "can never match: without quotes the list is no valid YAML, and its brackets become a part of the patterns",
                format!("write `paths: {quoted}`"),
            )
        } else if let Some(rest) = written.strip_prefix("./").filter(|_| pattern.globs.is_empty()) {
            repair = fix(span.start..span.start + 1, String::new())
                .filter(|_| document.source[span.clone()] == *written);
            ("can never match: no path starts with `./`", format!("write `/{rest}`"))
        } else if pattern.lines.iter().all(|line| line.starts_with("../")) {
            ("can never match: a rule applies only under the directory that holds its `.claude`", "move the rule up to a `.claude/rules` above those files, or drop the `../` if the pattern was written from the rule's own folder".into())
        } else if pattern.globs.is_empty() {
            (
                "can never match: it is no valid `.gitignore` line",
                "look for an unclosed `[`, a doubled `/`, a `.` or `..` between names, or a leading `#`"
                    .into(),
            )
        } else {
            let base = base.filter(|base| {
                !pattern.lines.iter().any(|line| side.ignored.contains(&example(base, line)))
                    && !takes_ignored(side, base, pattern)
            })?;
            level = Level::Warning;
            let help = match written
                .strip_prefix(base)
                .and_then(|rest| rest.strip_prefix('/'))
                .filter(|_| !base.is_empty())
            {
                Some(rest) => format!("patterns are relative to {base}, so write `{rest}`"),
                None if written.contains('\\') => "write `/` between names: a backslash only escapes".into(),
                None if written.contains('[') => {
                    "brackets are a class of characters: write `\\[` and `\\]` for a name that has them"
                        .into()
                }
                None => "correct it, or remove it if its files are gone".into(),
            };
            ("matches no file", help)
        };
        let spot = side.spot_at(id, if subject == written { span } else { span_of(document, subject) });
        let finding = Finding::new(self, spot, format!("`{subject}` in {} {fault}", side.world.show(id)));
        Some(finding.level(level).subject(subject).help(help).fix(repair).reach_of(id))
    }
}

fn span_of(document: &Document, text: &str) -> Range<usize> {
    let yaml = document.frontmatter.as_ref().map_or(0..0, |frontmatter| frontmatter.span.clone());
    let key = yaml.start + document.source[yaml.clone()].find("paths").unwrap_or(0);
    let is_edge = |c: char| c.is_whitespace() || "\"',[]".contains(c);
    let found =
        document.source[key..yaml.end].match_indices(text).map(|(at, _)| key + at..key + at + text.len());
    let whole = found.into_iter().find(|at| {
        document.source[..at.start].ends_with(is_edge) && document.source[at.end..].starts_with(is_edge)
    });
    whole.unwrap_or(key..key)
}

/// The `[…]` after `paths:`, if the client took it for a string.
fn flow_list(document: &Document) -> Option<Range<usize>> {
    let frontmatter = document.frontmatter.as_ref().filter(|frontmatter| frontmatter.retried)?;
    let ctxgate_context::document::Yaml::Text(text) = frontmatter.get("paths")? else { return None };
    let list = text.split(" #").next()?.trim_end();
    let start = frontmatter.span.start + document.source[frontmatter.span.clone()].find(list)?;
    (list.starts_with('[') && list.ends_with(']') && !document.source[..start].ends_with(['"', '\'']))
        .then_some(start..start + list.len())
}

/// A path that a line would match, to ask whether git ignores such files.
fn example(base: &str, line: &str) -> String {
    ctxgate_context::join(base, &line.replace("**/", "").replace(['*', '?'], "x")).unwrap_or_default()
}

/// Whether a pattern matches a file or directory that the `.gitignore` in `base` names outright.
fn takes_ignored(side: &Side, base: &str, pattern: &RulePattern) -> bool {
    let text = ctxgate_context::join(base, ".gitignore").and_then(|path| side.world.snapshot().text(&path));
    let lines = text.iter().flat_map(|text| text.lines()).map(|line| line.trim().trim_matches('/'));
    let mut named = lines
        .filter(|line| !line.is_empty() && !line.starts_with(['#', '!']) && !line.contains('*'))
        .take(200);
    named.any(|path| {
        [path, &format!("{path}/x")].iter().any(|path| pattern.takes(&ctxgate_context::pattern::names(path)))
    })
}

/// For a base directory and a pattern, a file that it was seen to match, which is worth trying first next time.
#[derive(Default)]
struct Witnesses(Mutex<FxHashMap<(String, String), String>>);

/// For each pattern, whether it matches no file under `base`. Without a base, whether it never can.
fn unmatched(side: &Side, base: Option<&str>, patterns: &[(FileId, &RulePattern)]) -> Vec<bool> {
    let snapshot = side.world.snapshot();
    let Some((base, dir)) = base.and_then(|base| Some((base, snapshot.dir(base)?))) else {
        return patterns.iter().map(|(_, pattern)| pattern.globs.is_empty()).collect();
    };
    let witnesses = side.memo.get::<Witnesses>();
    let witnesses = || witnesses.0.lock().unwrap_or_else(PoisonError::into_inner);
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
                    inner
                        .under_way()
                        .chain(inner.covered().iter().copied())
                        .for_each(|set| self.dead[set as usize] = false);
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
