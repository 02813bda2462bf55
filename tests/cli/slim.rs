//! `slim`: its suggestions, and plans that are carried out or refused.

use serde_json::{Value, json};

use crate::common::*;

/// `lines` distinct items about `subject`, of about 20 tokens each.
pub fn items(subject: &str, lines: usize) -> String {
    (1..=lines)
        .map(|n| format!("- Point {n} on {subject} is that the names of things are kept short and plain.\n"))
        .collect()
}

fn guide() -> String {
    format!(
        "# Shop\n\nSells things.\n\n## Frontend\n\n{}\n## Queue\n\n{}",
        items("pages", 12),
        items("jobs", 12)
    )
}

fn shop(files: Files) -> Repo {
    let (guide, code) =
        (guide(), [("web/cart.tsx", "x"), ("api/main.py", "x"), ("api/tests/test_main.py", "x")]);
    repo(&[&[("CLAUDE.md", &*guide)], &code[..], files].concat())
}

fn run_plan(repo: &Repo, plan: &str, flags: &str) -> Run {
    repo.write("../plan.toml", plan).run(&format!("slim --apply ../plan.toml {flags}"))
}

/// One move of the section of `CLAUDE.md` at `line`.
fn section(line: usize, keys: &str) -> String {
    format!("[[move]]\nfile = \"CLAUDE.md\"\nline = {line}\n{keys}\n")
}

const TO_RULE: &str = "to = \"rule\"\npaths = [\"/web/**\"]";

fn loaded(repo: &Repo, file: &str) -> String {
    repo.run(&format!("explain --text {file}")).exits(0).stdout
}

#[track_caller]
fn is_refused(repo: &Repo, plan: &str, message: &str) {
    run_plan(repo, plan, "").refuses(message);
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");
}

/// Each suggestion's heading or file, with its move.
fn suggestions(repo: &Repo) -> Vec<(String, Value)> {
    let report = repo.json("slim");
    let moving = list(&report["units"]).iter().filter(|unit| !unit["move"].is_null());
    let name =
        |unit: &Value| text(if unit["level"] == 0 { &unit["path"] } else { &unit["heading"] }).to_owned();
    moving.map(|unit| (name(unit), unit["move"].clone())).collect()
}

#[test]
fn a_section_moves_byte_for_byte_to_each_destination() {
    let section_text = format!("## Frontend\n\n{}", items("pages", 12));
    let cases = [
        (TO_RULE, ".claude/rules/frontend.md", "---\npaths:\n  - \"/web/**\"\n---\n\n", true),
        ("to = \"package\"\ntarget = \"web\"", "web/CLAUDE.md", "", true),
        ("to = \"pointer\"\ndescription = \"Before a change to a page\"", "docs/frontend.md", "", false),
        (
            "to = \"skill\"\ndescription = \"Pages: how\"",
            ".claude/skills/frontend/SKILL.md",
            "---\nname: \"frontend\"\ndescription: \"Pages: how\"\n---\n\n",
            false,
        ),
    ];
    for (keys, target, head, is_scoped) in cases {
        let (repo, plan) = (shop(&[]), section(5, keys));
        run_plan(&repo, &plan, "--dry-run")
            .exits(0)
            .says(&format!("+++ b/{target}"))
            .says("Nothing was written");
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
        let report = run_plan(&repo, &plan, "--format json").exits(0).json();
        assert_eq!(repo.read(target), format!("{head}{section_text}"));
        assert_eq!(report["launch"]["after"], repo.json("explain")["tokens"]);
        assert_eq!(report["text"][if is_scoped { "scoped" } else { "on_demand" }], 12);
        assert!(!loaded(&repo, "api/main.py").contains("on pages"));
        assert_eq!(loaded(&repo, "web/cart.tsx").contains("on pages"), is_scoped);
        assert_eq!(repo.stage().findings("check --staged"), [""; 0]);
    }
}

