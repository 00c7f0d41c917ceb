//! `readygate scan`.

use std::path::{Path, PathBuf};

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::auto::{self, Auto};
use super::flags::{self, BaselineHeaders, FetchFlags, PolicyFlags};
use super::outputs::Outputs;
use super::probes::ProbeFlags;
use super::serve::ServeFlag;
use super::watchdog::{self, Deadline};
use super::{console, description};
use crate::engine::{Caching, History, PolicyFiles, Probing, Scan, Settings, targets};
use crate::gate::acceptance;
use crate::publish::{GitHub, running_commit};
use crate::publish::{base_commit, report_url};
use crate::report::{Report, VerdictKind};
use crate::snapshot::Kind;
use crate::util::git;

#[derive(clap::Parser)]
#[command(name = "readygate scan", no_binary_name = true)]
pub struct Args {
    /// A URL, a host (https is assumed), a built directory, or an OpenAPI description
    #[arg(value_name = "TARGET", required_unless_present = "targets")]
    target: Vec<String>,
    #[command(flatten)]
    pub policy: PolicyFlags,
    /// Fail on what agents lose, or is newly broken, against this saved report, URL or directory. In CI, `auto` fetches the base's report
    #[arg(long, value_name = "REPORT|URL|DIR|auto")]
    baseline: Option<String>,
    /// Compare with the last scan in this folder that passed, and keep this one if it passes
    #[arg(long, value_name = "DIR", conflicts_with = "baseline", value_parser = clap::builder::PathBufValueParser::new())]
    pub history: Option<PathBuf>,
    #[arg(skip)]
    pub auto: Auto,
    #[command(flatten)]
    serve: ServeFlag,
    /// The base branch's policy. Any loosening is put at the top of the report
    #[arg(long, value_name = "FILE", conflicts_with = "no_policy")]
    pub base_policy: Option<PathBuf>,
    /// Let the cause with this id through, for this run
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    accept: Vec<String>,
    /// Changed source files, one on each line. A sample takes their pages first
    #[arg(long, value_name = "FILE")]
    pub changed: Option<PathBuf>,
    /// The commit that the baseline was built from. Text that is gone is then told from an edit by the diff from there to the working tree. The default is a saved report's own
    #[arg(long, value_name = "REF", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    since: Option<String>,
    /// The pull request's base, and the token with which the Action can fetch it.
    #[arg(skip)]
    pub base_commit: Option<String>,
    #[arg(skip)]
    pub token: Option<String>,
    #[arg(skip)]
    pub is_of_a_pull_request: bool,
    /// The Action could not read the base branch's policy.
    #[arg(skip)]
    pub base_is_unknown: bool,
    #[command(flatten)]
    fetch: FetchFlags,
    #[command(flatten)]
    baseline_headers: BaselineHeaders,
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

pub async fn run(mut args: Args) -> Result<u8> {
    args.find_baseline(None).await?;
    scan(&args, None).await.map(|report| report.exit_code())
}

/// Scans, gates, and writes the reports. `github` is the Action's.
pub async fn scan(args: &Args, github: Option<&GitHub>) -> Result<Report> {
    let history = args.history.as_deref().map(History::open).transpose()?;
    let mut settings = Settings {
        last_good: history
            .as_ref()
            .and_then(|history| history.last_good.clone()),
        ..args.settings()?
    };
    let serving = args
        .serve
        .plan(&mut settings.targets, &mut settings.fetching)?;
    let (is_own_server, head) = (
        settings.fetching.is_own_server,
        args.outputs
            .json
            .as_ref()
            .and_then(|_| git::commit(Path::new("."), "HEAD")),
    );
    let scan = Scan::prepare(settings)?;
    let others = [
        &args.changed,
        &args.base_policy,
        &args.targets,
        &args.fetch.ca_cert,
    ]
    .into_iter()
    .flatten()
    .map(PathBuf::as_path);
    let of_history: Vec<PathBuf> = args
        .history
        .iter()
        .flat_map(|folder| History::FILES.map(|name| folder.join(name)))
        .collect();
    let inputs: Vec<&Path> = scan
        .policy_file()
        .into_iter()
        .chain(others)
        .chain(of_history.iter().map(PathBuf::as_path))
        .collect();
    args.outputs.check(
        &inputs,
        &args.baseline.iter().map(Path::new).collect::<Vec<_>>(),
    )?;

    let scanning = async {
        let deadline = Deadline::after(scan.time_allowed());
        let _enforced = deadline.enforce();
        let report = scan
            .run(console::observer(args.outputs.quiet), &watchdog::PROBES)
            .await?;
        Ok((report, deadline))
    };
    let (mut report, deadline) = serving.around(scanning).await?;
    for target in &mut report.targets {
        // What is served elsewhere may have been built from any commit.
        let is_built_here = target.snapshot.kind == Kind::Directory || is_own_server;
        target.snapshot.run.commit =
            running_commit().or_else(|| head.clone().filter(|_| is_built_here));
        target.verdict.gate.report_url = args
            .outputs
            .html
            .as_ref()
            .and_then(|_| report_url(github.is_some()));
        target.verdict.gate.baseline_note = target
            .verdict
            .gate
            .baseline_note
            .take()
            .or(args.auto.note.clone());
        // A run that watches a site has no description in which to accept anything.
        target.verdict.gate.description_is_off |= history.is_some() && !args.is_of_a_pull_request;
        target.verdict.gate.applied |= history.is_some();
    }
    acceptance::accept(&mut report, &args.accept, "`--accept`");
    // Outside the Action, a scan that passes has no need of the API.
    if report.verdict == VerdictKind::Fail || github.is_some() {
        description::accept_from(&mut report, github, &args.auto.later_pull_requests).await;
    }
    // The reports are written even if the history cannot be.
    let recorded = history.map(|history| history.record(&mut report));
    let _enforced = deadline.enforce();
    args.outputs.write(&report)?;
    recorded.transpose()?;
    Ok(report)
}

impl Args {
    /// Puts the fetched report, or none, in the place of `auto`. A folder of that name is still a folder.
    pub async fn find_baseline(&mut self, github: Option<&GitHub>) -> Result<()> {
        anyhow::ensure!(
            self.baseline.as_deref() != Some("last-good") || Path::new("last-good").exists(),
            "the baseline `last-good` is the GitHub Action's; here, give `--history DIR`, and keep that folder between runs"
        );
        if self.baseline.as_deref() == Some("auto") && !Path::new("auto").is_dir() {
            self.auto = auto::look(
                &self.settings()?,
                self.outputs.json.as_deref(),
                github,
                async || self.scan_roots().await,
            )
            .await
            .context("cannot fetch the baseline `auto`")?;
            self.baseline = self
                .auto
                .report
                .as_ref()
                .map(|file| file.path().to_string_lossy().into_owned());
        }
        Ok(())
    }

