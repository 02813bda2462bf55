//! One working tree's files as git sees them: their text after git's conversions, and their blob ids.

use std::sync::Mutex;

use ctxgate_context::{lock, snapshot::Attributes};
use gix::index::{
    Entry,
    entry::{Flags, Stage},
};
use rustc_hash::FxHashSet;

use crate::{
    convert::Conversion,
    disk,
    index::Index,
    objects::{Objects, padded},
    prelude::*,
};

/// What git's configuration says about every working tree of a repository.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    /// The user's file, then the clone's.
    pub exclude_files: [Option<PathBuf>; 2],
    pub attribute_files: [Option<PathBuf>; 2],
    /// `core.symlinks=false`: a link is checked out as a file that holds its target.
    pub links_are_files: bool,
    pub auto_crlf: bool,
    pub ignores_case: bool,
    pub stat: gix::index::entry::stat::Options,
}

impl Settings {
    pub fn of(repo: &gix::Repository) -> Self {
        let config = repo.config_snapshot();
        let files = |key: &str, of_user: &str, of_clone: &str| {
            let usual = || gix::path::env::xdg_config(of_user, &mut |name| std::env::var_os(name));
            [config.trusted_path(key).ok().flatten().or_else(usual), Some(repo.common_dir().join(of_clone))]
        };
        Self {
            exclude_files: files("core.excludesFile", "ignore", "info/exclude"),
            attribute_files: files("core.attributesFile", "attributes", "info/attributes"),
            links_are_files: config.boolean("core.symlinks") == Some(false),
            auto_crlf: config.string("core.autocrlf").is_some()
                && config.boolean("core.autocrlf") != Some(false),
            ignores_case: config.boolean("core.ignoreCase") == Some(true),
            stat: repo.stat_options().unwrap_or_default(),
        }
    }
}

/// Which snapshot of the working tree is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// What `git add --all` would stage, but for untracked personal files.
    Team,
    /// The same with git's ids, which cost a look at the size and times of every file.
    Comparison,
    /// Also every ignored or personal file that the client would load.
    Personal,
}

pub(crate) struct Checkout {
    pub root: PathBuf,
    pub settings: Settings,
    pub purpose: Purpose,
    /// `None` outside git.
    index: Option<Arc<Index>>,
    attributes: Attributes,
    /// The ids that were worked out from files, and that the object database may lack.
    hashed: Mutex<FxHashSet<ObjectId>>,
}

impl Checkout {
    pub fn new(root: PathBuf, settings: Settings, purpose: Purpose, index: Option<Arc<Index>>) -> Self {
        let read =
            |file: &Option<PathBuf>| file.as_ref().and_then(|file| fs::read(file).ok()).unwrap_or_default();
        let [user, local] = settings.attribute_files.each_ref().map(read);
        let attributes = Attributes::new(&user, &local, settings.ignores_case);
        Self { root, settings, purpose, index, attributes, hashed: Mutex::default() }
    }

    pub fn objects(&self) -> Option<&Objects> {
        Some(&self.index.as_ref()?.objects)
    }

    fn blob(&self, id: ObjectId) -> Option<Vec<u8>> {
        self.objects()?.blob(id).ok()?.into_bytes()
    }

    /// Like git, this takes an attribute file from the index if it is not on disk, and follows no link.
    fn attribute_file(&self, path: &str) -> Option<Vec<u8>> {
        let file = self.root.join(path);
        match file.symlink_metadata() {
            Ok(found) if found.is_file() => disk::read(&file).ok()?.into_bytes(),
            Ok(_) => None,
            Err(_) => self.blob(padded(&self.index.as_ref()?.entry(path)?.id)),
        }
    }

    fn conversion(&self, file: &Path) -> Conversion {
        let path = disk::with_slashes(file.strip_prefix(&self.root).unwrap_or(file));
        Conversion::of(&path, &self.attributes, |path| self.attribute_file(path), self.settings.auto_crlf)
    }

    /// A file or link as it would be committed, since the team view has to agree with CI. `staged` is its blob
    /// in the index.
    pub fn read(&self, file: &Path, is_link: bool, staged: Option<ObjectId>) -> io::Result<Content> {
        if is_link {
            return self.read_link(file);
        }
        Ok(match disk::read(file)? {
            Content::Bytes(bytes) if self.index.is_some() => {
                Content::Bytes(self.conversion(file).apply(bytes, || self.blob(staged?)))
            }
            content => content,
        })
    }

    fn read_link(&self, link: &Path) -> io::Result<Content> {
        match fs::read_link(link) {
            Ok(target) => Ok(Content::Bytes(disk::with_slashes(&target).into_bytes())),
            Err(_) if self.settings.links_are_files => disk::read(link),
            Err(error) => Err(error),
        }
    }

    /// Whether git would take a file for its entry in the index without reading it.
    pub fn is_untouched(&self, entry: &Entry, found: &fs::Metadata) -> bool {
        let options = self.settings.stat;
        // A file that was written in the same instant as the index may have changed again within it.
        let is_racy = || self.index.as_ref().is_none_or(|index| index.is_racy(entry, options));
        entry.stage() == Stage::Unconflicted
            && !entry.flags.contains(Flags::INTENT_TO_ADD)
            && entry.stat.matches(&disk::stat(found), options)
            // Git marks an entry that it found racy with a size of 0.
            && (entry.stat.size != 0 || entry.id.is_empty_blob())
            && !is_racy()
    }

    /// The id that `git add` would give a file or link. One that is too large or unreadable has none.
    pub fn id_of(&self, path: &Path, is_link: bool, staged: Option<ObjectId>) -> Option<ObjectId> {
        if !is_link && staged.is_some() && self.conversion(path).is_filtered {
            return staged;
        }
        let id = self.hash(&self.read(path, is_link, staged).ok()?)?;
        if Some(id) != staged {
            lock(&self.hashed).insert(id);
        }
        Some(id)
    }

    pub fn hash(&self, content: &Content) -> Option<ObjectId> {
        let Content::Bytes(bytes) = content else { return None };
        self.objects()?.id_of(bytes)
    }

    pub fn is_only_on_disk(&self, id: &ObjectId) -> bool {
        lock(&self.hashed).contains(id)
    }
}
