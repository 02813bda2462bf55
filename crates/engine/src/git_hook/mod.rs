//! `ctxgate hook install` and `uninstall`: putting git's hooks in place, and taking them out.
//!
//! A hook that was there before is renamed and never rewritten, so its bytes, its mode and, if it is
//! a link, its target all come back as they were.

mod manager;
mod script;

use std::{env, ffi::OsStr, fs, io, process::Command};

use ctxgate_source::{Project, os_path, write};

use self::{
    manager::Manager,
    script::{COMMAND, Call},
};
use crate::prelude::*;

const HOOK: &str = "pre-commit";
/// What git runs in its place for a merge without conflicts.
const MERGE_HOOK: &str = "pre-merge-commit";
const KEPT: &str = "pre-commit.before-ctxgate";
/// The hook's fallback when ctxgate is not on `PATH`. It is a setting, not a line of the hook, since
/// a hooks directory may be committed and shared.
const BINARY_KEY: &str = "ctxgate.binary";

/// A repository's hooks directory, which no other run changes while this exists.
struct Hooks {
    dir: PathBuf,
    root: PathBuf,
    _locks: (Option<write::Lock>, Option<fs::File>),
}

impl Hooks {
    fn lock(inside: &Path) -> Result<Self> {
        let (dir, project) = (hooks_dir(inside)?, Project::discover(inside)?);
        let repository_lock = project.lock()?;
        // Several repositories may share the directory. Not every system can lock one.
        let dir_lock = fs::File::open(&dir).ok().filter(|dir| dir.lock().is_ok());
        Ok(Self { dir, root: os_path(&project.root), _locks: (repository_lock, dir_lock) })
    }

