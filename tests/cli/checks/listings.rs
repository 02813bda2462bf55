use crate::common::*;

const SKILL: &str = "---\ndescription: Ships a release.\n---\nTag it.\n";
const DEPLOY: &str = ".claude/skills/deploy/SKILL.md";
const AGENT: &str = ".claude/agents/critic.md";

fn described(description: &str) -> String {
    format!("---\ndescription: {}\n---\nBody.\n", description.trim_end())
}

#[test]
fn a_skill_in_the_wrong_place_is_reported_and_moved() {
    for path in [
        ".claude/skills/deploy.md",
        ".claude/skills/ops/deploy/SKILL.md",
        ".claude/skill/deploy/SKILL.md",
        #[cfg(target_os = "linux")]
        ".claude/skills/deploy/skill.md",
    ] {
        finds(&[(path, SKILL)], &[&format!("warning unlisted {path}:1")]);
        let repo = repo(&[(path, SKILL)]);
        repo.run("fix").exits(0);
        assert_eq!(repo.read(DEPLOY), SKILL);
        assert_eq!(repo.findings("check"), [""; 0]);
    }
}

#[test]
fn a_skill_that_something_depends_on_is_not_moved() {
    let flat = (".claude/skills/deploy.md", SKILL);
    let linking = format!("{SKILL}See [the list](../../hosts.txt).\n");
    for files in [
        [flat, ("CLAUDE.md", "Follow `.claude/skills/deploy.md`.\n")],
        [(flat.0, &linking), ("hosts.txt", "")],
        [(".claude/skills/ops/deploy/SKILL.md", SKILL), (".claude/skills/ops/deploy/run.sh", "")],
    ] {
        let repo = repo(&files);
        repo.run("fix");
        assert_eq!(repo.git(&["status", "--short"]), "");
        assert_eq!(repo.findings("check"), [format!("warning unlisted {}:1", files[0].0)]);
    }
}

#[test]
fn references_readmes_and_other_tools_skills_are_no_fault() {
    finds(
        &[
            (DEPLOY, "---\ndescription: Ships.\n---\nRead glossary.md and tone.md first.\n"),
            (".claude/skills/deploy/steps.md", SKILL),
            (".claude/skills/deploy/example/SKILL.md", SKILL),
            (".claude/skills/README.md", "# Our skills\n"),
            (".claude/skills/glossary.md", "Words.\n"),
            (".claude/skills/shared/style.md", "Be brief.\n"),
            (".claude/skills/installed", "-> ../../node_modules/kit/skill"),
            (".claude/agents/README.md", "# Our subagents\n"),
            (".claude/agents/tone.md", "Be kind.\n"),
            (".agents/skills/other/SKILL.md", SKILL),
            ("web/.claude/skills/deploy/SKILL.md", SKILL),
            (".gitignore", "node_modules\n"),
        ],
        &[],
    );
}

#[test]
fn a_malformed_file_is_reported_and_stops_nothing() {
    for (path, text, line) in [
        (AGENT, "You review code.\n", 1),
        (AGENT, "---\nname: critic\n---\n", 1),
        (AGENT, "\n---\nname: critic\ndescription: Reviews.\n---\n", 1),
        (AGENT, "---\nname: critic\ndescription: Reviews. Say:\n<example>\nuser: \"hi\"\n---\n", 3),
        (AGENT, "---\nname: team:critic\ndescription: Reviews.\n---\n", 2),
        (DEPLOY, "---\ndescription: Use it: often\n  and well\n---\n", 2),
        (DEPLOY, "# Deploy\n---\ndescription: Ships.\n---\n", 1),
        (".claude/skills/gone", "-> nowhere", 1),
    ] {
        finds(&[(path, text)], &[&format!("warning unlisted {path}:{line}")]);
    }
    finds(&[(AGENT, "\u{feff}---\r\nname: critic\r\ndescription: Reviews.\r\n---\r\n")], &[]);
}

#[test]
fn a_subagent_gets_its_files_name() {
    let repo = repo(&[(AGENT, "---\ndescription: Reviews.\n---\nBody.\n")]);
    repo.run("fix").exits(0);
    assert_eq!(each(&repo.json("explain")["agents"], "name"), ["critic"]);
}

