//! Scans a website for agent-readiness and gates it against a policy and a baseline.
//!
//! The supported interfaces are the command line and the JSON report. This library offers only [`run`].

mod checks;
mod cli;
mod collect;
mod compare;
mod contract;
mod diff;
mod digest;
mod engine;
mod expectations;
mod fetch;
mod files;
mod fix;
mod gate;
mod git;
mod hosts;
mod limits;
mod lock;
mod output;
mod parallel;
mod parse;
mod policy;
mod product;
mod publish;
mod reading;
mod redaction;
mod report;
mod score;
mod scratch;
mod serialization;
mod setup;
mod sketch;
mod sources;
mod spool;
mod text;
mod thresholds;
mod web;

#[cfg(any(test, fuzzing))]
pub mod fuzzing;

/// Runs the command line of the current process and returns its exit code.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
