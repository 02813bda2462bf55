//! The README's examples are real output, and the manual's policy files are valid.

use std::{fs, path::Path};

use crate::common::*;

fn project(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Invented instructions: `lines` distinct lines under each heading.
fn page(headings: &[&str], lines: usize) -> String {
    let section = |heading: &&str| {
        let line = |n| {
            format!(
                "- Part {n} of the {} covers the order service, its queue and the reports that are built from both of them.\n",
                heading.to_lowercase()
            )
        };
        format!("## {heading}\n\n{}\n", (1..=lines).map(line).collect::<String>())
    };
    headings.iter().map(section).collect()
}

/// A small shop, with a change staged.
fn shop() -> Repo {
    let repo = repo(&[
        ("ctxgate.toml", "[budget]\nlaunch = 6000\nread = 8000\ngrowth = 2000\n"),
        (
            "CLAUDE.md",
            &format!(
                "# Shop\n\nAlways use pnpm. Read @docs/testing.md first.\n\n{}",
                page(&["SQL", "Releases"], 24)
            ),
        ),
        ("docs/testing.md", &page(&["Fixtures"], 30)),
        (".claude/rules/react.md", &rule("\"**/*.tsx\"", &page(&["Components"], 26))),
        (".claude/rules/sql.md", &rule("\"**/*.sql\"", &page(&["Migrations"], 15))),
        ("apps/web/CLAUDE.md", &page(&["Routing", "Styling"], 31)),
        ("apps/web/src/cart/Cart.tsx", ""),
        ("apps/web/src/search/Search.tsx", ""),
        ("apps/web/src/AGENTS.md", &page(&["Folders"], 9)),
        ("services/api/CLAUDE.md", &page(&["Handlers"], 40)),
        ("services/api/db/001.sql", ""),
        ("packages/money/index.ts", ""),
    ]);
    for version in 1..10 {
        repo.write("packages/money/index.ts", format!("// {version}\n")).commit("Work");
    }
    repo.write("docs/testing.md", page(&["Fixtures"], 30) + &page(&["Matrix"], 52));
    repo.write("services/api/CLAUDE.md", format!("Always use yarn.\n\n{}", page(&["Handlers"], 40))).stage();
    repo.git(&["stash", "-q"]);
    repo
}

#[test]
fn the_readme_shows_real_output() {
    let (readme, repo) = (fs::read_to_string(project("README.md")).unwrap(), shop());
    let mut parts = readme.split("```console\n$ ctxgate ");
    let mut expected = parts.next().unwrap().to_owned();
    for part in parts {
        let (command, rest) = (part.lines().next().unwrap(), &part[part.find("```").unwrap()..]);
        if command.contains("--staged") {
            repo.git(&["stash", "pop", "--index", "-q"]);
        }
        expected += &format!("```console\n$ ctxgate {command}\n{}{rest}", repo.run(command).stdout);
    }
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        return fs::write(project("README.md"), expected).unwrap();
    }
    assert_eq!(readme, expected);
    assert_eq!(readme.matches("```console").count(), 4);
}

#[test]
fn every_policy_in_the_manual_is_valid_and_every_link_leads_somewhere() {
    let pages = fs::read_dir(project("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([project("README.md")]);
    let mut policies = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        for block in text.split("```toml\n").skip(1) {
            if let Some(plan) = block.split("```").next().filter(|text| text.contains("[[move]]")) {
                ctxgate_engine::slim::Plan::parse("plan", plan.as_bytes()).map(drop).unwrap();
                continue;
            }
            ctxgate_policy::Policy::parse(
                &page.display().to_string(),
                block.split("```").next().unwrap(),
                ctxgate_checks::infos(),
            )
            .map(drop)
            .unwrap();
            policies += 1;
        }
        for target in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|target| !target.contains("://"))
        {
            assert!(
                page.with_file_name(target).exists() || target.is_empty(),
                "{}: {target}",
                page.display()
            );
        }
    }
    assert!(policies >= 4);
}
