//! What users stored with release 0.1.0 keeps its meaning.

use crate::common::*;

/// The files that the policy below was written for.
const FILES: Files = &[
    ("CLAUDE.md", "Always use pnpm.\n\nSee @docs/gone.md\n"),
    ("web/CLAUDE.md", "Always use yarn.\n"),
    (".claude/rules/a.md", "---\nglobs: src/**\n---\nKeep modules small.\n"),
    (".claude/rules/b.md", "---\npaths: ./src/**\n---\nName things plainly.\n"),
    (".claude/settings.json", r#"{"claudeMdExcludes": ["web/CLAUDE.md"]}"#),
    ("web/.claude/settings.json", "{,}"),
    ("src/CLAUDE.md", "-> nowhere.md"),
    ("src/a.ts", "\n"),
];

/// As `ctxgate init` of that release wrote it.
const POLICY: &str = r#"# What Claude Code may load in this repository. `ctxgate checks` lists the checks.
min-version = "0.1.0"
name = "shop"  # the checkout's usual folder name, for claudeMdExcludes
# ignore = ["**/fixtures/**"]  # no findings here

[budget]  # in tokens, for each directory
launch = 15000  # the costliest launch had 32 when this was written
read = 25000  # the costliest read had 32
growth = 1000  # one change may add this much without a warning

[checks]  # "error", "warning", "note" or "off"
# stale-path = "off"

# Errors that were already here. Mend each, then delete its entry.
[[allow]]
check = "broken-import"
paths = ["/CLAUDE.md"]
fingerprints = ["f253ab6dcc8ad48b39a5c9e0b518542d"]
reason = "Here before ctxgate was set up"

[[allow]]
check = "broken-link"
paths = ["/src/CLAUDE.md"]
fingerprints = ["7c73a7cda7279a130d828048b99be317"]
reason = "Here before ctxgate was set up"

[[allow]]
check = "conflict"
paths = ["/web/CLAUDE.md"]
fingerprints = ["ac079f164d0dcb5c5646737bfd511fe5"]
reason = "Here before ctxgate was set up"

[[allow]]
check = "dead-exclude"
paths = ["/.claude/settings.json"]
fingerprints = ["7bb8d4c5f1d9ab751f841079bea099ea"]
reason = "Here before ctxgate was set up"

[[allow]]
check = "dead-glob"
paths = ["/.claude/rules/b.md"]
fingerprints = ["374d2185215a56c93bd423632c9f66f8"]
reason = "Here before ctxgate was set up"

[[allow]]
check = "invalid-settings"
paths = ["/web/.claude/settings.json"]
fingerprints = ["a9bc19b1986021b7fa33957fcfc2e477"]
reason = "Here before ctxgate was set up"

[[allow]]
check = "unscoped-rule"
paths = ["/.claude/rules/a.md"]
fingerprints = ["645f381259a8b181461646df69c786ae"]
reason = "Here before ctxgate was set up"
"#;

#[test]
fn every_fingerprint_that_init_wrote_still_covers_its_finding() {
    for policy in [POLICY.to_owned(), POLICY.replace('\n', "\r\n")] {
        let repo = repo(&[FILES, &[("ctxgate.toml", &policy)]].concat());
        let report = repo.json("check");
        assert_eq!((brief(&report["findings"]), &report["allowed"]), (vec![], &7.into()));

        repo.run("fix").says("Repaired 3 findings");
        let left = repo.read("ctxgate.toml");
        assert!(
            !left.contains("unscoped-rule") && left.contains("# Errors that were already here"),
            "{left}"
        );
        assert_eq!(left.contains('\r'), policy.contains('\r'));
    }
}

#[test]
fn exceptions_in_comments_and_for_a_costly_file_still_hold() {
    let comment = "<!-- ctxgate: allow conflict, budget: until the migration -->\nAlways use yarn.\n\n";
    let policy = "[budget]\nlaunch = 100\n[[allow]]\ncheck = \"budget\"\npaths = [\"/api/CLAUDE.md\", \"/docs/big.md\"]\nreason = \"old\"\n";
    let (big, web) = (filler("a", 200), format!("{comment}{}", filler("i", 200)));
    let files = [
        ("ctxgate.toml", policy),
        ("CLAUDE.md", "Always use pnpm.\n"),
        ("web/CLAUDE.md", &web),
        ("api/CLAUDE.md", &big),
        ("api/db/x.sql", ""),
        ("ml/CLAUDE.md", "@../docs/big.md\n"),
        ("docs/big.md", &big),
    ];
    let report = repo(&files).json("check");
    assert_eq!((brief(&report["findings"]), &report["allowed"]), (vec![], &4.into()));
}
