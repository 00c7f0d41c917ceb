//! The result of one check as it is stored, with its coverage in few words.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::finding::{Fault, Faults, Finding};
use super::plain::{Location, Snippet, Subject};
use super::twin::Twin;
use super::{first_release, is_default};
use crate::report::{
    self as model, Basis, Items, LookedFor, Outcome, PageSummary, Scope, Sight, Standing, Text,
};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CheckResult {
    id: Text,
    title: String,
    outcome: Outcome,
    standing: Standing,
    scope: Scope,
    #[serde(default, skip_serializing_if = "is_default")]
    points: Option<u8>,
    /// Added to the pillar on `pass`.
    #[serde(default, skip_serializing_if = "is_default")]
    bonus: Option<u8>,
    /// How much the overall score would rise if this check passed.
    #[serde(default, skip_serializing_if = "is_default")]
    gain: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    level: Option<u8>,
    /// The work that meeting it takes, from 1 for a line of text to 5 for a new service.
    #[serde(default, skip_serializing_if = "is_default")]
    effort: u8,
    #[serde(default, skip_serializing_if = "is_default")]
    basis: Option<Basis>,
    /// The check judges only what the policy declares.
    #[serde(default, skip_serializing_if = "is_default")]
    from_policy: bool,
    /// The policy's `ignore` covers it.
    #[serde(default, skip_serializing_if = "is_default")]
    ignored: bool,
    clause: String,
    citation: String,
    observation: String,
    remediation: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    snippet: Option<Snippet>,
    reproduce: String,
    /// Where a finding points when it has no location of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    location: Option<Location>,
    /// Every fault on every subject, and each subject that could not be read.
    findings: Vec<Finding>,
    /// The faults that its findings and violations name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    faults: Vec<Fault>,
    /// Absent in a report from before faults had codes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
    /// The outcome of the pages that are neither in `findings` nor in `passed_pages`.
    other_pages: Outcome,
    /// The pages that pass, when `other_pages` is not `pass`.
    #[serde(default, skip_serializing_if = "is_default")]
    passed_pages: Vec<String>,
}

