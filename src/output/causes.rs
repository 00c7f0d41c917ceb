//! Findings and violations, grouped by cause and put in the order in which to fix them.

use std::collections::{BTreeMap, HashSet};

use crate::common::text::{count, quote, some_of};
use crate::report::{CheckResult, Outcome, Target, ViolationKind};

/// One cause, on however many pages.
pub struct Issue<'a> {
    /// A check or a threshold.
    pub rule: &'a str,
    pub check: Option<&'a CheckResult>,
    pub cause: &'a str,
    pub outcome: Outcome,
    /// What was seen on the first page.
    pub example: String,
    pub pages: Vec<&'a str>,
    /// Why it blocks, or why it does not.
    pub labels: Vec<String>,
}

impl Issue<'_> {
    /// Its pages, unless the example says it all.
    pub fn reach(&self, named: usize) -> Option<String> {
        (self.pages.len() > 1).then(|| {
            format!(
                "{}: {}",
                count(self.pages.len(), "page"),
                some_of(self.pages.iter().map(quote), named)
            )
        })
    }

    /// The standing, why it blocks or not, and what fixing it gains.
    pub fn tags(&self) -> String {
        let standing = self.check.map(|check| check.standing.to_string());
        let gain = self
            .check
            .and_then(|check| check.gain)
            .map(|gain| format!("+{gain:.1} points"));
        self.labels
            .iter()
            .cloned()
            .chain(standing)
            .chain(gain)
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn gain(&self) -> f64 {
        self.check.and_then(|check| check.gain).unwrap_or(0.0)
    }
}

/// Violations: regressions first, then by the points that a fix gains.
pub fn blocking(target: &Target) -> Vec<Issue<'_>> {
    let (mut issues, mut seen): (Vec<Issue>, _) = (Vec::new(), HashSet::new());
    for violation in &target.violations {
        let (rule, cause) = (violation.rule(), violation.cause.as_str());
        let place = issues
            .iter()
            .position(|issue| issue.rule == rule && issue.cause == cause)
            .unwrap_or_else(|| {
                let example = violation.message.clone();
                issues.push(Issue {
                    rule,
                    check: target.check(rule),
                    cause,
                    outcome: Outcome::Fail,
                    example,
                    pages: Vec::new(),
                    labels: Vec::new(),
                });
                issues.len() - 1
            });
        let (issue, label) = (&mut issues[place], violation.kind.to_string());
        if !issue.labels.contains(&label) {
            issue.labels.push(label);
        }
        issue.pages.extend(
            violation
                .page
                .as_deref()
                .filter(|page| seen.insert((place, *page))),
        );
    }
    let is_old =
        |issue: &Issue| issue.labels.first() != Some(&ViolationKind::Regression.to_string());
    issues.sort_by(|a, b| {
        is_old(a)
            .cmp(&is_old(b))
            .then(b.gain().total_cmp(&a.gain()))
    });
    issues
}

/// Findings that do not block: by the points that a fix gains, then failures first.
pub fn others(target: &Target) -> Vec<Issue<'_>> {
    let violated = violated(target);
    let mut issues = Vec::new();
    for check in &target.checks {
        let mut by_cause: BTreeMap<_, Issue> = BTreeMap::new();
        for finding in check
            .findings
            .iter()
            .filter(|finding| !violated.contains(&(check.id.as_str(), finding.page.as_str())))
        {
            let label = [
                (finding.waived, "waived"),
                (check.ignored, "ignored"),
                (finding.known, "already known"),
            ]
            .into_iter()
            .find(|(holds, _)| *holds)
            .map(|(_, label)| label);
            let issue = by_cause
                .entry((finding.outcome, &finding.cause, label))
                .or_insert_with(|| {
                    let example = check.message(finding);
                    let labels = label.map(str::to_owned).into_iter().collect();
                    Issue {
                        rule: &check.id,
                        check: Some(check),
                        cause: &finding.cause,
                        outcome: finding.outcome,
                        example,
                        pages: Vec::new(),
                        labels,
                    }
                });
            issue.pages.push(&finding.page);
        }
        issues.extend(by_cause.into_values());
    }
    let is_excused = |issue: &Issue| issue.labels.iter().any(|label| label != "already known");
    issues.sort_by(|a, b| {
        is_excused(a)
            .cmp(&is_excused(b))
            .then(b.gain().total_cmp(&a.gain()))
            .then(a.outcome.cmp(&b.outcome))
    });
    issues
}

/// Each check and page that has a violation.
pub fn violated(target: &Target) -> HashSet<(&str, &str)> {
    target
        .violations
        .iter()
        .filter_map(|violation| violation.check.as_deref().zip(violation.page.as_deref()))
        .collect()
}
