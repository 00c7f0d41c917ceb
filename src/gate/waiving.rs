//! The narrowest waivers for the causes of a report, and which of a policy's waivers the report shows to be idle.

use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::Date;

use crate::checks::{CHECKS, Fault};
use crate::policy::{NewWaiver, Waiver};
use crate::report::{Target, Verdict, Violation, ViolationKind};
use crate::snapshot::{FaultKind, Outcome, SubjectKind};

/// Once a loss is merged, the baseline has it too. Until then the pull request may stay open for some weeks.
const REGRESSION_DAYS: i32 = 30;

/// A check, a fault, an item, an amount, and whether the waiver has to hold for the whole site.
type Scope<'a> = (&'a str, &'a str, Option<&'a str>, Option<u64>, bool);

/// One for each fault, item and amount, naming every subject. What a waiver in force covers already is left out.
/// `site` is the site's name, if it shares its policy with others.
pub fn narrowest(
    site: Option<&str>,
    violations: &[&Violation],
    in_force: &[&Waiver],
    reason: &str,
    today: Date,
) -> Vec<NewWaiver> {
    let is_covered = |violation: &Violation| {
        in_force.iter().any(|waiver| {
            waiver.check.matches(&violation.rule) && waiver.covers(Some(&violation.finding))
        })
    };
    let mut by_scope: BTreeMap<Scope, Vec<&Violation>> = BTreeMap::new();
    for violation in violations
        .iter()
        .filter(|violation| !violation.is_threshold && !is_covered(violation))
    {
        let finding = &violation.finding;
        let is_site_wide = matches!(
            finding.subject.kind,
            SubjectKind::Site | SubjectKind::ManyPages
        );
        by_scope
            .entry((
                &violation.rule,
                &finding.fault.code,
                finding.item.as_deref(),
                finding.amount,
                is_site_wide,
            ))
            .or_default()
            .push(violation);
    }
    let waiver =
        |((check, fault, item, amount, _), violations): (Scope, Vec<&Violation>)| NewWaiver {
            check: check.to_owned(),
            fault: fault.to_owned(),
            pages: subjects(&violations, &[SubjectKind::Page]),
            subjects: subjects(
                &violations,
                &[
                    SubjectKind::File,
                    SubjectKind::Operation,
                    SubjectKind::Action,
                    SubjectKind::Tool,
                    SubjectKind::Call,
                ],
            ),
            item: item.map(str::to_owned),
            amount,
            site: site.map(str::to_owned),
            reason: reason.to_owned(),
            expires: violations
                .iter()
                .all(|violation| violation.kind == ViolationKind::Regression)
                .then(|| today.saturating_add(REGRESSION_DAYS.days())),
        };
    by_scope.into_iter().map(waiver).collect()
}

fn subjects(violations: &[&Violation], kinds: &[SubjectKind]) -> Vec<String> {
    let subjects = violations
        .iter()
        .map(|violation| &violation.finding.subject)
        .filter(|subject| kinds.contains(&subject.kind));
    subjects
        .map(|subject| subject.name.to_string())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

/// Whether a scan looked everywhere that the waiver reaches, and found nothing for it.
pub fn is_idle(waiver: &Waiver, target: &Target) -> bool {
    let checks = || {
        target
            .verdict
            .checks
            .iter()
            .filter(|check| waiver.check.matches(&check.id))
    };
    let objections = target
        .verdict
        .objections()
        .filter(|violation| waiver.check.matches(&violation.rule))
        .map(|violation| &violation.finding);
    let mut findings = checks()
        .flat_map(|check| check.findings_and_gaps())
        .chain(objections);
    let is_used = findings.any(|finding| waiver.covers(Some(finding)))
        || target
            .verdict
            .gate
            .waived
            .iter()
            .any(|waived| waived.waiver == waiver.id());

    let was_sampled_out = |path: &&String| {
        target.snapshot.site.unsampled_pages > 0 && target.snapshot.page(path).is_none()
    };
    let mut unread = target.snapshot.discovered.iter().filter(was_sampled_out);
    let judges_pages = checks().any(|check| !check.coverage.pages.is_empty());
    let reaches_unread_pages =
        judges_pages && unread.any(|path| waiver.pages.is_empty() || waiver.pages.matches(path));
    !is_used
        && !reaches_unread_pages
        && !needs_a_baseline(waiver, &target.verdict)
        && checks().any(|check| check.outcome != Outcome::Skip)
}

/// Whether it may be for a loss, which a scan with no baseline cannot find.
pub fn needs_a_baseline(waiver: &Waiver, verdict: &Verdict) -> bool {
    let is_its_loss = |fault: &Fault| {
        fault.kind == FaultKind::Lost && waiver.fault.as_ref().is_none_or(|code| code == fault.code)
    };
    let mut faults = CHECKS
        .iter()
        .filter(|check| waiver.check.matches(check.id))
        .flat_map(|check| check.faults);
    verdict.comparison.is_none() && faults.any(is_its_loss)
}
