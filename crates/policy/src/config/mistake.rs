//! Puts what the TOML parser says about a policy file into the words of its manual.

use std::ops::Range;

use crate::words::nearest;

pub(super) type Mistake = (Range<usize>, String);

const TOP_KEYS: [&str; 5] = ["min-version", "name", "agents-md", "context-window", "ignore"];
const LIMITS: [&str; 6] = ["launch", "read", "listing", "growth", "tolerance", "file-lines"];

pub(super) fn mistake(source: &str, error: &toml::de::Error) -> Mistake {
    let span = error.span().unwrap_or_default();
    let start = source[..source.floor_char_boundary(span.start)].rfind('\n').map_or(0, |at| at + 1);
    let line = source[start..].lines().next().unwrap_or_default().trim();
    let key =
        line.split_once('=').map(|(key, _)| key.trim()).filter(|key| key.len() < 40 && !key.contains(' '));
    let said = error
        .message()
        .trim_end()
        .replace("unknown field", "unknown key")
        .replace("missing field", "missing key")
        .replace("unknown variant", "unknown value")
        .replace("u64", "a whole number that is not negative");
    let table =
        line.strip_prefix('[').and_then(|rest| rest.split(']').next()).filter(|name| !name.starts_with('['));
    let message = match (key, table) {
        _ if said.starts_with("unknown") => format!("{said}{}", suggestion(&said).unwrap_or_default()),
        (_, Some(name)) if said.contains("expected a sequence") => {
            format!("write `[[{name}]]`, with two brackets")
        }
        (Some("agents-md"), _) if said.starts_with("wanted string") => {
            "`agents-md` must be a mode, in quotes".into()
        }
        (Some(key), _) if said.starts_with("wanted string") => {
            format!("`{key}` must be \"error\", \"warning\", \"note\" or \"off\"")
        }
        (Some(key), _) if said.starts_with("invalid") => {
            format!("`{key}`: {}", said.replace("a sequence", "a list in `[ ]`"))
        }
        _ => said,
    };
    (span, message)
}

/// Where an unknown name belongs, or the nearest of the names that the message lists.
fn suggestion(said: &str) -> Option<String> {
    let mut names = said.split('`').skip(1).step_by(2);
    Some(match names.next()? {
        wrong if LIMITS.contains(&wrong) => ". It belongs under `[budget]`".into(),
        wrong if TOP_KEYS.contains(&wrong) => ". It belongs above the first `[table]`".into(),
        wrong => format!(". Did you mean `{}`?", nearest(wrong, names)?),
    })
}
