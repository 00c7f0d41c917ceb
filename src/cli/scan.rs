//! `readygate scan`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::baseline::{self, Baseline, Source};
use super::cache::Cache;
use super::flags::{self, FetchFlags};
use super::interrupt::interruptible;
use super::outputs::Outputs;
use super::probes::ProbeFlags;
use super::scanner::{Job, Scanner};
use super::targets::{self, Address};
use super::{console, files};
use crate::collect::{Horizon, same_host};
use crate::common::expectations::Expectations;
use crate::gate::{self, Places, Terms};
use crate::policy::{self, Policy};
use crate::report::{Kind, Report, Target};

const SITES_AT_ONCE: usize = 8;

#[derive(clap::Parser)]
#[command(name = "readygate scan", no_binary_name = true)]
pub struct Args {
    /// A URL, a host (https is assumed) or a built directory
    #[arg(value_name = "TARGET", required_unless_present = "targets")]
    target: Vec<String>,
    /// [default: ./readygate.toml, if it is there]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Do not read ./readygate.toml
    #[arg(long, conflicts_with_all = ["policy", "base_policy"])]
    pub no_policy: bool,
    /// Fail on what is worse than in this saved report, URL or directory
    #[arg(long, value_name = "REPORT|URL|DIR")]
    baseline: Option<String>,
    /// The base branch's policy. Any loosening is put at the top of the report
    #[arg(long, value_name = "FILE")]
    pub base_policy: Option<PathBuf>,
    #[command(flatten)]
    fetch: FetchFlags,
    /// A header for a protected baseline URL, which does not get the target's
    #[arg(
        long,
        value_name = "NAME=VAR",
        requires = "baseline",
        help_heading = "Access"
    )]
    baseline_header_env: Vec<String>,
    #[command(flatten)]
    probes: ProbeFlags,

    /// One target on each line
    #[arg(long, value_name = "FILE", help_heading = "Fleets")]
    targets: Option<PathBuf>,
    /// Scan only the Ith of N parts of the targets
    #[arg(long, value_name = "I/N", value_parser = targets::parse_shard, help_heading = "Fleets")]
    shard: Option<(u32, u32)>,
    /// Keep scans of production here, and reuse recent ones
    #[arg(long, value_name = "DIR", help_heading = "Fleets")]
    cache: Option<PathBuf>,
    /// How long a cached scan is reused
    #[arg(long, value_name = "SECS", default_value = "3600", value_parser = flags::seconds, help_heading = "Fleets")]
    cache_ttl: Duration,
    #[command(flatten)]
    pub outputs: Outputs,
}

pub async fn run(args: Args) -> Result<u8> {
    scan(&args).await.map(|report| report.exit_code())
}

