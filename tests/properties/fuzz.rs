//! Feeds the project's own parsers shuffled fragments of their syntax, through everything that uses them.

use ctxgate_checks::{Comments, infos};
use ctxgate_context::{Document, pattern::Exclude};
use ctxgate_engine::{Options, Workspace, fix, judge::Answer};
use ctxgate_policy::{Policy, Secrets};
use ctxgate_report::{Format, Report, model::Check};
use fastrand::Rng;
use std::sync::Arc;

use crate::{random, seeds};

const FRAGMENTS: &[&str] = &[
    "---",
    "---\n",
    "\n---\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    " ",
    "  ",
    "\t",
    "é",
    "日本",
    "\u{feff}",
    "\u{a0}",
    "\u{fffd}",
    "\0",
    "İ",
    "paths:",
    "paths: ",
    "globs: ",
    "\n  - ",
    "- ",
    "1. ",
    "> ",
    "# ",
    "|",
    "`",
    "```",
    "```sh\n",
    "*",
    "**",
    "_",
    "[",
    "]",
    "](",
    "(",
    ")",
    "{",
    "}",
    ",",
    "!",
    "?",
    "\\",
    "/",
    "./",
    "../",
    ".",
    ":",
    "\"",
    "'",
    "&a ",
    "*a",
    "#",
    "=",
    "%",
    "%C3",
    "@",
    " @",
    "@x.md",
    "x.md",
    "src",
    "x.ts",
    "<!--",
    "-->",
    "<a_b>",
    "</a_b>",
    "<",
    ">",
    "&amp;",
    "<!-- ctxgate: allow ",
    "conflict: why",
    "ctxgate",
    "Always use ",
    "Never use ",
    "pnpm",
    "yarn",
    "npm run ",
    "make ",
    "password=",
    "://u:",
    "a1B2c3D4e5F6g7H8i9J0k",
    "-----BEGIN PRIVATE KEY-----",
    "+(",
    "!(",
    "..",
    "[:digit:]",
    "Read(",
];

/// Inputs that once broke something.
const FINDS: &[&str] = &["---\na: b\n---\n  <!-- x -->\nhi\n"];

fn text(rng: &mut Rng) -> String {
    let start = ["", "", "---\n", "---\npaths: ", "x\n---\nglobs: "][rng.usize(..5)];
    (0..rng.usize(..30)).fold(start.into(), |text, _| text + FRAGMENTS[rng.usize(..FRAGMENTS.len())])
}

fn exercise(text: &str, other: &str) {
    let document = Document::parse(text.into());
    assert_eq!(document.visible().len(), text.len());
    assert!(document.imports.iter().all(|import| text[import.span.clone()].starts_with('@')));
    assert!(document.sections().len() <= text.len());
    assert_eq!(Secrets::mask(text).lines().count(), text.lines().count());
    Exclude::new(text).matches("/repo/src/x.md");
    let _ = (Answer::parse(text), Policy::parse("ctxgate.toml", text, infos()));

    let settings = serde_json::json!({ "claudeMdExcludes": [text], "permissions": { "deny": [format!("Read({text})")] } }).to_string();
    let files = [
        ("CLAUDE.md", text),
        (".claude/rules/r.md", text),
        (".claude/settings.json", &settings),
        ("src/.claude/settings.json", text),
        ("src/CLAUDE.md", other),
        ("src/x.ts", ""),
        ("x.md", "@.env"),
        (".env", text),
        ("Makefile", text),
        (".gitignore", text),
    ];
    let policy = Arc::new(Policy::parse("ctxgate.toml", "[budget]\nlaunch = 5\n", infos()).unwrap());
    let tree: random::Tree = files
        .iter()
        .map(|(path, text)| (path.to_string(), text.trim_start_matches("-> ").to_string()))
        .collect();
    let empty = tempfile::tempdir().unwrap();
    let workspace = Workspace::open_at(&Options::default(), empty.path()).unwrap();
    let (gate, world) = (workspace.gate(&policy), Arc::new(random::world(&tree, &policy)));
    let mut before = tree.clone();
    before.insert("CLAUDE.md".into(), other.into());
    gate.compare(&world, &[random::baseline(&world, random::snapshot(&before))], Comments::All, Vec::new());
    let request = fix::Request { on_request: true, more: Vec::new(), obstacle: &|_| None };
    let plan = fix::plan(workspace, world, policy, &request).unwrap();
    let (root, subject, notes, fixed) = Default::default();
    let report = Check {
        findings: plan.remaining,
        root,
        subject,
        notes,
        fixed,
        allowed: 0,
        comparison: None,
        hint: None,
        fails: true,
        all: true,
        quiet: false,
    };
    assert!(!report.render(Format::Human).contains(['\0', '\r']));
    assert!(!report.render(Format::Markdown).contains("<a_b"));
}

#[test]
fn no_text_makes_anything_panic() {
    for find in FINDS {
        exercise(find, "");
    }
    for seed in seeds(250) {
        let mut rng = Rng::with_seed(seed);
        let (text, other) = (text(&mut rng), text(&mut rng));
        assert!(
            std::panic::catch_unwind(|| exercise(&text, &other)).is_ok(),
            "seed {seed}: {text:?} beside {other:?}"
        );
    }
}
