//! Every write to a file of the user's. Each is whole or absent.
//!
//! The bytes go to a draft, which then takes the file's name in one step. The draft lies in git's directory
//! where the file system allows, so that a run that is killed leaves nothing in the working tree.

use std::io::{ErrorKind, Write};

use crate::{absolute, os_path, prelude::*};

/// The directory in git's that holds drafts and the lock.
const OWN_DIR: &str = "ctxgate";

/// The file at `path` under `root`, unless a link could make a write to it change something else.
pub fn inside(root: &AbsPath, path: &str) -> io::Result<PathBuf> {
    let target = os_path(&root.join(path));
    let nearest = target.ancestors().skip(1).find(|dir| dir.symlink_metadata().is_ok()).unwrap_or(&target);
    let real = absolute(&fs::canonicalize(nearest)?)?;
    let is_in_git_dir = |rest: &str| rest.split('/').any(|name| name.eq_ignore_ascii_case(".git"));
    if root.relative(&real).is_none_or(is_in_git_dir) || is_in_git_dir(path) {
        return Err(io::Error::other("it lies outside the working tree"));
    }
    replaceable(&target).map(|_| target)
}

/// What is at `path`, unless it must be left alone. The mode decides, since root may write to anything.
fn replaceable(path: &Path) -> io::Result<Option<fs::Metadata>> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(found) if found.is_symlink() => Err(io::Error::other("it is a link")),
        Ok(found) if !found.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(found) if found.permissions().readonly() => {
            Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"))
        }
        found => found.map(Some),
    }
}

/// Replaces a file and keeps its mode, or creates it and the directories above it.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = replaceable(path)?;
    publish(path, bytes, true, |draft| old.as_ref().map_or(Ok(()), |old| take_after(draft, old)))
}

/// Creates a file and the directories above it, unless something has that name.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    publish(path, bytes, false, |_| Ok(()))
}

/// Puts a script that can be run in the place of whatever has that name. A link is replaced, not followed.
pub fn script(path: &Path, text: &str) -> io::Result<()> {
    publish(path, text.as_bytes(), true, |_draft| {
        #[cfg(unix)]
        _draft.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        Ok(())
    })
}

pub fn delete(path: &Path) -> io::Result<()> {
    replaceable(path)?;
    fs::remove_file(path)
}

/// Writes to a path from the command line, which may also be a link, a pipe or `/dev/stdout`.
pub fn output(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut target = std::path::absolute(path)?;
    for _ in 0..limits::LINK_HOPS {
        let dir = fs::canonicalize(target.parent().unwrap_or(&target))?;
        // These name what the shell has opened. A new file in its place would be cut off from the shell's.
        let is_descriptor = dir.starts_with("/proc") || dir == Path::new("/dev/fd");
        if is_descriptor || target.metadata().is_ok_and(|found| !found.is_file()) {
            return fs::File::options().append(true).open(target)?.write_all(bytes);
        }
        match fs::read_link(&target) {
            Ok(next) => target = dir.join(next),
            Err(_) => break,
        }
    }
    replace(&target, bytes)
}

fn take_after(draft: &fs::File, old: &fs::Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. For anyone else it becomes theirs, as when an editor saves it.
        let _ =
            fchown(draft, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(draft, None, Some(old.gid())));
    }
    draft.set_permissions(old.permissions())
}

fn publish(
    path: &Path,
    bytes: &[u8],
    may_replace: bool,
    set_mode: impl Fn(&fs::File) -> io::Result<()>,
) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let dir = path.parent().unwrap_or(&path);
    fs::create_dir_all(dir)?;
    // A file that is created the usual way gets the permissions that the umask leaves.
    let draft_in =
        |dir: &Path| tempfile::Builder::new().prefix(".ctxgate").make_in(dir, |at| fs::File::create_new(at));
    let finish = |mut draft: tempfile::NamedTempFile| {
        set_mode(draft.as_file())?;
        draft.as_file_mut().write_all(bytes)?;
        draft.as_file().sync_all()?;
        let placed = if may_replace { draft.persist(&path) } else { draft.persist_noclobber(&path) };
        placed.map(drop).map_err(|failed| failed.error)
    };
    match drafts_dir(dir).and_then(|drafts| draft_in(&drafts).ok()).map(finish) {
        Some(Err(error)) if error.kind() == ErrorKind::CrossesDevices => finish(draft_in(dir)?),
        Some(result) => result,
        None => finish(draft_in(dir)?),
    }
}

fn drafts_dir(dir: &Path) -> Option<PathBuf> {
    let (git_dir, _) = gix::discover::upwards(dir).ok()?.0.into_repository_and_work_tree_directories();
    let drafts = git_dir.join(OWN_DIR);
    fs::create_dir_all(&drafts).ok().map(|()| drafts)
}

/// Keeps other runs from changing a repository's files, until it is dropped or the process ends.
pub struct Lock {
    _file: fs::File,
}

impl Lock {
    /// Waits for its turn. The file stays, since deleting it would let two runs lock two files.
    pub(crate) fn acquire(common_dir: &Path) -> io::Result<Self> {
        let path = common_dir.join(OWN_DIR).join("lock");
        fs::create_dir_all(common_dir.join(OWN_DIR))?;
        // A file that another user made can still be locked by one who may only read it.
        let file = fs::File::options().create(true).append(true).read(true).open(&path);
        let file = file.or_else(|error| fs::File::open(&path).map_err(|_| error))?;
        file.lock().map(|()| Self { _file: file })
    }
}