/// Scans, gates, and writes the reports.
pub async fn scan(args: &Args) -> Result<Report> {
    // The value of a header that is not quoted is taken for a target, and must not be repeated as one.
    let headers = args.fetch.headers()?;
    let chosen = choose_policy(args)?;
    let places = files::places(chosen.file.as_deref())?;
    let wanted = Arc::new(expectations(args, chosen.policy.as_ref(), &places)?);
    let mut addresses = targets::gather(&args.target, args.targets.as_deref())?;
    let is_fleet = addresses.len() > 1 || args.targets.is_some();
    let source = args.baseline.as_deref().map(Source::open).transpose()?;
    source
        .iter()
        .filter(|_| is_fleet)
        .try_for_each(|source| source.ensure_covers_fleet(&addresses))?;
    let shard = args
        .shard
        .map(|shard| targets::take_shard(&mut addresses, shard));
    let baseline_headers = flags::headers_from_environment(&args.baseline_header_env)?;
    let inputs: Vec<&Path> = [
        &chosen.file,
        &args.base_policy,
        &args.targets,
        &args.fetch.ca_cert,
    ]
    .into_iter()
    .flatten()
    .map(PathBuf::as_path)
    .collect();
    args.outputs.check(
        &inputs,
        &args.baseline.iter().map(Path::new).collect::<Vec<_>>(),
    )?;
    let cache = args
        .cache
        .as_ref()
        .map(|folder| {
            Cache::open(
                folder,
                args.cache_ttl,
                cache_settings(args, &chosen, &wanted),
            )
        })
        .transpose()?;

    let scanner = Scanner {
        flags: args.fetch.clone(),
        headers,
        network: args.fetch.network()?,
        on_progress: console::progress(args.outputs.quiet),
        policy: args.policy.clone(),
    };
    let interrupt = Arc::default();
    let mut jobs = Vec::new();
    for (own_name, address) in addresses {
        refuse_production_as_preview(args, &address, &wanted)?;
        let name = if is_fleet {
            own_name
        } else {
            site_name(args, chosen.policy.as_ref(), &wanted, &address)
        };
        let mut job = scanner.job(
            name,
            address,
            wanted.clone(),
            chosen.policy.as_ref().and_then(|policy| policy.max_pages),
            Path::new(""),
        )?;
        args.probes.equip(&mut job, &scanner, &interrupt).await?;
        let baseline = source
            .as_ref()
            .map(|source| source.for_job(&scanner, &job, is_fleet, &baseline_headers))
            .transpose()?
            .flatten();
        jobs.push((job, baseline));
    }
    let today = jiff::tz::Offset::UTC
        .to_datetime(jiff::Timestamp::now())
        .date();
    let terms = Terms {
        policy: chosen.policy.as_ref(),
        preview: args.fetch.preview,
        wanted: &wanted,
        loosened: &chosen.loosened,
        today,
        places: &places,
    };
    let scans = stream::iter(jobs).map(async |(job, baseline)| {
        let is_new = source.is_some() && baseline.is_none();
        let mut target = scan_and_gate(&scanner, job, baseline, cache.as_ref(), &terms).await?;
        target.gate.missing_from_baseline = is_new;
        anyhow::Ok(target)
    });
    let targets = interruptible(
        &interrupt,
        scans.buffer_unordered(SITES_AT_ONCE).try_collect(),
    )
    .await?;
    // This clears the progress bar.
    drop(scanner);
    let report = Report::new(targets, shard.into_iter().collect(), Vec::new());
    args.outputs.write(&report)?;
    Ok(report)
}

async fn scan_and_gate(
    scanner: &Scanner,
    mut job: Job,
    baseline: Option<Baseline<'_>>,
    cache: Option<&Cache>,
    terms: &Terms<'_>,
) -> Result<Target> {
    let saved = match baseline {
        Some(Baseline::Live(baseline)) => {
            return against_live(scanner, job, *baseline, terms).await;
        }
        Some(Baseline::Saved(saved)) => Some(saved),
        None => None,
    };
    let is_plain = job
        .address
        .url()
        .is_some_and(|url| *url == crate::fetch::without_credentials(url))
        && job.headers.is_empty();
    let must_be_fresh = job.extras.probes.is_some()
        || job.extras.model.is_some()
        || scanner.flags.wait_for.is_some();
    let cache = cache.filter(|_| job.kind == Kind::Production && is_plain && !must_be_fresh);
    if let Some(cached) = cache.and_then(|cache| cache.get(&job.address.shown())) {
        let mut target = Target {
            name: job.name,
            ..cached
        };
        gate::apply(&mut target, saved, terms);
        return Ok(target);
    }
    job.extras.horizon = saved.and_then(Horizon::of).map(Arc::new);
    let mut underway = scanner.begin(job).await?;
    if let Some(saved) = saved {
        baseline::cover_saved(&mut underway, saved).await;
    }
    let scan = underway.finish().await;
    let mut target = scan.judge();
    if let Some(cache) = cache {
        let mut kept = target.clone();
        scan.redact(&mut kept);
        cache.put(kept);
    }
    let saved = saved.map(|saved| scan.align(saved, &mut target));
    Ok(scan.gate(target, saved.as_deref(), terms))
}

