//! Findings and violations, grouped by cause and put in the order in which to fix them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::audit;
use crate::report::{Target, Violation, ViolationKind};
use crate::snapshot::{CheckResult, FaultKind, Finding, Identity, Outcome, Snippet, SubjectKind};
use crate::util::text::count;

const KNOWN: &str = "already known";
/// Fewer pages than this may share a fault by chance.
const PAGES_OF_A_TEMPLATE: usize = 5;
/// What mending something is worth when it earns no points, on the score's scale. A dead link matters more than most points.
const WORTH_OF_BROKEN: f64 = 10.0;
const WORTH_OF_A_FAILURE: f64 = 4.0;
const WORTH_OF_ADVICE: f64 = 0.5;

/// One cause, on however many subjects.
pub struct Issue<'a> {
    /// A check or a threshold.
    pub rule: &'a str,
    pub check: Option<&'a CheckResult>,
    is_threshold: bool,
    pub outcome: Outcome,
    /// Never empty. They share a fault.
    pub findings: Vec<&'a Finding>,
    /// Empty for what does not block, and in a report from before causes had ids.
    pub id: &'a str,
    /// The grounds on which it blocks.
    pub grounds: Vec<ViolationKind>,
    /// Why it does not block, where there is more to it than that no rule asks.
    pub excuse: Option<&'static str>,
    /// What follows from it in other checks.
    pub consequences: Vec<&'a Violation>,
    /// The points that mending it adds to the score.
    pub gain: f64,
    target: &'a Target,
}

impl<'a> Issue<'a> {
    fn new(target: &'a Target, rule: &'a str, outcome: Outcome) -> Self {
        let check = target.verdict.check(rule);
        let gain = check.and_then(|check| check.gain).unwrap_or(0.0);
        Self {
            rule,
            check,
            outcome,
            is_threshold: false,
            findings: Vec::new(),
            id: "",
            grounds: Vec::new(),
            excuse: None,
            consequences: Vec::new(),
            gain,
            target,
        }
    }

