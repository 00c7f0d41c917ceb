//! What the policy and the baseline made of a scan.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Kind, Location, Outcome, Scores, named_enum};

named_enum! {
    ViolationKind {
        Regression = "regression",
        Required = "required",
        MinLevel = "min-level",
        Budget = "budget",
        MinScore = "min-score",
        MinPages = "min-pages",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Violation {
    pub kind: ViolationKind,
    pub check: Option<String>,
    pub page: Option<String>,
    /// The threshold that is missed, when no check is at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<String>,
    /// The same words for every page with this fault.
    pub cause: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
}

impl Violation {
    /// The check or the threshold.
    pub fn rule(&self) -> &str {
        self.check
            .as_deref()
            .or(self.threshold.as_deref())
            .unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    /// A policy or a baseline was applied.
    pub applied: bool,
    /// The verdict is `inconclusive`, and `allow_inconclusive` lets it exit 0.
    pub inconclusive_allowed: bool,
    /// The fleet's baseline has no site of this name, so nothing was compared.
    pub missing_from_baseline: bool,
    /// Why the verdict cannot be `pass`.
    pub doubts: Vec<Remark>,
    /// What the policy asks and this kind of target cannot show.
    pub deferred: Vec<Remark>,
    pub waived: Vec<Waived>,
    pub thresholds: Vec<Threshold>,
    /// How the policy is weaker than the base branch's.
    pub loosened: Vec<String>,
    /// Expired or unused waivers, page patterns that matched nothing, and declarations that gate nothing.
    pub policy_notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Remark {
    /// A check id, a threshold's name, or `scan`.
    pub rule: String,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Waived {
    pub check: String,
    pub pages: Vec<String>,
    pub reason: String,
    pub expires: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Threshold {
    pub name: String,
    pub outcome: Outcome,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    pub baseline_url: String,
    pub baseline_kind: Kind,
    /// The baseline's scores over the checks that both sides could measure.
    pub scores_before: Option<Scores>,
    /// This scan's scores over the same checks.
    pub scores_now: Option<Scores>,
    pub level_before: Option<u8>,
    pub new: Vec<Difference>,
    pub fixed: Vec<Difference>,
    pub known: Vec<Difference>,
    pub added_pages: Vec<String>,
    pub removed_pages: Vec<String>,
    /// Pages that both sides discovered and only one fetched.
    pub pages_not_compared: usize,
    /// What changed for an agent, in sentences.
    pub changes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    pub check: String,
    pub pages: Vec<String>,
}
