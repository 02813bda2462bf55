//! A directory of small files that ctxgate keeps for itself, and that anyone may delete.

use std::{
    fs::{self, File},
    io::Write,
};

use crate::prelude::*;

/// Nothing here fails: what cannot be read or written is simply not remembered.
pub(crate) struct Cache {
    pub dir: PathBuf,
    pub max_files: usize,
}

impl Cache {
    pub fn get(&self, key: &str) -> Option<Vec<u8>> {
        fs::read(self.dir.join(key)).ok()
    }

    /// `bytes` is not called where nothing can be written.
    pub fn put(&self, key: &str, bytes: impl FnOnce() -> Vec<u8>) -> Option<()> {
        fs::create_dir_all(&self.dir).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(&self.dir).ok()?;
        file.write_all(&bytes()).ok()?;
        file.persist(self.dir.join(key)).ok().map(drop)
    }

    /// An entry to read and rewrite, which no other run gets until it is dropped. A new one is empty.
    pub fn lock(&self, key: &str) -> Option<File> {
        fs::create_dir_all(&self.dir).ok()?;
        let path = self.dir.join(key);
        let file = File::options().create(true).truncate(false).read(true).write(true).open(path).ok()?;
        file.lock().ok().map(|()| file)
    }

    /// Deletes the files that were written longest ago, down to `max_files`.
    pub fn prune(&self) {
        let entries = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .collect();
        files.sort();
        files.iter().rev().skip(self.max_files).for_each(|(_, old)| drop(fs::remove_file(old)));
    }
}
