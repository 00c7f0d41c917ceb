//! The policy's own rules: required checks, levels and minimums. They ignore the baseline.

use super::{Objections, Weighing};
use crate::checks::content::density::DENSITY;
use crate::checks::content::reach::{OVER_BUDGET, REACH};
use crate::policy::{CheckPattern, Rules, score_name};
use crate::report::{Remark, Threshold, Violation, ViolationKind};
use crate::snapshot::{Basis, CheckResult, Fault, Finding, Kind, Outcome, PageKind, Pillar, Score};
use crate::util::text::{count, quote};

pub fn enforce(target: &mut Weighing, rules: &Rules, objections: &mut Objections) {
    let mut deferred = Vec::new();
    for check in target.verdict.checks.iter().filter(|check| !check.ignored) {
        let is_required = rules.requires(&check.id, check.standing);
        if is_required {
            require(target, check, rules, objections);
        }
        hold_to_level_and_budget(check, rules, objections);

        let is_in_doubt = || objections.doubts.iter().any(|doubt| doubt.rule == check.id);
        if check.outcome == Outcome::Skip
            && (check.observation.starts_with("Deferred") || is_required && !is_in_doubt())
        {
            deferred.push(Remark {
                rule: check.id.to_string(),
                message: check.observation.clone(),
            });
        }
    }

    for (kind, threshold) in thresholds(target, rules) {
        let (name, message) = (&threshold.name, threshold.message.clone());
        match threshold.outcome {
            Outcome::Fail => objections.violations.push(missed(kind, &threshold)),
            Outcome::Unknown => objections.doubt(name, message),
            Outcome::Skip => deferred.push(Remark {
                rule: name.clone(),
                message,
            }),
            _ => {}
        }
        target.verdict.gate.thresholds.push(threshold);
    }
    target.verdict.gate.deferred = deferred;
}

fn counted(check: &CheckResult) -> impl Iterator<Item = &Finding> {
    check.findings_and_gaps().filter(|finding| finding.counted)
}

fn require(target: &Weighing, check: &CheckResult, rules: &Rules, objections: &mut Objections) {
    let lone = super::breadth::lone_faults(target.snapshot, check);
    let is_advice = |finding: &Finding| {
        lone.contains(&*finding.fault.code) && !rules.names_fault(&check.id, &finding.fault.code)
    };
    for finding in check
        .findings_and_gaps()
        .filter(|finding| rules.forbids(&check.id, check.standing, finding) && !is_advice(finding))
    {
        objections.object_to(ViolationKind::Required, check, finding);
    }
    let is_named_exactly = rules
        .require
        .iter()
        .any(|pattern| *pattern.text == *check.id);
    match check.outcome {
        Outcome::Skip if is_named_exactly && target.snapshot.kind == Kind::Production => {
            objections.doubt(
                &check.id,
                format!("It is required, and was not judged. {}", check.observation),
            );
        }
        Outcome::Info if is_named_exactly => {
            objections.object_to(ViolationKind::Required, check, &absence(target, check))
        }
        _ => {}
    }
}

fn absence(target: &Weighing, check: &CheckResult) -> Finding {
    let fault = Fault::undeclared(
        "absent",
        "the policy requires this, and the site does not have it",
        "Add it to the site, or take the check out of `require`.",
    );
    Finding {
        reproduce: check.reproduce.as_str().into(),
        origin: check.coverage.file.as_deref().map(Into::into),
        ..Finding::new(fault, &target.snapshot.site.root, &check.observation)
    }
}

fn hold_to_level_and_budget(check: &CheckResult, rules: &Rules, objections: &mut Objections) {
    let is_a_budget = |finding: &Finding| {
        *check.id == *DENSITY.id
            || *check.id == *REACH.id && *finding.fault.code == *OVER_BUDGET.code
    };
    let is_within_level = rules.is_within_level(check.level);
    for finding in counted(check).filter(|finding| finding.outcome != Outcome::Warn) {
        if is_within_level {
            objections.object_to(ViolationKind::MinLevel, check, finding);
        } else if is_a_budget(finding) {
            objections.object_to(ViolationKind::Budget, check, finding);
        }
    }
}

fn thresholds(target: &Weighing, rules: &Rules) -> Vec<(ViolationKind, Threshold)> {
    let mut thresholds = Vec::new();
    for (pillar, least) in &rules.min_score {
        thresholds.extend(target.snapshot.score.as_ref().map(|score| {
            (
                ViolationKind::MinScore,
                min_score(score, *pillar, least.value),
            )
        }));
    }
    thresholds.extend(
        rules
            .require
            .iter()
            .filter_map(|pattern| Some((ViolationKind::Required, all_absent(target, pattern)?))),
    );
    thresholds.extend(
        rules
            .min_pages
            .map(|least| (ViolationKind::MinPages, min_pages(target, least.value))),
    );
    if rules.min_level.is_some_and(|level| level.value == 3) {
        thresholds.push((ViolationKind::MinLevel, actions_verified(target)));
    }
    thresholds
}

