//! `readygate fix`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use super::flags::{self, FetchFlags};
use super::interrupt::{Interrupted, interruptible};
use super::{EXIT_UNSEEN, console};
use crate::collect::OnProgress;
use crate::engine::{self, Fixing, PolicyFiles, Proved, Unseen};
use crate::fetch::joined;
use crate::{fix, output};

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
    /// Read for `[site]` and `[agents]` [default: ./readygate.toml, if it is there]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Do not read ./readygate.toml
    #[arg(long, conflicts_with = "policy")]
    no_policy: bool,
    #[command(flatten)]
    fetch: FetchFlags,
    /// A header for a protected baseline URL
    #[arg(
        long,
        value_name = "NAME=VAR",
        requires = "baseline",
        help_heading = "Access"
    )]
    baseline_header_env: Vec<String>,
}

pub async fn run(args: Args) -> Result<u8> {
    let fixing = Fixing {
        fetching: args.fetch.settings()?,
        baseline_headers: flags::headers_from_environment(&args.baseline_header_env)?,
        directory: args.directory,
        checkout: PathBuf::new(),
        baseline: args.baseline,
        policy: PolicyFiles {
            file: args.policy,
            disabled: args.no_policy,
            base: None,
            base_is_unknown: false,
        },
    };
    fix(fixing, args.diff).await
}

/// Gives the exit code.
pub async fn fix(fixing: Fixing, only_shows: bool) -> Result<u8> {
    let proved = match prove_and_finish(fixing, only_shows).await {
        Err(error) if error.is::<Unseen>() => {
            console::error(&error);
            return Ok(EXIT_UNSEEN);
        }
        Err(error) if error.is::<Interrupted>() => {
            return Err(Interrupted(
                "each file is whole, and running `fix` again goes on from here",
            )
            .into());
        }
        outcome => outcome?,
    };
    let summary = output::fix::summary(&proved, !only_shows);
    if only_shows {
        console::aside_styled(&summary);
    } else {
        console::print_styled(&summary)?;
    }
    Ok(if proved.worse.is_empty() {
        0
    } else {
        EXIT_WORSE
    })
}

async fn prove_and_finish(fixing: Fixing, only_shows: bool) -> Result<Proved> {
    let (stop, on_progress) = (
        Arc::new(AtomicBool::new(false)),
        console::progress(&console::FIXING),
    );
    let mut finishing = None;
    let work = async {
        let proved = engine::plan_fix(fixing, on_progress.clone(), stop.clone()).await?;
        let stop = stop.clone();
        let finish = move || finish(&proved, only_shows, on_progress, &stop).map(|()| proved);
        finishing
            .insert(Box::pin(joined(tokio::task::spawn_blocking(finish))))
            .await
    };
    let outcome = interruptible(&Default::default(), work).await;
    stop.store(true, Ordering::Relaxed);
    // The files that are being written must get to their places, or be removed.
    if let Some(finishing) = finishing.filter(|_| {
        !only_shows
            && outcome
                .as_ref()
                .is_err_and(|error| error.is::<Interrupted>())
    }) {
        let _ = finishing.await;
    }
    outcome
}

fn finish(
    proved: &Proved,
    only_shows: bool,
    on_progress: OnProgress,
    stop: &AtomicBool,
) -> Result<()> {
    let plan = &proved.plan;
    if !proved.worse.is_empty() {
        return Ok(());
    }
    if !only_shows {
        return fix::apply(plan, &on_progress, stop);
    }
    // The bar is cleared with it.
    drop(on_progress);
    plan.edits
        .keys()
        .try_for_each(|file| console::print_styled(&output::fix::diff(plan, file)?))
}
