//! `readygate init`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::flags::FetchFlags;
use super::interrupt::interruptible;
use super::scanner::Scanner;
use super::targets::Address;
use super::{console, files};
use crate::common::expectations::Expectations;
use crate::common::text::{count, shell_word};
use crate::output::{escape, terminal};
use crate::policy::{self, starter};
use crate::report::{Outcome, Report};

#[derive(clap::Args)]
pub struct Args {
    /// A URL, a host (https is assumed) or a built directory
    target: String,
    /// Where to write the policy
    #[arg(long, value_name = "FILE", default_value = policy::FILE_NAME)]
    policy: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    fetch: FetchFlags,
}

pub async fn run(args: Args) -> Result<u8> {
    let file = args.policy.display();
    ensure!(
        args.force || !args.policy.exists(),
        "{file} exists; pass `--force` to replace it"
    );
    let address = Address::parse(&args.target)?;
    files::check_writable(&args.policy)?;
    let wanted = Arc::new(Expectations {
        production_url: args.fetch.production_url()?,
        ..Expectations::default()
    });
    let scanner = Scanner {
        network: args.fetch.network()?,
        flags: args.fetch.clone(),
        headers: args.fetch.headers()?,
        on_progress: console::progress(false),
        policy: None,
    };
    let job = scanner.job(address.name(), address.clone(), wanted, None, Path::new(""))?;
    let mut scan = interruptible(&Default::default(), async {
        Ok(scanner.begin(job).await?.finish().await)
    })
    .await?;
    drop(scanner);

    let mut target = scan.judge();
    if target.not_observed.is_some() || target.cut_short.is_some() {
        scan.redact(&mut target);
        target
            .cut_short
            .iter()
            .for_each(|why| console::warn(&format!("the scan was cut short: {why}")));
        console::print_styled(&terminal::render(&Report::of(target), false))?;
        console::aside("No policy was written.");
        return Ok(3);
    }
    // Declaring the production URL and the agents changes what some checks ask, so the site is judged again under the draft.
    let mut with_agents = true;
    for _ in 0..2 {
        let draft = files::parse_policy(
            &starter(&target, args.fetch.max_pages, with_agents).text,
            &args.policy,
        )?;
        if let Ok(evidence) = &mut scan.evidence {
            (evidence.wanted, evidence.scope.inferred) =
                (Arc::new(draft.expectations(false)), false);
        }
        target = scan.judge();
        with_agents &= target
            .check("crawl/agents")
            .is_some_and(|check| check.outcome != Outcome::Fail);
    }
    let starter = starter(&target, args.fetch.max_pages, with_agents);
    files::write(&args.policy, &starter.text)?;
    starter
        .warnings
        .iter()
        .for_each(|warning| console::warn(warning));
    let faults = target
        .checks
        .iter()
        .filter(|check| check.outcome.is_fault())
        .count();
    let switches = [
        (args.fetch.preview, " --preview"),
        (args.fetch.allow_private, " --allow-private"),
        (args.fetch.ignore_robots, " --ignore-robots"),
    ];
    let mut command = format!("readygate scan {}", shell_word(&address.shown()));
    command.extend(
        switches
            .into_iter()
            .filter(|(on, _)| *on)
            .map(|(_, flag)| flag),
    );
    command.extend(
        (args.policy != Path::new(policy::FILE_NAME))
            .then(|| format!(" --policy {}", shell_word(&file.to_string()))),
    );
    let left_out = if faults == 0 {
        String::new()
    } else {
        format!(
            " It leaves out {} with findings; add `--baseline` to keep those from spreading.",
            count(faults, "check")
        )
    };
    console::print(&escape::lines(&format!(
        "Wrote {file}, which locks in what passes today.{left_out}\nCommit it, and run: {command}\n"
    )))?;
    Ok(0)
}
