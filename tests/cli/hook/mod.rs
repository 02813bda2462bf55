//! `ctxgate hook`, and real commits through the hook that it installs.

mod cache;
mod earlier;
mod managers;

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use ctxgate_testkit::Repo;

const CTXGATE: &str = env!("CARGO_BIN_EXE_ctxgate");
const HOOK: &str = ".git/hooks/pre-commit";
const GOOD: &str = "Keep functions short.\n";
const BROKEN: &str = "Read @docs/missing.md first.\n";

struct Outcome {
    code: Option<i32>,
    /// Standard output, then standard error.
    printed: String,
}

impl Outcome {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Self { code: output.status.code(), printed }
    }

    #[track_caller]
    fn is(&self, code: i32, text: &str) {
        assert!(self.code == Some(code) && self.printed.contains(text), "{:?}: {}", self.code, self.printed);
    }

    #[track_caller]
    fn is_blocked(&self) {
        self.is(1, "broken-import");
    }

    #[track_caller]
    fn is_silent(&self) {
        assert_eq!((self.code, self.printed.as_str()), (Some(0), ""));
    }
}

/// `PATH` without any ctxgate that the developer has installed.
fn path_without_ctxgate() -> Vec<std::path::PathBuf> {
    let name = Path::new(CTXGATE).file_name().unwrap();
    env::split_paths(&env::var_os("PATH").unwrap()).filter(|dir| !dir.join(name).exists()).collect()
}

fn path_with_ctxgate() -> OsString {
    let ours = Path::new(CTXGATE).parent().unwrap().to_owned();
    env::join_paths([ours].into_iter().chain(path_without_ctxgate())).unwrap()
}

fn hook_in(repo: &Repo, dir: &str, action: &str) -> Outcome {
    Outcome::of(repo.command(CTXGATE).current_dir(repo.root().join(dir)).args(["hook", action]))
}

fn hook(repo: &Repo, action: &str) -> Outcome {
    hook_in(repo, ".", action)
}

fn commit_with_path(repo: &Repo, dir: &str, args: &[&str], path: OsString) -> Outcome {
    Outcome::of(
        repo.command("git").env("PATH", path).args(["-C", dir, "commit", "-q", "-m", "Change"]).args(args),
    )
}

fn commit(repo: &Repo, args: &[&str]) -> Outcome {
    commit_with_path(repo, ".", args, path_with_ctxgate())
}

/// A repository with one good commit, and no hook yet.
fn repository() -> Repo {
    let repo = Repo::new();
    repo.write_all(&[("CLAUDE.md", GOOD), ("src/a.rs", "// a\n")]).commit("Start");
    repo
}

fn gated() -> Repo {
    let repo = repository();
    hook(&repo, "install").is(0, "Installed");
    repo
}

#[test]
fn a_plain_commit_is_judged_by_the_index() {
    let repo = gated();
    repo.write("CLAUDE.md", BROKEN).stage().write("CLAUDE.md", GOOD);
    commit(&repo, &[]).is_blocked();

    repo.write("src/a.rs", "// changed\n").stage().write("CLAUDE.md", BROKEN);
    commit(&repo, &[]).is_silent();
}

#[test]
fn commit_all_is_judged_by_the_working_tree() {
    let repo = gated();
    repo.write("CLAUDE.md", BROKEN);
    commit(&repo, &["-a"]).is_blocked();

    repo.stage().write("CLAUDE.md", "Keep modules small.\n");
    commit(&repo, &["-a"]).is_silent();
}

#[test]
fn a_partial_commit_is_judged_by_the_named_files() {
    let repo = gated();
    repo.write_all(&[("CLAUDE.md", BROKEN), ("docs/missing.md", GOOD)]).stage();
    commit(&repo, &["CLAUDE.md"]).is_blocked();

    repo.remove("docs").write("src/a.rs", "// changed\n").stage();
    commit(&repo, &["src/a.rs"]).is_silent();
}

#[test]
fn the_first_commit_is_judged() {
    let repo = Repo::new();
    hook(&repo, "install").is(0, "Installed");
    commit(repo.write("CLAUDE.md", BROKEN).stage(), &[]).is_blocked();
    commit(repo.write("CLAUDE.md", GOOD).stage(), &[]).is_silent();
}