#[test]
fn links_anchors_and_definitions_lead_where_they_did() {
    let guide = format!(
        "See [pages](#frontend) and [the map][map].\n\n## Frontend\n\nRead [this](docs/a%20b.md#top), [jobs](#queue) \
         and [the map][map], as said above.\n{}\n## Queue\n\nJobs.\n\n[map]: docs/map.png\n",
        items("pages", 12)
    );
    let readme = "[Pages](../CLAUDE.md#frontend), [jobs](../CLAUDE.md#queue), `CLAUDE.md#frontend`\n";
    let repo = shop(&[("CLAUDE.md", &guide), ("docs/a b.md", readme), ("docs/map.png", "x")]);
    run_plan(&repo, &section(3, TO_RULE), "").exits(0).says("frontend.md:8: it says \"above\"");
    let (left, rule) = (repo.read("CLAUDE.md"), repo.read(".claude/rules/frontend.md"));
    assert!(left.starts_with("See [pages](.claude/rules/frontend.md#frontend) and"), "{left}");
    assert!(rule.contains("[this](../../docs/a%20b.md#top), [jobs](../../CLAUDE.md#queue)"), "{rule}");
    assert!(rule.ends_with("\n\n[map]: ../../docs/map.png\n"), "{rule}");
    assert_eq!(
        repo.read("docs/a b.md"),
        "[Pages](../.claude/rules/frontend.md#frontend), [jobs](../CLAUDE.md#queue), `.claude/rules/frontend.md#frontend`\n"
    );
}

#[test]
fn the_imports_of_a_scoped_section_leave_the_launch_with_it() {
    let guide = format!(
        "Hello.\n\n## Frontend\n\nSee @docs/style.md and @web/package.json\n\nAgain: @docs/style.md\n\n{}",
        items("pages", 9)
    );
    let files = [
        ("CLAUDE.md", &*guide),
        ("docs/style.md", "Buttons are round.\n"),
        ("web/package.json", "{\"name\": 1}"),
    ];
    let repo = shop(&files);
    run_plan(&repo, &section(3, TO_RULE), "").exits(0).says("the import of web/package.json is now a link");
    assert_eq!(each(&repo.json("explain")["at_launch"], "path"), ["CLAUDE.md"]);
    assert!(loaded(&repo, "web/cart.tsx").contains("Buttons are round"));
    assert_eq!(repo.read(".claude/rules/frontend.md").matches("@../../docs/style.md").count(), 2);
}

#[test]
fn whole_files_are_scoped_or_unimported_where_they_stand() {
    let (rule, manual) = (format!("---\nowner: web\n---\n{}", items("pages", 9)), items("jobs", 9));
    let repo = shop(&[
        ("CLAUDE.md", "Hello.\n\n@docs/jobs.md\n"),
        (".claude/rules/web.md", &rule),
        ("docs/jobs.md", &manual),
    ]);
    let plan = format!(
        "[[move]]\nfile = \".claude/rules/web.md\"\n{TO_RULE}\n\
         [[move]]\nfile = \"docs/jobs.md\"\nto = \"pointer\"\ndescription = \"Before adding a job\""
    );
    run_plan(&repo, &plan, "").exits(0);
    assert_eq!(repo.read(".claude/rules/web.md"), rule.replace("web\n", "web\npaths:\n  - \"/web/**\"\n"));
    assert_eq!(repo.read("CLAUDE.md"), "Hello.\n\nBefore adding a job: read [docs/jobs.md](docs/jobs.md).\n");
    assert_eq!(repo.read("docs/jobs.md"), manual);
}

#[test]
fn a_linked_agents_file_keeps_a_pointer_its_line_ends_and_its_mark() {
    let saved = format!("\u{feff}{}", guide().replace('\n', "\r\n"));
    let repo = repo(&[("AGENTS.md", &saved), ("CLAUDE.md", "-> AGENTS.md"), ("web/cart.tsx", "x")]);
    run_plan(&repo, &format!("\u{feff}{}", section(5, TO_RULE).replace('\n', "\r\n")), "").exits(0);
    let pointer = "For `web/**`, read [.claude/rules/frontend.md](.claude/rules/frontend.md).\n";
    let expected = guide().replace(&items("pages", 12), pointer).replace('\n', "\r\n");
    assert_eq!(repo.read("AGENTS.md"), format!("\u{feff}{expected}"));
    assert!(repo.root().join("CLAUDE.md").is_symlink());
    assert!(!repo.read(".claude/rules/frontend.md").replace("\r\n", "").contains('\n'));
}

