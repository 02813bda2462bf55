//! The files of the Claude Code plugin, held against the binary.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::common::*;

const SKILLS: [&str; 3] = ["review", "slim", "why"];

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn manifest(path: &str) -> Value {
    serde_json::from_slice(&fs::read(project(path)).unwrap()).unwrap()
}

fn skill(name: &str) -> String {
    fs::read_to_string(project(&format!("plugin/skills/{name}/SKILL.md"))).unwrap()
}

#[test]
fn the_marketplace_offers_the_plugin_at_the_binarys_version() {
    let offer = &manifest(".claude-plugin/marketplace.json")["plugins"][0];
    let plugin = manifest(&format!("{}/.claude-plugin/plugin.json", text(&offer["source"])));
    assert_eq!(plugin["name"], offer["name"]);
    // The client updates a plugin only when its version changes.
    assert_eq!(plugin["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(fs::read_dir(project("plugin/skills")).unwrap().count(), SKILLS.len());
}

#[test]
fn the_skills_are_listed_cheaply_and_only_where_the_plugin_is_installed() {
    let repo = repo(&[]);
    SKILLS.iter().for_each(|name| _ = repo.write(&format!("plugin/skills/{name}/SKILL.md"), skill(name)));
    assert_eq!(repo.json("explain")["listing_tokens"], 0);
    SKILLS.iter().for_each(|name| _ = repo.write(&format!(".claude/skills/{name}/SKILL.md"), skill(name)));
    let listed = repo.json("explain");
    assert_eq!(each(&listed["skills"], "name"), SKILLS);
    assert!(listed["listing_tokens"].as_u64().unwrap() < 130, "{listed}");
    assert_eq!(repo.findings("check"), [""; 0]);
}

#[test]
fn every_command_in_a_skill_runs() {
    for name in SKILLS {
        let skill = skill(name);
        let (files, plan) = ([("CLAUDE.md", "x"), ("apps/web/a.ts", "")], skill.split("```").nth(1));
        let repo = repo(&files);
        let instructions = "Be brief.\n".repeat(118) + "\n## Frontend\n\n" + &filler("word", 300);
        repo.write("CLAUDE.md", instructions).write("ctxgate.toml", "").commit("Instruct");
        repo.write("apps/answer-1.json", r#"{"conflicts": []}"#);
        let commands: Vec<&str> = skill.split('`').filter_map(|span| span.strip_prefix("ctxgate ")).collect();
        assert!(commands.len() >= 3);
        for command in commands {
            let plan = plan.filter(|_| command.contains("--apply"));
            plan.iter().for_each(|plan| _ = repo.write("apps/plan.toml", plan.trim_start_matches("toml")));
            let values = [
                ("DIR", "apps"),
                ("RULE", "CLAUDE.md"),
                ("FILE", "apps/web/a.ts"),
                ("ID", "budget"),
                ("*", "1"),
            ];
            repo.run(
                &values.iter().fold(command.to_owned(), |line, (name, value)| line.replace(name, value)),
            )
            .exits(0);
        }
    }
}

#[cfg(unix)]
#[test]
fn the_hook_runs_the_binary_or_says_once_how_to_get_it() {
    use crate::agent::{Told, stopping};

    let hooks = &manifest("plugin/hooks/hooks.json")["hooks"];
    let line = text(&hooks["Stop"][0]["hooks"][0]["command"]);
    assert_eq!(hooks["PostToolUse"][0]["hooks"][0]["command"], line);
    let repo = repo(&[]);
    let run = |session: &str| {
        let mut shell = repo.command("/bin/sh");
        shell.args(["-c", line]).env("PATH", repo.base().join("bin"));
        shell
            .env("CLAUDE_PLUGIN_ROOT", project("plugin"))
            .env("CLAUDE_PLUGIN_DATA", repo.base().join("its data"));
        Told::by(&mut shell, &stopping(&repo, session).to_string())
    };
    for tool in ["sh", "sed", "grep", "tail", "mkdir"] {
        let path = Run::of(repo.command("sh").args(["-c", &format!("command -v {tool}")])).stdout;
        repo.link(&format!("../bin/{tool}"), path.trim());
    }
    assert!(run("one").person.contains("not on PATH. Run `cargo install"));
    repo.write_executable("../bin/ctxgate", "#!/bin/sh\necho 'unrecognized subcommand' >&2\nexit 2\n");
    assert!(run("two").person.contains("too old"));
    assert_eq!(run("one"), Told::default());
    repo.remove("../bin/ctxgate").link("../bin/ctxgate", CTXGATE).write("CLAUDE.md", "See @docs/gone.md\n");
    assert_eq!(run("one").findings(), ["broken-import CLAUDE.md:1"]);
    assert!(!repo.root().join(".git/ctxgate/sessions").exists());
}
