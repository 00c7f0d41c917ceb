//! GitHub Actions workflow commands that put what blocks on the run's page.

use super::{causes, digest, verdict};
use crate::report::Report;
use crate::util::escape;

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
        let title = |what: &str| format!("readygate {}: {what}", target.snapshot.name);
        for issue in causes::blocking(target) {
            let first = issue.first();
            let (file, line) = first
                .location
                .as_ref()
                .map(|at| (&*at.file, at.line.to_string()))
                .unwrap_or_default();
            let accept =
                (!issue.id.is_empty() && !target.verdict.gate.description_is_off).then(|| {
                    format!(
                        "If it is meant, add to the description: {}",
                        digest::accept_line(&issue)
                    )
                });
            let told = [
                format!("Blocked because {}. {}", issue.title(), issue.effect()),
                first.message(),
                format!("Fix: {}", first.fault.fix),
            ];
            let lines = issue
                .lines_to_add()
                .into_iter()
                .take(SHOWN)
                .map(str::to_owned);
            let message: Vec<String> = told.into_iter().chain(lines).chain(accept).collect();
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
        let (level, list) = if target.verdict.blocks() {
            ("error", &mut errors)
        } else {
            ("warning", &mut warnings)
        };
        let doubts = target
            .snapshot
            .not_observed
            .as_ref()
            .map(|_| verdict::headline(target))
            .into_iter()
            .chain(digest::doubts(target));
        list.extend(
            doubts.map(|doubt| command(level, &[("title", &title(verdict::word(target)))], &doubt)),
        );
        let accepted = verdict::accepted(target)
            .into_iter()
            .map(|cause| ("accepted", cause));
        let refused = target
            .verdict
            .gate
            .not_accepted
            .iter()
            .map(|note| ("not accepted", note.clone()));
        warnings.extend(
            accepted
                .chain(refused)
                .map(|(what, text)| command("warning", &[("title", &title(what))], &text)),
        );
        warnings.extend(target.verdict.gate.loosened.iter().map(|change| {
            command(
                "warning",
                &[("title", &title("the policy is loosened"))],
                change,
            )
        }));
        warnings.extend(
            (!target.verdict.gate.applied && !target.verdict.blocks()).then(|| {
                command(
                    "warning",
                    &[("title", &title("nothing was gated"))],
                    &verdict::headline(target),
                )
            }),
        );
    }
    errors
        .into_iter()
        .take(SHOWN)
        .chain(warnings.into_iter().take(SHOWN))
        .collect()
}
