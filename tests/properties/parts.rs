//! A large document is read in parts, which must give just what reading it whole does.

use std::sync::Arc;

use ctxgate_checks::text::mentions;
use ctxgate_context::Document;
use ctxgate_policy::Spot;
use ctxgate_statements::{Extensions, Reading, Vocabulary};
use fastrand::Rng;

use crate::seeds;

/// Lines before which a document is cut.
const OPENERS: &[&str] = &[
    "## Never edit:",
    "## Old rules",
    "### When deploying",
    "#### `web/` rules",
    "- Always use pnpm here.",
    "- Exception: `a/b.ts`..",
    "- This overrides the root rules",
    "- **`src/a.ts`** is it.",
    "- a | use yarn | never.",
    "\nUse bun for `c/d.ts`.",
    "\n**Never:**",
    "\nException: a | b",
    "\n1. Always use npm.",
    "2. Never use `e/f.ts`.",
    "\n1. a\n2. Do not use yarn.",
    "\nTm9uZ2VuK8Kq",
];

/// Lines that bear on their neighbours, or on the whole document.
#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "", "", "", "# Title", "Never check in:", "**Bad**", "Use yarn.", "Never mock the database.", "- `lib/x.ts`",
    "  - Do not use npm.", "Nested CLAUDE.md files override this one.", "This file overrides the root CLAUDE.md.",
    "| Don't | Do |\n|---|---|", "| use npm | use bun |", "a | b", "- | -", "- - -", "===", "---", "> ```", "```", "~~~",
    "```sh\nnpm run build\n## Not a heading\n```", "  ```\n  make lint\n  ```", "````\n```", "    indented/code.ts",
    "<!--", "-->", "<!-- @hidden.md -->", "<!-- a --> ```", "<div>", "<a_b>", "<pre>", "</pre>", "[doc]: docs/a.md",
    "See [doc] and [b](b/c.md).", "@a.md", "- `x` @a.md", "`open", "close` @b.md", "`parseOrder` in `a/b.rs`", "\r",
    "password:", "  q7Xk29LmZp41RtVb83Nd", "token = Zq81LmXp42Rt7Vb93NdKw5", "-----BEGIN PRIVATE KEY-----", "Tm9uZ2Vu+8Kq",
];

fn text(rng: &mut Rng) -> String {
    let start = ["", "", "---\npaths:\n- src/a.ts and more.ts\n## a comment\n---\n"][rng.usize(..3)];
    let lines: Vec<&str> = (0..rng.usize(2..16))
        .map(|_| {
            if rng.usize(..5) < 2 {
                OPENERS[rng.usize(..OPENERS.len())]
            } else {
                OTHERS[rng.usize(..OTHERS.len())]
            }
        })
        .collect();
    // Only a long line or part is cut off before an item or a paragraph.
    let long = " ".repeat(1001);
    let mut lines: Vec<String> =
        lines.iter().map(|&line| [line, if rng.bool() { &*long } else { "" }].concat()).collect();
    let filler = format!("## Filler\n{}", " ".repeat(8200));
    lines.insert(rng.usize(..=lines.len()), filler);
    start.to_owned() + &lines.join(["\n", "\n", "\r\n"][rng.usize(..3)])
}

/// All that is read in parts, but for the statements.
fn describe(document: Document) -> String {
    let document = Arc::new(document);
    let mentions = mentions::of(&document);
    let paths = mentions.paths.iter().map(|it| (&it.path, &it.span, it.is_dir, it.opens_entry));
    let commands = mentions.commands.iter().map(|it| (&it.name, &it.span, it.is_elsewhere));
    let secrets = Spot::file("CLAUDE.md", &document).secrets().unwrap();
    let secrets = secrets.0.iter().map(|it| (it.kind, &it.span, it.certainty as u8));
    let found = (Vec::from_iter(paths), &mentions.symbols, Vec::from_iter(commands), Vec::from_iter(secrets));
    let costs = (document.tokens(), document.sections());
    format!("{:?}\n{:?}\n{costs:?}\n{found:?}", document.imports, document.comments)
}

#[test]
fn parts_read_as_the_whole_does() {
    let vocabulary = Vocabulary::new(&Extensions::default());
    let (mut split, mut joined) = (0, 0);
    for seed in seeds(2000) {
        let text = text(&mut Rng::with_seed(seed));
        let (document, shown) = (Document::parse(text.as_str().into()), text.replace("     ", ""));
        if document.parts().is_empty() {
            continue;
        }
        split += 1;
        let reading = document.parts().iter().try_fold(Reading::default(), |before, part| {
            let own = vocabulary.read(&part.document.visible(), before.after.clone());
            before.followed_by(&own, part.start)
        });
        if let Some(reading) = reading {
            joined += 1;
            let [in_parts, whole] = [reading.finish(), vocabulary.claims(&document.visible())];
            assert_eq!(format!("{in_parts:?}"), format!("{whole:?}"), "seed {seed}: {shown:?}");
        }
        let whole = Document::parse_whole(text.as_str().into());
        assert_eq!(describe(document), describe(whole), "seed {seed}: {shown:?}");
    }
    assert!(split > 700 && joined > 700, "{split} were split, and {joined} joined");
}
