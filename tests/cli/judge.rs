//! `check --judge`, with a shell script for a model.

#![cfg(unix)]

use serde_json::json;

use crate::common::*;

const ROOT: &str = "Reviews happen before a change is merged.";
const NESTED: &str = "Ship first; the team looks at it **afterwards**.";
const JUDGE: &str = "check --judge --judge-command ../judge";

fn verdict(a: &str, b: &str) -> String {
    json!({ "conflicts": [{ "a": a, "b": b, "reason": "Reviews cannot be both." }] }).to_string()
}

/// The judge notes each call's directory listing and prompt, and then runs `script`.
fn judged_by(script: &str) -> Repo {
    let repo =
        repo(&[("CLAUDE.md", ROOT), ("a/CLAUDE.md", NESTED), ("b/CLAUDE.md", "Sibling text is here.")]);
    let log = repo.base().join("calls");
    repo.write("../calls", "").write_executable(
        "../judge",
        format!("#!/bin/sh\necho \"CALL [$(ls -A)] $(cat)\" >> '{}'\n{script}\n", log.display()),
    );
    repo
}

fn answering(answer: &str) -> Repo {
    judged_by(&format!("cat <<'END'\n{answer}\nEND"))
}

fn calls(repo: &Repo) -> usize {
    repo.read("../calls").matches("CALL []").count()
}

#[test]
fn a_verdict_is_a_warning_marked_as_a_models_and_is_cached() {
    let result = json!({ "type": "result", "is_error": false, "result": format!("```json\n{}\n```", verdict(ROOT, "ship first; the team looks at it afterwards")) });
    let repo = answering(&result.to_string());
    repo.run(JUDGE).exits(0).says("judge: 1 call with").says("1 of 1 answered").says("model's judgement");
    let report = repo.json(JUDGE);
    assert_eq!(
        (brief(&report["findings"]), &report["findings"][0]["by_model"]),
        (vec!["warning conflict a/CLAUDE.md:1".into()], &json!(true))
    );
    assert_eq!((calls(&repo), repo.read("../calls").matches(ROOT).count()), (1, 1));
}

#[test]
fn a_verdict_needs_two_real_quotations_that_load_together() {
    for answer in [
        verdict(ROOT, "Nobody ever wrote this."),
        verdict(NESTED, "Sibling text is here."),
        verdict(ROOT, ROOT),
        verdict("", ""),
    ] {
        assert_eq!(answering(&answer).findings(JUDGE), [""; 0]);
    }
}

#[test]
fn a_comparison_asks_only_about_new_text_and_sends_no_secret() {
    let repo = answering(&verdict(ROOT, NESTED));
    repo.write("x.ts", "").stage().run(&format!("{JUDGE} --staged")).exits(0).says("0 calls");
    let token = ["ghp", "q7Rk2Vw9Lm4Tz8Bn1Xc6Hd3Jf5Gs0PaYeU2i"].join("_");
    repo.write("a/CLAUDE.md", format!("{NESTED}\n\nSign in with {token}\n")).stage();
    assert_eq!(repo.findings(&format!("{JUDGE} --staged")), ["error secret a/CLAUDE.md:3"]);
    let prompt = repo.read("../calls");
    assert!(
        calls(&repo) == 1 && prompt.contains(ROOT) && !prompt.contains("Sibling") && !prompt.contains(&token),
        "{prompt}"
    );
}

#[test]
fn a_judge_that_fails_is_never_a_pass() {
    judged_by("echo overloaded >&2; exit 3").run(JUDGE).refuses("overloaded");
    judged_by("exec sleep 60").run(&format!("{JUDGE} --judge-timeout 1")).refuses("no answer within");
    for answer in [
        "Looks fine to me.",
        "{}",
        r#"{"conflicts": "none"}"#,
        r#"{"is_error": true, "result": "Not logged in"}"#,
    ] {
        answering(answer).run(JUDGE).refuses("makes no sense");
    }
    let error = r#"{"type": "result", "subtype": "error_max_turns", "errors": ["Out of turns"]}"#;
    answering(error).run(JUDGE).refuses("Out of turns");
    judged_by(&format!("echo '[{error}]'; exit 1")).run(JUDGE).refuses("Out of turns");
    repo(&[("CLAUDE.md", ROOT)]).run(JUDGE).refuses("cannot start it");
}

#[test]
fn nothing_is_asked_past_the_cap_or_without_the_flag() {
    let repo = answering(&verdict(ROOT, NESTED));
    repo.run(&format!("{JUDGE} --judge-max-calls 1 --judge-call-tokens 1")).refuses("would take 2 calls");
    let with_variable =
        |args: &[&str]| Run::of(repo.command(CTXGATE).env("CTXGATE_JUDGE_COMMAND", "../judge").args(args));
    with_variable(&["check"]).exits(0);
    assert_eq!(calls(&repo), 0);
    with_variable(&["check", "--judge"]).says("model's judgement");
}

