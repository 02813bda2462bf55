//! Every kind of repository gives the same answers as an ordinary one.

use crate::common::*;

const FILES: Files = &[
    ("CLAUDE.md", "a a\n"),
    ("in/CLAUDE.md", "a a a\n"),
    ("out/deep/CLAUDE.md", "a a a a\n"),
    ("out/x.ts", ""),
];

fn fill(repo: Repo) -> Repo {
    apply(&repo, FILES).commit("Start");
    repo
}

/// Each directory with its launch cost.
#[track_caller]
fn costs(repo: &Repo, flags: &str) -> String {
    let scan = repo.json(&format!("scan {flags}"));
    let cost = |dir: &serde_json::Value| {
        format!(
            "{}={}",
            text(&dir["path"]),
            scan["contexts"][dir["launch"].as_u64().unwrap() as usize]["tokens"]
        )
    };
    list(&scan["directories"]).iter().map(cost).collect::<Vec<_>>().join(" ")
}

const COSTS: &str = ".=2 in=5 out=2 out/deep=6";

#[track_caller]
fn works(repo: &Repo) {
    for flags in ["", "--staged", "--rev HEAD"] {
        assert_eq!(costs(repo, flags), COSTS, "{flags}");
    }
    repo.run("check --staged").exits(0);
    repo.write("in/CLAUDE.md", "@gone.md\n").git(&["add", "in"]);
    assert_eq!(repo.findings("check --staged"), ["error broken-import in/CLAUDE.md:1"]);
    repo.git(&["commit", "-qm", "Break"]);
    repo.run("check --base HEAD~").exits(1);
    assert_eq!(list(&repo.json("log")["commits"][0]["findings"]).len(), 1);
    repo.run("audit").exits(1);
}

fn url(repo: &Repo) -> String {
    format!("file://{}", repo.root().display())
}

#[test]
fn sha256() {
    works(&fill(Repo::init(&["--object-format=sha256"])));
}

#[test]
fn reftable() {
    if has_reftable() {
        works(&fill(Repo::init(&["--ref-format=reftable"])));
    }
}

#[test]
fn many_packed_files_read_as_they_do_loose() {
    let repo = Repo::new();
    for number in 0..100 {
        repo.write(&format!("p{number}/CLAUDE.md"), filler("a", 200 + number));
    }
    repo.commit("Start");
    let loose = costs(&repo, "--rev HEAD");
    repo.git(&["repack", "-adq"]);
    assert_eq!([costs(&repo, "--rev HEAD"), costs(&repo, "--staged")], [loose.clone(), loose]);
}

#[test]
fn split_and_v4_indexes() {
    for option in [&["--split-index"][..], &["--index-version", "4"]] {
        let repo = fill(Repo::new());
        repo.git(&[&["update-index"], option].concat());
        works(&repo);
    }
}

#[test]
fn a_file_outside_a_sparse_checkout_still_counts() {
    for option in ["--sparse-index", "--no-sparse-index"] {
        let repo = fill(Repo::new());
        repo.git(&["sparse-checkout", "set", "--cone", option, "in"]);
        assert!(!repo.root().join("out").exists());
        works(&repo);
    }
}

#[test]
fn intent_to_add_is_no_part_of_the_commit() {
    let repo = fill(Repo::new());
    repo.write("new/CLAUDE.md", "@gone.md\n").git(&["add", "-N", "new"]);
    assert_eq!(costs(&repo, "--staged"), COSTS);
    repo.run("check --staged").exits(0);
    repo.run("check").exits(1);
}

#[test]
fn only_an_unmerged_instruction_file_stops_a_run() {
    for (path, code) in [("out/x.ts", 0), ("in/CLAUDE.md", 2)] {
        let repo = fill(Repo::new());
        repo.git(&["checkout", "-qb", "side"]);
        repo.write(path, "side\n").commit("Side");
        repo.git(&["checkout", "-q", "main"]);
        repo.write(path, "main\n").commit("Main");
        assert!(!repo.command("git").args(["merge", "side"]).output().unwrap().status.success());
        repo.run("check --staged").exits(code).says(if code == 2 {
            "in/CLAUDE.md: it has a merge conflict"
        } else {
            "No regressions"
        });
        repo.run("check").exits(0);
    }
}

#[test]
fn a_shallow_clone_without_the_merge_base_is_refused_with_the_cure() {
    let repo = fill(Repo::new());
    repo.git(&["branch", "base"]);
    repo.write("CLAUDE.md", "@gone.md\n").commit("Break");
    repo.git(&["clone", "-q", "--depth=1", "--no-single-branch", &url(&repo), "../shallow"]);
    repo.run("-C ../shallow check --base origin/base").refuses("git fetch --unshallow");
    assert_eq!(list(&repo.json("-C ../shallow log")["commits"][0]["findings"]).len(), 0);
    repo.git(&["-C", "../shallow", "fetch", "-q", "--unshallow"]);
    repo.run("-C ../shallow check --base origin/base").exits(1);
}

#[test]
fn partial_clones_fetch_what_they_lack() {
    let repo = fill(Repo::new());
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    for (filter, dir) in
        [("blob:none", "../blobless"), ("tree:0", "../treeless"), ("blob:none", "../offline")]
    {
        repo.git(&["clone", "-q", "--no-checkout", &format!("--filter={filter}"), &url(&repo), dir]);
    }
    assert_eq!(costs(&repo, "-C ../blobless --rev HEAD"), COSTS);
    assert_eq!(costs(&repo, "-C ../treeless --rev HEAD"), COSTS);
    repo.remove(".git").run("-C ../offline check --rev HEAD").refuses("fetching them failed");
}

