//! A plan file: the moves that someone has decided on.

use std::fmt;

use ctxgate_context::document::decode;
use serde::{Deserialize, Serialize};
use toml::Spanned;

/// Each move is tried against every other, and nobody reads a longer plan.
const MAX_MOVES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Destination {
    /// A rule with `paths`.
    Rule,
    /// A directory's own instruction file.
    Package,
    Skill,
    /// A document, with one line that points to it.
    Pointer,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Move {
    pub file: String,
    /// Of a heading, before any move. Without it the whole file moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    pub to: Destination,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

impl Move {
    /// Why its keys do not fit its destination, if they do not.
    fn mistake(&self) -> Option<&'static str> {
        let description = self.description.as_deref().filter(|text| !text.trim().is_empty());
        let mut texts = self.paths.iter().chain(&self.target).chain(&self.description);
        Some(match self.to {
            _ if texts.any(|text| text.trim().contains(char::is_control)) => {
                "`paths`, `target` and `description` must each be one line"
            }
            Destination::Rule if self.paths.is_empty() => "a move to a rule needs `paths`",
            Destination::Package if self.target.is_none() => {
                "a move to a package needs its directory as `target`"
            }
            Destination::Skill if description.is_none() => {
                "a move to a skill needs a `description`, which tells Claude when to read it"
            }
            to if to != Destination::Rule && !self.paths.is_empty() => "only a move to a rule takes `paths`",
            _ => return None,
        })
    }

    /// Where the text goes, in a few words.
    pub fn summary(&self) -> String {
        let target = self.target.as_deref();
        match self.to {
            Destination::Rule => format!("a rule for {}", self.paths.join(", ")),
            Destination::Package => format!("the instructions of {}/", target.unwrap_or_default()),
            Destination::Skill => "a skill".into(),
            Destination::Pointer => format!("{}, behind a pointer", target.unwrap_or("a document")),
        }
    }
}

/// As a table of a plan file.
impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[[move]]\n{}", toml::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// Why a plan cannot be carried out.
pub struct Refusal {
    /// The index of the move that is to blame.
    pub index: usize,
    pub why: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{name}:{line}: {message}")]
pub struct PlanError {
    name: String,
    line: usize,
    message: String,
}

pub struct Plan {
    pub moves: Vec<Move>,
    name: String,
    /// The line of each move in the plan file.
    lines: Vec<usize>,
}

impl Plan {
    /// `name` is the plan file's, for messages.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, PlanError> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct File {
            #[serde(default, rename = "move")]
            moves: Vec<Spanned<Move>>,
        }
        let source = decode(bytes);
        let line_of = |at: usize| 1 + source.bytes().take(at).filter(|&byte| byte == b'\n').count();
        let error = |at, message: String| PlanError { name: name.into(), line: line_of(at), message };
        let file: File = toml::from_str(&source).map_err(|said: toml::de::Error| {
            let message =
                said.message().trim_end().replace(" field ", " key ").replace(" variant ", " value ");
            error(said.span().unwrap_or_default().start, message.replace("usize", "a line number"))
        })?;
        if let Some(extra) = file.moves.get(MAX_MOVES) {
            return Err(error(extra.span().start, format!("a plan may have at most {MAX_MOVES} moves")));
        }
        let mut plan = Self { moves: Vec::new(), name: name.into(), lines: Vec::new() };
        for one in file.moves {
            if let Some(mistake) = one.get_ref().mistake() {
                return Err(error(one.span().start, mistake.into()));
            }
            plan.lines.push(line_of(one.span().start));
            plan.moves.push(one.into_inner());
        }
        Ok(plan)
    }

    /// An error at the move with this index.
    pub fn error(&self, index: usize, why: &str) -> PlanError {
        let Move { file, line, .. } = &self.moves[index];
        let place = line.map_or(file.clone(), |line| format!("{file}:{line}"));
        let message = format!("cannot move {place}: {why}");
        PlanError { name: self.name.clone(), line: self.lines[index], message }
    }
}
