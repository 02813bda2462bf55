//! This machine's files, as the personal view and the managed directory see them.

use std::{io::Read, time::SystemTime};

use ctxgate_context::{Document, Files, Resolved, memory::Note, snapshot::is_notable};
use gix::index::entry::Stat;

use crate::prelude::*;

pub struct Disk(pub Faults);

pub(crate) fn with_slashes(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { from_windows(&text) } else { text.into_owned() }
}

fn from_windows(path: &str) -> String {
    path.replacen(r"\\?\UNC\", r"\\", 1).trim_start_matches(r"\\?\").replace('\\', "/")
}

/// `path` from the current directory, with `..` folded and links left as they are.
pub fn absolute(path: &Path) -> io::Result<AbsPath> {
    Ok(AbsPath::new(&with_slashes(&std::path::absolute(path)?)))
}

/// The same with links resolved.
pub(crate) fn real(path: &Path) -> Result<AbsPath> {
    path.canonicalize()
        .and_then(|real| absolute(&real))
        .map_err(|error| Error(format!("{}: {error}", path.display())))
}

/// The path on disk. A name that is not UTF-8 has lost bytes, so it is looked up in its directory.
pub fn os_path(path: &AbsPath) -> PathBuf {
    if !str::contains(path, char::REPLACEMENT_CHARACTER) {
        return path.to_string().into();
    }
    let dir = os_path(&path.parent());
    let mut names = fs::read_dir(&dir).into_iter().flatten().flatten().map(|entry| entry.file_name());
    dir.join(names.find(|name| name.to_string_lossy() == path.name()).unwrap_or_else(|| path.name().into()))
}

pub(crate) fn read(path: &Path) -> io::Result<Content> {
    let file = fs::File::open(path)?;
    let size = file.metadata()?.len();
    if size > limits::FILE_BYTES {
        return Ok(Content::TooLarge);
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limits::FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(Content::Bytes(bytes))
}

/// A file's size, times and identity, cut to 32 bits as the index keeps them.
#[cfg(unix)]
pub(crate) fn stat(found: &fs::Metadata) -> Stat {
    use std::os::unix::fs::MetadataExt;
    let time =
        |secs: i64, nsecs: i64| gix::index::entry::stat::Time { secs: secs as u32, nsecs: nsecs as u32 };
    Stat {
        mtime: time(found.mtime(), found.mtime_nsec()),
        ctime: time(found.ctime(), found.ctime_nsec()),
        dev: found.dev() as u32,
        ino: found.ino() as u32,
        uid: found.uid(),
        gid: found.gid(),
        size: found.len() as u32,
    }
}

#[cfg(not(unix))]
pub(crate) fn stat(found: &fs::Metadata) -> Stat {
    let time =
        |time: io::Result<SystemTime>| time.ok().and_then(|time| time.try_into().ok()).unwrap_or_default();
    Stat {
        mtime: time(found.modified()),
        ctime: time(found.created()),
        size: found.len() as u32,
        ..Stat::default()
    }
}

/// The paths of the notable files at or below `start`, whose own path from the root is `path`.
pub(crate) fn notable_files(start: &Path, path: &str) -> Vec<String> {
    if !start.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return vec![path.into()];
    }
    let may_hold_any =
        path.matches('/').count() < limits::DEPTH && is_notable(format!("{path}/x").as_bytes());
    let entries = may_hold_any.then(|| fs::read_dir(start)).into_iter().flatten().flatten().flatten();
    let below = |entry: fs::DirEntry| {
        notable_files(&entry.path(), &format!("{path}/{}", entry.file_name().display()))
    };
    entries.flat_map(below).collect()
}

impl Files for Disk {
    fn resolve(&self, path: &AbsPath) -> Resolved {
        let path = os_path(path);
        if fs::symlink_metadata(&path).is_err() {
            return Resolved::Missing;
        }
        match fs::canonicalize(&path).and_then(|real| Ok((absolute(&real)?, fs::metadata(real)?))) {
            Ok((real, found)) if found.is_file() => Resolved::File(real, None),
            Ok((real, found)) if found.is_dir() => Resolved::Dir(real),
            Ok(_) => Resolved::Special,
            Err(_) => Resolved::BrokenLink,
        }
    }

    fn loops(&self, link: &AbsPath) -> bool {
        let dangles = |error: &io::Error| {
            matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        };
        fs::metadata(os_path(link)).is_err_and(|error| !dangles(&error))
    }

    fn names(&self, dir: &AbsPath) -> Vec<String> {
        let note = |error| self.0.note(format!("cannot list {dir}: {error}"));
        let entries = fs::read_dir(os_path(dir)).map_err(note).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    fn read(&self, file: &AbsPath) -> Option<Content> {
        read(&os_path(file)).map_err(|error| self.0.note(format!("cannot read {file}: {error}"))).ok()
    }

    fn read_state(&self, path: &AbsPath) -> Option<Vec<u8>> {
        Some(os_path(path)).filter(|path| path.is_file()).and_then(|path| fs::read(path).ok())
    }
}

/// The Markdown files at any depth in a memory directory, sorted.
pub fn stored_notes(dir: &AbsPath, faults: &Faults, read: impl Fn(&AbsPath) -> Arc<Document>) -> Vec<Note> {
    const DAY_SECONDS: u64 = 24 * 60 * 60;
    let walk =
        ignore::WalkBuilder::new(os_path(dir)).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    let report = |error: &ignore::Error| {
        if let Some(kind @ io::ErrorKind::PermissionDenied) = error.io_error().map(io::Error::kind) {
            faults.note(format!("cannot read the memory in {dir}: {kind}"));
        }
    };
    let age_days = |time: SystemTime| time.elapsed().unwrap_or_default().as_secs() / DAY_SECONDS;
    let note = |entry: ignore::DirEntry| {
        entry.path().extension().filter(|extension| *extension == "md")?;
        let found = fs::metadata(entry.path()).ok().filter(fs::Metadata::is_file)?;
        let (path, age_days) = (absolute(entry.path()).ok()?, found.modified().ok().map(age_days));
        Some(Note { document: read(&path), path, bytes: found.len(), age_days })
    };
    walk.filter_map(|entry| entry.inspect_err(report).ok()).filter_map(note).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn windows_paths_lose_their_verbatim_prefix() {
        assert_eq!(super::from_windows(r"\\?\C:\work\shop"), "C:/work/shop");
        assert_eq!(super::from_windows(r"\\?\UNC\server\share\shop"), "//server/share/shop");
        assert_eq!(super::from_windows(r"\\server\share\shop"), "//server/share/shop");
    }
}
