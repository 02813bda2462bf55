//! Tells a live credential from a placeholder, a name, or a piece of code.

use std::ops::Range;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};

use super::patterns::{ASSIGNED, HEADER, URL, URL_USER, WEB_TOKEN};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Certainty {
    /// Masked to be safe, and not reported.
    Possible,
    /// A guess from how the value looks and what stands near it. A warning.
    Likely,
    /// It has a vendor's form, or is random and stands where code passes a credential. An error.
    Certain,
}

/// Whether a file of this name exists to hold credentials.
pub fn is_credential_file(path: &str) -> bool {
    const NAMES: &str = "id_rsa id_dsa id_ecdsa id_ed25519 .netrc _netrc .pgpass .pypirc .git-credentials \
        credentials credentials.json";
    let name = ctxgate_context::file_name(path).to_lowercase();
    let is_template =
        "example sample template dist default .pub schema .md".split(' ').any(|word| name.contains(word));
    let has_extension = ".env .pem .key .p12 .pfx".split(' ').any(|end| name.ends_with(end));
    !is_template
        && (name.starts_with(".env.") || has_extension || NAMES.split(' ').any(|known| known == name))
}

fn is_placeholder(value: &str) -> bool {
    // The last three are published: two textbook ids, and a storage emulator's key.
    const WORDS: &str = "example your xxxx **** ... … placeholder redacted changeme change-me change_me dummy sample \
        replace insert -here _here fake 000000000 process.env os.environ meta.env secrets. 550e8400-e29b 123e4567-e89b \
        eby8vdm02xno";
    let lower = value.to_lowercase();
    let mut distinct: Vec<u8> = value.bytes().rev().take(24).collect();
    distinct.sort_unstable();
    distinct.dedup();
    let is_name = |name: &str| {
        !name.contains(|c: char| c.is_ascii_lowercase()) || !name.contains(|c: char| c.is_ascii_digit())
    };
    let is_variable = value.strip_prefix(['$', '%']).is_some_and(is_name)
        || value.starts_with(['<', '{', '[']) && value.contains(['>', '}', ']'])
        || ["${", "{{", "$("].iter().any(|open| value.contains(open));
    // A long random value holds a short word by chance.
    let has_word = WORDS.split(' ').any(|word| lower.contains(word) && (value.len() < 200 || word.len() > 6));
    is_variable || has_word || distinct.len() < 5 && value.len() > 8
}

/// Whether only short words and numbers follow a vendor's prefix: `glrt-runner-authentication-token`.
fn is_spelled_out(value: &str) -> bool {
    let is_word = |part: &str| {
        let all = |test: fn(&u8) -> bool| part.bytes().all(|byte| test(&byte));
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        part.len() <= 15
            && (all(u8::is_ascii_uppercase) || letters.bytes().all(|byte| byte.is_ascii_lowercase()))
    };
    value.split(['-', '_', '.', '/']).all(is_word)
}

/// Whether this is Base64 for plain words, which no generator makes.
fn encodes_words(value: &str) -> bool {
    let is_plain = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b" -_:!".contains(byte);
    STANDARD_NO_PAD.decode(value.trim_end_matches('=')).is_ok_and(|bytes| {
        bytes.iter().all(is_plain) && !looks_generated(&String::from_utf8_lossy(&bytes), 12)
    })
}

/// Whether a value says where a dependency comes from, as that of `"jsonwebtoken"` in a manifest does.
fn is_source(value: &str) -> bool {
    const PREFIXES: &str = "github: gitlab: bitbucket: gist: git+ git@ npm: jsr: workspace: catalog: file: link: \
        portal: patch: sha1- sha256- sha512- sha256:";
    let is_pinned = value.split_once('#').is_some_and(|(repository, commit)| {
        repository.matches('/').count() == 1 && commit.len() >= 7 && is_hex(commit)
    });
    is_pinned || PREFIXES.split(' ').any(|prefix| value.starts_with(prefix))
}

/// Whether a value says how a credential is made: `HMAC-SHA256`, `AES-256-GCM`.
fn is_algorithm(value: &str) -> bool {
    const NAMES: &str = "hmac sha md aes gcm cbc ctr rsa oaep pss ecdsa ed p hs rs es pbkdf hkdf argon id \
        bcrypt scrypt chacha xchacha poly blake b base url hex bit bits byte bytes";
    let lower = value.to_lowercase();
    let mut words = lower.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    lower.contains(|c: char| c.is_ascii_alphabetic())
        && words.all(|word| NAMES.split(' ').any(|name| name == word))
        && lower.split(|c: char| !c.is_ascii_digit()).all(|number| number.len() <= 4 || number == "25519")
}