/// What a check looked at. The absence of a finding means something only there.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Coverage {
    /// The codes of the faults that it looked for.
    looked_for: Vec<Text>,
    site: Sight,
    /// For every page that `except` does not name. Absent for a check of the site alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pages: Option<Sight>,
    #[serde(default, skip_serializing_if = "is_default")]
    except: BTreeMap<String, Sight>,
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
    fn store(coverage: &model::Coverage, looked_for: &[Text], pages: &[model::Page]) -> Self {
        let count = |sight: &Sight| {
            coverage
                .pages
                .iter()
                .filter(|other| *other == sight)
                .count()
        };
        let sights = [Sight::Skipped, Sight::Absent, Sight::Judged];
        let usual = sights
            .into_iter()
            .max_by_key(count)
            .filter(|_| !coverage.pages.is_empty());
        let unusual = pages
            .iter()
            .zip(&coverage.pages)
            .filter(|(_, sight)| Some(**sight) != usual);
        Self {
            looked_for: looked_for.to_vec(),
            site: coverage.site,
            pages: usual,
            except: unusual
                .map(|(page, sight)| (page.path.clone(), *sight))
                .collect(),
            others: Twin::store(&coverage.others),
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

    fn open(mut self, pages: &[model::Page]) -> model::Coverage {
        let sight_of = |page: &model::Page| self.except.get(&page.path).copied().or(self.pages);
        let pages = pages.iter().map_while(sight_of).collect();
        self.unjudged_items.sort();
        self.judged_items.iter_mut().for_each(|items| items.sort());
        model::Coverage {
            faults: LookedFor::Codes(self.looked_for),
            site: self.site,
            pages,
            others: self.others.open(),
            items: self
                .judged_items
                .map_or(Items::AllBut(self.unjudged_items), Items::Only),
            file: self.file,
            unread: Vec::new(),
        }
    }
}

/// `other_pages` and `passed_pages`, for programs that read them.
fn summarise_pages(check: &model::CheckResult, pages: &[model::Page]) -> PageSummary {
    let sights = &check.coverage.pages;
    let other_pages = match check.outcome {
        Outcome::Info => Outcome::Info,
        _ if sights.contains(&Sight::Absent) => Outcome::Info,
        _ if sights.contains(&Sight::Judged) => Outcome::Pass,
        Outcome::Skip => Outcome::Skip,
        _ => Outcome::Pass,
    };
    if other_pages == Outcome::Pass {
        return PageSummary {
            other_pages,
            passed_pages: Vec::new(),
        };
    }
    let with_findings: HashSet<&str> = check
        .findings_and_gaps()
        .map(|finding| &*finding.page)
        .collect();
    let judged = pages
        .iter()
        .zip(sights)
        .filter(|(_, sight)| **sight == Sight::Judged);
    let passed = judged
        .map(|(page, _)| &page.path)
        .filter(|path| !with_findings.contains(path.as_str()));
    PageSummary {
        other_pages,
        passed_pages: passed.cloned().collect(),
    }
}

/// The declared faults that the check's findings, and the target's violations of it, name.
fn faults_in_use(check: &model::CheckResult, target: &model::Target) -> Vec<Fault> {
    let objections = target
        .objections()
        .filter(|violation| violation.rule == check.id);
    let findings = check
        .findings_and_gaps()
        .chain(objections.map(|violation| &violation.finding));
    let mut by_code = BTreeMap::new();
    for finding in findings.filter(|finding| !finding.fault.code.is_empty()) {
        by_code.insert(&finding.fault.code, &finding.fault);
    }
    by_code
        .into_values()
        .map(|fault| Fault::store(fault))
        .collect()
}

impl CheckResult {
    pub fn store(check: &model::CheckResult, target: &model::Target) -> Self {
        let (coverage, summary) = match &check.coverage.faults {
            LookedFor::Codes(codes) => (
                Some(Coverage::store(&check.coverage, codes, &target.pages)),
                summarise_pages(check, &target.pages),
            ),
            LookedFor::FirstRelease(summary) => (None, summary.clone()),
        };
        let mut findings: Vec<&model::Finding> = check.findings_and_gaps().collect();
        findings.sort_by_key(|finding| &finding.page);
        Self {
            id: check.id.clone(),
            title: check.title.clone(),
            outcome: check.outcome,
            standing: check.standing,
            scope: check.scope,
            points: check.points,
            bonus: check.bonus,
            gain: check.gain,
            level: check.level,
            effort: check.effort,
            basis: check.basis,
            from_policy: check.from_policy,
            ignored: check.ignored,
            clause: check.clause.clone(),
            citation: check.citation.clone(),
            observation: check.observation.clone(),
            remediation: check.remediation.clone(),
            snippet: Twin::store(&check.snippet),
            reproduce: check.reproduce.clone(),
            location: Twin::store(&check.location),
            findings: findings
                .into_iter()
                .map(|finding| Finding::store(&check.id, finding))
                .collect(),
            faults: faults_in_use(check, target),
            coverage,
            other_pages: summary.other_pages,
            passed_pages: summary.passed_pages,
        }
    }

    /// Also gives the check's faults, which the target's violations name too.
    pub fn open(self, pages: &[model::Page], root: &str) -> (model::CheckResult, Faults) {
        let described = self.faults.into_iter().map(Fault::open).map(Arc::new);
        let mut faults = Faults {
            described: described.map(|fault| (fault.code.clone(), fault)).collect(),
            remediation: self.remediation.clone(),
            reproduce: self.reproduce.as_str().into(),
        };
        let mut findings: Vec<_> = self
            .findings
            .into_iter()
            .map(|finding| finding.open(&mut faults))
            .collect();
        let mut coverage = match self.coverage {
            Some(coverage) => coverage.open(pages),
            None => {
                let summary = PageSummary {
                    other_pages: self.other_pages,
                    passed_pages: self.passed_pages,
                };
                first_release::migrate(self.scope, summary, &mut findings, pages, root)
            }
        };
        coverage.unread = findings
            .extract_if(.., |finding| finding.outcome == Outcome::Unknown)
            .collect();
        let check = model::CheckResult {
            id: self.id,
            title: self.title,
            outcome: self.outcome,
            standing: self.standing,
            scope: self.scope,
            points: self.points,
            bonus: self.bonus,
            gain: self.gain,
            level: self.level,
            effort: self.effort,
            basis: self.basis,
            from_policy: self.from_policy,
            ignored: self.ignored,
            clause: self.clause,
            citation: self.citation,
            observation: self.observation,
            remediation: self.remediation,
            snippet: self.snippet.open(),
            reproduce: self.reproduce,
            location: self.location.open(),
            findings,
            coverage,
        };
        (check, faults)
    }
}
