//! The policy file, and `init`.

use crate::common::*;

#[test]
fn a_mistake_is_refused_with_its_line() {
    let mistakes = [
        ("[budget]\nlanch = 1\n", "ctxgate.toml:2: unknown key `lanch`"),
        ("[budget]\nlanch = 1\n", "Did you mean `launch`?"),
        ("[budget]\nfile_lines = 1\n", "Did you mean `file-lines`?"),
        ("[budget]\nlaunch = -1\n", "ctxgate.toml:2:"),
        ("[budget]\nlaunch = \"15k\"\n", "ctxgate.toml:2:"),
        (
            "\n[checks]\nstale-paths = \"off\"\n",
            "ctxgate.toml:3: unknown check `stale-paths`. Did you mean `stale-path`?",
        ),
        ("[checks]\nbudget = \"warn\"\n", "Did you mean `warning`?"),
        ("[[allow]]\ncheck = \"conflict\"\n", "`reason`"),
        (
            "[[allow]]\ncheck = \"conflict\"\nreason = \" \"\n",
            "ctxgate.toml:3: an exception needs a `reason`",
        ),
        ("[[allow]]\ncheck = \"conflict\"\nreason = \"x\"\nuntil = \"soon\"\n", "ctxgate.toml:4: `until`"),
        ("ignore = ['legacy\\old']\n", "backslash"),
        ("[[require]]\npaths = []\nfile = \"a.md\"\n", "ctxgate.toml:2:"),
        ("name = \"a/b\"\n", "`name`"),
        ("future-key = 1\nmin-version = \"99.0.0\"\n", "asks for ctxgate 99.0.0"),
        ("[budget\n", "ctxgate.toml:1:"),
        ("[checks]\nbudget = false\n", "`budget` must be \"error\", \"warning\""),
        ("[allow]\ncheck = \"budget\"\n", "write `[[allow]]`"),
        ("launch = 1\n", "It belongs under `[budget]`"),
        ("[budget]\nignore = []\n", "It belongs above the first"),
        ("ignore = \"old\"\n", "`ignore`: invalid type: string \"old\", expected a list"),
    ];
    for (policy, message) in mistakes {
        Repo::without_git().write("ctxgate.toml", policy).run("check").refuses(message);
    }
    Repo::without_git().run("check --config nowhere.toml").refuses("nowhere.toml");
}

#[test]
fn a_policy_is_read_alike_however_it_is_saved() {
    for pattern in ["/café", " café/ ", "./café", "café/**"] {
        let policy = format!(
            "\u{feff}[budget]\r\nlaunch  =  1_000 \r\n\r\n[[budget.override]]\r\npaths = [\"{pattern}\"]\r\nlaunch = 10\r\n"
        );
        let finding = finds(
            &[("ctxgate.toml", &policy), ("CLAUDE.md", &filler("a", 20)), ("café/x/y.ts", "")],
            &["error budget CLAUDE.md:1"],
        );
        assert_eq!(finding["directories"], 2, "{pattern}");
    }
}

#[test]
fn the_last_override_wins_for_each_limit() {
    let policy = "[budget]\nlaunch = 10\n[[budget.override]]\npaths = [\"/ml\"]\nlaunch = 30\n\
        [[budget.override]]\npaths = [\"/ml/small\"]\nlaunch = 15\n[[budget.override]]\npaths = [\"/ml/other\"]\nread = 99\n";
    let files = [
        ("ctxgate.toml", policy),
        ("ml/CLAUDE.md", &filler("a", 20)),
        ("ml/small/a/x", ""),
        ("ml/other/x", ""),
    ];
    assert_eq!(each(&finds(&files, &["error budget ml/CLAUDE.md:1"])["contexts"], "directory"), ["ml/small"]);
}

#[test]
fn ignored_paths_get_no_findings_but_still_cost_elsewhere() {
    let policy = ("ctxgate.toml", "ignore = [\"**/fixtures/**\"]\n[budget]\nlaunch = 50\n");
    let big = format!("@gone.md\n\n{}", filler("a", 60));
    finds(&[policy, ("t/fixtures/CLAUDE.md", &big)], &[]);
    finds(
        &[policy, ("t/fixtures/big.md", &big), ("CLAUDE.md", "@t/fixtures/big.md\n")],
        &["error budget t/fixtures/big.md:1"],
    );
}

