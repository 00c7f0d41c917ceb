//! The requests that a policy declares: actions with their steps, and calls.

use crate::util::text::pattern;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub name: String,
    pub request: Step,
    pub token_env: Option<String>,
    pub weak_token_env: Option<String>,
    pub token_place: TokenPlace,
    pub id: String,
    pub risky: bool,
    pub confirm: Option<Step>,
    pub done: Option<Done>,
    pub undo: Option<Step>,
    pub audit: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub method: String,
    pub path: String,
    pub headers: Vec<(String, String)>,
    pub json: Option<Value>,
    pub form: Option<Vec<(String, String)>>,
    /// Each placeholder that its answer fills, with a JSON pointer.
    pub captures: Vec<(String, String)>,
}

/// How an action's token is sent.
#[derive(Clone, Debug, PartialEq)]
pub enum TokenPlace {
    Bearer,
    Header(String),
    Query(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub name: String,
    pub callee: Callee,
    pub contains: Option<String>,
    /// A JSON pointer, and the value there.
    pub equals: Option<(String, Value)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Callee {
    /// For a GET. It may have a query.
    Path(String),
    Tool {
        name: String,
        arguments: Value,
    },
}

/// `{name}` in an action's step. One in double braces stands for itself in single ones.
pub static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\{(\{[A-Za-z_]\w*\})\}|\{([A-Za-z_]\w*)\}"));

#[derive(Clone, Debug, PartialEq)]
pub struct Done {
    pub path: String,
    pub pointer: String,
    pub equals: Value,
}