#[test]
fn submodules_and_nested_repositories_are_not_entered() {
    let (repo, inner) = (fill(Repo::new()), fill(Repo::new()));
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &url(&inner), "sub"]);
    repo.write("out/deep/CLAUDE.md", "@../../sub/CLAUDE.md\n").commit("Submodule");
    repo.git(&["clone", "-q", &url(&inner), "nested"]);
    assert_eq!(each(&repo.json("scan")["directories"], "path"), [".", "in", "out", "out/deep"]);
    repo.run("check --strict").exits(0);
    repo.run("explain out/deep").says("uncounted: inside a submodule");
    assert_eq!(costs(&repo, "-C sub"), COSTS);
    assert_eq!(each(&repo.json("-C sub audit")["worktrees"], "path"), ["."]);
}

#[test]
fn a_bare_repository_has_only_commits() {
    let repo = fill(Repo::new());
    repo.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    assert_eq!(costs(&repo, "-C ../bare.git --rev main"), COSTS);
    assert_eq!(repo.json("-C ../bare.git explain --rev main in")["tokens"], 5);
    repo.run("-C ../bare.git scan").refuses("--rev");
}

#[test]
fn outside_git_the_directory_is_the_root() {
    let repo = Repo::without_git();
    apply(&repo, FILES).write(".gitignore", "build\n").write("build/CLAUDE.md", "a\n");
    assert_eq!(costs(&repo, ""), COSTS);
    repo.run("check --staged").refuses("not in a git repository");
}

#[cfg(unix)]
#[test]
fn checkouts_without_links_and_with_crlf_agree_with_the_commit() {
    let repo = repo(&[("AGENTS.md", "One.\nTwo.\n\nThree.\n"), ("CLAUDE.md", "-> AGENTS.md")]);
    repo.git(&["clone", "-q", "-c", "core.symlinks=false", "-c", "core.autocrlf=true", ".", "../windows"]);
    assert_eq!(
        [repo.read("../windows/CLAUDE.md"), repo.read("../windows/AGENTS.md")],
        ["AGENTS.md", "One.\r\nTwo.\r\n\r\nThree.\r\n"]
    );
    assert_eq!(
        repo.json("-C ../windows explain --text")["at_launch"],
        repo.json("explain --text --rev HEAD")["at_launch"]
    );
    repo.run("-C ../windows check").exits(0);
    repo.run("-C ../windows check --personal").exits(1).says("broken-link");
}

#[cfg(unix)]
#[test]
#[ignore = "only root can give a directory away"]
fn a_repository_of_another_owner_is_refused_unless_it_is_safe() {
    let repo = fill(Repo::new());
    assert!(repo.command("chown").args(["-R", "12345", "."]).status().unwrap().success());
    let scan = || repo.run("scan --rev HEAD");
    scan().refuses("safe.directory");
    let setting = format!("'safe.directory'='{}'", repo.root().display());
    Run::of(repo.command(CTXGATE).arg("scan").env("GIT_CONFIG_PARAMETERS", setting)).exits(0);
    repo.write("../home/.gitconfig", format!("[safe]\ndirectory = {}\n", repo.root().display()));
    scan().exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_count() {
    use std::os::unix::ffi::OsStrExt;
    let repo = Repo::new();
    let dir = repo.root().join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    std::fs::create_dir(&dir).unwrap();
    std::fs::write(dir.join("CLAUDE.md"), "a a a\n").unwrap();
    repo.commit("Start");
    for flags in ["", "--staged", "--rev HEAD", "--personal"] {
        assert_eq!(costs(&repo, flags), ".=0 caf\u{fffd}=3", "{flags}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn twelve_threads_fit_in_two_gigabytes_of_address_space() {
    let repo = fill(Repo::new());
    Run::of(repo.command("sh").args(["-c", "ulimit -v 2000000; exec \"$0\" -j 12 check", CTXGATE])).exits(0);
}

#[test]
fn a_missing_or_corrupt_object_is_refused_by_its_path() {
    for (path, is_corrupt) in [("in/CLAUDE.md", false), ("in/CLAUDE.md", true), ("out/deep", false)] {
        let repo = fill(Repo::new());
        let id = repo.git(&["rev-parse", &format!("HEAD:{path}")]);
        let object = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
        repo.remove(&object);
        if is_corrupt {
            repo.write(&object, "garbage");
        }
        for command in ["scan --rev HEAD", "check --rev HEAD", "log"] {
            repo.run(command).refuses(path);
        }
    }
}

#[test]
fn the_environment_may_name_the_git_directory_and_further_objects() {
    let repo = repo(&[("CLAUDE.md", "Hi.\n")]);
    repo.write("CLAUDE.md", "@gone.md\n").stage();
    let [git_dir, objects] = ["store", "objects"].map(|name| repo.base().join(name));
    std::fs::rename(repo.root().join(".git"), &git_dir).unwrap();
    std::fs::rename(git_dir.join("objects"), &objects).unwrap();
    std::fs::create_dir(git_dir.join("objects")).unwrap();
    for variable in ["GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"] {
        let mut command = repo.command(CTXGATE);
        command.args(["check", "--staged"]).env("GIT_DIR", &git_dir).env(variable, &objects);
        Run::of(&mut command).exits(1).says("gone.md");
    }
}
