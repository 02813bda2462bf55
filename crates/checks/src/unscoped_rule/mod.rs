mod fences;
mod flaw;
mod frontmatter;
mod keys;
mod only_looks_scoped;
mod quoting;

use crate::prelude::*;

declare! {
    /// A rule that is meant to be scoped, but always loads.
    ///
    /// Only the key `paths`, in frontmatter that starts on the first line and parses as YAML, scopes a
    /// rule. With anything else the client loads the rule into every session, and says nothing.
    ///
    /// ```markdown
    /// ---
    /// globs: src/**/*.ts     <- Cursor's key. Claude Code needs `paths:`
    /// ---
    /// ```
    ///
    /// `ctxgate fix` renames the key, moves the frontmatter to the first line, and quotes patterns such as
    /// `**/*.ts`, which YAML otherwise takes for an alias. A rule with `alwaysApply: true` is left alone, and so
    /// is frontmatter that is shown as an example.
    ///
    /// It is a warning for a rule that only looks scoped: by `paths` that are empty or match every file, or by
    /// `alwaysApply: false` alone. So is frontmatter that follows more than a title, which may be an example,
    /// and which `fix` does not move.
    UnscopedRule = "unscoped-rule", Error, is_about_whole_file
}

impl StateCheck for UnscopedRule {
    fn affected(&self, change: &Change) -> Focus {
        change.edited_files()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let is_wanted = |&id: &FileId| focus.has(id) && !side.world.document(id).is_blank();
        let rules = side.world.layout().rule_files().filter(is_wanted);
        side.each_file(&rules.collect(), |id| self.finding(side, id))
    }
}

impl UnscopedRule {
    fn finding(&self, side: &Side, id: FileId) -> Option<Finding> {
        let document = side.world.document(id);
        let is_scoped = !document.paths().is_empty();
        let (source, name) = (&document.source, side.real(id).name());
        let in_frontmatter = || frontmatter::in_frontmatter(source, document.frontmatter.as_ref()?, name);
        let misread = || {
            in_frontmatter().or_else(|| fences::misplaced(document)).or_else(|| fences::unfenced(document))
        };
        let flaw = (!is_scoped).then(misread).flatten().or_else(|| only_looks_scoped::find(document))?;
        let when = if is_scoped { "loads on the first read of any file" } else { "always loads" };
        let fault = format!("{when}, at {:#}: {}", document.tokens(), flaw.cause);
        let finding = Finding::about(self, side.spot_at(id, flaw.span), fault);
        let finding = finding.help(flaw.help).fix(side.fix(id, flaw.edits));
        Some(if flaw.is_certain { finding } else { finding.at_most(Level::Warning) })
    }
}
