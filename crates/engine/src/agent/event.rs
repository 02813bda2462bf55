//! The JSON that Claude Code gives a hook.

use std::io::Read;

use ctxgate_context::snapshot::Edit;
use serde_json::Value;

use crate::prelude::*;

/// An edit's event holds the file's whole text, up to three times.
const MAX_BYTES: u64 = 256 * 1024 * 1024;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Trigger {
    /// The agent has written a file.
    Edit,
    /// The agent is about to end its turn.
    Stop,
    /// The same, after a hook has made it go on once. Another word to it could start a loop.
    StopAgain,
    #[default]
    Other,
}

pub struct Event {
    pub(super) trigger: Trigger,
    pub(super) session: Option<String>,
    /// A subagent's id, or nothing for the main agent. Neither hears what the other is told.
    pub(super) agent: String,
    /// The file of an edit.
    pub(super) file: Option<PathBuf>,
    cwd: PathBuf,
    json: Vec<u8>,
}

#[derive(Deserialize)]
struct Fields {
    hook_event_name: String,
    session_id: Option<String>,
    agent_id: Option<String>,
    cwd: Option<PathBuf>,
    stop_hook_active: Option<bool>,
    tool_name: Option<String>,
    tool_input: Option<ToolInput>,
}

#[derive(Deserialize)]
struct ToolInput {
    file_path: Option<PathBuf>,
}

impl Event {
    pub fn read(input: impl Read) -> Result<Self> {
        let mut json = Vec::new();
        input.take(MAX_BYTES).read_to_end(&mut json).context("cannot read the hook's input")?;
        json.drain(..if json.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
        let fields: Fields = serde_json::from_slice(&json).context("the input is not the JSON of a hook")?;
        let trigger = match (&*fields.hook_event_name, fields.tool_name.as_deref()) {
            ("PostToolUse", None | Some("Write" | "Edit" | "MultiEdit")) => Trigger::Edit,
            ("Stop", _) if fields.stop_hook_active == Some(true) => Trigger::StopAgain,
            ("Stop", _) => Trigger::Stop,
            _ => Trigger::Other,
        };
        let cwd = fields.cwd.unwrap_or(".".into());
        let file = fields.tool_input.and_then(|input| input.file_path).map(|file| cwd.join(file));
        let file =
            (trigger == Trigger::Edit).then(|| file.context("the edit's event names no file")).transpose()?;
        let (session, agent) = (fields.session_id, fields.agent_id.unwrap_or_default());
        Ok(Self { trigger, session, agent, file, cwd, json })
    }

    /// Where to look for the repository, in order. The agent may have left it, or deleted its own directory.
    pub(super) fn places(&self) -> Vec<PathBuf> {
        match self.trigger {
            Trigger::Edit => self.file.iter().cloned().collect(),
            Trigger::Stop | Trigger::StopAgain => {
                let launch = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
                [self.cwd.clone()].into_iter().chain(launch).collect()
            }
            Trigger::Other => Vec::new(),
        }
    }

    /// What takes the edited file back to how it was, if the event tells.
    pub(super) fn undoing(&self) -> Option<Edit> {
        let response = &serde_json::from_slice::<Value>(&self.json).ok()?["tool_response"];
        match response["originalFile"].as_str() {
            Some(text) => Some(Edit::Write(text.as_bytes().into())),
            None => (response["type"] == "create").then_some(Edit::Delete),
        }
    }
}
