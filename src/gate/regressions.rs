//! Which of the findings that are new against the baseline block. Their kinds decide.

use std::collections::{BTreeMap, BTreeSet};

use super::breadth;
use super::causes::without_lesser;
use super::{Objections, Weighing};
use crate::checks::changes::{Before, Changes, InconclusiveReason, New};
use crate::checks::reproduce::Show;
use crate::policy::{Block, Rules};
use crate::report::{Difference, Violation, ViolationKind};
use crate::snapshot::Site;
use crate::snapshot::{FaultKind, Finding, Standing};

pub fn weigh(target: &mut Weighing, changes: Changes, rules: &Rules, objections: &mut Objections) {
    for &(check, finding) in &changes.known {
        target.verdict.checks[check].findings[finding].known = true;
    }
    let is_ignored = |rule: &str| {
        target
            .verdict
            .check(rule)
            .is_some_and(|check| check.ignored)
    };
    // A heuristic may be wrong, so only what it has seen go blocks, unless the policy names it.
    let is_heuristic = |rule: &str| {
        target
            .verdict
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
    let breadth = breadth::of(target.snapshot, &changes.new);
    for new in without_lesser(changes.new).into_iter().filter(|new| {
        !is_ignored(&new.check) && !rules.ignores_fault(&new.check, &new.finding.fault.code)
    }) {
        let is_set_by_code = may_be_set_by_code(&new, &target.snapshot.site);
        let New {
            check,
            finding,
            before,
        } = new;
        let by_default = match breadth.get(&(check.clone(), finding.fault.code.clone())) {
            _ if rules.block() == Block::All => blocks(&finding, &before, rules),
            Some(is_wide) => {
                *is_wide && (before == Before::Sound || finding.fault.kind == FaultKind::Broken)
            }
            None => blocks(&finding, &before, rules) && !is_set_by_code,
        };
        let is_blocked = rules.names_fault(&check, &finding.fault.code)
            || !changes.editorial.covers(&finding)
                && (rules.also_blocks(&check, &finding.fault.code)
                    || by_default
                        && (!is_heuristic(&check) || finding.fault.kind == FaultKind::Lost));
        match (is_blocked, before) {
            (true, Before::Unread(why)) => {
                let message = format!(
                    "{} The baseline does not show whether that is new. {why}",
                    finding.message()
                );
                objections.doubts.push(InconclusiveReason {
                    finding: Some(finding),
                    ..InconclusiveReason::new(&check, message)
                });
            }
            (true, _) => objections.violations.push(Violation::new(
                ViolationKind::Regression,
                &check,
                finding,
            )),
            (false, Before::Unread(_)) => {}
            // A new page that lacks what the old pages lack too gets no advice, since its author knows.
            (false, Before::NoSubject { as_usual: true })
                if finding.fault.kind == FaultKind::Missing => {}
            (false, _) => advice.push(Violation::new(ViolationKind::Regression, &check, finding)),
        }
    }
    target.verdict.comparison = changes.summary;
    if let Some(comparison) = &mut target.verdict.comparison {
        comparison.advice = advice;
    }
}

/// Whether it is about a header that a directory lacks, and that the project's middleware names.
fn may_be_set_by_code(new: &New, site: &Site) -> bool {
    let show = breadth::declaration(&new.check, &new.finding)
        .and_then(|fault| fault.show)
        .or(crate::checks::find(&new.check).map(|check| check.show));
    let is_named = |names: &str| {
        names
            .split('|')
            .any(|name| site.headers_in_code.iter().any(|known| known == name))
    };
    new.finding.fault.kind != FaultKind::Broken
        && matches!(show, Some(Show::Headers(names)) if is_named(names))
}

fn blocks(finding: &Finding, before: &Before, rules: &Rules) -> bool {
    let had_it = matches!(before, Before::Sound | Before::Unread(_));
    match (finding.fault.kind, rules.block()) {
        (FaultKind::Broken | FaultKind::Lost, _) => true,
        (FaultKind::Missing, Block::Losses) => had_it,
        (FaultKind::Advice, Block::Losses) => false,
        (_, Block::All) => *before != Before::Unusable,
    }
}

pub fn pages_by_check(violations: &[Violation]) -> Vec<Difference> {
    let mut by_check: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for violation in violations
        .iter()
        .filter(|violation| violation.kind == ViolationKind::Regression)
    {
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

/// Those that block with no policy.
pub fn losses(changes: Changes) -> impl Iterator<Item = New> {
    let is_sure = |new: &New| {
        crate::checks::find(&new.check).is_some_and(|check| check.standing != Standing::Heuristic)
    };
    without_lesser(changes.new)
        .into_iter()
        .filter(move |new| blocks(&new.finding, &new.before, &Rules::default()) && is_sure(new))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::testing::finding;

    /// Whether it blocks on an old page that was sound, on one that was unusable, and on a new page.
    fn verdicts(name: &str, block: Block) -> [bool; 3] {
        let rules = Rules {
            block: Some(block),
            ..Rules::default()
        };
        [
            Before::Sound,
            Before::Unusable,
            Before::NoSubject { as_usual: true },
        ]
        .map(|before| blocks(&finding(name, "/a", None), &before, &rules))
    }

    #[test]
    fn kinds_decide() {
        assert_eq!(
            verdicts("content/mirrors:dead", Block::Losses),
            [true, true, true]
        );
        assert_eq!(
            verdicts("page/h1:none", Block::Losses),
            [true, false, false]
        );
        assert_eq!(
            verdicts("page/h1:several", Block::Losses),
            [false, false, false]
        );
        assert_eq!(verdicts("page/h1:several", Block::All), [true, false, true]);
    }
}
