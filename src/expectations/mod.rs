//! What a policy says the site should hold: the part of it that collecting and checking need.

pub mod requests;

use globset::{GlobBuilder, GlobMatcher};
use url::Url;

use self::requests::{Action, Call};
use crate::hosts::Host;
use crate::parse::html::Selector;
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
    /// `[fix] exclude`.
    pub not_to_fix: Vec<PathPattern>,
    /// `[fix] title`.
    pub title: Option<String>,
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
