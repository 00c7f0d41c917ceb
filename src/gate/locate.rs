//! What has no source of its own points at the line of the policy that makes it gate.

use std::collections::HashMap;

use super::Weighing;
use crate::checks::content::density::DENSITY;
use crate::checks::content::reach::REACH;
use crate::policy::{Rules, score_name};
use crate::snapshot::{CheckResult, Location, Text};
use crate::sources::Places;

pub fn in_policy(target: &mut Weighing, rules: &Rules, places: &Places) {
    for check in &mut target.verdict.checks {
        check.location = Some(places.policy_line(line_for_check(rules, check).unwrap_or(1)));
    }
    let of_checks: HashMap<Text, Option<Location>> = target
        .verdict
        .checks
        .iter()
        .map(|check| (check.id.clone(), check.location.clone()))
        .collect();
    for violation in target
        .verdict
        .objections_mut()
        .filter(|violation| violation.finding.location.is_none())
    {
        let of_threshold =
            || Some(places.policy_line(threshold_line(rules, &violation.rule).unwrap_or(1)));
        violation.finding.location = of_checks
            .get(&violation.rule)
            .cloned()
            .unwrap_or_else(of_threshold);
    }
}

/// The line of the rule that makes a check gate.
fn line_for_check(rules: &Rules, check: &CheckResult) -> Option<u32> {
    let required = rules
        .require
        .iter()
        .find(|pattern| pattern.requires(&check.id, check.standing))
        .map(|pattern| pattern.line);
    let by_level = rules
        .min_level
        .filter(|_| rules.is_within_level(check.level))
        .map(|least| least.line);
    let by_budget = rules
        .min_text_density
        .filter(|_| *check.id == *DENSITY.id)
        .map(|budget| budget.line);
    let by_size = rules
        .max_characters
        .filter(|_| *check.id == *REACH.id)
        .map(|budget| budget.line);
    required.or(by_level).or(by_budget).or(by_size)
}

fn threshold_line(rules: &Rules, name: &str) -> Option<u32> {
    match name {
        "min_pages" => Some(rules.min_pages?.line),
        "min_level" => Some(rules.min_level?.line),
        _ => {
            let of_score = rules
                .min_score
                .iter()
                .find(|(pillar, _)| score_name(**pillar) == name)
                .map(|(_, least)| least.line);
            of_score.or_else(|| {
                rules
                    .require
                    .iter()
                    .find(|pattern| name.ends_with(&pattern.text))
                    .map(|pattern| pattern.line)
            })
        }
    }
}
