//! The hook that was there before `hook install`.

use super::*;

#[test]
fn an_earlier_hook_runs_first_and_can_still_refuse() {
    let repo = repository();
    repo.write_executable(
        HOOK,
        "#!/bin/sh\ngit add CLAUDE.md\n[ ! -e refuse ] || { echo refused; exit 1; }\n",
    );
    hook(&repo, "install").is(0, "runs first");

    // Only the earlier hook stages this.
    commit(repo.write("CLAUDE.md", BROKEN), &["--allow-empty"]).is_blocked();
    commit(repo.write_all(&[("CLAUDE.md", GOOD), ("refuse", "")]), &["--allow-empty"]).is(1, "refused");
    commit(repo.remove("refuse"), &["--allow-empty"]).is_silent();
}

#[test]
fn installing_twice_and_uninstalling_restores_every_byte() {
    let repo = repository();
    let earlier = b"#!/bin/sh\n# caf\xe9\r\nexit 0";
    let state = || {
        let names = fs::read_dir(repo.root().join(".git/hooks")).unwrap().count();
        let hook = repo.root().join(HOOK);
        (names, fs::read(&hook).unwrap(), hook.metadata().unwrap().permissions(), repo.read(".git/config"))
    };
    repo.write_executable(HOOK, earlier);
    let before = state();

    hook(&repo, "install").is(0, "Installed");
    let installed = state();
    hook(&repo, "install").is(0, "already installed");
    assert_eq!(state(), installed);

    hook(&repo, "uninstall").is(0, "restored");
    assert_eq!(state(), before);
    hook(&repo, "uninstall").is(0, "nothing was changed");
    assert_eq!(state(), before);
}

#[test]
fn the_hook_of_another_release_is_replaced_and_not_kept() {
    let repo = repository();
    repo.write_executable(HOOK, "#!/bin/sh\n# ctxgate-hook: in other words\nexit 1\n");
    hook(&repo, "install").is(0, "Updated the hook");
    commit(&repo, &["--allow-empty"]).is_silent();
    hook(&repo, "uninstall").is(0, "Removed the hook:");
    assert!(!repo.root().join(HOOK).exists());
}

#[cfg(unix)]
#[test]
fn a_linked_hook_that_acts_on_its_name_still_sees_that_name() {
    let repo = repository();
    repo.write_executable("hooks.sh", "#!/bin/sh -e\necho \"called as $(basename \"$0\").\"\n");
    repo.link(HOOK, "../../hooks.sh");
    hook(&repo, "install").is(0, "runs first");

    commit(&repo, &["--allow-empty"]).is(0, "called as pre-commit.\n");
    commit(repo.write("CLAUDE.md", BROKEN), &["-a"]).is_blocked();
    hook(&repo, "uninstall").is(0, "restored");
    assert_eq!(repo.root().join(HOOK).read_link().unwrap(), Path::new("../../hooks.sh"));
}

#[cfg(unix)]
#[test]
fn a_hook_that_was_switched_off_stays_off() {
    let repo = repository();
    hook(repo.write(HOOK, "#!/bin/sh\nexit 1\n"), "install").is(0, "Installed");
    commit(&repo, &["--allow-empty"]).is_silent();
}

#[test]
fn a_hook_that_cannot_be_renamed_is_left_alone() {
    let repo = repository();
    let earlier = "#!/usr/bin/env ruby\nrun File.basename($0)\n";
    hook(repo.write_executable(HOOK, earlier), "install").is(0, "nothing was installed");
    assert_eq!(repo.read(HOOK), earlier);
}

#[test]
fn a_kept_hook_is_never_overwritten() {
    let repo = repository();
    hook(repo.write_executable(HOOK, "#!/bin/sh\necho first\n"), "install").is(0, "Installed");
    hook(repo.write_executable(HOOK, "#!/bin/sh\necho second\n"), "install").is(2, "delete or merge");
    assert!(repo.read(".git/hooks/pre-commit.before-ctxgate").contains("first"));
    assert!(repo.read(HOOK).contains("second"));
}

#[cfg(unix)]
#[test]
fn a_hook_either_runs_as_before_or_is_left_alone() {
    let by_name = "case ${0##*/} in pre-commit) echo ran ;; esac\n";
    for (earlier, is_moved) in [
        ("#!/bin/sh\ncase $0 in */hooks/pre-commit) echo ran ;; esac\n", true),
        (by_name, true),
        ("#!/bin/sh\nsh \"$0.d/one\"\n", true),
        ("#!/usr/bin/env bash\ncd \"$(dirname \"${BASH_SOURCE[0]}\")\" && sh pre-commit.d/one\n", true),
        ("#!/bin/sh\n. \"$(dirname \"$0\")/shared\"\n", false),
        ("#!/bin/sh\n[ -n \"$AGAIN\" ] || AGAIN=1 exec sh \"$0\"\necho ran\n", false),
        ("#!/usr/bin/env bash\n[[ ${BASH_SOURCE[0]} == *commit ]] && echo ran\n", false),
    ] {
        let repo = repository();
        repo.write(".git/hooks/shared", by_name).write(".git/hooks/pre-commit.d/one", "echo ran\n");
        let said = if is_moved { "runs first" } else { "ctxgate check --staged" };
        hook(repo.write_executable(HOOK, earlier), "install").is(0, said);
        commit(&repo, &["--allow-empty"]).is(0, "ran\n");
        assert_eq!(repo.read(HOOK) != earlier, is_moved, "{earlier}");
    }
}

#[test]
fn the_hook_survives_runs_that_meet() {
    let (repo, earlier) = (repository(), "#!/bin/sh\necho ran\n");
    repo.write_executable(HOOK, earlier);
    for _ in 0..5 {
        for action in ["install", "uninstall"] {
            std::thread::scope(|runs| {
                (0..4).for_each(|_| drop(runs.spawn(|| hook(&repo, action).is(0, "hook"))))
            });
        }
        assert_eq!(repo.read(HOOK), earlier);
    }
}

#[test]
fn the_hook_of_the_first_release_works_upgrades_and_uninstalls() {
    for earlier in ["#!/bin/sh\necho ran\n", "#!/bin/sh\neval 'echo ran'\n"] {
        for is_upgraded in [false, true] {
            let repo = repository();
            repo.write_executable(HOOK, include_str!("release-0.1.0.txt"));
            repo.write_executable(".git/hooks/pre-commit.before-ctxgate", earlier);
            if is_upgraded {
                hook(&repo, "install").is(0, "Updated the hook");
                hook(&repo, "install").is(0, "up to date");
            }
            commit(&repo, &["--allow-empty"]).is(0, "ran");
            commit(repo.write("CLAUDE.md", BROKEN), &["-a"]).is_blocked();
            hook(&repo, "uninstall").is(0, "restored");
            assert_eq!(repo.read(HOOK), earlier);
        }
    }
}

#[test]
fn a_merge_hook_of_the_teams_is_never_touched() {
    let (repo, path, text) = (repository(), ".git/hooks/pre-merge-commit", "#!/bin/sh\necho ran\n");
    hook(repo.write_executable(path, text), "install").is(0, "pre-merge-commit was left as it is");
    hook(&repo, "uninstall").is(0, "Removed");
    assert_eq!(repo.read(path), text);
}
