use ctxgate_context::{
    AbsPath, FileId, Reference, Resolved, Target, document::Import, file_name, is_importable, parent,
};

use ctxgate_compare::search;
use ctxgate_policy::Secrets;

use crate::{broken_link::SPARSE_HELP, prelude::*};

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
    /// `./` or `../`, exists from the root, or existed before the change. One that git ignores is fine.
    /// `@package.json.` at the end of a sentence is a warning: punctuation is dropped only after `.md`.
    ///
    /// `ctxgate fix` corrects the path where only one file can be meant. To name a file without importing
    /// it, put it in backticks.
    BrokenImport = "broken-import", Error
}

const MAX_SUGGESTIONS: usize = 1000;

impl StateCheck for BrokenImport {
    fn affected(&self, change: &Change) -> Focus {
        let layout = change.newer.world.layout();
        let names = search::changed_names(change.delta);
        let may_mean =
            |import: &Reference| import.target == Target::Missing && names.contains(import.path.name());
        layout.file_ids().filter(|&id| layout.file(id).imports.iter().any(may_mean)).collect()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        self.find(side, focus, &|_, _| false)
    }

    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        Difference::against_each(changes, |change| self.regressions(change))
    }
}

impl BrokenImport {
    fn regressions(&self, change: &Change) -> Difference {
        let focus = focus(self, change);
        let was = |id, target: &str| {
            let old = change.older_file(id)?;
            let imports = change
                .older
                .world
                .document(old)
                .imports
                .iter()
                .zip(&change.older.world.layout().file(old).imports);
            imports
                .take(MAX_SUGGESTIONS)
                .find(|(import, _)| import.target.trim_start_matches("./") == target.trim_start_matches("./"))
                .map(|(_, reference)| reference.target)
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
        for finding in &mut difference.new {
            if finding.file.is_some_and(|id| {
                was(id, &finding.identity.subject) == Some(Target::Missing) && !change.is_rewritten(id)
            }) {
                *finding = finding.clone().at_most(Level::Warning);
            }
        }
        difference
    }

    fn find(
        &self,
        side: &Side,
        focus: &Focus,
        loaded_before: &dyn Fn(FileId, &Import) -> bool,
    ) -> Vec<Finding> {
        let (mut found, mut lost) = (Vec::new(), Vec::new());
        for id in side.files(focus).into_iter().filter(|&id| side.is_prose(id)) {
            for (import, reference) in
                side.world.document(id).imports.iter().zip(&side.world.layout().file(id).imports)
            {
                let Some(finding) =
                    self.fault(side, id, import, reference, loaded_before).filter(|_| side.is_live(id))
                else {
                    continue;
                };
                if reference.target == Target::Missing && finding.level == Level::Error {
                    lost.push((found.len(), id, import));
                }
                let finding = finding.subject(import.target.trim_start_matches("./")).reach_of(id);
                found.push(Finding { gist: Some(file_name(&import.target).into()), ..finding });
            }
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
        loaded_before: &dyn Fn(FileId, &Import) -> bool,
    ) -> Option<Finding> {
        let target = &import.target;
        let mut level = Level::Error;
        let (fault, help) = match reference.target {
            Target::File(file) if side.world.document(file).too_large => {
                ("the file is larger than 4 MiB", "split it, or name it in backticks".into())
            }
            Target::File(_) | Target::Uncounted(_) => return None,
            // What only the raw scan of a list item finds stands in backticks, and was not meant as an import.
            _ if !import.in_prose => return None,
            Target::TooDeep => (
                "it is 5 imports deep, and the client stops at 4",
                "import it from a file nearer the top of the chain".into(),
            ),
            Target::Missing | Target::BrokenLink if side.is_left_out(&reference.path) => {
                level = Level::Warning;
                ("the file is outside this sparse checkout", SPARSE_HELP.into())
            }
            // The `secret` check has the better advice.
            Target::RefusedType if Secrets::fill(target) => return None,
            Target::RefusedType => (
                "the client does not import files of this type",
                format!(
                    "give it a `.md` name, perhaps through a link, or write `{target}` in backticks for Claude to open when needed"
                ),
            ),
            Target::BrokenLink if !super::broken_link::leads_to_ignored(side, &reference.path) => {
                ("it is a link that leads nowhere", "mend the link".into())
            }
            Target::Special => ("it is not a regular file", "import a file".into()),
            Target::Directory if means_directory(side, id, import, &reference.path) => {
                ("it is a directory", "import each file by name, or drop the `@`".into())
            }
            Target::Missing
                if is_meant(side, id, import, reference)
                    || loaded_before(id, import) && !is_ignored(side, &reference.path) =>
            {
                (
                    "there is no such file",
                    "correct the path, which is relative to the importing file, or remove the import".into(),
                )
            }
            Target::Missing
                if bare(import) != target
                    && bare(import).contains('.')
                    && is_file(side, &side.real(id).parent().join(bare(import))) =>
            {
                level = Level::Warning;
                (
                    "the client takes the punctuation after it for a part of the name",
                    "put a space before the punctuation".into(),
                )
            }
            _ => return None,
        };
        let message = format!("`@{target}` in {} loads nothing: {fault}", side.world.show(id));
        Some(Finding::new(self, side.spot_at(id, import.span.clone()), message).help(help).level(level))
    }
}

/// The target without the punctuation that the client drops only after `.md`.
fn bare(import: &Import) -> &str {
    let target =
        import.target.split(|c: char| !c.is_ascii() && !c.is_alphanumeric()).next().unwrap_or_default();
    target.trim_end_matches("'s").trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '}', '"', '\''])
}

