use ctxgate_context::{limits, listing::ListedFile};
use rayon::prelude::*;

use crate::{filtered_file, listed, prelude::*};
use ctxgate_policy::text::secrets::{ASSIGNED, Certainty, is_credential_file};

declare! {
    /// A credential in an instruction file, memory, skill, command or subagent, or an import of `.env` or a key file.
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
        let may_differ = has_new_places && !side.policy.ignore.written.is_empty();
        let ignored = side.world.layout().file_ids().filter(|_| may_differ);
        let ignored = ignored.filter(|&id| side.policy.ignore.contains(&side.world.show(id), false));
        ignored.chain(change.edited.iter().copied()).collect()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        side.world.folders().read_all();
        let mut found = self.in_instructions(side, focus);
        found.extend(listed::with_reach(side, self.in_listed(side, listed::only_listed(side).collect())));
        found
    }

    fn compare_one(&self, change: &Change) -> Difference {
        let (focus, older, newer) = (focus(self, change), &change.older, change.newer);
        let found = |side, other: &Side| {
            let in_listed = self.in_listed(side, listed::rewritten(change, side, other.world));
            [self.in_instructions(side, &focus), listed::with_reach(side, in_listed)].concat()
        };
        change.difference(found(older, newer), found(newer, older))
    }
}

impl Secret {
    fn in_listed(&self, side: &Side, files: Vec<&Arc<ListedFile>>) -> Vec<Finding> {
        let in_file = |file: &Arc<ListedFile>| {
            let values = self.values(side.show(&file.real), file.document()).into_iter();
            let home = if values.len() > 0 { listed::home(side, file) } else { String::new() };
            // Skills teach by example, of what not to do too. Only a vendor's own form is sure to be real.
            let level = |finding: &Finding| {
                if finding.identity.subject == ASSIGNED { Level::Warning } else { finding.level }
            };
            values.map(move |finding| Finding { home: home.clone(), level: level(&finding), ..finding })
        };
        files.into_par_iter().with_min_len(8).flat_map_iter(in_file).collect()
    }

    fn in_instructions(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let in_file = |id: FileId| {
            let values = self.values(side.world.show(id), side.world.document(id)).into_iter();
            values.chain(self.imports(side, id)).map(move |finding| finding.reach_of(id))
        };
        let mut found: Vec<Finding> =
            side.files(focus).into_par_iter().with_min_len(8).flat_map_iter(in_file).collect();
        let notes = side.stores.iter().flat_map(|store| &store.files);
        // A file of the main worktree around this one is reported there.
        found.retain(|finding| {
            finding.file.is_none_or(|id| side.inside(side.real(id)).is_some() || side.is_live(id))
        });
        found.extend(notes.flat_map(|note| self.values(side.show(&note.path), &note.document)));
        found.extend(listed::with_reach(side, self.in_filtered(side, focus)));
        found
    }

    /// Many filters, such as a formatter, store plain text. What one encrypts has zero bytes.
    fn in_filtered(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let mut found = Vec::new();
        for (real, home) in filtered_file::files(side, focus) {
            let stored = side.world.read(&real);
            if !stored.source.contains('\0') {
                let values = self.values(side.show(&real), &stored).into_iter();
                found.extend(values.map(|finding| finding.home(&home)));
            }
        }
        found
    }

    fn values(&self, path: String, document: &Arc<Document>) -> Vec<Finding> {
        let file = Spot::file(path, document);
        let Some(secrets) = file.secrets() else { return Vec::new() };
        let found = secrets.0.iter().filter(|secret| secret.certainty > Certainty::Possible).map(|secret| {
            let is_certain = secret.certainty == Certainty::Certain;
            let fault = format!("holds {}{}", if is_certain { "" } else { "what looks like " }, secret.kind);
            let mut finding = Finding::about(self, file.clone().at(secret.span.clone()), fault)
                .subject(secret.kind)
                .help("revoke it, then name the variable or the vault entry that holds it instead");
            finding.identity.private = document.source[secret.span.clone()].into();
            if is_certain { finding } else { finding.level(Level::Warning) }
        });
        found.take(limits::FINDINGS + 1).collect()
    }

    fn imports(&self, side: &Side, id: FileId) -> Vec<Finding> {
        let found = side.imports(id).filter(|(import, reference)| match reference.target {
            Target::File(file) => is_credential_file(&reference.path) || is_credential_file(side.real(file)),
            // Such a file is ignored or in someone's home, so it loads for everyone who has one. But
            // `@process.env` and `@user.key` are code.
            Target::Missing | Target::Uncounted(_) => {
                let is_path = import.target.starts_with('.')
                    || import.target.contains('/')
                    || import.target != "process.env" && side.is_git_ignored(&reference.path);
                import.in_prose && side.is_prose(id) && is_credential_file(&import.target) && is_path
            }
            Target::RefusedType if is_credential_file(&import.target) => {
                let text = side.inside(&reference.path).and_then(|path| side.world.snapshot().text(path));
                let text = text.unwrap_or_default();
                import.in_prose
                    && (text.contains("PRIVATE") || !text.contains("CERTIFICATE") && !text.contains("PUBLIC"))
            }
            _ => false,
        });
        let finding = |(import, _): (&ctxgate_context::document::Import, _)| {
            let fault = format!("imports `{}`, a file of credentials", import.target);
            Finding::about(self, side.spot_at(id, import.span.clone()), fault)
                .subject(&import.target)
                .help("remove the import, and list the variables' names without their values")
        };
        found.map(finding).collect()
    }
}
