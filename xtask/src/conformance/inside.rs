//! The half of the recorder that runs in the sandbox: a scripted model API on loopback, and one run
//! of the client against it.
//!
//! It takes a [`Script`] on standard input, and prints a [`Conversation`].

use std::collections::BTreeMap;
use std::io::{self, Read, Seek};
use std::process::{Command, ExitCode, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};
use wait_timeout::ChildExt;

use super::sandbox::{CASE, CLIENT};

/// The hidden task under which xtask starts itself in the sandbox.
pub const TASK: &str = "inside-sandbox";

const TIME_LIMIT: Duration = Duration::from_secs(90);

#[derive(Serialize, Deserialize)]
pub struct Script {
    pub launch: String,
    /// The files that the model asks for, one in each turn.
    pub reads: Vec<String>,
    pub listings: bool,
    pub add_dirs: Vec<String>,
    pub env: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Conversation {
    pub model: String,
    /// The messages of each request: one at launch, and one after each read.
    pub requests: Vec<Value>,
}

pub fn run() -> Result<ExitCode> {
    let script: Script = serde_json::from_reader(io::stdin())?;
    let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
    let (printed, turns) = thread::scope(|scope| {
        let api = scope.spawn(|| serve(&server, &script.reads));
        let printed = run_client(&script, &format!("http://{}", server.server_addr()));
        server.unblock();
        (printed, api.join())
    });
    let (printed, turns) = (printed?, turns.map_err(|_| anyhow!("the scripted API panicked"))??);
    let expected = script.reads.len() + 1;
    let taken = turns.requests.len();
    ensure!(taken == expected, "the client took {taken} turns of {expected}: {printed}");
    println!("{}", serde_json::to_string(&turns)?);
    Ok(ExitCode::SUCCESS)
}

/// Returns all that the client printed.
fn run_client(script: &Script, api: &str) -> Result<String> {
    let mut log = tempfile::tempfile()?;
    let tools = if script.listings { "Read,Skill,Agent" } else { "Read" };
    let mut client = Command::new(CLIENT)
        .args(["--print", "go", "--tools", tools, "--allowedTools", tools, "--no-session-persistence"])
        .args(script.add_dirs.iter().flat_map(|dir| ["--add-dir", dir]))
        .current_dir(&script.launch)
        .env_clear()
        .envs([
            ("PATH", "/usr/bin:/bin"),
            ("HOME", &format!("{CASE}/home")),
            ("ANTHROPIC_BASE_URL", api),
            ("ANTHROPIC_API_KEY", "placeholder"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
        ])
        .envs(&script.env)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?)
        .spawn()
        .with_context(|| format!("cannot start the client in {}", script.launch))?;
    // A client that hangs dies with the sandbox.
    ensure!(client.wait_timeout(TIME_LIMIT)?.is_some(), "the client did not finish in {TIME_LIMIT:?}");
    let mut printed = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut printed)?;
    Ok(String::from_utf8_lossy(&printed).into_owned())
}

/// Answers until the server is unblocked.
fn serve(server: &Server, reads: &[String]) -> Result<Conversation> {
    let (mut model, mut turns) = (String::new(), Vec::new());
    for mut request in server.incoming_requests() {
        let mut body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
        let (kind, text) = if request.url().contains("count_tokens") {
            ("application/json", json!({"input_tokens": 1}).to_string())
        } else if body["messages"].is_null() {
            ("application/json", "{}".to_owned())
        } else if body["tools"].as_array().into_iter().flatten().any(|tool| tool["name"] == "Read") {
            model = body["model"].as_str().unwrap_or_default().into();
            turns.push(body["messages"].take());
            ("text/event-stream", reply(turns.len(), reads.get(turns.len() - 1)))
        } else {
            // A request on the side, such as for a title.
            ("text/event-stream", reply(0, None))
        };
        let header = Header::from_bytes("content-type", kind).map_err(|()| anyhow!("bad header"))?;
        request.respond(Response::from_string(text).with_header(header))?;
    }
    Ok(Conversation { model, requests: turns })
}

/// A streamed message that calls `Read` on a file, or ends the conversation.
fn reply(turn: usize, read: Option<&String>) -> String {
    let (block, delta, stop_reason) = match read {
        Some(file) => (
            json!({"type": "tool_use", "id": format!("toolu_{turn}"), "name": "Read", "input": {}}),
            json!({"type": "input_json_delta", "partial_json": json!({"file_path": file}).to_string()}),
            "tool_use",
        ),
        None => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": "done"}), "end_turn")
        }
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({
        "id": format!("msg_{turn}"), "type": "message", "role": "assistant", "model": "scripted",
        "content": [], "usage": usage,
    });
    let events = [
        ("message_start", json!({"message": message})),
        ("content_block_start", json!({"index": 0, "content_block": block})),
        ("content_block_delta", json!({"index": 0, "delta": delta})),
        ("content_block_stop", json!({"index": 0})),
        ("message_delta", json!({"delta": {"stop_reason": stop_reason}, "usage": usage})),
        ("message_stop", json!({})),
    ];
    let frame = |(name, mut data): (&str, Value)| {
        data["type"] = name.into();
        format!("event: {name}\ndata: {data}\n\n")
    };
    events.map(frame).concat()
}
