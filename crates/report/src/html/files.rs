//! What the map says about one instruction file, and what it must not say.

use ctxgate_context::{Scope, document::Section};
use ctxgate_policy::is_credential_file;

use crate::{model::Scan, prelude::*};

const SECTIONS: usize = 12;
const HEADING_CHARS: usize = 120;

#[derive(Serialize)]
pub(super) struct File {
    path: String,
    scope: Scope,
    tokens: Tokens,
    /// The part of the recent tasks that load it, if there is history.
    task_share: Option<f64>,
    /// Its `paths`, if it is scoped.
    patterns: Vec<String>,
    /// The costliest, each as its heading, line and tokens.
    sections: Vec<(String, usize, Tokens)>,
    /// What `slim` suggests, costliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    moves: Vec<Suggestion>,
    /// Why there are no sections.
    #[serde(skip_serializing_if = "Option::is_none")]
    withheld: Option<Withheld>,
}

#[derive(Serialize)]
struct Suggestion {
    /// Empty for the whole file.
    heading: String,
    tokens: Tokens,
    to: String,
    evidence: String,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Withheld {
    Credentials,
    Personal,
}

impl File {
    /// `has_secret_name` tells whether a link to it is named like a file of credentials.
    pub fn new(scan: &Scan, id: FileId, has_secret_name: bool) -> Self {
        let world = scan.world;
        let (document, path) = (world.document(id), world.show(id));
        let withheld = if has_secret_name || is_credential_file(&path) {
            Some(Withheld::Credentials)
        } else {
            world.is_personal(id).then_some(Withheld::Personal)
        };
        let masked = Masked::new(&[], document);
        let mut sections = if withheld.is_some() { Vec::new() } else { masked.sections() };
        // A title that all other headings stand under would only repeat the file's own figure.
        let is_title = |section: &Section| {
            !section.heading.starts_with("##") && section.tokens.0 * 100 >= document.tokens().0 * 98
        };
        if sections.len() > 1 {
            sections.retain(|section| !is_title(section));
        }
        sections.sort_by_key(|section| Reverse(section.tokens));
        let shown = |Section { heading, line, tokens, .. }| {
            (clip(&heading, HEADING_CHARS).into_owned(), line, tokens)
        };
        let units = scan.suggestions.iter().filter(|unit| unit.path == path && withheld.is_none());
        let moves = units.filter_map(|unit| {
            Some(Suggestion {
                heading: clip(&unit.heading, HEADING_CHARS).into_owned(),
                tokens: unit.tokens,
                to: masked.quotation(&unit.suggestion.as_ref()?.summary()),
                evidence: masked.quotation(&unit.evidence.join("; ")),
            })
        });
        Self {
            moves: moves.collect(),
            path,
            scope: world.layout().file(id).scope,
            tokens: document.tokens(),
            task_share: scan.task_loads.as_ref().map(|loads| loads.share(id)),
            patterns: document.paths().iter().map(|pattern| masked.quotation(&pattern.written)).collect(),
            sections: sections.into_iter().take(SECTIONS).map(shown).collect(),
            withheld,
        }
    }
}