    /// Where ctxgate's hook of this name is. The pre-commit framework renames one that it finds, and runs it.
    fn ours(&self, name: &str) -> Result<Option<PathBuf>> {
        for path in [name, &format!("{name}.legacy")].map(|name| self.dir.join(name)) {
            if read(&path)?.as_deref().is_some_and(script::is_ours) {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Returns a note if another hook has that name.
    fn install_merge_hook(&self) -> Result<Option<String>> {
        let path = self.dir.join(MERGE_HOOK);
        if read(&path)?.is_some_and(|text| !script::is_ours(&text)) {
            return Ok(Some(format!(
                "{MERGE_HOOK} was left as it is. To check clean merges, have it run `{COMMAND}`."
            )));
        }
        write_hook(&path, &script::pre_merge_commit()).map(|()| None)
    }
}

/// Installs the hooks in the repository around `dir`, and returns what to tell the user.
pub fn install(dir: &Path) -> Result<String> {
    let hooks = Hooks::lock(dir)?;
    ensure!(
        hooks.dir.is_dir() || !hooks.dir.exists(),
        "{} is no directory, so git runs no hooks here. Unset core.hooksPath, or point it at one",
        hooks.dir.display()
    );
    let (root, hook, kept) = (&hooks.root, hooks.dir.join(HOOK), hooks.dir.join(KEPT));
    let (installed, foreign) = match read(&hook)? {
        Some(text) if script::is_ours(&text) => (Some(text), None),
        other => (None, other),
    };
    if installed.is_none()
        && let Some(manager) = Manager::owning(root, &hooks.dir, foreign.as_deref().unwrap_or_default())
    {
        let (name, advice) = (manager.name(), manager.advice(root));
        return Ok(format!("{name} manages the hooks here, so nothing was installed. {advice}"));
    }
    let already_kept = read(&kept)?;
    ensure!(
        foreign.is_none() || already_kept.is_none() || foreign == already_kept,
        "{} has replaced ctxgate's hook, and {KEPT} beside it still holds an older one; \
         delete or merge one of the two, then install again",
        hook.display(),
    );
    let earlier = foreign.as_deref().or(already_kept.as_deref());
    let proven = Call::proven_for(earlier.unwrap_or_default());
    if proven.is_none() && foreign.is_some() && is_executable(&hook) {
        return Ok(format!(
            "{} might stop working if it were moved aside, so nothing was installed. \
             Have it run this, and fail if this fails:\n\n    {COMMAND}",
            hook.display(),
        ));
    }
    let fate = match proven {
        _ if !is_executable(if foreign.is_some() { &hook } else { &kept }) => {
            "stays off, since it is not executable"
        }
        Some(_) => "runs first",
        None => "runs first. If it acts on its own file name, run `ctxgate hook uninstall` to put it back",
    };
    let call = proven.unwrap_or_else(|| Call::made_by(installed.as_deref().unwrap_or_default()));

    let binary = env::current_exe().context("cannot tell where this ctxgate is")?;
    git(dir, &[OsStr::new("config"), OsStr::new("--local"), OsStr::new(BINARY_KEY), binary.as_os_str()])?;
    if foreign.is_some() && already_kept.is_none() {
        // With a second name in place of a move, the old hook stays in force until the new one is whole.
        fs::hard_link(&hook, &kept).or_else(|_| rename(&hook, &kept))?;
    }
    let text = script::pre_commit(&call);
    write_hook(&hook, &text)?;

    let state = match installed {
        Some(old) if old == text => "The hook was already installed, and is up to date",
        Some(_) => "Updated the hook",
        None => "Installed the hook",
    };
    let mut lines = vec![format!("{state}: {}", hook.display())];
    lines.extend(earlier.map(|_| format!("The hook that was there before is now {KEPT}, and {fate}.")));
    lines.extend(hooks.install_merge_hook()?);
    lines.extend(reach(dir));
    lines.extend(Manager::configured_in(root).map(|manager| {
        let (name, advice) = (manager.name(), manager.advice(root));
        format!("This repository also uses {name}, which may take the hook over. {advice}")
    }));
    Ok(lines.join("\n"))
}

/// Removes the hooks, puts back the one that they displaced, and returns what to tell the user.
pub fn uninstall(dir: &Path) -> Result<String> {
    let hooks = Hooks::lock(dir)?;
    let (hook, merge_hook, kept) = (hooks.ours(HOOK)?, hooks.ours(MERGE_HOOK)?, hooks.dir.join(KEPT));
    let Some(shown) = hook.as_ref().or(merge_hook.as_ref()).map(|path| path.display()) else {
        return Ok(format!("No hook of ctxgate's is in {}, so nothing was changed.", hooks.dir.display()));
    };
    if git(dir, &["config", "--local", BINARY_KEY]).is_ok() {
        git(dir, &["config", "--local", "--unset-all", BINARY_KEY])?;
    }
    let remove =
        |path: &PathBuf| fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()));
    merge_hook.iter().try_for_each(remove)?;
    if let Some(hook) = hook.as_ref().filter(|_| kept.symlink_metadata().is_ok()) {
        rename(&kept, hook)?;
        return Ok(format!("Removed the hook, and restored the one that was there before: {shown}"));
    }
    hook.iter().try_for_each(remove)?;
    Ok(format!("Removed the hook: {shown}"))
}

/// Git is asked, since it alone is sure to agree with git about worktrees and `core.hooksPath`.
fn hooks_dir(dir: &Path) -> Result<PathBuf> {
    let path = git(dir, &["rev-parse", "--path-format=absolute", "--git-path", "hooks"])?;
    // An older git echoes the option that it does not know.
    ensure!(Path::new(&path).is_absolute(), "the hook needs git 2.31 or newer");
    Ok(path.into())
}

/// A note if `core.hooksPath` makes the hook run in other places than this repository's worktrees.
fn reach(dir: &Path) -> Option<String> {
    let setting = git(dir, &["config", "--show-scope", "--type=path", "core.hooksPath"]).ok()?;
    let (scope, path) = setting.split_once('\t')?;
    if Path::new(path).is_relative() {
        let note = "core.hooksPath is relative, so another worktree has the hook only once it has this file.";
        return Some(note.into());
    }
    let note =
        format!("core.hooksPath is a {scope} setting, so the hook runs in your other repositories too.");
    matches!(scope, "global" | "system").then_some(note)
}

/// The text of a hook, if there is one. A binary is read lossily, and a dangling link is empty.
fn read(path: &Path) -> Result<Option<String>> {
    if path.symlink_metadata().is_err() {
        return Ok(None);
    }
    match fs::read(path) {
        Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Some(String::new())),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|found| std::os::unix::fs::PermissionsExt::mode(&found.permissions()) & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}

fn write_hook(path: &Path, text: &str) -> Result<()> {
    write::script(path, text).with_context(|| format!("cannot write {}", path.display()))
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
}

fn git(dir: &Path, args: &[impl AsRef<OsStr>]) -> Result<String> {
    let output = Command::new("git").arg("-C").arg(dir).args(args).output().context("cannot run git")?;
    if !output.status.success() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: "));
    }
    let text = String::from_utf8(output.stdout).context("the repository's path is not UTF-8")?;
    Ok(text.trim_end_matches('\n').to_owned())
}
