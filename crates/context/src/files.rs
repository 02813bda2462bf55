//! The file system as the loader asks about it.

use crate::{
    AbsPath,
    snapshot::{Content, ObjectId},
};

/// Why the team view does not open a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Uncounted {
    Outside,
    Submodule,
    /// Git stores what a filter program makes of it, such as an LFS pointer.
    Filtered,
}

/// Where a path leads once links are followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolved {
    File(AbsPath, Option<ObjectId>),
    Dir(AbsPath),
    Missing,
    /// A link that dangles or loops.
    BrokenLink,
    /// A pipe, socket or device.
    Special,
    Uncounted(Uncounted),
}

impl Resolved {
    pub fn into_file(self) -> Option<(AbsPath, Option<ObjectId>)> {
        if let Self::File(real, blob) = self { Some((real, blob)) } else { None }
    }

    /// Where the path leads, if that is a directory.
    pub fn into_dir(self) -> Option<AbsPath> {
        if let Self::Dir(real) = self { Some(real) } else { None }
    }
}

/// This machine's disk.
pub trait Files: Send + Sync {
    fn resolve(&self, path: &AbsPath) -> Resolved;
    /// Whether a [`Resolved::BrokenLink`] goes round in a circle, as against dangling.
    fn loops(&self, link: &AbsPath) -> bool;
    /// The sorted names in a directory that [`Files::resolve`] gave.
    fn names(&self, dir: &AbsPath) -> Vec<String>;
    /// The bytes of a file that [`Files::resolve`] gave.
    fn read(&self, file: &AbsPath) -> Option<Content>;
    /// The client's own state file, which grows past the size of any instruction file.
    fn read_state(&self, path: &AbsPath) -> Option<Vec<u8>>;
}
