//! Arguments, printing and exit codes, with a file for each command. Scans are run by the engine.

mod accept;
mod action;
mod action_inputs;
mod auto;
mod console;
mod describe;
mod description;
mod fix;
mod flags;
mod init;
mod init_ci;
mod merge;
mod outputs;
mod probes;
mod process_tree;
mod publish;
mod scan;
mod serve;
mod view;
mod watchdog;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

const EXIT_MISUSE: u8 = 2;
const EXIT_UNSEEN: u8 = 3;
const EXIT_INTERRUPTED: u8 = 130;
const AFTER_HELP: &str = "Exit codes: 0 pass, 1 fail, 2 bad flags or files, 3 inconclusive.\nScan only sites that you own or have leave to scan.";

/// Shows what a change does to what AI agents get from a website, and blocks the losses.
#[derive(Parser)]
#[command(name = "readygate", version, after_help = AFTER_HELP, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Scan a URL, a host or a built directory, and exit with the verdict
    #[command(after_help = AFTER_HELP)]
    Scan(Box<scan::Args>),
    /// Write a readygate.toml that locks in what passes today, and with --ci a workflow
    #[command(after_help = AFTER_HELP)]
    Init(Box<init::Args>),
    /// Print the Markdown that an agent gets from one page, or its diff against a baseline
    View(Box<view::Args>),
    /// Add what a built site lacks: mirrors, llms.txt, a sitemap, robots.txt, links, JSON-LD, headers and redirects
    #[command(
        after_help = "Exit codes: 0 done, 1 the result would be worse and nothing was written, 2 bad flags or files, 3 not seen in full."
    )]
    Fix(Box<fix::Args>),
    /// Accept what blocks in a saved report, by adding the narrowest waivers to the policy
    Accept(accept::Args),
    /// Merge saved JSON reports, write any format, and exit with their verdict
    Report(merge::Args),
    /// Create or update the pull or merge request comment
    Comment(publish::CommentArgs),
    /// Upload a saved JSON report to GitHub code scanning
    UploadSarif(publish::UploadArgs),
    /// List the checks
    Checks(describe::ChecksArgs),
    /// Say what a check asks, why, and how to fix it
    Explain {
        /// A check id, such as page/h1
        id: String,
    },
    /// Print the JSON Schema of the policy or the report
    Schema { format: describe::SchemaOf },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Run as the GitHub Action, which passes its inputs in the environment
    #[command(hide = true)]
    Action,
}

pub fn run() -> ExitCode {
    let command = Cli::parse().command;
    let outcome = watchdog::start().and_then(|()| dispatch(command));
    watchdog::checkpoint();
    ExitCode::from(outcome.unwrap_or_else(|error| {
        console::error(&error);
        EXIT_MISUSE
    }))
}

fn dispatch(command: Command) -> Result<u8> {
    match command {
        Command::Scan(args) => block_on(scan::run(*args)),
        Command::Init(args) => block_on(init::run(*args)),
        Command::View(args) => block_on(view::run(*args)),
        Command::Fix(args) => block_on(fix::run(*args)),
        Command::Accept(args) => accept::run(&args),
        Command::Report(args) => merge::run(&args),
        Command::Comment(args) => block_on(publish::comment(args)),
        Command::UploadSarif(args) => block_on(publish::upload_sarif(args)),
        Command::Checks(args) => describe::checks(&args),
        Command::Explain { id } => describe::explain(&id),
        Command::Schema { format } => describe::schema(format),
        Command::Completions { shell } => describe::completions(shell),
        Command::Action => block_on(action::run()),
    }
}

fn block_on(command: impl Future<Output = Result<u8>>) -> Result<u8> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(Box::pin(command));
    // A name lookup that timed out may still be running, and cannot be cancelled.
    runtime.shutdown_background();
    outcome
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
