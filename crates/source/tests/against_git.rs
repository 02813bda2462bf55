//! Snapshots and walks of history, each compared with what git says.

#![cfg(test)]

use ctxgate_context::snapshot::{Kind, ObjectId};
use ctxgate_source::{Commit, Project, write};
use ctxgate_testkit::Repo;

/// These tests open it in their own process, so its settings override those of whoever runs them.
fn repository() -> Repo {
    let repo = Repo::new();
    for (key, value) in [("autocrlf", "false"), ("excludesFile", "none"), ("attributesFile", "none")] {
        repo.git(&["config", &format!("core.{key}"), value]);
    }
    repo
}

fn open(repo: &Repo) -> Project {
    Project::discover(repo.root()).unwrap()
}

fn hex(id: ObjectId) -> String {
    id.0[..20].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Each file that differs from HEAD on disk, with its new id or `-`.
fn uncommitted(repo: &Repo) -> Vec<String> {
    let project = open(repo);
    let repository = project.repository().unwrap();
    let (disk, head) =
        (repository.uncommitted().unwrap(), repository.snapshot(&repository.commit("HEAD").unwrap()));
    let mut changes = Vec::new();
    for changed in disk.since(&head).iter().filter(|changed| !changed.is_dir()) {
        let id = changed.after.filter(|(kind, _)| *kind != Kind::Dir).map(|(_, id)| hex(id.unwrap()));
        assert_eq!(disk.read(&changed.path).is_some(), id.is_some());
        changes.push(format!("{} {}", changed.path, id.as_deref().unwrap_or("-")));
    }
    project.faults.check().unwrap();
    changes.sort();
    changes
}

/// The same from git, which has to stage them.
fn staged_by_git(repo: &Repo) -> Vec<String> {
    let raw = repo.stage().git(&["diff", "--cached", "--raw", "--no-renames", "--no-abbrev"]);
    let change = |line: &str| {
        let fields: Vec<_> = line.split_whitespace().collect();
        format!("{} {}", fields[5], if fields[4] == "D" { "-" } else { fields[3] })
    };
    let mut changes: Vec<_> = raw.lines().map(change).collect();
    changes.sort();
    changes
}

#[cfg(unix)]
#[test]
fn uncommitted_files_have_the_ids_that_git_add_gives_them() {
    let paths = ["a.md", "b.txt", "x/a.md", "x/y/b.txt", "x/y/c.raw", "z/d.id", "z/built.log", "n/e/w.md"];
    let texts = ["one\n", "two\n", "one\r\n", "$Id: 12 $\n", ""];
    let (repo, mut random) = (repository(), fastrand::Rng::with_seed(7));
    repo.write(".gitattributes", "*.md text\n*.txt text=auto\n*.raw binary\n*.id ident\n");
    repo.write(".gitignore", "*.log\n").commit("Start");
    for round in 0..40 {
        for _ in 0..3 {
            let path = paths[random.usize(..paths.len())];
            let is_link = repo.root().join(path).is_symlink();
            let _ = match random.u8(..8) {
                _ if is_link => repo.remove(path),
                0 | 1 => repo.write(path, "").remove(path),
                2 => repo.write(path, "").remove(path).link(path, "elsewhere"),
                _ => repo.write(path, texts[random.usize(..texts.len())]),
            };
            match random.u8(..6) {
                0 => drop(repo.stage()),
                1 => drop(repo.git(&["add", "--intent-to-add", "."])),
                _ => {}
            }
        }
        assert_eq!(uncommitted(&repo), staged_by_git(&repo), "round {round}");
        repo.commit("Next");
    }
}

#[test]
fn an_untouched_directory_has_its_tree_id() {
    let repo = repository();
    repo.write_all(&[(".gitignore", "*.log\n"), ("a/b/c.md", "c"), ("d/e.md", "e")]).commit("Start");
    repo.write_all(&[("a/b/c.md", "c"), ("a/new/x.log", ""), ("d/e.md", "edited")]);
    let disk = open(&repo).repository().unwrap().uncommitted().unwrap();
    assert_eq!(disk.node("a").unwrap().id().map(hex), Some(repo.git(&["rev-parse", "HEAD:a"])));
    assert_eq!(disk.node("d").unwrap().id(), None);
}

#[test]
fn an_edit_in_the_instant_of_the_index_is_seen() {
    let repo = repository();
    repo.git(&["config", "core.trustCTime", "false"]);
    let instant = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_700_000_000);
    let backdate = |path| {
        std::fs::File::options()
            .write(true)
            .open(repo.root().join(path))
            .unwrap()
            .set_modified(instant)
            .unwrap();
    };
    repo.write("a.md", "one");
    backdate("a.md");
    repo.commit("Start");
    repo.write("a.md", "two");
    backdate("a.md");
    assert_eq!(uncommitted(&repo), [""; 0], "like git, it trusts an entry that is older than the index");
    backdate(".git/index");
    assert_eq!(uncommitted(&repo), [format!("a.md {}", repo.git(&["hash-object", "a.md"]))]);
}

