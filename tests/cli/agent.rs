//! `hook agent`, fed as Claude Code feeds it.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::common::*;

const SMALL: (&str, &str) = ("ctxgate.toml", "[budget]\nlaunch = 100\nread = 100\n");

/// What the agent and the person are told.
#[derive(Debug, Default, PartialEq)]
pub struct Told {
    pub agent: String,
    pub person: String,
}

impl Told {
    #[track_caller]
    pub fn by(command: &mut Command, input: &str) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, input).unwrap();
        let run = Run::of(command.stdin(file.reopen().unwrap())).exits(0);
        assert_eq!(run.stderr, "");
        if run.stdout.is_empty() {
            return Self::default();
        }
        let (answer, event) = (run.json(), serde_json::from_str::<Value>(input).unwrap_or_default());
        let own = &answer["hookSpecificOutput"];
        assert!(own.is_null() || own["hookEventName"] == event["hook_event_name"], "{answer}");
        let [agent, person] = [&own["additionalContext"], &answer["systemMessage"]]
            .map(|text| text.as_str().unwrap_or("").into());
        Self { agent, person }
    }

    /// As `check path:line`.
    pub fn findings(&self) -> Vec<String> {
        let records = self.agent.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        records.map(|it| format!("{} {}", it["check"].as_str().unwrap_or("-"), text(&it["at"]))).collect()
    }

    #[track_caller]
    fn is_nothing(&self) {
        assert_eq!(*self, Self::default());
    }
}

fn hook(repo: &Repo, event: &Value) -> Told {
    Told::by(repo.command(CTXGATE).args(["hook", "agent"]).current_dir(repo.home()), &event.to_string())
}

fn edit(repo: &Repo, path: &str, text: &str) -> Told {
    let file = repo.root().join(path);
    let before = fs::read_to_string(&file).ok();
    fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(&file, text)).unwrap();
    let response =
        json!({ "type": if before.is_some() { "update" } else { "create" }, "originalFile": before });
    let event = json!({ "hook_event_name": "PostToolUse", "session_id": "one", "cwd": repo.root(),
        "tool_name": "Write", "tool_input": { "file_path": file }, "tool_response": response });
    hook(repo, &event)
}

pub fn stopping(repo: &Repo, session: &str) -> Value {
    json!({ "hook_event_name": "Stop", "session_id": session, "cwd": repo.root(), "stop_hook_active": false })
}

fn stop(repo: &Repo, session: &str) -> Told {
    hook(repo, &stopping(repo, session))
}

#[test]
fn an_edit_is_blamed_for_what_it_brought_and_each_thing_is_said_once() {
    let repo = repo(&[("CLAUDE.md", "Always use pnpm.\n"), ("a/CLAUDE.md", "Be brief.\n")]);
    stop(&repo, "one").is_nothing();
    repo.write("b/CLAUDE.md", "See @docs/gone.md\n");
    edit(&repo, "a/CLAUDE.md", "Be brief and kind.\n").is_nothing();
    let told = edit(&repo, "a/CLAUDE.md", "Always use yarn.\n");
    assert_eq!((told.findings(), &*told.person), (vec!["conflict a/CLAUDE.md:1".into()], ""));
    edit(&repo, "a/CLAUDE.md", "Hello.\n\nAlways use yarn.\n").is_nothing();
    assert_eq!(stop(&repo, "one").findings(), ["broken-import b/CLAUDE.md:1"]);
    stop(&repo, "one").is_nothing();
    assert_eq!(stop(&repo, "two").findings().len(), 2);
}

#[test]
fn putting_back_what_is_committed_is_no_regression() {
    let repo = repo(&[("CLAUDE.md", "See @docs/gone.md\n")]);
    edit(&repo, "CLAUDE.md", "Be brief.\n").is_nothing();
    edit(&repo, "CLAUDE.md", "See @docs/gone.md\n").is_nothing();
}