#[test]
fn a_bad_plan_is_refused_at_its_line_and_nothing_is_written() {
    let (repo, good) = (shop(&[(".gitignore", "private/\n")]), section(20, "to = \"pointer\""));
    repo.write(".git/info/exclude", "mine/\n");
    let pointer = |target: &str| section(5, &format!("to = \"pointer\"\ntarget = \"{target}\""));
    let cases = [
        (section(5, "to = \"attic\""), "plan.toml:8: unknown value `attic`"),
        (section(5, "to = \"rule\""), "plan.toml:5: a move to a rule needs `paths`"),
        (section(6, TO_RULE), "plan.toml:5: cannot move CLAUDE.md:6: no section starts at that line"),
        (
            section(5, "heading = \"## Queue\"\nto = \"pointer\""),
            "out of date: that heading is now at line 20",
        ),
        (section(1, TO_RULE), "plan.toml:5: cannot move CLAUDE.md:1: it overlaps the move of CLAUDE.md:20"),
        (section(5, "to = \"rule\"\npaths = [\"/web\", \"*.vue\"]"), "the pattern `*.vue` matches no file"),
        (section(5, "to = \"package\"\ntarget = \"app\""), "app is no directory"),
        (pointer("../out.md"), "lies outside the repository"),
        (pointer(".git/x.md"), "outside the working tree"),
        (pointer("private/x.md"), "git ignores private/x.md"),
        (pointer("mine/x.md"), "git ignores mine/x.md"),
        (pointer(".claude/rules/x.md"), "would still load at launch"),
    ];
    for (bad, message) in cases {
        is_refused(&repo, &format!("{good}{bad}"), message);
    }
    repo.run("slim --plan CLAUDE.md").refuses("is left as it is");
}

#[test]
fn the_proof_refuses_generated_text_a_launch_that_grows_and_a_new_error() {
    let marked = guide().replace("## Queue", "<!-- BEGIN: tool -->\n## Queue") + "<!-- END: tool -->\n";
    let generated = shop(&[("CLAUDE.md", &marked)]);
    is_refused(&generated, &section(21, TO_RULE), "a program writes the text from line 20");
    run_plan(&generated, &section(5, TO_RULE), "").exits(0);
    assert!(generated.read("CLAUDE.md").contains("<!-- BEGIN: tool -->\n## Queue"));

    is_refused(
        &shop(&[("CLAUDE.md", "## A\n\nShort.\n")]),
        &section(1, "to = \"pointer\""),
        "would not fall",
    );
    let required = shop(&[("ctxgate.toml", "[[forbid]]\npaths = [\"/web\"]\nfile = \"web/CLAUDE.md\"\n")]);
    is_refused(&required, &section(5, "to = \"package\"\ntarget = \"web\""), "it would bring a new");
}

#[test]
fn suggestions_follow_the_evidence_and_their_figures_are_the_real_ones() {
    let rows: String =
        (1..=40).map(|n| format!("| code {n} | the order was refused for reason {n} |\n")).collect();
    let guide = format!(
        "## Python\n\n{}\n## Pages (`web/`)\n\n{}\n## Tests\n\n{}\n## Codes\n\n| a | b |\n|-|-|\n{rows}\n## Api\n\n{}",
        items("modules", 9),
        items("pages", 10),
        items("fixtures", 11),
        items("things", 30)
    );
    let repo = shop(&[("CLAUDE.md", &guide)]);
    let moves: Vec<_> =
        suggestions(&repo).into_iter().map(|(name, it)| json!([name, it["to"], it["paths"]])).collect();
    let expected = [
        json!(["## Codes", "pointer", null]),
        json!(["## Tests", "rule", ["**/tests/**"]]),
        json!(["## Pages (`web/`)", "rule", ["/web/**"]]),
        json!(["## Python", "rule", ["**/*.py"]]),
    ];
    assert_eq!(moves, expected);
    let predicted = repo.json("slim --plan ../plan.toml");
    repo.run("slim --apply ../plan.toml").exits(0);
    assert_eq!(predicted["launch"]["after"], repo.json("explain")["tokens"]);
    assert_eq!(predicted["task"]["after"], repo.json("scan --tasks")["tasks"]["mean"]);
}