#[test]
fn a_deletion_is_judged() {
    let repo = gated();
    commit(repo.write_all(&[("CLAUDE.md", BROKEN), ("docs/missing.md", GOOD)]).stage(), &[]).is_silent();
    commit(repo.remove("docs").stage(), &[]).is_blocked();
}

#[test]
fn the_commit_that_ends_a_merge_answers_only_for_what_no_parent_had() {
    let repo = repository();
    repo.git(&["switch", "-c", "topic"]);
    repo.write_all(&[("lib/CLAUDE.md", "Read @gone.md too.\n"), ("CLAUDE.md", "Keep names short.\n")]);
    repo.commit("Break an import on the branch");
    repo.git(&["switch", "main"]);
    repo.write("CLAUDE.md", "Keep lines short.\n").commit("Reword");
    hook(&repo, "install").is(0, "Installed");
    Outcome::of(repo.command("git").args(["merge", "topic"])).is(1, "CONFLICT");

    commit(repo.write("CLAUDE.md", BROKEN).stage(), &[]).is_blocked();
    commit(repo.write("CLAUDE.md", GOOD).stage(), &[]).is_silent();
    assert_eq!(repo.git(&["rev-parse", "HEAD^2"]), repo.git(&["rev-parse", "topic"]));
}

#[test]
fn a_clean_merge_is_checked_and_answers_only_for_what_no_parent_had() {
    let repo = repository();
    repo.write("docs/missing.md", GOOD).commit("Add a guide");
    for (branch, text) in [("broken", "Read @gone.md too.\n"), ("imports", "Read @../docs/missing.md too.\n")]
    {
        repo.git(&["switch", "-c", branch, "main"]);
        repo.write(&format!("{branch}/CLAUDE.md"), text).commit("Add instructions");
    }
    repo.git(&["switch", "main"]);
    repo.remove("docs").commit("Delete the guide");
    hook(&repo, "install").is(0, "Installed");
    let merge =
        |branch| Outcome::of(repo.command("git").env("PATH", path_with_ctxgate()).args(["merge", branch]));
    merge("broken").is(0, "Merge made");
    merge("imports").is_blocked();
}

#[test]
fn one_install_from_a_linked_worktree_covers_them_all() {
    let repo = repository();
    repo.git(&["worktree", "add", "../linked"]);
    hook_in(&repo, "../linked/src", "install").is(0, "Installed");

    repo.write("../linked/CLAUDE.md", BROKEN);
    commit_with_path(&repo, "../linked", &["-a"], path_with_ctxgate()).is_blocked();
    commit(repo.write("src/a.rs", "// changed\n"), &["-a"]).is_silent();
    commit(repo.write("CLAUDE.md", BROKEN), &["-a"]).is_blocked();
}

#[test]
fn core_hooks_path_is_respected_from_a_subdirectory() {
    let repo = repository();
    repo.git(&["config", "core.hooksPath", "tools/git hooks"]);
    hook_in(&repo, "src", "install").is(0, "core.hooksPath is relative");

    assert!(!repo.root().join(HOOK).exists());
    assert!(!repo.read("tools/git hooks/pre-commit").contains(CTXGATE), "a shared hook names this machine");
    commit(repo.write("CLAUDE.md", BROKEN), &["-a"]).is_blocked();
    hook(&repo, "uninstall").is(0, "Removed");
    commit(&repo, &["-a"]).is_silent();
}

#[test]
fn a_global_hooks_path_is_pointed_out() {
    let repo = repository();
    repo.git(&["config", "--global", "core.hooksPath", "~/hooks"]);
    hook(&repo, "install").is(0, "your other repositories");
    assert!(repo.home().join("hooks/pre-commit").exists());
}

#[test]
fn off_the_path_the_installing_binary_is_used_and_without_it_the_commit_stops() {
    let repo = gated();
    let path = env::join_paths(path_without_ctxgate()).unwrap();
    repo.write("CLAUDE.md", BROKEN);
    commit_with_path(&repo, ".", &["-a"], path.clone()).is_blocked();

    repo.git(&["config", "ctxgate.binary", "../deleted/ctxgate"]);
    commit_with_path(&repo, ".", &["-a"], path).is(1, "cargo install");
}

#[test]
fn outside_a_repository_there_is_nothing_to_install_into() {
    hook(&Repo::without_git(), "install").is(2, "not a git repository");
}
