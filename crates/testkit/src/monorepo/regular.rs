//! A monorepo whose packages are all alike, and whose statements are drawn from so few words that files share some.

use std::io::{self, Write};

use fastrand::Rng;

use super::history::{begin_commit, put};
use super::words::NOUNS;
use super::{ROOT_IMPORTS, Shape, pick};

const PACKAGES_IN_A_GROUP: usize = 50;
/// A package has this many modules, each with one part fewer. With itself, that makes 50 directories.
const MODULES: usize = 7;
const WORDS: usize = 28;

fn statements(count: usize, rng: &mut Rng) -> String {
    let statement = |number: usize| {
        let [a, b, c, d] = [(); 4].map(|()| *pick(rng, &NOUNS[..WORDS]));
        match number % 4 {
            0 => format!("- Describe each {a} {b} next to its {c} {d}.\n"),
            1 => format!("- A {a} {b} is stored with the {c} {d}.\n"),
            2 => format!("- Always check `{a}_{b}` when a {c} {d} starts.\n"),
            _ => format!("- Never import `{a}{b}_v1` into a {c} {d}.\n"),
        }
    };
    (0..count).map(statement).collect()
}

fn directories_of(package: &str) -> Vec<String> {
    let module = |number| {
        let module = format!("{package}/module_{number}");
        (1..MODULES).map(|part| format!("{module}/part_{part}")).chain([module.clone()]).collect::<Vec<_>>()
    };
    (0..MODULES).flat_map(module).collect()
}

pub fn write(shape: &Shape, rng: &mut Rng, out: &mut impl Write) -> io::Result<()> {
    let packages = (0..shape.directories.div_ceil(MODULES * MODULES + 1)).map(|number| {
        format!("group{}/package-{}", number / PACKAGES_IN_A_GROUP, number % PACKAGES_IN_A_GROUP)
    });
    let packages: Vec<String> = packages.collect();
    let inner: Vec<String> = packages.iter().flat_map(|package| directories_of(package)).collect();
    let dirs = [&packages[..], &inner].concat();
    let file = |number: usize| {
        let (noun, kind) = (pick(rng, &NOUNS[..WORDS]), pick(rng, &["ts", "tsx", "py", "test.ts", "json"]));
        format!("{}/{noun}_{}.{kind}", dirs[number % dirs.len()], number / dirs.len())
    };
    let code: Vec<String> = (0..shape.files).map(file).collect();
    let further = std::iter::repeat_with(|| pick(rng, &inner));
    let homes: Vec<&String> = packages.iter().chain(further).take(shape.instruction_files).collect();

    begin_commit(out, 0, "Import the monorepo")?;
    code.iter().try_for_each(|path| put(out, path, &format!("{path}\n")))?;
    for home in &homes {
        put(out, &format!("{home}/CLAUDE.md"), &format!("# {home}\n\n{}", statements(40, rng)))?;
    }
    put(out, "CLAUDE.md", &format!("Always use pnpm.\n\n@{}\n\n{}", ROOT_IMPORTS[0], statements(40, rng)))?;
    for (at, path) in ROOT_IMPORTS.iter().enumerate() {
        let next = ROOT_IMPORTS.get(at + 1).map(|next| format!("@../{next}\n\n")).unwrap_or_default();
        put(out, path, &(next + &statements(20, rng)))?;
    }
    for number in 0..shape.rules {
        let package = &packages[number * packages.len() / shape.rules];
        let (group, noun) = (package.split('/').next().unwrap_or(package), NOUNS[number % WORDS]);
        let pattern = match number % 3 {
            _ if number % 20 == 0 => format!("**/{}_*.test.ts", NOUNS[number / 20 % WORDS]),
            0 => format!("{package}*/**/*.{{ts,tsx}}"),
            1 => format!("{group}/*/module_{}/**", number % MODULES),
            _ => format!("{group}/**/{noun}_*.py"),
        };
        let text = format!("---\npaths: [\"{pattern}\"]\n---\n{}", statements(10, rng));
        put(out, &format!(".claude/rules/rule-{number}.md"), &text)?;
    }

    for number in 1..=shape.commits {
        begin_commit(out, number, &format!("Change {number}"))?;
        put(out, &format!("{}/added_{number}.ts", pick(rng, &dirs)), "new\n")?;
        (0..3).try_for_each(|_| put(out, pick::<String>(rng, &code), &format!("version {number}\n")))?;
        if number % 20 == 0 {
            put(out, &format!("{}/CLAUDE.md", pick(rng, &homes)), &statements(45, rng))?;
        }
    }
    writeln!(out, "done")
}
