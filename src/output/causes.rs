//! Findings and violations, grouped by cause and put in the order in which to fix them.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::report::{
    CheckResult, Finding, Identity, Outcome, Snippet, Target, Violation, ViolationKind,
};
use crate::text::{count, quote, some_of};

const KNOWN: &str = "already known";

/// One cause, on however many subjects.
pub struct Issue<'a> {
    /// A check or a threshold.
    pub rule: &'a str,
    pub check: Option<&'a CheckResult>,
    pub outcome: Outcome,
    /// Never empty. They share a fault.
    pub findings: Vec<&'a Finding>,
    /// Why it blocks, or why it does not.
    pub labels: Vec<String>,
}

impl<'a> Issue<'a> {
    pub fn first(&self) -> &'a Finding {
        self.findings[0]
    }

    pub fn cause(&self) -> &'a str {
        &self.first().fault.sentence
    }

    pub fn pages(&self) -> Vec<&'a str> {
        let mut listed = HashSet::new();
        self.findings
            .iter()
            .map(|finding| &*finding.page)
            .filter(|page| listed.insert(*page))
            .collect()
    }

    /// Its pages, unless the first finding says it all.
    pub fn reach(&self, named: usize) -> Option<String> {
        let pages = self.pages();
        (pages.len() > 1).then(|| {
            format!(
                "{}: {}",
                count(pages.len(), "page"),
                some_of(pages.iter().map(quote), named)
            )
        })
    }

    pub fn snippet(&self) -> Option<&'a Snippet> {
        self.check?.snippet.as_ref()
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

    pub fn is_regression(&self) -> bool {
        self.labels.contains(&ViolationKind::Regression.to_string())
    }

    fn gain(&self) -> f64 {
        self.check.and_then(|check| check.gain).unwrap_or(0.0)
    }
}

/// Violations: regressions first, then by the points that a fix gains.
pub fn blocking(target: &Target) -> Vec<Issue<'_>> {
    let mut issues = by_cause(target, &target.violations);
    issues.sort_by(|a, b| {
        b.is_regression()
            .cmp(&a.is_regression())
            .then(b.gain().total_cmp(&a.gain()))
    });
    issues
}

fn by_cause<'a>(target: &'a Target, violations: &'a [Violation]) -> Vec<Issue<'a>> {
    let (mut issues, mut places, mut listed) = (Vec::new(), HashMap::new(), HashSet::new());
    for violation in violations {
        let place = *places.entry(violation.cause()).or_insert_with(|| {
            let rule = &*violation.rule;
            issues.push(Issue {
                rule,
                check: target.check(rule),
                outcome: Outcome::Fail,
                findings: Vec::new(),
                labels: Vec::new(),
            });
            issues.len() - 1
        });
        let (issue, label) = (&mut issues[place], violation.kind.to_string());
        if !issue.labels.contains(&label) {
            issue.labels.push(label);
        }
        // One finding may be both a regression and a breach of the policy.
        if listed.insert(violation.finding.identity(&violation.rule)) {
            issue.findings.push(&violation.finding);
        }
    }
    issues
}

/// Findings that do not block: by the points that a fix gains, then failures first.
pub fn others(target: &Target) -> Vec<Issue<'_>> {
    let violated = violated(target);
    let mut issues = Vec::new();
    for check in &target.checks {
        let mut by_fault: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
        for finding in check
            .findings_and_gaps()
            .filter(|finding| !violated.contains(&finding.identity(&check.id)))
        {
            by_fault
                .entry((
                    finding.outcome,
                    finding.fault.name(),
                    excuse(check, finding),
                ))
                .or_default()
                .push(finding);
        }
        issues.extend(
            by_fault
                .into_iter()
                .map(|((outcome, _, excuse), findings)| Issue {
                    rule: &check.id,
                    check: Some(check),
                    outcome,
                    findings,
                    labels: excuse.map(str::to_owned).into_iter().collect(),
                }),
        );
    }
    let is_excused = |issue: &Issue| issue.labels.iter().any(|label| label != KNOWN);
    issues.sort_by(|a, b| {
        is_excused(a)
            .cmp(&is_excused(b))
            .then(b.gain().total_cmp(&a.gain()))
            .then(a.outcome.cmp(&b.outcome))
    });
    issues
}

/// Why a finding does not block, where there is more to it than that no rule asks.
pub fn excuse(check: &CheckResult, finding: &Finding) -> Option<&'static str> {
    let excuses = [
        (finding.waived, "waived"),
        (check.ignored, "ignored"),
        (finding.known, KNOWN),
    ];
    excuses
        .into_iter()
        .find(|(holds, _)| *holds)
        .map(|(_, label)| label)
}

/// The findings that block, or follow from one that does.
pub fn violated(target: &Target) -> HashSet<Identity<'_>> {
    let violations = target.violations.iter().chain(&target.consequences);
    violations
        .map(|violation| violation.finding.identity(&violation.rule))
        .collect()
}
