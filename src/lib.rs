//! Scans a website for agent-readiness and gates it against a policy and a baseline.
//!
//! The supported interfaces are the command line and the JSON report. This library offers only [`run`].

mod checks;
mod cli;
mod compare;
mod contract;
mod crawl;
mod diff;
mod engine;
mod expectations;
mod explain;
mod extract;
mod fetch;
mod fix;
mod gate;
mod generators;
mod hosts;
mod output;
mod parse;
mod policy;
mod publish;
mod reading;
mod report;
mod score;
mod setup;
mod snapshot;
mod sources;
mod util;
mod web;

#[cfg(any(test, fuzzing))]
pub mod fuzzing;

/// Runs the command line of the current process and returns its exit code.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
