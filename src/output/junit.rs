//! JUnit XML that fails exactly when the gate does.

use junit_report::{Duration, OffsetDateTime, TestCase, TestCaseBuilder, TestResult, TestSuite};

use super::{digest, verdict};
use crate::report::{Report, Target, Violation};
use crate::snapshot::{CheckResult, Outcome};
use crate::util::escape::xml;
use crate::util::text::some_of;

const VIOLATIONS_LISTED: usize = 50;

pub fn render(report: &Report) -> anyhow::Result<String> {
    let mut junit = junit_report::Report::new();
    junit.add_testsuites(report.targets.iter().map(suite));
    if !report.missing_shards.is_empty() || report.targets.is_empty() {
        let mut fleet = TestSuite::new("readygate");
        let mut case = match report.missing_shards.is_empty() {
            true => TestCaseBuilder::success("shards", Duration::ZERO),
            false => error("shards", "missing-shard", &verdict::fleet_headline(report)),
        };
        fleet.add_testcase(case.set_classname("readygate.fleet").build());
        junit.add_testsuite(fleet);
    }
    let mut bytes = Vec::new();
    junit.write_xml(&mut bytes)?;
    Ok(String::from_utf8(bytes)? + "\n")
}

fn error(name: &str, kind: &str, message: &str) -> TestCaseBuilder {
    let mut case = TestCaseBuilder::error(name, Duration::ZERO, kind, &xml(message));
    case.set_trace(&xml(message));
    case
}

fn skipped(name: &str, message: &str) -> TestCaseBuilder {
    TestCaseBuilder::skipped_with_cause(name, "skipped", &xml(message))
}

fn passed(name: &str, message: &str) -> TestCaseBuilder {
    let mut case = TestCaseBuilder::success(name, Duration::ZERO);
    case.set_system_out(&xml(message));
    case
}

fn suite(target: &Target) -> TestSuite {
    let mut suite = TestSuite::new(&xml(&target.snapshot.name));
    let started = target
        .snapshot
        .run
        .started
        .parse::<jiff::Timestamp>()
        .map_or(0, |time| time.as_second().max(0));
    suite.set_timestamp(
        OffsetDateTime::from_unix_timestamp(started).unwrap_or(OffsetDateTime::UNIX_EPOCH),
    );
    let summary =
        [verdict::headline(target)]
            .into_iter()
            .chain(target.snapshot.score.as_ref().map(|score| {
                format!(
                    "Score {:.1}, {}.",
                    score.shown.overall,
                    digest::band(target)
                )
            }));
    let summary = summary
        .chain(
            target
                .snapshot
                .levels
                .as_ref()
                .map(|_| digest::levels_sentence(target)),
        )
        .chain(target.verdict.gate.loosened.iter().cloned())
        .chain(verdict::accepted(target));
    let summary: Vec<String> = summary
        .chain(
            digest::differences(target)
                .into_iter()
                .map(|line| line + "."),
        )
        .collect();

    suite.add_testcase(case(target, "scan", "gate", None, || {
        passed("scan", &summary.join("\n"))
    }));
    if target.verdict.comparison.is_some()
        || target
            .verdict
            .gate
            .doubts
            .iter()
            .any(|doubt| doubt.rule == "baseline")
    {
        suite.add_testcase(case(target, "baseline", "gate", None, || {
            passed("baseline", "The baseline was observed.")
        }));
    }
    suite.add_testcases(target.verdict.gate.thresholds.iter().map(|threshold| {
        let name = xml(&threshold.name);
        let calm = if threshold.outcome == Outcome::Skip {
            skipped
        } else {
            passed
        };
        case(target, &threshold.name, "gate", None, || {
            calm(&name, &threshold.message)
        })
    }));
    suite.add_testcases(target.verdict.checks.iter().map(|check| {
        case(target, &check.id, check.group(), Some(check), || {
            without_objection(target, check)
        })
    }));
    suite
}

