//! Credentials are found, and never shown. They are put together here, so that no scanner takes this file
//! for a leak.

use crate::common::*;

const RANDOM: &str = "q7Rk2Vw9Lm4Tz8Bn1Xc6Hd3Jf5Gs0PaYeU2i";

fn token() -> String {
    ["ghp", RANDOM].join("_")
}

#[test]
fn credentials_are_errors() {
    let lines = [
        token(),
        ["AKIA", &RANDOM[..16].to_uppercase()].concat(),
        format!("sk-ant-api03-{RANDOM}"),
        format!("postgres://admin:{}@db.internal.corp/app", &RANDOM[..14]),
        format!("DB_PASS=\"{}&{}\"", &RANDOM[..12], &RANDOM[12..]),
        format!("postgres://admin:{}/{}@db.internal.corp:5432/app", &RANDOM[..7], &RANDOM[7..16]),
        format!("{}_4821937_eyJhbGciOiJFUzI1NiJ9.{RANDOM}.{RANDOM}", "ghs"),
        format!("{}-{}", "glrt", &RANDOM[..20]),
        format!("{}-{RANDOM}.01.1a2b3c4d5", "gldt"),
        format!("{}_secret_{RANDOM}", "sb"),
        format!("{}_pat_{RANDOM}", "dckr"),
        format!("TOKEN={RANDOM}，用于登录"),
        format!("curl -u admin:{RANDOM} https://ci.internal"),
        format!("_{}_", token().replace('_', "\\_")),
        format!("export SERVICE_SECRET=\"{RANDOM}\""),
        format!("-----BEGIN RSA {0} KEY-----\n{RANDOM}\n{RANDOM}\n-----END RSA {0} KEY-----", "PRIVATE"),
    ];
    for line in lines {
        let expected = format!("error secret CLAUDE.md:{}", if line.contains('\n') { 2 } else { 1 });
        let finding = finds(&[("CLAUDE.md", &line)], &[&expected]);
        assert!(!finding.to_string().contains(&RANDOM[..10]));
    }
    finds(&[("CLAUDE.md", "@.env\n"), (".gitignore", ".env\n")], &["error secret CLAUDE.md:1"]);
}

#[test]
fn placeholders_are_fine() {
    let text = format!(
        "API_KEY=<your-key> TOKEN=${{GITHUB_TOKEN}} ghp_{} AKIAIOSFODNN7EXAMPLE\npostgres://postgres:postgres@localhost/db\n\
         const token = await getAccessToken2(user); password: process.env.DB_PASSWORD_2\n\
         Basic dXNlcm5hbWU6cGFzc3dvcmQ= secret=bWFkZS11cC1rZXktZm9yLTMyLWJ5dGVzLW9ubHk= \
         api_key: 550e8400-e29b-41d4-a716-446655440000, next_page_token: {RANDOM}\n\n@sample.env @process.env @user.key\n",
        "x".repeat(36)
    );
    finds(&[("CLAUDE.md", &text), ("sample.env", "API_KEY=\n")], &[]);
}

#[test]
fn prose_and_public_addresses_are_silent_and_stay_readable() {
    for line in [
        "Token: 用来区分每一位访客的字符串",
        "Token: 30분마다새로발급되는문자열",
        "Secret: выдаётся_администратором",
        "API key: `กรุณาขอจากผู้ดูแลระบบ`",
        "Password: 管理者に聞いてください",
        "See https://wiki.acme.dev:8443/people/@me for glrt-runner-authentication-token.",
    ] {
        finds(&[("CLAUDE.md", line)], &[]);
        repo(&[("CLAUDE.md", line)]).run("explain --text").says(line);
    }
    let address = format!("Crashes go to https://{}@o1.ingest.sentry.io/2", "9f3c1a7e5b2d8046".repeat(2));
    finds(&[("CLAUDE.md", &address)], &[]);
}