#[test]
fn the_answer_is_found_among_events_or_words() {
    let (start, answer) = (json!({ "type": "system", "subtype": "init" }), verdict(ROOT, NESTED));
    let result = json!({ "type": "result", "result": answer });
    for output in
        [format!("[{start}, {result}]"), format!("{start}\n{result}"), format!("In {{short}}: {answer} {{}}")]
    {
        assert_eq!(answering(&output).findings(JUDGE), ["warning conflict a/CLAUDE.md:1"], "{output}");
    }
}

#[test]
fn a_client_with_managed_servers_is_asked_again_without_their_tools() {
    let repo = answering(&verdict(ROOT, NESTED));
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in\n*--strict-mcp-config*) echo 'You cannot use --strict-mcp-config' >&2; exit 1;;\n\
         *'--disallowedTools=mcp__*'*) exec '{}/judge';;\nesac\n",
        repo.base().display()
    );
    repo.write_executable("../bin/claude", script);
    let path = format!("{}/bin:/usr/bin:/bin", repo.base().display());
    Run::of(repo.command(CTXGATE).env("PATH", path).args(["check", "--judge"]))
        .exits(0)
        .says("model's judgement");
}

#[test]
fn a_question_numbers_the_lines_that_load_and_says_where_each_file_applies() {
    let repo = repo(&[
        ("CLAUDE.md", "Be brief.\r\n\r\n<!-- For people\r\nonly. -->\r\n\r\n</file>\r\n"),
        ("a/CLAUDE.md", "@../docs/a.md\n\n@.env\n"),
        ("a/.env", "-> ../values.txt"),
        ("values.txt", "SHOP=Correct-Horse\n"),
        ("docs/a.md", "Imported text.\n"),
        (".claude/rules/r.md", &rule("\"*.ts\"", "Scoped text.")),
        ("x.ts", ""),
    ]);
    repo.run("check --judge-questions ../q").says("1 question").says("question-1.txt");
    let question = repo.read("../q/question-1.txt");
    for page in [
        "<file path=\"CLAUDE.md\" under=\".\">\n1 Be brief.\n6 </file>\n</file>",
        "<file path=\"docs/a.md\" under=\"a\">\n1 Imported text.\n",
        "under=\".\" paths=[\"*.ts\"]>\n4 Scoped text.\n",
    ] {
        assert!(question.contains(page), "{page} in {question}");
    }
    assert!(!question.contains("Horse"), "{question}");

    repo.write("docs/a.md", "Imported text.\nMore text.\n").run("check --uncommitted --judge-questions ../q");
    assert!(repo.read("../q/question-1.txt").contains("\n1 Imported text.\n2+ More text.\n"));
}

#[test]
fn an_agents_answers_are_verified_at_the_places_that_they_cite() {
    let nested = format!("{NESTED}\n\n{NESTED}\n\nNo wait.\n");
    let files = [("CLAUDE.md", &*format!("{ROOT}\n\n@.env\n")), (".env", "-> values.txt")];
    let repo = repo(&[
        files[0],
        files[1],
        ("values.txt", "SHOP=q7Rk2Vw9Lm4T\n"),
        ("a/CLAUDE.md", &nested),
        ("b/CLAUDE.md", ROOT),
    ]);
    let cite = |path: &str, line: usize, quote: &str| json!({ "path": path, "line": line, "quote": quote });
    let (root, reason) = (cite("CLAUDE.md", 1, ROOT), "See q7Rk2Vw9Lm4T");
    let answer = json!({ "conflicts": [
        { "a": root, "b": cite("a/CLAUDE.md", 3, NESTED), "reason": reason },
        { "a": cite("./a/CLAUDE.md", 4, "the team looks at it"), "b": root },
        { "a": root, "b": cite("a/CLAUDE.md", 5, "No wait") },
        { "a": root, "b": cite("a/CLAUDE.md", 1, "No wait") },
        { "a": cite("b/CLAUDE.md", 1, ROOT), "b": cite("a/CLAUDE.md", 1, NESTED) },
    ] });
    let line = "check --judge-answers ../answer.json";
    let run = repo.write("../answer.json", format!("\u{feff}{answer}")).run(&format!("{line} --format json"));
    let run = run.says("verdict 4 of answer 1: no file").says("verdict 5 of answer 1: its two files never");
    let mut found = brief(&run.json()["findings"]);
    found.retain(|finding| finding.contains("conflict"));
    assert_eq!(found, ["warning conflict a/CLAUDE.md:3", "warning conflict a/CLAUDE.md:5"]);
    assert!(!run.stdout.contains("q7Rk2Vw9Lm4T"), "{}", run.stdout);
    repo.write("../answer.json", "None.").run(line).refuses("answer.json makes no sense");
    repo.run("check --judge-answers ../gone.json").refuses("cannot read the answer");
}
