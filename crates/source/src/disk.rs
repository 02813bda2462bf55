//! This machine's files, as the personal view and the managed directory see them.

use std::{
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use ctxgate_context::{
    AbsPath, Files, Resolved, limits,
    snapshot::{Content, Faults},
};

pub struct Disk(pub Faults);

pub(crate) fn with_slashes(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.trim_start_matches(r"\\?\").replace('\\', "/") } else { text.into_owned() }
}

/// `path` from the current directory, with `..` folded and links left as they are.
pub fn absolute(path: &Path) -> io::Result<AbsPath> {
    Ok(AbsPath::new(&with_slashes(&std::path::absolute(path)?)))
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
        let listed =
            fs::read_dir(os_path(dir)).map_err(|error| self.0.note(format!("cannot list {dir}: {error}")));
        let mut names: Vec<_> = listed
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect();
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

pub struct StoredFile {
    pub path: AbsPath,
    pub bytes: u64,
    pub modified: Option<SystemTime>,
}

/// The Markdown files at any depth in a memory directory, sorted.
pub fn stored_files(dir: &AbsPath, faults: &Faults) -> Vec<StoredFile> {
    let walk =
        ignore::WalkBuilder::new(os_path(dir)).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    let note = |error: &ignore::Error| {
        if let Some(error) = error.io_error().filter(|error| error.kind() == io::ErrorKind::PermissionDenied)
        {
            faults.note(format!("cannot read the memory in {dir}: {}", error.kind()));
        }
    };
    let files = walk
        .filter_map(|entry| entry.inspect_err(note).ok())
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "md"));
    files
        .filter_map(|entry| {
            let found = fs::metadata(entry.path()).ok().filter(fs::Metadata::is_file)?;
            Some(StoredFile {
                path: absolute(entry.path()).ok()?,
                bytes: found.len(),
                modified: found.modified().ok(),
            })
        })
        .collect()
}

/// Replaces or creates the file at `path` under `root` in one step, keeping its permissions. Refuses to
/// write through a link, so that nothing outside `root` can change.
pub fn write_inside(root: &AbsPath, path: &str, bytes: &[u8]) -> io::Result<()> {
    let target = os_path(&root.join(path));
    let dir = target.parent().unwrap_or(&target);
    let existing = fs::symlink_metadata(&target).ok();
    if !root.contains(&absolute(&fs::canonicalize(dir)?)?)
        || existing.as_ref().is_some_and(|found| !found.is_file())
    {
        return Err(io::Error::other("it is a link, or lies outside the repository"));
    }
    // A file that is created the usual way gets the permissions that the umask leaves.
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(".ctxgate").make_in(dir, create)?;
    file.write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&target).map(drop).map_err(|failed| failed.error)
}