#[test]
fn what_no_file_triggers_stays_even_deep_inside_a_style_guide() {
    let style = |line: &str| format!("## Python\n\n{}- {line}\n{}", items("modules", 9), items("names", 3));
    let lines = [
        "Never commit to main.",
        "Commit messages are in the imperative.",
        "Run `make lint` when you are done.",
        "Secrets must stay out of the logs.",
        "Deploy only from the main line.",
        "Ask the user before you delete a module.",
        "A changeset must name each package.",
        "Install packages in one place: `cd web && pnpm add x`.",
        "Read the map before starting a task.",
        "Invoke the matching skill at once.",
        "Prefer the MCP tools to the shell.",
        "The steps are `uv sync`, `uv lock`, `make seed` and `make dev`.",
        "Niemals direkt auf main einchecken, und nicht mit Gewalt.",
    ];
    for line in lines {
        assert_eq!(suggestions(&shop(&[("CLAUDE.md", &style(line))])), [], "{line}");
    }
    assert_eq!(suggestions(&shop(&[("CLAUDE.md", &style("Names are nouns."))])).len(), 1);

    for line in ["Test every change.", "New calls must have tests.", "Tests live beside their module."] {
        let repo = shop(&[("CLAUDE.md", &format!("## Testing\n\n{line}\n\n{}", items("fixtures", 9)))]);
        repo.run("slim --plan ../plan.toml").exits(0);
        repo.run("slim --apply ../plan.toml").exits(0).says("Made 1 move");
        assert!(loaded(&repo, "api/main.py").contains(line));
    }
}

#[test]
fn what_fix_would_save_comes_first() {
    let rule = format!("---\nglobs: \"*.py\"\n---\n{}", items("modules", 9));
    let run = shop(&[(".claude/rules/python.md", &rule)]).run("slim").exits(0);
    assert!(run.stdout.starts_with("Run `ctxgate fix` first"), "{}", run.stdout);
}

#[test]
fn a_suggestion_needs_evidence_for_all_that_would_leave() {
    let count = |guide: String| {
        let files =
            [("CLAUDE.md", &*guide), ("VOICE.md", "Be kind.\n"), ("web/a.tsx", "x"), ("web/b.tsx", "x")];
        suggestions(&shop(&files)).len()
    };
    let python = |line| format!("## Python\n\n{line}\n\n{}", items("modules", 9));
    assert_eq!([count(python("See VOICE.md")), count(python("See @VOICE.md"))], [1, 0]);

    let issues =
        |gap| format!("## Issues\n\n- `web/a.tsx`{gap}`web/b.tsx`, `web/cart.tsx`\n{}", items("bugs", 9));
    assert_eq!([count(issues("\n- ")), count(issues(", "))], [1, 0]);

    let layout = format!("{}\n### Records (`docs/`)\n\nThey are numbered.\n", issues("\n- "));
    let files = [("CLAUDE.md", &*layout), ("docs/1.md", "x"), ("web/a.tsx", "x"), ("web/b.tsx", "x")];
    assert_eq!(suggestions(&shop(&files))[0].1["paths"], json!(["/web/**", "/docs/**"]));

    let rows: String =
        (1..=40).map(|n| format!("| part {n} | it holds the things of kind {n} |\n")).collect();
    let table = |remark| format!("## Parts\n\n| a | b |\n|-|-|\n{rows}| old | {remark} |\n");
    assert_eq!([count(table("unused")), count(table("never modify it"))], [1, 0]);
}

#[test]
fn an_imported_document_is_scoped_where_people_read_it() {
    let feature = format!("# Cart\n\n{}", items("pages", 9));
    let repo = shop(&[("CLAUDE.md", "Docs: @web/FEATURE.md\n"), ("web/FEATURE.md", &feature)]);
    run_plan(&repo, &format!("[[move]]\nfile = \"web/FEATURE.md\"\n{TO_RULE}"), "")
        .exits(0)
        .says("now scoped");
    assert!(repo.read("web/FEATURE.md").ends_with(&feature));
    assert!(repo.read(".claude/rules/cart.md").ends_with("\n@../../web/FEATURE.md\n"));
    assert_eq!(repo.read("CLAUDE.md"), "Docs: [web/FEATURE.md](web/FEATURE.md)\n");
    assert!(loaded(&repo, "web/cart.tsx").contains("Point 1 on pages"));
    assert!(!loaded(&repo, "api/main.py").contains("Point 1 on pages"));
}

