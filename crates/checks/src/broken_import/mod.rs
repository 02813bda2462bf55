mod intent;
mod near_miss;
mod suggestion;

use ctxgate_context::document::Import;
use ctxgate_policy::is_credential_file;
use intent::{bare, is_meant, means_directory};
use suggestion::suggest;

use crate::{
    broken_link::{SPARSE_HELP, leads_to_ignored},
    prelude::*,
};

declare! {
    /// An import of a missing file, a directory, a refused type or a file over 4 MiB, or one past 4 hops.
    ///
    /// The client skips such an import without a word. Paths are relative to the importing file and not to
    /// the root, and `.mdc`, `.mdx`, `.prisma` and many other types are never imported.
    ///
    /// ```markdown
    /// See @docs/testing.md     <- in packages/api/CLAUDE.md, this means packages/api/docs/testing.md
    /// ```
    ///
    /// `@scope/pkg` and `@handle` are prose. A missing target counts only if it ends in `.md`, starts with
    /// `./` or `../`, exists from the root, or existed before the change. One that git ignores is fine,
    /// but for a rule, which gets a warning.
    /// `@package.json.` at the end of a sentence is a warning: punctuation is dropped only after `.md`.
    /// So is a wrong path to a file that loads anyway, and what is nearly an import of a file that exists:
    /// `@import x.md`, a space or a backslash in the path, or text with no space between it and the import.
    ///
    /// `ctxgate fix` corrects the path where only one file can be meant. To name a file without importing
    /// it, put it in backticks.
    BrokenImport = "broken-import", Error
}

const MAX_SUGGESTIONS: usize = 1000;

/// Tells whether an import of a file loaded something before the change.
type LoadedBefore<'a> = &'a dyn Fn(FileId, &Import) -> bool;

impl StateCheck for BrokenImport {
    fn affected(&self, change: &Change) -> Focus {
        let layout = change.newer.world.layout();
        let names: FxHashSet<String> =
            search::changed_names(change.delta).into_iter().map(str::to_lowercase).collect();
        let may_mean = |import: &Reference| match import.target {
            Target::Missing => names.contains(
                &import.path.name().trim_end_matches(|c: char| !c.is_ascii_alphanumeric()).to_lowercase(),
            ),
            target => target == Target::Directory,
        };
        let is_affected = |&id: &FileId| {
            let document = change.newer.world.document(id);
            document.has_at_sign
                && (layout.file(id).imports.iter().any(may_mean)
                    || near_miss::candidates(document)
                        .iter()
                        .any(|near| names.contains(&file_name(&near.path).to_lowercase())))
        };
        let affected = layout.file_ids().filter(|_| !names.is_empty()).filter(is_affected);
        affected.chain(change.edited.iter().copied()).collect()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        self.find(side, focus, &|_, _| false)
    }

    fn compare_one(&self, change: &Change) -> Difference {
        let focus = focus(self, change);
        let was = |id, target: &str| {
            let mut imports = change.older.imports(change.older_file(id)?).take(MAX_SUGGESTIONS);
            let target = target.trim_start_matches("./");
            Some(imports.find(|(import, _)| import.target.trim_start_matches("./") == target)?.1.target)
        };
        let loaded_before = |id, import: &Import| matches!(was(id, &import.target), Some(Target::File(_)));
        let mut difference = change
            .difference(self.inspect(&change.older, &focus), self.find(change.newer, &focus, &loaded_before));
        for finding in difference.new.iter_mut().take(MAX_SUGGESTIONS) {
            if let Some(Target::File(old)) = finding.file.and_then(|id| was(id, &finding.identity.subject))
                && let Some(path) = change.destination(&change.older.world.show(old))
                && let Some(import) = Some(search::relative(parent(&finding.spot.path), &path))
                    .filter(|import| import.trim_start_matches("./") != finding.identity.subject)
            {
                (finding.help, finding.fix) =
                    (format!("write `@{import}`: this change moves the file there"), None);
            }
        }
        // New code can show that an old `@word` was meant as an import, but did not break it.
        let added =
            change.delta.iter().filter(|changed| changed.before.is_none() && !difference.new.is_empty());
        let added: FxHashSet<String> = added.map(|changed| name_meant(&changed.path)).collect();
        for finding in &mut difference.new {
            let target = &finding.identity.subject;
            let is_old = |id| was(id, target) == Some(Target::Missing) && !change.is_rewritten(id);
            if added.contains(&name_meant(target)) && finding.file.is_some_and(is_old) {
                *finding = finding.clone().at_most(Level::Warning);
            }
        }
        difference
    }
}

/// The last name of a path, whatever its case and the punctuation after it.
fn name_meant(path: &str) -> String {
    file_name(path.trim_end_matches(|c: char| !c.is_alphanumeric())).to_lowercase()
}

