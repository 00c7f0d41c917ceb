//! SARIF 2.1.0 as GitHub code scanning accepts it.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use serde_sarif::sarif::{self, Sarif};

use super::alerts::{self, Alert, Severity};
use super::digest;
use crate::report::{Comparison, Report, Target};
use crate::snapshot::{CheckResult, Fault, Standing};
use crate::util::escape;
use crate::util::text::excerpt;

/// GitHub refuses a file with more.
pub const RUNS_PER_UPLOAD: usize = 20;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// As many of a run as GitHub keeps.
const RESULTS: usize = 5_000;
const NOT_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// A missing result closes its alert, so a site that was not seen in full has no run.
pub fn has_run(target: &Target) -> bool {
    target.snapshot.not_observed.is_none() && target.snapshot.cut_short.is_none()
}

/// With no run there is no log.
pub fn log(report: &Report) -> Option<Sarif> {
    let seen_in_full = report.targets.iter().filter(|target| has_run(target));
    let runs: Vec<sarif::Run> = seen_in_full.map(|target| run(report, target)).collect();
    (!runs.is_empty()).then(|| {
        Sarif::builder()
            .schema(SCHEMA)
            .version("2.1.0")
            .runs(runs)
            .build()
    })
}

fn properties(values: Value) -> sarif::PropertyBag {
    let values = values
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null());
    sarif::PropertyBag::builder()
        .additional_properties(
            values
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect::<BTreeMap<_, _>>(),
        )
        .build()
}

fn text(message: &str) -> sarif::MultiformatMessageString {
    sarif::MultiformatMessageString::builder()
        .text(escape::sarif(&excerpt(message, 700)))
        .build()
}

fn run(report: &Report, target: &Target) -> sarif::Run {
    let mut rules: Vec<sarif::ReportingDescriptor> =
        target.verdict.checks.iter().map(rule).collect();
    rules.extend(target.verdict.gate.thresholds.iter().map(|threshold| {
        let (title, help) = (
            format!("The policy's {} is met", threshold.name),
            Fault::of_a_threshold().fix.clone(),
        );
        sarif::ReportingDescriptor::builder()
            .id(&threshold.name)
            .short_description(text(&title))
            .full_description(text(&title))
            .help(text(&help))
            .build()
    }));
    let alerts = alerts::of(target);
    let results: Vec<sarif::Result> = alerts
        .iter()
        .take(RESULTS)
        .map(|alert| result(target, alert, &rules))
        .collect();
    let driver = sarif::ToolComponent::builder()
        .name(crate::util::product::PRODUCT_TOKEN)
        .semantic_version(&report.tool.version)
        .rules(rules)
        .build();
    let summary = json!({
        "verdict": target.verdict.kind,
        "band": target.snapshot.band,
        "score": target.snapshot.score.as_ref().map(|score| score.shown.overall),
        "level": target.snapshot.level,
        "levels": digest::levels_sentence(target),
        "fixed": target.verdict.comparison.as_ref().map(fixed),
        "loosened": Some(&target.verdict.gate.loosened).filter(|loosened| !loosened.is_empty()),
        "resultsLeftOut": alerts.len().checked_sub(RESULTS),
    });
    sarif::Run::builder()
        .tool(sarif::Tool::builder().driver(driver).build())
        .automation_details(
            sarif::RunAutomationDetails::builder()
                .id(format!(
                    "readygate/{}/",
                    target.snapshot.name.trim_matches('/')
                ))
                .build(),
        )
        .invocations(vec![
            sarif::Invocation::builder()
                .execution_successful(true)
                .build(),
        ])
        .results(results)
        .properties(properties(summary))
        .build()
}

fn fixed(comparison: &Comparison) -> Vec<Value> {
    comparison
        .fixed
        .iter()
        .map(|fixed| json!({ "check": fixed.check, "pages": fixed.pages }))
        .collect()
}

fn rule(check: &CheckResult) -> sarif::ReportingDescriptor {
    let is_heuristic = check.standing == Standing::Heuristic;
    let mut bag = properties(json!({
        "precision": if is_heuristic { "medium" } else { "very-high" },
        "problem.severity": if is_heuristic { "recommendation" } else { "warning" },
    }));
    bag.tags = Some(vec![
        "agent-readiness".into(),
        check.group().into(),
        check.standing.to_string(),
    ]);
    sarif::ReportingDescriptor::builder()
        .id(&*check.id)
        .short_description(text(&check.title))
        .full_description(text(&check.clause))
        .help(text(&format!(
            "{} Source: {}.",
            check.remediation, check.citation
        )))
        .properties(bag)
        .build()
}

fn result(target: &Target, alert: &Alert, rules: &[sarif::ReportingDescriptor]) -> sarif::Result {
    let line = i64::from(alert.location.line.max(1));
    let place = sarif::PhysicalLocation::builder()
        .artifact_location(
            sarif::ArtifactLocation::builder()
                .uri(utf8_percent_encode(&alert.location.file, NOT_IN_URI).to_string())
                .build(),
        )
        .region(
            sarif::Region::builder()
                .start_line(line)
                .start_column(1)
                .end_line(line)
                .end_column(2)
                .build(),
        )
        .build();
    let mut result = sarif::Result::builder()
        .rule_id(alert.rule)
        .level(match alert.severity {
            Severity::Violation => sarif::ResultLevel::Error,
            Severity::Failure => sarif::ResultLevel::Warning,
            Severity::Note => sarif::ResultLevel::Note,
        })
        .message(
            sarif::Message::builder()
                .text(escape::sarif(&alert.message(target)))
                .build(),
        )
        .locations(vec![
            sarif::Location::builder().physical_location(place).build(),
        ])
        .partial_fingerprints(BTreeMap::from([(
            "primaryLocationLineHash".to_owned(),
            alert.fingerprint(target),
        )]))
        .build();
    result.rule_index = rules
        .iter()
        .position(|rule| rule.id == alert.rule)
        .and_then(|index| index.try_into().ok());
    let (finding, fault) = (alert.finding, &alert.finding.fault);

    result.properties = Some(properties(
        json!({ "fault": fault.code, "item": finding.item, "fix": fault.fix }),
    ));
    result.baseline_state = alert
        .is_new
        .map(|is_new| if is_new { "new" } else { "unchanged" }.into());
    result
}
