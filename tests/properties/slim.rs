//! Random plans on random documents lose no text, and what they predict is what then loads.

use std::{collections::BTreeMap, fmt::Write, fs};

use ctxgate_context::{TaskLoads, join, parent};
use ctxgate_engine::{
    Options, Which, Workspace,
    slim::{self, Plan},
};
use ctxgate_testkit::Repo;
use fastrand::Rng;

const SOURCES: [&str; 3] = ["CLAUDE.md", ".claude/rules/all.md", "docs/more.md"];
const DESTINATIONS: [&str; 6] = [
    "to = \"rule\"\npaths = [\"/web/**\"]",
    "to = \"rule\"\npaths = [\"*.py\", \"/web/cart.ts\"]",
    "to = \"package\"\ntarget = \"web\"",
    "to = \"skill\"\ndescription = \"How: and --- \\\"why\\\"\"",
    "to = \"pointer\"",
    "to = \"pointer\"\ntarget = \"web/notes/all.md\"",
];

/// A document whose every block has a mark of its own, and the lines of its headings with their depths.
fn document(rng: &mut Rng, path: &str, marks: &mut usize) -> (String, Vec<(usize, usize)>) {
    let (mut text, mut headings) = (String::new(), Vec::new());
    let up = "../".repeat(path.matches('/').count());
    for _ in 0..rng.usize(2..7) {
        let depth = rng.usize(1..4);
        headings.push((text.matches('\n').count() + 1, depth));
        let title = rng.choice(["Notes", "Notes", "Größe", "`code` & more"]).unwrap();
        let _ = write!(text, "{} {title}\n\n", "#".repeat(depth));
        for _ in 0..rng.usize(1..4) {
            *marks += 1;
            let said = format!("mark{marks}x {}", "and so on ".repeat(rng.usize(20..40)));
            text += &match rng.usize(..7) {
                0 => format!("```\n# not a heading\n\n{said}\n```\n\n"),
                1 => format!("- {said}\n  - [link]({up}web/cart.ts)\n\n"),
                2 => format!("> ## Quoted\n> {said}\n\n"),
                3 => format!("<!-- {said} -->\n\n{}\n\n", "plain words ".repeat(30)),
                4 => format!("| a |\n|---|\n| {said} ![picture]({up}api/main.py) |\n\n"),
                _ => format!("{said}\n\n"),
            };
        }
    }
    text.truncate(text.len() - rng.usize(..3));
    (if rng.usize(..4) == 0 { text.replace('\n', "\r\n") } else { text }, headings)
}

fn markdown(repo: &Repo) -> BTreeMap<String, String> {
    let paths = repo.git(&["ls-files", "--cached", "--others", "*.md"]);
    paths
        .lines()
        .filter_map(|path| Some((path.into(), fs::read_to_string(repo.root().join(path)).ok()?)))
        .collect()
}

#[test]
fn no_text_is_lost_and_the_predicted_figures_are_the_real_ones() {
    let mut applied = 0;
    for seed in crate::seeds(24) {
        let (mut rng, repo, mut marks, mut plan) = (Rng::with_seed(seed), Repo::new(), 0, String::new());
        repo.write("web/cart.ts", "x").commit("Web");
        repo.write("api/main.py", "x").commit("Api");
        repo.write(".claude/CLAUDE.md", "See @../docs/more.md for more.\n");
        for path in SOURCES {
            let (text, headings) = document(&mut rng, path, &mut marks);
            repo.write(path, text);
            let mut add = |rng: &mut Rng, line: String| {
                let _ = writeln!(
                    plan,
                    "[[move]]\nfile = \"{path}\"\n{line}{}",
                    rng.choice(DESTINATIONS).unwrap()
                );
            };
            if rng.usize(..5) == 0 {
                add(&mut rng, String::new());
                continue;
            }
            let mut moved_depth = None;
            for (line, depth) in headings {
                if moved_depth.is_none_or(|moved| depth <= moved) {
                    moved_depth = rng.bool().then_some(depth);
                    moved_depth.inspect(|_| add(&mut rng, format!("line = {line}\n")));
                }
            }
        }
        let open = || Workspace::open_at(&Options::default(), repo.root()).unwrap();
        let result = slim::apply(open(), &Plan::parse("plan", plan.as_bytes()).unwrap(), "", false);
        let proven = result.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{plan}"));
        applied += usize::from(!proven.rewrites.is_empty());

        let files = markdown(&repo);
        for mark in (1..=marks).map(|mark| format!("mark{mark}x ")) {
            assert_eq!(
                files.values().map(|text| text.matches(&mark).count()).sum::<usize>(),
                1,
                "seed {seed}: {mark}"
            );
        }
        for (path, text) in &files {
            for link in text.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
                assert!(
                    repo.root().join(join(parent(path), link).unwrap()).exists(),
                    "seed {seed}: {link} in {path}"
                );
            }
        }
        let workspace = open();
        let (world, repository) =
            (workspace.load(&Which::WorkingTree).unwrap().0, workspace.project.repository().unwrap());
        let tasks = repository.recent_tasks(&repository.commit("HEAD").unwrap(), world.snapshot()).unwrap();
        assert_eq!(proven.figures.launch.after, world.tokens(&world.launch_context("")), "seed {seed}");
        assert_eq!(proven.figures.task.after, TaskLoads::new(world, &tasks).summary().mean, "seed {seed}");
        assert_eq!(proven.account.deleted, 0, "seed {seed}");
    }
    assert!(applied >= 20, "{applied}");
}
