//! Which of the findings that are new against the baseline block.

use std::collections::{BTreeMap, BTreeSet};

use super::Objections;
use crate::compare::{Before, Changes, Doubt, New};
use crate::report::{
    Difference, FaultKind, Finding, Outcome, Standing, Target, Violation, ViolationKind,
};

pub fn weigh(target: &mut Target, changes: Changes, objections: &mut Objections) {
    for &(check, finding) in &changes.known {
        target.checks[check].findings[finding].known = true;
    }
    let is_ignored = |rule: &str| target.check(rule).is_some_and(|check| check.ignored);
    // A heuristic may be wrong, so it gates only where `require` names it.
    let is_heuristic = |rule: &str| {
        target
            .check(rule)
            .is_some_and(|check| check.standing == Standing::Heuristic)
    };
    objections.doubts.extend(
        changes
            .doubts
            .into_iter()
            .filter(|doubt| !is_ignored(&doubt.rule) && !is_heuristic(&doubt.rule)),
    );

    let mut advice = Vec::new();
    for New {
        check,
        finding,
        before,
    } in changes
        .new
        .into_iter()
        .filter(|new| !is_ignored(&new.check))
    {
        match (blocks(&finding, &before) && !is_heuristic(&check), before) {
            (true, Before::Unread(why)) => {
                let message =
                    format!("The baseline could not be read where this might be a loss. {why}");
                objections.doubts.push(Doubt {
                    rule: check,
                    finding: Some(finding),
                    message,
                });
            }
            (false, Before::Unread(_)) => {}
            (true, _) => objections.violations.push(Violation::new(
                ViolationKind::Regression,
                &check,
                finding,
            )),
            (false, _) => advice.push(Violation::new(ViolationKind::Regression, &check, finding)),
        }
    }
    target.comparison = changes.summary;
    if let Some(comparison) = &mut target.comparison {
        comparison.new = pages_by_check(&objections.violations);
        comparison.advice = advice;
    }
}

fn blocks(finding: &Finding, before: &Before) -> bool {
    match (finding.fault.kind, before) {
        (FaultKind::Broken | FaultKind::Lost, _) | (_, Before::Sound | Before::Unread(_)) => true,
        (_, Before::Unusable) => false,
        (_, Before::Absent) => finding.outcome == Outcome::Fail,
        (_, Before::NoSubject { as_usual }) => !as_usual,
    }
}

fn pages_by_check(regressions: &[Violation]) -> Vec<Difference> {
    let mut by_check: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for violation in regressions {
        by_check
            .entry(&violation.rule)
            .or_default()
            .extend(violation.page());
    }
    let difference = |(check, pages): (&str, BTreeSet<&str>)| Difference {
        check: check.to_owned(),
        pages: pages.into_iter().map(str::to_owned).collect(),
    };
    by_check.into_iter().map(difference).collect()
}