#[test]
fn a_credential_in_utf_16_is_reported_and_masked() {
    let line = format!("Log in with {}\r\n", token());
    let little: String = line.chars().flat_map(|letter| [letter, '\0']).collect();
    let big: String = line.chars().flat_map(|letter| ['\0', letter]).collect();
    for text in [little, big] {
        let repo = repo(&[("CLAUDE.md", &text)]);
        repo.run("check").says("a GitHub token");
        let printed = repo.run("explain --text --format json").says("********").stdout;
        assert!(!printed.replace("\\u0000", "").contains(&RANDOM[..6]), "{printed}");
    }
}

#[test]
fn comments_in_a_file_of_credentials_are_masked() {
    let repo = repo(&[("CLAUDE.md", "@.env\n"), (".env", "# was swordfish, or a=b\nPORT=80\n")]);
    let printed = repo.run("explain --text --sections").says("# ********\nPORT=80").stdout;
    assert!(!printed.contains("swordfish"), "{printed}");
}

#[test]
fn a_part_is_masked_by_what_the_whole_file_gives_away() {
    let value = &RANDOM[..18];
    let key = format!("{}-{value}-{}", "glpat", &RANDOM[18..]);
    let text = format!("password: {value}\n\n{}\n\n# Type {value}\n\nNever paste {key}.\n", filler("a", 80));
    let repo = repo(&[("CLAUDE.md", &text), ("a/CLAUDE.md", &format!("Always paste {key}.\n"))]);
    for command in ["check", "explain --sections", "scan --format html"] {
        let printed = repo.run(command).says("********").stdout.to_lowercase();
        let shows = |part: &str| printed.contains(&part.to_lowercase());
        assert!(!shows(value) && !shows(&RANDOM[18..]), "{command}");
    }
}

#[test]
fn a_second_credential_is_a_regression() {
    let other = token().replace('q', "z");
    regresses(
        &[("CLAUDE.md", &token())],
        &[("CLAUDE.md", &format!("Intro.\n{}\n{other}\n", token()))],
        &["error secret CLAUDE.md:3"],
    );
}

#[test]
fn a_value_is_masked_beside_a_credential_and_wherever_it_stands_again() {
    let (first, second) = RANDOM.split_at(18);
    let text = format!(
        "AWS: AKIA{} / {first}\n\npassword:\n  {second}\n\n{}\n\nThen type {second}.\n",
        RANDOM[..16].to_uppercase(),
        filler("a", 80)
    );
    let repo = repo(&[("CLAUDE.md", &text)]);
    for command in ["check", "explain --text"] {
        let printed = repo.run(command).says("********").stdout;
        assert!(!printed.contains(first) && !printed.contains(second), "{printed}");
    }
}

#[test]
fn no_output_shows_a_credential() {
    let token = token();
    let repo = repo(&[("ctxgate.toml", "[budget]\nlaunch = 5\n"), ("src/x.ts", "")]);
    let files = [
        (
            "CLAUDE.md",
            &*format!(
                "# Key {token}\n\nAlways use pnpm, with {token} and @gone.md\n\n@prod.env [x](docs/{token}.md) @{token}.md\n"
            ),
        ),
        ("a/CLAUDE.md", &format!("Always use yarn. {} {token}\n", "Filler words. ".repeat(8))),
        (".claude/rules/r.md", &format!("---\nglobs: src/**\nnote: {token}\n---\nBody.\n")),
        (".claude/settings.json", &format!("{{\"env\": {{\"TOKEN\": \"{token}\"}},}}")),
        ("prod.env", &format!("PORT=3000\nDATABASE={RANDOM}\n")),
    ];
    apply(&repo, &files).commit(&format!("Add {token}"));
    let commands = [
        "check",
        "check --base HEAD~",
        "log",
        "audit",
        "scan",
        "explain --text --sections a",
        "fix --dry-run",
    ];
    let mut shown = 0;
    for (command, format) in commands.iter().flat_map(|command| {
        ["human", "json", "markdown", "sarif", "github", "html"].map(|format| (command, format))
    }) {
        let run = repo.run(&format!("{command} --all --format {format}"));
        let printed = (run.stdout + &run.stderr).to_lowercase();
        assert!(
            !printed.contains(&RANDOM[..8].to_lowercase()) && !printed.contains(&RANDOM[28..].to_lowercase()),
            "{command} {format}:\n{printed}"
        );
        shown += usize::from(run.code < 2);
    }
    assert!(shown >= 23, "only {shown} runs had a report");
    repo.run("explain --text").says("PORT=3000\nDATABASE=********");
}

