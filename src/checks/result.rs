//! Turns a judgement into the check's result: findings with their identities, commands and places, and an outcome.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::check::{Check, Fault};
use super::observation::Observation;
use super::reproduce::{self, Shell};
use super::snippets;
use crate::crawl::Evidence;
use crate::snapshot::{
    self, CheckResult, Coverage, CoverageState, Finding, Outcome, Spot, Subject, SubjectKind, Text,
};
use crate::util::limits::URL_BYTES;
use crate::util::text::{count, excerpt};

pub fn run(check: &Check, evidence: &Evidence, shell: &Shell) -> CheckResult {
    let judgement = (check.judge)(evidence);
    let mut writer = Writer {
        check,
        evidence,
        shell,
        described: HashMap::new(),
    };
    let mut findings: Vec<Finding> = judgement
        .found
        .into_iter()
        .filter_map(|seen| writer.finding(seen))
        .collect();
    put_in_order(&mut findings);

    let worst = findings
        .iter()
        .filter(|finding| finding.counted)
        .min_by_key(|finding| finding.outcome);
    let judged_pages = judgement
        .pages
        .iter()
        .filter(|coverage_state| **coverage_state != CoverageState::Skipped)
        .count();
    let (outcome, observation, reproduce) = match worst {
        Some(worst) => (
            worst.outcome,
            overview(worst, &findings, judged_pages),
            worst.reproduce.to_string(),
        ),
        None => {
            let summary = judgement.summary;
            (
                summary.outcome,
                sentence(&summary.observation),
                writer.command(&summary, &evidence.root.path),
            )
        }
    };
    let fix = judgement.fix.as_ref().filter(|_| outcome.is_fault());
    let unread = findings
        .extract_if(.., |finding| finding.outcome == Outcome::Unknown)
        .collect();
    findings.shrink_to_fit();

    CheckResult {
        id: check.id.into(),
        title: check.title.into(),
        outcome,
        standing: check.standing,
        scope: check.scope,
        points: check.points,
        bonus: check.bonus,

        level: check.level,
        effort: check.effort,
        basis: judgement.basis,
        from_policy: check.from_policy,

        clause: check.clause.into(),
        citation: check.citation.into(),
        observation,
        remediation: check.remediation.into(),
        snippet: fix.and_then(|fix| snippets::for_host(evidence, fix)),
        reproduce,

        findings,
        coverage: Coverage {
            looked_for: check.faults.iter().map(|fault| fault.code.into()).collect(),

            site: judgement.site,
            pages: judgement.pages,
            others: judgement.others,
            items: judgement.items,
            file: judgement.file,
            unread,
            ..Coverage::default()
        },
        ..CheckResult::default()
    }
}

/// By page, the worst first, and each identity once.
fn put_in_order(findings: &mut Vec<Finding>) {
    findings.sort_by(|a, b| (&a.page, a.outcome).cmp(&(&b.page, b.outcome)));
    let mut identities = HashSet::new();
    let is_first: Vec<bool> = findings
        .iter()
        .map(|finding| {
            identities.insert((
                &finding.fault.code,
                finding.subject.key(),
                finding.item_key(),
            ))
        })
        .collect();
    let mut is_first = is_first.into_iter();
    findings.retain(|_| is_first.next() == Some(true));
}

/// The worst finding, and how many pages have one.
fn overview(worst: &Finding, findings: &[Finding], judged_pages: usize) -> String {
    let pages = findings
        .chunk_by(|a, b| a.page == b.page)
        .filter(|same| same.iter().any(|finding| finding.counted))
        .count();
    match worst.subject.kind {
        SubjectKind::Page | SubjectKind::ManyPages if pages > 1 => {
            format!(
                "{pages} of {}. {}",
                count(judged_pages.max(pages), "page"),
                worst.message()
            )
        }
        _ => worst.message(),
    }
}

fn sentence(text: &str) -> String {
    if text.ends_with('.') {
        text.to_owned()
    } else {
        format!("{text}.")
    }
}

struct Writer<'a> {
    check: &'a Check,
    evidence: &'a Evidence,
    shell: &'a Shell,
    described: HashMap<&'static str, Arc<snapshot::Fault>>,
}

impl Writer<'_> {
    fn finding(&mut self, seen: Observation) -> Option<Finding> {
        let fault = seen.fault?;
        debug_assert!(
            fault.code == Fault::UNREAD.code
                || self
                    .check
                    .faults
                    .iter()
                    .any(|declared| declared.code == fault.code),
            "{} does not declare {}",
            self.check.id,
            fault.code
        );
        let subject = seen.subject.clone().unwrap_or_else(Subject::site);
        let own_page: Text = match (subject.kind, &seen.within) {
            (SubjectKind::Page, _) => subject.name.clone(),
            (SubjectKind::ManyPages, Some(example)) => example.as_str().into(),
            _ => self.evidence.root.path.as_str().into(),
        };
        let of_part = || fault.part?.origin(&own_page, None);
        Some(Finding {
            fault: self
                .described
                .entry(fault.code)
                .or_insert_with(|| fault.describe())
                .clone(),
            subject,
            outcome: seen.outcome,
            observation: sentence(&seen.observation).into(),
            reproduce: self.command(&seen, &own_page).into(),

            spot: self.spot(&seen, &own_page),

            origin: of_part().or(seen.origin).map(Into::into),
            item: seen.item.map(|item| excerpt(&item, URL_BYTES).into()),
            amount: seen.amount.map(|amount| amount as u64),
            page: seen.page.map_or(own_page, Into::into),
            counted: seen.counted,
            lasting: seen.lasting,
            ..Finding::default()
        })
    }

    fn command(&self, seen: &Observation, page: &str) -> String {
        let show = seen
            .show
            .or_else(|| seen.fault?.show)
            .unwrap_or(self.check.show);
        reproduce::for_seen(self.evidence, self.shell, page, seen, show)
    }

    /// A line of another file if the judge names one, else the page that it is on.
    fn spot(&self, seen: &Observation, page: &Text) -> Option<Spot> {
        let is_on_a_page = seen
            .subject
            .as_ref()
            .is_some_and(|subject| subject.kind == SubjectKind::Page);
        let path = match (&seen.within, &seen.url) {
            (Some(path), _) => path.as_str().into(),
            (None, Some(url)) if seen.line.is_some() => self.evidence.name_of(url).into(),
            (None, Some(_)) if !is_on_a_page => return None,
            (None, _) => page.clone(),
        };
        Some(Spot {
            path,
            line: seen.line,
            phrase: seen
                .phrase
                .as_deref()
                .map(|phrase| excerpt(phrase, URL_BYTES).into()),
        })
    }
}
