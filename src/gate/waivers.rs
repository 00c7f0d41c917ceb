//! Waivers lift violations, and change no outcome or score.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::Objections;
use crate::common::text::quote;
use crate::policy::Waiver;
use crate::report::{Target, Waived};

pub fn apply(target: &mut Target, waivers: &[Waiver], today: Date, objections: &mut Objections) {
    for waiver in waivers {
        let named = format!(
            "The waiver for {} at line {}",
            quote(&waiver.check.text),
            waiver.check.line
        );
        if let Some(expired) = waiver.expires.filter(|last_day| *last_day < today) {
            target.gate.policy_notes.push(format!(
                "{named} expired on {expired}, and no longer applies."
            ));
            continue;
        }
        let covered = lift(target, waiver, objections);
        if covered.is_empty() {
            target
                .gate
                .policy_notes
                .push(format!("{named} is unused: it matched no finding."));
        }
        let covered: Vec<(String, String)> = covered.into_iter().collect();
        for of_check in covered.chunk_by(|a, b| a.0 == b.0) {
            target
                .gate
                .waived
                .extend(of_check.first().map(|(check, _)| Waived {
                    check: check.clone(),
                    pages: of_check.iter().map(|(_, page)| page.clone()).collect(),
                    reason: waiver.reason.clone(),
                    expires: waiver.expires.map(|date| date.to_string()),
                }));
        }
    }
}

/// Returns each check and page that the waiver covers.
fn lift(
    target: &mut Target,
    waiver: &Waiver,
    objections: &mut Objections,
) -> BTreeSet<(String, String)> {
    let mut covered = BTreeSet::new();
    for check in target
        .checks
        .iter_mut()
        .filter(|check| waiver.check.matches(&check.id))
    {
        for finding in check
            .findings
            .iter_mut()
            .filter(|finding| waiver.covers(&check.id, Some(&finding.page)))
        {
            finding.waived = true;
            covered.insert((check.id.clone(), finding.page.clone()));
        }
    }
    let lifted = objections.violations.extract_if(.., |violation| {
        violation
            .check
            .as_ref()
            .is_some_and(|check| waiver.covers(check, violation.page.as_deref()))
    });
    covered.extend(lifted.filter_map(|violation| violation.check.zip(violation.page)));
    let is_check = |rule: &str| target.check(rule).is_some();
    let lifted = objections.doubts.extract_if(.., |doubt| {
        is_check(&doubt.rule) && waiver.covers(&doubt.rule, doubt.page.as_deref())
    });
    covered.extend(lifted.map(|doubt| {
        (
            doubt.rule,
            doubt.page.unwrap_or_else(|| target.site.root.clone()),
        )
    }));
    covered
}
