//! What `init --ci` writes: a workflow for what a project's files say about how it is built.

mod project;
mod workflows;

pub use project::{Build, Runtime, detect};
pub use workflows::{Job, PLACEHOLDER, github, gitlab};
