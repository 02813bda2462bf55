//! What a judge says, in any of the wrappings that the client gives it.

use std::{fs::File, io::Read};

use ctxgate_context::document::decode;
use serde_json::Value;

use crate::prelude::*;

/// The client's verbose output holds the model's reasoning too.
const MAX_BYTES: u64 = 8 * 1024 * 1024;

#[derive(Deserialize)]
pub struct Answer {
    pub(super) conflicts: Vec<Verdict>,
}

#[derive(Deserialize)]
pub(super) struct Verdict {
    pub a: Citation,
    pub b: Citation,
    #[serde(default)]
    pub reason: String,
}

/// A quotation, and where the judge says that it stands.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Citation {
    pub quote: String,
    pub path: Option<String>,
    pub line: Option<usize>,
}

impl TryFrom<Value> for Citation {
    type Error = &'static str;

    /// The place only helps to find the quotation, so one that makes no sense is passed over.
    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let quote = value.as_str().or(value["quote"].as_str()).ok_or("`a` and `b` each need a `quote`")?;
        let line = value["line"].to_string().trim_matches(['"', '+']).parse().ok();
        Ok(Self { quote: quote.into(), path: value["path"].as_str().map(String::from), line })
    }
}

impl Answer {
    /// Reads a judge's output: the answer itself, or the client's JSON around it.
    pub fn parse(output: &str) -> Result<Self, String> {
        let mut json = last_word(output)?;
        if let Some(error) = error_in(&json) {
            return Err(format!("it reports an error: {error}"));
        }
        let answer = match (json["structured_output"].take(), json["result"].as_str()) {
            (answer @ Value::Object(_), _) => answer,
            (_, Some(text)) => return Self::parse(text),
            _ => json,
        };
        serde_json::from_value(answer).map_err(|error| error.to_string())
    }

    pub fn from_file(path: &Path) -> anyhow::Result<Self> {
        let text = File::open(path).and_then(read);
        let text = text.with_context(|| format!("cannot read the answer {}", path.display()))?;
        Self::parse(&text).map_err(|why| {
            anyhow!("the answer in {} makes no sense: {}", path.display(), Secrets::mask(&why))
        })
    }
}

pub(super) fn read(file: File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(decode(&bytes).into_owned())
}

/// The error that the client's output reports, if it reports one.
pub(super) fn reported_error(output: &str) -> Option<String> {
    error_in(&last_word(output).ok()?)
}

/// The result among the client's events, which it prints as an array or one a line. Of any other text, the
/// object that it holds.
fn last_word(output: &str) -> Result<Value, String> {
    let values = serde_json::Deserializer::from_str(output).into_iter().map_while(Result::ok);
    let events = values.flat_map(|value| if let Value::Array(events) = value { events } else { vec![value] });
    if let Some(result) = events.filter(|event| event["type"] == "result").last() {
        return Ok(result);
    }
    let object = output.find('{').zip(output.rfind('}')).and_then(|(start, end)| output.get(start..=end));
    serde_json::from_str(object.ok_or("it holds no JSON object")?).or_else(|error| {
        // A model's words before or after its answer may have braces of their own.
        let key = output.rfind("\"conflicts\"").and_then(|key| output[..key].rfind('{'));
        let answer = key.and_then(|at| serde_json::Deserializer::from_str(&output[at..]).into_iter().next());
        answer.and_then(Result::ok).ok_or(error.to_string())
    })
}

fn error_in(result: &Value) -> Option<String> {
    let subtype = result["subtype"].as_str().filter(|subtype| subtype.starts_with("error"));
    (result["is_error"] == true || subtype.is_some()).then(|| {
        let said = result["errors"].as_array().into_iter().flatten().chain([&result["result"]]);
        let said = said.filter(|said| !said.is_null());
        let said: Vec<String> =
            said.map(|said| said.as_str().map_or(said.to_string(), String::from)).collect();
        if said.is_empty() { subtype.unwrap_or("it does not say which").into() } else { said.join("; ") }
    })
}
