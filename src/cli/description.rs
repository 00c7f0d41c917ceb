//! `Readygate-Accept:` lines in the description of the pull or merge request that a scan is part of.

use anyhow::Result;

use super::{console, flags};
use crate::fetch::Options;
use crate::gate::acceptance;
use crate::publish::{GitHub, GitLab};
use crate::report::{Report, VerdictKind};
use crate::util::environment::variable;

/// The description as it is now. The copy in a run's event dates from before any edit.
async fn read(github: Option<&GitHub>) -> Result<Option<String>> {
    if let Some(github) = github {
        return github.description().await;
    }
    let network = || flags::network(Options::default(), None);
    if GitLab::is_running() {
        return GitLab::description(&*network()?).await;
    }
    match variable("GITHUB_TOKEN").filter(|_| variable("GITHUB_EVENT_PATH").is_some()) {
        Some(token) => {
            GitHub::from_environment(&*network()?, Some(token))?
                .description()
                .await
        }
        None => Ok(None),
    }
}

/// `github` is the Action's, whose token is an input. A description that cannot be read accepts nothing.
///
/// `earlier` are the pull requests between the baseline and this one's base.
pub async fn accept_from(report: &mut Report, github: Option<&GitHub>, earlier: &[u64]) {
    let ids = match read(github).await {
        Ok(description) => acceptance::ids_in_description(&description.unwrap_or_default()),
        Err(error) => {
            return console::warn(&format!(
                "the description could not be read, so no `Readygate-Accept:` line counts: {error:#}"
            ));
        }
    };
    if report
        .targets
        .iter()
        .all(|target| !target.verdict.gate.description_is_off)
    {
        if let Some(github) = github {
            accept_again(report, github, earlier).await;
        }
        return acceptance::accept(report, &ids, "the description");
    }
    for target in report.targets.iter_mut().filter(|_| !ids.is_empty()) {
        let note = "The description has a `Readygate-Accept:` line, and `accept_in_description` of the base branch's policy is off or could not be read. Use `readygate accept`.";
        target.verdict.gate.not_accepted.push(note.into());
    }
}

async fn accept_again(report: &mut Report, github: &GitHub, pulls: &[u64]) {
    for number in pulls {
        if report.verdict != VerdictKind::Fail {
            return;
        }
        let description = match github.description_of(*number).await {
            Ok(description) => description.unwrap_or_default(),
            Err(error) => {
                console::warn(&format!(
                    "pull request {number} could not be read, so what it accepted does not count: {error:#}"
                ));
                continue;
            }
        };
        let blocks = |id: &String| {
            report
                .targets
                .iter()
                .flat_map(|target| &target.verdict.violations)
                .any(|violation| violation.id.eq_ignore_ascii_case(id))
        };
        let ids: Vec<String> = acceptance::ids_in_description(&description)
            .into_iter()
            .filter(blocks)
            .collect();
        acceptance::accept(report, &ids, &format!("pull request {number}"));
    }
}
