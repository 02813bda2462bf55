//! Which files a check is asked about.

use ctxgate_context::FileId;

/// A check may leave out the findings that involve none of these files.
#[derive(Clone)]
pub enum Focus {
    /// Sorted.
    Files(Vec<FileId>),
    Everything,
}

impl Focus {
    pub const NOTHING: Self = Self::Files(Vec::new());

    pub fn everything_if(condition: bool) -> Self {
        if condition { Self::Everything } else { Self::NOTHING }
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Files(files) if files.is_empty())
    }

    pub fn has(&self, id: FileId) -> bool {
        match self {
            Self::Files(files) => files.binary_search(&id).is_ok(),
            Self::Everything => true,
        }
    }
}

impl FromIterator<FileId> for Focus {
    fn from_iter<I: IntoIterator<Item = FileId>>(files: I) -> Self {
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort();
        files.dedup();
        Self::Files(files)
    }
}
