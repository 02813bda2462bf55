use ctxgate_context::{Document, FileId, Scope, Tokens};

use crate::prelude::*;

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
            lines: document.text().lines().count(),
            chars: document.text().chars().count(),
        })
    }

    fn limit(side: &Side, path: &str) -> Self {
        Self {
            lines: side.policy.limits_at(path.trim_start_matches('/'), false).file_lines as usize,
            chars: 40_000,
        }
    }
}

impl StateCheck for LongFile {
    fn affected(&self, change: &Change) -> Focus {
        change.edited_files()
    }

    fn compare<'a>(&self, changes: &'a [Change<'a>]) -> Difference {
        Difference::against_each(changes, |change| self.regressions(change))
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        side.each_file(focus, |id| self.measure(side, id).into_iter().collect())
    }
}

impl LongFile {
    fn regressions(&self, change: &Change) -> Difference {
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
        for (finding, id) in
            difference.new.iter_mut().filter_map(|finding| finding.file.map(|id| (finding, id)))
        {
            let older = change.older_file(id).map(|old| change.older.world.document(old));
            finding.notes.extend(older.map(|old| {
                format!(
                    "before this change it had {}, and cost {:#}",
                    count(old.text().lines().count(), "line"),
                    old.tokens()
                )
            }));
        }
        difference
    }

    fn measure(&self, side: &Side, id: FileId) -> Option<Finding> {
        let (document, name) = (side.world.document(id), side.world.show(id));
        let (size, limit) = (Length::of(document), Length::limit(side, &name));
        let (length, limit) = match (size.lines > limit.lines, size.chars > limit.chars) {
            _ if side.world.layout().file(id).scope == Scope::Memory => return None,
            // `broken-import` reports this, at the import.
            _ if document.too_large
                && side.world.layout().imports().any(|import| import.file() == Some(id)) =>
            {
                return None;
            }
            _ if document.too_large => {
                let message = format!("{name} is larger than 4 MiB, so the client skips it");
                return Some(
                    Finding::new(self, side.spot(id), message)
                        .help("split it, or name it in backticks for Claude to search"),
                );
            }
            (false, false) => return None,
            (false, true) => (count(size.chars, "character"), limit.chars),
            _ => (count(size.lines, "line"), limit.lines),
        };
        let message = format!(
            "{name} has {length}, over the limit of {}, and costs {:#}",
            Tokens(limit as u64),
            document.tokens()
        );
        let help =
            "split it by subject into rules with `paths:`, so that each part loads only where it applies";
        Some(Finding::new(self, side.spot(id), message).help(crate::other_readers::with_caveat(
            side,
            id,
            help.into(),
        )))
    }
}
