//! `readygate init`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::console;
use super::flags::FetchFlags;
use super::interrupt::interruptible;
use crate::engine::targets::Address;
use crate::engine::{self, Draft};
use crate::output::{escape, terminal};
use crate::report::{Report, Target};
use crate::text::{count, shell_word};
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
}

pub async fn run(args: Args) -> Result<u8> {
    let file = args.policy.display();
    ensure!(
        args.force || !args.policy.exists(),
        "{file} exists; pass `--force` to replace it"
    );
    let fetching = args.fetch.settings()?;
    let address = Address::parse(&args.target)?;
    files::check_writable(&args.policy)?;

    let drafting = engine::draft_policy(address.clone(), fetching, console::observer(false));
    let Draft { target, starter } = interruptible(&Default::default(), drafting).await?;
    let Some(starter) = starter else {
        return explain_why_not(target);
    };
    files::write(&args.policy, &starter.text)?;
    for warning in &starter.warnings {
        console::warn(warning);
    }

    let left_out = match target
        .checks
        .iter()
        .filter(|check| check.outcome.is_fault())
        .count()
    {
        0 => String::new(),
        faults => format!(
            " It leaves out {} with findings; add `--baseline` to keep those from spreading.",
            count(faults, "check")
        ),
    };
    let command = scan_command(&args, &address);
    console::print(&escape::lines(&format!(
        "Wrote {file}, which locks in what passes today.{left_out}\nCommit it, and run: {command}\n"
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

fn scan_command(args: &Args, address: &Address) -> String {
    let switches = [
        (args.fetch.preview, " --preview"),
        (args.fetch.allow_private, " --allow-private"),
        (args.fetch.ignore_robots, " --ignore-robots"),
    ];
    let mut command = format!("readygate scan {}", shell_word(&address.shown()));
    command.extend(
        switches
            .into_iter()
            .filter(|(is_on, _)| *is_on)
            .map(|(_, flag)| flag),
    );
    if args.policy != Path::new(policy::FILE_NAME) {
        command += &format!(" --policy {}", shell_word(&args.policy.to_string_lossy()));
    }
    command
}
