//! What the policy and the baseline made of a scan.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::VerdictKind;
use crate::snapshot::{CheckResult, Finding, Kind, Outcome, Scores, Snapshot, Text};
use crate::util::redaction::site_text::site_text;
use crate::util::serialization::{is_default, named_enum};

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

/// A finding that the gate objects to, and on what ground.
#[derive(Clone, Debug)]
pub struct Violation {
    pub kind: ViolationKind,
    /// A check's id, or a threshold's name.
    pub rule: Text,
    pub is_threshold: bool,
    pub finding: Finding,
    /// The id of its cause: of all violations with this rule and fault. A consequence has that of what it follows from.
    pub id: Text,
}

site_text! { Violation { site: [finding] none: [kind, rule, is_threshold, id] } }

impl Violation {
    pub fn new(kind: ViolationKind, check: &Text, finding: Finding) -> Self {
        Self {
            kind,
            rule: check.clone(),
            is_threshold: false,
            finding,
            id: Text::default(),
        }
    }

    /// None for a threshold, which is about no page.
    pub fn page(&self) -> Option<&str> {
        (!self.is_threshold).then_some(&self.finding.page)
    }

    /// What the violations of one cause have in common.
    pub fn cause(&self) -> (&str, &str) {
        (&self.rule, &self.finding.fault.code)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    /// A policy or a baseline was applied.
    pub applied: bool,
    /// The verdict is `inconclusive`, and `allow_inconclusive` lets it exit 0.
    pub inconclusive_allowed: bool,
    /// The policy lets an inconclusive verdict exit 0, and nothing in this scan rules that out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub excuses_doubts: bool,
    /// The `name` of the policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy_name: Option<String>,
    /// It shares its policy with other sites.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_in_a_fleet: bool,
    /// A line in a pull request's description accepts nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description_is_off: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<Acceptance>,
    /// Ids that were offered, and accept nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_accepted: Vec<String>,
    /// The fleet's baseline has no site of this name, so nothing was compared.
    pub missing_from_baseline: bool,
    /// What came of `--baseline auto`, where it is not simply the base's report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline_note: Option<String>,
    /// Where the CI service keeps the HTML report. It is not stored, so that a forged report can put no link in a comment.
    #[serde(skip)]
    pub report_url: Option<String>,
    /// With `--history`, the site's runs. The last is this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<super::PastRun>,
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

site_text! { Gate {
    site: [doubts, deferred, waived]
    none: [history, report_url, applied, inconclusive_allowed, excuses_doubts, policy_name, is_in_a_fleet, description_is_off, accepted,
        not_accepted, missing_from_baseline, baseline_note, thresholds, loosened, policy_notes]
} }

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Remark {
    /// A check id, a threshold's name, `scan` or `baseline`.
    pub rule: String,
    pub message: String,
}

site_text! { Remark { sentences: [message] none: [rule] } }

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Acceptance {
    pub id: String,
    /// Where it was given.
    pub way: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Waived {
    /// A digest of what the waiver covers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub waiver: String,
    pub check: String,
    pub pages: Vec<String>,
    pub reason: String,
    pub expires: Option<String>,
}

site_text! { Waived { site: [pages] none: [waiver, check, reason, expires] } }

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Threshold {
    pub name: String,
    pub outcome: Outcome,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ComparisonSummary")]
pub struct Comparison {
    pub baseline_url: String,
    pub baseline_kind: Kind,
    /// The commit from which the repository's diff was taken. Without it, edits could not be told from accidents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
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
    /// Pages that both sides discovered and only one fetched, or that the baseline answered with a server error.
    pub pages_not_compared: usize,
    /// What changed for an agent, in sentences.
    pub changes: Vec<String>,
    /// What an API or an MCP server has gained, deprecated or changed without breaking a caller, in sentences.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub api_changelog: Vec<String>,
    /// New findings that do not block.
    #[serde(skip)]
    pub advice: Vec<Violation>,
    /// The pages that read differently, those that block first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<ReadingChange>,
}

site_text! { Comparison {
    site: [new, fixed, known, added_pages, removed_pages, advice, readings]
    sentences: [changes, api_changelog]
    none: [since, baseline_url, baseline_kind, scores_before, scores_now, level_before, pages_not_compared]
} }

/// A page, or its Markdown, whose main content is not the baseline's.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ReadingChange {
    pub path: String,
    /// If it has moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub of_markdown: bool,
    /// Why it has lost code, a table's row or a sentence. Absent if it has lost none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
    /// In blocks. It and `added` are 0 where no diff was made.
    pub removed: usize,
    pub added: usize,
    /// The diff is cut.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_partial: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<DiffLine>,
}

site_text! { ReadingChange {
    site: [path, old_path, lines]
    none: [explanation, of_markdown, removed, added, is_partial]
} }

named_enum! {
    /// The most worrying first.
    Explanation { Accident = "accident", Unsure = "unsure", Unknown = "unknown", Edit = "edit" }
}

named_enum! {
    Edit { Kept = "kept", Removed = "removed", Added = "added", Skipped = "skipped" }
}

/// One block, or with the edit `skipped` any number that are the same.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DiffLine {
    pub edit: Edit,
    /// On the first line of each stretch, the heading that it stands under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    /// The site's own, and untrusted.
    pub text: String,
}

site_text! { DiffLine { site: [text, section] none: [edit] } }

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    pub check: String,
    pub pages: Vec<String>,
}

site_text! { Difference { site: [pages] none: [check] } }

/// What the gate made of a snapshot.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub kind: VerdictKind,
    pub violations: Vec<Violation>,
    /// What would block too, and only follows from one of `violations`.
    pub consequences: Vec<Violation>,
    /// What would block, and was accepted by its id.
    pub accepted: Vec<Violation>,
    pub gate: Gate,
    pub comparison: Option<Comparison>,
    /// The snapshot's, marked with what is ignored, known or waived, and with where each finding is mended.
    pub checks: Vec<CheckResult>,
}

