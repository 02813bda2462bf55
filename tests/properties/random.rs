//! Small random repositories that are dense in everything that the loader and the checks care about.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use ctxgate_compare::Baseline;
use ctxgate_context::{
    Snapshot, World,
    snapshot::{Content, Entries, Faults, Node, ObjectId, Source},
};
use ctxgate_policy::Policy;
use fastrand::Rng;

/// Texts by path. `-> target` is a link.
pub type Tree = BTreeMap<String, String>;

const DIRS: &[&str] = &["", "", "a/", "b/", "a/src/", "b/src/", "a/src/gen/", "docs/"];
const CODE: &[&str] = &["x.ts", "x.test.ts", "y.py", "logo.ico", "data.json", "guide.md", "Makefile"];
const INSTRUCTIONS: &[&str] = &[
    "CLAUDE.md",
    "CLAUDE.md",
    "AGENTS.md",
    "AGENTS.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    "notes.md",
    "claude.md",
];
const RULES: &[&str] = &[".claude/rules/r.md", ".claude/rules/s.md", ".claude/rules/sub/t.md"];
const PATTERNS: &[&str] = &[
    "*.ts",
    "src/**",
    "a/**",
    "**/*.test.ts",
    "!*.test.ts",
    "/b/*",
    "./src",
    "*.md",
    "src/*.{py,json}",
    "gen/",
    "*",
];
const LINES: &[&str] = &[
    "Always use pnpm.",
    "Always use yarn.",
    "Indent with tabs.",
    "Indent with 2 spaces.",
    "Sessions expire after 30 minutes.",
    "Sessions expire after 45 minutes.",
    "Each handler checks its input against the schema, opens one transaction, and turns every failure into a typed error.",
    "@notes.md",
    "@../notes.md",
    "@../../notes.md",
    "@AGENTS.md",
    "@data.json",
    "@docs/guide.md",
    "@.claude/rules/r.md",
    "See `src/x.ts` and [the guide](guide.md).",
    "Helpers are in `a/src/y.py`.",
    "Run `make check`.",
    "<!-- ctxgate: allow conflict: meant -->",
    "a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a",
    "guide.md",
    "Orders go through `parseOrder`.",
    concat!("Log in with ghp", "_Kq7ZtW2mB9xLd4RfH8sVn3YcP6jGa1UeT5wQ"),
    "H\0e\0l\0l\0o\0",
];
const SETTINGS: &[&str] = &[
    r#"{"claudeMdExcludes": ["**/a/CLAUDE.md"]}"#,
    r#"{"claudeMdExcludes": ["**/notes.md", "**/rules/**"]}"#,
    r#"{"claudeMdExcludes": ["b/CLAUDE.md", "**/gen/**"]}"#,
    r#"{"permissions": {"deny": ["Read(*.test.ts)", "Read(/a/src/**)", "Read(notes.md)"]}}"#,
    r#"{"enabledPlugins": {"agents-md@builtin": false}}"#,
    r#"{"skillListingMaxDescChars": 20}"#,
    r#"{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "6360"}}"#,
    "{,}",
];
const LISTED: &[&str] = &[
    ".claude/skills/a/SKILL.md",
    ".claude/skills/z/SKILL.md",
    ".claude/skills/notes.md",
    ".claude/commands/a.md",
    ".claude/agents/g.md",
    ".claude/agents/guide.md",
];
const KEYS: &[&str] = &[
    "",
    "---\ndescription: Does a.\n---\n",
    "---\nname: g\ndescription: Reviews each change to the schema for what it would break, and says so.\n---\n",
    "---\ndescription: Use it: often\n  and well\n---\n",
];
const CODEX: &[(&str, &str)] = &[
    (".codex/config.toml", "project_doc_max_bytes = 40\n"),
    (".codex/config.toml", "project_doc_max_bytes = 9\nproject_doc_fallback_filenames = [\"notes.md\"]\n"),
    ("AGENTS.override.md", "Keep it short.\n"),
];
const LINKS: &[&str] = &["-> AGENTS.md", "-> ../CLAUDE.md", "-> notes.md", "-> ../../notes.md"];

pub fn policy(rng: &mut Rng) -> Policy {
    let mode = pick(rng, &["claude-md-or-agents-md", "claude-md-or-agents-md", "claude-md-and-agents-md"]);
    let text = format!(
        "agents-md = \"{mode}\"\nignore = [\"/b/src\"]\n[budget]\nlaunch = 60\nread = 110\nlisting = 30\ngrowth = 30\ntolerance = 8\nfile-lines = 4\n\
         [[budget.override]]\npaths = [\"/a\"]\nlaunch = 90\n\
         [[require]]\npaths = [\"/a/src\"]\nfile = \".claude/rules/r.md\"\n\
         [[forbid]]\npaths = [\"*.py\"]\nfile = \".claude/rules/s.md\"\n\
         [[allow]]\ncheck = \"dead-glob\"\npaths = [\"/a\"]\nreason = \"planned\"\n"
    );
    Policy::parse("ctxgate.toml", &text, ctxgate_checks::infos()).unwrap()
}

fn pick<'a>(rng: &mut Rng, from: &[&'a str]) -> &'a str {
    from[rng.usize(..from.len())]
}

fn prose(rng: &mut Rng) -> String {
    (0..rng.usize(..4)).map(|_| format!("{}\n\n", pick(rng, LINES))).collect()
}

