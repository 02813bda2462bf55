//! A stand-in for the part of GitHub's REST API that the action uses, on loopback.

use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

pub const TOKEN: &str = "token-for-tests";
pub const BOT: &str = "github-actions[bot]";
const MAX_COMMENT_CHARACTERS: usize = 65_536;

#[derive(Clone, Debug, PartialEq)]
pub struct Comment {
    pub author: String,
    pub body: String,
}

/// Pull request 7 of `acme/shop`.
#[derive(Default)]
pub struct State {
    /// A comment's id is its position.
    pub comments: Vec<Comment>,
    pub labels: Vec<&'static str>,
    /// The commit by which it landed. Without one, every commit belongs to it.
    pub landed_as: Option<String>,
    /// Every request gets a server error.
    pub is_down: bool,
    /// The token is a fork's.
    pub read_only: bool,
    /// The token is this person's, and not the workflow's.
    pub person: Option<&'static str>,
}

pub struct Api {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl Api {
    pub fn start() -> Self {
        let api = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), state: Arc::default() };
        let (server, state, url) = (api.server.clone(), api.state.clone(), api.url());
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let (status, body, next) = state.lock().unwrap().answer(&mut request);
                let header = |name: &str, value: &str| Header::from_bytes(name, value).unwrap();
                let mut response = Response::from_string(body.to_string()).with_status_code(status);
                response.add_header(header("Content-Type", "application/json; charset=utf-8"));
                if let Some(next) = next {
                    response.add_header(header("Link", &format!("<{url}{next}>; rel=\"next\"")));
                }
                request.respond(response).unwrap();
            }
        });
        api
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// The status, the body, and the path of the next page.
type Answer = (u16, Value, Option<String>);

fn refuse(status: u16, message: &str) -> Answer {
    (status, json!({"message": message}), None)
}

impl State {
    fn answer(&mut self, request: &mut Request) -> Answer {
        let carries_token =
            |header: &Header| header.field.equiv("Authorization") && header.value.as_str().ends_with(TOKEN);
        if !request.headers().iter().any(carries_token) {
            return refuse(401, "Requires authentication");
        }
        if self.is_down {
            return refuse(502, "Bad Gateway");
        }
        let sent: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
        let body = sent["body"].as_str().filter(|body| body.chars().count() <= MAX_COMMENT_CHARACTERS);
        let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
        let route: Vec<_> =
            path.strip_prefix("/repos/acme/shop").unwrap_or(path).split('/').skip(1).collect();
        let pull =
            json!({"labels": self.labels.iter().map(|name| json!({"name": name})).collect::<Vec<_>>()});

        match (request.method().as_str(), route.as_slice(), body) {
            ("GET", ["user"], _) => match self.person {
                Some(login) => (200, json!({"login": login}), None),
                None => refuse(403, "Resource not accessible by integration"),
            },
            ("GET", ["pulls", "7"], _) => (200, pull, None),
            ("GET", ["commits", id, "pulls"], _) if self.landed_as.as_ref().is_some_and(|own| own != id) => {
                (200, json!([]), None)
            }
            ("DELETE", ["issues", "7", "labels", name], _) if !self.read_only => {
                let escaped =
                    |label: &str| label.bytes().map(|byte| format!("%{byte:02x}")).collect::<String>();
                self.labels.retain(|label| label != name && escaped(label) != *name);
                (200, json!([]), None)
            }
            ("GET", ["commits", _, "pulls"], _) => (200, json!([pull]), None),
            ("GET", ["issues", "7", "comments"], _) => self.page(path, query),
            ("POST" | "PATCH", ..) if self.read_only => refuse(403, "Resource not accessible by integration"),
            ("POST" | "PATCH", _, None) => refuse(422, "Validation Failed"),
            ("POST", ["issues", "7", "comments"], Some(body)) => {
                self.comments.push(Comment { author: self.person.unwrap_or(BOT).into(), body: body.into() });
                (201, self.comment(self.comments.len() - 1), None)
            }
            // As on GitHub, a token that can write can edit anyone's comment.
            ("PATCH", ["issues", "comments", id], Some(body)) => {
                let id: usize = id.parse().unwrap();
                self.comments[id].body = body.into();
                (200, self.comment(id), None)
            }
            _ => refuse(404, "Not Found"),
        }
    }

    fn page(&self, path: &str, query: &str) -> Answer {
        let number =
            |key: &str| query.split('&').find_map(|pair| pair.strip_prefix(key)?.parse::<usize>().ok());
        let (size, page) = (number("per_page=").unwrap_or(30).min(100), number("page=").unwrap_or(1));
        let ids = (0..self.comments.len()).skip((page - 1) * size).take(size);
        let next =
            (page * size < self.comments.len()).then(|| format!("{path}?per_page={size}&page={}", page + 1));
        (200, ids.map(|id| self.comment(id)).collect(), next)
    }

    fn comment(&self, id: usize) -> Value {
        json!({"id": id, "user": {"login": self.comments[id].author}, "body": self.comments[id].body})
    }
}
