//! Planned changes to the files of the working tree: tried on a snapshot, shown as a diff, and then written.

use ctxgate_context::snapshot::{Edit, Edits};
use ctxgate_source::write;
use serde_json::json;
use similar::TextDiff;

use crate::prelude::*;

/// One file's text before and after, as a snapshot has it. `None` where the file does not exist.
pub struct Rewrite {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// A report has the diff in place of the two texts, which are not masked.
impl Serialize for Rewrite {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({ "path": self.path, "status": self.status(), "diff": self.diff() }).serialize(serializer)
    }
}

impl Rewrite {
    pub fn new(snapshot: &Snapshot, path: &str, after: Option<String>) -> Self {
        Self { path: path.into(), before: snapshot.text(path), after }
    }

    /// `created`, `changed` or `deleted`.
    pub fn status(&self) -> &'static str {
        match (&self.before, &self.after) {
            (None, _) => "created",
            (_, None) => "deleted",
            _ => "changed",
        }
    }

    /// A unified diff, with credentials masked.
    pub fn diff(&self) -> String {
        let [before, after] =
            [&self.before, &self.after].map(|text| Secrets::mask(text.as_deref().unwrap_or_default()));
        let name = |text: &Option<String>, side| {
            text.as_ref().map_or("/dev/null".into(), |_| format!("{side}/{}", self.path))
        };
        let (diff, old, new) =
            (TextDiff::from_lines(&before, &after), name(&self.before, "a"), name(&self.after, "b"));
        diff.unified_diff().context_radius(2).header(&old, &new).to_string()
    }

    /// The bytes to write, with the file's byte order mark and line ends, or `None` to delete it. An error says
    /// why the file under `root` cannot be changed.
    pub fn bytes(&self, root: &AbsPath) -> Result<Option<Vec<u8>>, String> {
        const OTHER: &str = "it is not UTF-8, has mixed line ends, or is not the file that git sees";
        let path = write::inside(root, &self.path).map_err(|error| error.to_string())?;
        let before = match (path.symlink_metadata().ok(), &self.before) {
            (None, None) => return Ok(self.after.clone().map(String::into_bytes)),

            (Some(_), Some(before)) => before,
            _ => return Err(OTHER.into()),
        };
        let whole = std::fs::read_to_string(&path).map_err(|_| OTHER)?;
        let text = whole.strip_prefix('\u{feff}').unwrap_or(&whole);
        let after = match text == before {
            true => self.after.clone(),
            // The snapshot has the file as git would commit it.
            false if text == before.replace('\n', "\r\n") => {
                self.after.as_ref().map(|after| after.replace('\n', "\r\n"))
            }
            false => return Err(OTHER.into()),
        };
        Ok(after.map(|after| [&whole[..whole.len() - text.len()], &after].concat().into_bytes()))
    }
}

/// The same changes as edits of a snapshot.
pub(crate) fn edits<'a>(rewrites: impl IntoIterator<Item = &'a Rewrite>) -> Edits {
    let edit = |rewrite: &Rewrite| {
        rewrite.after.as_ref().map_or(Edit::Delete, |text| Edit::Write(text.as_bytes().into()))
    };
    rewrites.into_iter().map(|rewrite| (rewrite.path.clone(), edit(rewrite))).collect()
}

/// Writes nothing if any file has changed since it was planned for. New files go first and deletions last, so
/// that a run which is killed half way loses no text that was to move.
pub fn write(workspace: &Workspace, rewrites: &[Rewrite]) -> Result<()> {
    let root = &workspace.project.root;
    let planned = rewrites.iter().map(|rewrite| {
        let bytes =
            rewrite.bytes(root).map_err(|why| anyhow!("{} changed meanwhile: {why}", rewrite.path))?;
        Ok((rewrite, bytes))
    });
    let mut planned = planned.collect::<Result<Vec<_>>>()?;
    planned.sort_by_key(|(rewrite, _)| (rewrite.before.is_some(), rewrite.after.is_none()));
    for (Rewrite { path, .. }, bytes) in planned {
        let written = write::inside(root, path).and_then(|path| match bytes {
            Some(bytes) => write::replace(&path, &bytes),
            None => write::delete(&path),
        });
        written.with_context(|| format!("cannot write {path}"))?;
    }
    Ok(())
}
