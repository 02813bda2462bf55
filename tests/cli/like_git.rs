//! Names, settings and attributes mean to ctxgate what they mean to git.

use crate::common::*;

#[test]
fn the_index_of_a_hook_is_found_from_a_subdirectory() {
    let repo = repo(&[("CLAUDE.md", "Hi.\n"), ("web/a.ts", "")]);
    repo.write("CLAUDE.md", "@gone.md\n").stage();
    let check = |index| {
        Run::of(repo.command(CTXGATE).args(["-C", "web", "check", "--staged"]).env("GIT_INDEX_FILE", index))
    };
    check(".git/index").exits(1).says("gone.md");
    repo.write("empty", "");
    for index in ["CLAUDE.md/index", "CLAUDE.md", "empty", "web", ".git/no-index"] {
        check(index).refuses("cannot read the index");
    }
}

#[test]
fn a_name_with_two_meanings_is_refused() {
    for repo in [Some(Repo::new()), has_reftable().then(|| Repo::init(&["--ref-format=reftable"]))]
        .into_iter()
        .flatten()
    {
        repo.commit("Start");
        repo.commit("Base");
        repo.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
        repo.git(&["tag", "-am", "The same commit", "origin/main"]);
        repo.write("CLAUDE.md", "@gone.md\n").commit("Break");
        repo.run("check --base origin/main").exits(1);

        repo.git(&["tag", "-f", "origin/main"]);
        for command in [
            "check --base origin/main",
            "check --base origin/main~1",
            "check --base HEAD~2 --head origin/main",
            "scan --rev origin/main^{commit}",
            "log origin/main..",
            "log HEAD...origin/main",
        ] {
            repo.run(command)
                .refuses("tag refs/tags/origin/main and the remote branch refs/remotes/origin/main");
        }
        repo.git(&["tag", "refs/remotes/origin/main"]);
        repo.run("check --base refs/remotes/origin/main").exits(1);
    }
}

#[test]
fn the_usual_commands_start_no_git() {
    let repo = repo(&[("CLAUDE.md", "Hi.\n")]);
    repo.write("CLAUDE.md", "Hello.\n").commit("Reword");
    for command in ["check --staged", "check --base main~1", "log HEAD~..HEAD", "scan"] {
        Run::of(repo.command(CTXGATE).args(command.split(' ')).env("PATH", repo.home())).exits(0);
    }
}

#[test]
fn a_personal_file_is_the_teams_only_once_it_is_tracked() {
    let repo = repo(&[("CLAUDE.md", "a a\n")]);
    repo.write("CLAUDE.local.md", "a a a\n");
    assert_eq!(repo.json("explain")["tokens"], 2);
    assert_eq!(repo.json("explain --personal")["tokens"], 5);
    repo.stage().write(".claude/settings.local.json", r#"{"claudeMdExcludes": ["**/CLAUDE.md"]}"#);
    assert_eq!(repo.json("explain")["tokens"], 5);
    assert_eq!(repo.stage().json("explain")["tokens"], 3);
}

#[test]
fn the_working_tree_agrees_with_the_index() {
    let utf16: Vec<u8> = "\u{feff}Keep it short.\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let repo = Repo::new();
    repo.git(&["config", "core.ignoreCase", "true"]);
    repo.write(".gitignore", "Build/\n\\{x\\}/\n[{]y/\n{a,b}/\n[[:digit:]]/\n");
    for dir in ["build", "{x}", "{y", "a", "7"] {
        repo.write(&format!("{dir}/CLAUDE.md"), "Made by a tool.\n");
    }
    repo.write(".gitattributes", "/CLAUDE.md working-tree-encoding=UTF-16\n").write("CLAUDE.md", utf16);
    repo.write("a/.gitattributes", "*.md eol=crlf\n").write("a/CLAUDE.md", "One.\r\nTwo.\r\n");
    let on_disk =
        [repo.json("scan")["directories"].clone(), repo.json("explain a --text")["at_launch"].clone()];
    repo.stage();
    assert_eq!(on_disk[0], repo.json("scan --staged")["directories"]);
    assert_eq!(on_disk[1], repo.json("explain a --text --staged")["at_launch"]);
}

#[test]
fn a_filtered_file_is_reported_as_not_counted() {
    let repo = repo(&[
        (".gitattributes", "[attr]vault filter=vault\n*.md vault\n/CLAUDE.md -filter\n"),
        ("CLAUDE.md", "a a\n"),
        (".claude/rules/keys.md", "a a a\n"),
    ]);
    for flags in ["", "--staged", "--rev HEAD"] {
        assert_eq!(repo.json(&format!("explain {flags}"))["tokens"], 2);
        repo.run(&format!("explain {flags}"))
            .says("keys.md")
            .says("uncounted: git stores it through a filter");
    }
    assert_eq!(repo.json("explain --personal")["tokens"], 5);
}