/// A failure for a violation, an error for a doubt that blocks, and otherwise what `calm` gives.
fn case(
    target: &Target,
    rule: &str,
    group: &str,
    check: Option<&CheckResult>,
    calm: impl FnOnce() -> TestCaseBuilder,
) -> TestCase {
    let name = xml(rule);
    let violations: Vec<_> = target
        .verdict
        .violations
        .iter()
        .chain(&target.verdict.consequences)
        .filter(|violation| *violation.rule == *rule)
        .collect();
    let mut case = match (
        violations.first(),
        target
            .verdict
            .gate
            .doubts
            .iter()
            .find(|doubt| doubt.rule == rule),
    ) {
        (Some(first), _) => {
            let listed = violations.iter().take(VIOLATIONS_LISTED).map(|violation| {
                format!(
                    "{}: {}{}",
                    violation.kind,
                    place_of(violation),
                    violation.finding.message()
                )
            });
            let rest = violations
                .len()
                .checked_sub(VIOLATIONS_LISTED + 1)
                .map(|rest| format!("And {} more.", rest + 1));
            let help = check.map(|check| {
                format!(
                    "Fix: {}\nSee it: {}\nSource: {}\nId: {}",
                    first.finding.fault.fix, first.finding.reproduce, check.citation, first.id
                )
            });
            let mut case = TestCaseBuilder::failure(
                &name,
                Duration::ZERO,
                &first.kind.to_string(),
                &xml(&first.finding.message()),
            );
            case.set_trace(&xml(&listed
                .chain(rest)
                .chain(help)
                .collect::<Vec<_>>()
                .join("\n")));
            case
        }
        (_, Some(doubt)) if target.verdict.blocks() => error(
            &name,
            if target.snapshot.not_observed.is_some() {
                "not-observed"
            } else {
                "inconclusive"
            },
            &doubt.message,
        ),
        (_, Some(doubt)) => skipped(
            &name,
            &format!("Inconclusive, which the policy allows. {}", doubt.message),
        ),
        _ => calm(),
    };
    // Jenkins splits the class name at its dots.
    let plain = |text: &str| xml(text).replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let mut case = case
        .set_classname(&format!(
            "readygate.{}.{}",
            plain(&target.snapshot.name),
            plain(group)
        ))
        .build();
    // GitLab shows an element's text, and not its message.
    if let TestResult::SkippedWithCause { message, cause, .. } = &mut case.result {
        *cause = Some(message.clone());
    }
    case
}

fn place_of(violation: &Violation) -> String {
    violation
        .finding
        .location
        .as_ref()
        .map(|at| format!("{}:{}: ", at.file, at.line))
        .unwrap_or_default()
}

fn without_objection(target: &Target, check: &CheckResult) -> TestCaseBuilder {
    let name = xml(&check.id);
    let reasons = some_of(
        target
            .verdict
            .gate
            .waived
            .iter()
            .filter(|waived| *waived.check == *check.id)
            .map(|waived| &waived.reason),
        3,
    );
    let known = if !check.findings.is_empty() && check.findings.iter().all(|finding| finding.known)
    {
        ", already known"
    } else {
        ""
    };
    match check.outcome {
        _ if check.ignored => skipped(
            &name,
            &format!("Ignored by the policy. {}", check.observation),
        ),
        _ if !reasons.is_empty() => {
            skipped(&name, &format!("Waived: {reasons}. {}", check.observation))
        }
        _ if target
            .verdict
            .accepted
            .iter()
            .any(|accepted| accepted.rule == check.id) =>
        {
            skipped(&name, &format!("Accepted. {}", check.observation))
        }
        Outcome::Skip => skipped(&name, &check.observation),
        Outcome::Pass | Outcome::Info => {
            passed(&name, &format!("{}: {}", check.outcome, check.observation))
        }
        outcome => passed(
            &name,
            &format!(
                "{outcome}{known}, which does not block: {}",
                check.observation
            ),
        ),
    }
}
