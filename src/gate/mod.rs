//! Which findings block. A scan, its changes and the policy go in; violations and a verdict come out.

pub mod acceptance;
mod breadth;
mod causes;
mod locate;
mod noise;
mod notes;
mod regressions;
mod rules;
mod waivers;

pub mod waiving;

pub use noise::{Noise, rests_on_other_pages_links};
pub use regressions::losses;

use jiff::civil::Date;

use crate::checks::changes::{Changes, InconclusiveReason};
use crate::expectations::Expectations;
use crate::explain::Repository;
use crate::policy::{Policy, Rules};
use crate::report::{Remark, Verdict, VerdictKind, Violation, ViolationKind};

use crate::snapshot::{CheckResult, Finding, Reason, Snapshot};
use crate::sources::Finder;
use crate::sources::{self, Places};

/// All that a verdict depends on besides the scans.
pub struct Terms<'a> {
    pub policy: Option<&'a Policy>,
    pub preview: bool,
    pub wanted: &'a Expectations,
    pub loosened: &'a [String],
    /// Whether a line in a pull request's description may accept a cause.
    pub description_counts: bool,
    /// The sites share a pull request, so an id has to say which of them it is for.
    pub is_fleet: bool,
    /// Why there is no baseline, where there should be one.
    pub missing_baseline: Option<&'a str>,
    pub today: Date,
    pub places: &'a Places,
    pub repository: Option<&'a Repository>,
}

/// A verdict in the making. The snapshot is only read.
struct Weighing<'a> {
    snapshot: &'a Snapshot,
    verdict: Verdict,
}

/// What stands between a scan and `pass`, before waivers.
#[derive(Default)]
struct Objections {
    violations: Vec<Violation>,
    doubts: Vec<InconclusiveReason>,
}

impl Objections {
    fn doubt(&mut self, rule: &str, message: String) {
        self.doubts.push(InconclusiveReason::new(rule, message));
    }

    /// A finding is a violation, and a subject that could not be read is a doubt.
    fn object_to(&mut self, kind: ViolationKind, check: &CheckResult, finding: &Finding) {
        match finding.outcome.is_fault() {
            true => self
                .violations
                .push(Violation::new(kind, &check.id, finding.clone())),
            false => self
                .doubts
                .push(InconclusiveReason::about(&check.id, finding)),
        }
    }
}

/// `changes` are those against the baseline, if there is one.
pub fn apply(
    snapshot: &Snapshot,
    changes: Option<Changes>,
    finder: &Finder,
    terms: &Terms,
    noise: &Noise,
) -> Verdict {
    let mut weighing = Weighing {
        snapshot,
        verdict: Verdict::pending(snapshot),
    };
    let target = &mut weighing;
    let no_rules = Rules::default();
    let rules = terms
        .policy
        .map_or(&no_rules, |policy| policy.rules(terms.preview));
    for check in &mut target.verdict.checks {
        check.ignored = rules.ignores(&check.id);
    }
    target.verdict.gate.applied =
        rules.gates_anything() || changes.is_some() || terms.missing_baseline.is_some();
    target.verdict.gate.loosened = terms.loosened.to_vec();

    target.verdict.gate.policy_name = terms.policy.and_then(|policy| policy.name.clone());
    target.verdict.gate.is_in_a_fleet = terms.is_fleet;
    target.verdict.gate.description_is_off = !terms.description_counts;
    target.verdict.gate.excuses_doubts = rules.allow_inconclusive && is_excusable(snapshot);

    let mut objections = objections(target, changes, rules, terms);
    objections.violations.retain(|violation| {
        !noise.covers(violation)
            && !rules.ignores_fault(&violation.rule, &violation.finding.fault.code)
    });
    if let Some(comparison) = &mut target.verdict.comparison {
        comparison.new = regressions::pages_by_check(&objections.violations);
    }
    let site = if terms.is_fleet {
        Some(target.snapshot.name.clone())
    } else {
        target.verdict.gate.policy_name.clone()
    };
    causes::settle(target, objections.violations, &site.unwrap_or_default());
    target.verdict.gate.doubts = one_for_each_rule(objections.doubts);
    sources::locate(finder, target.verdict.findings_mut());
    locate::in_policy(target, rules, terms.places);
    decide(&mut weighing.verdict);
    weighing.verdict
}

