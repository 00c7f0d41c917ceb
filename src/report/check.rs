//! The result of one check.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{is_false, named_enum};

named_enum! {
    /// Ordered by precedence: a check takes the first outcome that any of its pages has.
    Outcome { Fail = "fail", Unknown = "unknown", Warn = "warn", Pass = "pass", Skip = "skip", Info = "info" }
}

impl Outcome {
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Fail | Self::Warn)
    }
}

named_enum! {
    Standing { Standard = "standard", Draft = "draft", Convention = "convention", Framework = "framework", Heuristic = "heuristic" }
}

named_enum! {
    /// What a check is judged on.
    Scope {
        /// The site as a whole.
        Site = "site",
        /// Each HTML page.
        Pages = "pages",
        /// Each requested path, whatever it answered.
        Paths = "paths",
    }
}

named_enum! {
    /// What a result rests on, where that decides whether two results can be compared.
    Basis {
        /// Something that only production's edge may supply.
        Edge = "edge",
        /// What an API description claims.
        Declared = "declared",
        /// What an action probe saw happen.
        Verified = "verified",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CheckResult {
    pub id: String,
    pub title: String,
    pub outcome: Outcome,
    pub standing: Standing,
    pub scope: Scope,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<u8>,
    /// Added to the pillar on `pass`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bonus: Option<u8>,
    /// How much the overall score would rise if this check passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gain: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// The check judges only what the policy declares.
    #[serde(default, skip_serializing_if = "is_false")]
    pub from_policy: bool,
    /// The policy's `ignore` covers it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub ignored: bool,
    pub clause: String,
    pub citation: String,
    pub observation: String,
    pub remediation: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snippet: Option<Snippet>,
    pub reproduce: String,
    /// Where a finding points when it has no location of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// One for each page that fails, warns or is unknown.
    pub findings: Vec<Finding>,
    /// The outcome of the pages that are neither in `findings` nor in `passed_pages`.
    pub other_pages: Outcome,
    /// The pages that pass, when `other_pages` is not `pass`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passed_pages: Vec<String>,
}

impl CheckResult {
    /// A finding's observation, after its page unless it is about the whole site.
    pub fn message(&self, finding: &Finding) -> String {
        match self.scope == Scope::Site || self.observation == finding.observation {
            true => finding.observation.clone(),
            false => format!(
                "{}: {}",
                crate::common::text::quote(&finding.page),
                finding.observation
            ),
        }
    }

    /// Whether what it judges is in the page itself, and not in a file that names the page.
    pub fn is_about_each_page(&self) -> bool {
        self.scope != Scope::Site && !matches!(self.id.as_str(), "crawl/sitemap" | "crawl/agents")
    }

    /// The part of the id before the slash.
    pub fn group(&self) -> &str {
        self.id.split('/').next().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub page: String,
    pub outcome: Outcome,
    /// The same words for every page with this fault. Never holds a site's text.
    pub cause: Cow<'static, str>,
    pub observation: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// The baseline has the same fault.
    #[serde(default, skip_serializing_if = "is_false")]
    pub known: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    pub waived: bool,
}

/// A place in the repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    pub file: String,
    pub line: u32,
}

/// A fix written for the site's host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Snippet {
    pub host: String,
    /// Where the text goes, or why the host cannot do it.
    pub advice: String,
    pub text: Option<String>,
}