#[test]
fn levels_and_strict_decide_the_exit_code() {
    let with = |level: &str| {
        repo(&[
            ("CLAUDE.md", "@gone.md\n"),
            ("ctxgate.toml", &format!("[checks]\nbroken-import = \"{level}\"\n")),
        ])
    };
    for (level, plain, strict) in [("error", 1, 1), ("warning", 0, 1), ("note", 0, 0), ("off", 0, 0)] {
        with(level).run("check").exits(plain);
        with(level).run("check --strict").exits(strict);
    }
}

#[test]
fn config_replaces_the_snapshots_policy() {
    let repo = repo(&[("CLAUDE.md", &filler("a", 20)), ("ctxgate.toml", "broken")]);
    repo.write("../strict.toml", "[budget]\nlaunch = 10\n")
        .run("check --rev HEAD --config ../strict.toml")
        .exits(1);
}

#[test]
fn every_way_of_loosening_is_reported() {
    let require = "[[require]]\npaths = [\"/a\"]\nfile = \"CLAUDE.md\"\n";
    let allow = |until| format!("[[allow]]\ncheck = \"growth\"\nreason = \"x\"\nuntil = {until}\n");
    let (sooner, later) = (allow("2998-01-01"), allow("2999-01-01"));
    let narrower = require.replace("/a", "/a/b");
    let pairs = [
        ("[budget]\nread = 100\n", "[budget]\nread = 200\n"),
        ("[budget]\nread = 100\n", "\n"),
        ("\n", "[[budget.override]]\npaths = [\"/a\"]\nlaunch = 99999\n"),
        ("\n", "[checks]\nsecret = \"off\"\n"),
        ("\n", "[checks]\nconflict = \"warning\"\n"),
        ("\n", "ignore = [\"/a\"]\n"),
        ("\n", &sooner),
        (&sooner, &later),
        (require, "\n"),
        (require, &narrower),
        ("ignore = [\"/a/b\"]\n", "ignore = [\"/a\"]\n"),
    ];
    for (strict, loose) in pairs {
        let checks = |from, to| {
            each(
                &repo(&[("CLAUDE.md", "Hi.\n"), ("a/b/c.ts", ""), ("ctxgate.toml", from)])
                    .write("ctxgate.toml", to)
                    .stage()
                    .json("check --staged")["findings"],
                "check",
            )
            .join(" ")
        };
        assert_eq!((&*checks(strict, loose), &*checks(loose, strict)), ("policy-loosened", ""), "{loose}");
    }
}

#[test]
fn the_older_policy_sets_the_level_of_its_own_loosening() {
    let files = [("ctxgate.toml", "[checks]\npolicy-loosened = \"error\"\n")];
    regresses(
        &files,
        &[("ctxgate.toml", "[checks]\npolicy-loosened = \"off\"\n")],
        &["error policy-loosened ctxgate.toml:2"],
    );
}

#[test]
fn init_starts_green_with_headroom_and_never_overwrites() {
    let repo = repo(&[("CLAUDE.md", &filler("a", 19_000)), ("app/[id]/CLAUDE.md", "@gone.md\n")]);
    repo.run("check").exits(1);
    repo.run("init").exits(0).says("hook install");
    let policy = repo.read("ctxgate.toml");
    assert!(policy.contains("launch = 21000") && policy.contains("read = 25000"), "{policy}");
    repo.run("check --strict").exits(0);
    repo.stage().run("check --staged --strict").exits(0);
    repo.write("app/[id]/CLAUDE.md", "@gone.md @new.md\n").run("check").exits(1);
    repo.run("init").refuses("already exists");
    assert_eq!(repo.read("ctxgate.toml"), policy);
}

#[test]
fn the_policy_may_lie_behind_several_links() {
    let links = [("ctxgate.toml", "-> d/link"), ("d", "-> c"), ("c/link", "-> p.toml")];
    let repo = repo(&[("CLAUDE.md", &filler("a", 300)), ("c/p.toml", "[budget]\nlaunch = 200\n")]);
    assert_eq!(apply(&repo, &links).findings("check"), ["error budget CLAUDE.md:1"]);
}
