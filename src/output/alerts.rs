//! One located result for each check and page: what SARIF, Code Quality and annotations list.

use std::collections::HashSet;

use crate::common::sha256_hex;
use crate::common::text::quote;
use crate::report::{Kind, Location, Outcome, Target, ViolationKind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Violation,
    Failure,
    Note,
}

pub struct Alert<'a> {
    pub rule: &'a str,
    pub page: Option<&'a str>,
    pub severity: Severity,
    pub observation: &'a str,
    pub location: &'a Location,
    /// Against the baseline, when there is one.
    pub is_new: Option<bool>,
}

impl Alert<'_> {
    /// From the site, the check and the page alone, so that it outlives hosts, lines and wording.
    pub fn fingerprint(&self, target: &Target) -> String {
        let page = self
            .page
            .map(crate::common::page_path::key)
            .unwrap_or_default();
        sha256_hex(format!("{}\n{}\n{page}", target.name, self.rule))[..32].to_owned()
    }

    pub fn message(&self, target: &Target) -> String {
        let Some(page) = self.page else {
            return self.observation.to_owned();
        };
        let base = target
            .site
            .base
            .as_ref()
            .filter(|_| target.kind != Kind::Directory || target.site.production_url.is_some());
        let url = base.map_or(page.to_owned(), |base| {
            format!("{}{page}", base.trim_end_matches('/'))
        });
        let observation = self
            .observation
            .strip_prefix(&format!("{}: ", quote(page)))
            .unwrap_or(self.observation);
        format!("{observation} Page: {}", quote(url))
    }
}

/// The most severe first. Passed, waived and ignored results are left out.
pub fn of(target: &Target) -> Vec<Alert<'_>> {
    let compared = target.comparison.is_some();
    let violations = target.violations.iter().filter_map(|violation| {
        let is_new = (compared && violation.kind == ViolationKind::Regression).then_some(true);
        let (rule, page, location) = (
            violation.rule(),
            violation.page.as_deref(),
            violation.location.as_ref()?,
        );
        Some(Alert {
            rule,
            page,
            severity: Severity::Violation,
            observation: &violation.message,
            location,
            is_new,
        })
    });
    let findings = target
        .checks
        .iter()
        .filter(|check| !check.ignored)
        .flat_map(|check| {
            check
                .findings
                .iter()
                .filter(|finding| !finding.waived)
                .filter_map(|finding| {
                    Some(Alert {
                        rule: &check.id,
                        page: Some(&finding.page),
                        severity: if finding.outcome == Outcome::Fail {
                            Severity::Failure
                        } else {
                            Severity::Note
                        },
                        observation: &finding.observation,
                        location: finding.location.as_ref().or(check.location.as_ref())?,
                        is_new: finding.known.then_some(false),
                    })
                })
        });
    let mut seen = HashSet::new();
    let mut alerts: Vec<Alert> = violations
        .chain(findings)
        .filter(|alert| seen.insert((alert.rule, alert.page)))
        .collect();
    alerts.sort_by_key(|alert| alert.severity);
    alerts
}
