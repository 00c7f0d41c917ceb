//! Scan, policy and baseline in; violations and a verdict out.

mod changes;
mod compare;
mod locate;
mod robots_changes;
mod rules;
mod waivers;

pub use locate::Places;

use jiff::civil::Date;

use crate::common::expectations::{Expectations, PageWishes};
use crate::common::text::quote;
use crate::policy::{Policy, Rules};
use crate::report::{
    CheckResult, Finding, Reason, Remark, Target, Verdict, Violation, ViolationKind,
};

pub struct Terms<'a> {
    pub policy: Option<&'a Policy>,
    pub preview: bool,
    pub wanted: &'a Expectations,
    pub loosened: &'a [String],
    pub today: Date,
    pub places: &'a Places,
}

/// What stands between a scan and `pass`, before waivers.
#[derive(Default)]
struct Objections {
    violations: Vec<Violation>,
    doubts: Vec<Doubt>,
}

struct Doubt {
    rule: String,
    page: Option<String>,
    message: String,
}

impl Objections {
    fn doubt(&mut self, rule: &str, page: Option<&str>, message: impl Into<String>) {
        self.doubts.push(Doubt {
            rule: rule.to_owned(),
            page: page.map(str::to_owned),
            message: message.into(),
        });
    }

    fn violate(
        &mut self,
        kind: ViolationKind,
        check: &str,
        page: &str,
        cause: &str,
        message: String,
    ) -> &mut Violation {
        let (check, page) = (Some(check.to_owned()), Some(page.to_owned()));
        self.violations.push_mut(Violation {
            kind,
            check,
            page,
            threshold: None,
            cause: cause.to_owned(),
            message,
            location: None,
        })
    }

    /// A finding as a violation, or as a doubt if it is `unknown`.
    fn object_to(&mut self, kind: ViolationKind, check: &CheckResult, finding: &Finding) {
        let message = check.message(finding);
        if !finding.outcome.is_fault() {
            return self.doubt(&check.id, Some(&finding.page), message);
        }
        self.violate(kind, &check.id, &finding.page, &finding.cause, message)
            .location
            .clone_from(&finding.location);
    }
}

pub fn apply(target: &mut Target, baseline: Option<&Target>, terms: &Terms) {
    let no_rules = Rules::default();
    let rules = terms
        .policy
        .map_or(&no_rules, |policy| policy.rules(terms.preview));
    target
        .checks
        .iter_mut()
        .for_each(|check| check.ignored = rules.ignores(&check.id));
    target.gate.applied = rules.gates_anything() || baseline.is_some();
    target.gate.loosened = terms.loosened.to_vec();

    let mut objections = Objections::default();
    if let Some(not_observed) = &target.not_observed {
        objections.doubt(
            "scan",
            None,
            format!(
                "The site was not observed ({}): {}.",
                not_observed.reason, not_observed.detail
            ),
        );
    } else {
        target.cut_short.iter().for_each(|why| {
            objections.doubt("scan", None, format!("The scan was cut short: {why}."))
        });
        rules::enforce(target, rules, &mut objections);
        baseline.into_iter().for_each(|baseline| {
            compare::with_baseline(target, baseline, terms.wanted, &mut objections)
        });
        objections
            .violations
            .retain(|violation| violation.check.as_ref().is_none_or(|id| !rules.ignores(id)));
        waivers::apply(
            target,
            terms.policy.map_or(&[], |policy| &policy.waivers),
            terms.today,
            &mut objections,
        );
        note_unmatched_pages(target, terms.wanted);
        if baseline.is_none() {
            note_unenforced(target, terms.wanted, rules);
        }
    }
    let place = |violation: &Violation| {
        target
            .checks
            .iter()
            .position(|check| Some(&check.id) == violation.check.as_ref())
    };
    let mut violations = objections.violations;
    violations.sort_by_cached_key(|violation| {
        (
            violation.kind,
            place(violation),
            violation.threshold.clone(),
            violation.page.clone(),
        )
    });
    target.violations = violations;
    target.gate.doubts = summarise(objections.doubts);
    locate::everything(target, rules, terms.places);

    target.verdict = match (target.violations.is_empty(), target.gate.doubts.is_empty()) {
        (false, _) => Verdict::Fail,
        (true, false) => Verdict::Inconclusive,
        (true, true) => Verdict::Pass,
    };
    // These are the site's own doing, or mean that it was not looked at in full.
    let is_inexcusable = target.run.deadline_reached
        || target
            .not_observed
            .as_ref()
            .is_some_and(|unseen| matches!(unseen.reason, Reason::Status | Reason::Robots));
    target.gate.inconclusive_allowed =
        target.verdict == Verdict::Inconclusive && rules.allow_inconclusive && !is_inexcusable;
}

/// One remark for each rule, however many pages it is in doubt on.
fn summarise(mut doubts: Vec<Doubt>) -> Vec<Remark> {
    doubts.sort_by(|a, b| (&a.rule, &a.page).cmp(&(&b.rule, &b.page)));
    doubts.dedup_by(|a, b| {
        a.rule == b.rule && a.page == b.page && (a.page.is_some() || a.message == b.message)
    });
    let remark = |same: &[Doubt]| {
        let more = if same.len() > 1 {
            format!(" And {} more.", same.len() - 1)
        } else {
            String::new()
        };
        same.first().map(|first| Remark {
            rule: first.rule.clone(),
            message: format!("{}{more}", first.message),
        })
    };
    doubts
        .chunk_by(|a, b| a.rule == b.rule)
        .filter_map(remark)
        .collect()
}

fn note_unmatched_pages(target: &mut Target, wanted: &Expectations) {
    let unmatched = wanted.pages.iter().filter(|page| {
        !page.path.is_plain()
            && !target
                .pages
                .iter()
                .any(|scanned| page.path.matches(&scanned.path))
    });
    let notes: Vec<String> = unmatched
        .map(|page| {
            format!(
                "The `[[page]]` pattern {} matched no scanned page.",
                quote(&page.path.text)
            )
        })
        .collect();
    target.gate.policy_notes.extend(notes);
}

/// What the policy declares feeds a check, and gates nothing unless that check does.
fn note_unenforced(target: &mut Target, wanted: &Expectations, rules: &Rules) {
    let (agents, on_a_page) = (&wanted.agents, |entries: fn(&PageWishes) -> &[String]| {
        wanted.pages.iter().any(|page| !entries(page).is_empty())
    });
    let declared = [
        (
            "crawl/agents",
            "`[agents]`",
            [&agents.allow, &agents.block, &agents.closed]
                .iter()
                .any(|list| !list.is_empty()),
        ),
        ("page/terms", "`terms`", on_a_page(|page| &page.terms)),
        ("page/claims", "`text`", on_a_page(|page| &page.text)),
        (
            "page/structured-data",
            "`types`",
            on_a_page(|page| &page.types),
        ),
        (
            "page/answers",
            "`[[question]]`",
            !wanted.questions.is_empty(),
        ),
    ];
    for (id, key, _) in declared
        .into_iter()
        .filter(|(.., is_declared)| *is_declared)
    {
        if target.check(id).is_some_and(|check| {
            !check.ignored
                && !rules.requires(check.id.as_str(), check.standing)
                && !rules.is_within_level(check.level)
        }) {
            target.gate.policy_notes.push(format!(
                "{key} gates nothing: add `{id}` to `require`, or raise `min_level`."
            ));
        }
    }
}
