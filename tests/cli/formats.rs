//! The formats for pull requests.

use crate::common::*;

fn pull_request(change: Files, subject: &str) -> Repo {
    let repo = repo(&[
        ("ctxgate.toml", "[budget]\nlaunch = 100\n"),
        ("CLAUDE.md", "Always use pnpm.\n"),
        ("old/CLAUDE.md", "@gone.md\n"),
        ("web/x.ts", ""),
    ]);
    repo.git(&["checkout", "-qb", "topic"]);
    apply(&repo, change).commit(subject);
    repo
}

fn ordinary() -> Repo {
    pull_request(
        &[
            ("web/CLAUDE.md", &format!("Always use yarn.\n\n## Matrix\n\n{}", filler("a", 120))),
            ("old/CLAUDE.md", "Mended.\n"),
        ],
        "Describe the web app",
    )
}

#[test]
fn a_pull_request_in_each_format() {
    let repo = ordinary();
    for format in ["human", "markdown", "github"] {
        insta::assert_snapshot!(
            format,
            repo.run(&format!("check --base main --format {format}")).exits(1).stdout
        );
    }
}

#[test]
fn sarif_has_fingerprints_related_locations_and_help() {
    let repo = ordinary();
    let findings = repo.json("check --base main --output sarif=../out.sarif --output human=../out.txt --color always")["findings"].clone();
    let run =
        serde_json::from_str::<serde_json::Value>(&repo.read("../out.sarif")).unwrap()["runs"][0].clone();
    let result = &run["results"][1];
    assert_eq!(result["partialFingerprints"]["ctxgate/v1"], findings[1]["fingerprint"]);
    assert_eq!(result["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"], "CLAUDE.md");
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert!(rule["id"] == "conflict" && text(&rule["help"]["markdown"]).contains("cannot both be followed"));
    assert!(repo.read("../out.txt").starts_with("error[budget]"));
}

#[test]
fn sarif_doubles_braces_and_counts_columns_in_utf16() {
    let repo = repo(&[("{a}/CLAUDE.md", "\u{feff}# Shop\r\n\r\n\u{1f680} é @docs/abc.md first.\r\n")]);
    let result = &repo.run("check --format sarif").json()["runs"][0]["results"][0];
    assert!(text(&result["message"]["text"]).contains("{{a}}/CLAUDE.md"), "{result}");
    assert_eq!(
        result["locations"][0]["physicalLocation"]["region"],
        serde_json::json!({ "startLine": 3, "startColumn": 6, "endLine": 3, "endColumn": 18 })
    );
}

#[test]
fn annotations_that_reach_furthest_come_first() {
    let repo = repo(&[("a/CLAUDE.md", "@gone.md\n"), ("z/CLAUDE.md", "@lost.md\n"), ("z/y/x.ts", "")]);
    assert!(repo.run("check --format github").stdout.starts_with("::error file=z/CLAUDE.md"));
}

#[test]
fn a_comment_stays_under_githubs_limit() {
    let imports: String = (0..190)
        .map(|line| (0..10).map(|n| format!("@missing/{line}-{n}.md ")).collect::<String>() + "\n")
        .collect();
    let comment = pull_request(&[("web/CLAUDE.md", &imports)], "Many")
        .run("check --base main --format markdown")
        .says("more, which")
        .stdout;
    assert!(
        comment.len() < 65_536
            && comment.matches("<details>").count() == comment.matches("</details>").count()
    );
}

#[cfg(unix)]
#[test]
fn a_repositorys_text_stays_text() {
    let dir = "x\n::error::forged\u{1b}[2J,a:%0A`<img src=x>@octocat|##[error]";
    let heading = format!(
        "## <script> @octocat [x](https://evil.test) \u{1b}]0;t\u{7} \u{202e}`\n\n{}\n@gone\u{1b}[2J.md\n",
        filler("a", 120)
    );
    let repo = pull_request(
        &[(&format!("{dir}/CLAUDE.md"), &heading)],
        "::error::subject </details> @octocat \u{1b}[2J",
    );
    for command in [
        "check --base main",
        "scan",
        "scan --by-file",
        "log",
        "audit",
        "explain --text",
        "check --base main --format github",
        "check --base main --format markdown",
    ] {
        let printed = repo.run(&format!("{command} --all")).says("forged").stdout;
        assert!(
            !printed.contains(['\u{1b}', '\u{7}', '\u{202e}']) && !printed.contains("##[error]"),
            "{command}: {printed}"
        );
        let commands = printed.lines().filter(|line| line.trim_start().starts_with("::"));
        assert!(
            commands.into_iter().all(|line| line.starts_with("::error file=x\\n%3A%3Aerror%3A%3Aforged")),
            "{command}: {printed}"
        );
    }
    for command in ["check --base main", "scan", "log", "audit"] {
        let markdown = repo.run(&format!("{command} --format markdown")).stdout;
        assert!(
            ["<script", "<img", "@octocat", "](http"]
                .iter()
                .all(|markup| !markdown.replace("\\](", "").contains(markup)),
            "{markdown}"
        );
        assert_eq!(markdown.matches("<details>").count(), markdown.matches("</details>").count());
    }
}
