mod diagnosis;
mod search;

use ctxgate_context::pattern::RulePattern;
use diagnosis::{is_inside_broken_list, matches_no_file, never_matches, span_of};
use rayon::prelude::*;
use search::{is_for_ignored_files, unmatched};

use crate::prelude::*;

declare! {
    /// A `paths` pattern that matches no file. An error if it never can.
    ///
    /// A rule whose patterns match nothing never loads. Patterns are read as lines of a `.gitignore` in the
    /// directory that holds the rule's `.claude`, so `./src/**` and `../lib/**` match nothing whatever
    /// files exist. Neither does `paths: [**/*.ts]`, which is no valid YAML and is taken as one string.
    ///
    /// Patterns for files that git ignores are exempt, and so are negations, unless a rule has nothing else.
    /// A pattern with braces is dead
    /// only if every expansion is. One that could match, in a rule whose other patterns do, is a note.
    /// `ctxgate fix` turns `./src` into `/src`, and quotes such a list.
    DeadGlob = "dead-glob", Warning, has_errors_too
}

impl StateCheck for DeadGlob {
    fn affected(&self, change: &Change) -> Focus {
        let (side, mut files) = (change.newer, Vec::new());
        for changed in change.delta.comings_and_goings().filter(|changed| !changed.is_dir()) {
            for base in ancestors(&changed.path) {
                let Some(place) = side.world.layout().place(&side.absolute(base)) else { continue };
                let names =
                    ctxgate_context::pattern::names(changed.path[base.len()..].trim_start_matches('/'));
                let matches =
                    |id| side.world.document(id).paths().iter().any(|pattern| pattern.takes(&names));
                files.extend(place.scoped.iter().copied().filter(|&id| matches(id)));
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
        let all =
            patterns.iter().flat_map(|(base, own)| own.iter().map(|&(id, pattern)| (*base, id, pattern)));
        // A rule that is linked into several directories is alive if it matches in any of them.
        let matching = all.clone().zip(dead.concat()).filter(|(_, is_dead)| !is_dead);
        let alive: FxHashSet<_> = matching.map(|((_, id, pattern), _)| (id, &pattern.written)).collect();
        let working: FxHashSet<FileId> = alive.iter().map(|(id, _)| *id).collect();
        let dead = all.filter(|(_, id, pattern)| !alive.contains(&(*id, &pattern.written)));
        let found = dead.filter_map(|(base, id, pattern)| {
            self.finding(side, base, id, pattern, working.contains(&id)).filter(|_| side.is_live(id))
        });
        let scoped = layout.scoped_places().flat_map(|(_, place)| &place.scoped).filter(|&&id| focus.has(id));
        found.chain(scoped.filter_map(|&id| self.only_negations(side, id))).collect()
    }
}

impl DeadGlob {
    fn only_negations(&self, side: &Side, id: FileId) -> Option<Finding> {
        let document = side.world.document(id);
        let first = &document.paths().first()?.written;
        (document.paths().iter().all(RulePattern::is_negation) && side.is_live(id)).then(|| {
            let spot = side.spot_at(id, span_of(document, first));
            Finding::about(self, spot, "never loads: its `paths` has only negations")
                .help("put a pattern for the files that it is for before them, such as `**/*`")
                .reach_of(id)
        })
    }

    /// `is_spare` says that another pattern of the rule matches.
    fn finding(
        &self,
        side: &Side,
        base: Option<&str>,
        id: FileId,
        pattern: &RulePattern,
        is_spare: bool,
    ) -> Option<Finding> {
        let document = side.world.document(id);
        let (diagnosis, level) = match never_matches(document, pattern) {
            _ if is_inside_broken_list(document, &pattern.written) => return None,
            Some(diagnosis) => (diagnosis, Level::Error),
            None => {
                let base = base.filter(|base| !is_for_ignored_files(side, base, pattern))?;
                let level = if is_spare { Level::Note } else { Level::Warning };
                (matches_no_file(document, &pattern.written, base), level)
            }
        };
        let message = format!("`{}` in {} {}", diagnosis.subject, side.world.show(id), diagnosis.fault);
        let fix = side.fix(id, diagnosis.edits);
        let finding = Finding::new(self, side.spot_at(id, diagnosis.span), message);
        Some(finding.level(level).subject(diagnosis.subject).help(diagnosis.help).fix(fix).reach_of(id))
    }
}
