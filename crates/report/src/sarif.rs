//! SARIF 2.1.0, for code scanning.

use ctxgate_checks::infos;
use ctxgate_context::AbsPath;
use ctxgate_policy::{Finding, Spot};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::text::{full_message, plain};

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// In a message, brackets would start a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") })
}

fn location(spot: &Spot) -> Value {
    let path = utf8_percent_encode(spot.path.trim_start_matches('/'), IN_PATH);
    let artifact = match AbsPath::is_absolute(&spot.path) {
        true => json!({ "uri": format!("file:///{path}") }),
        false => json!({ "uri": path.to_string(), "uriBaseId": "%SRCROOT%" }),
    };
    json!({ "physicalLocation": { "artifactLocation": artifact, "region": { "startLine": spot.line } } })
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

pub(crate) fn render(findings: &[Finding]) -> String {
    let rules = infos().iter().map(|check| {
        json!({
            "id": check.id,
            "shortDescription": { "text": check.summary() },
            "fullDescription": { "text": check.summary() },
            "help": { "text": check.manual(), "markdown": check.manual() },
            "defaultConfiguration": { "level": check.level.name() },
        })
    });
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "ctxgate", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>() } },
            "results": findings.iter().map(result).collect::<Vec<_>>(),
        }],
    });
    format!("{log:#}\n")
}
