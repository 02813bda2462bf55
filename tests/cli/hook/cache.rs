//! The hook's copies of instruction files change no result, whatever becomes of them.

use std::{fs, path::PathBuf, thread};

use crate::common::*;

const STALE: [&str; 1] = ["warning stale-path p7/CLAUDE.md:1"];

/// Packages that each name a file of their own, of which one is about to go.
fn packages(count: usize) -> Repo {
    let repo = Repo::new();
    for n in 0..count {
        repo.write(&format!("p{n}/CLAUDE.md"), format!("Start at `src/main{n}.ts`.\n"));
        repo.write(&format!("p{n}/src/main{n}.ts"), "");
    }
    repo.commit("Start");
    repo.remove("p7/src/main7.ts").stage();
    repo
}

fn copies(repo: &Repo) -> PathBuf {
    repo.root().join(".git/ctxgate/blobs").join(env!("CARGO_PKG_VERSION"))
}

#[test]
fn a_second_run_reads_the_copies_and_sees_an_edit() {
    let repo = packages(120);
    let id = repo.git(&["rev-parse", "HEAD:p7/CLAUDE.md"]);
    assert_eq!(repo.findings("check --staged"), STALE);
    let written = || copies(&repo).metadata().unwrap().modified().unwrap();
    let first = written();

    repo.write("p8/CLAUDE.md", "See @./gone.md\n").stage();
    repo.remove(&format!(".git/objects/{}/{}", &id[..2], id[2..].trim()));
    assert_eq!(repo.findings("check --staged"), ["error broken-import p8/CLAUDE.md:1", STALE[0]]);
    assert_eq!(written(), first);
    fs::remove_file(copies(&repo)).unwrap();
    repo.run("check --staged").refuses("is missing");
}

#[test]
fn damaged_copies_are_replaced() {
    let repo = packages(120);
    repo.run("check --staged");
    let sound = fs::read(copies(&repo)).unwrap();
    let mut altered = sound.clone();
    altered[sound.windows(8).position(|bytes| bytes == b"main7.ts").unwrap()] = b'x';
    for damaged in [&altered[..], &sound[..sound.len() / 2], b"", &[0xff; 100]] {
        fs::write(copies(&repo), damaged).unwrap();
        assert_eq!(repo.findings("check --staged"), STALE);
        assert_eq!(copies(&repo).metadata().unwrap().len(), sound.len() as u64);
    }
}

#[test]
fn parallel_runs_agree_and_clear_what_killed_ones_left() {
    let repo = packages(120);
    for name in [".tmp1", ".tmp2", ".tmp3", "0.0.1"] {
        repo.write(&format!(".git/ctxgate/blobs/{name}"), "half");
    }
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(repo.findings("check --staged"), STALE));
        }
    });
    assert!(fs::read_dir(copies(&repo).with_file_name("")).unwrap().count() <= 2);
}

#[test]
fn nothing_is_said_where_no_copy_can_be_written() {
    let repo = packages(120);
    let run = repo.write(".git/ctxgate", "in the way").run("check --staged").says("main7.ts");
    assert_eq!(run.stderr, "");
}

#[test]
fn a_credential_is_not_copied_and_a_small_repository_gets_no_copies() {
    let (repo, token) = (packages(120), ["ghp_", "Zq81LmXp42Rt7Vb93NdKw5Hs60YcJf2Ae4Tu"].concat());
    repo.write("p9/CLAUDE.md", format!("Log in with {token}\n\n@.pgpass\n"));
    repo.write("p9/.pgpass", "db:5432:app:admin:hunter2\n").stage();
    for _ in 0..2 {
        repo.run("check --staged").exits(1).says("a GitHub token");
    }
    let kept = String::from_utf8_lossy(&fs::read(copies(&repo)).unwrap()).into_owned();
    assert!(kept.contains("main7.ts") && !kept.contains(&token) && !kept.contains("hunter2"));

    let small = packages(20);
    assert_eq!(small.findings("check --staged"), STALE);
    assert!(!small.root().join(".git/ctxgate").exists());
}

#[test]
fn a_blob_that_git_replaces_is_neither_copied_nor_hidden_by_its_copy() {
    let repo = packages(120);
    let [own, other] = ["p7", "p8"].map(|dir| repo.git(&["rev-parse", &format!("HEAD:{dir}/CLAUDE.md")]));
    for _ in 0..2 {
        repo.git(&["replace", &own, &other]);
        assert_eq!(repo.findings("check --staged"), [""; 0]);
        repo.git(&["replace", "--delete", &own]);
        assert_eq!(repo.findings("check --staged"), STALE);
    }
}