#[test]
fn text_from_an_agents_file_joins_that_of_its_package() {
    let (guide, import) = (guide(), "@AGENTS.md\n");
    let repo = shop(&[
        ("CLAUDE.md", import),
        ("AGENTS.md", &guide),
        ("web/CLAUDE.md", import),
        ("web/AGENTS.md", "Pages.\n"),
    ]);
    run_plan(&repo, "[[move]]\nfile = \"AGENTS.md\"\nline = 5\nto = \"package\"\ntarget = \"web\"", "")
        .exits(0);
    assert!(repo.read("web/AGENTS.md").contains("Point 1 on pages"));
    assert_eq!(repo.read("web/CLAUDE.md"), import);
}

#[test]
fn a_new_skill_hides_no_command() {
    let repo = shop(&[(".claude/commands/frontend.md", "Build it.\n")]);
    let plan = section(5, "to = \"skill\"\ndescription = \"For pages\"");
    run_plan(&repo, &plan, "").exits(0).says(".claude/skills/frontend-2/SKILL.md");
}

#[test]
fn a_reference_is_noted_only_if_it_is_parted_from_its_section() {
    let repo = shop(&[("CLAUDE.md", &(guide() + "\nSee the Frontend section.\n"))]);
    let to_web = format!("{TO_RULE}\ntarget = \".claude/rules/web.md\"");
    run_plan(&repo, &section(5, &to_web), "--dry-run").exits(0).says("it seems to refer to \"Frontend\"");
    let both = run_plan(&repo, &(section(5, &to_web) + &section(20, &to_web)), "--dry-run").exits(0);
    assert!(!both.stdout.contains("it seems to refer"), "{}", both.stdout);
}

#[test]
fn a_plan_is_written_again_only_if_nothing_is_lost() {
    let (repo, line) = (shop(&[]), "slim --plan ../plan.toml");
    repo.run(line).exits(0);
    repo.run(line).exits(0);
    let edited = repo.read("../plan.toml") + &section(5, TO_RULE);
    repo.write("../plan.toml", &edited).run(line).refuses("delete this one if it is an old plan");
    assert_eq!(repo.read("../plan.toml"), edited);
}

#[test]
fn a_heading_matches_however_its_accents_are_encoded() {
    let repo = shop(&[("CLAUDE.md", &guide().replace("Frontend", "Caf\u{e9}"))]);
    run_plan(&repo, &section(5, &format!("heading = \"## Cafe\u{301}\"\n{TO_RULE}")), "").exits(0);
}

#[test]
fn a_costly_package_gets_a_survey_and_a_plan_to_fill_in() {
    let package = format!(
        "# Shop\n\n## Orders\n\n{}\n## Carts\n\nSmall.\n",
        "The order is in the queue.\n".repeat(100)
    );
    let repo = repo(&[
        ("ctxgate.toml", "[budget]\nlaunch = 300\n"),
        ("CLAUDE.md", "Hello.\n"),
        ("shop/CLAUDE.md", &package),
    ]);
    repo.run("slim").says("which `ctxgate slim shop` shows");
    repo.run("slim shop --plan plan.toml").says("shop/CLAUDE.md:3");
    let example = repo.read("plan.toml").split_once("# [[move]]").unwrap().1.replace("\n# ", "\n");
    let plan = format!("[[move]]{example}");
    repo.write("plan.toml", &plan).run("slim --apply plan.toml").refuses("needs a `description`");
    let applied =
        repo.write("plan.toml", plan.replace("\"\"", "\"On orders\"")).json("slim shop --apply plan.toml");
    assert_eq!(applied["text"]["on_demand"], 1, "{applied}");
    assert!(
        applied["launch"]["before"].as_u64() > Some(300) && applied["launch"]["after"].as_u64() < Some(100),
        "{applied}"
    );
    repo.run("check").exits(0);
    repo.run("slim CLAUDE.md").refuses("is not a directory");
}