#[test]
fn where_a_dependency_comes_from_is_no_secret() {
    for source in
        ["github:acme/node-jwt#8f3a1c9e7b5d4f2a6c8e0b1d3f5a7c9e1b3d5f7a", "acme/jwt4#8f3a1c9e7b5d4f2a"]
    {
        finds(
            &[
                ("CLAUDE.md", "@package.json\n"),
                ("package.json", &format!("{{\"jsonwebtoken\": \"{source}\"}}")),
            ],
            &[],
        );
    }
}

#[test]
fn a_random_value_after_a_credentials_name_is_a_warning() {
    for line in [
        "| Token | `#` |",
        "OPENAI_KEY=#",
        "API token (staging): #",
        "Use the API key `#` there.",
        "API_KEY=${API_KEY:-#}",
    ] {
        finds(&[("CLAUDE.md", &line.replace('#', RANDOM))], &["warning secret CLAUDE.md:1"]);
    }
    for line in ["| API key | `#` |", "password: #"] {
        finds(&[("CLAUDE.md", &line.replace('#', &RANDOM[..24]))], &["warning secret CLAUDE.md:1"]);
        finds(&[("CLAUDE.md", &line.replace('#', RANDOM))], &["error secret CLAUDE.md:1"]);
    }
    for line in ["PUBLIC_MAPS_KEY=#", "The token's contract address is #", "Build id: #"] {
        finds(&[("CLAUDE.md", &line.replace('#', RANDOM))], &[]);
    }
}

#[test]
fn a_filtered_file_is_named_and_its_plain_text_is_searched() {
    let (filter, leak) = ((".gitattributes", "*.md filter=fmt\n"), format!("Use {}\n", token()));
    let filtered = "warning filtered-file CLAUDE.md:1";
    regresses(&[filter], &[("CLAUDE.md", &leak)], &["error secret CLAUDE.md:1", filtered]);
    regresses(&[filter, ("CLAUDE.md", "Hello.\n")], &[("CLAUDE.md", &leak)], &["error secret CLAUDE.md:1"]);
    regresses(&[("CLAUDE.md", "Hello.\n")], &[filter], &[filtered]);
    // As with git-crypt: the credential is on disk, and git stores a cipher.
    let repo = repo(&[filter, ("CLAUDE.md", "\0GITCRYPT\0x")]);
    assert_eq!(repo.findings("check"), [filtered]);
    assert_eq!(
        repo.write("CLAUDE.md", &leak).write("a/CLAUDE.md", "Hi.\n").findings("check --uncommitted"),
        ["warning filtered-file a/CLAUDE.md:1"]
    );
    repo.run("scan").says("2 instruction files that git stores through a filter");
}

#[test]
fn ignore_hides_a_skills_credential_only_where_the_skill_is_offered() {
    let skill = format!("---\nname: s\ndescription: d\n---\nUse {}\n", token());
    let files = [("ctxgate.toml", "ignore = [\"/a\"]\n"), ("a/.claude/skills/s/SKILL.md", &*skill)];
    finds(&files, &[]);
    let link = ("b/.claude/skills/s", "-> ../../../a/.claude/skills/s");
    regresses(&files, &[link], &["error secret a/.claude/skills/s/SKILL.md:5"]);
}

#[test]
fn a_password_may_start_like_a_port_and_an_algorithm_is_none() {
    let url = |scheme| format!("Use {scheme}://a:12/{}@mq.corp.net\n", &RANDOM[..12]);
    finds(&[("CLAUDE.md", &url("amqp"))], &["warning secret CLAUDE.md:1"]);
    finds(&[("CLAUDE.md", &url("https"))], &[]);
    let table =
        "| Webhook secret | HMAC-SHA256 |\n| Master key | `AES-256-GCM` |\n| Password | rsa20240117 |\n";
    let shown = repo(&[("CLAUDE.md", table)]).run("explain --text").says("HMAC-SHA256").says("AES-256-GCM");
    assert!(!shown.stdout.contains("rsa2024"));
}
