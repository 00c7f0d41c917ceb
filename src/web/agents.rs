//! The robots.txt product tokens of AI agents, by purpose.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    /// Builds an index that answers are drawn from.
    Search,
    /// Fetches a page because a person asked.
    User,
    /// Collects text to train models.
    Training,
    /// Named in the policy and not in the table of agents.
    Other,
}

impl Purpose {
    pub const NAMED: [Self; 3] = [Self::Search, Self::User, Self::Training];

    pub fn name(self) -> &'static str {
        match self {
            Self::Search => "search",
            Self::User => "user",
            Self::Training => "training",
            Self::Other => "other",
        }
    }
}

use Purpose::{Search, Training, User};

pub const AGENTS: &[(&str, Purpose)] = &[
    ("OAI-SearchBot", Search),
    ("Claude-SearchBot", Search),
    ("PerplexityBot", Search),
    ("Googlebot", Search),
    ("bingbot", Search),
    ("Applebot", Search),
    ("meta-webindexer", Search),
    ("Amzn-SearchBot", Search),
    ("MistralAI-Index", Search),
    ("DuckAssistBot", Search),
    ("ChatGPT-User", User),
    ("Claude-User", User),
    ("Perplexity-User", User),
    ("Google-Agent", User),
    ("Google-GeminiNotebook", User),
    ("meta-externalfetcher", User),
    ("Amzn-User", User),
    ("MistralAI-User", User),
    ("GPTBot", Training),
    ("ClaudeBot", Training),
    ("Google-Extended", Training),
    ("Applebot-Extended", Training),
    ("meta-externalagent", Training),
    ("Amazonbot", Training),
    ("MistralAI-Training", Training),
    ("CCBot", Training),
    ("Bytespider", Training),
];

/// Control tokens exist only in robots.txt: no request ever carries one.
pub fn is_control_token(token: &str) -> bool {
    token.ends_with("-Extended")
}

pub fn is_known(token: &str) -> bool {
    AGENTS
        .iter()
        .any(|(known, _)| known.eq_ignore_ascii_case(token))
}

/// These crawl for web search first, and feed AI answers second.
pub fn indexes_the_web(token: &str) -> bool {
    ["Googlebot", "bingbot", "Applebot"].contains(&token)
}
