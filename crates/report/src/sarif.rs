//! SARIF 2.1.0, for code scanning.

use ctxgate_checks::infos;
use ctxgate_policy::{Region, Spot};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::{prelude::*, text::full_message};

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// In a message, brackets would start a link and braces a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": literal_braces(&text) })
}

fn literal_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn location(spot: &Spot) -> Value {
    let path = utf8_percent_encode(spot.path.trim_start_matches('/'), IN_PATH);
    let artifact = match AbsPath::is_absolute(&spot.path) {
        true => json!({ "uri": format!("file:///{path}") }),
        false => json!({ "uri": path.to_string(), "uriBaseId": "%SRCROOT%" }),
    };
    // GitHub wants all four numbers, so a finding about a whole file points at its start.
    let Region { start_column, end_line, end_column } =
        spot.region.unwrap_or(Region { start_column: 1, end_line: spot.line, end_column: 1 });
    let region = json!({ "startLine": spot.line, "startColumn": start_column, "endLine": end_line, "endColumn": end_column });
    json!({ "physicalLocation": { "artifactLocation": artifact, "region": region } })
}

fn result(finding: &Finding) -> Value {
    let related = finding.related.iter().enumerate().map(|(at, spot)| {
        let mut related = location(spot);
        related["id"] = json!(at + 1);
        related["message"] =
            message(&plain(if spot.label.is_empty() { "the other place" } else { &spot.label }));
        related
    });
    json!({
        "ruleId": finding.check,
        "ruleIndex": infos().iter().position(|check| check.id == finding.check),
        "level": finding.level.name(),
        "message": message(&full_message(finding)),
        "locations": [location(&finding.spot)],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": { "ctxgate/v1": finding.fingerprint },
        "properties": { "directories": finding.directories },
    })
}

pub(crate) fn render(check: &crate::model::Check) -> String {
    let rules = infos().iter().map(|check| {
        json!({
            "id": check.id,
            "shortDescription": { "text": literal_braces(&check.summary()) },
            "fullDescription": { "text": literal_braces(&check.summary()) },
            "help": { "text": literal_braces(&check.manual()), "markdown": literal_braces(&check.manual()) },
            "defaultConfiguration": { "level": check.level.name() },
        })
    });
    let mut log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "ctxgate", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>() } },
            "columnKind": "utf16CodeUnits",
            "results": check.findings.iter().map(result).collect::<Vec<_>>(),
        }],
    });
    if let Some(comparison) = &check.comparison {
        log["runs"][0]["properties"] = json!(comparison);
        // Code scanning closes the alerts that an upload of the same category lacks, and this has only new ones.
        log["runs"][0]["automationDetails"] = json!({ "id": "ctxgate-regressions/" });
    }
    format!("{log:#}\n")
}
