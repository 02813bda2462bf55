//! What a comparison says about savings, and the way out of a budget.

use serde_json::json;

use crate::{common::*, slim::items};

#[test]
fn every_format_shows_a_saving_and_where_the_text_went() {
    let [kept, scoped, linked, deleted] =
        [("kept", 1), ("pages", 2), ("jobs", 3), ("old", 4)].map(|(on, n)| items(on, n));
    let repo = repo(&[("CLAUDE.md", &[&*kept, &scoped, &linked, &deleted].concat()), ("web/a.ts", "x")]);
    let rewrapped = kept.replace(" is that ", "\n  is that ");
    apply(&repo, &[("CLAUDE.md", &rewrapped), ("web/CLAUDE.md", &scoped), ("docs/jobs.md", &linked)]).stage();
    let report = repo.json("check --staged");
    assert_eq!(report["text"], json!({ "kept": 1, "scoped": 2, "on_demand": 3, "deleted": 4 }));
    let root =
        list(&report["contexts"]).iter().find(|row| row["directory"] == "." && row["context"] == "launch");
    assert_eq!(root.unwrap()["after"], repo.json("explain")["tokens"]);
    for format in ["human", "markdown", "github"] {
        let run = repo.run(&format!("check --staged --format {format}")).exits(0);
        run.says("1 kept, 2 now scoped, 3 on demand, 4 deleted").says(&root.unwrap()["before"].to_string());
    }
    let sarif = repo.run("check --staged --format sarif").json();
    assert_eq!(sarif["runs"][0]["properties"]["text"], report["text"]);
    assert_eq!(repo.run("check --staged --quiet").stdout, "");
    assert!(repo.json("check").get("contexts").is_none());
}

#[test]
fn the_help_names_room_in_older_text_and_following_it_ends_the_finding() {
    let older = format!("## Python\n\n{}\n## Commits\n\n{}", items("modules", 15), items("subjects", 5));
    let repo = repo(&[("ctxgate.toml", "[budget]\nlaunch = 600\n"), ("CLAUDE.md", &older), ("main.py", "x")]);
    let help = |added: usize| {
        repo.write("CLAUDE.md", older.clone() + &items("bodies", added)).stage();
        text(&repo.run("check --staged --format json").exits(1).json()["findings"][0]["help"]).to_owned()
    };
    let too_much = help(40);
    assert!(too_much.starts_with("cut ") && !too_much.contains("Python"), "{too_much}");
    let enough = help(12);
    assert!(enough.contains("move \"## Python\" (CLAUDE.md:1, ") && !enough.contains("Commits"), "{enough}");
    repo.run("slim --plan ../plan.toml").exits(0);
    repo.run("slim --apply ../plan.toml").exits(0);
    assert_eq!(repo.stage().findings("check --staged"), [""; 0]);
}

#[test]
fn only_the_change_that_passes_95_percent_of_a_chosen_budget_is_warned() {
    let change = |policy: &str, before, after, expected: &[&str]| {
        let files = [("ctxgate.toml", policy), ("CLAUDE.md", &filler("one", before))];
        regresses(&files, &[("CLAUDE.md", &filler("one", after))], expected)
    };
    let chosen = "[budget]\nlaunch = 1000\n";
    let report = change(chosen, 900, 951, &["warning budget CLAUDE.md:1"]);
    assert_eq!(report["findings"][0]["message"], "the root is past 95% of the launch budget of 1,000 tokens");
    change(chosen, 900, 950, &[]);
    change(chosen, 960, 990, &[]);
    change("", 14_000, 14_900, &[]);
}

#[test]
fn the_map_has_the_suggestions() {
    let repo =
        repo(&[("CLAUDE.md", &format!("Hello.\n\n## Python\n\n{}", items("modules", 9))), ("main.py", "x")]);
    repo.run("scan --format html").exits(0).says("its title is about Python");
}
