//! GitHub's and GitLab's APIs on loopback, with their documented limits.

use std::io::Read;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::history::History;
use super::{Project, Reply, Request, Server};

pub const TOKEN: &str = "workflow-token";
pub const FORK_TOKEN: &str = "read-only-token";
pub const HEAD: &str = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";
pub const BASE: &str = "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb";

#[derive(Default)]
pub struct State {
    /// On pull request 7.
    pub comments: Vec<Value>,
    pub issues: Vec<Value>,
    /// Each upload's request, with its SARIF unpacked.
    pub uploads: Vec<Value>,
    pub base_workflow: &'static str,
    pub base_policy: Option<String>,
    /// Of pull request 7, as it is now.
    pub description: String,
    /// Of pull request 6, which is merged.
    pub earlier_description: String,
    pub changed_files: Vec<&'static str>,
    /// How many requests are still to be turned away by a rate limit.
    pub limited: usize,
    pub processing_error: Option<&'static str>,
    /// A fork's commit is not listed with its pull request.
    pub from_fork: bool,
    pub history: History,
    polls: usize,
}

pub struct Forge {
    pub server: Server,
    state: Arc<Mutex<State>>,
}

impl Forge {
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        Self {
            server: Server::start(move |request| shared.lock().unwrap().answer(request)),
            state,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// With a path, as GitHub Enterprise Server's has.
    pub fn api_url(&self) -> String {
        format!("{}/api/v3", self.server.origin)
    }

    /// Gives the project the variables of a workflow run.
    pub fn workflow(&self, project: Project, event: &Value) -> Project {
        project.write("event.json", event.to_string());
        let project = project
            .env("GITHUB_API_URL", &self.api_url())
            .env("GITHUB_REPOSITORY", "o/r")
            .env("GITHUB_TOKEN", TOKEN);
        project
            .env("GITHUB_EVENT_PATH", "event.json")
            .env("GITHUB_SHA", HEAD)
            .env("GITHUB_REF", "refs/pull/7/merge")
    }

    pub fn bodies(&self) -> Vec<String> {
        self.state()
            .comments
            .iter()
            .map(|comment| comment["body"].as_str().unwrap().to_owned())
            .collect()
    }
}

pub fn pull_request_event() -> Value {
    json!({ "pull_request": { "number": 7, "head": { "sha": HEAD, "ref": "change" }, "base": { "sha": BASE, "ref": "main" } } })
}

fn refusal(status: u16, message: &str) -> Reply {
    Reply::json(json!({ "message": message })).code(status)
}

impl State {
    pub fn add_comment(&mut self, login: &str, body: &str) {
        let author_id = if login == "github-actions[bot]" { 1 } else { 2 };
        self.comments.push(json!({ "id": self.comments.len(), "body": body, "user": { "login": login }, "author": { "id": author_id } }));
    }

