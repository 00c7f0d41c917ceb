//! What `init --ci` writes: a workflow that builds the site as the repository's own files say that it is built.
//!
//! `sites` finds the generators' configurations, and `deployments` what hosts and workflows state. `build` joins the two, with
//! the installs of `node` and `python`. `github` and `gitlab` write the result down.

mod build;
mod deployments;
pub mod github;
pub mod gitlab;
mod node;
mod python;
mod read_the_docs;
mod repository;
mod shell;
mod sites;
mod workflow_steps;
mod yaml;

pub use build::{Build, Given, find_build};

/// Its paths and commands are from the repository's top.
pub struct Job {
    pub build: Build,
    /// If it is not the usual file.
    pub policy: Option<String>,
    pub host: Option<String>,
    /// More for `scan`.
    pub flags: Vec<String>,
    pub default_branch: String,
}
