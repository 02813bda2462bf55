//! Opens the repository that git would open from a directory, with the same environment.

use std::path::{Path, PathBuf};

use gix::ThreadSafeRepository;

use crate::{Error, Result, describe, git, objects::MAX_OBJECT};

/// `None` outside git.
pub(crate) fn around(dir: &Path) -> Result<Option<ThreadSafeRepository>> {
    let is_distrusted = |error: &gix::Error| describe(error).contains("not owned");
    let opened = match discover(dir, None) {
        // gix takes `safe.directory` only from files, where git also takes it from `-c` and the environment.
        Err(error) if is_distrusted(&error) && git::trusts(dir) => discover(dir, Some(gix::sec::Trust::Full)),
        opened => opened,
    };
    match opened {
        Ok(repo) => Ok(Some(repo)),
        Err(error) if is_outside_git(&error) => Ok(None),
        Err(error) => {
            let cure =
                if is_distrusted(&error) { " If you trust it, add it to git's `safe.directory`" } else { "" };
            Err(Error(format!("cannot open the repository at {}: {}{cure}", dir.display(), describe(&error))))
        }
    }
}

fn discover(dir: &Path, trust: Option<gix::sec::Trust>) -> gix::Result<ThreadSafeRepository> {
    // `git -c` hands its settings on in this variable, quoted as for a shell, and gix does not read it.
    let passed_on = shlex::split(&std::env::var("GIT_CONFIG_PARAMETERS").unwrap_or_default());
    let passed_on = passed_on.into_iter().flatten().filter(|setting| setting.starts_with("core."));
    let options = |options: gix::open::Options, _| {
        let options = options
            .bail_if_untrusted(true)
            .cli_overrides(passed_on.clone())
            .config_overrides([format!("gitoxide.objects.allocLimit={MAX_OBJECT}")]);
        if trust.is_some() { options.with_enforced_trust(trust) } else { options }
    };
    let search = gix::discover::upwards::Options { match_ceiling_dir_or_error: false, ..Default::default() };
    ThreadSafeRepository::discover_with_environment_overrides_opts(dir, search, options)
}

fn is_outside_git(error: &gix::Error) -> bool {
    use gix::discover::upwards::Error::{
        NoGitRepository, NoGitRepositoryWithinCeiling, NoGitRepositoryWithinFs,
    };
    matches!(
        error.downcast_any_ref(),
        Some(NoGitRepository { .. } | NoGitRepositoryWithinCeiling { .. } | NoGitRepositoryWithinFs { .. })
    )
}

/// The index that git names to a hook. A relative name is from the top of the working tree, wherever the
/// hook has gone since.
pub(crate) fn index_path(top: &Path, git_dir: &Path) -> PathBuf {
    std::env::var_os("GIT_INDEX_FILE").map_or_else(|| git_dir.join("index"), |named| top.join(named))
}
