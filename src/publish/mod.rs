//! Talks to GitHub or GitLab: asks about the change and its baseline, and publishes a report.

mod api;
pub mod base_commit;
mod baselines;
mod code_scanning;
mod comments;
mod github;
mod gitlab;
mod issues;
pub mod runner;

pub use baselines::Looked;
pub use github::GitHub;
pub use gitlab::GitLab;

use crate::util::environment::variable;

/// The commit that the CI service is running for.
pub fn running_commit() -> Option<String> {
    variable("GITHUB_SHA").or_else(|| variable("CI_COMMIT_SHA"))
}

/// The page from which this run's HTML report can be had. On GitHub only the Action uploads it.
pub fn report_url(is_the_action: bool) -> Option<String> {
    let on_github = || {
        Some(format!(
            "{}/{}/actions/runs/{}#artifacts",
            variable("GITHUB_SERVER_URL")?,
            variable("GITHUB_REPOSITORY")?,
            variable("GITHUB_RUN_ID")?
        ))
    };
    if is_the_action {
        on_github()
    } else {
        Some(format!("{}/artifacts/browse", variable("CI_JOB_URL")?))
    }
}
