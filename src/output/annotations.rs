//! GitHub Actions workflow commands that put what blocks on the run's page.

use super::causes;
use super::{digest, escape};
use crate::report::Report;

/// As many of one level as a step may show.
const SHOWN: usize = 10;

pub fn command(level: &str, properties: &[(&str, &str)], message: &str) -> String {
    let data = |text: &str| escape::lines(text).replace('%', "%25").replace('\n', "%0A");
    let properties: Vec<String> = properties
        .iter()
        .map(|(name, value)| {
            format!(
                "{name}={}",
                data(value).replace(':', "%3A").replace(',', "%2C")
            )
        })
        .collect();
    format!("::{level} {}::{}\n", properties.join(","), data(message))
}

pub fn render(report: &Report) -> String {
    let (mut errors, mut warnings) = (Vec::new(), Vec::new());
    for target in digest::worst_first(report) {
        let title = |what: &str| format!("readygate {}: {what}", target.name);
        for issue in causes::blocking(target) {
            let first = issue.first();
            let (file, line) = first
                .location
                .as_ref()
                .map(|at| (&*at.file, at.line.to_string()))
                .unwrap_or_default();
            let message: Vec<String> = [
                Some(first.message()),
                issue.reach(5),
                Some(first.fault.fix.to_string()),
            ]
            .into_iter()
            .flatten()
            .collect();
            errors.push(command(
                "error",
                &[
                    ("file", file),
                    ("line", &line),
                    ("title", &title(issue.rule)),
                ],
                &message.join("\n"),
            ));
        }
        let (level, list) = if target.blocks() {
            ("error", &mut errors)
        } else {
            ("warning", &mut warnings)
        };
        let doubts = target
            .not_observed
            .as_ref()
            .map(|_| digest::headline(target))
            .into_iter()
            .chain(digest::doubts(target));
        list.extend(doubts.map(|doubt| {
            command(
                level,
                &[("title", &title(digest::verdict_word(target)))],
                &doubt,
            )
        }));
        warnings.extend(target.gate.loosened.iter().map(|change| {
            command(
                "warning",
                &[("title", &title("the policy is loosened"))],
                change,
            )
        }));
        warnings.extend((!target.gate.applied && !target.blocks()).then(|| {
            command(
                "warning",
                &[("title", &title("nothing was gated"))],
                &digest::headline(target),
            )
        }));
    }
    errors
        .into_iter()
        .take(SHOWN)
        .chain(warnings.into_iter().take(SHOWN))
        .collect()
}
