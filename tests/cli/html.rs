//! `--format html`, as far as it can be told without a browser. `tests/web` has the rest.

use serde_json::{Value, json};

use crate::common::{Ctxgate, Repo, list};

const DATA_START: &str = r#"<script type="application/json" id="data">"#;
const HOSTILE: &str = "</script><!--<script>{data}{nonce}";

fn html(repo: &Repo, line: &str) -> String {
    let run = repo.run(&format!("{line} --format html"));
    assert!(run.code < 2, "{}", run.stderr);
    run.stdout
}

/// The JSON in a page, ended where a browser ends it.
fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(DATA_START).expect("the page has data");
    serde_json::from_str(rest.split("</script").next().unwrap_or_default()).expect("the data is JSON")
}

/// The entry of a table that an index names.
fn entry<'a>(data: &'a Value, table: &str, index: &Value) -> &'a Value {
    &data[table][index.as_u64().expect("an index") as usize]
}

fn profile<'a>(data: &'a Value, name: &str) -> &'a Value {
    let names = list(&data["directories"]["name"]);
    let at = names.iter().position(|index| entry(data, "names", index) == name).expect("the directory");
    entry(data, "profiles", &data["directories"]["profile"][at])
}

/// What a context's own step loads, each as its path and reason.
fn loads(data: &Value, context: &Value) -> Value {
    let loads = list(&entry(data, "contexts", context)[1]).iter().map(|load| entry(data, "loads", load));
    loads
        .map(|load| json!([entry(data, "files", &load[0])["path"], entry(data, "reasons", &load[1])]))
        .collect()
}

fn file<'a>(data: &'a Value, end: &str) -> &'a Value {
    let is_it = |file: &&Value| file["path"].as_str().is_some_and(|path| path.ends_with(end));
    list(&data["files"]).iter().find(is_it).expect("the file")
}

/// Put together here, so that no scanner takes this file for a leak.
fn credential() -> String {
    ["ghp", "_", "Zq8mK2vX9pL4nR7tW1yB6cD3fG5hJ0sA8uEi"].concat()
}

