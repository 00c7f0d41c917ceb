//! GitLab's Code Quality format.

use serde_json::{Value, json};

use super::alerts::{self, Severity};
use super::verdict;
use crate::report::{Report, Target};
use crate::util::digest::sha256_hex;
use crate::util::escape;

const ENTRIES_PER_SITE: usize = 5_000;

pub fn entries(report: &Report) -> Vec<Value> {
    report.targets.iter().flat_map(of_target).collect()
}

fn of_target(target: &Target) -> Vec<Value> {
    let entry = |rule: &str,
                 description: &str,
                 fingerprint: String,
                 severity: &str,
                 file: &str,
                 line: u32| {
        let location = json!({ "path": file, "lines": { "begin": line } });
        json!({ "description": escape::line(description), "check_name": rule, "fingerprint": fingerprint, "severity": severity, "location": location })
    };
    // An empty list would read as "everything is fixed".
    let unseen = (target.snapshot.not_observed.is_some() || target.snapshot.cut_short.is_some())
        .then(|| {
            let why = target.snapshot.cut_short.as_ref().map_or_else(
                || verdict::headline(target),
                |why| format!("The scan was cut short: {why}."),
            );
            entry(
                "scan",
                &why,
                sha256_hex(format!("{}\nscan", target.snapshot.name)),
                "blocker",
                "readygate.toml",
                1,
            )
        });
    let alerts = alerts::of(target)
        .into_iter()
        .take(ENTRIES_PER_SITE)
        .map(|alert| {
            let severity = match alert.severity {
                Severity::Violation => "critical",
                Severity::Failure => "major",
                Severity::Note => "minor",
            };
            entry(
                alert.rule,
                &alert.message(target),
                alert.fingerprint(target),
                severity,
                &alert.location.file,
                alert.location.line,
            )
        });
    unseen.into_iter().chain(alerts).collect()
}
