//! The check's manual page, and the words of its findings.

use ctxgate_compare::pairs::Pair;

use crate::prelude::*;

declare! {
    /// Two statements that can load together and cannot both be followed.
    ///
    /// Claude gets both, and follows either. Rules find opposite orders on one thing, rival tools for one
    /// role, and one setting with two values. A pair counts only if some launch or some single read loads
    /// both, so siblings, excluded files and rules with no file in common never conflict.
    ///
    /// ```markdown
    /// Always use pnpm.     <- CLAUDE.md
    /// Always use yarn.     <- apps/web/CLAUDE.md
    /// ```
    ///
    /// It is an error only where both sides are absolute, and a warning otherwise. A comparison also warns
    /// of drift: a statement stood in two files, and the change alters its value in only one.
    /// `check --judge` asks a model about the rest.
    ///
    /// Remove one statement. If a package departs from the root on purpose, say so there: "Unlike the rest
    /// of the repo, use yarn here."
    Conflict = "conflict", Warning, has_errors_too, is_judged
}

const HELP: &str = "remove one of the two, or make them agree";
const NESTED_HELP: &str = "make them agree. If the difference is meant, say so in the narrower file: \"Unlike the rest of the repo, …\"";

pub(super) fn subject(name: &str, values: &[String; 2]) -> String {
    let [a, b] = values;
    format!("{name}: {} / {}", a.min(b), a.max(b))
}

impl Conflict {
    /// `spans` are in the pair's order. The finding stands at the narrower file.
    pub fn finding(&self, side: &Side, pair: &Pair, spans: [Range<usize>; 2], summary: &str) -> Finding {
        let [outer, inner] = [0, 1].map(|at| side.spot_at(pair.files[at], spans[at].clone()));
        let message =
            format!("{}:{} and {}:{} disagree: {summary}", outer.path, outer.line, inner.path, inner.line);
        let note = pair.where_both_load();
        let finding =
            Finding::new(self, inner, message).against(outer).note(note).directories(pair.directories);
        finding.help(if pair.is_nested { NESTED_HELP } else { HELP })
    }
}
