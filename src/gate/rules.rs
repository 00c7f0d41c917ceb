//! The policy's own rules: required checks, levels and minimums. They ignore the baseline.

use super::Objections;
use crate::common::text::{count, quote};
use crate::policy::{CheckPattern, Rules, score_name};
use crate::report::{
    Basis, CheckResult, Kind, Outcome, PageKind, Pillar, Remark, Score, Target, Threshold,
    Violation, ViolationKind,
};

pub fn enforce(target: &mut Target, rules: &Rules, objections: &mut Objections) {
    let mut deferred = Vec::new();
    for check in target.checks.iter().filter(|check| !check.ignored) {
        let is_required = rules.requires(&check.id, check.standing);
        let is_in_level = rules.is_within_level(check.level);
        if is_required {
            require(
                target,
                check,
                rules.require.iter().any(|pattern| pattern.text == check.id),
                objections,
            );
        }
        for finding in check
            .findings
            .iter()
            .filter(|finding| finding.outcome != Outcome::Warn)
        {
            if is_in_level {
                objections.object_to(ViolationKind::MinLevel, check, finding);
            } else if check.id == "content/density" {
                objections.object_to(ViolationKind::Budget, check, finding);
            }
        }
        let waits_for_production =
            check.outcome == Outcome::Skip && check.observation.starts_with("Deferred");
        if waits_for_production
            || check.outcome == Outcome::Skip
                && is_required
                && !objections.doubts.iter().any(|doubt| doubt.rule == check.id)
        {
            deferred.push(Remark {
                rule: check.id.clone(),
                message: check.observation.clone(),
            });
        }
    }
    let scores = rules.min_score.iter().filter_map(|(pillar, least)| {
        Some((
            ViolationKind::MinScore,
            min_score(target.score.as_ref()?, *pillar, least.value),
        ))
    });
    let empty_globs = rules
        .require
        .iter()
        .filter_map(|pattern| Some((ViolationKind::Required, all_absent(target, pattern)?)));
    let pages = rules
        .min_pages
        .map(|least| (ViolationKind::MinPages, min_pages(target, least.value)));
    let verified = rules
        .min_level
        .filter(|level| level.value == 3)
        .map(|_| (ViolationKind::MinLevel, actions_verified(target)));
    let thresholds: Vec<_> = scores
        .chain(empty_globs)
        .chain(pages)
        .chain(verified)
        .collect();
    for (kind, threshold) in &thresholds {
        let (name, message) = (threshold.name.clone(), threshold.message.clone());
        match threshold.outcome {
            Outcome::Fail => objections.violations.push(Violation {
                kind: *kind,
                check: None,
                page: None,
                threshold: Some(name),
                cause: "not met".into(),
                message,
                location: None,
            }),
            Outcome::Unknown => objections.doubt(&name, None, message),
            Outcome::Skip => deferred.push(Remark {
                rule: name,
                message,
            }),
            _ => {}
        }
    }
    target.gate.thresholds = thresholds
        .into_iter()
        .map(|(_, threshold)| threshold)
        .collect();
    target.gate.deferred = deferred;
}

fn require(target: &Target, check: &CheckResult, named_exactly: bool, objections: &mut Objections) {
    check
        .findings
        .iter()
        .for_each(|finding| objections.object_to(ViolationKind::Required, check, finding));
    match check.outcome {
        Outcome::Skip if named_exactly && target.kind == Kind::Production => {
            objections.doubt(
                &check.id,
                None,
                format!("It is required, and was not judged. {}", check.observation),
            );
        }
        Outcome::Info if named_exactly => {
            let message = format!(
                "It is required, and there is nothing to judge. {}",
                check.observation
            );
            objections.violate(
                ViolationKind::Required,
                &check.id,
                &target.site.root,
                "something required is absent",
                message,
            );
        }
        _ => {}
    }
}

fn threshold(name: impl Into<String>, outcome: Outcome, message: String) -> Threshold {
    Threshold {
        name: name.into(),
        outcome,
        message,
    }
}

fn all_absent(target: &Target, pattern: &CheckPattern) -> Option<Threshold> {
    let covered: Vec<_> = target
        .checks
        .iter()
        .filter(|check| !check.ignored && pattern.requires(&check.id, check.standing))
        .collect();
    let is_absent = !covered.is_empty()
        && covered
            .iter()
            .all(|check| check.outcome == Outcome::Info && check.id != pattern.text);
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

fn min_pages(target: &Target, least: usize) -> Threshold {
    // Pages that the sample left out were found too. Those that only a baseline led to were not.
    let own = |kind: PageKind| {
        target
            .pages
            .iter()
            .filter(|page| page.kind == kind && !page.extra)
            .count()
    };
    let (found, unknown) = (
        own(PageKind::Html) + target.site.unsampled_pages,
        own(PageKind::Unknown),
    );
    let may_be_more = found + unknown >= least || target.cut_short.is_some();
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

fn actions_verified(target: &Target) -> Threshold {
    match target
        .checks
        .iter()
        .any(|check| check.basis == Some(Basis::Verified))
    {
        true => threshold(
            "min_level",
            Outcome::Pass,
            "The actions were probed, as Level 3 needs.".into(),
        ),
        false => threshold(
            "min_level",
            Outcome::Fail,
            "Level 3 needs verified actions: declare an `[[action]]` and pass `--run-actions`."
                .into(),
        ),
    }
}
