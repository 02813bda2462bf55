use crate::{other_readers::with_caveat, prelude::*};

declare! {
    /// An instruction file over `file-lines` lines or 40,000 characters.
    ///
    /// The longer a file is, the less of it Claude follows. Only what loads is counted, so frontmatter and
    /// comments are free. In a comparison, a file that was already long is reported only if it grows by
    /// a tenth.
    ///
    /// Split it by subject into rules with `paths:`, or set `file-lines` under `[budget]`.
    LongFile = "long-file", Warning
}

/// Of the text that loads.
#[derive(Clone, Copy, Default)]
struct Length {
    lines: usize,
    chars: usize,
}

impl Length {
    fn of(document: &Document) -> Self {
        *document.derived(|document| Self {
            lines: ctxgate_context::document::lines(document.text()).count(),
            chars: document.text().chars().count(),
        })
    }

    fn limit(side: &Side, path: &str) -> Self {
        let lines = side.policy.limits_at(path.trim_start_matches('/'), false).file_lines as usize;
        Self { lines, chars: 40_000 }
    }
}

impl StateCheck for LongFile {
    fn affected(&self, change: &Change) -> Focus {
        change.edited_files()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        side.each_file(focus, |id| self.measure(side, id))
    }

    fn compare_one(&self, change: &Change) -> Difference {
        let focus = focus(self, change);
        let size = |finding: &Finding| finding.spot.document.as_deref().map(Length::of).unwrap_or_default();
        let has_grown = |old: &Finding, new: &Finding| {
            let (old, limit) = (size(old), Length::limit(change.newer, &new.spot.path));
            let (new, grew) =
                (size(new), |old: usize, new: usize, limit| new > limit && (new - old.min(new)) * 10 >= old);
            grew(old.lines, new.lines, limit.lines) || grew(old.chars, new.chars, limit.chars)
        };
        let (older, newer) = (self.inspect(&change.older, &focus), self.inspect(change.newer, &focus));
        let mut difference = change.difference_by(older, newer, has_grown);
        for finding in &mut difference.new {
            let Some(old) = finding.file.and_then(|id| change.older_file(id)) else { continue };
            let old = change.older.world.document(old);
            let lines = count(Length::of(old).lines, "line");
            finding.notes.push(format!("before this change it had {lines}, and cost {:#}", old.tokens()));
        }
        difference
    }
}

impl LongFile {
    fn measure(&self, side: &Side, id: FileId) -> Option<Finding> {
        let (layout, document, spot) = (side.world.layout(), side.world.document(id), side.spot(id));
        if layout.file(id).scope == Scope::Memory {
            return None;
        }
        if document.too_large {
            let finding = Finding::about(self, spot, "is larger than 4 MiB, so the client skips it");
            // `broken-import` reports an imported one, at the import.
            let is_imported = layout.imports().any(|import| import.file() == Some(id));
            return (!is_imported)
                .then(|| finding.help("split it, or name it in backticks for Claude to search"));
        }
        let (size, limit) = (Length::of(document), Length::limit(side, &spot.path));
        let (length, limit) = match (size.lines > limit.lines, size.chars > limit.chars) {
            (false, false) => return None,
            (false, true) => (count(size.chars, "character"), limit.chars),
            _ => (count(size.lines, "line"), limit.lines),
        };
        let fault = format!(
            "has {length}, over the limit of {}, and costs {:#}",
            Tokens(limit as u64),
            document.tokens()
        );
        let help =
            "split it by subject into rules with `paths:`, so that each part loads only where it applies";
        Some(Finding::about(self, spot, fault).help(with_caveat(side, id, help.into())))
    }
}