site_text! { Verdict { site: [violations, consequences, accepted, gate, comparison, checks] none: [kind] } }

impl Verdict {
    /// Before anything has been weighed.
    pub fn pending(snapshot: &Snapshot) -> Self {
        Self {
            checks: snapshot.checks.clone(),
            ..Self::default()
        }
    }

    pub fn check(&self, id: &str) -> Option<&CheckResult> {
        self.checks.iter().find(|check| *check.id == *id)
    }

    /// Every finding that the gate weighed, whether it blocks or not.
    pub fn objections(&self) -> impl Iterator<Item = &Violation> {
        let advice = self
            .comparison
            .iter()
            .flat_map(|comparison| &comparison.advice);
        self.violations
            .iter()
            .chain(&self.consequences)
            .chain(&self.accepted)
            .chain(advice)
    }

    /// Those of what was weighed first.
    pub fn findings_mut(&mut self) -> impl Iterator<Item = &mut Finding> {
        let advice = self
            .comparison
            .iter_mut()
            .flat_map(|comparison| &mut comparison.advice);
        let weighed = self
            .violations
            .iter_mut()
            .chain(&mut self.consequences)
            .chain(&mut self.accepted)
            .chain(advice);
        weighed.map(|violation| &mut violation.finding).chain(
            self.checks
                .iter_mut()
                .flat_map(CheckResult::findings_and_gaps_mut),
        )
    }

    pub fn objections_mut(&mut self) -> impl Iterator<Item = &mut Violation> {
        let advice = self
            .comparison
            .iter_mut()
            .flat_map(|comparison| &mut comparison.advice);
        self.violations
            .iter_mut()
            .chain(&mut self.consequences)
            .chain(&mut self.accepted)
            .chain(advice)
    }

    /// Whether it makes the exit code other than 0.
    pub fn blocks(&self) -> bool {
        self.kind != VerdictKind::Pass && !self.gate.inconclusive_allowed
    }
}
