//! Paths as the loader sees them: text with `/` between names, on every platform.

use std::{borrow::Borrow, fmt, ops::Deref, sync::Arc};

/// An absolute path without `.`, `..` or a trailing `/`. The file system's root is held as the empty
/// string, and a Windows drive as `C:`, so that joining is the same everywhere.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AbsPath(Arc<str>);

impl AbsPath {
    pub fn new(path: &str) -> Self {
        let (drive, rest) = split_drive(path);
        Self(drive.into()).join(rest.trim_start_matches('/'))
    }

    /// A name that stands where a path would, such as `<managed-settings>`.
    pub(crate) fn label(label: &str) -> Self {
        Self(label.into())
    }

    pub fn is_absolute(path: &str) -> bool {
        path.starts_with('/') || split_drive(path).1.starts_with('/')
    }

    /// Appends `path` and folds `.` and `..` away without looking at links. An absolute `path` replaces this.
    pub fn join(&self, path: &str) -> Self {
        if Self::is_absolute(path) {
            return Self::new(path);
        }
        let mut joined = String::with_capacity(self.0.len() + path.len() + 1);
        joined.push_str(&self.0);
        let is_odd = |pair: &[u8]| matches!(pair, [b'/', b'/' | b'.']);
        if !path.is_empty()
            && !path.starts_with('.')
            && !path.ends_with('/')
            && !path.as_bytes().windows(2).any(is_odd)
        {
            joined.extend(["/", path]);
            return Self(joined.into());
        }
        for name in path.split('/') {
            match name {
                "" | "." => {}
                ".." => joined.truncate(joined.rfind('/').unwrap_or(joined.len())),
                _ => joined.extend(["/", name]),
            }
        }
        Self(joined.into())
    }

    pub fn parent(&self) -> Self {
        self.join("..")
    }

    pub fn name(&self) -> &str {
        file_name(&self.0)
    }

    /// The rest of `path` if it is this directory (then empty) or lies under it.
    pub fn relative<'a>(&self, path: &'a str) -> Option<&'a str> {
        let rest = path.strip_prefix(&*self.0)?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }

    pub fn contains(&self, path: &str) -> bool {
        self.relative(path).is_some()
    }

    /// Every directory from the file system's root down to this path itself.
    pub fn lineage(&self) -> impl DoubleEndedIterator<Item = &str> {
        let slashes = self.0.bytes().enumerate().filter(|(_, byte)| *byte == b'/');
        slashes.map(|(at, _)| &self.0[..at]).chain([&*self.0])
    }

    /// The same as paths of their own.
    pub(crate) fn owned_lineage(&self) -> impl Iterator<Item = Self> {
        self.lineage().map(|dir| Self::new(&format!("{dir}/")))
    }

    /// The directories below this one on the way down to `file`, if that is in it.
    pub(crate) fn dirs_down_to<'a>(&self, file: &'a Self) -> impl Iterator<Item = &'a str> {
        file.lineage().filter(|dir| dir.len() > self.len() && dir.len() < file.len() && self.contains(dir))
    }
}

fn split_drive(path: &str) -> (&str, &str) {
    if cfg!(windows) && path.starts_with("//") {
        // A network share, `//server/share`, stands where a drive would.
        return path.split_at(path.match_indices('/').nth(3).map_or(path.len(), |(at, _)| at));
    }
    let has_drive = cfg!(windows) && matches!(path.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', ..]);
    path.split_at(if has_drive { 2 } else { 0 })
}

impl Deref for AbsPath {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for AbsPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for AbsPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)?;
        if self.0.is_empty() || self.0.ends_with(':') && cfg!(windows) { f.write_str("/") } else { Ok(()) }
    }
}

impl fmt::Debug for AbsPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The last name of a path.
pub fn file_name(path: &str) -> &str {
    &path[last_slash(path).map_or(0, |at| at + 1)..]
}

/// Names are short, so a plain loop beats the set-up of a search.
fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

/// The directory of a path in a snapshot, where the root is the empty string.
pub fn parent(path: &str) -> &str {
    &path[..last_slash(path).unwrap_or(0)]
}

/// A path in a snapshot and then the directories above it, ending with the root.
pub fn upwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

/// The directories above a path in a snapshot, nearest first, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    upwards(path).skip(1)
}

/// Whether `path` is `dir`, or lies below it.
pub fn is_within(path: &str, dir: &str) -> bool {
    dir.is_empty() || path.strip_prefix(dir).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The directories below the root on the way down to a path in a snapshot, and then the path itself.
pub(crate) fn downwards(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).chain((!path.is_empty()).then_some(path))
}

/// Joins two paths in a snapshot, folding `.` and `..`. `None` if that leaves the snapshot.
pub fn join(dir: &str, path: &str) -> Option<String> {
    let mut names: Vec<&str> = dir.split('/').filter(|name| !name.is_empty()).collect();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// What Node's `path.extname` gives, without the dot: nothing for `.env` or `Makefile`.
pub fn extension(path: &str) -> Option<&str> {
    let name = file_name(path);
    name.rfind('.').filter(|&dot| dot > 0).map(|dot| &name[dot + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_fold_and_stop_at_the_root() {
        assert_eq!(AbsPath::new("/a/./b//../c/").to_string(), "/a/c");
        assert_eq!(AbsPath::new("/a").join("../../..").to_string(), "/");
        assert_eq!(join("a", "../b").as_deref(), Some("b"));
        assert_eq!(join("a", "../../repo/b"), None);
    }

    #[test]
    fn a_shared_prefix_is_not_a_parent() {
        let dir = AbsPath::new("/a/b");
        assert_eq!(dir.relative("/a/b/c"), Some("c"));
        assert_eq!(dir.relative("/a/bc"), None);
        assert_eq!(dir.lineage().collect::<Vec<_>>(), ["", "/a", "/a/b"]);
        assert_eq!(ancestors("a/b/c").collect::<Vec<_>>(), ["a/b", "a", ""]);
    }
}
