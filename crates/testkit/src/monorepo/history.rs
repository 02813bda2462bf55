//! The files and commits of a generated monorepo, as a stream for `git fast-import`.

use std::io::{self, Write};

use fastrand::Rng;

use super::prose::Author;
use super::tree::{Package, Tree};
use super::{ROOT_IMPORTS, Shape, below, pick};

/// 2026-01-01, midnight UTC.
const FIRST_COMMIT_TIME: usize = 1_767_225_600;
/// The files of code that each commit edits, besides the one that it adds.
const EDITS: usize = 3;
const SCRIPTS: &str = r#""scripts": {"build": "tsc", "lint": "eslint .", "test": "vitest"}"#;

struct File {
    path: String,
    text: String,
}

pub fn write(shape: &Shape, rng: &mut Rng, out: &mut impl Write) -> io::Result<()> {
    let mut tree = Tree::new(shape, rng);
    let mut author = Author::default();
    let mut shared = root_chain(&mut author, rng);
    let mut nested = nested_instructions(shape, &tree, &mut author, rng);
    let manifests = manifests(&tree);

    let mut code = tree.first_files(rng);
    let others = shared.len() + nested.len() + manifests.len() + shape.rules + shape.commits;
    while code.len() + others < shape.files {
        code.push(tree.another_file(rng));
    }
    let rules = rules(shape, &tree, &code, &mut author, rng);

    begin_commit(out, 0, "Import the monorepo")?;
    for file in [&shared, &nested, &rules, &manifests].into_iter().flatten() {
        put(out, &file.path, &file.text)?;
    }
    for (number, path) in code.iter().enumerate() {
        put(out, path, &source(path, number))?;
    }

    for number in 1..=shape.commits {
        let path = tree.another_file(rng);
        begin_commit(out, number, &format!("Add {}", base_name(&path)))?;
        put(out, &path, &source(&path, code.len() + number))?;
        for _ in 0..EDITS {
            let edited = pick(rng, &code);
            put(out, edited, &source(edited, code.len() * 2 + number))?;
        }
        if number % 20 == 0 {
            // Every fifth edit reaches the whole repository.
            let borrowed =
                nested.first().and_then(|_| pick(rng, &nested).text.lines().last()).map(String::from);
            let files = if number % 100 == 0 || nested.is_empty() { &mut shared } else { &mut nested };
            let edited = below(rng, files.len());
            let File { path, text } = &mut files[edited];
            // Its last section is written anew, with one statement that some other file has too.
            text.truncate(text.rfind("\n\n").expect("a document ends in a list") + 2);
            text.extend(borrowed.map(|line| line + "\n"));
            *text += &author.list(7, rng);
            put(out, path, text)?;
        }
    }
    writeln!(out, "done")
}

/// The root `CLAUDE.md`, and the files that it imports one through another.
fn root_chain(author: &mut Author, rng: &mut Rng) -> Vec<File> {
    let intro =
        format!("Run `pnpm install` once, and `pnpm run test` often. Read @{} first.", ROOT_IMPORTS[0]);
    let mut files =
        vec![File { path: "CLAUDE.md".to_owned(), text: author.document("Monorepo", &intro, rng) }];
    for (at, path) in ROOT_IMPORTS.into_iter().enumerate() {
        let intro = match ROOT_IMPORTS.get(at + 1) {
            Some(next) => format!("See also @{}", base_name(next)),
            None => "This applies to every package.".to_owned(),
        };
        files.push(File { path: path.to_owned(), text: author.document(base_name(path), &intro, rng) });
    }
    files
}

/// One for each area, domain and package, and what is left of the count inside packages.
fn nested_instructions(shape: &Shape, tree: &Tree, author: &mut Author, rng: &mut Rng) -> Vec<File> {
    let plain = |directory: &String| (directory.clone(), format!("Notes on the code in {directory}."));
    let mut inner: Vec<_> = tree.packages.iter().flat_map(|package| &package.directories).collect();
    let picked =
        std::iter::from_fn(|| (!inner.is_empty()).then(|| inner.swap_remove(below(rng, inner.len()))));
    let places: Vec<_> = (tree.groups.iter().map(plain))
        .chain(tree.packages.iter().map(|package| (package.path.clone(), package_intro(package))))
        .chain(picked.map(plain))
        .take(shape.instruction_files.saturating_sub(1))
        .collect();
    let file = |(directory, intro): (String, String)| File {
        path: format!("{directory}/CLAUDE.md"),
        text: author.document(base_name(&directory), &intro, rng),
    };
    places.into_iter().map(file).collect()
}

/// Names a path and a command that exist, which gives the checks for stale ones real work.
fn package_intro(package: &Package) -> String {
    let command = match package.language.extension {
        "ts" => "pnpm run lint",
        "py" => "uv run pytest",
        _ => "go test ./...",
    };
    let (name, manifest) = (base_name(&package.path), package.language.manifest);
    format!(
        "The code of {name} is in `src/`, and [its manifest]({manifest}) is here. Check it with `{command}`."
    )
}

fn manifests(tree: &Tree) -> Vec<File> {
    let manifest = |directory: &str, name: &str, file: &str| {
        let text = match file {
            "package.json" => format!("{{\"name\": \"{name}\", {SCRIPTS}}}\n"),
            "pyproject.toml" => format!("[project]\nname = \"{name}\"\n"),
            _ => format!("module example.com/{name}\n"),
        };
        File { path: format!("{directory}{file}"), text }
    };
    let of_package = |package: &Package| {
        manifest(&format!("{}/", package.path), base_name(&package.path), package.language.manifest)
    };
    tree.packages.iter().map(of_package).chain([manifest("", "monorepo", "package.json")]).collect()
}

/// Most rules are anchored to a domain or a package. One in five matches by name, at any depth.
fn rules(shape: &Shape, tree: &Tree, code: &[String], author: &mut Author, rng: &mut Rng) -> Vec<File> {
    let tests: Vec<_> = code.iter().map(String::as_str).filter(|path| path.ends_with(".test.ts")).collect();
    let rule = |number: usize| {
        let package = pick(rng, &tree.packages);
        let pattern = match number % 5 {
            4 if !tests.is_empty() => {
                let (noun, _) =
                    base_name(pick::<&str>(rng, &tests)).split_once('_').expect("names are noun_role");
                format!("**/{noun}_*.test.ts")
            }
            3 => format!("{}/**", package.path.rsplit_once('/').expect("a package is in a domain").0),
            2 => format!("{}/**", package.path),
            _ => format!("{}/src/**/*.{{{},json}}", package.path, package.language.extension),
        };
        File { path: format!(".claude/rules/rule-{number:03}.md"), text: author.rule(&pattern, rng) }
    };
    (0..shape.rules).map(rule).collect()
}

/// Short, since only names matter, but distinct, so that the pack holds a realistic number of objects.
fn source(path: &str, number: usize) -> String {
    if path.ends_with(".json") {
        format!("{{\"id\": {number}}}\n")
    } else {
        format!("export const part_{number} = true;\n")
    }
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(super) fn begin_commit(out: &mut impl Write, number: usize, subject: &str) -> io::Result<()> {
    let time = FIRST_COMMIT_TIME + number * 3_600;
    writeln!(out, "commit refs/heads/main\ncommitter Test <test@example.com> {time} +0000")?;
    writeln!(out, "data {}\n{subject}", subject.len() + 1)
}

pub(super) fn put(out: &mut impl Write, path: &str, text: &str) -> io::Result<()> {
    writeln!(out, "M 100644 inline {path}\ndata {}\n{text}", text.len())
}