#[test]
fn ignored_instructions_are_listed_unless_personal_or_in_a_dependency() {
    let repo = repository();
    let listed = ["a/.claude/CLAUDE.md", "a/.claude/rules/deep/x.md", "b/.claude/rules/x.md", "c/AGENTS.md"];
    let unlisted =
        ["a/.claude/rules/my.local.md", "a/.claude/skills/x/CLAUDE.md", "deps/CLAUDE.md", "CLAUDE.local.md"];
    listed.iter().chain(&unlisted).fold(&repo, |repo, path| repo.write(path, "Text.\n"));
    repo.write(".gitignore", "/a/.claude/\n/b/.claude/rules/\nAGENTS.md\ndeps/\n*.local.md\n");
    assert_eq!(open(&repo).working_tree(false).unwrap().ignored_instructions(), listed);
}

fn ids(commits: Vec<Commit>) -> Vec<String> {
    commits.into_iter().map(|commit| commit.id).collect()
}

#[test]
fn ranges_and_merge_bases_are_those_of_git() {
    let (repo, mut random) = (repository(), fastrand::Rng::with_seed(3));
    let mut all = vec![repo.commit("Start")];
    for number in 0..24 {
        let mut args = vec!["commit-tree".into(), "HEAD^{tree}".into(), format!("-m{number}")];
        for _ in 0..random.usize(1..3) {
            args.extend(["-p".into(), all[random.usize(all.len().saturating_sub(5)..all.len())].clone()]);
        }
        all.push(repo.git(&args.iter().map(String::as_str).collect::<Vec<_>>()));
    }
    let project = open(&repo);
    let repository = project.repository().unwrap();
    let git = |args: &[&str]| repo.git(args).lines().map(String::from).collect::<Vec<_>>();
    let sorted = |mut ids: Vec<String>| {
        ids.sort();
        ids
    };
    for _ in 0..25 {
        let [base, head] = [(); 2].map(|()| repository.commit(&all[random.usize(1..all.len())]).unwrap());
        let range = format!("{}..{}", base.id, head.id);
        for range in [&range, &head.id, &format!("{}^!", head.id)] {
            let walked = ids(repository.first_parents(range, None).unwrap());
            assert_eq!(walked, git(&["rev-list", "--first-parent", range]));
        }
        let between = repository.commits_between(&base, &head).unwrap();
        for (at, commit) in between.iter().enumerate() {
            assert!(between[at..].iter().all(|later| !commit.parents.contains(&later.id)));
        }
        assert_eq!(sorted(ids(between)), sorted(git(&["rev-list", &range])));
        let forks = ids(repository.merge_bases(&base, &head).unwrap());
        assert_eq!(sorted(forks), sorted(git(&["merge-base", "--all", &base.id, &head.id])));
    }
}

#[cfg(unix)]
#[test]
fn a_write_makes_directories_but_never_leaves_the_working_tree() {
    let repo = repository();
    let root = open(&repo).root;
    let file = write::inside(&root, "new/dir/a.md").unwrap();
    write::create(&file, b"one").unwrap();
    assert!(write::create(&file, b"two").is_err());
    assert_eq!(repo.read("new/dir/a.md"), "one");
    write::delete(&file).unwrap();
    assert_eq!(repo.git(&["status", "--porcelain"]), "");

    repo.link("out", "../home").link("link.md", "a.md").link("hooks", ".git/hooks");
    for path in ["../a.md", "out/new/a.md", "link.md", ".git/config", "hooks/pre-commit"] {
        assert!(write::inside(&root, path).is_err(), "{path}");
    }
}

#[test]
fn every_version_in_a_chain_of_deltas_reads_as_it_was_written() {
    let (repo, mut random) = (repository(), fastrand::Rng::with_seed(3));
    let (mut lines, mut versions) =
        (Vec::from_iter((0..300).map(|line| format!("line {line}\n"))), Vec::new());
    for version in 0..30 {
        lines[random.usize(..300)] = format!("version {version}\n");
        versions.push((repo.write("a/notes.md", lines.concat()).commit("Edit"), lines.concat()));
    }
    // Deltas name their base by its offset, or by its id.
    for by_offset in ["true", "false"] {
        repo.git(&["-c", &format!("repack.useDeltaBaseOffset={by_offset}"), "repack", "-adfq"]);
        let bases = repo.git(&["cat-file", "--batch-all-objects", "--batch-check=%(deltabase)"]);
        assert!(bases.lines().filter(|base| !base.starts_with("00000000")).count() >= 20);
        let project = open(&repo);
        let repository = project.repository().unwrap();
        random.shuffle(&mut versions);
        for (commit, text) in &versions {
            let snapshot = repository.snapshot(&repository.commit(commit).unwrap());
            assert_eq!(snapshot.text("a/notes.md").as_ref(), Some(text));
        }
    }
}

#[test]
fn a_search_of_the_index_finds_what_a_walk_does() {
    let (repo, mut random) = (repository(), fastrand::Rng::with_seed(1));
    let names =
        ["CLAUDE.md", "Agents.MD", ".claude/rules/a.md", ".codex/config.toml", "agents.ts", "cla", "x"];
    for number in 0..1200 {
        let padding = "x".repeat([1, 9, 200][random.usize(..3)]);
        repo.write(&format!("ude{number}{padding}/{}", names[random.usize(..names.len())]), "");
    }
    let head = repo.commit("Start");
    for form in ["--index-version=2", "--index-version=4", "--split-index"] {
        repo.git(&["update-index", form]);
        let project = open(&repo);
        let repository = project.repository().unwrap();
        let walked = repository.snapshot(&repository.commit(&head).unwrap()).catalog();
        assert!(walked.len() > 600);
        assert_eq!(repository.index().unwrap().catalog(), walked, "{form}");
    }
}