/// Whether a path is that of a rule for the team. One that is named as someone's own is optional.
fn is_team_rule(path: &str) -> bool {
    let rule = path.split_once(claude::RULES_PATH).map(|(_, rule)| rule.to_lowercase());
    rule.is_some_and(|rule| {
        rule.ends_with(".md") && !["local", "personal", "private"].iter().any(|word| rule.contains(word))
    })
}

impl BrokenImport {
    fn find(&self, side: &Side, focus: &Focus, loaded_before: LoadedBefore) -> Vec<Finding> {
        let (mut found, mut lost) = (Vec::new(), Vec::new());
        let may_import = |&id: &FileId| side.world.document(id).has_at_sign && side.is_prose(id);
        for id in side.files(focus).into_iter().filter(may_import).filter(|&id| side.is_live(id)) {
            let mut near = near_miss::find(self, side, id);
            for (import, reference) in side.imports(id) {
                let is_same = |near: &Finding| {
                    near.spot.span.as_ref().is_some_and(|span| span.start == import.span.start)
                };
                // The client reads `@docs\x.md` as an import of the directory.
                if reference.target == Target::Directory && near.iter().any(is_same) {
                    continue;
                }
                let Some(finding) = self.fault(side, id, import, reference, loaded_before) else { continue };
                near.retain(|near| !is_same(near));
                if reference.target == Target::Missing && finding.level == Level::Error {
                    lost.push((found.len(), id, import));
                }
                let finding = finding.subject(import.target.trim_start_matches("./")).reach_of(id);
                found.push(Finding { gist: Some(file_name(&import.target).into()), ..finding });
            }
            found.append(&mut near);
        }
        lost.truncate(MAX_SUGGESTIONS);
        let namesakes =
            search::by_name(side.world.snapshot(), lost.iter().map(|(.., import)| file_name(bare(import))));
        for (at, id, import) in lost {
            suggest(side, id, import, namesakes.get(file_name(bare(import))), &mut found[at]);
        }
        found
    }

    fn fault(
        &self,
        side: &Side,
        id: FileId,
        import: &Import,
        reference: &Reference,
        loaded_before: LoadedBefore,
    ) -> Option<Finding> {
        let (target, path) = (&import.target, &reference.path);
        let error = |fault: &str, help: &str| {
            let message = format!("`@{target}` in {} loads nothing: {fault}", side.world.show(id));
            Some(Finding::new(self, side.spot_at(id, import.span.clone()), message).help(help))
        };
        let warning = |fault, help| Some(error(fault, help)?.level(Level::Warning));
        let exists_without_punctuation = || {
            let bare = bare(import);
            bare != target
                && bare.contains('.')
                && side.world.real_file(&side.real(id).parent().join(bare)).is_some()
        };
        match reference.target {
            Target::File(file) if side.world.document(file).too_large => {
                error("the file is larger than 4 MiB", "split it, or name it in backticks")
            }
            Target::File(_) | Target::Uncounted(_) => None,
            // What only the raw scan of a list item finds stands in backticks, and was not meant as an import.
            _ if !import.in_prose => None,
            Target::TooDeep => error(
                "it is 5 imports deep, and the client stops at 4",
                "import it from a file nearer the top of the chain",
            ),
            Target::Missing | Target::BrokenLink if side.is_left_out(path) => {
                warning("the file is outside this sparse checkout", SPARSE_HELP)
            }
            // The `secret` check has the better advice.
            Target::RefusedType if is_credential_file(target) => None,
            Target::RefusedType => error(
                "the client does not import files of this type",
                &format!(
                    "give it a `.md` name, perhaps through a link, or write `{target}` in backticks for Claude to open when needed"
                ),
            ),
            Target::BrokenLink if !leads_to_ignored(side, path) => {
                error("it is a link that leads nowhere", "mend the link")
            }
            Target::Special => error("it is not a regular file", "import a file"),
            Target::Directory if means_directory(side, id, import, path) => {
                error("it is a directory", "import each file by name, or drop the `@`")
            }
            Target::Missing if side.inside(path).is_some_and(is_team_rule) && side.is_git_ignored(path) => {
                warning(
                    "git ignores that rule, so a fresh clone lacks it",
                    "commit it with `git add -f`, and narrow the pattern in .gitignore",
                )
            }
            Target::Missing
                if (is_meant(side, id, import) || loaded_before(id, import))
                    && !side.is_git_ignored(path) =>
            {
                error(
                    "there is no such file",
                    "correct the path, which is relative to the importing file, or remove the import",
                )
            }
            Target::Missing if exists_without_punctuation() => warning(
                "the client takes the punctuation after it for a part of the name",
                "put a space before the punctuation",
            ),
            _ => None,
        }
    }
}
