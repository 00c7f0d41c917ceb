//! What a policy says the site should hold: the part of it that collecting and checking need.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;
use serde_json::Value;
use url::Url;

use crate::hosts::Host;
use crate::parse::html::Selector;
use crate::text::pattern;
use crate::web::agents::{AGENTS, Purpose};
use crate::web::page_path;

/// What a page's path stands for in `source`.
pub const PATH_PLACEHOLDER: &str = "{path}";

#[derive(Clone, Debug, Default)]
pub struct Expectations {
    pub production_url: Option<Url>,
    pub host: Option<&'static dyn Host>,
    pub exclude: Vec<PathPattern>,
    /// `[fix] public`.
    pub public: Option<Vec<PathPattern>>,
    /// Those of `[reading]`.
    pub selectors: Vec<Selector>,
    pub agents: AgentWishes,
    pub pages: Vec<PageWishes>,
    pub questions: Vec<Question>,
    pub actions: Vec<Action>,
    pub calls: Vec<Call>,
    pub min_text_density: Option<f64>,
    pub max_characters: Option<usize>,
    pub hidden_by_meta: bool,
    pub hidden_by_robots: bool,
    /// A preview's host may hide it with a header or a login, which says nothing about production.
    pub hidden_by_header: bool,
}

impl Expectations {
    /// Pages that are always scanned.
    pub fn key_pages(&self) -> impl Iterator<Item = &str> {
        let plain = self
            .pages
            .iter()
            .filter(|page| page.path.is_plain())
            .map(|page| page.path.text.as_str());
        plain.chain(self.questions.iter().map(|question| question.page.as_str()))
    }

    pub fn for_page<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a PageWishes> {
        self.pages
            .iter()
            .filter(move |page| page.path.matches(path))
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.exclude.iter().any(|pattern| pattern.matches(path))
    }
}

/// A page path or a glob of them, in which `*` stays within one segment and `**` does not.
#[derive(Clone, Debug)]
pub struct PathPattern {
    pub text: String,
    glob: Option<GlobMatcher>,
}

impl PathPattern {
    pub fn new(text: &str) -> Result<Self, globset::Error> {
        let text = page_path::readable(text).into_owned();
        let glob = text.contains(['*', '?', '[', '{']).then(|| {
            GlobBuilder::new(&text)
                .literal_separator(true)
                .backslash_escape(true)
                .build()
        });
        Ok(Self {
            glob: glob.transpose()?.map(|glob| glob.compile_matcher()),
            text,
        })
    }

    pub fn is_plain(&self) -> bool {
        self.glob.is_none()
    }

    pub fn matches(&self, path: &str) -> bool {
        let key = page_path::key(path);
        match &self.glob {
            None => page_path::key(&self.text) == key,
            Some(glob) => {
                glob.is_match(path)
                    || glob.is_match(key)
                    || self.text.ends_with("/**") && glob.is_match(format!("{key}/"))
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct AgentWishes {
    /// Purposes or product tokens.
    pub allow: Vec<String>,
    pub block: Vec<String>,
    pub closed: Vec<String>,
}

impl AgentWishes {
    /// Whether the policy wants this agent let in, if it says. A token wins over a purpose.
    pub fn wants_allowed(&self, token: &str, purpose: Purpose) -> Option<bool> {
        [token, purpose.name()].into_iter().find_map(|name| {
            let names = |list: &[String]| list.iter().any(|entry| entry.eq_ignore_ascii_case(name));
            (names(&self.allow) || names(&self.block)).then(|| names(&self.allow))
        })
    }

    pub fn closes(&self, path: &str) -> bool {
        self.closed.iter().any(|closed| {
            path.starts_with(closed.as_str()) || page_path::key(closed) == page_path::key(path)
        })
    }

    /// The known agents, then any other token that the policy names.
    pub fn agents(&self) -> Vec<(&str, Purpose)> {
        let mut agents: Vec<(&str, Purpose)> = AGENTS.to_vec();
        for name in self.allow.iter().chain(&self.block) {
            let is_purpose = Purpose::NAMED
                .iter()
                .any(|purpose| purpose.name().eq_ignore_ascii_case(name));
            if !is_purpose
                && !agents
                    .iter()
                    .any(|(token, _)| token.eq_ignore_ascii_case(name))
            {
                agents.push((name, Purpose::Other));
            }
        }
        agents
    }
}

#[derive(Clone, Debug)]
pub struct PageWishes {
    pub path: PathPattern,
    pub types: Vec<String>,
    pub text: Vec<String>,
    pub terms: Vec<String>,
    pub source: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub page: String,
    pub ask: String,
    pub expect: Vec<String>,
}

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
