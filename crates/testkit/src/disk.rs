//! File operations that make parent directories and name the path when they fail.

use std::path::{Path, PathBuf};
use std::{fs, io};

#[track_caller]
pub(crate) fn must<T>(result: io::Result<T>, path: &Path) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{}: {error}", path.display()),
    }
}

#[track_caller]
pub(crate) fn make_dir(path: &Path) {
    must(fs::create_dir_all(path), path);
}

#[track_caller]
pub(crate) fn write(path: &Path, content: &[u8]) {
    make_dir(path.parent().expect("a file has a parent"));
    must(fs::write(path, content), path);
}

#[track_caller]
pub(crate) fn link(path: &Path, target: &str) {
    let parent = path.parent().expect("a link has a parent");
    make_dir(parent);
    #[cfg(unix)]
    let made = std::os::unix::fs::symlink(target, path);
    #[cfg(windows)]
    let made = {
        let target = target.replace('/', "\\");
        if parent.join(&target).is_dir() {
            std::os::windows::fs::symlink_dir(target, path)
        } else {
            std::os::windows::fs::symlink_file(target, path)
        }
    };
    must(made, path);
}

/// Every file and link in `dir` and below it. No link is followed.
pub(crate) fn files_under(dir: &Path) -> Vec<PathBuf> {
    let paths = must(fs::read_dir(dir), dir).map(|entry| must(entry, dir).path());
    paths
        .flat_map(|path| if path.is_dir() && !path.is_symlink() { files_under(&path) } else { vec![path] })
        .collect()
}

/// The real path, without the `\\?\` that Windows adds and git does not understand.
#[track_caller]
pub(crate) fn canonical(path: &Path) -> PathBuf {
    let real = must(path.canonicalize(), path);
    real.to_str().and_then(|text| text.strip_prefix(r"\\?\")).map_or_else(|| real.clone(), PathBuf::from)
}