    fn answer(&mut self, request: &Request) -> Reply {
        if let Some(reply) = self.history.store(request) {
            return reply;
        }
        let token = request
            .header("authorization")
            .strip_prefix("Bearer ")
            .unwrap_or(request.header("private-token"));
        if self.limited > 0 {
            self.limited -= 1;
            return refusal(403, "You have exceeded a secondary rate limit")
                .with("retry-after", "1");
        }
        if request.header("user-agent").is_empty() || ![TOKEN, FORK_TOKEN].contains(&token) {
            return refusal(401, "Bad credentials");
        }
        if token == FORK_TOKEN && request.method != "GET" || request.path == "/api/v3/user" {
            return refusal(403, "Resource not accessible by integration");
        }
        let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let text = body["body"].as_str().unwrap_or_default();
        let path = ["/api/v3/repos/o/r/", "/api/v4/projects/5/", "/api/v4/"]
            .iter()
            .find_map(|start| request.path.strip_prefix(start))
            .unwrap_or_default();
        if let Some(reply) = self.history.answer(request, path) {
            return reply;
        }
        let pull = |number: u32, state: &str, head: &str| json!({ "number": number, "state": state, "head": { "sha": head }, "base": { "sha": BASE } });
        match (
            request.method.as_str(),
            &path.split('/').collect::<Vec<_>>()[..],
        ) {
            _ if text.len() > 65_536 => {
                refusal(422, "Body is too long (maximum is 65536 characters)")
            }
            _ if text.lines().any(|line| line.starts_with('/')) => {
                refusal(500, "A quick action was run")
            }
            ("GET", ["pulls", "7"]) => {
                let mut own = pull(7, "open", HEAD);
                own["body"] = json!(self.description);
                Reply::json(own)
            }
            ("GET", ["pulls", "6"]) => Reply::json(json!({ "body": self.earlier_description })),
            ("GET", ["merge_requests", "7"]) => {
                Reply::json(json!({ "description": self.description }))
            }
            ("GET", ["pulls", "7", "files"]) => Reply::json(
                self.changed_files
                    .iter()
                    .map(|name| json!({ "filename": name }))
                    .collect::<Value>(),
            ),
            ("GET", ["issues"]) => paged(request, &self.issues, |page| page),
            ("POST", ["issues"]) => {
                self.issues.push(json!({ "number": self.issues.len(), "state": "open", "title": body["title"], "body": text, "user": { "login": "github-actions[bot]" } }));
                Reply::json("{}").code(201)
            }
            ("PATCH", ["issues", number]) => {
                let issue = &mut self.issues[number.parse::<usize>().unwrap()];
                (issue["state"], issue["body"]) = (body["state"].clone(), text.into());
                Reply::json("{}")
            }
            ("GET", ["user"]) => Reply::json(json!({ "id": 1 })),
            ("GET", ["issues", "7", "comments"] | ["merge_requests", "7", "notes"]) => {
                paged(request, &self.comments, |page| page)
            }
            ("POST", ["issues", "7", "comments"] | ["merge_requests", "7", "notes"]) => {
                self.add_comment("github-actions[bot]", text);
                Reply::json("{}").code(201)
            }
            ("PATCH", ["issues", "comments", id])
            | ("PUT", ["merge_requests", "7", "notes", id]) => {
                self.comments[id.parse::<usize>().unwrap()]["body"] = text.into();
                Reply::json("{}")
            }
            ("GET", ["commits", HEAD, "pulls"]) if !self.from_fork => Reply::json(json!([
                pull(3, "closed", HEAD),
                pull(5, "open", BASE),
                pull(7, "open", HEAD)
            ])),
            ("GET", ["commits", BASE, "pulls"]) => Reply::json(
                json!([{ "number": 5 }, { "number": 6, "merged_at": "2026-01-01T00:00:00Z" }]),
            ),
            ("GET", ["commits", _, "pulls"]) => Reply::json("[]"),
            ("GET", ["pulls"]) if request.query.contains("head=forker:change") => {
                Reply::json(json!([pull(7, "open", HEAD)]))
            }
            ("GET", ["contents", "readygate.toml"])
                if request.query == format!("ref={BASE}") && self.base_policy.is_some() =>
            {
                Reply::json(
                    json!({ "content": STANDARD.encode(self.base_policy.as_ref().unwrap()) }),
                )
            }
            ("GET", ["contents", ".github", "workflows", "gate.yml"]) => {
                Reply::json(json!({ "content": STANDARD.encode(self.base_workflow) }))
            }
            ("POST", ["code-scanning", "sarifs"]) => self.accept_upload(body),
            ("GET", ["code-scanning", "sarifs", "upload-1"]) => {
                self.polls += 1;
                let status = if self.polls == 1 {
                    "pending"
                } else if self.processing_error.is_some() {
                    "failed"
                } else {
                    "complete"
                };
                Reply::json(
                    json!({ "processing_status": status, "errors": self.processing_error.map(|error| [error]) }),
                )
            }
            _ => refusal(404, "Not Found"),
        }
    }

    fn accept_upload(&mut self, mut body: Value) -> Reply {
        let (gzipped, mut text) = (
            STANDARD.decode(body["sarif"].as_str().unwrap()).unwrap(),
            String::new(),
        );
        flate2::read::GzDecoder::new(&gzipped[..])
            .read_to_string(&mut text)
            .unwrap();
        body["sarif"] = serde_json::from_str(&text).unwrap();
        let runs = body["sarif"]["runs"].as_array().unwrap();
        if gzipped.len() > 10_000_000
            || !(1..=20).contains(&runs.len())
            || !body["ref"].as_str().unwrap().starts_with("refs/")
        {
            return refusal(422, "Invalid request");
        }
        let results = || {
            runs.iter()
                .flat_map(|run| run["results"].as_array().unwrap())
        };
        let in_repository = |result: &Value| {
            result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
                .as_str()
                .is_some_and(|uri| !uri.contains(':') && !uri.is_empty())
        };
        if !results().all(in_repository) || results().count() > 25_000 * runs.len() {
            self.processing_error = Some("locationFromSarifResult: expected artifact location");
        }
        self.uploads.push(body);
        Reply::json(json!({ "id": "upload-1" })).code(202)
    }
}

/// `wrap` makes the answer from one page's items.
pub fn paged(request: &Request, items: &[Value], wrap: fn(Value) -> Value) -> Reply {
    let number = |name: &str| {
        request
            .query
            .split('&')
            .find_map(|pair| pair.strip_prefix(name)?.parse::<usize>().ok())
    };
    let (size, page) = (
        number("per_page=").unwrap_or(30).min(100),
        number("page=").unwrap_or(1),
    );
    let reply = Reply::json(wrap(
        items
            .iter()
            .skip((page - 1) * size)
            .take(size)
            .cloned()
            .collect(),
    ));
    let query = request.query.split("&page=").next().unwrap();
    let next = format!(
        "<http://{}{}?{query}&page={}>; rel=\"next\"",
        request.header("host"),
        request.path,
        page + 1
    );
    if page * size < items.len() {
        reply.with("link", &next)
    } else {
        reply
    }
}
