//! `readygate fix`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::flags::{BaselineHeaders, FetchFlags, PolicyFlags};
use super::watchdog::Deadline;
use super::{EXIT_UNSEEN, console};
use crate::engine::{self, Fixing, Proved, Unseen};
use crate::output;

const EXIT_WORSE: u8 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// The built site. It is changed in place
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Add redirects for what has moved since this saved report, URL or directory
    #[arg(long, value_name = "FILE|URL|DIR")]
    baseline: Option<String>,
    /// Print what would be added as a unified diff, and write nothing
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    fetch: FetchFlags,
    #[command(flatten)]
    baseline_headers: BaselineHeaders,
}

pub async fn run(args: Args) -> Result<u8> {
    let fixing = Fixing {
        fetching: args.fetch.settings()?,
        baseline_headers: args.baseline_headers.read()?,
        directory: args.directory,
        checkout: PathBuf::new(),
        baseline: args.baseline,
        policy: args.policy.files(),
    };
    fix(fixing, args.diff).await
}

/// Gives the exit code.
pub async fn fix(fixing: Fixing, only_shows: bool) -> Result<u8> {
    let _enforced = Deadline::after(fixing.fetching.time_allowed()).enforce();
    let proved = match prove_and_finish(fixing, only_shows).await {
        Err(error) if error.is::<Unseen>() => {
            console::error(&error);
            return Ok(EXIT_UNSEEN);
        }

        outcome => outcome?,
    };
    let summary = output::fix::summary(&proved, !only_shows);
    if only_shows {
        console::aside_styled(&summary);
    } else {
        console::print_styled(&summary)?;
    }
    Ok(if proved.may_be_applied() {
        0
    } else {
        EXIT_WORSE
    })
}

async fn prove_and_finish(fixing: Fixing, only_shows: bool) -> Result<Proved> {
    let on_progress = console::progress(&console::FIXING);
    let proved = engine::plan_fix(fixing, on_progress.clone()).await?;
    let work = &proved.work;
    if !proved.may_be_applied() {
        return Ok(proved);
    }
    if only_shows {
        // The bar is cleared with it.
        drop(on_progress);
        let files: BTreeSet<&String> = work.to_write.iter().map(|(_, file)| file).collect();
        for file in files {
            console::print_styled(&output::fix::diff(&work.plan, file)?)?;
        }
    } else {
        work.apply(&on_progress)?;
    }
    Ok(proved)
}