fn monorepo() -> Repo {
    let repo = Repo::new();
    repo.write_all(&[
        ("CLAUDE.md", "# Root\n\nBe brief.\n\n@docs/style.md\n"),
        ("docs/style.md", "# Style\n\nShort lines.\n"),
        (".claude/rules/sql.md", "---\npaths: [\"**/*.sql\"]\n---\nName every index.\n"),
        ("api/CLAUDE.md", "# API\n\nVersion each route.\n\n@missing.md\n"),
        ("api/AGENTS.md", "For other agents.\n"),
        ("api/db/schema.sql", ""),
        ("api/routes/index.ts", ""),
        ("web/CLAUDE.md", "# Web\n\nNo inline styles.\n"),
        ("web/.claude/settings.json", r#"{"claudeMdExcludes": ["**/docs/style.md"]}"#),
        ("web/pages/index.ts", ""),
    ]);
    repo
}

#[test]
fn every_directory_has_the_files_and_tokens_that_scan_reports() {
    let repo = monorepo();
    for line in ["scan", "scan api", "scan --personal"] {
        let map = data(&html(&repo, line));
        let scan = repo.json(line);
        let profiles = list(&map["directories"]["profile"]);
        assert_eq!(profiles.len(), list(&scan["directories"]).len());
        for (directory, profile) in list(&scan["directories"]).iter().zip(profiles) {
            let profile = entry(&map, "profiles", profile);
            for (kind, steps) in [("launch", vec![&profile[2]]), ("read", vec![&json!(0), &profile[3][0]])] {
                let loads = steps.iter().flat_map(|step| list(&loads(&map, step)).to_vec());
                let files: Vec<Value> = loads.map(|load| load[0].clone()).collect();
                let tokens = &entry(&map, "contexts", steps[steps.len() - 1])[0];
                let expected = entry(&scan, "contexts", &directory[kind]);
                assert_eq!(
                    &json!({ "tokens": tokens, "files": files }),
                    expected,
                    "{line} {kind} {directory}"
                );
            }
        }
    }
}

#[test]
fn reasons_are_those_of_explain_where_directories_share_a_context() {
    let repo = monorepo();
    let map = data(&html(&repo, "scan"));
    for (path, name) in [("api", "api"), ("api/routes", "routes"), ("web", "web"), ("web/pages", "pages")] {
        let explained = repo.json(&format!("explain {path}"));
        let expected = list(&explained["at_launch"]).iter().map(|load| json!([load["path"], load["reason"]]));
        assert_eq!(loads(&map, &profile(&map, name)[2]), expected.collect::<Value>(), "{path}");
    }
}

#[test]
fn says_what_does_not_load_and_why() {
    let map = data(&html(&monorepo(), "scan"));
    let launch = entry(&map, "contexts", &profile(&map, "api")[2]);
    let skips = list(&launch[2]).iter().map(|skip| entry(&map, "skips", skip));
    assert_eq!(
        skips.map(|skip| json!([skip[0], entry(&map, "reasons", &skip[1])])).collect::<Value>(),
        json!([
            ["api/missing.md", "no such file; imported by api/CLAUDE.md:5"],
            ["api/AGENTS.md", "hidden by CLAUDE.md"]
        ])
    );
    let waiting =
        list(entry(&map, "rules", &launch[3])).iter().map(|rule| &entry(&map, "files", rule)["path"]);
    assert_eq!(waiting.collect::<Vec<_>>(), [".claude/rules/sql.md"]);
}

#[test]
fn only_a_read_of_an_instruction_file_skips_that_file() {
    let repo = Repo::new();
    repo.write(".claude/rules/md.md", "---\npaths: [\"**/*.md\"]\n---\nWrap lines.\n")
        .write("api/CLAUDE.md", "Short.\n");
    let map = data(&html(&repo, "scan"));
    let reasons = |read| {
        let skips = list(&entry(&map, "contexts", read)[2]).iter();
        skips.map(|skip| entry(&map, "reasons", &entry(&map, "skips", skip)[1]).clone()).collect::<Value>()
    };
    let mut reads: Vec<Value> = list(&profile(&map, "api")[3]).iter().map(reasons).collect();
    reads.sort_by_key(|reasons| list(reasons).len());
    assert_eq!(reads, [json!([]), json!(["it is the file that was read"])]);
}

#[test]
fn each_refused_read_names_its_own_rule() {
    let repo = monorepo();
    repo.write(
        ".claude/settings.json",
        r#"{"permissions": {"deny": ["Read(/api/db/**)", "Read(/web/pages/**)"]}}"#,
    );
    let map = data(&html(&repo, "scan"));
    for name in ["db", "pages"] {
        let refusal = &entry(&map, "contexts", &profile(&map, name)[3][0])[3];
        assert!(refusal.as_str().is_some_and(|text| text.contains(&format!("/{name}/**"))), "{refusal}");
    }
}

#[test]
fn the_map_has_the_findings_of_a_plain_check_and_scan_still_passes() {
    let repo = monorepo();
    let check = repo.json("check");
    assert_eq!(check["findings"][0]["level"], "error");
    repo.run("scan --output html=../map.html").exits(0);
    assert_eq!(data(&repo.read("../map.html"))["findings"], check["findings"]);
}

#[test]
fn is_the_same_for_any_number_of_jobs() {
    let repo = monorepo();
    for n in 0..60 {
        repo.write(&format!("p{n}/CLAUDE.md"), format!("Package {n}.")).write(&format!("p{n}/db/a.sql"), "");
    }
    let one = html(&repo, "scan --jobs 1");
    for jobs in ["2", "8"] {
        assert!(one == html(&repo, &format!("scan --jobs {jobs}")), "--jobs {jobs} differs");
    }
}

#[test]
fn a_repositorys_text_cannot_leave_the_data() {
    let repo = Repo::new();
    repo.write("CLAUDE.md", format!("# {HOSTILE}\n\nText.\n")).commit(HOSTILE);
    // Windows has no file for a branch of this name.
    let branch = if cfg!(windows) { "{data}" } else { HOSTILE };
    repo.git(&["switch", "--quiet", "--create", branch]);
    for (command, pointer, expected) in [
        ("scan", "/files/0/sections/0/0", format!("# {HOSTILE}")),
        ("log", "/commits/0/subject", HOSTILE.into()),
        ("audit", "/worktrees/0/status", branch.into()),
    ] {
        let page = html(&repo, command);
        assert_eq!(data(&page).pointer(pointer), Some(&json!(expected)), "{command}");
        assert_eq!([page.matches("<script").count(), page.matches("</script").count()], [2, 2], "{command}");
        assert!(page.contains(r#"content="default-src 'none'; script-src 'nonce-"#), "{command}");
        assert!(!page.contains("<!--") && !page.contains("unsafe-"), "{command}");
    }
}

#[test]
fn credentials_stay_out() {
    let (repo, secret) = (Repo::new(), credential());
    let long = "x".repeat(100);
    repo.write(
        "CLAUDE.md",
        format!("# Use {secret}\n\n@.env\n@./{secret}.md\n\n# {long} {secret}\n\nText.\n"),
    )
    .write(".env", "# the vault opens with swordfish\nPIN=swordfish\n")
    .write(".claude/rules/a.md", format!("---\npaths: [\"{secret}/**\"]\n---\nText.\n"))
    .write(".claude/rules/b.md", "Excluded.\n")
    .write(".claude/settings.json", format!(r#"{{"claudeMdExcludes": ["**/{{b.md,{secret}}}"]}}"#))
    .commit(&format!("Rotate {secret}"));
    repo.git(&["switch", "--quiet", "--create", &secret]);
    for command in ["scan", "log", "audit"] {
        let page = html(&repo, command);
        assert!(page.contains("********"), "{command}");
        assert!(!page.contains(&secret[..12]) && !page.contains("swordfish"), "{command}");
    }
    assert_eq!(file(&data(&html(&repo, "scan")), ".env")["withheld"], "credentials");
}

#[test]
fn the_personal_view_has_headings_of_shared_files_only() {
    let repo = Repo::new();
    repo.write("CLAUDE.md", "# Shared heading\n\nText.\n")
        .write(".gitignore", "CLAUDE.local.md\n")
        .commit("Start");
    repo.write("CLAUDE.local.md", "# Private plans\n\nOne.\n")
        .write("../home/.claude/CLAUDE.md", "# Private habits\n\nTwo.\n");
    let page = html(&repo, "scan --personal");
    assert!(page.contains("Shared heading") && !page.contains("Private"));
    for end in ["CLAUDE.local.md", "home/.claude/CLAUDE.md"] {
        assert_eq!(file(&data(&page), end)["withheld"], "personal");
    }
}

#[test]
fn log_runs_oldest_first_with_the_cost_before_each_commit() {
    let repo = Repo::new();
    let first = repo.write("CLAUDE.md", "Be brief.\n").commit("One");
    repo.write("CLAUDE.md", "Be brief.\n\n@missing.md\n").commit("Two");
    let log = &data(&html(&repo, "log"))["commits"];
    assert_eq!((&log[0]["id"], &log[0]["before"]), (&json!(first), &json!(0)));
    assert_eq!(log[1]["before"], log[0]["max_launch_tokens"]);
    assert_eq!(log[1]["findings"][0]["check"], "broken-import");
}
