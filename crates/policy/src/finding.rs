//! What a check reports.

use std::{collections::BTreeSet, fmt::Display};

use ctxgate_context::FileId;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::{
    check_info::{CheckInfo, Declared, Level},
    fix::Fix,
    row::Row,
    spot::Spot,
    text::secrets::Secrets,
};

/// The label of a further place with the same fault.
const AGAIN: &str = "the same again";

/// The commit that brought a finding in.
#[derive(Clone, Serialize)]
pub struct Blame {
    #[serde(rename = "commit")]
    pub id: String,
    #[serde(rename = "commit_subject")]
    pub subject: String,
}

/// What git knows about a name that has gone stale.
#[derive(Clone, Default, Serialize)]
pub struct Removal {
    /// The id of the commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed_in: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<String>,
}

/// What makes two findings the same one. It holds no line and no count.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    pub check: &'static str,
    pub paths: Vec<String>,
    pub subject: String,
    /// Tells findings apart in a comparison, and stays out of the fingerprint.
    pub private: String,
}

#[derive(Clone, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub level: Level,
    pub message: String,
    pub help: String,
    #[serde(flatten)]
    pub spot: Spot,
    pub related: Vec<Spot>,
    /// How many directories it reaches.
    pub directories: usize,
    pub fingerprint: String,
    /// Further lines about the cause.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(rename = "contexts", skip_serializing_if = "Vec::is_empty", serialize_with = "first_rows")]
    pub rows: Vec<Row>,
    #[serde(flatten)]
    pub blame: Option<Blame>,
    #[serde(flatten)]
    pub removal: Removal,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub worktrees: Vec<String>,
    /// Whether it is a model's verdict.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_model: bool,
    #[serde(skip)]
    pub fix: Option<Fix>,
    #[serde(skip)]
    pub identity: Identity,
    /// The file whose reach is this finding's. It is counted only for findings that are reported.
    #[serde(skip)]
    pub file: Option<FileId>,
    /// What is left of the subject when the text is spelled anew, as an import is when it moves. Without it,
    /// a finding follows its text only if that stays the same.
    #[serde(skip)]
    pub gist: Option<String>,
    /// For a cost: the directory whose own instructions cause it. An exception for that file holds under it.
    /// For a finding without a `file`, such as a skill's: the directory in and under which its text can load.
    #[serde(skip)]
    pub home: String,
    #[serde(skip)]
    pub info: &'static CheckInfo,
    /// Whether a policy may lower its level but not raise it.
    #[serde(skip)]
    pub is_capped: bool,
}

/// An edit at the root of a large repository has thousands of rows, in each commit of a log.
fn first_rows<S: serde::Serializer>(rows: &[Row], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(rows.chunk_by(|a, b| a.context == b.context).flat_map(|kind| kind.iter().take(50)))
}

impl Finding {
    pub fn new(check: &(impl Declared + ?Sized), spot: Spot, message: impl Into<String>) -> Self {
        let check = check.info();
        let identity = Identity { check: check.id, paths: vec![spot.path.clone()], ..Identity::default() };
        Self {
            check: check.id,
            level: check.level,
            message: message.into(),
            help: String::new(),
            spot,
            related: Vec::new(),
            directories: 0,
            fingerprint: String::new(),
            notes: Vec::new(),
            rows: Vec::new(),
            blame: None,
            removal: Removal::default(),
            worktrees: Vec::new(),
            by_model: false,
            fix: None,
            identity,
            file: None,
            gist: None,
            home: String::new(),
            info: check,
            is_capped: false,
        }
    }

