//! The result of one check as it is stored, with its coverage in few words.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::finding::{Faults, Finding};
use crate::report;
use crate::snapshot::{self, CoverageState, Fault, Items, Outcome, Subject, Text};
use crate::util::serialization::is_default;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CheckResult {
    #[serde(flatten)]
    summary: snapshot::CheckResult,
    /// Every fault on every subject, and each subject that could not be read.
    findings: Vec<Finding>,
    /// The faults that its findings and violations name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    faults: Vec<Fault>,
    coverage: Coverage,
}

/// What a check looked at. The absence of a finding means something only there.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Coverage {
    /// The codes of the faults that it looked for.
    looked_for: Vec<Text>,
    /// Of each page's findings only the worst was kept, so milder ones may have been there too.
    #[serde(default, skip_serializing_if = "is_default")]
    has_only_the_worst: bool,
    site: CoverageState,
    /// For every page that `except` does not name. Absent for a check of the site alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pages: Option<CoverageState>,
    #[serde(default, skip_serializing_if = "is_default")]
    except: BTreeMap<String, CoverageState>,
    /// The files, operations and actions that it judged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    others: Vec<Subject>,
    /// The items that its sample left out.
    #[serde(default, skip_serializing_if = "is_default")]
    unjudged_items: Vec<String>,
    /// Present when it judged these items and no others.
    #[serde(default, skip_serializing_if = "is_default")]
    judged_items: Option<Vec<String>>,
    /// The file that the site's result rests on.
    #[serde(default, skip_serializing_if = "is_default")]
    file: Option<String>,
}

impl Coverage {
    fn store(coverage: &snapshot::Coverage, pages: &[snapshot::Page]) -> Self {
        let count = |coverage_state: &CoverageState| {
            coverage
                .pages
                .iter()
                .filter(|other| *other == coverage_state)
                .count()
        };
        let coverage_states = [
            CoverageState::Skipped,
            CoverageState::Absent,
            CoverageState::Judged,
        ];
        let usual = coverage_states
            .into_iter()
            .max_by_key(count)
            .filter(|_| !coverage.pages.is_empty());
        let unusual = pages
            .iter()
            .zip(&coverage.pages)
            .filter(|(_, coverage_state)| Some(**coverage_state) != usual);
        Self {
            looked_for: coverage.looked_for.clone(),
            has_only_the_worst: coverage.has_only_the_worst,
            site: coverage.site,
            pages: usual,
            except: unusual
                .map(|(page, coverage_state)| (page.path.clone(), *coverage_state))
                .collect(),
            others: coverage.others.clone(),
            unjudged_items: match &coverage.items {
                Items::AllBut(items) => items.clone(),
                Items::Only(_) => Vec::new(),
            },
            judged_items: match &coverage.items {
                Items::AllBut(_) => None,
                Items::Only(items) => Some(items.clone()),
            },
            file: coverage.file.clone(),
        }
    }

    fn open(mut self, pages: &[snapshot::Page]) -> snapshot::Coverage {
        let state_of = |page: &snapshot::Page| self.except.get(&page.path).copied().or(self.pages);
        let pages = pages.iter().map_while(state_of).collect();
        self.unjudged_items.sort();
        self.judged_items.iter_mut().for_each(|items| items.sort());
        snapshot::Coverage {
            looked_for: self.looked_for,
            has_only_the_worst: self.has_only_the_worst,
            site: self.site,
            pages,
            others: self.others,
            items: self
                .judged_items
                .map_or(Items::AllBut(self.unjudged_items), Items::Only),
            file: self.file,
            unread: Vec::new(),
        }
    }
}

/// The declared faults that the check's findings, and the target's violations of it, name.
fn faults_in_use(check: &snapshot::CheckResult, target: &report::Target) -> Vec<Fault> {
    let objections = target
        .verdict
        .objections()
        .filter(|violation| violation.rule == check.id);
    let findings = check
        .findings_and_gaps()
        .chain(objections.map(|violation| &violation.finding));
    let mut by_code = BTreeMap::new();
    for finding in findings {
        by_code.insert(&finding.fault.code, &finding.fault);
    }
    by_code
        .into_values()
        .map(|fault| Fault::clone(fault))
        .collect()
}

impl CheckResult {
    pub fn store(check: &snapshot::CheckResult, target: &report::Target) -> Self {
        let mut findings: Vec<&snapshot::Finding> = check.findings_and_gaps().collect();
        findings.sort_by_key(|finding| &finding.page);
        Self {
            summary: snapshot::CheckResult {
                findings: Vec::new(),
                ..check.clone()
            },
            findings: findings
                .into_iter()
                .map(|finding| Finding::store(&check.id, finding))
                .collect(),
            faults: faults_in_use(check, target),
            coverage: Coverage::store(&check.coverage, &target.snapshot.pages),
        }
    }

    /// Also gives the check's faults, which the target's violations name too.
    pub fn open(self, pages: &[snapshot::Page]) -> (snapshot::CheckResult, Faults) {
        let described = self.faults.into_iter().map(Arc::new);
        let mut faults = Faults {
            described: described.map(|fault| (fault.code.clone(), fault)).collect(),
            remediation: self.summary.remediation.clone(),
            reproduce: self.summary.reproduce.as_str().into(),
        };
        let (unread, findings) = self
            .findings
            .into_iter()
            .map(|finding| finding.open(&mut faults))
            .partition(|finding| finding.outcome == Outcome::Unknown);
        let coverage = snapshot::Coverage {
            unread,
            ..self.coverage.open(pages)
        };
        (
            snapshot::CheckResult {
                findings,
                coverage,
                ..self.summary
            },
            faults,
        )
    }
}