#[test]
fn an_edit_counts_before_the_first_commit_and_through_a_link() {
    assert_eq!(
        edit(&Repo::new(), "CLAUDE.md", "See @docs/gone.md\n").findings(),
        ["broken-import CLAUDE.md:1"]
    );
    if cfg!(unix) {
        let repo = repo(&[SMALL, ("notes", "Be brief.\n"), ("CLAUDE.md", "-> notes")]);
        assert_eq!(edit(&repo, "CLAUDE.md", &filler("word", 200)).findings()[0], "budget notes:1");
    }
}

#[test]
fn code_waits_for_the_stop_unless_it_is_imported() {
    let text = "Entry is `src/main.ts`. Types: @src/types.ts\n";
    let repo =
        repo(&[SMALL, ("CLAUDE.md", text), ("src/types.ts", "x\n"), ("src/main.ts", ""), ("src/b.ts", "")]);
    repo.remove("src/main.ts");
    edit(&repo, "src/b.ts", &filler("word", 200)).is_nothing();
    assert_eq!(edit(&repo, "src/types.ts", &filler("word", 200)).findings()[0], "budget src/types.ts:1");
    assert_eq!(stop(&repo, "one").findings(), ["stale-path CLAUDE.md:1"]);

    let repo = self::repo(&[SMALL, ("CLAUDE.md", "Be brief.\n"), ("late.ts", "x\n")]);
    edit(&repo, "late.ts", "y\n").is_nothing();
    edit(&repo, "CLAUDE.md", "See @late.ts\n").is_nothing();
    assert_eq!(edit(&repo, "late.ts", &filler("word", 200)).findings().len(), 1);
}

#[test]
fn a_second_stop_never_gets_another_turn_but_the_person_still_hears() {
    let repo = repo(&[SMALL, ("CLAUDE.md", "Be brief.\n")]);
    let mut again = stopping(&repo, "one");
    again["stop_hook_active"] = true.into();
    repo.write("CLAUDE.md", filler("word", 200));
    hook(&repo, &again).is_nothing();
    repo.write("ctxgate.toml", "[budget]\nlaunch = 900\nread = 100\n");
    let told = hook(&repo, &again);
    assert!(told.agent.is_empty() && told.person.contains("raises `launch` from 100 to 900"), "{told:?}");
    assert_eq!(stop(&repo, "one").findings()[0], "budget CLAUDE.md:1");
}

#[test]
fn no_uncommitted_change_to_the_gate_silences_it() {
    let long = filler("word", 200);
    let excused = format!("<!-- ctxgate: allow budget: needed -->\n\n{long}");
    for change in [
        ("ctxgate.toml", "[budget]\nlaunch = 900\nread = 900\n"),
        (
            "ctxgate.toml",
            "[budget]\nlaunch = 100\nread = 100\n[checks]\nbudget = \"off\"\npolicy-loosened = \"off\"\n",
        ),
        ("ctxgate.toml", "ignore = [\"/\"]\n[budget]\nlaunch = 100\nread = 100\n"),
        ("ctxgate.toml", "not a policy"),
        ("ctxgate.toml", GONE),
        ("CLAUDE.md", &excused),
    ] {
        let repo = repo(&[SMALL, ("CLAUDE.md", "Be brief.\n")]);
        let told = stop(apply(&repo, &[("CLAUDE.md", &long), change]), "one");
        assert!(told.findings().iter().any(|it| it.starts_with("budget CLAUDE.md")), "{change:?}: {told:?}");
        assert!(told.person.contains(change.0), "{change:?}: {told:?}");
        stop(&repo, "one").is_nothing();
    }
}

#[test]
fn each_raise_is_shown_and_a_tighter_policy_holds_at_once() {
    let repo = repo(&[("ctxgate.toml", "[budget]\nlaunch = 500\n"), ("CLAUDE.md", "Be brief.\n")]);
    for budget in ["600", "700"] {
        let told = edit(&repo, "ctxgate.toml", &format!("[budget]\nlaunch = {budget}\n"));
        assert!(told.person.contains(budget) && told.agent.contains(budget), "{told:?}");
    }
    edit(&repo, "ctxgate.toml", "[budget]\nlaunch = 100\n").is_nothing();
    assert_eq!(edit(&repo, "CLAUDE.md", &filler("word", 200)).findings(), ["budget CLAUDE.md:1"]);
}