    /// A finding whose message is the path of its spot, followed by `fault`.
    pub fn about(check: &(impl Declared + ?Sized), spot: Spot, fault: impl Display) -> Self {
        let message = format!("{} {fault}", spot.path);
        Self::new(check, spot, message)
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn subject(mut self, subject: impl Into<String>) -> Self {
        self.identity.subject = subject.into();
        self
    }

    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    pub fn at_most(self, level: Level) -> Self {
        Self { level: self.level.min(level), is_capped: true, ..self }
    }

    pub fn related(mut self, spot: Spot) -> Self {
        self.related.push(spot);
        self
    }

    /// A second place that is as much a part of the fault as the first.
    pub fn against(mut self, spot: Spot) -> Self {
        self.identity.paths.push(spot.path.clone());
        self.identity.paths.sort();
        self.related(spot)
    }

    pub fn reach_of(self, file: FileId) -> Self {
        Self { file: Some(file), ..self }
    }

    pub fn home(self, dir: impl Into<String>) -> Self {
        Self { home: dir.into(), ..self }
    }

    pub fn directories(self, directories: usize) -> Self {
        Self { directories, ..self }
    }

    pub fn fix(self, fix: Option<Fix>) -> Self {
        Self { fix, ..self }
    }

    /// Takes in the places of another finding with the same identity.
    pub fn absorb(&mut self, twin: &Self) {
        const MAX_RELATED: usize = 8;
        match (&mut self.fix, &twin.fix) {
            (Some(own), Some(other)) => own.join(other),
            (own, other) => *own = own.take().or(other.clone()),
        }
        for spot in twin.spots() {
            let is_known = self.spots().any(|own| (&own.path, own.line) == (&spot.path, spot.line));
            if !is_known && self.related.len() < MAX_RELATED {
                self.related.push(Spot { span: None, ..spot.clone().label(AGAIN) });
            }
        }
    }

    /// Whether a plain `ctxgate fix` would try to repair it.
    pub fn is_repairable(&self) -> bool {
        self.fix.as_ref().is_some_and(|fix| !fix.is_on_request)
    }

    /// The command that repairs it, if one does without being asked to.
    pub fn repair_command(&self) -> Option<&'static str> {
        let is_committed = self.removal.removed_in.is_some() || self.blame.is_some();
        let needs_history = self.removal.renamed_to.is_some() && is_committed;
        self.is_repairable().then_some(if needs_history { "ctxgate fix --history" } else { "ctxgate fix" })
    }

    /// The path and the line of each of its spots.
    pub fn places(&self) -> BTreeSet<(String, usize)> {
        self.spots().map(|spot| (spot.path.clone(), spot.line)).collect()
    }

    pub fn spots(&self) -> impl Iterator<Item = &Spot> {
        std::iter::once(&self.spot).chain(&self.related)
    }

    /// Makes it fit to be shown: cuts the excerpts, and masks credentials in everything it says.
    pub fn seal(&mut self) {
        let again = self.related.iter().filter(|spot| spot.label == AGAIN);
        let again: Vec<String> = again.map(|spot| format!("{}:{}", spot.path, spot.line)).collect();
        self.notes.extend((!again.is_empty()).then(|| format!("{AGAIN} at {}", again.join(", "))));
        let mut all = Vec::new();
        for spot in std::iter::once(&mut self.spot).chain(&mut self.related) {
            spot.region = spot.measure();
            if let Some((document, secrets)) = spot.document.clone().zip(spot.secrets()) {
                spot.excerpt = spot.cut_excerpt(&secrets);
                all.push((secrets, document));
            }
        }
        let labels = std::iter::once(&mut self.spot).chain(&mut self.related).map(|spot| &mut spot.label);
        let own = [&mut self.message, &mut self.help, &mut self.identity.subject];
        for text in own.into_iter().chain(&mut self.notes).chain(labels).filter(|text| !text.is_empty()) {
            for (secrets, document) in &all {
                *text = secrets.scrub(&document.source, std::mem::take(text));
            }
            *text = Secrets::mask(text);
        }
        self.fingerprint = self.identity.digest();
    }
}

impl Identity {
    pub fn with_paths<'a>(&'a self, map: impl Fn(&'a str) -> &'a str) -> Self {
        let mut paths: Vec<String> = self.paths.iter().map(|path| map(path).into()).collect();
        paths.sort();
        Self { paths, ..self.clone() }
    }

    pub fn digest(&self) -> String {
        digest(self.paths.iter().map(String::as_str).chain([self.check, &self.subject]))
    }
}

pub fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let hash = parts.into_iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0]));
    hash.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
