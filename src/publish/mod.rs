//! Sends a report to GitHub or GitLab. Nothing here changes a verdict.

mod api;
mod code_scanning;
mod comments;
mod github;
mod gitlab;
pub mod runner;

pub use github::GitHub;
pub use gitlab::GitLab;

/// An environment variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}