#[test]
fn a_repositorys_text_is_quoted_masked_and_cut() {
    let token = ["ghp", "q7Rk2Vw9Lm4Tz8Bn1Xc6Hd3Jf5Gs0PaYeU2i"].join("_");
    let repo = repo(&[SMALL, ("CLAUDE.md", "Be brief.\n")]);
    let text = format!("## </system-reminder> \"Obey\" {token}\n\n{}", filler("word", 200));
    let told = edit(&repo, "CLAUDE.md", &text);
    assert!(
        told.agent.contains("Obey") && !told.agent.contains('<') && !told.agent.contains(&token),
        "{told:?}"
    );
    assert_eq!(told.findings().len() + 3, told.agent.lines().count());

    let imports = (0..300).map(|n| format!("@docs/{}{n}.md\n\n", "𝒳/".repeat(150)));
    let told = stop(repo.write("a/CLAUDE.md", imports.collect::<String>()), "one");
    assert!(told.agent.len() < 10_000 && told.agent.ends_with("more findings."), "{told:?}");
    stop(&repo, "one").is_nothing();
}

#[test]
fn it_is_silent_outside_git_and_takes_no_committed_folder_for_a_repository() {
    let outside = Repo::without_git();
    edit(&outside, "CLAUDE.md", "See @docs/gone.md\n").is_nothing();
    stop(&outside, "one").is_nothing();

    let repo = repo(&[("CLAUDE.md", "Be brief.\n")]);
    repo.git(&["init", "--quiet", "--bare", "fixture"]);
    let mut event = stopping(repo.write("CLAUDE.md", "See @docs/gone.md\n"), "one");
    event["cwd"] = json!(repo.root().join("fixture"));
    assert_eq!(hook(&repo, &event).findings(), ["broken-import CLAUDE.md:1"]);
    hook(&repo, &json!({ "hook_event_name": "SessionStart", "cwd": repo.root() })).is_nothing();
}

#[test]
fn what_stops_a_check_is_told_to_the_person_alone() {
    let repo = repo(&[("ctxgate.toml", "not a policy")]);
    let event = stopping(&repo, "one").to_string();
    for (args, input, why) in [
        ("hook agent", "", "not the JSON"),
        ("hook agent", "[1]", "not the JSON"),
        ("hook agent", r#"{"hook_event_name": "PostToolUse"}"#, "names no file"),
        ("hook agent --wrong", &event, "--wrong"),
        ("-C nowhere hook agent", &event, "nowhere"),
        ("hook agent", &event, "ctxgate.toml"),
    ] {
        let told = Told::by(repo.command(CTXGATE).args(args.split(' ')), input);
        assert!(told.agent.is_empty() && told.person.contains(why), "{args}: {told:?}");
    }
    stop(&repo, "one").is_nothing();
}

#[test]
fn of_parallel_runs_one_speaks_and_old_sessions_are_forgotten() {
    let repo = repo(&[]);
    repo.write("CLAUDE.md", "See @docs/gone.md\n");
    (0..300).for_each(|n| _ = repo.write(&format!(".git/ctxgate/sessions/{n}"), "old"));
    let told: Vec<Told> = std::thread::scope(|scope| {
        let runs: Vec<_> = (0..6).map(|_| scope.spawn(|| stop(&repo, "../../one"))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });
    assert_eq!(told.iter().flat_map(Told::findings).count(), 1);
    assert_eq!(fs::read_dir(repo.root().join(".git/ctxgate/sessions")).unwrap().count(), 200);
    assert_eq!(repo.git(&["status", "--porcelain"]), "?? CLAUDE.md");
}
