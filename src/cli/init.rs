//! `readygate init`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::console;
use super::flags::FetchFlags;
use super::init_ci::{CiFlags, Service};
use super::probes::McpFlag;
use super::serve::ServeFlag;
use super::watchdog::Deadline;
use crate::crawl::apis::mcp::Probe;
use crate::engine::targets::Address;
use crate::engine::{self, Draft, Fetching};
use crate::output::terminal;
use crate::policy;
use crate::report::Report;
use crate::snapshot::{Reason, Snapshot};
use crate::util::text::{count, quote, shell_word};
use crate::util::{escape, files};
use crate::web::address::is_loopback;

#[derive(clap::Args)]
pub struct Args {
    /// A URL, a host (https is assumed) or a built directory
    #[arg(required_unless_present = "ci")]
    target: Option<String>,
    /// Where to write the policy
    #[arg(long, value_name = "FILE", default_value = policy::FILE_NAME)]
    policy: PathBuf,
    /// Replace the policy if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    serve: ServeFlag,
    #[command(flatten)]
    fetch: FetchFlags,
    #[command(flatten)]
    mcp: McpFlag,
    #[command(flatten)]
    ci: CiFlags,
}

pub async fn run(args: Args) -> Result<u8> {
    match args.ci.ci {
        Some(service) => with_workflow(args, service).await,
        None => write_policy(&args, args.target.clone().unwrap_or_default())
            .await
            .map(|(code, _)| code),
    }
}

/// A baseline gates with no policy too, so one is written only where there is a site to scan now.
async fn with_workflow(mut args: Args, service: Service) -> Result<u8> {
    let mut workflow =
        args.ci
            .workflow(service, args.target.as_deref(), args.serve.serve.as_deref())?;
    if let Some((origin, path)) = workflow
        .job
        .build
        .base
        .as_ref()
        .filter(|_| !knows_production(&args))
    {
        let origin = origin.as_ref().with_context(|| {
            format!("the site is built to lie below {}, and its links can be followed only from its address. Add `--production-url`, as in `--production-url https://example.com{path}`", quote(path))
        })?;
        args.fetch.production_url = Some(format!("{origin}{path}"));
    }
    let args = &args;
    let production = args
        .fetch
        .production_url
        .iter()
        .map(|url| format!("--production-url={}", shell_word(url)));
    workflow.job.flags = mcp_flag(args).into_iter().chain(production).collect();
    workflow.job.host = args.fetch.host.map(|host| host.id().to_owned());

    let is_served = args.serve.serve.is_some()
        || args
            .target
            .as_ref()
            .is_some_and(|target| target.contains(':'));
    let built = workflow
        .built_site()
        .map(|folder| folder.to_string_lossy().into_owned());
    let site = if is_served {
        Some(workflow.job.build.target.clone())
    } else {
        built
    };
    let has_a_policy = args.policy.exists() && !args.force;
    let gets_a_policy = has_a_policy || site.is_some();
    if gets_a_policy {
        workflow.use_policy(&args.policy)?;
    }
    if let Some(site) = site.filter(|_| !has_a_policy) {
        let (code, has_unprobed_mcp) = write_policy(args, site).await?;
        if code != 0 {
            return Ok(code);
        }
        workflow
            .job
            .flags
            .extend(has_unprobed_mcp.then(|| "--probe-mcp".into()));
    }
    console::print(&escape::lines(&workflow.write()?))?;
    if !gets_a_policy {
        console::print(
            "No policy was written, since the site is not built or running. The workflow needs none, and `readygate init TARGET` writes one later.\n",
        )?;
    }
    Ok(0)
}

fn knows_production(args: &Args) -> bool {
    let policy = policy::read_policy_text(&args.policy)
        .and_then(|text| policy::parse_policy(&text, &args.policy));
    args.fetch.production_url.is_some()
        || policy.is_ok_and(|policy| policy.expectations(false).production_url.is_some())
}

/// Gives the exit code, and whether the site has an MCP server that was not probed.
async fn write_policy(args: &Args, mut typed: String) -> Result<(u8, bool)> {
    let file = args.policy.display();
    ensure!(
        args.force || !args.policy.exists(),
        "{file} exists; pass `--force` to replace it"
    );
    let mut fetching = args.fetch.settings()?;
    let serving = args
        .serve
        .plan(std::slice::from_mut(&mut typed), &mut fetching)?;
    let mut address = Address::parse(&typed)?;
    files::check_writable(&args.policy)?;
    // Whoever types their own machine's address means it, and what runs there is not production.
    let is_local = address.url().is_some_and(is_loopback);
    fetching.allow_private |= is_local;
    fetching.preview |= is_local;

    let probe = args.mcp.probe();
    let draft = |address: &Address| {
        engine::draft_policy(
            address.clone(),
            &args.policy,
            fetching.clone(),
            probe.as_ref(),
            console::observer(false),
        )
    };
    let drafting = async {
        let _enforced = Deadline::after(fetching.time_allowed()).enforce();
        let drafted = draft(&address).await?;
        let speaks_no_tls = drafted
            .target
            .not_observed
            .as_ref()
            .is_some_and(|unseen| unseen.reason == Reason::Tls);
        if is_local && speaks_no_tls && !typed.contains("://") {
            address = Address::parse(&format!("http://{}", typed.trim()))?;
            return draft(&address).await;
        }
        Ok(drafted)
    };
    let Draft {
        target,
        starter,
        has_unprobed_mcp,
    } = serving.around(drafting).await?;
    let Some(starter) = starter else {
        return explain_why_not(target).map(|code| (code, false));
    };
    files::write(&args.policy, &starter.text)?;
    for warning in &starter.warnings {
        console::warn(warning);
    }

    if args.ci.ci.is_some() {
        return console::print(&escape::lines(&format!(
            "Wrote {file}, which locks in what passes today.\n"
        )))
        .map(|()| (0, has_unprobed_mcp));
    }
    let command = scan_command(args, &address, &fetching);
    let baseline = if address.url().is_some() {
        "URL"
    } else {
        "DIR"
    };
    console::print(&escape::lines(&format!(
        "Wrote {file}, which locks in what passes today for the site as a whole.\nCommit it, and run: {command}\n\
         Add `--baseline {baseline}`, the site before a change, to guard its {} too.\n",
        count(target.html_pages().count(), "page")
    )))?;
    Ok((0, has_unprobed_mcp))
}

fn explain_why_not(snapshot: Snapshot) -> Result<u8> {
    if let Some(why) = &snapshot.cut_short {
        console::warn(&format!("the scan was cut short: {why}"));
    }
    console::print_styled(&terminal::render(&Report::of_ungated(snapshot), false))?;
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
    command.extend(mcp_flag(args).map(|flag| format!(" {flag}")));
    command.extend(
        args.serve
            .serve
            .iter()
            .map(|line| format!(" --serve {}", shell_word(line))),
    );
    if args.policy != Path::new(policy::FILE_NAME) {
        command += &format!(" --policy {}", shell_word(&args.policy.to_string_lossy()));
    }
    command
}

fn mcp_flag(args: &Args) -> Option<String> {
    Some(match args.mcp.probe()? {
        Probe::Named => "--probe-mcp".into(),
        Probe::At(path) => format!("--probe-mcp={}", shell_word(&path)),
    })
}
