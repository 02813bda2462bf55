//! The recorded cases in `tests/conformance`: their format, and laying one out on disk.
//!
//! A case is a tree of files and what the real client loaded there. `docs/conformance.md` describes
//! each key.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use serde::{Deserialize, Serialize};

use crate::{disk, process};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub about: String,
    /// As `--client` takes it. Without it, the case is of Claude Code.
    pub client: Option<String>,
    pub files: BTreeMap<String, Content>,
    #[serde(default)]
    pub symlinks: BTreeMap<String, String>,
    /// Argument lists for git, run in the case's root.
    #[serde(default)]
    pub git: Vec<Vec<String>>,
    /// Written after the git steps.
    #[serde(default)]
    pub untracked: BTreeMap<String, Content>,
    /// The client's environment. Values need [`expand_text`].
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    pub probes: Vec<Probe>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Content {
    Text(String),
    Binary {
        base64: String,
    },
    Repeated {
        #[serde(default)]
        prefix: String,
        repeat: String,
        times: usize,
    },
}

/// One start of the client. Paths are relative to the case's root.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    pub launch: String,
    #[serde(default)]
    pub read: Vec<String>,
    #[serde(default)]
    pub add_dirs: Vec<String>,
    #[serde(default)]
    pub at_launch: Vec<Entry>,
    /// One list for each path in `read`.
    #[serde(default)]
    pub on_read: Vec<Vec<Entry>>,
    /// Whether the client has the tools that make it list skills and subagents.
    #[serde(default)]
    pub listings: bool,
    #[serde(default)]
    pub skills: Vec<Item>,
    #[serde(default)]
    pub agents: Vec<Item>,
    #[serde(default)]
    pub skills_on_read: Vec<Vec<Item>>,
    #[serde(default)]
    pub agents_on_read: Vec<Vec<Item>>,
    /// What Codex told its user.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The first line of Codex's block of instructions, and the size of the rest.
    pub heading: Option<String>,
    pub body_bytes: Option<usize>,
    /// Why Codex did not start.
    pub error: Option<String>,
}

/// An entry of a listing, other than a built-in one.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub name: String,
    /// From its `- `.
    pub text: String,
}

/// A file that reached the model.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// Needs [`expand_name`].
    pub path: String,
    /// The trimmed text. Needs [`expand_text`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The length of a text that is too long to keep.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<usize>,
    /// How many bytes Codex took of a file that it cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<u64>,
}

/// Every case file in `dir` and below it, sorted.
pub fn files_in(dir: &Path) -> Vec<PathBuf> {
    let mut files = disk::files_under(dir);
    files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    files
}

/// Replaces `{slug}` in a name with the form of `root` that names a project's memory directory.
pub fn expand_name(name: &str, root: &Path) -> String {
    name.replace("{slug}", &root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-"))
}

/// Replaces `{root}` in a text, a link target or a variable's value.
pub fn expand_text(text: &str, root: &Path) -> String {
    text.replace("{root}", &root.to_string_lossy())
}

impl Case {
    #[track_caller]
    pub fn read(file: &Path) -> Self {
        disk::must(fs::read(file).and_then(|json| Ok(serde_json::from_slice(&json)?)), file)
    }

    /// Writes the case under `root`, which must be absolute and have its links resolved.
    pub fn lay_out(&self, root: &Path) {
        self.lay_out_for_mount(root, root);
    }

    /// Writes the case under `dir`, for a reader to whom that directory appears as `mount`.
    pub fn lay_out_for_mount(&self, dir: &Path, mount: &Path) {
        let write = |files: &BTreeMap<String, Content>| {
            for (name, content) in files {
                disk::write(&dir.join(expand_name(name, mount)), &content.bytes(mount));
            }
        };
        disk::make_dir(&dir.join("home"));
        disk::make_dir(&dir.join("managed"));
        write(&self.files);
        for (name, target) in &self.symlinks {
            disk::link(&dir.join(name), &expand_text(target, mount));
        }
        for args in &self.git {
            // The case's own home is the client's, and must not configure these steps.
            process::stdout(process::hermetic("git", dir, &dir.join("no-home")).args(args));
        }
        if dir != mount {
            repoint_worktrees(dir, &dir.to_string_lossy(), &mount.to_string_lossy());
        }
        write(&self.untracked);
    }
}

impl Content {
    fn bytes(&self, root: &Path) -> Vec<u8> {
        match self {
            Self::Text(text) => expand_text(text, root).into_bytes(),
            Self::Binary { base64 } => base64::prelude::BASE64_STANDARD.decode(base64).expect("valid base64"),
            Self::Repeated { prefix, repeat, times } => {
                (prefix.clone() + &repeat.repeat(*times)).into_bytes()
            }
        }
    }
}

/// A linked worktree and its repository name each other by absolute paths.
fn repoint_worktrees(dir: &Path, from: &str, to: &str) {
    let is_pointer =
        |path: &PathBuf| !path.is_symlink() && (path.ends_with(".git") || path.ends_with("gitdir"));
    for path in disk::files_under(dir).into_iter().filter(is_pointer) {
        disk::write(&path, disk::must(fs::read_to_string(&path), &path).replace(from, to).as_bytes());
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::Repo;

    #[test]
    fn every_recorded_case_has_an_answer_for_each_read() {
        let files = files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance"));
        assert!(files.len() > 200);
        for file in files {
            for probe in Case::read(&file).probes {
                assert_eq!(probe.read.len(), probe.on_read.len(), "{}", file.display());
            }
        }
    }

    #[test]
    fn a_mounted_case_names_only_the_mount() {
        let case: Case = serde_json::from_value(serde_json::json!({
            "about": "",
            "files": {"repo/a.md": "@{root}/x", "home/{slug}/b": {"prefix": ">", "repeat": "ab", "times": 2}},
            "symlinks": {"repo/link": "{root}/repo/a.md"},
            "git": [
                ["init", "repo"],
                ["-C", "repo", "commit", "--allow-empty", "-m", "one"],
                ["-C", "repo", "worktree", "add", "../linked"],
            ],
            "untracked": {"linked/c": {"base64": "aGk="}},
            "probes": [],
        }))
        .unwrap();
        let repo = Repo::without_git();
        case.lay_out_for_mount(repo.base(), Path::new("/my.case"));

        assert_eq!(repo.read("a.md"), "@/my.case/x");
        assert_eq!(repo.read("../home/-my-case/b"), ">abab");
        assert_eq!(repo.read("../linked/c"), "hi");
        assert_eq!(repo.read("../linked/.git"), "gitdir: /my.case/repo/.git/worktrees/linked\n");
        assert_eq!(repo.root().join("link").read_link().unwrap(), Path::new("/my.case/repo/a.md"));
    }
}