    pub fn first(&self) -> &'a Finding {
        self.findings[0]
    }

    fn pages(&self) -> usize {
        let on_pages = self
            .findings
            .iter()
            .filter(|finding| finding.subject.kind == SubjectKind::Page);
        on_pages
            .map(|finding| finding.subject.key())
            .collect::<HashSet<_>>()
            .len()
    }

    /// Its fault's fix, and where to look if no one page's source can be the cause.
    pub fn fix(&self) -> String {
        let (fault, pages) = (&self.first().fault, self.pages());
        if pages >= PAGES_OF_A_TEMPLATE
            && pages == self.target.snapshot.html_pages().count()
            && fault.kind != FaultKind::Lost
        {
            format!(
                "{} It is on every page, so look in the theme or the site's settings first.",
                fault.fix
            )
        } else {
            fault.fix.to_string()
        }
    }

    /// Its fault's sentence, with how many subjects have it.
    pub fn title(&self) -> String {
        let sentence = match self.is_threshold {
            false => self.first().fault.sentence.to_string(),
            true => format!("the policy's `{}` is not met", self.rule),
        };
        match (self.pages(), self.findings.len()) {
            (_, 1) => sentence,
            (pages @ 2.., _) => format!("{sentence} ({})", count(pages, "page")),
            (_, findings) => format!("{sentence} ({})", count(findings, "time")),
        }
    }

    /// As `explain` and `require` take it.
    pub fn name(&self) -> String {
        match &self.first().fault.code {
            _ if self.check.is_none() => self.rule.to_owned(),
            code => format!("{}:{code}", self.rule),
        }
    }

    /// What agents cannot do, and why that blocks if it is not this change's doing.
    pub fn effect(&self) -> String {
        let ground = match self.grounds.first() {
            _ if self.is_threshold => "",
            None | Some(ViolationKind::Regression) => "",
            Some(ViolationKind::MinLevel) => "The policy's `min_level` asks for this.",
            Some(_) => "The policy requires this.",
        };
        format!("{} {ground}", self.first().fault.effect)
            .trim()
            .to_owned()
    }

    /// A finding's message, after the file and line to edit if those are known.
    pub fn located(&self, finding: &Finding) -> (Option<String>, String) {
        let of_check = self.check.and_then(|check| check.location.as_ref());
        let location = finding
            .location
            .as_ref()
            .filter(|location| Some(*location) != of_check);
        (
            location.map(|at| format!("{}:{}", at.file, at.line)),
            finding.message(),
        )
    }

    /// The host's configuration, unless the fault is a file that no header would mend.
    pub fn snippet(&self) -> Option<&'a Snippet> {
        self.check?
            .snippet
            .as_ref()
            .filter(|_| self.first().origin.is_none())
    }

    /// The redirects, or other lines, that mend it and what follows from it.
    pub fn lines_to_add(&self) -> Vec<&'a str> {
        let findings = self
            .findings
            .iter()
            .copied()
            .chain(self.consequences.iter().map(|violation| &violation.finding));
        let mut lines: Vec<&str> = findings
            .filter_map(|finding| finding.line_to_add.as_deref())
            .collect();
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    pub fn is_regression(&self) -> bool {
        self.grounds.contains(&ViolationKind::Regression)
    }

    /// The policy asks for it, or for something that follows from it, whatever the baseline has.
    pub fn is_required(&self) -> bool {
        let of_consequences = self.consequences.iter().map(|violation| &violation.kind);
        self.grounds
            .iter()
            .chain(of_consequences)
            .any(|kind| *kind != ViolationKind::Regression)
    }

    pub fn shown_gain(&self) -> Option<String> {
        (self.gain > 0.0).then(|| format!("+{:.1} points", self.gain))
    }

    fn worth_for_its_work(&self) -> f64 {
        let of_kind = match (self.first().fault.kind, self.outcome) {
            (_, Outcome::Unknown) => 0.0,
            (FaultKind::Broken, _) => WORTH_OF_BROKEN,
            (FaultKind::Missing, Outcome::Fail) => WORTH_OF_A_FAILURE,
            _ => WORTH_OF_ADVICE,
        };
        (self.gain + of_kind) / f64::from(self.check.map_or(1, |check| check.effort.max(1)))
    }
}

/// Violations: regressions first, then by the points that a fix gains.
pub fn blocking(target: &Target) -> Vec<Issue<'_>> {
    let mut issues = by_cause(target, &target.verdict.violations);
    for issue in &mut issues {
        issue.consequences = target
            .verdict
            .consequences
            .iter()
            .filter(|violation| *violation.id == *issue.id)
            .collect();
    }
    issues.sort_by(|a, b| {
        b.is_regression()
            .cmp(&a.is_regression())
            .then(b.gain.total_cmp(&a.gain))
    });
    issues
}

/// The causes that were accepted, without what follows from them.
pub fn accepted(target: &Target) -> Vec<Issue<'_>> {
    let (mut issues, mut ids) = (by_cause(target, &target.verdict.accepted), HashSet::new());
    issues.retain(|issue| ids.insert(issue.id));
    issues
}

/// What is new against the baseline, and does not block.
pub fn new_advice(target: &Target) -> Vec<Issue<'_>> {
    let mut issues = target
        .verdict
        .comparison
        .as_ref()
        .map(|comparison| by_cause(target, &comparison.advice))
        .unwrap_or_default();
    let violated = violated(target);
    // A new finding that the policy requires is told as that.
    issues.retain(|issue| !violated.contains(&issue.first().identity(issue.rule)));
    for issue in &mut issues {
        (issue.outcome, issue.grounds) = (issue.first().outcome, Vec::new());
    }
    issues
}

