//! Scans a website for agent-readiness and gates it against a policy and a baseline.
//!
//! The supported interfaces are the command line and the JSON report. This library offers only [`run`].

mod checks;
mod cli;
mod collect;
mod common;
mod fetch;
mod gate;
mod output;
mod parse;
mod policy;
mod publish;
mod report;
mod score;

#[cfg(any(test, fuzzing))]
pub mod fuzzing;

/// Runs the command line of the current process and returns its exit code.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
