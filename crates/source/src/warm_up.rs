//! Work for a second core while the first decodes the index, which at 500,000 files is half of a hook's time.

use std::io::Read;

use ctxgate_context::{Library, snapshot::is_notable};
use memchr::memmem;

use crate::{Repository, objects::padded, prelude::*};

const CHUNK_BYTES: usize = 256 << 10;

impl Repository {
    /// Puts the instruction files that a glance at the index's bytes shows into the library, until `is_done`.
    /// The library keeps each by its content's id, so a wrong or a missed guess changes no result.
    pub fn warm_up(&self, library: &Library, is_done: impl Fn() -> bool) -> Option<()> {
        let (mut file, mut chunk) = (fs::File::open(&self.index_path).ok()?, vec![0; CHUNK_BYTES]);
        while !is_done() {
            file.read_exact(&mut chunk).ok()?;
            let ids = memmem::find_iter(&chunk, b".md\0").filter_map(|at| self.guess_id(&chunk[..at + 3]));
            for id in ids.take_while(|_| !is_done()).filter(|&id| self.objects.is_at_hand(id)) {
                if let Ok(content) = self.objects.blob(id) {
                    library.get(Some(id), || Some(content));
                }
            }
        }
        Some(())
    }

    /// An entry ends in its id, a zero byte, its path's length, and its path or the end of that.
    fn guess_id(&self, entry: &[u8]) -> Option<ObjectId> {
        let zero = memchr::memrchr(0, entry)?;
        let (id, path) =
            (&entry[zero.checked_sub(self.objects.hash.len_in_bytes())?..zero], entry.get(zero + 2..)?);
        // Version 4 has one more byte before the path.
        (is_notable(path) || is_notable(path.get(1..)?)).then(|| padded(gix::oid::from_bytes_unchecked(id)))
    }
}