fn is_hex(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether cases and digits alternate as they do in generated values, and not as in names.
pub(super) fn looks_generated(value: &str, min_length: usize) -> bool {
    let class = |c: char| u8::from(c.is_ascii_digit()) * 2 + u8::from(c.is_ascii_uppercase());
    let classes: Vec<u8> = value.chars().filter(char::is_ascii_alphanumeric).map(class).collect();
    let signs = value.matches(['!', '@', '#', '$', '%', '^', '&', '*']).count();
    // A capital that starts a word is no sign of chance, unless the word has just one more letter.
    let is_change = |at: usize| match classes[at..] {
        [1, 0, 0, ..] | [0, 1, 0, 0, ..] => false,
        [a, b, ..] => a != b,
        _ => false,
    };
    let changes = signs + (0..classes.len()).filter(|&at| is_change(at)).count();
    let is_mixed =
        classes.contains(&2) && classes.iter().any(|&class| class < 2) || changes * 3 >= classes.len();
    value.len() >= min_length
        && is_mixed
        && !value.contains("://")
        && (changes * 4 >= classes.len() || is_hex(value) && value.len() >= 32)
}

/// Whether a word that no name introduces could be a credential. A commit's id or a file's name is none.
/// One that is assigned need not look as random, which by chance a few do not.
pub(super) fn is_bare_value(word: &str, is_assigned: bool) -> bool {
    let has_both_cases =
        word.contains(|c: char| c.is_ascii_lowercase()) && word.contains(|c: char| c.is_ascii_uppercase());
    (looks_generated(word, 14)
        || is_assigned && word.len() >= 24 && word.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        && !is_placeholder(word)
        && (has_both_cases || is_hex(word) && word.len() >= 32 && word.len() != 40)
}

/// A bare value is likely a credential if it is long, and its line has just named one.
pub(super) fn of_bare_value(text: &str, span: Range<usize>) -> Certainty {
    const NAMES: [&str; 8] =
        ["secret", "token", "password", "passwd", "api key", "_key", "apikey", "docker login"];
    let value = &text[span.clone()];
    let before = text[text.floor_char_boundary(span.start.saturating_sub(32))..span.start].to_lowercase();
    let before = before.rsplit('\n').next().unwrap_or_default();
    let is_public = ["publi", "anon", "site", "client", "cache", "_id", " id", "address", "://"]
        .iter()
        .any(|word| before.contains(word));
    let is_opaque = value.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !is_hex(value);
    let is_named = is_opaque && !is_public && NAMES.iter().any(|name| before.contains(name));
    let is_live = is_named && looks_generated(value, 20) && !is_made_up(text, span.clone(), true);
    if is_live && of_match(ASSIGNED, text, span) >= Some(Certainty::Likely) {
        Certainty::Likely
    } else {
        Certainty::Possible
    }
}

/// Whether the value, or for one of no vendor's form the rest of its line, says that it is an example.
fn is_made_up(text: &str, span: Range<usize>, is_generic: bool) -> bool {
    const RUNS: [&str; 7] = ["12345678", "abcdefg", "abc123", "_test", "-test", "test_", "test-"];
    let value = text[span.clone()].to_lowercase();
    let remark =
        text[span.end..].chars().take(60).take_while(|&c| c != '\n').collect::<String>().to_lowercase();
    let mut words = remark.split(|c: char| !c.is_alphabetic());
    value.len() < 200
        && (RUNS.iter().any(|run| value.contains(run))
            || is_generic && words.any(|word| ["test", "fake", "dummy", "example"].contains(&word)))
}

/// The part of a match that can be a credential, and how sure that is.
///
/// A credential is ASCII. Many scripts put no space between words, so one may run straight into prose.
pub(super) fn rate(kind: &str, text: &str, span: Range<usize>) -> Option<(Range<usize>, Certainty)> {
    let value = &text[span.clone()];
    let Some(ascii) = value.find(|c: char| !c.is_ascii()) else {
        return Some((span.clone(), of_match(kind, text, span)?));
    };
    let runs_into_prose = !value[ascii..].starts_with(|c| ('À'..='ɏ').contains(&c));
    if kind == ASSIGNED && ascii >= 8 && runs_into_prose && !is_placeholder(value) {
        let head = span.start..span.start + ascii;
        return Some((head.clone(), of_match(kind, text, head)?));
    }
    // People do choose passwords in their own alphabet, and these are masked.
    let before = text[text.floor_char_boundary(span.start.saturating_sub(16))..span.start].to_lowercase();
    let may_be_password = kind != ASSIGNED
        || value.contains(|c: char| c.is_ascii_digit()) && (before.contains("pass") || !runs_into_prose);
    (may_be_password && !is_placeholder(value)).then_some((span, Certainty::Possible))
}

/// How sure it is that the ASCII value at `span` is a live credential. `None` if it is none at all.
fn of_match(kind: &str, text: &str, span: Range<usize>) -> Option<Certainty> {
    let value = &text[span.clone()];
    let before = text[text.floor_char_boundary(span.start.saturating_sub(30))..span.start].to_lowercase();
    let is_quoted = before.ends_with(['"', '\'', '`']);
    let is_generic = matches!(kind, ASSIGNED | HEADER | URL | URL_USER);
    // After a word such as "token", a sentence or a call follows far more often than a value.
    let is_code = !is_quoted && value.split_once('(').is_some_and(|(name, _)| !looks_generated(name, 4));
    let is_prose = !value.contains(|c: char| c.is_ascii_digit()) && !looks_generated(value, 12)
        || value.matches(' ').count() > 1;
    // The `8443/users/` of `https://host:8443/users/@me`.
    let has_port = kind == URL && value.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    if is_placeholder(value)
        || !is_generic && is_spelled_out(value)
        || has_port && !looks_generated(value, 10)
        || matches!(kind, ASSIGNED | HEADER)
            && (is_code || is_prose || encodes_words(value) || is_source(value) || is_algorithm(value))
    {
        return None;
    }
    let host: String = text[span.end..]
        .chars()
        .skip(1)
        .take_while(|c| c.is_ascii_alphanumeric() || ".-".contains(*c))
        .take(100)
        .collect();
    let is_local = !host.contains('.')
        || host.starts_with("127.")
        || host.contains("example.")
        || host.ends_with(".local");
    let is_handle = "page next cursor csrf sync continuation cancel publi"
        .split(' ')
        .any(|word| before.rsplit(['\n', ' ']).take(3).any(|name| name.contains(word)));
    let is_id = value.len() == 36 && is_hex(&value.replace('-', ""));
    // "Token: …" in prose or in a table may introduce an id, a format or a sample answer.
    let name = before.trim_end_matches(['"', '\'', '`', '*', ' ', '\t', '\r', '\n']);
    let is_login = before.ends_with(':') && before.contains("-u");
    // A key or a password that is this long, and has no part to read, is none of those.
    let is_opaque =
        value.len() >= 32 && value.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !is_hex(value);
    let is_sure = is_login || is_opaque && !name.contains("token");
    let is_labelled = (name.ends_with([':', '|']) || name.ends_with(" is")) && !is_sure;
    let found = match kind {
        // Without a password it is often public, as a Sentry DSN is.
        URL_USER => Certainty::Possible,
        URL if is_local || has_port && before.contains("http") => Certainty::Possible,
        URL if has_port => Certainty::Likely,
        URL if looks_generated(value, 10) => Certainty::Certain,
        URL if value.len() >= 8
            && value.contains(|c: char| c.is_ascii_digit())
            && !value.contains('/')
            && !value.to_lowercase().contains("pass") =>
        {
            Certainty::Likely
        }
        ASSIGNED if is_handle || value.starts_with("0x") && value.len() == 42 => Certainty::Possible,
        HEADER | ASSIGNED if looks_generated(value, 20) && !is_id && !is_labelled && !value.contains(' ') => {
            Certainty::Certain
        }
        // Tests and seeds have made-up passwords of this length.
        ASSIGNED if looks_generated(value, 12) => Certainty::Likely,
        // Such tokens are often the public keys of a local development stack.
        WEB_TOKEN => Certainty::Likely,
        _ if is_generic || value.len() < 20 => Certainty::Possible,
        _ => Certainty::Certain,
    };
    Some(if found == Certainty::Certain && is_made_up(text, span, is_generic) {
        Certainty::Likely
    } else {
        found
    })
}