fn missed(kind: ViolationKind, threshold: &Threshold) -> Violation {
    // The figures are its item, so that accepting one shortfall does not cover a larger one.
    let finding = Finding {
        item: Some(threshold.message.as_str().into()),
        ..Finding::new(Fault::of_a_threshold(), "", &threshold.message)
    };
    Violation {
        is_threshold: true,
        ..Violation::new(kind, &threshold.name.as_str().into(), finding)
    }
}

fn threshold(name: impl Into<String>, outcome: Outcome, message: String) -> Threshold {
    Threshold {
        name: name.into(),
        outcome,
        message,
    }
}

/// A glob is violated when none of its checks has anything to judge.
fn all_absent(target: &Weighing, pattern: &CheckPattern) -> Option<Threshold> {
    let covered: Vec<_> = target
        .verdict
        .checks
        .iter()
        .filter(|check| !check.ignored && pattern.requires(&check.id, check.standing))
        .collect();
    let is_absent = pattern.fault.is_none()
        && !covered.is_empty()
        && covered
            .iter()
            .all(|check| check.outcome == Outcome::Info && *check.id != *pattern.text);
    let message = format!(
        "{} is required, and the site has nothing that any of its checks could judge.",
        quote(&pattern.text)
    );
    is_absent.then(|| threshold(format!("require {}", pattern.text), Outcome::Fail, message))
}

fn min_score(score: &Score, pillar: Option<Pillar>, least: f64) -> Threshold {
    let what = pillar.map_or("The overall score".into(), |pillar| {
        format!("The {pillar} score")
    });
    let shown = score.shown.of(pillar);
    let (lowest, highest) = score
        .range
        .as_ref()
        .map_or((shown, shown), |[lowest, highest]| {
            (lowest.of(pillar), highest.of(pillar))
        });
    let stands = shown.map_or(format!("{what} is not known"), |shown| {
        format!("{what} is {shown:.1}")
    });
    let (outcome, message) = match lowest.zip(highest) {
        None => (
            Outcome::Skip,
            format!("{what} cannot be measured on this kind of target."),
        ),
        Some((lowest, _)) if lowest >= least => (
            Outcome::Pass,
            format!("{stands}, and the minimum is {least}."),
        ),
        Some((_, highest)) if highest < least => (
            Outcome::Fail,
            format!("{stands}, below the minimum of {least}."),
        ),
        Some((lowest, highest)) => (
            Outcome::Unknown,
            format!(
                "{what} is between {lowest:.1} and {highest:.1} because of `unknown` checks, and the minimum is {least}."
            ),
        ),
    };
    threshold(score_name(pillar), outcome, message)
}

fn min_pages(target: &Weighing, least: usize) -> Threshold {
    // Pages that the sample left out were found too. Those that only a baseline led to were not.
    let own = |kind: PageKind| {
        target
            .snapshot
            .pages
            .iter()
            .filter(|page| page.kind == kind && !page.extra)
            .count()
    };
    let (found, unknown) = (
        own(PageKind::Html) + target.snapshot.site.unsampled_pages,
        own(PageKind::Unknown),
    );
    let may_be_more = found + unknown >= least || target.snapshot.cut_short.is_some();
    let outcome = if found >= least {
        Outcome::Pass
    } else if may_be_more {
        Outcome::Unknown
    } else {
        Outcome::Fail
    };
    threshold(
        "min_pages",
        outcome,
        format!(
            "The scan found {}, and the minimum is {least}.",
            count(found, "page")
        ),
    )
}

fn actions_verified(target: &Weighing) -> Threshold {
    match target
        .verdict
        .checks
        .iter()
        .any(|check| check.basis == Some(Basis::Verified))
    {
        true => threshold(
            "min_level",
            Outcome::Pass,
            "The actions were probed, as Level 3 needs.".into(),
        ),
        false if target.snapshot.run.probes_skipped.is_some() => threshold(
            "min_level",
            Outcome::Unknown,
            "Level 3 needs verified actions, and the probes were skipped.".into(),
        ),
        false => threshold(
            "min_level",
            Outcome::Fail,
            "Level 3 needs verified actions: declare an `[[action]]` and pass `--run-actions`."
                .into(),
        ),
    }
}