fn by_cause<'a>(target: &'a Target, violations: &'a [Violation]) -> Vec<Issue<'a>> {
    let (mut issues, mut places, mut listed) = (Vec::new(), HashMap::new(), HashSet::new());
    for violation in violations {
        let place = *places
            .entry((violation.cause(), &violation.id))
            .or_insert_with(|| {
                issues.push(Issue {
                    id: &violation.id,
                    is_threshold: violation.is_threshold,
                    ..Issue::new(target, &violation.rule, Outcome::Fail)
                });
                issues.len() - 1
            });
        let issue = &mut issues[place];
        if !issue.grounds.contains(&violation.kind) {
            issue.grounds.push(violation.kind);
        }
        // One finding may be both a regression and a breach of the policy.
        if listed.insert(violation.finding.identity(&violation.rule)) || issue.findings.is_empty() {
            issue.findings.push(&violation.finding);
        }
    }
    issues
}

/// The findings that neither block nor are new: first what gains most for the least work.
pub fn standing(target: &Target) -> Vec<Issue<'_>> {
    let told: HashSet<Identity> = target
        .verdict
        .objections()
        .map(|violation| violation.finding.identity(&violation.rule))
        .collect();
    let mut issues = Vec::new();
    for check in &target.verdict.checks {
        let mut by_fault: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
        for finding in check
            .findings_and_gaps()
            .filter(|finding| !told.contains(&finding.identity(&check.id)))
            .filter(|finding| !audit::does_not_apply(&target.snapshot, &check.id, finding))
        {
            by_fault
                .entry((
                    finding.outcome,
                    &*finding.fault.code,
                    excuse(check, finding),
                ))
                .or_default()
                .push(finding);
        }
        for (place, ((outcome, _, excuse), findings)) in by_fault.into_iter().enumerate() {
            let issue = Issue {
                findings,
                excuse,
                ..Issue::new(target, &check.id, outcome)
            };
            // The check's points go with its worst fault.
            issues.push(Issue {
                gain: if place == 0 { issue.gain } else { 0.0 },
                ..issue
            });
        }
    }
    let mut issues = with_one_for_each_origin(issues);
    let is_excused = |issue: &Issue| issue.excuse.is_some_and(|excuse| excuse != KNOWN);
    let is_documentation = audit::is_documentation(&target.snapshot);
    let rank = |issue: &Issue| is_documentation.then(|| audit::rank_for_readers(issue.rule));
    issues.sort_by(|a, b| {
        (is_excused(a), rank(a))
            .cmp(&(is_excused(b), rank(b)))
            .then(b.worth_for_its_work().total_cmp(&a.worth_for_its_work()))
    });
    issues
}

/// One absent file fails several checks. That is one thing to do, and gains the points of them all.
fn with_one_for_each_origin(mut issues: Vec<Issue>) -> Vec<Issue> {
    // The absent thing stands for the links that it leaves broken.
    issues.sort_by_key(|issue| issue.first().fault.links);
    let mut kept: Vec<Issue> = Vec::new();
    for issue in issues {
        let origin = |issue: &Issue<'_>| {
            issue
                .first()
                .origin
                .clone()
                .filter(|_| issue.findings.len() == 1 && issue.first().fault.total)
        };
        let is_the_same = |other: &&mut Issue| {
            origin(other).is_some()
                && origin(other) == origin(&issue)
                && other.excuse == issue.excuse
        };
        match kept.iter_mut().find(is_the_same) {
            Some(earlier) => earlier.gain += issue.gain,
            None => kept.push(issue),
        }
    }
    kept
}

/// Why a finding does not block, where there is more to it than that no rule asks.
pub fn excuse(check: &CheckResult, finding: &Finding) -> Option<&'static str> {
    let excuses = [
        (finding.waived, "waived"),
        (check.ignored, "ignored"),
        (finding.known, KNOWN),
    ];
    excuses
        .into_iter()
        .find(|(holds, _)| *holds)
        .map(|(_, label)| label)
}

/// The findings that block, or follow from one that does.
pub fn violated(target: &Target) -> HashSet<Identity<'_>> {
    let violations = target
        .verdict
        .violations
        .iter()
        .chain(&target.verdict.consequences);
    violations
        .map(|violation| violation.finding.identity(&violation.rule))
        .collect()
}