#[test]
fn of_two_with_one_name_the_loser_is_reported() {
    let command = ".claude/commands/deploy.md";
    regresses(&[(command, "Ship it.\n")], &[(DEPLOY, SKILL)], &[&format!("warning unlisted {command}:1")]);
}

#[test]
fn a_long_description_is_cut() {
    finds(&[(DEPLOY, &described(&"a".repeat(1537)))], &[&format!("warning listing-overflow {DEPLOY}:2")]);
    finds(&[(DEPLOY, &described(&"a".repeat(1536)))], &[]);
}

#[test]
fn a_small_window_drops_the_last_description() {
    let (long, last) = (described(&"a".repeat(1000)), ".claude/skills/zip/SKILL.md");
    let small = [("ctxgate.toml", "context-window = 200000\n[budget]\ngrowth = 9000\n"), (last, &*long)];
    let report = regresses(&small, &[(DEPLOY, &long)], &[&format!("warning listing-overflow {last}:2")]);
    assert!(text(&report["findings"][0]["message"]).contains("`zip`"));
    finds(&[(last, &long), (DEPLOY, &long)], &[]);
    let full = [small[0], small[1], (DEPLOY, &long)];
    regresses(&full, &[(DEPLOY, &(long.clone() + "More body.\n"))], &[]);
}

#[test]
fn the_listing_budget_holds_once_it_is_set() {
    let (policy, large) = (("ctxgate.toml", "[budget]\nlisting = 100\n"), described(&filler("a", 200)));
    regresses(&[policy, (DEPLOY, SKILL)], &[(DEPLOY, &large)], &[&format!("error budget {DEPLOY}:2")]);
    regresses(&[(DEPLOY, SKILL)], &[(DEPLOY, &large)], &[]);
    regresses(&[policy, (DEPLOY, &large)], &[(DEPLOY, &described(&filler("a", 150)))], &[]);
    let linked = [policy, (".claude/skills", "-> ../kit"), ("kit/deploy/SKILL.md", SKILL)];
    regresses(&linked, &[("kit/deploy/SKILL.md", &large)], &["error budget kit/deploy/SKILL.md:2"]);
}

#[test]
fn init_sets_the_listing_budget_and_loosening_it_is_reported() {
    let repo = repo(&[(AGENT, &format!("---\nname: critic\ndescription: {}---\n", filler("a", 4000)))]);
    repo.run("init").exits(0);
    assert!(repo.read("ctxgate.toml").contains("listing = 5000"));
    let strict = [("ctxgate.toml", "context-window = 200000\n[budget]\nlisting = 100\n")];
    let report = repo_after(&strict, "# No limits.\n");
    assert_eq!(each(&report["findings"], "check"), ["policy-loosened"; 2]);
}

fn repo_after(files: Files, policy: &str) -> serde_json::Value {
    repo(files).write("ctxgate.toml", policy).stage().json("check --staged")
}

#[test]
fn growth_counts_descriptions_and_not_bodies() {
    let files = [("CLAUDE.md", "Hello.\n"), ("ctxgate.toml", "[budget]\ngrowth = 100\n")];
    let entry = described(&filler("a", 60));
    regresses(&files, &[(DEPLOY, &(entry.clone() + &filler("a", 500)))], &[]);
    let both = [(DEPLOY, &*entry), ("CLAUDE.md", &filler("a", 60))];
    regresses(&files, &both, &[&format!("warning growth {DEPLOY}:2")]);
}

#[test]
fn a_credential_in_a_body_is_an_error_once() {
    let leak = format!("{SKILL}Use {}{}.\n", "ghp_", "k3Jd8Qw1ZxP0aLm7Vb2Nc5Rt9Ys4He6Uf1Gi");
    let report = regresses(&[(DEPLOY, SKILL)], &[(DEPLOY, &leak)], &[&format!("error secret {DEPLOY}:5")]);
    assert!(!report.to_string().contains("k3Jd8"));
    regresses(&[(DEPLOY, &leak)], &[(DEPLOY, &(leak.clone() + "More.\n"))], &[]);
    regresses(&[(DEPLOY, &leak)], &[(DEPLOY, GONE), (".claude/skills/ship/SKILL.md", &leak)], &[]);
}