async fn against_live(
    scanner: &Scanner,
    job: Job,
    baseline: Job,
    terms: &Terms<'_>,
) -> Result<Target> {
    let note = baseline::shared_host_file(&job, &baseline);
    let (scan, old) = baseline::scan_both(scanner, job, baseline).await?;
    let mut target = scan.gate(scan.judge(), Some(&old.judge()), terms);
    old.redact(&mut target);
    target.notes.extend(note);
    Ok(target)
}

#[derive(Default)]
struct Chosen {
    file: Option<PathBuf>,
    text: String,
    policy: Option<Policy>,
    loosened: Vec<String>,
}

fn choose_policy(args: &Args) -> Result<Chosen> {
    let file = args
        .policy
        .clone()
        .unwrap_or_else(|| policy::FILE_NAME.into());
    // A symbolic link that leads nowhere is a policy that cannot be read, and not an absent one.
    let is_absent = file.symlink_metadata().is_err();
    if is_absent && args.base_policy.is_some() {
        bail!(
            "the base branch has a policy, and {} is missing here; restore it, or remove the gate in a change of its own",
            file.display()
        );
    }
    if args.no_policy || is_absent && args.policy.is_none() {
        return Ok(Chosen::default());
    }
    let text = files::read_policy_text(&file)?;
    let policy = files::parse_policy(&text, &file)?;
    let loosened = match &args.base_policy {
        // A broken policy on the base branch must not block the change that mends it.
        Some(base) => files::parse_policy(&files::read_policy_text(base)?, base).map_or_else(
            |_| vec!["The base branch's policy is not valid, so any loosening has to be found by eye.".into()],
            |base| policy::loosened(&base, &policy),
        ),
        None => Vec::new(),
    };
    Ok(Chosen {
        file: Some(file),
        text,
        policy: Some(policy),
        loosened,
    })
}

fn expectations(args: &Args, policy: Option<&Policy>, places: &Places) -> Result<Expectations> {
    let mut wanted = policy
        .map(|policy| policy.expectations(args.fetch.preview))
        .unwrap_or_default();
    wanted.production_url = args.fetch.production_url()?.or(wanted.production_url);
    // In a monorepo, `source` is as likely to be written from the policy's folder as from the repository's root.
    for source in wanted
        .pages
        .iter_mut()
        .filter_map(|page| page.source.as_mut())
    {
        let beside_policy = places
            .policy
            .as_ref()
            .and_then(|file| Some(file.parent()?.join(&*source)))
            .filter(|file| file.exists() && file.starts_with(&places.repository));
        *source = beside_policy
            .unwrap_or_else(|| places.repository.join(&*source))
            .to_string_lossy()
            .into_owned();
    }
    Ok(wanted)
}

fn cache_settings(args: &Args, chosen: &Chosen, wanted: &Expectations) -> String {
    let fetch = &args.fetch;
    let flags = (
        fetch.max_pages,
        fetch.negotiate,
        fetch.ignore_robots,
        fetch.allow_private,
        &fetch.also_fetch,
        &fetch.ca_cert,
        args.probes.probe_agents,
    );
    format!("{flags:?}\n{:?}\n{}", wanted.production_url, chosen.text)
}

/// The name must be the same on every pull request, so a preview's host is never part of it.
fn site_name(
    args: &Args,
    policy: Option<&Policy>,
    wanted: &Expectations,
    address: &Address,
) -> String {
    let declared = policy
        .and_then(|policy| policy.name.clone())
        .or_else(|| wanted.production_url.as_ref().map(targets::host_and_base));
    declared.unwrap_or_else(|| {
        if args.fetch.preview && address.url().is_some() {
            "preview".into()
        } else {
            address.name()
        }
    })
}

fn refuse_production_as_preview(
    args: &Args,
    address: &Address,
    wanted: &Expectations,
) -> Result<()> {
    let Some((url, production)) = address
        .url()
        .zip(wanted.production_url.as_ref())
        .filter(|_| args.fetch.preview)
    else {
        return Ok(());
    };
    let is_production = same_host(url, production)
        && crate::common::page_path::key(url.path())
            == crate::common::page_path::key(production.path());
    ensure!(
        !is_production,
        "`--preview` is given, and the target is `production_url`; give the preview's address, or drop the flag"
    );
    Ok(())
}