    /// Puts a history in the place of `last-good`, and fills it from the newest artifact. Gives the name under which it is to be saved again.
    pub async fn find_history(
        &mut self,
        github: Option<&GitHub>,
        folder: PathBuf,
    ) -> Result<Option<String>> {
        if self
            .baseline
            .take_if(|baseline| baseline == "last-good")
            .is_none()
        {
            return Ok(None);
        }
        let github = github.context("it needs the input `token`")?;
        let name = auto::artifact_name(GitHub::HISTORY_PREFIX, &self.settings()?)?;
        std::fs::create_dir_all(&folder)?;
        for (file, content) in github.history(&name, &History::FILES).await? {
            std::fs::write(folder.join(file), content)?;
        }
        self.history = Some(folder);
        self.is_of_a_pull_request = github.pull_request().await?.is_some();
        Ok(github.is_trusted_run().await?.then_some(name))
    }

    pub fn has_a_live_baseline(&self) -> bool {
        self.baseline
            .as_ref()
            .is_some_and(|baseline| !Path::new(baseline).is_file())
    }

    /// Enough to tell which sites these are.
    async fn scan_roots(&self) -> Result<Report> {
        let mut settings = Settings {
            baseline: None,
            caching: None,
            probing: Probing::default(),
            ..self.settings()?
        };
        settings.fetching.max_pages = Some(1);
        let serving = self
            .serve
            .plan(&mut settings.targets, &mut settings.fetching)?;
        let scan = Scan::prepare(settings)?;
        serving
            .around(Box::pin(
                scan.run(console::observer(true), &watchdog::PROBES),
            ))
            .await
    }

    pub fn settings(&self) -> Result<Settings> {
        Ok(Settings {
            // The value of a header that is not quoted is taken for a target. This refuses it before it is named as one.
            fetching: self.fetch.settings()?,
            targets: self.target.clone(),
            target_list: self.targets.clone(),
            shard: self.shard,
            policy: PolicyFiles {
                base: self.base_policy.clone(),
                base_is_unknown: self.base_is_unknown,
                ..self.policy.files()
            },
            baseline: self.baseline.clone(),
            last_good: None,
            missing_baseline: self.auto.missing.clone(),
            baseline_headers: self.baseline_headers.read()?,
            changed: self.changed.clone(),
            since: self.since.clone(),
            base_commit: self.base_commit.clone().or_else(base_commit::of_gitlab),
            fetch_commit: {
                let token = self.token.clone();
                Arc::new(move |checkout, commit| {
                    base_commit::fetch(checkout, commit, token.as_deref())
                })
            },
            reports: self
                .outputs
                .files()
                .map(Path::to_owned)
                .chain(self.baseline.iter().map(PathBuf::from))
                .chain(self.history.clone())
                .collect(),
            is_saved: self.outputs.json.is_some() || self.history.is_some(),
            probing: self.probes.settings()?,
            caching: self.cache.clone().map(|folder| Caching {
                folder,
                lifetime: self.cache_ttl,
            }),
        })
    }
}
