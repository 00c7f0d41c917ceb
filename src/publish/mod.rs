//! Talks to GitHub or GitLab: asks about the change and its baseline, and publishes a report.

mod api;
pub mod base_commit;
mod baselines;
mod code_scanning;
mod comments;
mod github;
mod gitlab;
pub mod runner;

pub use baselines::Looked;
pub use github::GitHub;
pub use gitlab::GitLab;

/// The commit that the CI service is running for.
pub fn running_commit() -> Option<String> {
    variable("GITHUB_SHA").or_else(|| variable("CI_COMMIT_SHA"))
}

/// An environment variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}
