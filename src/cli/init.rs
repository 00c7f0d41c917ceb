//! `readygate init`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::console;
use super::flags::FetchFlags;
use super::interrupt::interruptible;
use super::probes::McpFlag;
use crate::collect::mcp::Probe;
use crate::engine::targets::Address;
use crate::engine::{self, Draft, Fetching};
use crate::output::{escape, terminal};
use crate::report::{Reason, Report, Target};
use crate::text::{count, shell_word};
use crate::web::address::is_loopback;
use crate::{files, policy};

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
    #[command(flatten)]
    mcp: McpFlag,
}

pub async fn run(args: Args) -> Result<u8> {
    let file = args.policy.display();
    ensure!(
        args.force || !args.policy.exists(),
        "{file} exists; pass `--force` to replace it"
    );
    let mut fetching = args.fetch.settings()?;
    let mut address = Address::parse(&args.target)?;
    files::check_writable(&args.policy)?;
    // Whoever types their own machine's address means it, and what runs there is not production.
    let is_local = address.url().is_some_and(is_loopback);
    fetching.allow_private |= is_local;
    fetching.preview |= is_local;

    let probe = args.mcp.probe();
    let draft = async |address: &Address| {
        interruptible(
            &Default::default(),
            engine::draft_policy(
                address.clone(),
                &args.policy,
                fetching.clone(),
                probe.as_ref(),
                console::observer(false),
            ),
        )
        .await
    };
    let mut drafted = draft(&address).await?;
    let speaks_no_tls = drafted
        .target
        .not_observed
        .as_ref()
        .is_some_and(|unseen| unseen.reason == Reason::Tls);
    if is_local && speaks_no_tls && !args.target.contains("://") {
        address = Address::parse(&format!("http://{}", args.target.trim()))?;
        drafted = draft(&address).await?;
    }
    let Draft { target, starter } = drafted;
    let Some(starter) = starter else {
        return explain_why_not(target);
    };
    files::write(&args.policy, &starter.text)?;
    for warning in &starter.warnings {
        console::warn(warning);
    }

    let command = scan_command(&args, &address, &fetching);
    let baseline = if address.url().is_some() {
        "URL"
    } else {
        "DIR"
    };
    console::print(&escape::lines(&format!(
        "Wrote {file}, which locks in what passes today for the site as a whole.\nCommit it, and run: {command}\n\
         Add `--baseline {baseline}`, the site before a change, to guard each of its {}.\n",
        count(target.html_pages().count(), "page")
    )))?;
    Ok(0)
}

fn explain_why_not(target: Target) -> Result<u8> {
    if let Some(why) = &target.cut_short {
        console::warn(&format!("the scan was cut short: {why}"));
    }
    console::print_styled(&terminal::render(&Report::of(target), false))?;
    console::aside("No policy was written.");
    Ok(3)
}

fn scan_command(args: &Args, address: &Address, fetching: &Fetching) -> String {
    let switches = [
        (fetching.preview, " --preview"),
        (fetching.allow_private, " --allow-private"),
        (args.fetch.ignore_robots, " --ignore-robots"),
    ];
    let mut command = format!("readygate scan {}", shell_word(&address.shown()));
    command.extend(
        switches
            .into_iter()
            .filter(|(is_on, _)| *is_on)
            .map(|(_, flag)| flag),
    );
    match args.mcp.probe() {
        Some(Probe::Named) => command += " --probe-mcp",
        Some(Probe::At(path)) => command += &format!(" --probe-mcp={}", shell_word(&path)),
        None => {}
    }
    if args.policy != Path::new(policy::FILE_NAME) {
        command += &format!(" --policy {}", shell_word(&args.policy.to_string_lossy()));
    }
    command
}
