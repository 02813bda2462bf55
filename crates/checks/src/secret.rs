use std::sync::Arc;

use ctxgate_context::{Document, FileId, Target, limits};
use rayon::prelude::*;

use crate::prelude::*;
use ctxgate_policy::text::secrets::{Certainty, is_credential_file};

declare! {
    /// A credential in an instruction or memory file, or an import of `.env` or a key file.
    ///
    /// What loads is sent to the model in every session, and ends up in transcripts and logs. The value is
    /// never printed, in any format. Placeholders such as `<your-key>` are fine, and a value that may be
    /// made up is a warning.
    ///
    /// Revoke the credential first, since history keeps it. Then name the variable that holds it instead.
    Secret = "secret", Error, is_about_leak
}

impl StateCheck for Secret {
    fn affected(&self, change: &Change) -> Focus {
        // Code decides where a file loads, and so whether `ignore` still hides it.
        let (side, has_new_places) = (change.newer, change.delta.comings_and_goings().next().is_some());
        let ignored = side
            .world
            .layout()
            .file_ids()
            .filter(|_| has_new_places && !side.policy.ignore.written.is_empty());
        let ignored = ignored.filter(|&id| side.policy.ignore.contains(&side.world.show(id), false));
        ignored.chain(change.edited.iter().copied()).collect()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let in_file = |id: FileId| {
            let values = self.values(side.world.show(id), side.world.document(id));
            values
                .into_iter()
                .chain(self.imports(side, id))
                .map(|finding| finding.reach_of(id))
                .collect::<Vec<_>>()
        };
        let mut found: Vec<Finding> =
            side.files(focus).into_par_iter().with_min_len(8).flat_map_iter(in_file).collect();
        let notes = side.stores.iter().flat_map(|store| &store.files);
        // A file of the main worktree around this one is reported there.
        found.retain(|finding| {
            finding.file.is_none_or(|id| side.inside(side.real(id)).is_some() || side.is_live(id))
        });
        found.extend(notes.flat_map(|note| self.values(side.show(&note.path), &note.document)));
        found
    }
}

impl Secret {
    fn values(&self, path: String, document: &Arc<Document>) -> Vec<Finding> {
        let Some(secrets) = Spot::file(&path, document).secrets() else { return Vec::new() };
        let found = secrets.0.iter().filter(|secret| secret.certainty > Certainty::Possible).map(|secret| {
            let is_certain = secret.certainty == Certainty::Certain;
            let message =
                format!("{path} holds {}{}", if is_certain { "" } else { "what looks like " }, secret.kind);
            let mut finding =
                Finding::new(self, Spot::file(&path, document).at(secret.span.clone()), message)
                    .subject(secret.kind)
                    .help("revoke it, then name the variable or the vault entry that holds it instead");
            finding.identity.private = document.source[secret.span.clone()].into();
            if is_certain { finding } else { finding.level(Level::Warning) }
        });
        found.take(limits::FINDINGS + 1).collect()
    }

    fn imports(&self, side: &Side, id: FileId) -> Vec<Finding> {
        let imports = side.world.document(id).imports.iter().zip(&side.world.layout().file(id).imports);
        let found = imports.filter(|(import, reference)| match reference.target {
            Target::File(file) => is_credential_file(&reference.path) || is_credential_file(side.real(file)),
            // Such a file is ignored or in someone's home, so it loads for everyone who has one. But
            // `@process.env` and `@user.key` are code.
            Target::Missing | Target::Uncounted(_) => {
                let is_ignored =
                    || side.inside(&reference.path).is_some_and(|path| side.ignored.contains(path));
                let is_path = import.target.starts_with('.')
                    || import.target.contains('/')
                    || import.target != "process.env" && is_ignored();
                import.in_prose && side.is_prose(id) && is_credential_file(&import.target) && is_path
            }
            Target::RefusedType if is_credential_file(&import.target) => {
                let text = side
                    .inside(&reference.path)
                    .and_then(|path| side.world.snapshot().text(path))
                    .unwrap_or_default();
                import.in_prose
                    && (text.contains("PRIVATE") || !text.contains("CERTIFICATE") && !text.contains("PUBLIC"))
            }
            _ => false,
        });
        let finding = |(import, _): (&ctxgate_context::document::Import, _)| {
            let message =
                format!("{} imports `{}`, a file of credentials", side.world.show(id), import.target);
            Finding::new(self, side.spot_at(id, import.span.clone()), message)
                .subject(&import.target)
                .help("remove the import, and list the variables' names without their values")
        };
        found.map(finding).collect()
    }
}
