//! One located result for each finding: what SARIF and Code Quality list.

use std::collections::HashSet;

use crate::report::{Target, Violation, ViolationKind};
use crate::snapshot::{Finding, Kind, Location, Outcome};
use crate::util::digest::sha256_hex;
use crate::util::text::quote;
use crate::web::page_path::key;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Violation,
    Failure,
    Note,
}

pub struct Alert<'a> {
    pub rule: &'a str,
    pub finding: &'a Finding,
    pub severity: Severity,
    pub location: &'a Location,
    /// Against the baseline, when there is one.
    pub is_new: Option<bool>,
}

impl Alert<'_> {
    /// From the site and the finding's identity alone, so that it outlives hosts, lines and wording.
    pub fn fingerprint(&self, target: &Target) -> String {
        let page = if self.finding.page.is_empty() {
            ""
        } else {
            key(&self.finding.page)
        };
        let id = self.finding.id(self.rule);
        sha256_hex(format!(
            "{}\n{}\n{page}\n{id}",
            target.snapshot.name, self.rule
        ))[..32]
            .to_owned()
    }

    pub fn message(&self, target: &Target) -> String {
        let Finding {
            page, observation, ..
        } = self.finding;
        if page.is_empty() {
            return observation.to_string();
        }
        let base = target.snapshot.site.base.as_ref().filter(|_| {
            target.snapshot.kind != Kind::Directory || target.snapshot.site.production_url.is_some()
        });
        let url = base.map_or(page.to_string(), |base| {
            format!("{}{page}", base.trim_end_matches('/'))
        });
        let observation = observation
            .strip_prefix(&format!("{}: ", quote(page)))
            .unwrap_or(observation);
        format!("{observation} Page: {}", quote(url))
    }
}

/// The most severe first. Passed, waived, accepted and ignored results are left out.
pub fn of(target: &Target) -> Vec<Alert<'_>> {
    let mut alerts = Vec::new();
    for violation in target
        .verdict
        .violations
        .iter()
        .chain(&target.verdict.consequences)
    {
        alerts.extend(of_objection(violation, Severity::Violation));
    }
    for advice in target
        .verdict
        .comparison
        .iter()
        .flat_map(|comparison| &comparison.advice)
    {
        alerts.extend(of_objection(advice, severity_of(&advice.finding)));
    }
    for check in target.verdict.checks.iter().filter(|check| !check.ignored) {
        for finding in check.findings_and_gaps().filter(|finding| !finding.waived) {
            let Some(location) = finding.location.as_ref().or(check.location.as_ref()) else {
                continue;
            };
            alerts.push(Alert {
                rule: &check.id,
                finding,
                severity: severity_of(finding),
                location,
                is_new: finding.known.then_some(false),
            });
        }
    }
    let mut listed: HashSet<_> = target
        .verdict
        .accepted
        .iter()
        .map(|accepted| accepted.finding.identity(&accepted.rule))
        .collect();
    alerts.retain(|alert| listed.insert(alert.finding.identity(alert.rule)));
    alerts.sort_by_key(|alert| alert.severity);
    alerts
}

fn severity_of(finding: &Finding) -> Severity {
    if finding.outcome == Outcome::Fail && finding.counted {
        Severity::Failure
    } else {
        Severity::Note
    }
}

fn of_objection(violation: &Violation, severity: Severity) -> Option<Alert<'_>> {
    let is_new = (violation.kind == ViolationKind::Regression).then_some(true);
    Some(Alert {
        rule: &violation.rule,
        finding: &violation.finding,
        severity,
        location: violation.finding.location.as_ref()?,
        is_new,
    })
}