fn is_ignored(side: &Side, path: &AbsPath) -> bool {
    side.inside(path).is_some_and(|path| side.ignored.contains(path))
}

fn is_file(side: &Side, path: &AbsPath) -> bool {
    matches!(side.world.resolve(path), Resolved::File(..))
}

/// `@types` and `@app/core` name packages as often as directories.
fn means_directory(side: &Side, id: FileId, import: &Import, dir: &AbsPath) -> bool {
    let (snapshot, source) = (side.world.snapshot(), &side.world.document(id).source);
    let ends_line = source[import.span.end..]
        .chars()
        .find(|c| !matches!(c, ' ' | '\t'))
        .is_none_or(|c| matches!(c, '\r' | '\n'));
    let starts_line = source[..import.span.start].chars().next_back().is_none_or(|c| c == '\n');
    let listing = side.inside(dir).and_then(|dir| snapshot.dir(dir)).map(|dir| snapshot.list(dir));
    let is_pages = listing.is_some_and(|files| {
        files.get("package.json").is_none() && files.files().any(|name| name.ends_with(".md"))
    });
    let target = &import.target;
    // `@docs/<feature>/spec.md` and `@docs/*.md` only start like one, and `@.` ends a sentence.
    if source[import.span.end..].starts_with(['<', '*']) && !source[import.span.end..].starts_with("** ")
        || target == "."
    {
        return false;
    }
    target.starts_with("./")
        || target.starts_with("../")
        || target.ends_with('/') && (is_pages || target.matches('/').count() > 1)
        || is_pages && (ends_line || target.contains('/'))
        || starts_line && ends_line
}

/// Whether a missing target was meant as a file that everyone has.
fn is_meant(side: &Side, id: FileId, import: &Import, reference: &Reference) -> bool {
    let target = import.target.as_str();
    let is_template = target.contains(['*', '<', '{', '[', '$', '…'])
        || target.contains("...")
        || target.contains("path/to/");
    let is_path =
        target.to_lowercase().ends_with(".md") || target.starts_with("./") || target.starts_with("../");
    // A file in someone's home is theirs to have or not.
    let is_optional = target.starts_with("~/") && !side.world.is_personal(id);
    let from_root = || {
        side.inside(side.real(id)).is_some()
            && (target.contains(['.', '/']) || target.starts_with(char::is_uppercase))
            && is_file(side, &side.world.view().root.join(target))
    };
    !is_template && !is_optional && !is_ignored(side, &reference.path) && (is_path || from_root())
}

fn suggest(side: &Side, id: FileId, import: &Import, namesakes: &[String], finding: &mut Finding) {
    let (Some(importer), root) = (side.inside(side.real(id)), &side.world.view().root) else { return };
    let (dir, target) = (parent(importer), bare(import));
    let written = ctxgate_context::join(dir, target).unwrap_or_default();
    let from_root = ctxgate_context::join("", target).filter(|path| is_file(side, &root.join(path)));
    let tail = target.trim_start_matches("../").trim_start_matches("./");
    let only = |wanted: &dyn Fn(&str) -> bool| {
        let mut matching = namesakes.iter().filter(|path| *path != importer && wanted(path));
        matching.next().filter(|_| matching.next().is_none()).cloned()
    };
    let guesses = [
        (
            only(&|path| path == written),
            "the client takes the punctuation for a part of the name. Put a space before it",
            false,
        ),
        (only(&|path| path.eq_ignore_ascii_case(&written)), "its name has another case", true),
        (
            from_root.filter(|path| path != importer),
            "an import is relative to the importing file, not to the root",
            match target.contains('/') {
                // Where the directory exists beside the importer too, the file may have gone from there.
                true => side.world.snapshot().dir(parent(&written)).is_none(),
                false => ctxgate_context::home(importer).is_empty() || !is_common_name(target),
            },
        ),
        (
            only(&|path| {
                tail.contains('/')
                    && path.strip_suffix(tail).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
            }),
            "it is the only file whose path ends like that",
            false,
        ),
        (only(&|_| true), "it is the only file of that name", false),
    ];
    let Some((path, why, is_certain)) =
        guesses.into_iter().find_map(|(path, why, is_certain)| Some((path?, why, is_certain)))
    else {
        return;
    };
    let import_text = format!("@{}", search::relative(dir, &path).replace(' ', "\\ "));
    finding.help = format!("write `{import_text}` for {path}: {why}");
    if is_certain && is_importable(&path) && target == import.target {
        finding.fix = Some(Fix::replace(importer, import.span.clone(), import_text));
    }
}

/// A name that many directories have a file of, so that the root's need not be the one meant.
fn is_common_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_lowercase();
    matches!(
        &*stem,
        "readme"
            | "index"
            | "claude"
            | "agents"
            | "skill"
            | "package"
            | "changelog"
            | "main"
            | "mod"
            | "config"
    )
}