fn add(rng: &mut Rng, tree: &mut Tree, kind: usize) {
    let (name, text) = match kind {
        16 => {
            // Each of these takes several files at once, which chance seldom brings together.
            let scenes: [&[(&str, &str)]; 4] = [
                &[(".gitattributes", "AGENTS.md filter=fmt\n"), ("AGENTS.md", LINES[0])],
                &[(".claude/rules/r.md", "---\npaths: a/**\n---\n@../../notes.md\n"), ("notes.md", LINES[6])],
                &[(".claude/settings.json", SETTINGS[5]), (LISTED[0], KEYS[2])],
                &[("CLAUDE.md", "Orders go through `parseOrder`.\n"), ("x.ts", "parseOrder:\n")],
            ];
            return tree.extend(
                scenes[rng.usize(..scenes.len())].iter().map(|&(path, text)| (path.into(), text.into())),
            );
        }
        0..4 => (pick(rng, CODE), pick(rng, &["build:\n", "check:\n", "parseOrder:\n"]).into()),
        4..7 => {
            (pick(rng, INSTRUCTIONS), if rng.usize(..8) == 0 { pick(rng, LINKS).into() } else { prose(rng) })
        }
        7..10 => {
            let patterns: Vec<&str> = (0..rng.usize(..3)).map(|_| pick(rng, PATTERNS)).collect();
            (
                pick(rng, RULES),
                format!(
                    "---\n{}: {patterns:?}\n---\n{}",
                    pick(rng, &["paths", "paths", "paths", "globs"]),
                    prose(rng)
                ),
            )
        }
        10 => {
            (pick(rng, &[".claude/settings.json", ".claude/settings.local.json"]), pick(rng, SETTINGS).into())
        }
        12 | 13 if rng.usize(..8) == 0 => (pick(rng, LISTED), pick(rng, LINKS).into()),
        12 | 13 => (pick(rng, LISTED), pick(rng, KEYS).to_owned() + &prose(rng)),
        14 => {
            let (name, text) = CODEX[rng.usize(..CODEX.len())];
            (name, text.into())
        }
        15 => {
            let (dir, text) = (pick(rng, DIRS), prose(rng));
            return tree
                .extend(["CLAUDE.md", "AGENTS.md"].map(|name| (format!("{dir}{name}"), text.clone())));
        }
        _ => (".gitignore", pick(rng, &["unused.md\n", "dist/\n"]).into()),
    };
    tree.insert(format!("{}{name}", pick(rng, DIRS)), text);
}

pub fn tree(rng: &mut Rng) -> Tree {
    let mut tree = Tree::new();
    for _ in 0..rng.usize(5..30) {
        let kind = rng.usize(..17);
        add(rng, &mut tree, kind);
    }
    tree
}

/// One commit's worth of edits, mostly of the kinds that a comparison takes a shortcut for.
pub fn edit(rng: &mut Rng, tree: &mut Tree) {
    for _ in 0..rng.usize(1..3) {
        let some = rng.choice(tree.keys()).cloned().unwrap_or_default();
        match rng.usize(..12) {
            0..3 => add(rng, tree, 0),
            3..5 => tree.retain(|path, _| *path != some),
            5..9 if some.ends_with(".md") && !tree[&some].starts_with("->") => {
                let (old, new) = (pick(rng, LINES), pick(rng, LINES));
                tree.entry(some).and_modify(|text| {
                    *text =
                        if text.contains(old) { text.replace(old, new) } else { format!("{text}{new}\n\n") }
                });
            }
            9 => {
                *tree = tree.iter().map(|(path, text)| (path.replacen("b/", "c/", 1), text.clone())).collect()
            }
            10 => {
                let kind = rng.usize(..17);
                add(rng, tree, kind);
            }
            _ => tree.retain(|path, _| !CODE.iter().any(|name| path.ends_with(name)) || rng.usize(..4) > 0),
        }
    }
}

struct InMemory(Tree);

fn id(content: impl Hash) -> Option<ObjectId> {
    let (mut hasher, mut bytes) = (DefaultHasher::new(), [0; 32]);
    content.hash(&mut hasher);
    bytes[..8].copy_from_slice(&hasher.finish().to_le_bytes());
    Some(ObjectId(bytes))
}

impl Source for InMemory {
    fn list(&self, listing: &mut Entries) -> Result<(), String> {
        let mut dirs: BTreeMap<&str, Tree> = BTreeMap::new();
        for (path, text) in &self.0 {
            match path.split_once('/') {
                Some((dir, rest)) => drop(dirs.entry(dir).or_default().insert(rest.into(), text.clone())),
                None if text.starts_with("-> ") => listing.push(path, Node::Link(id(text))),
                None => listing.push(path, Node::File(id(text))),
            }
        }
        dirs.into_iter().for_each(|(name, tree)| listing.push_dir(name, id(&tree), Box::new(Self(tree))));
        Ok(())
    }

    fn read(&self, name: &str, _: Option<ObjectId>) -> Result<Content, String> {
        Ok(Content::Bytes(self.0[name].trim_start_matches("-> ").into()))
    }
}

pub fn snapshot(tree: &Tree) -> Snapshot {
    Snapshot::new(Box::new(InMemory(tree.clone())), id(tree), Faults::default())
}

/// Built from nothing, so that it shares no work with any other.
pub fn world(tree: &Tree, policy: &Policy) -> World {
    World::new(snapshot(tree), &policy.team_view(), Arc::default())
}

/// Derived from the newer world, as the hook derives HEAD's from the index's.
pub fn baseline(newer: &World, older: Snapshot) -> Baseline {
    let delta = older.since(newer.snapshot()).reversed();
    Baseline { world: Arc::new(newer.across(older, &delta)), delta, policy_change: None }
}