/// Puts a doubt in the place of all that blocks.
pub fn withhold(verdict: &mut Verdict, message: String) {
    verdict.violations.clear();
    verdict.consequences.clear();
    verdict.gate.doubts.push(Remark {
        rule: "scan".into(),
        message,
    });
    decide(verdict);
}

/// An earlier scan failed, so only one that passes may turn the gate green.
pub fn excuse_nothing(verdict: &mut Verdict) {
    verdict.gate.excuses_doubts = false;
    decide(verdict);
}

fn decide(verdict: &mut Verdict) {
    verdict.kind = match (
        verdict.violations.is_empty(),
        verdict.gate.doubts.is_empty(),
    ) {
        (false, _) => VerdictKind::Fail,
        (true, false) => VerdictKind::Inconclusive,
        (true, true) => VerdictKind::Pass,
    };
    verdict.gate.inconclusive_allowed =
        verdict.kind == VerdictKind::Inconclusive && verdict.gate.excuses_doubts;
}

fn objections(
    target: &mut Weighing,
    changes: Option<Changes>,
    rules: &Rules,
    terms: &Terms,
) -> Objections {
    let mut objections = Objections::default();
    if let Some(unseen) = &target.snapshot.not_observed {
        objections.doubt(
            "scan",
            format!(
                "The site was not observed ({}): {}.",
                unseen.reason, unseen.detail
            ),
        );
        let closed = changes.into_iter().flat_map(|changes| changes.new);
        objections.violations.extend(
            closed.map(|new| Violation::new(ViolationKind::Regression, &new.check, new.finding)),
        );
        return objections;
    }
    if let Some(why) = &target.snapshot.cut_short {
        objections.doubt("scan", format!("The scan was cut short: {why}."));
    }
    if let Some(why) = terms.missing_baseline {
        objections.doubt("baseline", why.to_owned());
    }
    let has_baseline = changes.is_some();
    if let Some(changes) = changes {
        regressions::weigh(target, changes, rules, &mut objections);
    }
    rules::enforce(target, rules, &mut objections);
    waivers::apply(
        target,
        terms.policy.map_or(&[], |policy| &policy.waivers),
        terms.today,
        &mut objections,
    );

    notes::unmatched_pages(target, terms.wanted);
    notes::only_advice(target, rules);
    if !has_baseline {
        notes::unenforced(target, terms.wanted, rules);
    }
    objections
}

/// Not what is the site's own doing, or means that it was not looked at in full.
fn is_excusable(target: &Snapshot) -> bool {
    let is_its_own_doing = target.not_observed.as_ref().is_some_and(|unseen| {
        unseen.leads_away || matches!(unseen.reason, Reason::Status | Reason::Robots)
    });
    !is_its_own_doing && !target.run.deadline_reached
}

/// One remark for each rule, however many subjects it is in doubt on.
fn one_for_each_rule(mut doubts: Vec<InconclusiveReason>) -> Vec<Remark> {
    doubts.sort_by(|a, b| (&a.rule, &a.message).cmp(&(&b.rule, &b.message)));
    doubts.dedup_by(|a, b| a.rule == b.rule && a.message == b.message);
    let merged = |same: &[InconclusiveReason]| {
        let (rule, mut message) = (same[0].rule.to_string(), same[0].message.clone());
        if same.len() > 1 {
            message += &format!(" And {} more.", same.len() - 1);
        }
        if same.iter().any(|doubt| doubt.is_lasting) {
            message +=
                &format!(" To go on without it, add `ignore = [\"{rule}\"]` under `[gate]`.");
        }
        Remark { rule, message }
    };
    doubts
        .chunk_by(|a, b| a.rule == b.rule)
        .map(merged)
        .collect()
}
