//! The result of one check.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Coverage, Finding, Location, Text};
use crate::util::redaction::site_text::site_text;
use crate::util::serialization::{is_default, named_enum};

named_enum! {
    /// Ordered by precedence: a check takes the first outcome that any of its pages has.
    #[derive(Default)] Outcome { #[default] Fail = "fail", Unknown = "unknown", Warn = "warn", Pass = "pass", Skip = "skip", Info = "info" }
}

impl Outcome {
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Fail | Self::Warn)
    }
}

named_enum! {
    #[derive(Default)] Standing { #[default] Standard = "standard", Draft = "draft", Convention = "convention", Framework = "framework", Heuristic = "heuristic" }
}

impl Standing {
    /// For people, to whom "framework" means the tool that builds their site.
    pub fn in_words(self) -> String {
        if self == Self::Framework {
            "levels".into()
        } else {
            self.to_string()
        }
    }
}

named_enum! {
    /// What a check is judged on.
    #[derive(Default)] Scope {
        /// The site as a whole.
        #[default] Site = "site",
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

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Default)]
#[schemars(rename = "CheckSummary")]
pub struct CheckResult {
    pub id: Text,
    pub title: String,
    /// The worst of its counted findings and unread subjects; else what the check had to judge.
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
    /// The work that meeting it takes, from 1 for a line of text to 5 for a new service.
    #[serde(default, skip_serializing_if = "is_default")]
    pub effort: u8,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// The check judges only what the policy declares.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from_policy: bool,
    /// The policy's `ignore` covers it.
    #[serde(default, skip_serializing_if = "is_default")]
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
    /// Every fault on every subject, by page.
    #[serde(skip)]
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub coverage: Coverage,
}

site_text! { CheckResult {
    site: [findings, coverage, snippet]
    sentences: [observation, reproduce]
    none: [id, title, outcome, standing, scope, points, bonus, gain, level, effort, basis, from_policy, ignored,
        clause, citation, remediation, location]
} }

impl CheckResult {
    /// Its findings, and then what it could not read.
    pub fn findings_and_gaps(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(&self.coverage.unread)
    }

    pub fn findings_and_gaps_mut(&mut self) -> impl Iterator<Item = &mut Finding> {
        self.findings.iter_mut().chain(&mut self.coverage.unread)
    }

    /// The part of the id before the slash.
    pub fn group(&self) -> &str {
        self.id.split('/').next().unwrap_or_default()
    }
}

/// A fix written for the site's host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Snippet {
    pub host: String,
    /// Where the text goes, or why the host cannot do it.
    pub advice: String,
    pub text: Option<String>,
}

site_text! { Snippet { sentences: [text] none: [host, advice] } }
